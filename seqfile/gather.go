package seqfile

import "slices"

// addFrom appends a cursor's records until the batch has reached a size or a count. The ends, the keys
// and the values each have a loop, because the state of one loop for all would not fit in registers.
func (b *Batch) addFrom(c *cursor, size, count int) {
	ends := c.ends[c.index:]
	ends = ends[:min(len(ends), count-len(b.ends))]
	taken := b.addEnds(c, ends, size)
	if taken == 0 {
		return
	}
	ends = ends[:taken]
	last := ends[len(ends)-1]
	if c.framed {
		reached := b.ends[len(b.ends)-1]
		b.keys = slices.Grow(b.keys, int(reached.key)-len(b.keys)+keyStride)
		b.keys = gatherKeys(b.keys, c.keys, ends, c.at.value)
		b.values = slices.Grow(b.values, int(reached.value)-len(b.values)+valueStride)
		b.values = gatherValues(b.values, c.values, ends)
	} else {
		b.keys = append(b.keys, c.keys[c.at.key:last.key]...)
		b.values = append(b.values, c.values[c.at.value:last.value]...)
	}
	c.index += taken
	c.at = last
}

// addEnds appends the ends that a cursor's next records will have, up to a size, and returns their number.
func (b *Batch) addEnds(c *cursor, ends []end, size int) int {
	first := len(b.ends)
	b.ends = slices.Grow(b.ends, len(ends))
	added := b.ends[first : first+len(ends)]
	from := c.at
	reached := end{uint32(len(b.keys)), uint32(len(b.values))}
	n := 0
	for ; n < len(ends) && int(reached.key)+int(reached.value) < size; n++ {
		to := ends[n]
		if c.framed {
			from = end{from.value + recordPrefix, to.key}
		}
		reached.key += to.key - from.key
		reached.value += to.value - from.value
		added[n] = reached
		from = to
	}
	b.ends = b.ends[:first+n]
	return n
}

// A short key or value is copied as a whole stride, because a copy of varying length costs a mispredicted branch.
const (
	keyStride   = 16
	valueStride = 64
)

// gatherKeys appends the keys of the frames from start on. dst has room for them and a stride.
func gatherKeys(dst, frames []byte, ends []end, start uint32) []byte {
	at := len(dst)
	dst = dst[:cap(dst)]
	for _, to := range ends {
		from := int(start) + recordPrefix
		n := int(to.key) - from
		if n <= keyStride && from+keyStride <= len(frames) {
			copy16(dst[at:at+keyStride], frames[from:from+keyStride])
		} else {
			copy(dst[at:], frames[from:to.key])
		}
		at += n
		start = to.value
	}
	return dst[:at]
}

// gatherValues is gatherKeys for the values. They are two loops because the stride must be a constant.
func gatherValues(dst, frames []byte, ends []end) []byte {
	at := len(dst)
	dst = dst[:cap(dst)]
	for _, to := range ends {
		from := int(to.key)
		n := int(to.value) - from
		if n <= valueStride && from+valueStride <= len(frames) {
			copy64(dst[at:at+valueStride], frames[from:from+valueStride])
		} else {
			copy(dst[at:], frames[from:to.value])
		}
		at += n
	}
	return dst[:at]
}

// copy16 is the longest copy that the compiler makes without a call.
func copy16(dst, src []byte) { *(*[16]byte)(dst) = [16]byte(src) }

func copy64(dst, src []byte) {
	copy16(dst, src)
	copy16(dst[16:], src[16:])
	copy16(dst[32:], src[32:])
	copy16(dst[48:], src[48:])
}
