package multiout

import (
	"errors"
	"io/fs"
	"path"

	"github.com/seqtool/seqtool/vfs"
)

// A tree finds the places of files that come in sorted order, and makes their folders.
type tree struct {
	stage   vfs.Stage
	naming  *naming
	folders []folder // from the root down to the latest file
}

type folder struct {
	name, path string
	hasData    bool // it holds a file named "data"
}

func newTree(stage vfs.Stage, n *naming) *tree { return &tree{stage, n, []folder{{}}} }

// place calls create with the path for a file, given as its names without the extension.
func (t *tree) place(names []string, create func(path string) error) (string, error) {
	last := len(names) - 1
	for depth, name := range names[:last] {
		if depth+1 >= len(t.folders) || t.folders[depth+1].name != name {
			made, err := claim(t.folders[depth].path, name, "", t.stage.Mkdir)
			if err != nil {
				return "", err
			}
			t.folders = append(t.folders[:depth+1], folder{name: name, path: made})
		}
	}
	parent, name := &t.folders[last], names[last]
	// Two SequenceFiles of these names would pass for a MapFile, of which only the data is read.
	if parent.hasData = parent.hasData || name == "data"; parent.hasData && name == "index" && !t.naming.text {
		name = "%69ndex"
	}
	return claim(parent.path, name, t.naming.ext, create)
}

// claim makes a file or folder. A name can be taken even though all differ: by
// one in another case, on a disk that ignores case, or by a file that a folder
// is to be named like. It then gets a suffix.
func claim(parent, name, ext string, create func(path string) error) (string, error) {
	made := path.Join(parent, name+ext)
	err := create(made)
	if errors.Is(err, fs.ErrExist) {
		made = path.Join(parent, withHash(name, maxNameBytes-len(ext))+ext)
		err = create(made)
	}
	return made, err
}
