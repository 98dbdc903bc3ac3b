package vfs

import (
	"cmp"
	"os"
	"sync"
	"sync/atomic"
)

const (
	// writebackBytes is how often the disk is told to start on what has been written.
	writebackBytes = 4 << 20
	// syncBytes is how often it is told to empty its own cache, unless it is still at that.
	syncBytes = 16 << 20
)

// A writeback moves a file to the disk while it is written, so that the final sync finds little left.
type writeback struct {
	written, started, synced int64

	start   sync.WaitGroup // one at a time, so that a slow disk holds up the writer
	sync    sync.WaitGroup
	syncing atomic.Bool
	err     error
}

// add notes that a file has grown.
func (w *writeback) add(file *os.File, bytes int) {
	w.written += int64(bytes)
	if w.written-w.started < writebackBytes {
		return
	}
	w.start.Wait()
	offset, size := w.started, w.written-w.started
	w.start.Go(func() { startWriteback(file, offset, size) })
	w.started = w.written

	if w.written-w.synced < syncBytes || w.syncing.Load() {
		return
	}
	w.syncing.Store(true)
	w.synced = w.written
	w.sync.Go(func() {
		w.err = cmp.Or(w.err, file.Sync())
		w.syncing.Store(false)
	})
}

// wait returns the error of any sync. The system reports one only once, so a later sync would hide it.
func (w *writeback) wait() error {
	w.start.Wait()
	w.sync.Wait()
	return w.err
}
