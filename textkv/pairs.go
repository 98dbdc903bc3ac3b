package textkv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/seqtool/seqtool/codec"
)

// Whitespace is the [Options.Separator] that stands for any run of spaces and
// tabs. Blanks at either end of a line then count for nothing.
const Whitespace = "whitespace"

// Quotes says what a double quote at the start of a field means.
type Quotes uint8

const (
	// RefuseQuotes treats quotes as ordinary bytes, but gives [ErrQuoted] for a
	// line that is likely CSV: the separator is ",", ";" or "|" and the key or
	// value starts with a quote, or a later field's is left open; the key's quotes enclose the separator; or a line with no
	// separator starts or ends with a quote that has no partner.
	RefuseQuotes Quotes = iota
	// CSVQuotes takes the quotes off. A quoted field may hold separators and line breaks.
	CSVQuotes
	// NoQuotes treats quotes as ordinary bytes, as Hadoop does.
	NoQuotes
)

// ErrQuoted reports a line that could be read with CSV quoting or without.
var ErrQuoted = errors.New("a field is in quotes, as in CSV")

const blanks = " \t"

// A Splitter cuts lines into keys and values.
type Splitter struct {
	separator  []byte // nil for Whitespace
	quotes     Quotes
	likelyCSV  bool
	key, value []byte // unquoted
	rest       []byte // the value with any quotes still on
}

// NewSplitter uses the Separator and Quotes options.
func NewSplitter(o Options) *Splitter {
	s := &Splitter{quotes: o.Quotes, likelyCSV: o.Separator == "," || o.Separator == ";" || o.Separator == "|"}
	if o.Separator != Whitespace {
		s.separator = []byte(cmp.Or(o.Separator, "\t"))
	}
	return s
}

// Blank reports whether a line is no record: it holds only blanks or, like an
// empty row of a spreadsheet, commas or semicolons that are the separator.
func (s *Splitter) Blank(line []byte) bool {
	for _, b := range line {
		if b != ' ' && b != '\t' && (!s.likelyCSV || b != s.separator[0]) {
			return false
		}
	}
	return true
}

// index returns the bounds of the first separator in b, or -1.
func (s *Splitter) index(b []byte) (start, end int) {
	if s.separator != nil {
		start = bytes.Index(b, s.separator)
		return start, start + len(s.separator)
	}
	start = bytes.IndexAny(b, blanks)
	return start, len(b) - len(bytes.TrimLeft(b[max(start, 0):], blanks))
}

var errOpenQuote = errors.New("a quoted field is never closed")

// Split cuts a line at its first separator. Without one the line is the key,
// and the value is nil. The results last until the next call.
func (s *Splitter) Split(line []byte) (key, value []byte, err error) {
	if s.separator == nil {
		line = bytes.Trim(line, blanks)
	}
	key = line
	if start, end := s.index(line); start >= 0 {
		key, value = line[:start:start], line[end:]
	}
	s.rest = value
	if s.quotes == RefuseQuotes && (value == nil && isPieceOfQuotedField(line) || s.likelyCSV && s.endsOpen(line, false)) {
		return nil, nil, ErrQuoted
	}
	if s.quotes == NoQuotes || !quoted(line) && !quoted(value) {
		return key, value, nil
	}
	if s.quotes == CSVQuotes {
		return s.splitCSV(line)
	}
	if end := s.fieldEnd(line); s.likelyCSV || quoted(line) && end > len(key) {
		return nil, nil, ErrQuoted
	}
	return key, value, nil
}

// isPieceOfQuotedField recognises the first or last line of a field that holds a line break.
func isPieceOfQuotedField(line []byte) bool {
	return (quoted(line) || bytes.HasSuffix(line, []byte(`"`))) && bytes.Count(line, []byte(`"`))%2 == 1
}

func quoted(field []byte) bool { return len(field) > 0 && field[0] == '"' }

// closingQuote returns the offset just past the quote that closes b's first, or -1.
func closingQuote(b []byte) int {
	for end := 0; ; {
		i := bytes.IndexByte(b[end+1:], '"')
		if i < 0 {
			return -1
		}
		if end += i + 2; !quoted(b[end:]) {
			return end
		}
	}
}

// fieldEnd returns the length of the well-formed quoted field that b starts with, or -1.
func (s *Splitter) fieldEnd(b []byte) int {
	if !quoted(b) {
		return -1
	}
	end := closingQuote(b)
	if end < 0 || end == len(b) {
		return end
	}
	if start, _ := s.index(b[end:]); start != 0 {
		return -1
	}
	return end
}

// splitCSV unquotes the key, and the value if that is one field.
func (s *Splitter) splitCSV(line []byte) (key, value []byte, err error) {
	from := 0
	if quoted(line) {
		if from = s.fieldEnd(line); from < 0 {
			return nil, nil, errors.New("the key's quotes do not end at a separator")
		}
	}
	key = line
	if start, end := s.index(line[from:]); start >= 0 {
		key, value = line[:from+start], line[from+end:]
	}
	if s.rest = value; quoted(key) {
		s.key = unquote(s.key[:0], key)
		key = s.key
	}
	if quoted(value) && closingQuote(value) == len(value) {
		s.value = unquote(s.value[:0], value)
		value = s.value
	}
	return key, value, nil
}

func unquote(dst, field []byte) []byte {
	if dst == nil {
		dst = []byte{} // nil would mean that there is no value
	}
	for i := 1; i < len(field)-1; i++ {
		if dst = append(dst, field[i]); field[i] == '"' {
			i++
		}
	}
	return dst
}

// endsOpen reports whether a line ends inside a quoted field.
func (s *Splitter) endsOpen(line []byte, startsOpen bool) bool {
	for open := startsOpen; ; {
		if !open && quoted(line) {
			open, line = true, line[1:]
		}
		for open {
			i := bytes.IndexByte(line, '"')
			if i < 0 {
				return true
			}
			line, open = bytes.CutPrefix(line[i+1:], []byte(`"`))
		}
		start, end := s.index(line)
		if start < 0 {
			return false
		}
		line = line[end:]
	}
}

// A Reader hands out lines as keys and values. Unlike Hadoop's, it passes over blank lines.
type Reader struct {
	lines            *LineReader
	splitter         *Splitter
	joined           []byte
	line, key, value []byte
}

// NewReader splits lines as the options that they were opened with say.
func NewReader(lines *LineReader) *Reader {
	return &Reader{lines: lines, splitter: NewSplitter(lines.options)}
}

// Next moves to the next pair. When it returns false, check [Reader.Err].
func (r *Reader) Next() bool {
	for r.lines.Next() {
		line := r.lines.line
		if r.splitter.Blank(line) {
			continue
		}
		var err error
		if r.splitter.quotes == CSVQuotes && r.splitter.endsOpen(line, false) {
			line, err = r.join()
		}
		if err == nil {
			r.line = line
			r.key, r.value, err = r.splitter.Split(line)
		}
		if err != nil && r.lines.Err() == nil {
			r.lines.err = r.lines.Locate(err)
		}
		return err == nil
	}
	return false
}

// join returns the current line and those that its open quote takes in.
func (r *Reader) join() ([]byte, error) {
	lines, first := r.lines, r.lines.number
	r.joined = append(r.joined[:0], lines.line...)
	for open := true; open; open = r.splitter.endsOpen(lines.line, true) {
		r.joined = append(r.joined, lines.ending...)
		if len(r.joined) > lines.options.MaxLineBytes {
			lines.number = first
			return nil, fmt.Errorf("a quoted field is %w", codec.ErrTooLarge)
		}
		if !lines.Next() {
			lines.number = first
			return nil, errOpenQuote
		}
		r.joined = append(r.joined, lines.line...)
	}
	return r.joined, nil
}

// Line returns the whole record as it stands in the text.
func (r *Reader) Line() []byte { return r.line }

// Rest returns what follows the separator, with any quotes still on.
func (r *Reader) Rest() []byte { return r.splitter.rest }

// Key returns the key, which lasts until the next call of Next.
func (r *Reader) Key() []byte { return r.key }

// Value returns the value, which lasts until the next call of Next. It is nil if
// the line has no separator.
func (r *Reader) Value() []byte { return r.value }

// Err returns the error that ended reading, if any.
func (r *Reader) Err() error { return r.lines.Err() }
