package writable

import (
	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/writable/datum"
)

var elementType = newContent(TextType, jsonType)

// Unbatch returns the type of the elements, if one value of t may hold any number of records, as a batch of pickles does.
// An element is a Text that holds JSON. For any other type it returns nil.
func (t *Type) Unbatch() (element *Type, newUnbatcher func() datumops.Unbatcher) {
	inner, carrier := t, rawType.encoding.(*blob)
	if c, ok := t.encoding.(*content); ok {
		inner, carrier = c.inner, c.blob
	}
	batched, ok := inner.encoding.(batchedEncoding)
	if !ok {
		return nil, nil
	}
	return elementType, func() datumops.Unbatcher {
		var d Decoder
		var text []byte
		return func(wire []byte, yield func([]byte)) error {
			payload, size, err := carrier.cut(wire)
			if err != nil || size != len(wire) {
				return t.Check(wire)
			}
			d.start(datum.Discard{}, len(wire))
			return t.misfit(batched.EachElement(&d, payload, func(json []byte) {
				text = append(AppendVLong(text[:0], int64(len(json))), json...)
				yield(text)
			}))
		}
	}
}
