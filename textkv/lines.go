// Package textkv reads and writes Hadoop's text formats: lines as in
// TextInputFormat, pairs as in KeyValueTextInputFormat, and TextOutputFormat.
//
//	err := textkv.WriteFile("rain.tsv.gz", maps.All(rain), textkv.WriterOptions{})
//	...
//	r, err := textkv.Open[string, int]("rain.tsv.gz", textkv.Options{})
//	...
//	for city, millimetres := range r.All() {
//		fmt.Println(city, millimetres)
//	}
//	err = r.Close() // or what ended the loop early
//
// [Open] and [WriteFile] work on files and Go types, and compress by the extension.
// Below them, [LineReader], [Reader] and [Writer] work on any stream and on bytes.
//
// LF, CRLF and CR end lines. A byte-order mark is honoured; other bytes pass
// through untouched.
package textkv

import (
	"io"

	"github.com/seqtool/seqtool/internal/charset"
	"github.com/seqtool/seqtool/internal/textlines"
)

// Options say how a text is read. The zero value reads as Hadoop does by default.
type Options struct {
	// Separator stands between key and value, and is used whole. The default is
	// a tab. [Whitespace] stands for any run of blanks.
	Separator string
	Quotes    Quotes
	// Delimiter ends each line in place of LF, CRLF and CR, as textinputformat.record.delimiter does.
	Delimiter string
	// SkipLines skips a title or header.
	SkipLines int
	// SkipLastLines skips a footer.
	SkipLastLines int
	// Encoding names a legacy encoding, such as "gbk", to turn into UTF-8.
	Encoding string
	// MaxLineBytes limits a line. The default is [codec.DefaultLimit].
	MaxLineBytes int
}

// A LineError reports a line that cannot be read. Its field Line counts from 1, and its field Err is the cause.
type LineError = textlines.Error

// ErrEncoding reports bytes that the text's encoding has no character for.
var ErrEncoding = charset.ErrEncoding

// A LineReader hands out every line, blank ones too, and allocates nothing for them.
type LineReader struct{ lines *textlines.Reader }

// NewLineReader reads a whole text.
func NewLineReader(src io.Reader, o Options) (*LineReader, error) {
	lines, err := textlines.NewReader(src, o.config())
	if err != nil {
		return nil, err
	}
	return &LineReader{lines}, nil
}

// NewSplitLineReader reads the lines that Hadoop gives to the split from start
// up to end: those that begin after start and no later than end. The first line
// goes to the split that starts at 0. So does all of a text that needs decoding,
// has a footer, or whose quoted fields may span lines.
func NewSplitLineReader(src io.ReadSeeker, start, end int64, o Options) (*LineReader, error) {
	lines, err := textlines.NewSplitReader(src, start, end, o.config())
	if err != nil {
		return nil, err
	}
	return &LineReader{lines}, nil
}

func (o Options) config() textlines.Config { return textlines.Config{Options: textlines.Options(o)} }

// Next moves to the next line. When it returns false, check [LineReader.Err].
func (r *LineReader) Next() bool { return r.lines.Next() }

// Line returns the line without its ending. It lasts until the next call of Next.
func (r *LineReader) Line() []byte { return r.lines.Line() }

// Offset returns where the line starts, which is TextInputFormat's key. It counts bytes after any decoding.
func (r *LineReader) Offset() int64 { return r.lines.Offset() }

// Err returns the error that ended reading, if any.
func (r *LineReader) Err() error { return r.lines.Err() }
