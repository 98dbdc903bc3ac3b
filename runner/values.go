package runner

import (
	"bytes"
	"iter"

	"github.com/seqtool/seqtool/writable"
)

// A nextFunc returns the next pair in order, with its key as a sort key. The
// bytes last until the next call.
type nextFunc func() (sortKey, value []byte, ok bool)

// Values is the values of one group. They come from a merge, so any number fits in memory.
type Values[K, V any] struct {
	coders coders[K, V]
	order  *writable.Order
	next   nextFunc

	// The current pair.
	sortKey, wire []byte
	ok            bool
	opensGroup    bool // it is its group's first
	unseen        bool // All has yet to yield it

	group              []byte
	groupWire, keyWire []byte
	groupKey, key      K
	value              V

	records, groups int64
	err             error
}

// All yields the values that have not been yielded yet.
func (v *Values[K, V]) All() iter.Seq[V] {
	return func(yield func(V) bool) {
		for v.nextValue() {
			if !yield(v.value) {
				return
			}
		}
	}
}

// Key returns the whole key of the latest value, which under GroupBy may differ
// from the group's first. Call it before All has ended.
func (v *Values[K, V]) Key() K {
	if !v.inGroup() || v.err != nil {
		return v.groupKey
	}
	v.keyWire = v.order.AppendWire(v.keyWire[:0], v.sortKey)
	v.err = v.coders.key.Decode(v.keyWire, &v.key)
	return v.key
}

func (v *Values[K, V]) inGroup() bool { return v.ok && !v.opensGroup }

// advance moves to the next pair of any group.
func (v *Values[K, V]) advance() bool {
	if v.sortKey, v.wire, v.ok = v.next(); !v.ok {
		return false
	}
	group := v.order.Group(v.sortKey)
	if v.opensGroup = v.records == 0 || !bytes.Equal(group, v.group); v.opensGroup {
		v.group = append(v.group[:0], group...)
		v.groups++
	}
	v.records++
	return true
}

// nextGroup passes over what is left of the current group.
func (v *Values[K, V]) nextGroup() bool {
	for more := v.records == 0 || v.inGroup(); more && v.err == nil; {
		more = v.advance() && !v.opensGroup
	}
	if !v.ok || v.err != nil {
		return false
	}
	v.opensGroup, v.unseen = false, true
	v.groupWire = v.order.AppendWire(v.groupWire[:0], v.sortKey)
	v.err = v.coders.key.Decode(v.groupWire, &v.groupKey)
	return v.err == nil
}

func (v *Values[K, V]) nextValue() bool {
	if v.err != nil || !v.unseen && (!v.inGroup() || !v.advance() || v.opensGroup) {
		return false
	}
	v.unseen = false
	v.err = v.coders.value.Decode(v.wire, &v.value)
	return v.err == nil
}

// copyPairs is the reducer that writes every pair as it is.
func copyPairs[K, V any](in *Values[K, V], _ *task, write writeFunc) error {
	for in.advance() {
		in.groupWire = in.order.AppendWire(in.groupWire[:0], in.sortKey)
		if err := write(in.groupWire, in.wire); err != nil {
			return err
		}
	}
	return in.err
}
