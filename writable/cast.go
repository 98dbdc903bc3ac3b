package writable

import (
	"fmt"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/writable/datum"
)

// A Cast reads the values of one type as another.
type Cast struct {
	// Type is what the values become.
	Type *Type
	// Converter returns a function for one goroutine. It is nil if the bytes stay as they are.
	Converter func() Converter
	// Back reverses the Converter. It is nil if that cannot be done.
	Back func() Converter
}

// A Converter appends the wire form that a value has in another type. It checks both.
type Converter func(dst, wire []byte) ([]byte, error)

// As is the one rule on how a type that a user names applies to the values of t.
// It describes bytes that have no meaning yet, and converts values that have one.
//
// Bytes without a meaning are those of an unknown class, and the content of a
// Text or a byte array. A number in a Text is read as it is in a text file. The
// name of an unknown class renames another, and "raw" gives the bytes of any class.
func (t *Type) As(want *Type) (Cast, error) {
	switch {
	case want.IsOpaque() && want.class == "":
		return Cast{Type: want.WithClass(t.class)}, nil
	case want.IsOpaque() && want.class == t.class:
		return Cast{Type: t}, nil
	case want.IsOpaque() && t.isHadoops():
		return Cast{}, fmt.Errorf("the class is %s, not %s", t.class, want.class)
	case want.IsOpaque():
		return Cast{Type: t.WithClass(want.class)}, nil
	case want.layout == t.layout:
		return t.describeWhole(want), nil
	case want.hasView():
		return t.describe(want)
	case want.isHadoops() && canConvert(t, want) && (want.asCarrier() == nil || t.Carrier() == t):
		return t.convert(want)
	case t.isHadoops() && wouldMisread(t, want):
		return t.convert(want)
	case want.isHadoops() && want.shape.IsScalar() && t.shape.Kind <= datum.Float:
		return Cast{}, errLoss(t, want)
	}
	return t.describe(want)
}

// wouldMisread reports whether t is a number or a Boolean whose bytes would be another value as those of a scalar.
// An integer may still be named as unsigned, flipped or a count of time.
func wouldMisread(t, want *Type) bool {
	from, to := t.shape.Kind, want.shape.Kind
	if from != datum.Bool && from != datum.Int && from != datum.Float || t.Carrier() != t {
		return false
	}
	if !want.shape.IsScalar() || to == datum.Bytes || want.isHadoops() {
		return false
	}
	isSameInteger := to == datum.Int && want.width == t.width && t.width != variable
	return from != datum.Int || !isSameInteger && !want.shape.IsTime()
}

// describe gives a meaning to the bytes of t, whatever they meant before. For a
// Text or a byte array, those are its content. A layout without a class keeps t's.
func (t *Type) describe(layout *Type) (Cast, error) {
	t = t.Carrier()
	carrier := t.asCarrier()
	switch {
	case t.isHadoops() && layout.Carrier().Equal(t):
		return Cast{Type: layout}, nil
	case !t.isHadoops() || !layout.isHadoops() && carrier == nil:
		return t.describeWhole(layout), nil
	case carrier == nil || layout.IsNull():
		return Cast{}, errLoss(t, layout)
	case layout.asCarrier() != nil:
		return t.convert(layout)
	case layout.class == "":
		return Cast{Type: newContent(t, layout)}, nil
	}
	return contentCast(t, layout), nil
}

func (t *Type) describeWhole(layout *Type) Cast {
	if layout.class == "" {
		layout = layout.WithClass(t.class)
	}
	return Cast{Type: layout}
}

// contentCast takes the content of a carrier out, as a value of another class.
func contentCast(carrier, inner *Type) Cast {
	whole, from := newContent(carrier, inner), carrier.asCarrier()
	if to, ok := inner.encoding.(typedWritable); ok && to.length == from.length {
		return Cast{Type: inner} // it is a byte array itself
	}
	convert := func(dst, wire []byte) ([]byte, error) {
		if err := whole.Check(wire); err != nil {
			return dst, err
		}
		payload, _, _ := from.cut(wire)
		return append(dst, payload...), nil
	}
	return Cast{Type: inner, Converter: func() Converter { return convert }, Back: func() Converter { return from.appendPayload }}
}

func errLoss(from, to *Type) error { return fmt.Errorf("%s cannot become %s without loss", from, to) }

// Into returns the cast to the type of a [Coder]. It converts as [Type.As] does, but
// a struct or a [Marshaler] must agree with what is known of t; see [Type.Match].
func (t *Type) Into(goType *Type) (Cast, error) {
	if goType.isHadoops() {
		switch {
		case t.class == goType.class && t.Carrier().layout == goType.layout && (t.shape.Unit == 0 || goType.shape.Unit == 0):
			return Cast{Type: goType}, nil
		case canConvert(t, goType) && t.layout != goType.layout:
			return t.convert(goType)
		case !t.isHadoops() && !sameWire(t, goType):
			return Cast{}, errMismatch(t, goType)
		}
		return t.As(goType)
	}
	if goType.class == "" && !goType.IsOpaque() && t.isHadoops() {
		inner := t
		if c, ok := t.encoding.(*content); ok {
			inner = c.inner
		} else if t.asCarrier() != nil && !sameWire(t, goType) {
			inner = rawType
		}
		switch {
		case !inner.IsOpaque() && !sameWire(inner, goType):
			return Cast{}, errMismatch(t, goType)
		case inner != t:
			return contentCast(t.Carrier(), goType), nil
		}
		return t.describeWhole(goType), nil
	}
	return t.describeWhole(goType), t.Match(goType)
}

// canConvert reports whether the values of one type can have the same meaning in another.
func canConvert(from, to *Type) bool {
	if from.IsOpaque() || to.IsOpaque() || from.shape.Style == datum.Digest || to.shape.Style == datum.Digest {
		return false
	}
	kind := to.shape.Kind
	if kind == datum.Decimal || to.shape.IsTime() { // each value tells whether it is one
		kind = datum.String
	}
	switch from.shape.Kind {
	case datum.Bool:
		return kind == datum.Bool || kind == datum.String
	case datum.Int:
		return kind == datum.Int || kind == datum.Float || kind == datum.String
	case datum.Float:
		return kind == datum.Float || kind == datum.String
	case datum.String, datum.Decimal, datum.Date, datum.Timestamp, datum.TimeOfDay:
		return to.shape.IsScalar() && kind != datum.Null
	case datum.Bytes:
		return kind == datum.String || kind == datum.Bytes
	}
	return false
}

// convert changes strings, bytes and numbers into one another. Its Converter fails
// on any value that would lose something.
func (t *Type) convert(to *Type) (Cast, error) {
	if !canConvert(t, to) {
		return Cast{}, errLoss(t, to)
	}
	cast := Cast{Type: to, Converter: converter(t, to)}
	if canConvert(to, t) {
		cast.Back = converter(to, t)
	}
	return cast, nil
}

func converter(from, to *Type) func() Converter {
	return func() Converter {
		var k kit
		var value datumops.Value
		return func(dst, wire []byte) ([]byte, error) {
			if err := k.decode(from, wire, value.Sink()); err != nil {
				return dst, err
			}
			return k.encode(to, dst, value.Source())
		}
	}
}
