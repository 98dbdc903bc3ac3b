// Package fastsnappy compresses to Snappy's raw format, with the encoder that is fastest for the input.
package fastsnappy

import (
	"slices"

	"github.com/golang/snappy"
)

// Append appends src as one Snappy block. The bytes depend only on src and on the kind of processor.
func Append(dst, src []byte) []byte {
	if canUseAnchors && suitsAnchors(dst[len(dst):], src) {
		return appendAnchored(dst, src)
	}
	return appendGeneral(dst, src)
}

// appendGeneral has Snappy's own algorithm, and so Hadoop's sizes. That of s2 is often
// faster, but it passes over short matches, and makes text of numbers 15% larger.
func appendGeneral(dst, src []byte) []byte {
	dst = slices.Grow(dst, snappy.MaxEncodedLen(len(src)))
	block := snappy.Encode(dst[len(dst):cap(dst)], src)
	return dst[:len(dst)+len(block)]
}

const (
	// minAnchoredBytes keeps the cost of the sample small.
	minAnchoredBytes = 32 << 10
	sampleBytes      = 4 << 10
)

// suitsAnchors reports whether src is words. Anchors miss many of the short matches in numbers
// and in a small alphabet, and the general encoder is faster where matches are long or absent.
func suitsAnchors(scratch, src []byte) bool {
	if len(src) < minAnchoredBytes || !mostlyLetters(src) {
		return false
	}
	sample := src[len(src)/2:][:sampleBytes]
	scratch = appendGeneral(scratch[:0], sample)
	general := len(scratch)
	if general >= sampleBytes || general < sampleBytes*3/5 {
		return false
	}
	// Short matches count for more in a sample. Prose is up to a seventh larger in one, and comes out even as a whole.
	return len(appendAnchored(scratch[:0], sample)) <= general+general/7
}

// mostlyLetters reports whether three in five bytes are ASCII letters, going by some from all over src.
func mostlyLetters(src []byte) bool {
	const stride = 499 // a prime, so as not to fall in step with records of one size
	letters, seen := 0, 0
	for i := 0; i < len(src); i += stride {
		lower := src[i] | 0x20
		if lower-'a' <= 'z'-'a' {
			letters++
		}
		seen++
	}
	return 5*letters >= 3*seen
}
