package vfs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A destination is where a local output is to appear.
//
// Its scratch folder stands beside it, so that a rename can commit, and is
// locked while in use. The name is fixed, so the next run finds and removes
// what a killed process left.
type destination struct {
	shown   string // as the user wrote it
	path    string // through any link
	dir     bool
	replace bool
	parents []string // folders made for it, innermost first
	scratch string
	lock    *os.File
}

func newDestination(shown string, dir bool, o CreateOptions) (*destination, error) {
	if shown == "" {
		return nil, errors.New("the output has no name")
	}
	path, err := realPath(osPath(shown))
	if err != nil {
		parent, name := filepath.Split(osPath(shown))
		if resolved, err := realPath(parent + "."); err == nil {
			parent = resolved
		}
		path = filepath.Join(parent, name)
	}
	name := filepath.Base(path)
	if len(name) > 200 {
		name = fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	}
	d := &destination{
		shown: shown, path: path, dir: dir, replace: o.Replace,
		scratch: filepath.Join(filepath.Dir(path), "."+name+".seqtool-tmp"),
	}
	for parent := filepath.Dir(path); parent != filepath.Dir(parent); parent = filepath.Dir(parent) {
		if _, err := os.Lstat(parent); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		d.parents = append(d.parents, parent)
	}
	return d, writeError(d.shown, os.MkdirAll(filepath.Dir(path), 0o777))
}

// existing returns what is to be replaced, or nil.
func (d *destination) existing() (fs.FileInfo, error) {
	old, err := os.Lstat(d.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return old, CheckReplace(d.shown, old, d.dir, d.replace)
}

// writeError makes an error speak of the output, not of its temporary name.
func writeError(shown string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: "write", Path: shown, Err: pathErr.Err}
	}
	return err
}

func (d *destination) inScratch(name string) string { return filepath.Join(d.scratch, name) }

var errLocked = errors.New("locked")

// claim makes and locks the scratch folder, unless it has done so.
func (d *destination) claim() error {
	for try := 0; d.lock == nil; try++ {
		mkdirErr := os.Mkdir(d.scratch, 0o700)
		if stat, err := os.Lstat(d.scratch); mkdirErr != nil && (err != nil || !stat.IsDir() || try == 2) {
			return writeError(d.shown, mkdirErr)
		}
		lock, err := os.OpenFile(d.inScratch("lock"), os.O_RDWR|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		// On a file system without locks, only a folder of our own making is safe.
		if err := tryLock(lock); errors.Is(err, errLocked) || err != nil && mkdirErr != nil {
			_ = lock.Close()
			return fmt.Errorf("another process is writing %s in %s", d.shown, d.scratch)
		}
		if d.lock = lock; mkdirErr != nil {
			d.release()
		}
	}
	return nil
}

// release removes the scratch folder. If a commit was stopped between its two
// renames, the old output goes back first.
func (d *destination) release() {
	if d.lock == nil {
		return
	}
	_, err := os.Lstat(d.path)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.Rename(d.inScratch("old"), d.path)
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		entries, _ := os.ReadDir(d.scratch)
		for _, entry := range slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "lock" }) {
			_ = os.RemoveAll(d.inScratch(entry.Name()))
		}
	}
	_ = d.lock.Close()
	d.lock = nil
	_ = os.Remove(d.inScratch("lock"))
	_ = os.Remove(d.scratch)
}

// abandon also removes the parents that were made, if they are still empty.
func (d *destination) abandon() {
	d.release()
	for _, parent := range d.parents {
		_ = os.Remove(parent)
	}
	d.parents = nil
}

// settle makes a commit's rename durable.
func (d *destination) settle() error {
	err := syncDir(filepath.Dir(d.path))
	for _, parent := range d.parents {
		err = errors.Join(err, syncDir(filepath.Dir(parent)))
	}
	d.parents = nil
	d.release()
	return writeError(d.shown, err)
}
