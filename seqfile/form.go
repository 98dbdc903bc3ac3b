package seqfile

import (
	"fmt"
	"math"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/writable"
)

// A form holds what it takes to decode frames. It is shared between goroutines.
type form struct {
	compression Compression
	codec       *codec.Codec
	key, value  checker
	limit       int
}

func newForm(h *Header, c *codec.Codec, maxRecordBytes int, unchecked bool) form {
	f := form{compression: h.Compression, codec: c, limit: codec.DefaultLimit}
	if maxRecordBytes > 0 {
		f.limit = min(maxRecordBytes, math.MaxInt32)
	}
	key, value := h.Types()
	if unchecked {
		key, value = writable.Lookup(""), writable.Lookup("")
	}
	f.key, f.value = newChecker(key), newChecker(value)
	return f
}

// A checker passes the commonest values inline, since a call costs as much as all the rest of reading one.
type checker struct {
	*writable.Type
	width            int
	isText, isOpaque bool
}

func newChecker(t *writable.Type) checker {
	return checker{Type: t, width: t.Traits().Width, isText: t.Layout() == writable.TextType.Layout(), isOpaque: t.IsOpaque()}
}

func (c *checker) surelyFits(wire []byte) bool { return c.surelyFitsAt(wire, 0, len(wire)) }

// surelyFitsAt saves the caller the slicing.
func (c *checker) surelyFitsAt(data []byte, start, size int) bool {
	return size == c.width || c.isOpaque || c.isText && size > 0 && int(int8(data[start])) == size-1
}

func (f *form) check(key, value []byte) error {
	if err := f.key.Check(key); err != nil {
		return fmt.Errorf("a key %w", err)
	}
	if err := f.value.Check(value); err != nil {
		return fmt.Errorf("a value %w", err)
	}
	return nil
}
