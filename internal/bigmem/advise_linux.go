package bigmem

import "golang.org/x/sys/unix"

// adviseHuge is a hint, and nothing depends on whether it is taken.
func adviseHuge(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
