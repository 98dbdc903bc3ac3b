package runner

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"reflect"

	"github.com/seqtool/seqtool/internal/bigmem"
)

// A table is a hash table of bounded size. A short key lies in its slot, so that
// finding it takes one cache miss where Go's map takes three, and allocates nothing.
type table[T any] struct {
	slots    []slot[T] // a power of two
	count    int
	maxSlots int
	arena    []byte // long keys, and whatever the user stores
	maxArena int
	salt     [2]uint64
	seed     maphash.Seed
	padded   [2 * 8]byte
	touched  uint64 // keeps the loads of warm alive
}

// A slot's words hold a key of up to inlineBytes, with its length plus one in
// the last byte. For a longer key they hold its span and its hash, with the last
// byte all ones. So they are zero only in an empty slot.
type slot[T any] struct {
	low, high uint64
	value     T
}

const (
	inlineBytes = 15
	longKey     = 0xff << 56
)

// A span is a stretch of the arena.
type span struct{ at, size uint32 }

func newTable[T any](memory int) *table[T] {
	t := &table[T]{maxSlots: 16, maxArena: memory / 8, seed: maphash.MakeSeed(), salt: [2]uint64{rand.Uint64(), rand.Uint64()}}
	// Growing holds the old slots beside the new.
	for size := int(reflect.TypeFor[slot[T]]().Size()); 4*t.maxSlots*size <= memory; {
		t.maxSlots *= 2
	}
	t.slots = make([]slot[T], min(1024, t.maxSlots))
	return t
}

func (t *table[T]) store(b []byte) span {
	t.arena = append(t.arena, b...)
	return span{uint32(len(t.arena) - len(b)), uint32(len(b))}
}

func (t *table[T]) bytes(s span) []byte { return t.arena[s.at : s.at+s.size] }

func (t *table[T]) longKey(s *slot[T]) []byte {
	return t.bytes(span{uint32(s.low >> 32), uint32(s.low)})
}

func (t *table[T]) home(low, high uint64) int {
	if high >= longKey {
		return int(high) & (len(t.slots) - 1)
	}
	a, b := bits.Mul64(low^t.salt[0], high^t.salt[1])
	return int((a^b)*0x9e3779b97f4a7c15>>32) & (len(t.slots) - 1)
}

// pack returns the words of a key of at most inlineBytes.
func (t *table[T]) pack(key []byte) (low, high uint64) {
	size := uint(len(key))
	if cap(key) < len(t.padded) {
		key = append(t.padded[:0], key...)
	}
	key = key[:len(t.padded)] // the masks drop what lies past the end
	masks := &inlineMasks[size%(inlineBytes+1)]
	return binary.LittleEndian.Uint64(key) & masks[0], binary.LittleEndian.Uint64(key[8:])&masks[1] | uint64(size+1)<<56
}

var inlineMasks = func() (masks [inlineBytes + 1][2]uint64) {
	for size := range masks {
		masks[size] = [2]uint64{1<<(8*size) - 1, 1<<(8*max(size-8, 0)) - 1}
	}
	return masks
}()

// warm loads the slots of some short keys into the cache. Loads in a tight loop
// wait for memory together, not one after another.
func (t *table[T]) warm(keys []slot[T]) {
	sum := t.touched
	for i := range keys {
		sum += t.slots[t.home(keys[i].low, keys[i].high)].high
	}
	t.touched = sum
}

// find returns the value of a key, which it adds if need be. After adding, call makeRoom.
func (t *table[T]) find(key []byte) (value *T, found bool) {
	if len(key) > inlineBytes {
		return t.findLong(key)
	}
	return t.findShort(t.pack(key))
}

func (t *table[T]) findShort(low, high uint64) (value *T, found bool) {
	for i := t.home(low, high); ; i = (i + 1) & (len(t.slots) - 1) {
		switch s := &t.slots[i]; {
		case s.low == low && s.high == high:
			return &s.value, true
		case s.high == 0:
			s.low, s.high = low, high
			t.count++
			return &s.value, false
		}
	}
}

func (t *table[T]) findLong(key []byte) (value *T, found bool) {
	high := maphash.Bytes(t.seed, key) | longKey
	for i := t.home(0, high); ; i = (i + 1) & (len(t.slots) - 1) {
		switch s := &t.slots[i]; {
		case s.high == high && bytes.Equal(t.longKey(s), key):
			return &s.value, true
		case s.high == 0:
			stored := t.store(key)
			s.low, s.high = uint64(stored.at)<<32|uint64(stored.size), high
			t.count++
			return &s.value, false
		}
	}
}

// makeRoom grows the table if it must, and reports whether it can take more.
func (t *table[T]) makeRoom() bool {
	if 8*t.count >= 5*len(t.slots) {
		if len(t.slots) == t.maxSlots {
			return false
		}
		old := t.slots
		t.slots = bigmem.Make[slot[T]](2*len(old), 2*len(old))
		for _, s := range old {
			if s.high != 0 {
				i := t.home(s.low, s.high)
				for t.slots[i].high != 0 {
					i = (i + 1) & (len(t.slots) - 1)
				}
				t.slots[i] = s
			}
		}
	}
	return len(t.arena) < t.maxArena
}

// drain visits the entries, in no order, and empties the table.
func (t *table[T]) drain(visit func(key []byte, value *T) error) (err error) {
	for i := 0; t.count > 0 && err == nil; i++ {
		switch s := &t.slots[i]; {
		case s.high == 0:
			continue
		case s.high >= longKey:
			err = visit(t.longKey(s), &s.value)
		default:
			key := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(t.padded[:0], s.low), s.high)
			err = visit(key[:s.high>>56-1], &s.value)
		}
		t.slots[i].high = 0
		t.count--
	}
	t.arena = t.arena[:0]
	return err
}
