// Package bigmem makes large slices that are quick to fill and to reach at random.
package bigmem

import "unsafe"

const hugePage = 2 << 20

// Make is make([]T, length, capacity), with a request for huge pages where the
// system has them. They save a fault for each 4 KiB, and most TLB misses.
func Make[T any](length, capacity int) []T {
	s := make([]T, length, capacity)
	if size := uintptr(capacity) * unsafe.Sizeof(*new(T)); size >= 2*hugePage {
		adviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size))
	}
	return s
}
