package writable

import "bytes"

// The sort key of
//
//	an integer   is big-endian at its full width, with the sign bit flipped
//	a float      is its bits with the sign flipped, or all flipped if negative
//	a string     is its bytes, with 00 as 00 ff, and then 00 00; bare if nothing follows
//	a list       is 01 before each element, and then 00
//
// Descending order flips every bit, which readers undo with a mask.

func (t *Type) signBit() uint64 { return 1 << (t.bits - 1) }

// appendSortKey encodes the first value of checked bytes.
func (t *Type) appendSortKey(dst, wire []byte, last bool) (out, rest []byte) {
	switch t.kind {
	case nullKind:
		return dst, wire
	case boolKind:
		return appendBool(dst, wire[0] != 0), wire[1:]
	case md5Kind:
		return append(dst, wire[:16]...), wire[16:]
	case intKind, varintKind:
		v, rest := t.cutInt(wire)
		return appendFixed(dst, uint64(v)^t.signBit(), t.bits/8), rest
	case floatKind:
		v, rest := t.cutFloat(wire)
		bits := t.floatBits(v)
		if bits&t.signBit() != 0 {
			return appendFixed(dst, ^bits, t.width), rest
		}
		return appendFixed(dst, bits|t.signBit(), t.width), rest
	case recordKind:
		for i, f := range t.fields {
			dst, wire = f.typ.appendSortKey(dst, wire, last && i == len(t.fields)-1)
		}
		return dst, wire
	case listKind:
		count, wire := t.count.cutInt(wire)
		for range count {
			dst, wire = t.elem.appendSortKey(append(dst, 1), wire, false)
		}
		return append(dst, 0), wire
	}
	payload, rest := t.cutPayload(wire)
	if last && t.kind != utfKind {
		return append(dst, payload...), rest
	}
	for i := 0; i < len(payload); i++ {
		switch {
		case payload[i] == 0:
			dst = append(dst, 0, 0xff)
		case t.kind == utfKind && bytes.HasPrefix(payload[i:], []byte{0xc0, 0x80}):
			// With NUL put first, these bytes order as String.compareTo does.
			dst = append(dst, 0, 1)
			i++
		default:
			dst = append(dst, payload[i])
		}
	}
	return append(dst, 0, 0), rest
}

func (t *Type) appendFromSortKey(dst, key []byte, mask byte, last bool) (out, rest []byte) {
	switch t.kind {
	case nullKind, boolKind, md5Kind:
		for _, b := range key[:t.width] {
			dst = append(dst, b^mask)
		}
		return dst, key[t.width:]
	case intKind, varintKind, floatKind:
		size, spare := t.bits/8, 64-t.bits
		bits := readFixed(key[:size]) ^ uint64(int8(mask)) ^ t.signBit()
		if t.IsInteger() {
			return t.appendInt(dst, int64(bits)<<spare>>spare), key[size:]
		}
		if bits&t.signBit() != 0 {
			bits ^= t.signBit() - 1
		}
		return appendFixed(dst, bits, size), key[size:]
	case recordKind:
		for i, f := range t.fields {
			dst, key = f.typ.appendFromSortKey(dst, key, mask, last && i == len(t.fields)-1)
		}
		return dst, key
	case listKind:
		start, count := len(dst), 0
		for ; key[0] != mask; count++ {
			dst, key = t.elem.appendFromSortKey(dst, key[1:], mask, false)
		}
		dst, _ = t.count.sealCount(dst, start, count) // it fitted before
		return dst, key[1:]
	}
	if last && t.kind != utfKind {
		dst, _ = t.appendPayload(dst, key)
		return dst, nil
	}
	start := len(dst)
	for ; key[0] != mask || key[1] != mask; key = key[1:] {
		if key[0] != mask {
			dst = append(dst, key[0]^mask)
		} else if key = key[1:]; key[0]^mask == 1 {
			dst = append(dst, 0xc0, 0x80)
		} else {
			dst = append(dst, 0)
		}
	}
	dst, _ = t.sealPayload(dst, start)
	return dst, key[2:]
}

// skipSortKey skips one value that is not bare.
func (t *Type) skipSortKey(key []byte, mask byte) []byte {
	switch t.kind {
	case nullKind, boolKind, md5Kind:
		return key[t.width:]
	case intKind, varintKind, floatKind:
		return key[t.bits/8:]
	case recordKind:
		for _, f := range t.fields {
			key = f.typ.skipSortKey(key, mask)
		}
		return key
	case listKind:
		for key[0] != mask {
			key = t.elem.skipSortKey(key[1:], mask)
		}
		return key[1:]
	}
	return key[bytes.Index(key, []byte{mask, mask})+2:]
}
