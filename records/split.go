package records

import (
	"math"

	"github.com/seqtool/seqtool/vfs"
)

// HadoopSplitBytes is the split size of Hadoop's local job runner.
const HadoopSplitBytes = 32 << 20

// A Split is the part of a file that one task reads.
type Split struct {
	Path       string
	Start, End int64
	// Last reads on past End, since a file that is still being written is longer than its size.
	Last bool
}

func (s Split) whole() bool { return s.Start == 0 && s.Last }

func (s Split) end() int64 {
	if s.Last {
		return math.MaxInt64
	}
	return s.End
}

// Splits cuts files as FileInputFormat does: into pieces of size bytes, of which
// the last may be a tenth larger. Compressed or encoded text stays whole.
func Splits(fsys vfs.FS, files []vfs.Info, size int64, o ReadOptions) (splits []Split, _ error) {
	large := func(bytes int64) bool { return float64(bytes)/float64(size) > 1.1 }
	for _, file := range files {
		start := int64(0)
		if large(file.Size) {
			r, err := Open(fsys, file.Path, o)
			if err != nil {
				return nil, err
			}
			splittable, err := r.splittable()
			if _ = r.Close(); err != nil {
				return nil, r.inFile(err)
			}
			for ; splittable && large(file.Size-start); start += size {
				splits = append(splits, Split{Path: file.Path, Start: start, End: start + size})
			}
		}
		splits = append(splits, Split{file.Path, start, max(file.Size, 0), true})
	}
	return splits, nil
}
