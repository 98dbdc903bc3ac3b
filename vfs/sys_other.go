//go:build !linux

package vfs

import (
	"errors"
	"os"
)

// Only Linux has the shortcuts in sys_linux.go.

const canSyncDisk = false

func syncDisk(*os.File) error               { return errors.ErrUnsupported }
func startWriteback(*os.File, int64, int64) {}
func exchange(_, _ string) bool             { return false }
func openUnnamed(string) (*os.File, bool)   { return nil, false }
func linkUnnamed(*os.File, string) error    { return errors.ErrUnsupported }
