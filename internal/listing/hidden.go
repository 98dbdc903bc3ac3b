package listing

import (
	"io"
	"slices"
	"strings"

	"github.com/seqtool/seqtool/internal/lazyregexp"
	"github.com/seqtool/seqtool/internal/store"
	"github.com/seqtool/seqtool/internal/storepath"
	"github.com/seqtool/seqtool/vfs"
)

func (l *lister) passesOver(entry vfs.Info) bool { return store.Hidden(entry) || l.isSideFile(entry) }

// isSideFile recognises an unfinished "hadoop fs -put", a directory's marker from S3, and the index of an LZO file.
func (l *lister) isSideFile(entry vfs.Info) bool {
	if strings.HasSuffix(entry.Path, "._COPYING_") || entry.Size == 0 && strings.HasSuffix(entry.Path, "_$folder$") {
		return true
	}
	if entry.Dir || entry.Size < 0 || !strings.HasSuffix(entry.Path, ".lzo.index") {
		return false
	}
	// A file that is named after a key may end like that too. An index starts with a small i64.
	file, err := l.fsys.Open(l.ctx, entry.Path)
	if err != nil {
		return false
	}
	defer file.Close()
	var start [4]byte
	_, _ = io.ReadFull(file, start[:]) // an empty index is one too
	return start == [4]byte{}
}

// bookkeeping matches the hidden names that Hadoop, Spark and desktops leave beside data.
var bookkeeping = lazyregexp.New(
	`^(_SUCCESS|_seqtool|_logs|_partition\.lst|_(common_)?metadata|_(started|committed)_.*|\.DS_Store|\._.*|\.git.*|\..*\.(crc|seqtool-tmp))$`)

// unfinished matches the names below which Hadoop, Hive, Spark and Impala write what is not yet committed.
var unfinished = lazyregexp.New(`^(_temporary|_(task_)?tmp\..*|\.(hive|spark)-staging.*|_impala_insert_staging)$`)

// withoutBookkeeping takes several paths for what a shell has made of DIR/* or DIR/*/*, and treats
// the markers, logs and unfinished files among them as it would in that directory.
func (l *lister) withoutBookkeeping(roots []vfs.Info) []vfs.Info {
	if len(roots) < 2 {
		return roots
	}
	if err := l.checkEntries(roots); err != nil {
		return []vfs.Info{{Path: storepath.Parent(roots[0].Path), Err: err}}
	}
	hiddenAt := map[string]level{}
	hasData := map[level]bool{}
	for _, root := range roots {
		levels := levelsOf(root.Path)
		depth := l.depthOfNoData(root)
		if depth >= 0 {
			hiddenAt[root.Path] = levels[depth]
			continue
		}
		for _, at := range levels {
			hasData[at] = true
		}
	}
	return slices.DeleteFunc(roots, func(root vfs.Info) bool {
		at, isHidden := hiddenAt[root.Path]
		return isHidden && hasData[at]
	})
}

// A level is what one glob of stars matches: the paths at a depth below a directory.
type level struct {
	dir   string
	depth int // 0 for the directory's own entries
}

// levelsOf returns the levels that hold a path, by depth.
func levelsOf(path string) []level {
	var levels []level
	for ; path != storepath.Parent(path); path = storepath.Parent(path) {
		levels = append(levels, level{dir: storepath.Parent(path), depth: len(levels)})
	}
	return levels
}

// depthOfNoData returns the depth of the level at which a path's name says that it holds no data, or -1.
func (l *lister) depthOfNoData(root vfs.Info) int {
	if root.Err != nil {
		return -1
	}
	if l.isSideFile(root) || bookkeeping.MatchString(storepath.Base(root.Path)) {
		return 0
	}
	path := root.Path
	for _, at := range levelsOf(root.Path) {
		if unfinished.MatchString(storepath.Base(path)) {
			return at.depth
		}
		path = at.dir
	}
	return -1
}

// findHiddenData returns a file below root that is not empty and is no bookkeeping.
func (l *lister) findHiddenData(root vfs.Info) (hidden vfs.Info, found bool) {
	withoutBookkeeping := func(entries []vfs.Info) []vfs.Info {
		return slices.DeleteFunc(entries, func(entry vfs.Info) bool { return entry.Link || bookkeeping.MatchString(storepath.Base(entry.Path)) })
	}
	store.Walk(l.ctx, l.fsys, root, withoutBookkeeping, func(file vfs.Info) bool {
		hidden = file
		found = file.Size > 0 && !l.isOutput(file)
		return !found
	})
	return hidden, found
}
