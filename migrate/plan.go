package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/seqtool/seqtool/dataset"
	"github.com/seqtool/seqtool/internal/lazyregexp"
	"github.com/seqtool/seqtool/internal/listing"
	"github.com/seqtool/seqtool/internal/store"
	"github.com/seqtool/seqtool/internal/storepath"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/vfs"
)

// A unit is what is converted, committed and redone as one: a file, or under FileBytes a directory's files.
type unit struct {
	// name is the output's path in the tree. A directory's ends in a slash, and is "./" at the top.
	name   string
	inputs []vfs.Info

	weight      int64 // of its conversion
	concurrency int
	hasRejects  bool
	// existing holds the files that the output had of it when the run started, and isOurs whether they may be replaced.
	existing []stamp // in the order of their paths
	isOurs   bool
	// done is its entry, if an earlier run has finished it.
	done *entry
	// isUnrecorded is set if a run was killed between their commit and their entry in the journal.
	isUnrecorded bool
}

// find returns an existing file.
func (u *unit) find(place string) (_ stamp, exists bool) {
	at, exists := slices.BinarySearchFunc(u.existing, name(place), func(s stamp, place name) int { return cmp.Compare(s.Path, place) })
	if !exists {
		return stamp{}, false
	}
	return u.existing[at], true
}

func totalsOf(files []vfs.Info) Totals {
	t := Totals{Files: int64(len(files))}
	for _, file := range files {
		t.Bytes += file.Size
	}
	return t
}

func (m *migration) declaredPartitions() []table.Column {
	if m.Read.Partitions == nil {
		return nil
	}
	return m.Read.Partitions.Declared
}

func (m *migration) find(paths []string) (err error) {
	paths = slices.Clone(paths)
	for i, root := range paths {
		if dir := strings.TrimSuffix(strings.TrimSuffix(root, "/"), "/."); store.IsPartition(storepath.Base(dir)) {
			paths[i] = dir // a dot would hide the partition
		}
	}
	if m.Resume {
		var failures []listing.File
		m.files, failures = findReadable(m.ctx, m.fsys, m.declaredPartitions(), paths...)
		if len(m.files.All) == 0 && len(failures) > 0 {
			return failures[0].Err
		}
		for _, file := range failures {
			m.result.Failures, m.unlisted = append(m.result.Failures, file.Err), append(m.unlisted, file.Path)
		}
	} else {
		m.files, err = dataset.Find(m.ctx, m.fsys, paths...)
		if err == nil {
			err = listing.CheckStrays(m.files.Listed, m.declaredPartitions())
		}
	}
	if err != nil {
		return err
	}
	for _, root := range paths {
		if m.Resume && store.IsReadWith(m.output, root) {
			return fmt.Errorf("the output %s lies in the input %s, so the next run would read it", m.output, root)
		}
	}
	return m.files.CheckOutput(m.ctx, m.output)
}

// findReadable is [dataset.Find] for work that goes on without some files. It also returns
// those that cannot be listed, or that [listing.MarkStrays] marks.
func findReadable(ctx context.Context, fsys vfs.FS, declared []table.Column, paths ...string) (_ *dataset.Files, failures []listing.File) {
	var found []listing.File
	for file := range listing.List(ctx, fsys, paths...) {
		if len(found) == cap(found) {
			found = slices.Grow(found, len(found)) // append alone would copy a long list five times over
		}
		found = append(found, file)
	}
	listing.MarkStrays(found, declared)
	all, listed := make([]vfs.Info, 0, len(found)), found[:0]
	for _, file := range found {
		if file.Err != nil {
			failures = append(failures, file)
		} else {
			all, listed = append(all, file.Info), append(listed, file)
		}
	}
	files := dataset.Of(ctx, fsys, all)
	files.Roots, files.Listed = paths, listed
	return files, failures
}

// plan returns the units in the order of their first files.
func (m *migration) plan() (units []*unit, err error) {
	m.places, err = listing.Places(m.files.Roots, m.files.All, m.files.Listed, m.output)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(m.places))
	byName := make(map[string]*unit, len(m.places))
	for i, place := range m.places {
		if m.FileBytes > 0 {
			names[i] = path.Dir(place) + "/"
		} else {
			names[i] = m.rename(place)
		}
		u := byName[names[i]]
		if u == nil {
			u = &unit{name: names[i], inputs: m.files.All[i : i+1 : i+1]}
			byName[u.name], units = u, append(units, u)
			continue
		}
		u.inputs = append(u.inputs, m.files.All[i])
	}
	if m.FileBytes == 0 {
		return units, store.CheckNames(m.files.All, names)
	}
	type placed struct {
		place string
		id    vfs.FileID
	}
	isNamed := map[placed]bool{}
	for i, file := range m.files.All {
		key := placed{m.places[i], file.ID}
		if isNamed[key] {
			return nil, fmt.Errorf("the paths lead to %s twice", file.Path)
		}
		isNamed[key] = file.ID != vfs.FileID{}
	}
	return units, nil
}

// checkPartitions refuses a directory whose name does not fit the type that is declared for it.
func (m *migration) checkPartitions(u *unit) error {
	if m.Read.Changes != nil {
		return nil // the name stays as it is
	}
	declared := records.Partitions{Declared: m.declaredPartitions()}
	for _, partition := range declared.Of(u.inputs[0].Path) {
		if err := partition.Check(); err != nil {
			return &records.Error{Path: u.inputs[0].Path, Err: err}
		}
	}
	return nil
}

func (m *migration) partName(u *unit, number int) string {
	if m.FileBytes == 0 {
		return u.name
	}
	return path.Join(u.name, fmt.Sprintf("part-%05d%s", number, m.extension))
}

var partStem = lazyregexp.New(`^part-\d{5,}$`)

// unitOf returns the name of the unit that would write a file, or "".
func (m *migration) unitOf(name string) string {
	if m.FileBytes == 0 {
		return name
	}
	stem, hasExtension := strings.CutSuffix(path.Base(name), m.extension)
	if !hasExtension || !partStem.MatchString(stem) {
		return ""
	}
	return path.Dir(name) + "/"
}

// settleSchema finds the model. Under Resume it does without the files that cannot be opened, which fail in their turn.
func (m *migration) settleSchema() error {
	candidates := m.files.All
	firstErr := m.resolve(m.files.Subset(candidates))
	if firstErr != nil {
		candidates = slices.Clone(candidates)
	}
	for err := firstErr; err != nil; {
		bad := slices.IndexFunc(candidates, func(file vfs.Info) bool { return isAbout(err, file) })
		if !m.Resume || bad < 0 || len(candidates) == 1 || m.ctx.Err() != nil {
			return firstErr
		}
		copy(candidates[1:], candidates[:bad])
		candidates = candidates[1:]
		err = m.resolve(m.files.Subset(candidates))
	}
	m.result.Schema, m.result.Partial, m.result.Partitions = m.model.Schema, m.model.Partial, m.partitions()
	_, err := m.writeOptions(m.model.Schema)
	return err
}

func isAbout(err error, file vfs.Info) bool {
	if content, ok := errors.AsType[*records.Error](err); ok {
		return content.Path == file.Path
	}
	access, ok := errors.AsType[*fs.PathError](err)
	return ok && access.Path == file.Path
}

func (m *migration) resolve(files *dataset.Files) (err error) {
	read := m.Read
	read.Partitions, read.ToTable = m.fieldPartitions(), m.Write.Traits().Table
	if m.isShared {
		m.model, err = files.Resolve(m.ctx, read)
	} else {
		m.model, err = files.ResolveApart(m.ctx, read)
	}
	m.united = sync.OnceValues(func() (*dataset.Dataset, error) { return files.Resolve(m.ctx, read) })
	if m.othersMayHave(err) {
		united, unitedErr := m.united()
		if unitedErr == nil {
			m.model, m.isShared, err = united, true, nil
		}
	}
	return err
}

// othersMayHave reports whether an error is about a column that is asked for, which a table may have gained over time.
func (m *migration) othersMayHave(err error) bool {
	return !m.isShared && (errors.Is(err, table.ErrNoSource) || errors.Is(err, table.ErrNoColumn))
}

// fieldPartitions leaves the partitions in the names of the directories. A layout that names one gets its value too.
func (m *migration) fieldPartitions() *records.Partitions {
	if m.Read.Partitions == nil {
		return nil
	}
	var tables []string
	for _, root := range m.files.Roots {
		if !store.IsPartition(storepath.Base(root)) && store.IsPartition(storepath.Base(storepath.Parent(root))) { // a file, or a glob of files
			root = storepath.Parent(root)
		}
		table, _ := store.CutPartitions(root)
		tables = append(tables, table)
	}
	return &records.Partitions{Below: slices.Compact(tables), OnlyFields: true}
}

// partitions returns those that the model's file has as directories of the output.
func (m *migration) partitions() (columns []table.Column) {
	file := m.model.Schema.Path
	at := slices.IndexFunc(m.files.All, func(other vfs.Info) bool { return other.Path == file })
	if len(m.files.All) == 0 {
		return m.declaredPartitions()
	}
	if at < 0 {
		at, file = 0, m.files.All[0].Path
	}
	dirs := strings.Split(m.places[at], "/")
	all := records.Partitions{Below: []string{strings.TrimSuffix(file, m.places[at])}, Declared: m.declaredPartitions()}
	for _, partition := range all.Of(file) {
		if slices.ContainsFunc(dirs, func(dir string) bool { return table.NamesPartition(dir, partition.Name) }) {
			columns = append(columns, partition.Column)
		}
	}
	return columns
}

func (m *migration) writeOptions(schema records.Schema) (records.WriteOptions, error) {
	if m.WriteFor == nil {
		return m.Write.Keeping(schema), nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	o, err := m.WriteFor(schema)
	return o.Keeping(schema), err
}
