package writable

import "encoding/binary"

// Hash returns Java's hashCode of a value. Nothing tells the hashCode of a
// custom class, so unless its Go type has a HashCode method it gets a stable
// hash of its wire bytes, which will differ from Java's.
func (t *Type) Hash(wire []byte) (int32, error) {
	if t.hash != nil {
		return t.hash(wire)
	}
	if err := t.Check(wire); err != nil {
		return 0, err
	}
	switch t.kind {
	case nullKind:
		return 0, nil
	case boolKind:
		if wire[0] != 0 {
			return 0, nil
		}
		return 1, nil
	case intKind, varintKind:
		v, _ := t.cutInt(wire)
		return int32(v), nil
	case floatKind:
		v, _ := t.cutFloat(wire)
		return int32(t.floatBits(v)), nil
	case md5Kind:
		return int32(binary.BigEndian.Uint32(wire)), nil
	case textKind, bytesKind, utf8Kind, utfKind, typedKind:
		wire, _ = t.cutPayload(wire)
	}
	h := int32(1)
	for _, b := range wire {
		h = 31*h + int32(int8(b))
	}
	return h, nil
}
