package seqfile_test

import (
	"bytes"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/vfs"
	"github.com/seqtool/seqtool/writable"
)

func TestAppendedRecordsFollowExactlyOneSync(t *testing.T) {
	o := seqfile.WriterOptions{Compression: seqfile.None}
	header := write(t, o, writable.IntType, writable.TextType, nil)
	sync := slices.Concat(fixture.Hex(t, "ffffffff"), header[len(header)-16:])
	record := fixture.Hex(t, "00000006 00000004 00000001 0161")
	for name, c := range map[string]struct{ old, added []byte }{
		"the header": {header, slices.Concat(sync, record)},
		"a record":   {slices.Concat(header, record), slices.Concat(sync, record)},
		"a sync":     {slices.Concat(header, record, sync), record},
	} {
		path := fixture.Write(t, t.TempDir(), "f", c.old)
		require.NoError(t, seqfile.AppendFile(path, maps.All(map[int32]string{1: "a"}), o))
		assert.Equal(t, c.added, bytes.TrimPrefix(fixture.ReadFile(t, path), c.old), "after %s", name)
	}
}

func TestAFileOfAnOldVersionIsNotAppendedTo(t *testing.T) {
	// Version 5 has no metadata.
	const old = "SEQ\x05\x20org.apache.hadoop.io.IntWritable\x19org.apache.hadoop.io.Text\x00\x000123456789abcdef"
	err := seqfile.AppendFile(fixture.Write(t, t.TempDir(), "f", old), maps.All(map[int32]string{1: "a"}), seqfile.WriterOptions{})
	require.ErrorContains(t, err, "version 5")
}

func TestAFileHasOneWriterAtATime(t *testing.T) {
	path, o := t.TempDir()+"/log", seqfile.WriterOptions{}
	othersAreRefused := func() {
		require.ErrorIs(t, seqfile.AppendFile(path, maps.All(map[int]string{-1: "x"}), o), vfs.ErrInUse)
		_, err := seqfile.OpenLog[int, string](path, o)
		require.ErrorIs(t, err, vfs.ErrInUse)
	}
	l, err := seqfile.OpenLog[int, string](path, o)
	require.NoError(t, err)
	require.NoError(t, l.Write(1, "a"))
	require.NoError(t, l.Flush())
	othersAreRefused()
	require.NoError(t, l.Write(2, "b"))
	require.NoError(t, l.Close())

	duringAnAppend := func(yield func(int, string) bool) {
		othersAreRefused()
		yield(3, "c")
	}
	require.NoError(t, seqfile.AppendFile(path, duringAnAppend, o))
	require.NoError(t, seqfile.AppendFile(path, maps.All(map[int]string{4: "d"}), o))
	assert.Equal(t, []int{1, 2, 3, 4}, keysOfLog(t, path))
}
