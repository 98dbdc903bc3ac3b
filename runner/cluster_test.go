package runner

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/vfs"
)

func TestAClusterJobIsTakenOnlyIfItsReportsAddUp(t *testing.T) {
	dir := t.TempDir()
	stage, err := vfs.Local{}.NewStage(t.Context(), dir+"/out", vfs.CreateOptions{})
	require.NoError(t, err)
	defer stage.Abort()
	folder := vfs.Join(stage.Scratch(), "attempt")
	fixture.Write(t, partFolder(folder, 0), "part-r-00000", "k\tv\n")
	mapped := report{Shuffled: 3}
	reduced := report{Shuffled: -3, Folder: folder, Parts: map[int]Part{0: {Name: "part-r-00000"}}}
	engine := clusterEngine[string, string]{plan: &plan[string, string]{}}

	_, err = engine.gather(t.Context(), stage, []report{mapped, {Shuffled: 2}, reduced}, 1)
	require.ErrorContains(t, err, "2 records were lost")
	_, err = engine.gather(t.Context(), stage, []report{mapped, reduced}, 2)
	require.ErrorContains(t, err, "a part is missing")
	_, err = engine.gather(t.Context(), stage, []report{mapped, reduced}, 1)
	require.NoError(t, err)
	require.NoError(t, vfs.CommitJob(stage))
	assert.Equal(t, map[string]string{"_SUCCESS": "", "part-r-00000": "k\tv\n"}, fixture.Tree(t, dir+"/out"))
}
