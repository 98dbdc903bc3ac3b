package listing

import (
	"fmt"
	"strings"

	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/store"
	"github.com/seqtool/seqtool/vfs"
)

// Places returns each file's path in a tree. Partitions that the tree's own path ends in are not repeated.
// listed is nil, or tells more of each file.
func Places(paths []string, files []vfs.Info, listed []File, tree string) ([]string, error) {
	isGiven := map[string]bool{}
	for _, root := range paths {
		isGiven[root] = true
	}
	_, partitions := store.CutPartitions(tree)
	places := make([]string, len(files))
	for i, file := range files {
		if file.Size < 0 {
			return nil, fmt.Errorf("%s %w", file.Path, causes.ErrStream)
		}
		roots := paths
		if listed != nil && isGiven[listed[i].Root] { // a shell may have made thousands
			roots = []string{listed[i].Root}
		}
		places[i] = store.TreePath(roots, file.Path)
		for _, dir := range partitions {
			places[i] = strings.TrimPrefix(places[i], dir+"/")
		}
	}
	return places, nil
}
