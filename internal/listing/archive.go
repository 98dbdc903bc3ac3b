package listing

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/seqtool/seqtool/internal/storepath"
	"github.com/seqtool/seqtool/vfs"
)

// Whole is [List] for work that needs every file. If any are archived, it yields only an error that names them all.
func Whole(ctx context.Context, fsys vfs.FS, paths ...string) iter.Seq[File] {
	if !slices.ContainsFunc(paths, func(path string) bool { return storepath.Scheme(path) != "" }) {
		return List(ctx, fsys, paths...) // a local disk has no archive
	}
	var files []File
	var archived []string
	for file := range List(ctx, fsys, paths...) {
		if errors.Is(file.Err, vfs.ErrArchived) {
			archived = append(archived, file.Path)
			continue
		}
		files = append(files, file)
		if file.Err != nil {
			break
		}
	}
	if len(archived) > 0 {
		err := fmt.Errorf("%s: %w", strings.Join(archived, ", "), vfs.ErrArchived)
		files = []File{{Info: vfs.Info{Path: archived[0], Err: err}}}
	}
	return slices.Values(files)
}
