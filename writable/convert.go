package writable

import (
	"bytes"
	"fmt"
)

// A Converter appends the wire form that a value has in another type.
type Converter func(dst, wire []byte) ([]byte, error)

// As says how to read values of type t as the type want. It returns the
// resulting type, and a Converter, which is nil if the bytes stay as they are.
//
// A layout describes t's bytes as they are, and so does any type if t is
// opaque; one with no class name takes t's. Between known classes the Converter
// changes strings, bytes and numbers into one another, and fails on any value
// that would lose something.
func (t *Type) As(want *Type) (*Type, Converter, error) {
	custom := t.IsOpaque() || typeOfClass(t.class) == nil
	switch {
	case want.IsOpaque() && want.class != "" && want.class != t.class:
		return nil, nil, fmt.Errorf("the class is %s, not %s", t.class, want.class)
	case want.IsOpaque() && want.class != "" && want.text == nil && want.hash == nil:
		return t, nil, nil
	case want.class == "":
		return want.WithClass(t.class), nil, nil
	case custom || typeOfClass(want.class) == nil || want.kind == recordKind || want.class == t.class:
		return want, nil, nil
	}
	convert := t.converter(want)
	if convert == nil {
		return nil, nil, fmt.Errorf("%s cannot become %s without loss", t, want)
	}
	return want, func(dst, wire []byte) ([]byte, error) {
		if err := t.Check(wire); err != nil {
			return dst, err
		}
		return convert(dst, wire)
	}, nil
}

func (t *Type) converter(to *Type) Converter {
	stringOrBytes := func(t *Type) bool { return t.isString() || t.kind == bytesKind }
	scalar := func(t *Type) bool { return t.IsInteger() || t.IsFloat() || t.kind == boolKind }
	switch {
	case stringOrBytes(t) && stringOrBytes(to):
		return func(dst, wire []byte) ([]byte, error) {
			payload, _ := t.cutPayload(wire)
			if t.kind == utf8Kind {
				payload = t.appendUTF8(nil, payload)
			}
			if to.isString() {
				return to.appendString(dst, payload)
			}
			return to.appendPayload(dst, payload)
		}
	case t.IsInteger() && to.IsInteger():
		return func(dst, wire []byte) ([]byte, error) {
			v, _ := t.cutInt(wire)
			return to.appendCheckedInt(dst, v)
		}
	case (t.IsInteger() || t.IsFloat()) && to.IsFloat():
		return func(dst, wire []byte) ([]byte, error) { return t.convertToFloat(dst, wire, to) }
	case scalar(t) && to.isString(), t.isString() && scalar(to):
		return func(dst, wire []byte) ([]byte, error) { return t.convertByText(dst, wire, to) }
	}
	return nil
}

func (t *Type) convertToFloat(dst, wire []byte, to *Type) ([]byte, error) {
	start := len(dst)
	var exact bool
	if t.IsFloat() {
		v, _ := t.cutFloat(wire)
		dst = to.appendFloat(dst, v)
		got, _ := to.cutFloat(dst[start:])
		exact = t.floatBits(got) == t.floatBits(v)
	} else {
		v, _ := t.cutInt(wire)
		dst = to.appendFloat(dst, float64(v))
		got, _ := to.cutFloat(dst[start:])
		exact = got < 1<<63 && int64(got) == v
	}
	if !exact {
		text, _ := t.appendText(nil, wire)
		return dst, fmt.Errorf("%s is not exact as a %s", text, to.name)
	}
	return dst, nil
}

func (t *Type) convertByText(dst, wire []byte, to *Type) ([]byte, error) {
	start := len(dst)
	text, _ := t.appendText(nil, wire)
	dst, err := to.AppendFromText(dst, text)
	if err != nil {
		return dst, err
	}
	if back, _ := to.appendText(nil, dst[start:]); !bytes.Equal(back, text) {
		return dst, fmt.Errorf("%q would turn into %s", clip(text), back)
	}
	return dst, nil
}
