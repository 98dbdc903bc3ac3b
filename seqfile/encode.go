package seqfile

import (
	"errors"
	"math"
	"slices"

	"github.com/seqtool/seqtool/writable"
)

var errStoredSize = errors.New("compressed data is over the format's limit of 2 GiB")

// encode compresses the records into stored.
func (b *chunk) encode(f *form) error {
	if f.compression == Block {
		return b.encodeBlock(f)
	}
	return b.encodeRecords(f)
}

func (b *chunk) encodeBlock(f *form) error {
	b.encodeLengths()
	b.stored = append(b.stored, make([]byte, syncSize)...) // for the writer to fill in
	b.stored = writable.AppendVLong(b.stored, int64(len(b.ends)))
	for _, section := range [...][]byte{b.keyLengths, b.keys, b.valueLengths, b.values} {
		// The plain length stands in for the stored one. Most often it is as wide, and nothing has to move.
		lengthAt := len(b.stored)
		b.stored = writable.AppendVLong(b.stored, int64(len(section)))
		start := len(b.stored)
		stored, err := f.codec.Encode(b.stored, section)
		if err != nil {
			return err
		}
		if len(stored)-start > math.MaxInt32 {
			return errStoredSize
		}
		var room [maxVIntBytes]byte
		b.stored = slices.Replace(stored, lengthAt, start, writable.AppendVLong(room[:0], int64(len(stored)-start))...)
	}
	return nil
}

// encodeLengths fills a block's two sections of lengths.
func (b *chunk) encodeLengths() {
	keys := slices.Grow(b.keyLengths, len(b.ends))[:len(b.ends)]
	values := slices.Grow(b.valueLengths, len(b.ends))[:len(b.ends)]
	// While each length takes one byte, the loop calls nothing.
	var from end
	short := 0
	for _, to := range b.ends {
		key, value := to.key-from.key, to.value-from.value
		if key|value > math.MaxInt8 {
			break
		}
		keys[short], values[short] = byte(key), byte(value)
		from = to
		short++
	}
	keys, values = keys[:short], values[:short]
	for _, to := range b.ends[short:] {
		keys = writable.AppendVLong(keys, int64(to.key-from.key))
		values = writable.AppendVLong(values, int64(to.value-from.value))
		from = to
	}
	b.keyLengths, b.valueLengths = keys, values
}

func (b *chunk) encodeRecords(f *form) (err error) {
	for c := newCursor(b.Batch); c.more(); {
		key, value := c.next()
		start := len(b.stored)
		b.stored, err = f.codec.Encode(append(appendRecordPrefix(b.stored, 0, 0), key...), value)
		if err != nil {
			return err
		}
		total := len(b.stored) - start - recordPrefix
		if total > math.MaxInt32 {
			return errStoredSize
		}
		appendRecordPrefix(b.stored[:start], total, len(key))
	}
	return nil
}
