package textkv

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/seqtool/seqtool/internal/row"
	"github.com/seqtool/seqtool/internal/textlines"
)

// ErrLineBreak reports a record that would read back as several.
var ErrLineBreak = errors.New("it holds a line break")

// ErrAmbiguous reports a pair that a [Reader] would change, skip or refuse.
var ErrAmbiguous = errors.New("it would not read back as itself")

const flushBytes = 128 << 10

// A Writer writes pairs as TextOutputFormat does, if a [Reader] with the same
// separator gets them back. Its first failed write sticks.
type Writer struct {
	// AllowLineBreaks writes them as they are, as Hadoop does.
	AllowLineBreaks bool
	// AllowAmbiguous writes what would give [ErrAmbiguous], as Hadoop does.
	AllowAmbiguous bool

	dst       io.Writer
	separator string
	splitter  *row.Splitter // the one that a Reader would have
	started   bool
	out       []byte
	err       error
}

// NewWriter puts a separator between each key and value. By default, and for [Whitespace], that is a tab.
func NewWriter(dst io.Writer, separator string) *Writer {
	w := &Writer{dst: dst, separator: separator, splitter: row.NewSplitter(separator, RefuseQuotes)}
	if separator == "" || separator == Whitespace {
		w.separator = "\t"
	}
	return w
}

// Write adds a line. A nil key or value is left out along with the separator, which
// makes a line for a [LineReader], and if both are nil so is the line; an empty one is not.
// After [ErrLineBreak] or [ErrAmbiguous] nothing has been written, and the Writer stays usable.
func (w *Writer) Write(key, value []byte) error {
	if w.err != nil || key == nil && value == nil {
		return w.err
	}
	out := append(w.out, key...)
	if key != nil && value != nil {
		out = append(out, w.separator...)
	}
	out = append(out, value...)
	line := out[len(w.out):]
	if !w.AllowLineBreaks && (bytes.IndexByte(line, '\n') >= 0 || bytes.IndexByte(line, '\r') >= 0) {
		return ErrLineBreak
	}
	if !w.AllowAmbiguous {
		if err := w.checkReadsBack(line, key, value); err != nil {
			return err
		}
	}
	w.started = true
	w.out = append(out, '\n')
	if len(w.out) >= flushBytes {
		return w.Flush()
	}
	return nil
}

func (w *Writer) checkReadsBack(line, key, value []byte) error {
	switch {
	case !w.started && textlines.StartsWithMark(line):
		return fmt.Errorf("%w: the text would start with a byte-order mark", ErrAmbiguous)
	case key == nil || value == nil:
		return nil
	case w.splitter.Blank(line):
		return fmt.Errorf("%w: the line %.60q counts as blank", ErrAmbiguous, line)
	}
	readKey, readValue, err := w.splitter.Split(line)
	switch {
	case err != nil:
		return fmt.Errorf("%w: in %.60q, %w", ErrAmbiguous, line, err)
	case !bytes.Equal(readKey, key) || !bytes.Equal(readValue, value):
		return fmt.Errorf("%w: the line %.60q has the key %.60q and the value %.60q", ErrAmbiguous, line, readKey, readValue)
	}
	return nil
}

// Flush writes all that is buffered.
func (w *Writer) Flush() error {
	if w.err == nil && len(w.out) > 0 {
		_, w.err = w.dst.Write(w.out)
	}
	w.out = w.out[:0]
	return w.err
}
