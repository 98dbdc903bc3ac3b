// Package extsort sorts keys and values of plain bytes, stably and within a
// memory budget.
//
// Writers fill buffers, which are sorted into runs. Runs stay in memory while
// there is room, and go to one temporary file after that. A key's first byte is
// its bucket, and each bucket is merged on its own. A run is
//
//	records  (uvarint key length | uvarint value length | key | value)...
//	index    u64 offset of each bucket's first record, and of the end
package extsort

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/seqtool/seqtool/internal/bigmem"
)

// Options size a Sorter.
type Options struct {
	Memory  int64 // for all buffers and runs
	Workers int   // the most Writers, or Mergers, in use at once
	Buckets int   // from 1 to 256
	TempDir string
}

// maxBufferBytes keeps the sort of one buffer mostly in cache.
const maxBufferBytes = 16 << 20

// A Sorter is safe for concurrent use. All Writers must be closed before the first Merge.
type Sorter struct {
	options Options
	share   int // of the memory, for one Writer or Merger

	mu     sync.Mutex
	room   int64 // left for runs
	runs   []run
	sealed bool
	idle   []*buffer
	space  space
}

type run struct {
	rank    int
	memory  []byte // nil if the run is in the file
	at      int64  // in the file
	size    int64  // of the records
	largest int    // record
}

// New returns an empty Sorter.
func New(o Options) *Sorter {
	share := min(max(o.Memory/int64(8*o.Workers), 2*minReadBytes), 1<<30)
	// Under a memory limit, the garbage collector never rests if the heap has no slack.
	slack := o.Memory / 16
	room := o.Memory - slack - share*int64(o.Workers)
	return &Sorter{options: o, share: int(share), room: room, space: space{dir: o.TempDir}}
}

// Close drops everything.
func (s *Sorter) Close() {
	if s.space.file != nil {
		_ = s.space.file.Close() // nothing in it matters now
	}
	s.runs, s.idle, s.space.file = nil, nil, nil
}

// A Writer adds records from one goroutine.
type Writer struct {
	sorter *Sorter
	rank   int
	buffer *buffer
}

// NewWriter returns a Writer. Equal keys come out in the order of their Writers'
// ranks, which must differ, and then in the order that they were added.
func (s *Sorter) NewWriter(rank int) *Writer {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := &Writer{sorter: s, rank: rank}
	if last := len(s.idle) - 1; last >= 0 {
		w.buffer, s.idle = s.idle[last], s.idle[:last]
	} else {
		w.buffer = &buffer{limit: min(s.share, maxBufferBytes)}
	}
	return w
}

// Add copies a record, whose key starts with its bucket.
func (w *Writer) Add(key, value []byte) error {
	if !w.buffer.fits(len(key) + len(value)) {
		if err := w.flush(); err != nil {
			return err
		}
	}
	w.buffer.add(key, value)
	return nil
}

// Close hands over what is buffered.
func (w *Writer) Close() error {
	err := w.flush()
	w.sorter.mu.Lock()
	defer w.sorter.mu.Unlock()
	w.sorter.idle, w.buffer = append(w.sorter.idle, w.buffer), nil
	return err
}

func (w *Writer) flush() error {
	b, s := w.buffer, w.sorter
	if len(b.entries) == 0 {
		return nil
	}
	defer b.clear()
	index := b.index(s.options.Buckets)
	b.sort()
	r := run{rank: w.rank, size: int64(len(b.data)), largest: b.largest}
	if size := len(b.data) + len(index); s.keep(size) {
		r.memory = bigmem.Make[byte](0, size)
		for some := range b.inOrder() {
			for _, e := range some {
				r.memory = append(r.memory, b.record(e)...)
			}
		}
		r.memory = append(r.memory, index...)
	} else {
		if err := s.space.open(); err != nil {
			return err
		}
		if b.staging == nil {
			b.staging = make([]byte, 0, maxReadBytes)
		}
		out := &spaceWriter{space: &s.space, room: s.space.take(int64(size)), buffer: b.staging}
		r.at = out.room.at
		for some := range b.inOrder() {
			for _, e := range some {
				out.write(b.record(e))
			}
		}
		out.write(index)
		if err := out.flush(); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs = append(s.runs, r)
	return nil
}

func (s *Sorter) keep(size int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Pages are 8 KiB, and the run's own entry counts too.
	cost := int64(size + min(size/8, 8<<10) + 256)
	if cost > s.room {
		return false
	}
	s.room -= cost
	return true
}

// cursors returns the parts of all runs that hold a bucket, in order.
func (s *Sorter) cursors(bucket int) (cursors []cursor, _ error) {
	s.mu.Lock()
	if !s.sealed {
		s.sealed, s.idle = true, nil
		slices.SortStableFunc(s.runs, func(a, b run) int { return cmp.Compare(a.rank, b.rank) })
	}
	s.mu.Unlock()
	for _, r := range s.runs {
		var bounds [16]byte
		if at := r.size + 8*int64(bucket); r.memory != nil {
			copy(bounds[:], r.memory[at:])
		} else if _, err := s.space.file.ReadAt(bounds[:], r.at+at); err != nil {
			return nil, err
		}
		switch start, end := int64(binary.LittleEndian.Uint64(bounds[:])), int64(binary.LittleEndian.Uint64(bounds[8:])); {
		case start == end:
		case r.memory != nil:
			cursors = append(cursors, cursor{unread: r.memory[start:end], largest: r.largest})
		default:
			cursors = append(cursors, s.cursorOver([]extent{{r.at + start, end - start}}, r.largest))
		}
	}
	return cursors, nil
}

func (s *Sorter) cursorOver(extents []extent, largest int) cursor {
	c := cursor{file: spaceReader{space: &s.space, extents: extents}, largest: largest}
	for _, e := range extents {
		c.file.left += e.size
	}
	return c
}
