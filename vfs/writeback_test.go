package vfs

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFailedEarlySyncIsNotLost(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "f"))
	require.NoError(t, err)
	var w writeback
	w.add(file, syncBytes)
	require.NoError(t, w.wait())

	require.NoError(t, file.Close())
	w.add(file, syncBytes)
	require.ErrorIs(t, w.wait(), os.ErrClosed)
}
