package textkv

import (
	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/row"
	"github.com/seqtool/seqtool/internal/textlines"
)

// Whitespace is the [Options.Separator] that stands for any run of spaces and
// tabs. Blanks at either end of a line then count for nothing.
const Whitespace = row.Whitespace

// Quotes says what a double quote at the start of a field means.
type Quotes = row.Quotes

const (
	// RefuseQuotes treats quotes as ordinary bytes, but gives [ErrQuoted] for a line
	// that is likely CSV. That is one whose key's quotes enclose the separator, or one
	// without a separator that starts or ends with a lone quote. If the separator is
	// ",", ";" or "|", it is also one whose key or value starts with a quote, or that
	// leaves a later field's quote open.
	RefuseQuotes = row.RefuseQuotes
	// CSVQuotes takes the quotes off. A quoted field may hold separators and line breaks.
	CSVQuotes = row.CSVQuotes
	// NoQuotes treats quotes as ordinary bytes, as Hadoop does.
	NoQuotes = row.NoQuotes
)

// ErrQuoted reports a line that could be read with CSV quoting or without.
var ErrQuoted = row.ErrQuoted

// A Reader hands out lines as keys and values. Unlike Hadoop's, it skips blank lines.
type Reader struct {
	lines            *textlines.Reader
	maxLineBytes     int
	splitter         *row.Splitter
	line, key, value []byte
}

// NewReader splits lines as the options that they were opened with say.
func NewReader(lines *LineReader) *Reader {
	o := lines.lines.Options()
	return &Reader{lines: lines.lines, maxLineBytes: o.MaxLineBytes, splitter: row.NewSplitter(o.Separator, o.Quotes)}
}

// Next moves to the next pair. When it returns false, check [Reader.Err].
func (r *Reader) Next() bool {
	for r.lines.Next() {
		if r.splitter.Blank(r.lines.Line()) {
			continue
		}
		first := r.lines.Number()
		line, err := r.splitter.Join(r.lines, r.maxLineBytes, codec.ErrTooLarge)
		if err == nil {
			r.line = line
			r.key, r.value, err = r.splitter.Split(line)
		}
		if err != nil {
			r.lines.Fail(first, err)
		}
		return err == nil
	}
	return false
}

// Key returns the key, which lasts until the next call of Next.
func (r *Reader) Key() []byte { return r.key }

// Value returns the value, which lasts until the next call of Next. It is nil if
// the line has no separator.
func (r *Reader) Value() []byte { return r.value }

// Err returns the error that ended reading, if any.
func (r *Reader) Err() error { return r.lines.Err() }
