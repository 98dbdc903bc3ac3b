package writable

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A FitError reports wire bytes that do not fit a type.
type FitError struct {
	Type   *Type
	Field  string // such as "address.lines[2]"; empty outside records and lists
	Offset int    // from the start of the wire bytes
	Err    error
}

func (e *FitError) Error() string {
	if e.Field == "" {
		return fmt.Sprintf("does not fit %s at byte %d: %v", e.Type, e.Offset, e.Err)
	}
	return fmt.Sprintf("does not fit %s at field %s, byte %d: %v", e.Type, e.Field, e.Offset, e.Err)
}

func (e *FitError) Unwrap() error { return e.Err }

// within places a misfit inside the enclosing value.
func (e *FitError) within(step string, offset int) *FitError {
	if e.Field != "" && e.Field[0] != '[' && step != "" {
		step += "."
	}
	e.Field = step + e.Field
	e.Offset += offset
	return e
}

func misfit(format string, args ...any) *FitError {
	return &FitError{Err: fmt.Errorf(format, args...)}
}

// Check returns a [*FitError] unless wire is exactly one value of the type.
func (t *Type) Check(wire []byte) error {
	if t.SurelyFits(wire) {
		return nil
	}
	size, misfitted := t.measure(wire, 0)
	switch {
	case misfitted == nil && size == len(wire):
		return nil
	case misfitted == nil:
		misfitted = misfit("%d of its %d bytes are left over", len(wire)-size, len(wire)).within("", size)
		if t.kind == recordKind {
			misfitted.Err = fmt.Errorf("%w after the last field, %s", misfitted.Err, t.fields[len(t.fields)-1].name)
		}
	case t.kind == mapKind && errors.Is(misfitted, errUnknownClass):
		return nil
	}
	misfitted.Type = t
	return misfitted
}

// SurelyFits is the part of [Type.Check] that compiles inline, for hot loops.
// If it returns false, ask Check.
func (t *Type) SurelyFits(wire []byte) bool {
	return len(wire) == t.width || t.kind == textKind && isShortText(wire) || t.kind == opaqueKind
}

// isShortText recognises the commonest Text, which has a one-byte length.
func isShortText(wire []byte) bool {
	return len(wire) > 0 && int(int8(wire[0])) == len(wire)-1
}

// measure checks the value at the start of wire and returns its size.
// The unexported readers elsewhere rely on it, and do not check again.
func (t *Type) measure(wire []byte, depth int) (int, *FitError) {
	switch t.kind {
	case opaqueKind:
		return len(wire), nil
	case varintKind:
		v, size := ReadVLong(wire)
		if size == 0 {
			return 0, misfit("the data ends inside a %s", t.name)
		}
		if !t.holds(v) {
			return 0, misfit("%d is too large for a %s", v, t.name)
		}
		return size, nil
	case textKind, bytesKind, utf8Kind, utfKind:
		return t.measurePayload(wire)
	case typedKind:
		return measureTypedWritable(wire, depth)
	case recordKind:
		at := 0
		for _, f := range t.fields {
			size, err := f.typ.measure(wire[at:], depth+1)
			if err != nil {
				return 0, err.within(f.name, at)
			}
			at += size
		}
		return at, nil
	case listKind:
		return t.measureList(wire, depth)
	case mapKind:
		return measureMap(wire, depth)
	case arrayKind:
		return measureArray(wire)
	}
	if len(wire) < t.width {
		return 0, misfit("%s takes %d bytes and %d are left", t.name, t.width, len(wire))
	}
	return t.width, nil
}

func (t *Type) measurePayload(wire []byte) (int, *FitError) {
	length, size := t.readLength(wire)
	if size == 0 {
		return 0, misfit("the data ends inside the length of a %s", t.name)
	}
	if length < 0 || length > int64(len(wire)-size) {
		return 0, misfit("%s has a length of %d and %d bytes are left", t.name, length, len(wire)-size)
	}
	return size + int(length), nil
}

func (t *Type) measureList(wire []byte, depth int) (int, *FitError) {
	count, at, err := t.count.measureCount(wire)
	if err != nil {
		return 0, err
	}
	for i := range count {
		size, err := t.elem.measure(wire[at:], depth+1)
		if err != nil {
			return 0, err.within(fmt.Sprintf("[%d]", i), at)
		}
		at += size
	}
	return at, nil
}

// measureCount reads an integer that counts items of at least one byte each.
func (t *Type) measureCount(wire []byte) (count, size int, err *FitError) {
	if size, err = t.measure(wire, 0); err != nil {
		return 0, 0, err
	}
	n, rest := t.cutInt(wire)
	if n < 0 || n > int64(len(rest)) {
		return 0, 0, misfit("a count of %d with %d bytes left", n, len(rest))
	}
	return int(n), size, nil
}

// cut splits the first value off checked bytes.
func (t *Type) cut(wire []byte) (value, rest []byte) {
	size, _ := t.measure(wire, 0)
	return wire[:size], wire[size:]
}

func (t *Type) holds(v int64) bool {
	spare := 64 - t.bits
	return v<<spare>>spare == v
}

func (t *Type) cutInt(wire []byte) (v int64, rest []byte) {
	switch t.width {
	case 1:
		return int64(int8(wire[0])), wire[1:]
	case 2:
		return int64(int16(binary.BigEndian.Uint16(wire))), wire[2:]
	case 4:
		return int64(int32(binary.BigEndian.Uint32(wire))), wire[4:]
	case 8:
		return int64(binary.BigEndian.Uint64(wire)), wire[8:]
	}
	v, size := ReadVLong(wire)
	return v, wire[size:]
}

func (t *Type) appendInt(dst []byte, v int64) []byte {
	if t.kind == varintKind {
		return AppendVLong(dst, v)
	}
	return appendFixed(dst, uint64(v), t.width)
}

func (t *Type) appendCheckedInt(dst []byte, v int64) ([]byte, error) {
	if !t.holds(v) {
		return dst, fmt.Errorf("%d is out of range for %s", v, t.name)
	}
	return t.appendInt(dst, v), nil
}

func (t *Type) cutFloat(wire []byte) (v float64, rest []byte) {
	if t.width == 4 {
		return float64(math.Float32frombits(binary.BigEndian.Uint32(wire))), wire[4:]
	}
	return math.Float64frombits(binary.BigEndian.Uint64(wire)), wire[8:]
}

// floatBits follows Java, which writes every NaN with one bit pattern.
func (t *Type) floatBits(v float64) uint64 {
	switch {
	case t.width == 4 && math.IsNaN(v):
		return 0x7fc00000
	case t.width == 4:
		return uint64(math.Float32bits(float32(v)))
	case math.IsNaN(v):
		return 0x7ff8000000000000
	}
	return math.Float64bits(v)
}

func (t *Type) appendFloat(dst []byte, v float64) []byte {
	return appendFixed(dst, t.floatBits(v), t.width)
}

func appendBool(dst []byte, v bool) []byte {
	if v {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// readLength reads the prefix of a string or byte array. The size is 0 if wire ends too soon.
func (t *Type) readLength(wire []byte) (length int64, size int) {
	switch {
	case t.kind == textKind:
		return ReadVLong(wire)
	case t.isString() && len(wire) >= 2:
		return int64(binary.BigEndian.Uint16(wire)), 2
	case len(wire) >= 4:
		return int64(int32(binary.BigEndian.Uint32(wire))), 4
	}
	return 0, 0
}

// cutPayload returns the bytes of a string, byte array, digest or opaque value.
func (t *Type) cutPayload(wire []byte) (payload, rest []byte) {
	switch t.kind {
	case opaqueKind:
		return wire, nil
	case md5Kind:
		return wire[:16], wire[16:]
	}
	length, size := t.readLength(wire)
	end := size + int(length)
	return wire[size:end:end], wire[end:]
}

// appendLength appends what precedes a payload of n bytes.
func (t *Type) appendLength(dst []byte, n int) ([]byte, error) {
	switch {
	case t.kind == md5Kind && n != 16:
		return dst, fmt.Errorf("an MD5 hash has 16 bytes, not %d", n)
	case t.kind == md5Kind || t.kind == opaqueKind:
		return dst, nil
	case t.kind == textKind && n <= math.MaxInt32:
		return AppendVLong(dst, int64(n)), nil
	case t.isString() && n <= math.MaxUint16:
		return binary.BigEndian.AppendUint16(dst, uint16(n)), nil
	case !t.isString() && n <= math.MaxInt32:
		return binary.BigEndian.AppendUint32(dst, uint32(n)), nil
	}
	return dst, fmt.Errorf("%d bytes are too many for %s", n, t.name)
}

func (t *Type) appendPayload(dst, payload []byte) ([]byte, error) {
	dst, err := t.appendLength(dst, len(payload))
	return append(dst, payload...), err
}

// sealPayload puts the length in front of the payload that dst holds from start on.
func (t *Type) sealPayload(dst []byte, start int) ([]byte, error) {
	var room [9]byte
	prefix, err := t.appendLength(room[:0], len(dst)-start)
	return slices.Insert(dst, start, prefix...), err
}

// sealCount puts the count in front of the items that dst holds from start on.
func (t *Type) sealCount(dst []byte, start, count int) ([]byte, error) {
	var room [9]byte
	prefix, err := t.appendCheckedInt(room[:0], int64(count))
	return slices.Insert(dst, start, prefix...), err
}
