package migrate

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/seqtool/seqtool/internal/listing"
	"github.com/seqtool/seqtool/internal/store"
	"github.com/seqtool/seqtool/internal/storepath"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/vfs"
)

// finish gathers the rejects of all runs, and marks the output if nothing remains to be done.
func (r *resumption) finish() error {
	if err := r.journal.refresh(); err != nil {
		return err
	}
	r.result.Rejected = 0
	r.Read.Changes.Reset()
	isWhole := len(r.result.Failures) == 0
	var withRejects []string
	for _, e := range r.journal.entries {
		r.result.Rejected += e.Rejects
		(*table.Changes)(r.Read.Changes).Add(e.Changes)
		if r.hasRejects(e) {
			withRejects = append(withRejects, string(e.Unit))
		}
		if isWhole && e.Open && slices.ContainsFunc(e.Inputs, r.exists) {
			isWhole = false
		}
	}
	slices.Sort(withRejects)
	if err := cmp.Or(r.gatherRejects(r.journal.dir, withRejects), r.journal.merge()); err != nil {
		return err
	}
	mark := vfs.Join(r.output, storepath.SuccessMark)
	_, err := r.fsys.Stat(r.ctx, mark)
	if errors.Is(err, fs.ErrNotExist) {
		if !isWhole || !r.coversItsTables() || !r.coversItsDirectories() {
			return nil
		}
		err = vfs.WriteFile(r.fsys, mark, vfs.CreateOptions{Replace: true, Checksum: r.Checksum}, func(io.Writer) error { return nil })
	}
	r.result.Marked = err == nil
	return err
}

// hasRejects allows for another run that is redoing the unit, and has removed them.
func (r *resumption) hasRejects(e *entry) bool {
	if e.Rejects == 0 {
		return false
	}
	_, isThere := r.journal.others[rejectsName(string(e.Unit))]
	return isThere || !e.Open
}

func (r *resumption) unmark() error {
	mark := vfs.Join(r.output, storepath.SuccessMark)
	if _, err := r.fsys.Stat(r.ctx, mark); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return vfs.Remove(r.ctx, r.fsys, mark)
}

// coversItsDirectories reports whether paths that name files have left out none beside them with the same extension.
func (r *resumption) coversItsDirectories() bool {
	isRoot, kinds := map[string]bool{}, map[string][]string{} // the extensions, by directory
	for _, root := range r.files.Roots {
		isRoot[root] = true
	}
	for _, file := range r.files.All {
		dir := strings.TrimSuffix(file.Path, storepath.Base(file.Path))
		if isRoot[file.Path] && !slices.Contains(kinds[dir], path.Ext(file.Path)) {
			kinds[dir] = append(kinds[dir], path.Ext(file.Path))
		}
	}
	for dir, extensions := range kinds {
		files, err := r.fsys.List(r.ctx, cmp.Or(dir, "."))
		isLeftOut := func(file vfs.Info) bool {
			return !file.Dir && !store.Hidden(file) && !isRoot[dir+storepath.Base(file.Path)] && slices.Contains(extensions, path.Ext(file.Path))
		}
		if err != nil || slices.ContainsFunc(files, isLeftOut) {
			return false
		}
	}
	return true
}

// coversItsTables reports whether paths that name partitions have left out none of their tables' files.
func (r *resumption) coversItsTables() bool {
	isRoot, isRead, tables := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, root := range r.files.Roots {
		isRoot[vfs.Join(root, "")] = true
	}
	isInPartition := func(place string) bool {
		top, _, isNested := strings.Cut(place, "/")
		return isNested && store.IsPartition(top)
	}
	for i, place := range r.places {
		table := cmp.Or(strings.TrimSuffix(r.files.All[i].Path, place), "./")
		if isInPartition(place) && !isRoot[table] {
			tables[table], isRead[table+place] = true, true
		}
	}
	if len(r.places) == 0 {
		return !slices.ContainsFunc(r.files.Roots, func(root string) bool { return store.IsPartition(storepath.Base(root)) })
	}
	for table := range tables {
		for file := range listing.List(r.ctx, r.fsys, table) {
			if !isRead[file.Path] && (file.Err != nil || isInPartition(strings.TrimPrefix(file.Path, table))) {
				return false
			}
		}
	}
	return true
}
