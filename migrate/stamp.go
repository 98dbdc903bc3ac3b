package migrate

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"

	"github.com/seqtool/seqtool/internal/storepath"
	"github.com/seqtool/seqtool/vfs"
)

// A stamp tells one version of a file from another, by what a listing shows.
type stamp struct {
	// Path is an input's URL or absolute path, or an output's place in the tree.
	Path     name   `json:"path"`
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
	ID       uint64 `json:"id,omitzero,string"`

	isOnDisk bool
}

func stampOf(path string, file vfs.Info) stamp {
	s := stamp{Path: name(path), Size: file.Size, ID: file.ID.File, isOnDisk: file.ID.Volume != 0}
	if !file.Modified.IsZero() {
		s.Modified = file.Modified.UnixNano()
	}
	return s
}

func (r *resumption) stampsOf(inputs []vfs.Info) []stamp {
	stamps := make([]stamp, len(inputs))
	for i, input := range inputs {
		stamps[i] = stampOf(input.Path, input)
		if stamps[i].isOnDisk && storepath.Scheme(input.Path) == "" && !filepath.IsAbs(input.Path) {
			stamps[i].Path = name(path.Join(r.workingDir, filepath.ToSlash(input.Path)))
		}
	}
	slices.SortFunc(stamps, func(a, b stamp) int {
		return cmp.Or(cmp.Compare(storepath.Base(string(a.Path)), storepath.Base(string(b.Path))), cmp.Compare(a.Path, b.Path))
	})
	return stamps
}

// version returns what stays the same when a file is renamed.
func (s stamp) version() stamp { return stamp{Size: s.Size, Modified: s.Modified, ID: s.ID} }

// isSame reports whether a stored stamp is that of a file as it is now. Machines may reach a file by
// different paths, which its ID shows, or number the files of a shared disk differently.
func (s stamp) isSame(other stamp) bool {
	sharesID := s.ID == other.ID && s.ID != 0
	sharesPath := s.Path == other.Path && (other.isOnDisk || s.ID == other.ID)
	return s.Size == other.Size && s.Modified == other.Modified && (sharesID || sharesPath)
}
