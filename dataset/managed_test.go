package dataset_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/dataset"
	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/vfs"
)

func TestManagedDirectoriesAreRefusedAndTheirFilesAreNot(t *testing.T) {
	for _, c := range []struct {
		what, data, sign string
		paths            []string
	}{
		{"Delta", "w/t/dt=1/a", "w/t/_delta_log/0.json", []string{"w", "w/t/", "w/t/dt=1", "w/t/*"}},
		{"Spark stream", "t/dt=1/h=2/a", "t/_spark_metadata/0", []string{"t", "t/dt=1/h=2/"}},
		{"Hudi", "t/a", "t/.hoodie/hoodie.properties", []string{"t"}},
		{"Hudi", "t/2020/01/a", "t/2020/01/.hoodie_partition_metadata", []string{"t/2020"}},
		{"Iceberg", "t/data/dt=1/a", "t/metadata/00001-ab.metadata.json", []string{"t", "t/data", "t/data/dt=1"}},
		{"transactional", "t/dt=1/base_0000002/a", "t/dt=1/delta_0000001_0000001_0000/a", []string{"t", "t/dt=1/*", "t/dt=1/base_0000002"}},
		{"transactional", "t/000000_0", "t/delete_delta_0000003_0000003_0000/a", []string{"t"}},
		{".har", "x.har/part-0", "x.har/_masterindex", []string{"x.har"}},
		{"symlink manifest", "t/dt=1/symlink.txt", "t/_SUCCESS", []string{"t"}},
		{"symlink manifest", "_symlink_format_manifest/dt=1/manifest", "_SUCCESS", []string{"_symlink_format_manifest"}},
	} {
		t.Run(c.what, func(t *testing.T) {
			t.Chdir(t.TempDir())
			fixture.Write(t, ".", c.data, "k\tv\n")
			fixture.Write(t, ".", c.sign, "{}\n")
			for _, path := range c.paths {
				_, err := dataset.Find(t.Context(), vfs.Local{}, path)
				require.ErrorIs(t, err, causes.ErrManaged, path)
				assert.ErrorContains(t, err, c.what, path)
			}
			files, err := dataset.Find(t.Context(), vfs.Local{}, c.data)
			require.NoError(t, err)
			assert.Equal(t, []string{c.data}, files.Paths())
		})
	}
}

func TestNamesThatOnlyResembleAManagersAreRead(t *testing.T) {
	t.Chdir(t.TempDir())
	want := []string{"t/a.metadata.json", "t/base_1/a", "t/data/a", "t/delta_2020/a", "t/metadata/a"}
	for _, name := range want {
		fixture.Write(t, ".", name, "k\tv\n")
	}
	files, err := dataset.Find(t.Context(), vfs.Local{}, "t")
	require.NoError(t, err)
	assert.Equal(t, want, files.Paths())
}
