package dataset

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/seqtool/seqtool/vfs"
)

// A snapshot remembers some files, to tell whether they changed while they were read.
//
// A log may grow meanwhile. Only its content tells that from a rewrite, so the
// last bytes of the newest files are kept. Any other file must stay as it is.
type snapshot struct {
	fsys  vfs.FS
	files []vfs.Info
	tails map[string][]byte
}

const (
	growingFiles = 64
	tailBytes    = 512
)

// takeSnapshot must be called before the files are read.
func takeSnapshot(ctx context.Context, fsys vfs.FS, files []vfs.Info) *snapshot {
	s := &snapshot{fsys: fsys, files: files, tails: map[string][]byte{}}
	for _, file := range newest(files) {
		tail, err := s.tail(ctx, *file)
		if err == nil { // otherwise its reader reports the error
			s.tails[file.Path] = tail
		}
	}
	return s
}

// newest returns the files that may grow, newest first.
func newest(files []vfs.Info) (found []*vfs.Info) {
	byAge := func(a, b *vfs.Info) int {
		if !a.Modified.Equal(b.Modified) {
			return b.Modified.Compare(a.Modified)
		}
		return cmp.Compare(a.Path, b.Path)
	}
	for i := range slices.Backward(files) { // later names tend to be newer
		file := &files[i]
		if needsNoCheck(*file) || len(found) == growingFiles && byAge(file, found[growingFiles-1]) >= 0 {
			continue
		}
		at, _ := slices.BinarySearchFunc(found, file, byAge)
		found = slices.Insert(found[:min(len(found), growingFiles-1)], at, file)
	}
	return found
}

func needsNoCheck(f vfs.Info) bool { return f.Size < 0 || f.Err != nil || f.Pinned }

// tail reads the bytes before the end that a file had when it was listed.
func (s *snapshot) tail(ctx context.Context, listed vfs.Info) ([]byte, error) {
	file, err := s.fsys.Open(ctx, listed.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tail := make([]byte, min(listed.Size, tailBytes))
	_, err = io.ReadFull(io.NewSectionReader(file, listed.Size-int64(len(tail)), tailBytes), tail)
	return tail, err
}

// check returns an error for a file that was cut, replaced or removed since it was listed.
// The newest files may have grown, as logs do.
func (s *snapshot) check(ctx context.Context) error {
	for _, listed := range s.files {
		if needsNoCheck(listed) {
			continue
		}
		now, err := s.fsys.Stat(ctx, listed.Path)
		var change string
		switch {
		case errors.Is(err, fs.ErrNotExist):
			change = "removed"
		case err != nil:
			return err
		case now.ID != listed.ID:
			change = "replaced"
		case now.Size < listed.Size:
			change = "cut"
		case now.Size == listed.Size && now.Modified.Equal(listed.Modified):
			continue
		case now.Size > listed.Size && s.keptItsTail(ctx, listed):
			continue
		default:
			change = "changed"
		}
		return fmt.Errorf("%s was %s while it was being read", listed.Path, change)
	}
	return nil
}

func (s *snapshot) keptItsTail(ctx context.Context, listed vfs.Info) bool {
	before, known := s.tails[listed.Path]
	after, err := s.tail(ctx, listed)
	return known && err == nil && bytes.Equal(before, after)
}
