//go:build unix

package shell_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/runner/internal/shell"
	"github.com/seqtool/seqtool/vfs"
)

func TestArchivesAndDirectoriesReachTheTasks(t *testing.T) {
	source, files := t.TempDir(), fstest.MapFS{"sub/word": {Data: []byte("hello")}}
	var zipped, tarred bytes.Buffer
	z, a := zip.NewWriter(&zipped), tar.NewWriter(&tarred)
	require.NoError(t, errors.Join(z.AddFS(files), z.Close(), a.AddFS(files), a.Close()))
	fixture.Write(t, source, "a.zip", zipped.Bytes())
	fixture.Write(t, source, "a.jar", zipped.Bytes())
	fixture.Write(t, source, "a.tar", tarred.Bytes())
	fixture.Write(t, source, "dir/sub/word", "hello")

	for _, name := range []string{"a.zip", "a.jar", "a.tar", "dir"} {
		dir, path := t.TempDir(), source+"/"+name
		require.NoError(t, shell.Localize(t.Context(), vfs.Local{}, path, dir, "lib", name != "dir"))
		assert.Equal(t, map[string]string{"lib/sub/word": "hello"}, fixture.Tree(t, dir), name)
		require.ErrorContains(t, shell.Localize(t.Context(), vfs.Local{}, path, dir, "lib", true), "two files")
		require.ErrorContains(t, shell.Localize(t.Context(), vfs.Local{}, path, dir, "../lib", true), "cannot be given the name")
	}
}

func TestAnArchiveStaysInItsDirectory(t *testing.T) {
	for _, entries := range [][]tar.Header{
		{{Name: "../out"}},
		{{Name: "link", Typeflag: tar.TypeSymlink, Linkname: ".."}, {Name: "link/out"}},
	} {
		var tarred bytes.Buffer
		a := tar.NewWriter(&tarred)
		for _, entry := range entries {
			require.NoError(t, a.WriteHeader(&entry))
		}
		require.NoError(t, a.Close())
		dir, path := t.TempDir(), fixture.Write(t, t.TempDir(), "a.tar", tarred.Bytes())
		require.Error(t, shell.Localize(t.Context(), vfs.Local{}, path, dir, "lib", true))
		assert.NoFileExists(t, dir+"/out")
	}
}
