package extsort

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/bits"
)

// The bounds of one run's read buffer.
const (
	minReadBytes = 16 << 10
	maxReadBytes = 256 << 10
)

// A cursor reads one bucket of one run.
type cursor struct {
	key, value, record []byte // key is nil at the end
	unread             []byte
	largest            int
	fetched            int  // how much of unread is in the cache
	touched            byte // keeps the loads of fetchAhead alive

	file   spaceReader // has nothing left for a run in memory
	buffer []byte
}

// need returns the least buffer that the cursor can work with.
func (c *cursor) need() int {
	return int(min(int64(max(minReadBytes, c.largest)), c.file.left))
}

func (c *cursor) advance() error {
	var size int
	c.key, c.value, size = parse(c.unread)
	if size == 0 && c.file.left > 0 {
		kept := copy(c.buffer, c.unread)
		c.unread = c.buffer[:kept+int(min(int64(len(c.buffer)-kept), c.file.left))]
		if err := c.file.readFull(c.unread[kept:]); err != nil {
			return err
		}
		c.key, c.value, size = parse(c.unread)
	}
	if size == 0 && len(c.unread) > 0 {
		return errors.New("a temporary file is damaged")
	}
	c.record, c.unread = c.unread[:size], c.unread[size:]
	c.fetched -= size
	if c.fetched < 2*cacheLine {
		c.fetchAhead()
	}
	return nil
}

const cacheLine, fetchBytes = 64, 2 << 10

// fetchAhead loads the next bytes into the cache, as there are too many runs for the processor
// to do so by itself. Loads in a tight loop wait for memory together, not one after another.
func (c *cursor) fetchAhead() {
	next, sum := c.unread[:min(len(c.unread), fetchBytes)], c.touched
	for i := 0; i < len(next); i += cacheLine {
		sum += next[i]
	}
	c.touched, c.fetched = sum, fetchBytes
}

// A Merger hands out one bucket's records in order.
type Merger struct {
	ctx     context.Context
	cursors []cursor
	// A tournament: each inner node holds the loser of its match, and node 0 the winner.
	tree    []contender
	started bool
	count   int
	err     error
}

type contender struct {
	prefix uint64 // of the key after the bucket; all ones at the end
	cursor int
}

// Merge returns the records of a bucket, and is called once for each. If there are too many runs to read at
// once, it first merges some into longer ones.
func (s *Sorter) Merge(ctx context.Context, bucket int) (*Merger, error) {
	cursors, err := s.cursors(bucket)
	for err == nil && needOf(cursors) > s.share && len(cursors) > 2 {
		cursors, err = s.mergePass(ctx, cursors)
	}
	if err != nil {
		return nil, err
	}
	return s.newMerger(ctx, cursors), nil
}

func needOf(cursors []cursor) (need int) {
	for i := range cursors {
		need += cursors[i].need()
	}
	return need
}

// mergePass merges neighbours, which keeps the order stable, until the rest fits.
func (s *Sorter) mergePass(ctx context.Context, cursors []cursor) (merged []cursor, _ error) {
	for excess := needOf(cursors) - s.share; excess > 0 && len(cursors) > 1; {
		count, need := 2, needOf(cursors[:2])
		for ; count < len(cursors) && need+cursors[count].need() <= s.share && need < excess+minReadBytes; count++ {
			need += cursors[count].need()
		}
		c, err := s.mergeToFile(ctx, cursors[:count])
		if err != nil {
			return nil, err
		}
		clear(cursors[:count])
		merged, cursors, excess = append(merged, c), cursors[count:], excess-need+c.need()
	}
	return append(merged, cursors...), nil
}

func (s *Sorter) mergeToFile(ctx context.Context, cursors []cursor) (cursor, error) {
	out := &spaceWriter{space: &s.space, buffer: make([]byte, 0, maxReadBytes)}
	largest := 0
	for i := range cursors {
		c := &cursors[i]
		c.file.last = true
		out.left += int64(len(c.unread)) + c.file.left
		largest = max(largest, c.largest)
	}
	m := s.newMerger(ctx, cursors)
	for out.err == nil {
		if _, _, ok := m.Next(); !ok {
			break
		}
		out.write(m.record())
	}
	err := errors.Join(m.err, out.flush())
	return s.cursorOver(out.written, largest), err
}

func (s *Sorter) newMerger(ctx context.Context, cursors []cursor) *Merger {
	m := &Merger{ctx: ctx, cursors: cursors, tree: make([]contender, max(len(cursors), 1))}
	if len(cursors) == 0 {
		m.cursors = make([]cursor, 1)
	}
	spare := max(s.share-needOf(cursors), 0) / len(m.cursors)
	for i := range cursors {
		c := &cursors[i]
		c.buffer = make([]byte, min(int64(max(c.need(), min(c.need()+spare, maxReadBytes))), c.file.left))
	}
	m.tree[0] = m.play(1)
	return m
}

// play fills the tree below a node, and returns the winner there.
func (m *Merger) play(node int) contender {
	if node >= len(m.cursors) {
		return m.draw(node - len(m.cursors))
	}
	winner, loser := m.play(2*node), m.play(2*node+1)
	if loser.prefix < winner.prefix || loser.prefix == winner.prefix && m.breaksTie(loser, winner) {
		winner, loser = loser, winner
	}
	m.tree[node] = loser
	return winner
}

// draw moves a cursor to its next record.
func (m *Merger) draw(i int) contender {
	c := &m.cursors[i]
	if err := c.advance(); err != nil {
		m.err, c.key = err, nil
	}
	if c.key == nil {
		return contender{math.MaxUint64, i}
	}
	return contender{prefixOf(c.key[1:]), i}
}

// breaksTie reports whether a goes before b, which has the same prefix.
func (m *Merger) breaksTie(a, b contender) bool {
	if keyGoesOn(a.prefix) {
		if order := bytes.Compare(m.cursors[a.cursor].key, m.cursors[b.cursor].key); order != 0 {
			return order < 0
		}
	}
	return a.cursor < b.cursor
}

// Next returns the next record, which lasts until the next call. When ok is
// false, check Err.
func (m *Merger) Next() (key, value []byte, ok bool) {
	winner := m.tree[0]
	if m.started {
		winner = m.draw(winner.cursor)
		for node := (winner.cursor + len(m.cursors)) / 2; node > 0; node /= 2 {
			other := m.tree[node]
			_, beaten := bits.Sub64(other.prefix, winner.prefix, 0)
			if other.prefix == winner.prefix && m.breaksTie(other, winner) {
				beaten = 1
			}
			winner, m.tree[node] = swapIf(beaten, winner, other)
		}
		m.tree[0] = winner
	}
	m.count++
	if m.count%1024 == 0 && m.err == nil {
		m.err = context.Cause(m.ctx)
	}
	m.started = true
	c := &m.cursors[winner.cursor]
	return c.key, c.value, c.key != nil && m.err == nil
}

// swapIf swaps a and b if bit is 1. It has no branch, which would be mispredicted half the time.
func swapIf(bit uint64, a, b contender) (_, _ contender) {
	prefix := (a.prefix ^ b.prefix) & -bit
	cursor := (a.cursor ^ b.cursor) & -int(bit)
	return contender{a.prefix ^ prefix, a.cursor ^ cursor}, contender{b.prefix ^ prefix, b.cursor ^ cursor}
}

// record returns the latest record as a run holds it.
func (m *Merger) record() []byte { return m.cursors[m.tree[0].cursor].record }

// Err returns the error that ended the merge, if any.
func (m *Merger) Err() error { return m.err }
