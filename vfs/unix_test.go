//go:build unix

package vfs

import (
	"context"
	"io/fs"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
)

func TestReplacingKeepsLinksAndPrivacy(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Chmod(fixture.Write(t, dir, "real", "old"), 0o600))
	require.NoError(t, os.Symlink("real", dir+"/link"))
	require.NoError(t, WriteFile(Local{}, dir+"/link", CreateOptions{Replace: true, Checksum: true}, content("new")))
	for _, name := range []string{"/real", "/.real.crc"} {
		stat, err := os.Lstat(dir + name)
		require.NoError(t, err)
		assert.Equal(t, fs.FileMode(0o600), stat.Mode())
	}
	assert.Equal(t, "new", string(fixture.ReadFile(t, dir+"/real")))
}

func TestALinkToNowhereIsNotReplacedUnasked(t *testing.T) {
	link := t.TempDir() + "/link"
	require.NoError(t, os.Symlink("nowhere", link))
	_, err := Local{}.Create(t.Context(), link, CreateOptions{})
	require.ErrorIs(t, err, fs.ErrExist)
}

func TestAPipeIsWrittenAndNotReplaced(t *testing.T) {
	path := t.TempDir() + "/pipe"
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	written := make(chan error)
	go func() { written <- WriteFile(Local{}, path, CreateOptions{Replace: true}, content("through")) }()
	assert.Equal(t, "through", string(fixture.ReadFile(t, path)))
	require.NoError(t, <-written)
}

func TestAContextEndsTheWaitForAPipesReader(t *testing.T) {
	path := t.TempDir() + "/pipe"
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(10*time.Millisecond, cancel)
	_, err := Local{}.Create(ctx, path, CreateOptions{})
	require.ErrorIs(t, err, context.Canceled)
	reader, err := os.OpenFile(path, os.O_RDWR, 0) // which ends the abandoned call
	require.NoError(t, err)
	require.NoError(t, reader.Close())
}
