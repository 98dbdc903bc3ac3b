package table

import (
	"fmt"
	"slices"
	"time"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/datum"
)

// NewDecoder returns a function for one goroutine that sends a record's columns to a sink,
// each as a Field and a value. The events follow the schema. A value whose shape is not
// fixed, or with flat any that is no scalar, comes as JSON.
func (t *Table) NewDecoder(sink datum.Sink, flat bool) func(key, value []byte) error {
	keys := newSideDecoder(sink, flat, "key", t.Key, t.Fields[:t.KeyColumns])
	values := newSideDecoder(sink, flat, "value", t.Value, t.Fields[t.KeyColumns:])
	if keys.direct != nil {
		keys.record = newFlatRecord(t.Key, t.Columns[:t.KeyColumns])
	}
	if values.direct != nil {
		values.record = newFlatRecord(t.Value, t.Columns[t.KeyColumns:])
	}
	return func(key, value []byte) error {
		if err := keys.send(key); err != nil {
			return err
		}
		return values.send(value)
	}
}

// WithTypes returns the same table, whose sides are decoded as other types of the same shapes.
func (t *Table) WithTypes(key, value *writable.Type) *Table {
	with := *t
	with.Key.Type, with.Value.Type = key, value
	return &with
}

// SideError says that an error is about the "key" or the "value".
func SideError(name string, err error) error {
	if _, ok := err.(*writable.FitError); ok { //nolint:errorlint // only its own message reads on from a subject
		return fmt.Errorf("the %s %w", name, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// A sideDecoder sends the columns of one side.
type sideDecoder struct {
	columnSink
	name string
	typ  *writable.Type
	// A value that typ would carry has no columns, so its events may start before that is known.
	uncarried *writable.Type
	// direct takes the place of the columnSink if no event needs changing.
	direct *directSink
	record flatRecord // which needs no events at all
}

func newSideDecoder(out datum.Sink, flat bool, name string, side Side, columns []datum.Field) *sideDecoder {
	s := &sideDecoder{name: name, typ: side.Type, uncarried: side.Type.With(datumops.Settings{NeverCarry: true})}
	s.columnSink = columnSink{out: out, flat: flat, columns: columns, spreads: side.spreads()}
	if builder, isBuilder := out.(*Builder); isBuilder && !flat && isFixedThroughout(side.Type.Shape()) {
		s.direct = &directSink{Builder: builder, spreads: s.spreads}
	}
	return s
}

func (s *sideDecoder) send(wire []byte) (err error) {
	if len(s.columns) == 0 || s.record != nil && s.record.add(s.direct.Builder, wire) {
		return nil
	}
	if !s.spreads {
		s.out.Field(&s.columns[0])
	}
	isCarried := false
	switch shape := s.typ.Shape(); {
	case shape.IsScalar() && !s.typ.Traits().IsKnown:
		err = s.typ.Decode(wire, s.out)
	case !datumops.IsFixed(shape):
		s.json.Out, err = s.typ.AppendJSON(s.json.Out[:0], wire)
		s.out.JSON(s.json.Out)
	case s.direct != nil:
		s.direct.depth, s.direct.carried = 0, false
		err = s.uncarried.Decode(wire, s.direct)
		isCarried = s.direct.carried || err != nil && s.typ.Check(wire) == nil
	default:
		s.open, s.next, s.inJSON, s.depth, s.carried = s.open[:0], shape, false, 0, false
		err = s.typ.Decode(wire, &s.columnSink)
		isCarried = s.carried
	}
	if isCarried {
		return fmt.Errorf("%w, %w", SideError(s.name, s.typ.Fits(wire)), ErrUnfitValue)
	}
	if err != nil {
		return SideError(s.name, err)
	}
	return nil
}

// isFixedThroughout reports whether no part of a value becomes JSON.
func isFixedThroughout(s *datum.Shape) bool {
	if s == nil {
		return true
	}
	varies := func(f datum.Field) bool { return !isFixedThroughout(f.Shape) }
	return datumops.IsFixed(s) && isFixedThroughout(s.Key) && isFixedThroughout(s.Elem) && !slices.ContainsFunc(s.Fields, varies)
}

// A directSink is a builder, which goes by its own shapes, less the ends of a record whose fields are columns.
type directSink struct {
	*Builder
	spreads bool
	depth   int
	carried bool
}

func (s *directSink) Opaque(stored, text []byte) {
	s.carried = s.carried || s.depth == 0 && text == nil
	if !s.carried {
		s.Builder.Opaque(stored, text)
	}
}

func (s *directSink) Begin(shape *datum.Shape, count int) {
	if s.depth > 0 || !s.spreads {
		s.Builder.Begin(shape, count)
	}
	s.depth++
}

func (s *directSink) End() {
	s.depth--
	if s.depth > 0 || !s.spreads {
		s.Builder.End()
	}
}

// A columnSink gives the events of one side the shapes and the names of its columns, and prints the values that come as JSON.
type columnSink struct {
	out           datum.Sink
	flat, spreads bool
	columns       []datum.Field

	open    []openShape
	next    *datum.Shape // of the next value, unless that is in a list or a map
	json    datumops.JSONSink
	inJSON  bool
	depth   int // inside the JSON
	carried bool
}

type openShape struct {
	shape *datum.Shape
	count int
}

// isRow reports whether the innermost open value is the side's own record.
func (s *columnSink) isRow() bool { return len(s.open) == 1 && s.spreads }

// expect moves on to the next value, and returns the shape that it must have.
func (s *columnSink) expect() *datum.Shape {
	if len(s.open) == 0 {
		return s.next
	}
	top := &s.open[len(s.open)-1]
	if top.shape.Kind == datum.Record {
		return s.next
	}
	top.count++
	if top.shape.Kind == datum.Map && top.count%2 == 1 {
		return top.shape.Key
	}
	return top.shape.Elem
}

// target returns the sink of a value that starts.
func (s *columnSink) target() datum.Sink {
	if s.inJSON {
		return &s.json
	}
	s.next = s.expect().Required()
	isSide := len(s.open) == 0 && s.spreads
	if datumops.IsFixed(s.next) && (!s.flat || s.next.IsScalar() || isSide) {
		return s.out
	}
	s.inJSON = true
	s.json.Reset(s.json.Out[:0])
	return &s.json
}

// finish follows each whole value.
func (s *columnSink) finish() {
	if s.inJSON && s.depth == 0 {
		s.inJSON = false
		s.out.JSON(s.json.Out)
	}
}

func (s *columnSink) Null() {
	switch {
	case s.inJSON:
		s.json.Null()
	case s.expect().Kind == datum.Dynamic:
		s.out.JSON([]byte("null"))
	default:
		s.out.Null()
	}
}

func (s *columnSink) Bool(v bool) {
	s.target().Bool(v)
	s.finish()
}

func (s *columnSink) Int(shape *datum.Shape, v int64) {
	s.target().Int(shape, v)
	s.finish()
}

func (s *columnSink) Float(shape *datum.Shape, v float64) {
	s.target().Float(shape, v)
	s.finish()
}

func (s *columnSink) Decimal(shape *datum.Shape, v datum.Unscaled) {
	s.target().Decimal(shape, v)
	s.finish()
}

func (s *columnSink) Time(shape *datum.Shape, v time.Time) {
	s.target().Time(shape, v)
	s.finish()
}

func (s *columnSink) String(v []byte) {
	s.target().String(v)
	s.finish()
}

func (s *columnSink) Bytes(shape *datum.Shape, v []byte) {
	s.target().Bytes(shape, v)
	s.finish()
}

func (s *columnSink) JSON(v []byte) {
	s.target().JSON(v)
	s.finish()
}

func (s *columnSink) Opaque(stored, text []byte) {
	s.carried = s.carried || !s.inJSON && len(s.open) == 0 && datumops.IsFixed(s.next) && text == nil
	if !s.carried {
		s.target().Opaque(stored, text)
		s.finish()
	}
}

func (s *columnSink) Begin(shape *datum.Shape, count int) {
	target := s.target()
	if s.inJSON {
		s.depth++
		target.Begin(shape, count)
		return
	}
	s.open = append(s.open, openShape{shape: s.next})
	if !s.isRow() {
		target.Begin(s.next, count)
	}
}

func (s *columnSink) Field(f *datum.Field) {
	if s.inJSON {
		s.json.Field(f)
		return
	}
	top := &s.open[len(s.open)-1]
	f = &top.shape.Fields[top.count]
	if s.isRow() {
		f = &s.columns[top.count]
	}
	top.count++
	s.next = f.Shape
	s.out.Field(f)
}

func (s *columnSink) End() {
	if s.inJSON {
		s.depth--
		s.json.End()
		s.finish()
		return
	}
	if !s.isRow() {
		s.out.End()
	}
	s.open = s.open[:len(s.open)-1]
}
