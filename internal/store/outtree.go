package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"sync"

	"github.com/seqtool/seqtool/vfs"
)

// CheckNames refuses names, one for each file, of which two are the same.
func CheckNames(files []vfs.Info, names []string) error {
	inputOf := make(map[string]string, len(names))
	for i, name := range names {
		if other, taken := inputOf[name]; taken {
			return fmt.Errorf("%s and %s would both become %s", other, files[i].Path, name)
		}
		inputOf[name] = files[i].Path
	}
	return nil
}

// A Tree is a directory that is made from some files, and appears whole or not at all.
type Tree struct {
	stage   vfs.Stage
	mu      sync.Mutex
	made    Folders
	written map[string]bool
}

// Scratch is as for a [vfs.Stage].
func (t *Tree) Scratch() string { return t.stage.Scratch() }

// Write makes a file and the directories above it. It is safe for concurrent use.
func (t *Tree) Write(name string, write func(io.Writer) error) error {
	t.mu.Lock()
	t.written[name] = true
	err := t.made.Make(t.stage, path.Dir(name))
	t.mu.Unlock()
	if err == nil {
		err = t.stage.Write(name, write)
	}
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("another name has taken the place of %s", name)
	}
	return err
}

// WriteTree commits what write makes. It replaces only files that are written again, and mayWrite tells those in advance.
func WriteTree(ctx context.Context, fsys vfs.FS, dir string, o vfs.CreateOptions, mayWrite func(name string) bool, write func(*Tree) error) error {
	// Its files may have the names of a job's parts, and those of an earlier run hold other inputs.
	output := vfs.Output{Path: dir, Dir: true, Replace: o.Replace, KeepParts: true, Has: mayWrite}
	if err := vfs.CheckReplace(ctx, fsys, output); err != nil {
		return err
	}
	stage, err := fsys.NewStage(ctx, dir, o)
	if err != nil {
		return err
	}
	defer stage.Abort()
	tree := &Tree{stage: stage, made: Folders{}, written: map[string]bool{}}
	if err := write(tree); err != nil {
		return err
	}
	output.Has = func(name string) bool { return tree.written[name] }
	if o.Replace {
		if err := vfs.CheckReplace(ctx, fsys, output); err != nil {
			return err
		}
	}
	return vfs.CommitJob(stage)
}
