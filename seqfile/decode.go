package seqfile

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/writable"
)

// decode replaces the plain records with the next ones from stored. If room is
// under the form's limit, it leaves what does not fit for a later call.
func (b *batch) decode(f *form, room int) {
	b.clear()
	var err error
	if f.compression == Block {
		if err = b.decodeBlock(f, room); err != nil {
			b.ends = b.ends[:0]
		}
	} else {
		err = b.decodeRecords(f, room)
	}
	if err != nil && (room == f.limit || !errors.Is(err, codec.ErrTooLarge)) {
		b.err = &CorruptError{Offset: b.offset + int64(b.done), Err: err}
	}
}

func (b *batch) decodeRecords(f *form, room int) (err error) {
	for b.done < len(b.stored) && b.size() < keptBytes/2 {
		total, keyLength := recordLengths(b.stored[b.done:])
		record := b.stored[b.done+recordPrefix:][:total]
		if keyLength > room {
			return fmt.Errorf("a key of %d bytes is %w", keyLength, codec.ErrTooLarge)
		}
		start := len(b.values)
		if b.values, err = f.codec.Decode(b.values, record[keyLength:], room-keyLength); err != nil {
			return err
		}
		if err := f.check(record[:keyLength], b.values[start:]); err != nil {
			return err
		}
		b.add(record[:keyLength], nil)
		b.done += recordPrefix + total
	}
	return nil
}

var errSections = errors.New("a block's sections do not agree with its record count")

func (b *batch) decodeBlock(f *form, room int) error {
	count, size := writable.ReadVLong(b.stored[syncSize:])
	if count > int64(maxCount(room)) {
		return fmt.Errorf("a block of %d records is %w", count, codec.ErrTooLarge)
	}
	rest := b.stored[syncSize+size:]
	section := func() (stored []byte) {
		length, size := writable.ReadVLong(rest)
		stored, rest = rest[size:][:length], rest[size+int(length):]
		return stored
	}
	keyLengths, keys, valueLengths, values := section(), section(), section(), section()

	// The lengths come first, so the size is known before the data is inflated.
	keyBytes, err := b.decodeLengths(f, keyLengths, int(count), true)
	if err != nil {
		return err
	}
	valueBytes, err := b.decodeLengths(f, valueLengths, int(count), false)
	if err != nil {
		return err
	}
	if total := keyBytes + valueBytes; total > int64(room) {
		return fmt.Errorf("a block of %d bytes is %w of %d", total, codec.ErrTooLarge, room)
	}
	if b.keys, err = decodeSection(f, b.keys, keys, keyBytes, keyBytes); err != nil {
		return err
	}
	if b.values, err = decodeSection(f, b.values, values, valueBytes, valueBytes); err != nil {
		return err
	}
	var from end
	for _, to := range b.ends {
		key, value := b.keys[from.key:to.key], b.values[from.value:to.value]
		if from = to; !f.key.SurelyFits(key) || !f.value.SurelyFits(value) {
			if err := f.check(key, value); err != nil {
				return err
			}
		}
	}
	b.done = len(b.stored)
	return nil
}

func decodeSection(f *form, dst, stored []byte, least, most int64) ([]byte, error) {
	if most <= keptBytes { // a small claim saves growing step by step
		dst = slices.Grow(dst[:0], int(least))
	}
	dst, err := f.codec.Decode(dst[:0], stored, int(most))
	if errors.Is(err, codec.ErrTooLarge) || err == nil && int64(len(dst)) < least {
		return dst, errSections
	}
	return dst, err
}

// decodeLengths sets one side of the ends, and returns the sum of the lengths.
func (b *batch) decodeLengths(f *form, stored []byte, count int, ofKeys bool) (sum int64, err error) {
	if b.lengths, err = decodeSection(f, b.lengths, stored, int64(count), maxVIntBytes*int64(count)); err != nil {
		return 0, err
	}
	b.ends = slices.Grow(b.ends, count-len(b.ends))[:count]
	lengths, ends, at := b.lengths, b.ends, 0
	for i := range ends {
		if at >= len(lengths) {
			return 0, errSections
		}
		length, size := int64(int8(lengths[at])), 1
		if length < 0 {
			if length, size = writable.ReadVLong(lengths[at:]); size == 0 || length < 0 || length > math.MaxInt32 {
				return 0, errSections
			}
		}
		if sum, at = sum+length, at+size; ofKeys {
			ends[i].key = uint32(sum)
		} else {
			ends[i].value = uint32(sum)
		}
	}
	if at != len(lengths) {
		return 0, errSections
	}
	return sum, nil
}
