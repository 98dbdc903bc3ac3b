package fastsnappy

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"

	"github.com/golang/snappy"
	"golang.org/x/sys/cpu"
)

// An ordinary Snappy encoder looks up every position, and on words most of its time goes to mispredicted
// branches. This one looks up only anchors: strings of hashedBytes whose first byte is their least. A repeat
// has the same anchors as its original, and a space makes one of each word. The work is split into
// passes, which branch on the data only for a long literal or match.

var canUseAnchors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasLZCNT && cpu.X86.HasPOPCNT

const (
	// hashedBytes is the length of the strings that are looked up.
	hashedBytes = 6
	tableBits   = 13
	// windowBytes is how much input each pass takes at a time, so that the lists stay in the fastest cache.
	windowBytes = 2048
	// stepBytes is the width of a vector. A match that is written in assembly fits in one.
	stepBytes = 32
	// lookBack is how far before its anchor a match may start.
	lookBack = 8
	// overrun is how far past their place the passes may read and write.
	overrun = 96
)

// An anchorEncoder holds the table, and the lists that each pass over a window leaves for the next.
// The passes store whole vectors, so the lists have eight spare places.
//
//nolint:unused // the assembly uses the lists
type anchorEncoder struct {
	// An entry is a position plus more bits of its hash. The difference of two entries
	// is then their distance if the hashes are equal, and most likely too large if not.
	table   [1 << tableBits]uint32
	anchors [windowBytes + 8]uint16
	offsets [windowBytes + 8]uint32 // of each anchor
	hits    [windowBytes + 8]hit
	// differences has, for each hit, a bit for each byte that does not match. The lowest is lookBack bytes before the anchor.
	differences [windowBytes]uint32
}

// A hit is an anchor that has probably occurred offset bytes earlier. at counts from the window's start.
type hit struct{ at, offset uint16 }

var encoders = sync.Pool{New: func() any { return new(anchorEncoder) }}

// setBits lists the bits that are set in each byte.
//
//nolint:unused // the assembly uses it
var setBits = func() (lists [256][8]uint8) {
	for mask := range lists {
		rest := uint8(mask)
		for i := 0; rest != 0; i++ {
			lists[mask][i] = uint8(bits.TrailingZeros8(rest))
			rest &= rest - 1
		}
	}
	return lists
}()

// findAnchors lists the anchors in a window, whose size is a whole number of steps.
//
//go:noescape
func findAnchors(e *anchorEncoder, window *byte, size int) (anchors int)

// lookUp gives each anchor its offset, and enters it in the table. base is the window's position.
//
//go:noescape
func lookUp(e *anchorEncoder, window *byte, base, anchors int)

// keepHits lists the anchors whose offset a copy can state, and that leave lookBack bytes of input before it.
//
//go:noescape
func keepHits(e *anchorEncoder, base, anchors int) (hits int)

// compareHits finds the differences of each hit.
//
//go:noescape
func compareHits(e *anchorEncoder, window *byte, hits int)

// writeShortMatches writes a literal and a copy for each hit from next on, and stops before one
// where either is long. done is how far the input is written, and counts from the window's start.
//
//go:noescape
func writeShortMatches(e *anchorEncoder, window, out *byte, next, hits, done int) (written, newNext, newDone int)

// appendAnchored is [Append] for any input, by way of anchors.
func appendAnchored(dst, src []byte) []byte {
	// The assembly relies on this room: the elements take less than the format's bound.
	dst = slices.Grow(dst, snappy.MaxEncodedLen(len(src))+overrun)
	dst = binary.AppendUvarint(dst, uint64(len(src)))
	e := encoders.Get().(*anchorEncoder)
	defer encoders.Put(e)
	clear(e.table[:])

	done := 0
	limit := len(src) - overrun
	for base := lookBack; base+stepBytes <= limit; {
		window := &src[base]
		size := min(windowBytes, limit-base) &^ (stepBytes - 1)
		anchors := findAnchors(e, window, size)
		lookUp(e, window, base, anchors)
		hits := keepHits(e, base, anchors)
		compareHits(e, window, hits)
		dst, done = e.appendMatches(dst, src, base, hits, done)
		base = max(base+size, done)
	}
	return appendLiteral(dst, src[done:])
}

// appendMatches writes the hits of a window. Go takes those that are too long for the assembly.
func (e *anchorEncoder) appendMatches(dst, src []byte, base, hits, done int) (_ []byte, newDone int) {
	for next := 0; next < hits; {
		room := dst[len(dst):cap(dst)]
		written, stopped, reached := writeShortMatches(e, &src[base], &room[0], next, hits, done-base)
		dst = dst[:len(dst)+written]
		done = base + reached
		if stopped == hits {
			break
		}
		long := e.hits[stopped]
		dst, done = appendMatch(dst, src, done, base+int(long.at), int(long.offset))
		next = stopped + 1
		for next < hits && base+int(e.hits[next].at)+hashedBytes <= done {
			next++
		}
	}
	return dst, done
}

// appendMatch writes the input from done to the end of a match of any length.
func appendMatch(dst, src []byte, done, at, offset int) (_ []byte, newDone int) {
	start := max(at, done)
	end := start + commonPrefix(src[start:], src[start-offset:])
	for start > max(done, offset) && src[start-1] == src[start-1-offset] {
		start--
	}
	if end-start < minCopy {
		return dst, done
	}
	return appendCopy(appendLiteral(dst, src[done:start]), offset, end-start), end
}

// commonPrefix counts the equal bytes at the start of a and of b, which is no shorter.
func commonPrefix(a, b []byte) int {
	n := 0
	for ; n+8 <= len(a); n += 8 {
		difference := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:])
		if difference != 0 {
			return n + bits.TrailingZeros64(difference)/8
		}
	}
	for n < len(a) && a[n] == b[n] {
		n++
	}
	return n
}
