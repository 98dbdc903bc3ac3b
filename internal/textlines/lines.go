// Package textlines finds the lines of a text as Hadoop does, in any encoding and in splits.
package textlines

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/charset"
	"github.com/seqtool/seqtool/internal/row"
	"github.com/seqtool/seqtool/internal/window"
)

// Options have the fields of textkv.Options, which describes them, so that one converts to the other.
type Options struct {
	Separator     string
	Quotes        row.Quotes
	Delimiter     string
	SkipLines     int
	SkipLastLines int
	Encoding      string
	MaxLineBytes  int
}

// A Config says how a text is read.
type Config struct {
	Options
	// KeepUndecoded hands out a line that is not valid in the encoding, for [Reader.Undecoded]
	// to tell. In UTF-16 and ISO-2022-JP, or with a Delimiter, it may still end the reading.
	KeepUndecoded bool
}

// An Error reports a line that cannot be read.
type Error struct {
	Line int64 // from 1
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// A Reader hands out every line, blank ones too, and allocates nothing for them.
type Reader struct {
	win     window.Window
	options Config
	line    []byte
	whole   []byte // the line with its ending
	offset  int64
	number  int64 // lines read, from first on
	err     error // io.EOF after a clean end

	mustBeUTF8 bool
	delimiter  []byte

	keepsUndecoded, marksUndecoded bool

	lf, cr int64 // no such byte lies between the window's start and this offset

	// Only for splits.
	file       io.ReadSeeker
	first, end int64
}

// NewReader reads a whole text.
func NewReader(src io.Reader, o Config) (*Reader, error) {
	o.MaxLineBytes = cmp.Or(max(o.MaxLineBytes, 0), codec.DefaultLimit)
	r := &Reader{options: o, delimiter: []byte(o.Delimiter), end: math.MaxInt64}
	if err := r.startDecoding(src); err != nil {
		return nil, err
	}
	if o.SkipLastLines > 0 {
		all := r
		r = &Reader{options: o, delimiter: all.delimiter, end: math.MaxInt64}
		r.keepsUndecoded, r.marksUndecoded = all.keepsUndecoded, all.marksUndecoded
		r.win.Reset(&withoutFooter{lines: all}, all.win.Offset())
	}
	for skipped := 0; skipped < o.SkipLines && r.Next(); {
		skipped++
	}
	return r, nil
}

// NewSplitReader reads the lines that begin after start and no later than end. The first
// line goes to the split that starts at 0, and so does all of a text that is not [Splittable].
func NewSplitReader(src io.ReadSeeker, start, end int64, o Config) (*Reader, error) {
	splittable, err := Splittable(src, o.Options)
	if err != nil {
		return nil, err
	}
	r, err := NewReader(src, o)
	switch {
	case err != nil || r.err != nil:
		return r, err
	case start >= end || !splittable && start > 0:
		r.err = io.EOF
		return r, nil
	case !splittable:
		return r, nil
	}
	r.end = end
	if end < math.MaxInt64/2 { // a line goes to the split that has the first byte of the delimiter before it
		r.end += int64(max(len(o.Delimiter)-1, 0))
	}
	if start == 0 || start < r.win.Offset() && r.number > 0 {
		return r, nil
	}
	if _, err := src.Seek(start, io.SeekStart); err != nil {
		return nil, err
	}
	r.win.Reset(src, start)
	r.lf, r.cr = 0, 0
	r.skipLine()
	r.file, r.first, r.number = src, r.win.Offset(), 0
	return r, nil
}

// skipLine skips the line that the previous split owns, however long it is.
func (r *Reader) skipLine() {
	kept := max(len(r.options.Delimiter)-1, 0) // may be the start of a delimiter
	for r.win.Offset() <= r.end && r.win.Fill(kept+1) {
		length := r.lineLength()
		if length < len(r.win.Bytes()) {
			r.win.Skip(length + r.endingLength(length))
			return
		}
		r.win.Skip(length - kept)
	}
	if r.win.Offset() <= r.end {
		r.win.Skip(len(r.win.Bytes()))
	}
}

// delimitedLength is lineLength for a delimiter.
func (r *Reader) delimitedLength() int {
	b, offset := r.win.Bytes(), r.win.Offset()
	from := int(max(r.lf-offset, 0))
	i := bytes.Index(b[from:], r.delimiter)
	if i < 0 {
		r.lf = offset + int64(max(len(b)-len(r.delimiter)+1, 0))
		return len(b)
	}
	return from + i
}

// lineLength returns the number of bytes at hand before the first line ending.
func (r *Reader) lineLength() int {
	if len(r.delimiter) > 0 {
		return r.delimitedLength()
	}
	b, offset := r.win.Bytes(), r.win.Offset()
	find := func(c byte, known int64) int64 {
		from := int(max(known-offset, 0))
		if from < len(b) && b[from] != c {
			if i := bytes.IndexByte(b[from:], c); i >= 0 {
				return offset + int64(from+i)
			}
			from = len(b)
		}
		return offset + int64(from)
	}
	r.lf, r.cr = find('\n', r.lf), find('\r', r.cr)
	return int(min(r.lf, r.cr) - offset)
}

func (r *Reader) endingLength(at int) int {
	if len(r.delimiter) > 0 {
		return len(r.delimiter)
	}
	if r.win.Bytes()[at] == '\r' && r.win.Fill(at+2) && r.win.Bytes()[at+1] == '\n' {
		return 2
	}
	return 1
}

// Next moves to the next line. When it returns false, check [Reader.Err].
func (r *Reader) Next() bool {
	if r.err != nil {
		return false
	}
	r.offset = r.win.Offset()
	if r.number == 0 && r.first == 0 {
		r.offset = 0 // a byte-order mark counts as part of the first line
	}
	if r.offset > r.end {
		r.err = io.EOF
		return false
	}
	r.number++
	length, ending := r.lineLength(), 0
	for length == len(r.win.Bytes()) && length <= r.options.MaxLineBytes && r.win.Fill(length+1) {
		length = r.lineLength()
	}
	switch {
	case length > r.options.MaxLineBytes:
		r.err = r.Locate(fmt.Errorf("the line is %w of %d bytes", codec.ErrTooLarge, r.options.MaxLineBytes))
		return false
	case length < len(r.win.Bytes()):
		ending = r.endingLength(length)
	case r.win.Err() != nil:
		r.err = r.Locate(r.win.Err())
		return false
	case length == 0:
		r.err = io.EOF
		return false
	}
	b := r.win.Bytes()
	if r.mustBeUTF8 && !utf8.Valid(b[:length]) {
		r.err = r.Locate(charset.ErrEncoding)
		return false
	}
	r.line, r.whole = b[:length:length], b[:length+ending]
	r.win.Skip(length + ending)
	return true
}

// Line returns the line without its ending. It lasts until the next call of Next.
func (r *Reader) Line() []byte { return r.line }

// Ending returns the bytes that end the line. It lasts until the next call of Next.
func (r *Reader) Ending() []byte { return r.whole[len(r.line):] }

// Offset returns where the line starts, which is TextInputFormat's key. It
// counts bytes after any decoding.
func (r *Reader) Offset() int64 { return r.offset }

// Err returns the error that ended reading, if any.
func (r *Reader) Err() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return r.err
}

// Number counts the lines that have been read. A split starts anew.
func (r *Reader) Number() int64 { return r.number }

// HasMoreAtHand reports whether any bytes have been read ahead. Otherwise Next may wait for a live stream.
func (r *Reader) HasMoreAtHand() bool { return len(r.win.Bytes()) > 0 }

// Run returns the current line and the whole lines after it that are at hand, up
// to about some bytes, with their endings. Next goes on after them. It knows no Delimiter.
func (r *Reader) Run(size int) []byte {
	ahead := r.win.Bytes()
	size = min(size, len(ahead), r.options.MaxLineBytes)
	size = int(min(int64(size), max(r.end-r.win.Offset(), 0)))
	if size > 0 && ahead[size-1] == '\r' {
		size-- // an LF may follow
	}
	for size > 0 && ahead[size-1] != '\n' && ahead[size-1] != '\r' {
		size--
	}
	if r.mustBeUTF8 && !utf8.Valid(ahead[:size]) {
		size = 0 // Next finds the line
	}
	r.number += int64(row.CountLines(ahead[:size]))
	r.win.Skip(size)
	return r.whole[:len(r.whole)+size]
}

// Fail ends reading with an error about an earlier [Reader.Number], unless reading has failed already.
func (r *Reader) Fail(number int64, err error) {
	if r.Err() == nil {
		r.err = r.LocateLine(number, err)
	}
}

// Options returns those of the reader, with their defaults.
func (r *Reader) Options() Options { return r.options.Options }

// Locate returns err as an [*Error] at the current line, and ends reading.
func (r *Reader) Locate(err error) error { return r.LocateLine(r.number, err) }

// LocateLine is Locate for an earlier [Reader.Number]. A split must read the
// file's earlier part to count its lines.
func (r *Reader) LocateLine(number int64, err error) error {
	r.err = cmp.Or(r.err, io.EOF)
	if r.file == nil {
		return &Error{number, err}
	}
	plain := Config{Options: Options{Delimiter: r.options.Delimiter, MaxLineBytes: math.MaxInt}}
	earlier, countErr := NewSplitReader(r.file, 0, max(r.first-1, 1), plain)
	before := int64(0)
	for countErr == nil && earlier.Next() && earlier.offset < r.first {
		before++
	}
	if countErr != nil || earlier.Err() != nil {
		return fmt.Errorf("line %d from offset %d on: %w", number, r.first, err)
	}
	return &Error{before + number, err}
}

// delimiterAllowsSplits is false for a delimiter such as "||", which overlaps itself, so that only a reader from the start can place it.
func (o Options) delimiterAllowsSplits() bool {
	for i := 1; i < len(o.Delimiter); i++ {
		if strings.HasPrefix(o.Delimiter, o.Delimiter[i:]) {
			return false
		}
	}
	return len(o.Delimiter) < 2 || o.SkipLines == 0
}
