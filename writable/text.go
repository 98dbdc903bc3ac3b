package writable

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// AppendText appends what Java's toString returns, except that bytes which are
// not UTF-8 are kept. An opaque value is spaced hex, a record is its fields
// joined by commas, and a list is "[a, b]".
func (t *Type) AppendText(dst, wire []byte) ([]byte, error) {
	switch {
	case t.text != nil:
		return t.text(dst, wire)
	case t.kind == textKind && isShortText(wire):
		return append(dst, wire[1:]...), nil
	case t == IntType && len(wire) == 4:
		return appendDecimal(dst, int64(int32(binary.BigEndian.Uint32(wire)))), nil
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
		return appendDecimal(dst, v), rest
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

// appendDecimal is strconv.AppendInt, eight digits at a time. Printing keys is
// otherwise a third of the work of listing a file.
func appendDecimal(dst []byte, v int64) []byte {
	const zeros = 0x3030303030303030
	switch {
	case v <= -1e16 || v >= 1e16:
		return strconv.AppendInt(dst, v, 10)
	case v < 0:
		dst, v = append(dst, '-'), -v
	}
	first := v
	if v >= 1e8 {
		first = v / 1e8
	}
	digits := eightDigits(uint64(first))
	leading := bits.TrailingZeros64(digits|1<<56) / 8
	dst = binary.LittleEndian.AppendUint64(dst, (digits|zeros)>>(8*leading))[:len(dst)+8-leading]
	if v >= 1e8 {
		dst = binary.LittleEndian.AppendUint64(dst, eightDigits(uint64(v%1e8))|zeros)
	}
	return dst
}

// eightDigits puts one digit in each byte, the highest in the lowest byte. It
// divides two halves by 100 at once, and then four quarters by 10.
func eightDigits(n uint64) uint64 {
	n = n/10_000 | n%10_000<<32
	high := n * 10486 >> 20 & 0x0000007f0000007f
	n = high | (n-100*high)<<16
	high = n * 103 >> 10 & 0x000f000f000f000f
	return high | (n-10*high)<<8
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
func appendJavaFloat(dst []byte, v float64, precision int) []byte {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return append(dst, "NaN"...)
	case math.IsInf(v, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(v, -1):
		return append(dst, "-Infinity"...)
	case size == 0 || size >= 1e-3 && size < 1e7:
		dst = strconv.AppendFloat(dst, v, 'f', -1, precision)
		if v == math.Trunc(v) {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	var room [32]byte
	digits := strconv.AppendFloat(room[:0], v, 'E', -1, precision)
	if bytes.IndexByte(digits, '.') < 0 { // Java takes the closest two digits: 4.9E-324
		digits = strconv.AppendFloat(room[:0], v, 'E', 1, precision)
	}
	exponent := bytes.IndexByte(digits, 'E') + 1
	dst = append(dst, digits[:exponent]...)
	if digits[exponent] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimLeft(digits[exponent+1:], "0")...)
}
