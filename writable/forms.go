package writable

import (
	"bytes"
	"encoding/binary"
	"sync"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/writable/datum"
)

// A kit holds what one call needs, so that it allocates nothing.
type kit struct {
	decoder    Decoder
	encoder    Encoder
	textSink   datumops.TextSink
	jsonSink   datumops.JSONSink
	textSource datumops.TextSource
	jsonSource datumops.JSONSource
	goSource   goSource
}

var kits = sync.Pool{New: func() any { return new(kit) }}

func (k *kit) start(t *Type, wire []byte, sink datum.Sink) *Decoder {
	k.decoder.start(sink, len(wire))
	if t.rules != nil {
		k.decoder.Rules = t.rules
	}
	if t.watcher != nil {
		k.decoder.Watcher = t.watcher
	}
	return &k.decoder
}

func (k *kit) decode(t *Type, wire []byte, sink datum.Sink) error {
	return t.misfit(k.start(t, wire, sink).value(t, wire))
}

// print decodes a value once, for a sink that can start again if the value turns out to be carried.
func (k *kit) print(t *Type, wire []byte, sink datum.Sink, restart func()) error {
	restart()
	err := k.start(t, wire, sink).whole(t, wire)
	if err != nil && t.carries != nil && t.carries(err) {
		restart()
		sink.Opaque(wire, nil)
		return nil
	}
	return t.misfit(err)
}

func (k *kit) encode(t *Type, dst []byte, source datum.Source) ([]byte, error) {
	e := &k.encoder
	e.reset()
	e.Source = source
	return e.value(t, dst)
}

// Decode sends a value to a sink. It returns a [*FitError], perhaps after some
// events, unless wire is exactly one value of the type.
func (t *Type) Decode(wire []byte, sink datum.Sink) error {
	switch {
	case t.fast == fastText && isShortText(wire):
		sink.String(wire[1:])
		return nil
	case t.fast == fastInt && len(wire) == 4:
		sink.Int(t.shape, int64(int32(binary.BigEndian.Uint32(wire))))
		return nil
	}
	k := kits.Get().(*kit)
	defer kits.Put(k)
	return k.decode(t, wire, sink)
}

// Encode appends the wire form of the value that a source hands out.
func (t *Type) Encode(dst []byte, source datum.Source) ([]byte, error) {
	k := kits.Get().(*kit)
	defer kits.Put(k)
	return k.encode(t, dst, source)
}

// Check returns a [*FitError] unless wire is exactly one value of the type.
func (t *Type) Check(wire []byte) error {
	if len(wire) == t.width || t.fast == fastText && isShortText(wire) || t.holdsAnyBytes() {
		return nil
	}
	return t.Decode(wire, datum.Discard{})
}

// Fits is [Type.Check], but it also refuses a value that would be carried as opaque bytes.
func (t *Type) Fits(wire []byte) error {
	if t.carries == nil {
		return t.Check(wire)
	}
	k := kits.Get().(*kit)
	defer kits.Put(k)
	k.decoder.start(datum.Discard{}, len(wire))
	return t.misfit(k.decoder.whole(t, wire))
}

// isShortText recognises the commonest Text, which has a one-byte length.
func isShortText(wire []byte) bool {
	return len(wire) > 0 && int(int8(wire[0])) == len(wire)-1
}

func appendInt32Text(dst, wire []byte) []byte {
	return datum.AppendDecimal(dst, int64(int32(binary.BigEndian.Uint32(wire))))
}

// AppendText appends what Java's toString returns, except that bytes which are
// not UTF-8 are kept. An opaque value is spaced hex, a record is its fields
// joined by commas, and a list is "[a, b]".
func (t *Type) AppendText(dst, wire []byte) ([]byte, error) {
	switch {
	case t.text != nil:
		return t.text(dst, wire)
	case t.fast == fastText && isShortText(wire):
		return append(dst, wire[1:]...), nil
	case t.fast == fastInt && len(wire) == 4:
		return appendInt32Text(dst, wire), nil
	}
	return t.printText(dst, wire)
}

func (t *Type) printText(dst, wire []byte) ([]byte, error) {
	k := kits.Get().(*kit)
	defer kits.Put(k)
	if err := k.print(t, wire, &k.textSink, func() { k.textSink.Reset(dst, t.style) }); err != nil {
		return dst, err
	}
	return k.textSink.Out, nil
}

// AppendJSON appends a value as JSON that [Type.AppendFromJSON] reads back
// without loss.
func (t *Type) AppendJSON(dst, wire []byte) ([]byte, error) {
	switch {
	case t.fast == fastText && isShortText(wire):
		return datum.AppendJSONString(dst, wire[1:]), nil
	case t.fast == fastInt && len(wire) == 4:
		return appendInt32Text(dst, wire), nil
	case t.isBoxed() && t.Fits(wire) == nil:
		dst, err := t.printJSON(append(dst, `{"value":`...), wire)
		return append(dst, '}'), err
	}
	return t.printJSON(dst, wire)
}

func (t *Type) printJSON(dst, wire []byte) ([]byte, error) {
	k := kits.Get().(*kit)
	defer kits.Put(k)
	if err := k.print(t, wire, &k.jsonSink, func() { k.jsonSink.Reset(dst) }); err != nil {
		return dst, err
	}
	return k.jsonSink.Out, nil
}

// AppendFromText appends the wire form of what [Type.AppendText] prints.
func (t *Type) AppendFromText(dst, text []byte) ([]byte, error) {
	switch t.fast {
	case fastText:
		return textBlob.appendPayload(dst, text)
	case fastInt:
		v, err := datumops.ParseInt(t.shape, text)
		return binary.BigEndian.AppendUint32(dst, uint32(v)), err
	}
	k := kits.Get().(*kit)
	defer kits.Put(k)
	k.textSource.Reset(text)
	return k.encode(t, dst, &k.textSource)
}

// AppendFromJSON appends the wire form of one JSON value.
func (t *Type) AppendFromJSON(dst, json []byte) ([]byte, error) {
	if t.known {
		json = bytes.TrimSpace(json)
		if t.isWireBytes(json) {
			return rawType.AppendFromJSON(dst, json)
		}
		if t.isBoxed() {
			json = unbox(json)
		}
	}
	k := kits.Get().(*kit)
	defer kits.Put(k)
	k.jsonSource.Reset(json)
	return k.encode(t, dst, &k.jsonSource)
}
