package listing

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/lazyregexp"
	"github.com/seqtool/seqtool/internal/store"
	"github.com/seqtool/seqtool/internal/storepath"
	"github.com/seqtool/seqtool/vfs"
)

// managers has the entry that gives each such directory away.
var managers = []struct {
	entry lazyregexp.Regexp
	isDir bool
	what  string
}{
	{lazyregexp.New(`^_delta_log$`), true, "a Delta table"},
	{lazyregexp.New(`^_spark_metadata$`), true, "the output of a Spark stream"},
	{lazyregexp.New(`^\.hoodie$`), true, "a Hudi table"},
	{lazyregexp.New(`^\.hoodie_partition_metadata`), false, "a Hudi table"},
	{lazyregexp.New(`\.metadata\.json(\.gz)?$`), false, iceberg},
	{lazyregexp.New(`^(base_\d{7,}|(delete_)?delta_\d{7,}_\d{7,}(_\d+)?)(_v\d+)?$`), true, "a transactional Hive table"},
	{lazyregexp.New(`^_masterindex$`), false, "a Hadoop archive (.har)"},
	{lazyregexp.New(`^symlink\.txt$`), false, manifest},
}

// dated matches a name whose number is a day, and not one of Hive's write IDs.
var dated = lazyregexp.New(`^(base|delta)_(19|20)\d\d[01]\d[0-3]\d`)

const (
	iceberg  = "an Iceberg table"
	manifest = "a symlink manifest"
)

func errManaged(dir, what, sign string) error {
	return fmt.Errorf("%s belongs to %s, %w, as %s shows", dir, what, causes.ErrManaged, sign)
}

// managerOf says what an entry shows its directory to be, or returns "".
func (l *lister) managerOf(entry vfs.Info) string {
	name := storepath.Base(entry.Path)
	if entry.Dir && name == "metadata" {
		inside, _ := l.fsys.List(l.ctx, entry.Path) // the walk reports an error
		if slices.ContainsFunc(inside, func(e vfs.Info) bool { return !e.Dir && l.managerOf(e) == iceberg }) {
			return iceberg
		}
	}
	for _, m := range managers {
		// Such a file is Iceberg's only in a directory named metadata.
		isPlaced := m.what != iceberg || storepath.Base(storepath.Parent(entry.Path)) == "metadata"
		if m.isDir == entry.Dir && m.entry.MatchString(name) && isPlaced && !dated.MatchString(name) {
			return m.what
		}
	}
	return ""
}

// checkEntries refuses the directory that holds some entries, if it is managed.
func (l *lister) checkEntries(entries []vfs.Info) error {
	for _, entry := range entries {
		if what := l.managerOf(entry); what != "" {
			return errManaged(storepath.Parent(entry.Path), what, entry.Path)
		}
	}
	return nil
}

// checkAbove refuses a directory that is named, and that lies inside a managed one.
func (l *lister) checkAbove(root vfs.Info) error {
	if what := l.managerOf(root); what != "" {
		return errManaged(root.Path, what, "its name")
	}
	dir := strings.TrimRight(store.Absolute(root.Path), "/")
	if target, err := filepath.EvalSymlinks(dir); err == nil && root.Link {
		dir = filepath.ToSlash(target)
	}
	if strings.Contains(dir+"/", "/_symlink_format_manifest/") {
		return errManaged(root.Path, manifest, "its path")
	}
	table := dir
	for strings.Contains(storepath.Base(table), "=") {
		table = storepath.Parent(table)
	}
	var signs []string
	if table != dir {
		signs = []string{table + "/_delta_log", table + "/_spark_metadata"}
	}
	if _, _, path := storepath.SplitURL(table); storepath.Base(path) == "data" {
		signs = append(signs, storepath.Parent(table)+"/metadata")
	}
	for _, sign := range signs {
		if what := l.managerAt(sign); what != "" {
			return errManaged(root.Path, what, sign)
		}
	}
	return nil
}

// managerAt is managerOf for a path that many partitions may ask about.
func (l *lister) managerAt(path string) string {
	what, asked := l.signs[path]
	if !asked {
		info, err := l.fsys.Stat(l.ctx, path)
		if err == nil { // a role may have no rights above the directory that it reads
			what = l.managerOf(info)
		}
		l.signs[path] = what
	}
	return what
}
