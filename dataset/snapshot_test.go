package dataset

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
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

func TestOnlyTheNewestFilesMayGrow(t *testing.T) {
	dir := t.TempDir()
	for i := range growingFiles + 1 {
		path := fixture.Write(t, dir, fmt.Sprint(i), "a\n")
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(int64(1000+i), 0)))
	}
	files, err := Find(t.Context(), vfs.Local{}, dir)
	require.NoError(t, err)

	fixture.Write(t, dir, "1", "a\nb\n")
	require.NoError(t, files.Outcome(t.Context(), nil))
	fixture.Write(t, dir, "0", "a\nb\n")
	assert.ErrorContains(t, files.Outcome(t.Context(), nil), "0 was changed while it was being read")
}
