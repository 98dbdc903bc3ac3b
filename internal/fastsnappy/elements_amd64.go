package fastsnappy

import (
	"encoding/binary"
	"math/bits"
)

// The limits of Snappy's elements.
const (
	maxTagLiteral = 60 // the longest literal whose length fits in its tag
	minCopy       = 4
	maxCopy       = 64
	maxOffset     = 1<<16 - 1
	// A copy within both of these takes two bytes, not three.
	maxNearCopy   = 11
	maxNearOffset = 1<<11 - 1
)

func appendLiteral(dst, literal []byte) []byte {
	if len(literal) == 0 {
		return dst
	}
	n := uint32(len(literal) - 1)
	if len(literal) <= maxTagLiteral {
		return append(append(dst, byte(n<<2)), literal...)
	}
	width := (bits.Len32(n) + 7) / 8
	dst = append(dst, byte(maxTagLiteral-1+width)<<2)
	end := len(dst) + width
	dst = binary.LittleEndian.AppendUint32(dst, n)[:end]
	return append(dst, literal...)
}

// appendCopy takes any length from minCopy on.
func appendCopy(dst []byte, offset, length int) []byte {
	for length > maxNearCopy || length > 0 && offset > maxNearOffset {
		n := min(length, maxCopy)
		if n < length {
			n = min(n, length-minCopy)
		}
		dst = append(dst, byte(n-1)<<2|2, byte(offset), byte(offset>>8))
		length -= n
	}
	if length == 0 {
		return dst
	}
	return append(dst, byte(offset>>8)<<5|byte(length-minCopy)<<2|1, byte(offset))
}
