package textlines

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/seqtool/seqtool/codec"
)

// withoutFooter passes on a line, with its ending, once enough others have followed it.
type withoutFooter struct {
	lines *Reader
	held  bytes.Buffer
	free  int   // how many of the held bytes are known not to be the footer
	sizes []int // of the last lines, as a ring
	next  int   // the oldest of those
}

func (w *withoutFooter) Read(p []byte) (int, error) {
	o := &w.lines.options
	for w.free < len(p) && (w.free == 0 || w.lines.HasMoreAtHand()) && w.lines.Next() {
		w.held.Write(w.lines.whole)
		if len(w.sizes) < o.SkipLastLines {
			w.sizes = append(w.sizes, 0)
		}
		w.free += w.sizes[w.next]
		w.sizes[w.next] = len(w.lines.whole)
		w.next = (w.next + 1) % o.SkipLastLines
		if len(w.sizes) > 1 && w.held.Len()-w.free > o.MaxLineBytes {
			return 0, fmt.Errorf("the footer is %w of %d bytes", codec.ErrTooLarge, o.MaxLineBytes)
		}
	}
	if w.free > 0 {
		n := copy(p, w.held.Next(min(len(p), w.free)))
		w.free -= n
		return n, nil
	}
	if located, failed := errors.AsType[*Error](w.lines.Err()); failed {
		return 0, located.Err // the reader of these bytes locates it
	}
	return 0, io.EOF
}
