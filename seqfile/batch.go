package seqfile

import (
	"errors"
	"fmt"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/writable"
)

const (
	// batchBytes is how much of a record-compressed file one worker takes at a time.
	batchBytes = 64 << 10
	// eagerBytes is the most that a worker decodes ahead of the caller. A larger
	// block waits for its turn, so that only one is ever in memory.
	eagerBytes = 16 << 20
	// inFlightBytes bounds the work that waits between the caller and the workers.
	inFlightBytes = 24 << 20
	// keptBytes is the largest buffer that is kept for reuse.
	keptBytes = 4 << 20
)

func reuse(buf []byte) []byte {
	if cap(buf) > keptBytes {
		return nil
	}
	return buf[:0]
}

// A batch is one block, or a run of compressed records with no sync among them.
type batch struct {
	offset int64  // of stored in the file
	stored []byte // the frames
	done   int    // how much of stored is decoded

	// The decoded records, always in the layout of a block.
	count    int
	sections [sectionCount][]byte
	err      error // what follows those records
}

const keyLengths, keys, valueLengths, values = 0, 1, 2, 3

func (b *batch) reset(offset int64) {
	b.offset, b.stored, b.done = offset, reuse(b.stored), 0
	b.clear()
}

func (b *batch) clear() {
	b.count, b.err = 0, nil
	for i := range b.sections {
		b.sections[i] = reuse(b.sections[i])
	}
}

func (b *batch) size() int { return len(b.sections[keys]) + len(b.sections[values]) }

func (b *batch) add(key, value []byte) {
	b.sections[keys] = append(b.sections[keys], key...)
	b.sections[values] = append(b.sections[values], value...)
	b.addLengths(len(key), len(value))
}

func (b *batch) addLengths(key, value int) {
	b.sections[keyLengths] = writable.AppendVLong(b.sections[keyLengths], int64(key))
	b.sections[valueLengths] = writable.AppendVLong(b.sections[valueLengths], int64(value))
	b.count++
}

// decode replaces the decoded records with the next ones. If room is under the
// form's limit, it leaves what does not fit for a later call.
func (b *batch) decode(f *form, room int) {
	b.clear()
	var err error
	if f.compression == Block {
		if err = b.decodeBlock(f, room); err != nil {
			b.count = 0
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
		start := len(b.sections[values])
		if b.sections[values], err = f.codec.Decode(b.sections[values], record[keyLength:], room-keyLength); err != nil {
			return err
		}
		key, value := record[:keyLength], b.sections[values][start:]
		if err := f.check(key, value); err != nil {
			return err
		}
		b.sections[keys] = append(b.sections[keys], key...)
		b.addLengths(len(key), len(value))
		b.done += recordPrefix + total
	}
	return nil
}

var errSections = errors.New("a block's sections do not agree with its record count")

func (b *batch) decodeBlock(f *form, room int) error {
	count, size := writable.ReadVLong(b.stored[syncSize:])
	if count > int64(room) {
		return fmt.Errorf("a block of %d records is %w", count, codec.ErrTooLarge)
	}
	b.count = int(count)
	var stored [sectionCount][]byte
	rest := b.stored[syncSize+size:]
	for i := range stored {
		length, size := writable.ReadVLong(rest)
		stored[i], rest = rest[size:][:length], rest[size+int(length):]
	}
	// The lengths come first, so the size is known before the data is inflated.
	var sizes [sectionCount]int64
	for _, i := range [...]int{keyLengths, valueLengths} {
		err := b.decodeSection(f, i, stored[i], min(maxVIntBytes*b.count, max(room, 5*b.count)))
		if err != nil {
			return err
		}
		if sizes[i+1] = sumLengths(b.sections[i], b.count); sizes[i+1] < 0 {
			return errSections
		}
	}
	if total := sizes[keys] + sizes[values]; total > int64(room) {
		return fmt.Errorf("a block of %d bytes is %w of %d", total, codec.ErrTooLarge, room)
	}
	for _, i := range [...]int{keys, values} {
		if err := b.decodeSection(f, i, stored[i], int(sizes[i])); err != nil {
			return err
		}
		if len(b.sections[i]) != int(sizes[i]) {
			return errSections
		}
	}
	if f.key != nil {
		for c := b.cursor(); c.left > 0; {
			if err := f.check(c.next()); err != nil {
				return err
			}
		}
	}
	b.done = len(b.stored)
	return nil
}

func (b *batch) decodeSection(f *form, i int, stored []byte, most int) (err error) {
	b.sections[i], err = f.codec.Decode(b.sections[i], stored, most)
	if errors.Is(err, codec.ErrTooLarge) {
		return errSections
	}
	return err
}

// sumLengths returns -1 unless the section is exactly count lengths.
func sumLengths(section []byte, count int) (sum int64) {
	for ; len(section) > 0; count-- {
		length, size := int64(int8(section[0])), 1
		if length < 0 {
			if length, size = writable.ReadVLong(section); size == 0 || length != int64(int32(length)) || length < 0 {
				return -1
			}
		}
		sum, section = sum+length, section[size:]
	}
	if count != 0 {
		return -1
	}
	return sum
}

// A cursor walks over decoded records.
type cursor struct {
	left     int
	sections *[sectionCount][]byte
	at       [sectionCount]int
}

func (b *batch) cursor() cursor { return cursor{left: b.count, sections: &b.sections} }

func (c *cursor) next() (key, value []byte) {
	c.left--
	s := c.sections
	keyLength, valueLength := int(int8(s[keyLengths][c.at[keyLengths]])), int(int8(s[valueLengths][c.at[valueLengths]]))
	if keyLength|valueLength < 0 {
		keyLength, valueLength = c.wideLength(keyLengths), c.wideLength(valueLengths)
	} else {
		c.at[keyLengths]++
		c.at[valueLengths]++
	}
	keyAt, valueAt := c.at[keys], c.at[values]
	keyEnd, valueEnd := keyAt+keyLength, valueAt+valueLength
	c.at[keys], c.at[values] = keyEnd, valueEnd
	return s[keys][keyAt:keyEnd:keyEnd], s[values][valueAt:valueEnd:valueEnd]
}

func (c *cursor) wideLength(section int) int {
	length, size := writable.ReadVLong(c.sections[section][c.at[section]:])
	c.at[section] += size
	return int(length)
}
