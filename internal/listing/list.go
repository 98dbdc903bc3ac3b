// Package listing finds the files that hold the records of some paths, and their places in a table.
package listing

import (
	"context"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"slices"

	"github.com/seqtool/seqtool/internal/store"
	"github.com/seqtool/seqtool/internal/storepath"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/vfs"
	"github.com/seqtool/seqtool/writable"
)

// A File is one file of a listing.
type File struct {
	vfs.Info
	// Root is the path, or the match of a glob, that led to it.
	Root string
	// Index is set for the data of a MapFile.
	Index *vfs.Info
}

// List yields the files of some paths, by the rules that dataset.Find describes. What cannot be listed is
// yielded with its Err set, and so is a directory whose log or index says which of its files count.
func List(ctx context.Context, fsys vfs.FS, paths ...string) iter.Seq[File] {
	return func(yield func(File) bool) {
		l := &lister{ctx: ctx, fsys: fsys, output: standardOutput(), indexes: map[string]*vfs.Info{}, signs: map[string]string{}}
		for _, path := range paths {
			l.roots = append(l.roots, l.match(path)...)
		}
		l.roots = l.withoutBookkeeping(l.roots)
		markDetours(l.roots)
		links := newLinkFilter(l)
		for _, root := range links.keep(slices.Clone(l.roots)) {
			withIndex := func(file vfs.Info) bool { return yield(File{Info: file, Root: root.Path, Index: l.indexes[file.Path]}) }
			if !l.walk(root, links, withIndex) {
				return
			}
		}
	}
}

type lister struct {
	ctx     context.Context
	fsys    vfs.FS
	roots   []vfs.Info
	output  fs.FileInfo          // nil unless standard output is a file
	indexes map[string]*vfs.Info // by the path of a MapFile's data
	signs   map[string]string    // what managerAt has found
}

func (l *lister) match(path string) []vfs.Info {
	matches, err := store.Glob(l.ctx, l.fsys, path)
	if err != nil {
		return []vfs.Info{{Path: path, Err: err}}
	}
	if matches[0].Path == path {
		return matches
	}
	data := slices.DeleteFunc(slices.Clone(matches), l.isSideFile)
	if len(data) == 0 { // the pattern asks for them
		return matches
	}
	return data
}

// choose returns the entries of a directory that hold its data.
func (l *lister) choose(entries []vfs.Info) []vfs.Info {
	if err := l.checkEntries(entries); err != nil {
		return []vfs.Info{{Path: storepath.Parent(entries[0].Path), Err: err}}
	}
	entries = slices.DeleteFunc(entries, l.passesOver)
	parts := l.asMapFile(entries)
	if parts == nil {
		return entries
	}
	l.indexes[parts[0].Path] = &parts[1]
	return parts[:1]
}

func (l *lister) walk(root vfs.Info, links *linkFilter, yield func(vfs.Info) bool) bool {
	if root.Dir && root.Err == nil {
		root.Err = l.checkAbove(root)
	}
	hasData := false
	choose := func(entries []vfs.Info) []vfs.Info { return links.keep(l.choose(entries)) }
	more := store.Walk(l.ctx, l.fsys, root, choose, func(file vfs.Info) bool {
		if l.isOutput(file) {
			if l.output.Size() == 0 && (root.Dir || len(l.roots) > 1) {
				return true // the shell has just made it
			}
			file.Err = fmt.Errorf("%s is both an input and standard output", file.Path)
		}
		hasData = hasData || file.Size != 0 || file.Err != nil
		return yield(file)
	})
	if !more || hasData || !root.Dir {
		return more
	}
	hidden, found := l.findHiddenData(root)
	if !found {
		return true
	}
	root.Err = fmt.Errorf("%s holds only data that is hidden or unfinished, such as %s; name it to read it", root.Path, hidden.Path)
	return yield(root)
}

func standardOutput() fs.FileInfo {
	stat, err := os.Stdout.Stat()
	if err != nil || !stat.Mode().IsRegular() {
		return nil
	}
	return stat
}

// isOutput reports whether this process would read what it prints.
func (l *lister) isOutput(file vfs.Info) bool {
	scheme, _, path := storepath.SplitURL(file.Path)
	if l.output == nil || scheme != "" && scheme != "file" {
		return false
	}
	if file.Modified.Before(l.output.ModTime()) { // the output was examined first, and only gets newer
		return false
	}
	stat, err := os.Stat(path)
	return err == nil && os.SameFile(stat, l.output)
}

// asMapFile returns the data and the index, if that is what the entries are.
func (l *lister) asMapFile(entries []vfs.Info) []vfs.Info {
	if len(entries) == 3 && storepath.Base(entries[0].Path) == "bloom" {
		entries = entries[1:]
	}
	if len(entries) != 2 || storepath.Base(entries[0].Path) != "data" || storepath.Base(entries[1].Path) != "index" {
		return nil
	}
	index, err := l.fsys.Open(l.ctx, entries[1].Path)
	if err != nil {
		return nil
	}
	defer index.Close()
	header, err := seqfile.ReadHeader(index)
	if _, value := header.Types(); err != nil || value != writable.LongType {
		return nil
	}
	return entries
}
