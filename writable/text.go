package writable

import (
	"bytes"
	"encoding/hex"
	"math"
	"slices"
	"strconv"
)

// AppendText appends what Java's toString returns, except that bytes which are
// not UTF-8 are kept. An opaque value is spaced hex, a record is its fields
// joined by commas, and a list is "[a, b]".
func (t *Type) AppendText(dst, wire []byte) ([]byte, error) {
	if t.kind == textKind && isShortText(wire) {
		return append(dst, wire[1:]...), nil
	}
	if t.text != nil {
		return t.text(dst, wire)
	}
	if err := t.Check(wire); err != nil {
		return dst, err
	}
	if t.hidesUnknownClass(wire) {
		return appendSpacedHex(dst, wire), nil
	}
	dst, _ = t.appendText(dst, wire)
	return dst, nil
}

// appendText prints the first value of checked bytes.
func (t *Type) appendText(dst, wire []byte) (out, rest []byte) {
	switch t.kind {
	case nullKind:
		return append(dst, nullText...), wire
	case boolKind:
		return strconv.AppendBool(dst, wire[0] != 0), wire[1:]
	case intKind, varintKind:
		v, rest := t.cutInt(wire)
		return strconv.AppendInt(dst, v, 10), rest
	case floatKind:
		v, rest := t.cutFloat(wire)
		return appendJavaFloat(dst, v, t.bits), rest
	case recordKind:
		for i, f := range t.fields {
			dst, wire = f.typ.appendText(separate(dst, i, ","), wire)
		}
		return dst, wire
	case listKind:
		count, wire := t.count.cutInt(wire)
		dst = append(dst, '[')
		for i := range int(count) {
			dst, wire = t.elem.appendText(separate(dst, i, ", "), wire)
		}
		return append(dst, ']'), wire
	case mapKind:
		return appendMapText(dst, wire)
	case arrayKind:
		p, items := cutArrayHead(wire)
		return p.appendText(dst, items)
	}
	payload, rest := t.cutPayload(wire)
	switch {
	case t.isString():
		dst = t.appendUTF8(dst, payload)
	case t.kind == md5Kind:
		dst = hex.AppendEncode(dst, payload)
	case t.kind == typedKind && isTyped(payload):
		dst, _ = appendTypedText(dst, payload)
	default:
		dst = appendSpacedHex(dst, payload)
	}
	return dst, rest
}

const nullText = "(null)"

// separate appends the separator before every item but the first.
func separate(dst []byte, index int, separator string) []byte {
	if index > 0 {
		return append(dst, separator...)
	}
	return dst
}

func appendSpacedHex(dst, src []byte) []byte {
	if len(src) == 0 {
		return dst
	}
	const digits = "0123456789abcdef"
	dst = slices.Grow(dst, 3*len(src))
	for _, b := range src {
		dst = append(dst, digits[b>>4], digits[b&15], ' ')
	}
	return dst[:len(dst)-1]
}

// appendJavaFloat follows Double.toString of Java 19 and later. Earlier
// versions now and then print more digits for the same number.
func appendJavaFloat(dst []byte, v float64, bits int) []byte {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return append(dst, "NaN"...)
	case math.IsInf(v, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(v, -1):
		return append(dst, "-Infinity"...)
	case size == 0 || size >= 1e-3 && size < 1e7:
		dst = strconv.AppendFloat(dst, v, 'f', -1, bits)
		if v == math.Trunc(v) {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	var room [32]byte
	digits := strconv.AppendFloat(room[:0], v, 'E', -1, bits)
	if bytes.IndexByte(digits, '.') < 0 { // Java takes the closest two digits: 4.9E-324
		digits = strconv.AppendFloat(room[:0], v, 'E', 1, bits)
	}
	exponent := bytes.IndexByte(digits, 'E') + 1
	dst = append(dst, digits[:exponent]...)
	if digits[exponent] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimLeft(digits[exponent+1:], "0")...)
}
