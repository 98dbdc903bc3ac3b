package vfs

import "context"

// Watch returns an FS whose reads fail once ctx is done, even one that waits on
// a pipe. Unless it is nil, onRead learns the size of each read, perhaps from
// several goroutines at once.
func Watch(ctx context.Context, fsys FS, onRead func(bytes int)) FS {
	return &watchedFS{fsys, ctx, onRead}
}

type watchedFS struct {
	FS
	ctx    context.Context
	onRead func(int)
}

func (w *watchedFS) Open(path string) (File, error) {
	info, err := w.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Size >= 0 {
		file, err := w.FS.Open(path)
		if err != nil {
			return nil, err
		}
		return &watchedFile{File: file, fs: w}, nil
	}
	file, err := await(w.ctx, func() (File, error) { return w.FS.Open(path) })
	if err != nil {
		return nil, err
	}
	return &watchedFile{File: file, fs: w, pipeBuffer: make([]byte, 256<<10)}, nil
}

type watchedFile struct {
	File
	fs *watchedFS
	// An abandoned read may still fill this, so it cannot be the caller's buffer.
	pipeBuffer []byte
}

func (f *watchedFile) Read(p []byte) (n int, err error) {
	if f.fs.ctx.Err() != nil {
		return 0, context.Cause(f.fs.ctx)
	}
	if f.pipeBuffer == nil {
		n, err = f.File.Read(p)
	} else {
		room := f.pipeBuffer[:min(len(p), len(f.pipeBuffer))]
		n, err = await(f.fs.ctx, func() (int, error) { return f.File.Read(room) })
		copy(p, room[:n])
	}
	if f.fs.onRead != nil {
		f.fs.onRead(n)
	}
	return n, err
}

// await abandons a call that may block for ever once ctx is done.
func await[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var result, zero T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return zero, context.Cause(ctx)
	}
}
