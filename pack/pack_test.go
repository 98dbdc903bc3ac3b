package pack_test

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/dataset"
	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/pack"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/vfs"
)

func unpack(t *testing.T, path, dir string) error {
	stage, err := vfs.Local{}.Stage(dir, vfs.CreateOptions{})
	require.NoError(t, err)
	defer stage.Abort()
	files, err := dataset.Find(t.Context(), vfs.Local{}, path)
	require.NoError(t, err)
	if err := pack.Unpack(t.Context(), stage, files, records.ReadOptions{}); err != nil {
		return err
	}
	return stage.Commit()
}

func TestRoundTrip(t *testing.T) {
	dir, want := t.TempDir(), map[string]string{"a": "\x00\xff", ".dot": "", "_x/y/数据.gz": "not gzip"}
	for name, content := range want {
		fixture.Write(t, dir, "in/"+name, content)
	}
	files, err := pack.List(t.Context(), vfs.Local{}, dir+"/in/")
	var packed bytes.Buffer
	require.NoError(t, errors.Join(err, pack.Pack(t.Context(), &packed, vfs.Local{}, dir+"/in/", files, records.WriteOptions{})))
	require.NoError(t, unpack(t, fixture.Write(t, dir, "all", packed.Bytes()), dir+"/out"))
	assert.Equal(t, want, fixture.Tree(t, dir+"/out"))

	require.ErrorIs(t, pack.Pack(t.Context(), &packed, vfs.Local{}, dir+"/in/", files, records.WriteOptions{MaxRecordBytes: 7}), codec.ErrTooLarge)
}

func TestAFileOverTheLimitIsRefusedByItsSize(t *testing.T) {
	dir := t.TempDir()
	fixture.Write(t, dir, "a", make([]byte, 101))
	files, err := pack.List(t.Context(), vfs.Local{}, dir)
	require.NoError(t, err)
	err = pack.Pack(t.Context(), io.Discard, vfs.Local{}, dir, files, records.WriteOptions{MaxRecordBytes: 100})
	require.ErrorIs(t, err, codec.ErrTooLarge)
	assert.ErrorContains(t, err, "a: 101 bytes")
}

func TestUnpackStaysInside(t *testing.T) {
	for paths, says := range map[string]string{
		"../up\t\n": "does not lead into", "/../up\t\n": "does not lead into", "a/../../up\t\n": "does not lead into", "\t00\n": "does not lead into",
		"a\t\n./a\t\n": "line 2: the path \"./a\" clashes", "a\t\na/b\t\n": "clashes",
	} {
		dir := t.TempDir()
		require.ErrorContains(t, unpack(t, fixture.Write(t, dir, "paths", paths), dir+"/out"), says)
		assert.Equal(t, []string{"paths"}, fixture.Entries(t, dir))
	}
}

func TestAbsolutePathsGoBelowTheFolder(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, unpack(t, fixture.Write(t, dir, "paths", "/data/a\t61\n"), dir+"/out"))
	assert.Equal(t, map[string]string{"data/a": "a"}, fixture.Tree(t, dir+"/out"))
}
