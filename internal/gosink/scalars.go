package gosink

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strings"
	"time"
	"unsafe"

	"github.com/seqtool/seqtool/internal/shapes"
	"github.com/seqtool/seqtool/writable/datum"
)

var errNull = errors.New("it is null, which only a pointer can hold")

// Null implements [datum.Sink].
func (s *Sink) Null() { s.setNull(s.slot(), errNull) }

func (s *Sink) setNull(p place, why error) {
	switch {
	case p.node == nil || p.node.Kind == Ignored:
	case p.node.IsPointer:
		*(*unsafe.Pointer)(p.at) = nil
	default:
		s.fail(p.node, why)
	}
}

// Bool implements [datum.Sink].
func (s *Sink) Bool(v bool) {
	n, at := s.target()
	if n.Kind == Bool {
		*(*bool)(at) = v
		return
	}
	s.value.Sink().Bool(v)
	s.convert(n, at)
}

// Int implements [datum.Sink].
func (s *Sink) Int(shape *datum.Shape, v int64) {
	n, at := s.target()
	if n.Kind == Int || n.Kind == Uint {
		s.setInt(n, at, v, shape.Unsigned)
		return
	}
	s.value.Sink().Int(shape, v)
	s.convert(n, at)
}

func (s *Sink) setInt(n *Node, at unsafe.Pointer, v int64, isUnsigned bool) {
	spare := (64 - 8*n.Size) & 63
	switch {
	case isUnsigned && v < 0 && (n.Kind == Int || spare > 0):
		s.fail(n, fmt.Errorf("holds %d, which is out of the range of %s", uint64(v), n.goType))
	case n.Kind == Int && v<<spare>>spare != v, n.Kind == Uint && (v < 0 && !isUnsigned || bits.Len64(uint64(v)) > int(8*n.Size)):
		s.fail(n, fmt.Errorf("holds %d, which is out of the range of %s", v, n.goType))
	case n.Size == 8:
		*(*int64)(at) = v
	case n.Size == 4:
		*(*int32)(at) = int32(v)
	case n.Size == 2:
		*(*int16)(at) = int16(v)
	default:
		*(*int8)(at) = int8(v)
	}
}

// Float implements [datum.Sink].
func (s *Sink) Float(shape *datum.Shape, v float64) {
	n, at := s.target()
	if n.Kind == Float && int(8*n.Size) >= shape.Bits {
		setFloat(n, at, v)
		return
	}
	s.value.Sink().Float(shape, v)
	s.convert(n, at)
}

func setFloat(n *Node, at unsafe.Pointer, v float64) {
	if n.Size == 8 {
		*(*float64)(at) = v
	} else {
		*(*float32)(at) = float32(v)
	}
}

// IsExact reports whether a double holds a decimal's digits. Dividing those by a power of ten up to the 22nd then gives the nearest double.
func IsExact(digits int64) bool { return uint64(digits+1<<53) < 1<<54 }

// Decimal implements [datum.Sink].
func (s *Sink) Decimal(shape *datum.Shape, v datum.Unscaled) {
	n, at := s.target()
	if n.Kind == Float && n.Size == 8 && v.Big == nil && shape.Scale <= 22 && IsExact(v.Small) {
		*(*float64)(at) = float64(v.Small) / math.Pow10(shape.Scale)
		return
	}
	s.value.Sink().Decimal(shape, v)
	s.convert(n, at)
}

// Time implements [datum.Sink].
func (s *Sink) Time(shape *datum.Shape, v time.Time) {
	n, at := s.target()
	if n.Kind == Time {
		*(*time.Time)(at) = v
		return
	}
	s.value.Sink().Time(shape, v)
	s.convert(n, at)
}

// String implements [datum.Sink].
func (s *Sink) String(v []byte) { s.Bytes(shapes.Bytes, v) }

// Bytes implements [datum.Sink].
func (s *Sink) Bytes(shape *datum.Shape, v []byte) {
	if len(v) == 0 && s.wantsOptionalTime() { // CSV marks a row of nulls so, and gives times as text
		s.Null()
		return
	}
	n, at := s.target()
	if n.Kind == String && shape.Style != datum.UUID {
		s.setText(n, at, v)
		return
	}
	s.value.Sink().Bytes(shape, v)
	s.convert(n, at)
}

// Opaque implements [datum.Sink].
func (s *Sink) Opaque(stored, text []byte) {
	s.value.Sink().Opaque(stored, text)
	s.convert(s.target())
}

func (s *Sink) setText(n *Node, at unsafe.Pointer, v []byte) {
	switch n.Kind {
	case String:
		*(*string)(at) = s.Keep(v)
	case Bytes:
		if s.IsView == nil || !s.IsView(n.goType) {
			v = s.keep(v)
		}
		*(*[]byte)(at) = v
	case ByteArray:
		copy(unsafe.Slice((*byte)(at), n.Size), v)
		s.checkLength(n, len(v))
	default:
		target := place{n, at}.value()
		target.SetZero()
		if err := target.Addr().Interface().(decodable).DecodeWritable(v); err != nil {
			s.fail(n, fmt.Errorf("does not fit %s: %w", n.goType, err))
		}
	}
}

func (s *Sink) wantsOptionalTime() bool {
	n := s.next.node
	return !s.inItems && n != nil && n.IsPointer && n.Kind == Time
}

// convert sets a Go value to the scalar that s.value holds.
func (s *Sink) convert(n *Node, at unsafe.Pointer) {
	s.value.RoundsFloats, s.value.Notation = true, s.Notation
	s.fail(n, s.take(n, at, s.value.Source()))
}

var (
	floatShape    = &datum.Shape{Kind: datum.Float, Name: "float", Bits: 32}
	unsignedShape = &datum.Shape{Kind: datum.Int, Name: "ulong", Bits: 64, Unsigned: true}
)

// takeTime also turns a timestamp with a zone to UTC, which its shape alone would refuse.
func takeTime(src datum.Source, shape *datum.Shape) (time.Time, error) {
	t, err := src.Time(shape)
	if err == nil || shape.Kind != datum.Timestamp {
		return t, err
	}
	text, _, _ := src.String(shapes.Text) // without one, the first error stands
	zoned, zoneErr := time.Parse(time.RFC3339Nano, strings.Replace(string(text), " ", "T", 1))
	if zoneErr != nil {
		return t, err
	}
	return zoned.UTC(), nil
}

// take sets a Go value to a source's scalar.
func (s *Sink) take(n *Node, at unsafe.Pointer, src datum.Source) (err error) {
	var text []byte
	switch n.Kind {
	case Ignored:
	case Bool:
		*(*bool)(at), err = src.Bool()
	case Int, Uint:
		shape := shapes.Long
		if n.Kind == Uint {
			shape = unsignedShape
		}
		v, err := src.Int(shape)
		s.setInt(n, at, v, shape.Unsigned)
		return err
	case Float:
		shape := shapes.Double
		if n.Size == 4 {
			shape = floatShape
		}
		v, err := src.Float(shape)
		setFloat(n, at, v)
		return err
	case Time:
		*(*time.Time)(at), err = takeTime(src, n.shape)
	case String, Bytes, ByteArray, Marshaler:
		if n.shape.Kind == datum.Bytes {
			text, err = src.Bytes(n.shape)
		} else {
			text, _, err = src.String(shapes.Text)
		}
		if err == nil {
			s.setText(n, at, text)
		}
	default:
		_, err = src.Begin(n.shape) // which says what it has instead
	}
	return err
}
