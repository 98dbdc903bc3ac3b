package textlines

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/seqtool/seqtool/internal/charset"
)

// undecodedMark starts a line that keeps its stored bytes. No UTF-8 has it.
const undecodedMark = "\xff"

// Undecoded returns the stored bytes of a line that [Config.KeepUndecoded] has let pass, or nil for any other.
// Several goroutines may call it at once.
func (r *Reader) Undecoded(line []byte) []byte {
	switch {
	case !r.keepsUndecoded || utf8.Valid(line):
		return nil
	case !r.marksUndecoded:
		return line
	}
	var stored []byte
	for part := range bytes.Lines(line) { // a quote may have joined several
		stored = append(stored, bytes.TrimPrefix(part, []byte(undecodedMark))...)
	}
	return stored
}

// hasPlainEndings reports whether lines can be found before they are decoded, and each decoded on its own.
func (o Options) hasPlainEndings(e encoding.Encoding) bool {
	name, _ := htmlindex.Name(e)
	return o.Delimiter == "" && name != "" && !strings.HasPrefix(name, "utf-16") && name != "iso-2022-jp"
}

// A lineByLine decodes a text, but for the lines that have bytes with no character.
type lineByLine struct {
	stored  Reader
	decoder *charset.Decoder
	ready   bytes.Buffer
}

func (l *lineByLine) Read(p []byte) (int, error) {
	for (l.ready.Len() == 0 || l.ready.Len() < len(p) && l.stored.HasMoreAtHand()) && l.stored.Next() {
		line, err := l.decoder.Append(l.ready.AvailableBuffer(), l.stored.Line())
		if err != nil {
			line = append(append(line[:0], undecodedMark...), l.stored.Line()...)
		}
		l.ready.Write(append(line, l.stored.Ending()...))
	}
	if l.ready.Len() == 0 {
		return 0, cmp.Or(errors.Unwrap(l.stored.Err()), io.EOF) // the outer reader adds the line
	}
	return l.ready.Read(p)
}
