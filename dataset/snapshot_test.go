package dataset

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/vfs"
)

func TestTheNewestFilesAreFoundInAnyOrder(t *testing.T) {
	files := []vfs.Info{{Path: "pinned", Pinned: true, Modified: time.Unix(9000, 0)}}
	for age := range 1000 {
		files = append(files, vfs.Info{Path: fmt.Sprintf("%04d", age), Modified: time.Unix(int64(5000-age/3), 0)})
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	found := newest(files)
	require.Len(t, found, growingFiles)
	for age, file := range found {
		assert.Equal(t, fmt.Sprintf("%04d", age), file.Path)
	}
}
