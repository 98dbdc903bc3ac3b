package multiout

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/vfs"
)

// sortedSlash sorts before any byte of a name, so that a folder's files stay together.
const sortedSlash = 0

var errNoInput = errors.New("{input} has no meaning here: these records come from no one input file")

// Totals count what was written.
type Totals struct{ Files, Records, Bytes int64 }

// WriteFiles writes the files into a stage, once all Parts are closed.
func (w *Writer) WriteFiles(ctx context.Context, stage vfs.Stage) (totals Totals, _ error) {
	merged, err := w.sorter.Merge(ctx, 0)
	if err != nil {
		return totals, err
	}
	tree := newTree(stage, w.naming)
	var current []byte
	name, pair, ok := merged.Next()
	for ok {
		current = append(current[:0], name...)
		var file io.WriteCloser
		shown, err := tree.place(strings.Split(string(name[1:]), string(rune(sortedSlash))), func(name string) (err error) {
			file, err = stage.Create(name)
			return err
		})
		if err != nil {
			return totals, err
		}
		out, err := records.NewWriter(file, w.key, w.value, w.files)
		for ; err == nil && ok && bytes.Equal(name, current); name, pair, ok = merged.Next() {
			keyLength, at := binary.Uvarint(pair)
			err = out.Write(pair[at:][:keyLength], pair[at+int(keyLength):])
			totals.Records++
		}
		if out != nil {
			err = cmp.Or(err, out.Close())
			totals.Bytes += out.Size()
		}
		if err = cmp.Or(err, file.Close(), context.Cause(ctx)); err != nil {
			return totals, fmt.Errorf("output %s: %w", shown, err)
		}
		totals.Files++
	}
	return totals, merged.Err()
}
