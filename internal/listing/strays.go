package listing

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/store"
	"github.com/seqtool/seqtool/internal/storepath"
	"github.com/seqtool/seqtool/internal/table"
)

// MarkStrays sets the Err of each file that is in none of its table's partitions.
// The declared partitions must come first below a
// file's root, unless the root's own path has them. No partition may lie in another of the same name, nor
// in a directory that stands beside others, as a backup's do.
func MarkStrays(files []File, declared []table.Column) {
	tables := map[string]bool{}
	for _, file := range files {
		if dir, isPartitioned := tableOf(file); isPartitioned {
			tables[dir] = true
		}
	}
	var last File // the files of one directory have one answer
	why := ""
	for i, file := range files {
		if file.Err != nil || file.Size == 0 {
			continue
		}
		if file.Root != last.Root || file.Path == file.Root || storepath.Parent(file.Path) != storepath.Parent(last.Path) {
			last, why = file, whyStray(file, declared, tables)
		}
		if why != "" {
			files[i].Err = fmt.Errorf("%s %w: %s", file.Path, causes.ErrStray, why)
		}
	}
}

// CheckStrays returns the error of the first file that [MarkStrays] would mark.
func CheckStrays(files []File, declared []table.Column) error {
	files = slices.Clone(files)
	MarkStrays(files, declared)
	for _, file := range files {
		if file.Err != nil {
			return file.Err
		}
	}
	return nil
}

func whyStray(file File, declared []table.Column, tables map[string]bool) string {
	// A file that is named on its own needs no partitions.
	if column := lackedPartition(file, declared); column != "" && (file.Path != file.Root || len(tables) > 0) {
		return fmt.Sprintf("no directory gives it the column %s where Hive would look", column)
	}
	dir, isPartitioned := tableOf(file)
	if !isPartitioned {
		return ""
	}
	for dir != storepath.Parent(dir) {
		dir = storepath.Parent(dir)
		if tables[dir] {
			return "those are directly below " + dir
		}
	}
	_, partitions := store.CutPartitions(storepath.Parent(file.Path))
	for i, partition := range partitions {
		name, _, _ := strings.Cut(partition, "=")
		if slices.ContainsFunc(partitions[:i], func(above string) bool { return table.NamesPartition(above, name) }) {
			return "two directories give it the column " + name
		}
	}
	return ""
}

// dirsBelow returns the directories between a file and its root.
func dirsBelow(file File) []string {
	rest := strings.Trim(filepath.ToSlash(strings.TrimPrefix(file.Path, file.Root)), "/")
	names := strings.Split(rest, "/")
	return names[:len(names)-1]
}

// tableOf returns the directory above a file's first partition.
func tableOf(file File) (dir string, isPartitioned bool) {
	root := file.Root
	if file.Path == root {
		root = storepath.Parent(root)
	}
	dir, partitions := store.CutPartitions(root)
	dirs := dirsBelow(file)
	first := slices.IndexFunc(dirs, store.IsPartition)
	switch {
	case len(partitions) == 0 && first < 0:
		return "", false
	case len(partitions) == 0:
		dir += strings.Join(dirs[:first], "/")
	}
	return strings.TrimSuffix(cmp.Or(dir, "."), "/"), true
}

// lackedPartition returns a declared partition that is not where it must be, or "".
func lackedPartition(file File, declared []table.Column) string {
	isIn := func(dirs []string) func(table.Column) bool {
		return func(column table.Column) bool {
			return slices.ContainsFunc(dirs, func(dir string) bool { return table.NamesPartition(dir, column.Name) })
		}
	}
	wanted := slices.DeleteFunc(slices.Clone(declared), isIn(strings.Split(store.Absolute(file.Root), "/")))
	dirs := dirsBelow(file)
	wanted = slices.DeleteFunc(wanted, isIn(dirs[:min(len(dirs), len(wanted))]))
	if len(wanted) == 0 {
		return ""
	}
	return wanted[0].Name
}
