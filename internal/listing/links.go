package listing

import (
	"path/filepath"
	"slices"

	"github.com/seqtool/seqtool/internal/store"
	"github.com/seqtool/seqtool/vfs"
)

// A linkFilter keeps symbolic links from bringing in any file twice. A path
// without a link wins, and otherwise the one that is met first.
type linkFilter struct {
	lister *lister
	direct map[vfs.FileID]bool // what the roots hold with no link on the way; nil until a link is met
	seen   map[vfs.FileID]bool
	linked map[vfs.FileID]bool // the targets of the links that were kept
}

func newLinkFilter(l *lister) *linkFilter {
	return &linkFilter{lister: l, seen: map[vfs.FileID]bool{}, linked: map[vfs.FileID]bool{}}
}

func (f *linkFilter) keep(entries []vfs.Info) []vfs.Info {
	return slices.DeleteFunc(entries, f.repeats)
}

func (f *linkFilter) repeats(entry vfs.Info) bool {
	if !isOnDisk(entry) {
		return false
	}
	if entry.Link && f.direct == nil {
		f.findDirect()
	}
	if f.linked[entry.ID] || entry.Link && (f.direct[entry.ID] || f.seen[entry.ID]) {
		return true
	}
	if f.direct != nil { // before the first link, direct will have it
		f.seen[entry.ID] = true
	}
	if entry.Link {
		f.linked[entry.ID] = true
	}
	return false
}

// isOnDisk reports whether an entry has an ID on a local volume. Only those can be the target of a link.
func isOnDisk(entry vfs.Info) bool { return entry.ID.Volume != 0 }

func (f *linkFilter) findDirect() {
	f.direct = map[vfs.FileID]bool{}
	note := func(entries []vfs.Info) []vfs.Info {
		entries = slices.DeleteFunc(entries, func(entry vfs.Info) bool { return entry.Link || !isOnDisk(entry) })
		for _, entry := range entries {
			f.direct[entry.ID] = true
		}
		return entries
	}
	choose := func(entries []vfs.Info) []vfs.Info { return note(f.lister.choose(entries)) }
	for _, root := range note(slices.Clone(f.lister.roots)) {
		store.Walk(f.lister.ctx, f.lister.fsys, root, choose, func(vfs.Info) bool { return true })
	}
}

// markDetours finds the roots that have a link on their way, as "latest/a" has,
// where another root is the same file under another path.
func markDetours(roots []vfs.Info) {
	pathOf, shared := map[vfs.FileID]string{}, map[vfs.FileID]bool{}
	for _, root := range roots {
		earlier, seen := pathOf[root.ID]
		pathOf[root.ID] = filepath.Clean(root.Path)
		if seen && earlier != pathOf[root.ID] && isOnDisk(root) {
			shared[root.ID] = true
		}
	}
	for i, root := range roots {
		if shared[root.ID] {
			resolved, err := filepath.EvalSymlinks(root.Path)
			roots[i].Link = err == nil && resolved != filepath.Clean(root.Path)
		}
	}
}
