package textkv

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/textlines"
	"github.com/seqtool/seqtool/vfs"
)

// A File hands out the lines of a text file as Go values.
type File[K, V any] struct {
	path    string
	lines   *textlines.Reader
	pairs   *Reader
	key     side[K]
	value   side[V]
	closers []io.Closer
	err     error
}

// Open reads a local file, which is decompressed as its extension says; see [writable.Coder] for
// the types. A struct's fields stand between commas, and any is a string. If K or V is
// [writable.Null], the other takes the whole line, a blank one too if it can hold that.
func Open[K, V any](path string, o Options) (*File[K, V], error) {
	f := &File[K, V]{path: path}
	if err := cmp.Or(f.key.init(), f.value.init()); err != nil {
		return nil, err
	}
	file, err := vfs.Local{}.Open(context.Background(), path)
	if err != nil {
		return nil, err
	}
	var src io.Reader = file
	if c := codec.ForFile(path); c != nil {
		plain := c.NewReader(file)
		src, f.closers = plain, append(f.closers, plain)
	}
	f.closers = append(f.closers, file)
	f.lines, err = textlines.NewReader(src, o.config())
	if err != nil {
		_ = f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f.pairs = NewReader(&LineReader{f.lines})
	return f, nil
}

// Next moves to the next record. When it returns false, check [File.Err].
func (f *File[K, V]) Next() bool {
	if f.err != nil {
		return false
	}
	next := f.nextPair
	if f.key.typ.IsNull() || f.value.typ.IsNull() {
		next = f.nextLine
	}
	more, err := next()
	if err != nil {
		err = f.lines.Locate(err)
	}
	if err := cmp.Or(err, f.lines.Err()); err != nil {
		f.err = fmt.Errorf("%s: %w", f.path, err)
		return false
	}
	return more
}

func (f *File[K, V]) nextPair() (more bool, _ error) {
	if !f.pairs.Next() {
		return false, nil
	}
	err := f.parse(f.pairs.Key(), f.pairs.Value())
	if err != nil && f.pairs.Value() == nil {
		err = fmt.Errorf("there is no separator in %.60q", f.pairs.Key())
	}
	return true, err
}

func (f *File[K, V]) nextLine() (more bool, _ error) {
	for f.lines.Next() {
		line := f.lines.Line()
		err := f.parse(line, line)
		if err == nil || len(line) > 0 {
			return true, err
		}
	}
	return false, nil
}

func (f *File[K, V]) parse(key, value []byte) error {
	if err := f.key.parse(key); err != nil {
		return fmt.Errorf("key: %w", err)
	}
	if err := f.value.parse(value); err != nil {
		return fmt.Errorf("value: %w", err)
	}
	return nil
}

// Key returns the record's key. A [writable.Text] or [writable.Bytes] lasts only until the next record.
func (f *File[K, V]) Key() K { return f.key.held }

// Value returns the record's value, which lasts as a key does.
func (f *File[K, V]) Value() V { return f.value.held }

// All yields the records that are left. Check [File.Err] after the loop.
func (f *File[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for f.Next() {
			if !yield(f.key.held, f.value.held) {
				return
			}
		}
	}
}

// Err returns the error that ended reading, if any. It wraps a [*LineError].
func (f *File[K, V]) Err() error { return f.err }

// Close closes the file, and returns the error that ended reading, if any.
func (f *File[K, V]) Close() error {
	err := f.err
	for _, closer := range f.closers {
		err = cmp.Or(err, closer.Close())
	}
	f.closers = nil
	return err
}

// WriterOptions say how [WriteFile] writes. The zero value works.
type WriterOptions struct {
	// Separator stands between key and value. The default is a tab.
	Separator string
	// These are as in a [Writer].
	AllowLineBreaks, AllowAmbiguous bool
}

// WriteFile writes a local file, compressed as its extension says. It appears, and replaces any old one,
// only once it is whole. A record that [Open] would not get back gives [ErrLineBreak] or [ErrAmbiguous].
// An iterator cannot report an error, so for records from a reader use [WriteFileFrom].
func WriteFile[K, V any](path string, pairs iter.Seq2[K, V], o WriterOptions) error {
	return WriteFileFrom(path, pairs, func() error { return nil }, o)
}

// WriteFileFrom is [WriteFile] for records whose source can fail. It commits nothing
// unless sourceErr returns nil after the last record:
//
//	err := textkv.WriteFileFrom("copy.tsv.gz", r.All(), r.Err, textkv.WriterOptions{})
func WriteFileFrom[K, V any](path string, pairs iter.Seq2[K, V], sourceErr func() error, o WriterOptions) error {
	c := codec.ForFile(path)
	if c != nil && !c.CanWrite() {
		return fmt.Errorf("%s: %s can be read but not written", path, c.Name())
	}
	return vfs.WriteFile(vfs.Local{}, path, vfs.CreateOptions{Replace: true}, func(dst io.Writer) error {
		if c == nil {
			return cmp.Or(writeAll(dst, pairs, o), sourceErr())
		}
		compressed := c.NewWriter(dst)
		return cmp.Or(writeAll(compressed, pairs, o), compressed.Close(), sourceErr())
	})
}

func writeAll[K, V any](dst io.Writer, pairs iter.Seq2[K, V], o WriterOptions) error {
	var key side[K]
	var value side[V]
	if err := cmp.Or(key.init(), value.init()); err != nil {
		return err
	}
	w := NewWriter(dst, o.Separator)
	w.AllowLineBreaks, w.AllowAmbiguous = o.AllowLineBreaks, o.AllowAmbiguous
	number := 0
	for key.held, value.held = range pairs {
		number++
		keyText, keyErr := key.print(o.AllowAmbiguous)
		valueText, valueErr := value.print(o.AllowAmbiguous)
		err := cmp.Or(keyErr, valueErr)
		if err == nil {
			err = w.Write(keyText, valueText)
		}
		if err != nil {
			return fmt.Errorf("record %d: %w", number, err)
		}
	}
	return w.Flush()
}
