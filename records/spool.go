package records

import (
	"errors"
	"io"
	"os"

	"github.com/seqtool/seqtool/internal/tempfile"
	"github.com/seqtool/seqtool/vfs"
)

// A Spool is an FS in which some streams have become files, so that they can be
// read again and in splits.
type Spool struct {
	vfs.FS
	copies map[string]spooled
}

type spooled struct {
	file *os.File
	size int64
}

// NewSpool copies the streams among files to temporary files, and sets their sizes.
func NewSpool(fsys vfs.FS, files []vfs.Info, tempDir string) (*Spool, error) {
	s := &Spool{FS: fsys, copies: map[string]spooled{}}
	for i, file := range files {
		if _, copied := s.copies[file.Path]; file.Size < 0 && !copied {
			if err := s.copy(file.Path, tempDir); err != nil {
				return nil, errors.Join(err, s.Close())
			}
		}
		if file.Size < 0 {
			files[i].Size = s.copies[file.Path].size
		}
	}
	return s, nil
}

func (s *Spool) copy(path, tempDir string) error {
	src, err := s.FS.Open(path)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := tempfile.Create(tempDir)
	if err != nil {
		return err
	}
	size, err := io.Copy(dst, src)
	s.copies[path] = spooled{dst, size}
	return err
}

// Stat implements [vfs.FS].
func (s *Spool) Stat(path string) (vfs.Info, error) {
	if c, ok := s.copies[path]; ok {
		return vfs.Info{Path: path, Size: c.size}, nil
	}
	return s.FS.Stat(path)
}

// Open implements [vfs.FS].
func (s *Spool) Open(path string) (vfs.File, error) {
	if c, ok := s.copies[path]; ok {
		return section{io.NewSectionReader(c.file, 0, c.size)}, nil
	}
	return s.FS.Open(path)
}

type section struct{ *io.SectionReader }

func (section) Close() error { return nil }

// Close removes the copies.
func (s *Spool) Close() (err error) {
	for _, c := range s.copies {
		err = errors.Join(err, c.file.Close())
	}
	return err
}
