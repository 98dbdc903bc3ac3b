// Package dataset resolves paths into the records that a command or a job reads.
//
//	files, err := dataset.Find(ctx, vfs.Local{}, "logs/2024-*")
//	...
//	data, err := files.Resolve(ctx, records.ReadOptions{})
//	...
//	defer data.Close()
//	err = data.Each(ctx, func(r *records.Reader) error {
//		for r.Next() {
//			use(r.Key(), r.Value())
//		}
//		return r.Err()
//	})
//
// [Find] lists the files once, and notes what they were then. [Files.Resolve]
// adds their schema. The [Dataset] that results is handed on to whatever reads it,
// whole or in splits. The package also verifies and repairs single files.
package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/seqtool/seqtool/internal/listing"
	"github.com/seqtool/seqtool/internal/storepath"
	"github.com/seqtool/seqtool/vfs"
)

// Files is what some paths stood for at one moment.
type Files struct {
	// Roots are the paths that were given, and All the files that they led to, in order.
	Roots []string
	All   []vfs.Info
	// Listed tells more of each file. It is nil unless they come from [Find].
	Listed []listing.File

	fsys     vfs.FS
	snapshot *snapshot
	spool    *spool
}

// Find lists the files that hold the records of some paths. A path is a file, a
// glob, [vfs.Stdio] or a directory, which is read recursively and in name order,
// without its hidden entries and side files. A MapFile's directory stands for its
// data, and a link to what is read anyway counts for nothing.
//
// A directory whose log or index says which of its files count is an error.
// If any files are archived, the error names them all.
func Find(ctx context.Context, fsys vfs.FS, paths ...string) (*Files, error) {
	var all []vfs.Info
	var listed []listing.File
	for file := range listing.Whole(ctx, fsys, paths...) {
		if file.Err != nil {
			return nil, file.Err
		}
		all, listed = append(all, file.Info), append(listed, file)
	}
	files := Of(ctx, fsys, all)
	files.Roots, files.Listed = paths, listed
	return files, nil
}

// Subset returns some of the files, as they were when they were listed.
func (f *Files) Subset(files []vfs.Info) *Files {
	return &Files{Roots: f.Roots, All: files, fsys: f.fsys, snapshot: &snapshot{fsys: f.fsys, files: files, tails: f.snapshot.tails}}
}

// Of returns files that have been listed in some other way.
func Of(ctx context.Context, fsys vfs.FS, all []vfs.Info) *Files {
	return &Files{All: all, fsys: fsys, snapshot: takeSnapshot(ctx, fsys, all)}
}

// Paths returns the path of each file.
func (f *Files) Paths() []string {
	paths := make([]string, len(f.All))
	for i, file := range f.All {
		paths[i] = file.Path
	}
	return paths
}

// Size returns the bytes of all files, or -1 if one is a stream.
func (f *Files) Size() (size int64) {
	for _, file := range f.All {
		if file.Size < 0 {
			return -1
		}
		size += file.Size
	}
	return size
}

// Outcome returns what keeps work on the files, which ended with err, from being committed. That includes a file
// that was cut, replaced or removed since it was listed. An interruption counts
// even after a clean end: a pipe's writer dies of the same Ctrl-C, and its end would look like the end of the data.
func (f *Files) Outcome(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return cmp.Or(f.snapshot.check(ctx), err)
}

// CheckOutput refuses an output that is, or is a directory above, anything that is
// read: the files, the paths that led to them, or some paths besides.
func (f *Files) CheckOutput(ctx context.Context, output string, besides ...string) error {
	existing, err := f.fsys.Stat(ctx, output)
	if err != nil {
		if storepath.Scheme(output) == "" || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			return nil // what does not exist, or cannot be read, holds no input
		}
		return err // a server that fails now may take the output later
	}
	refusal := func(input string) error { return fmt.Errorf("the output %s would replace the input %s", output, input) }
	paths := slices.Concat(f.Roots, besides)
	for _, file := range f.Listed {
		if file.Index != nil {
			paths = append(paths, file.Index.Path)
		}
	}
	for _, path := range paths {
		// A glob fails here, and counts through its files. A link may lead out of the output that holds it.
		inside, _ := f.fsys.Contains(ctx, output, path)
		info, err := f.fsys.Stat(ctx, path)
		if err == nil && info.Link && !inside {
			inside, _ = f.fsys.Contains(ctx, output, filepath.Dir(path))
		}
		if inside {
			return refusal(path)
		}
	}
	outside := map[string]bool{} // directories, each of which answers for its plain files
	for _, file := range f.All {
		if existing.Dir && !file.Link && file.Size >= 0 {
			if outside[storepath.Parent(file.Path)] {
				continue
			}
			outside[storepath.Parent(file.Path)] = true
		}
		inside, err := f.fsys.Contains(ctx, output, file.Path)
		if err != nil {
			return err
		}
		if inside {
			return refusal(file.Path)
		}
	}
	return nil
}
