package writable

import (
	"errors"
	"fmt"

	"github.com/seqtool/seqtool/internal/bigmem"
	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/writable/datum"
)

// An Encoding turns wire bytes into events. It is safe for concurrent use.
// It may also be [Encodable], [Ordered] and a [Hasher].
type Encoding interface {
	Shape() *datum.Shape
	// Decode sends the value that wire starts with to d, and returns its size.
	// The bytes are untrusted, and more may follow the value.
	Decode(d *Decoder, wire []byte) (size int, _ error)
}

// Encodable is an encoding that can be written as well as read.
type Encodable interface {
	// Encode appends the value that e hands out.
	Encode(e *Encoder, dst []byte) ([]byte, error)
}

// Ordered is an encoding whose values can be keys. Both methods take a whole, valid value.
type Ordered interface {
	// AppendSortKey appends bytes that order as the value does, and AppendWire reverses it.
	AppendSortKey(dst, wire []byte) []byte
	AppendWire(dst, sortKey []byte) []byte
}

// A Hasher is an encoding that knows Java's hashCode of a whole, valid value.
type Hasher interface{ Hash(wire []byte) int32 }

// A batchedEncoding holds any number of records in one value, if its key is null.
type batchedEncoding interface {
	// EachElement passes each of them to yield, as JSON.
	EachElement(d *Decoder, wire []byte, yield func(json []byte)) error
}

// An Unbounded encoding does not tell where a value ends, so it takes all remaining bytes.
type Unbounded interface{ TakesAll() bool }

// maxDepth limits the nesting of layouts and of values.
const maxDepth = 64

var errTooDeep = fmt.Errorf("nested more than %d levels deep", maxDepth)

// A walk is the state of one value on its way through nested encodings.
type walk struct {
	depth int
	// latest is the integer or Boolean that has just passed, and slots holds those that later fields need.
	latest int64
	slots  []slotValue
}

func (w *walk) reset() { w.depth, w.slots = 0, w.slots[:0] }

// Enter is for an encoding whose values nest without bound. It fails past the limit of 64 levels.
func (w *walk) Enter() error {
	if w.depth > maxDepth {
		return errTooDeep
	}
	w.depth++
	return nil
}

// Leave undoes Enter.
func (w *walk) Leave() { w.depth-- }

// A Decoder is the sink that an [Encoding] sends its events to.
type Decoder struct {
	datum.Sink
	// Watcher is for a message of Avro or protobuf.
	Watcher datumops.Watcher
	// Rules are for a view.
	Rules *datumops.ViewRules
	walk
	checking bool // the sink keeps nothing, so only sizes and errors matter
	exact    bool // bytes that would be encoded otherwise are an error
	budget   int64
	// These last for one event.
	tag     datum.Field
	scratch []byte
	text    datumops.TextSource
}

func (d *Decoder) start(sink datum.Sink, size int) {
	d.reset()
	d.Sink, d.Watcher, d.Rules, d.exact = sink, strictWatcher{}, strictRules, false
	d.budget = expansionFloor + expansionFactor*int64(size)
	_, d.checking = sink.(datum.Discard)
}

// A value may expand a little more than deflate can make it.
const expansionFloor, expansionFactor = 64 << 10, 1100

var errExpands = errors.New("the value expands far beyond its size")

// Spend is for an encoding that makes more bytes than it reads. It fails once a value has made too many.
func (d *Decoder) Spend(bytes int) error {
	d.budget -= int64(bytes)
	if d.budget < 0 {
		return errExpands
	}
	return nil
}

// Int passes the event on, and notes its value for later fields.
func (d *Decoder) Int(s *datum.Shape, v int64) {
	d.latest = v
	d.Sink.Int(s, v)
}

// Bool is like [Decoder.Int].
func (d *Decoder) Bool(v bool) {
	d.latest = intOf(v)
	d.Sink.Bool(v)
}

func intOf(v bool) int64 {
	if v {
		return 1
	}
	return 0
}

// Case starts a dynamic value with the name of its type. End it as a union.
func (d *Decoder) Case(name string, shape *datum.Shape) {
	d.Begin(taggedShape, 1)
	d.tag = datum.Field{Name: name, Shape: shape}
	d.Field(&d.tag)
}

// Part decodes a value of another type that wire starts with, and returns its size.
func (d *Decoder) Part(t *Type, wire []byte) (int, error) { return t.encoding.Decode(d, wire) }

// whole decodes wire, which must be exactly one value.
func (d *Decoder) whole(t *Type, wire []byte) error {
	size, err := t.encoding.Decode(d, wire)
	if err != nil || size == len(wire) {
		return err
	}
	err = fmt.Errorf("%d of its %d bytes are left over", len(wire)-size, len(wire))
	if r, ok := t.encoding.(*record); ok {
		err = fmt.Errorf("%w after the last field, %s", err, r.fields[len(r.fields)-1].name)
	}
	return within(err, "", size)
}

// try checks a whole value, and sends no events.
func (d *Decoder) try(t *Type, wire []byte) error {
	sink, checking, slots := d.Sink, d.checking, len(d.slots)
	d.Sink, d.checking = datum.Discard{}, true
	err := d.whole(t, wire)
	d.Sink, d.checking, d.slots = sink, checking, d.slots[:slots]
	return err
}

// value decodes a whole value, or sends its bytes if its type carries it.
func (d *Decoder) value(t *Type, wire []byte) error {
	if t.carries == nil {
		return d.whole(t, wire)
	}
	budget := d.budget
	err := d.try(t, wire)
	switch {
	case err != nil && t.carries(err):
		d.Opaque(wire, nil)
		return nil
	case err != nil || d.checking:
		return err
	}
	d.budget = budget
	return d.whole(t, wire)
}

// An Encoder is the source that an [Encodable] takes its value from.
type Encoder struct {
	datum.Source
	walk
	text datumops.TextSink
}

// Int takes a value from the source, and notes it for later fields.
func (e *Encoder) Int(s *datum.Shape) (v int64, err error) {
	e.latest, err = e.Source.Int(s)
	return e.latest, err
}

// Bool is like [Encoder.Int].
func (e *Encoder) Bool() (bool, error) {
	v, err := e.Source.Bool()
	e.latest = intOf(v)
	return v, err
}

// Items appends each item of the list or map that has been begun, and ends it.
func (e *Encoder) Items(dst []byte, count int, encode func(dst []byte) ([]byte, error)) ([]byte, error) {
	start := len(dst)
	for done := range count {
		err := e.Item()
		if err == nil {
			dst, err = encode(bigmem.Foresee(dst, start, done, count))
		}
		if err != nil {
			return dst, err
		}
	}
	return dst, e.End()
}

// Part appends the next value as another type.
func (e *Encoder) Part(t *Type, dst []byte) ([]byte, error) {
	if t.encodable == nil {
		return dst, fmt.Errorf("%s %w", t.layout, causes.ErrReadOnly)
	}
	return t.encodable.Encode(e, dst)
}

// value appends a whole value, which may be given as its bytes if its type carries those.
func (e *Encoder) value(t *Type, dst []byte) ([]byte, error) {
	if t.carries == nil {
		return e.Part(t, dst)
	}
	stored, found, err := e.Opaque()
	if !found {
		return e.Part(t, dst)
	}
	if err == nil {
		err = t.Check(stored)
	}
	return append(dst, stored...), err
}
