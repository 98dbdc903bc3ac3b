package writable

import "github.com/seqtool/seqtool/writable/datum"

// A content encoding is a Text or a byte array whose payload is a value of another type.
// A layout spells it as "bytes(...)". It sorts as that value does.
type content struct {
	blob  *blob
	inner *Type
}

// asCarrier returns nil unless t is a Text or a byte array with a length.
func (t *Type) asCarrier() *blob {
	if b, ok := t.encoding.(*blob); ok && b.length != noLength {
		return b
	}
	return nil
}

func newContent(carrier, inner *Type) *Type {
	c := &content{blob: carrier.asCarrier(), inner: inner}
	t := NewType(carrier.class, carrier.layout+"("+inner.layout+")", c)
	t.base, t.hasMessages = carrier, inner.hasMessages
	if inner.hasView() {
		t.viewing = &viewing{stored: newContent(carrier, inner.WithoutViews()), namesRows: inner.namesRows()}
	}
	return t
}

// Content returns what a valid Text or byte array holds, without its length. It is nil for any other type.
func (t *Type) Content(wire []byte) []byte {
	if t.base != nil {
		t = t.base
	}
	carrier := t.asCarrier()
	if carrier == nil {
		return nil
	}
	payload, _, _ := carrier.cut(wire)
	return payload
}

// Carrier returns the Text, byte array or map whose content t describes, or else t.
func (t *Type) Carrier() *Type {
	if t.base != nil {
		return t.base.WithClass(t.class)
	}
	return t
}

func (c *content) Shape() *datum.Shape    { return c.inner.shape }
func (c *content) Hash(wire []byte) int32 { return c.blob.Hash(wire) }

func (c *content) Decode(d *Decoder, wire []byte) (int, error) {
	payload, size, err := c.blob.cut(wire)
	if err != nil {
		return 0, err
	}
	if err := d.value(c.inner, payload); err != nil {
		return 0, within(err, "", size-len(payload))
	}
	return size, nil
}

func (c *content) Encode(e *Encoder, dst []byte) ([]byte, error) {
	start := len(dst)
	dst, err := e.value(c.inner, dst)
	if err != nil {
		return dst, err
	}
	return c.blob.seal(dst, start)
}

func (c *content) sorts() bool { return c.inner.sorter != nil && c.inner.carries == nil }

func (c *content) appendSortKey(dst, wire []byte, last bool) (out, rest []byte) {
	payload, size, _ := c.blob.cut(wire)
	dst, _ = c.inner.sorter.appendSortKey(dst, payload, last)
	return dst, wire[size:]
}

func (c *content) appendWire(dst, key []byte, mask byte, last bool) (out, rest []byte) {
	start := len(dst)
	dst, rest = c.inner.sorter.appendWire(dst, key, mask, last)
	dst, _ = c.blob.seal(dst, start) // it fitted before
	return dst, rest
}

func (c *content) skipSortKey(key []byte, mask byte) []byte {
	return c.inner.sorter.skipSortKey(key, mask)
}
