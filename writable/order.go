package writable

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrUnordered reports a type whose sort order is not known.
var ErrUnordered = errors.New("its sort order is unknown")

// An Order is Hadoop's sort order for a key type, expressed as data: it turns
// each key into a sort key that orders as unsigned bytes, and back. A record
// orders by its fields, one after another. An Order is safe for concurrent use.
type Order struct {
	typ     *Type
	steps   []sortStep // a record's fields, in the order that they are compared
	grouped int        // how many steps make a group; 0 for all of them
}

type sortStep struct {
	field      int
	descending bool
}

// NewOrder returns the order of a key type.
//
// For a record, sortBy may name the fields to compare first, with a minus sign
// for descending order: "Year,-Temp". The others follow in ascending order.
// groupBy may name the leading fields of sortBy that make a group: "Year".
// For any type, a sortBy of "-" reverses the whole order.
func NewOrder(t *Type, sortBy, groupBy string) (*Order, error) {
	if !t.ordered() {
		return nil, fmt.Errorf("cannot sort by %s: %w", t, ErrUnordered)
	}
	o := &Order{typ: t}
	if sortBy == "" && groupBy == "" {
		return o, nil
	}
	if sortBy == "-" && groupBy == "" {
		o.steps = []sortStep{{field: wholeKey, descending: true}}
		return o, nil
	}
	if sortBy == "" {
		sortBy = groupBy
	}
	for name := range strings.SplitSeq(sortBy, ",") {
		name, descending := strings.CutPrefix(strings.TrimSpace(name), "-")
		i := fieldIndex(t.fields, name)
		if i < 0 || o.compares(i) {
			return nil, fmt.Errorf("cannot sort by %q: %s has no such field, or it is named twice", name, t)
		}
		o.steps = append(o.steps, sortStep{i, descending})
	}
	for i := range t.fields {
		if !o.compares(i) {
			o.steps = append(o.steps, sortStep{field: i})
		}
	}
	for name := range strings.FieldsFuncSeq(groupBy, func(r rune) bool { return r == ',' }) {
		if o.grouped == len(o.steps) || t.fields[o.steps[o.grouped].field].name != strings.TrimSpace(name) {
			return nil, fmt.Errorf("the fields to group by, %q, must lead the fields to sort by, %q", groupBy, sortBy)
		}
		o.grouped++
	}
	return o, nil
}

// wholeKey stands in a sortStep for the key itself.
const wholeKey = -1

func (o *Order) compares(field int) bool {
	return slices.ContainsFunc(o.steps, func(s sortStep) bool { return s.field == field })
}

func (t *Type) ordered() bool {
	switch t.kind {
	case opaqueKind, mapKind, arrayKind:
		return false
	case listKind:
		return t.elem.ordered()
	}
	return !slices.ContainsFunc(t.fields, func(f field) bool { return !f.typ.ordered() })
}

// Type returns the key type.
func (o *Order) Type() *Type { return o.typ }

func (o *Order) stepType(s sortStep) *Type {
	if s.field == wholeKey {
		return o.typ
	}
	return o.typ.fields[s.field].typ
}

// stepWire returns checked bytes from the step's field on.
func (o *Order) stepWire(s sortStep, wire []byte) []byte {
	for _, f := range o.typ.fields[:max(s.field, 0)] {
		_, wire = f.typ.cut(wire)
	}
	return wire
}

func (s sortStep) mask() byte {
	if s.descending {
		return 0xff
	}
	return 0
}

// AppendSortKey appends the sort key of a key in wire form.
func (o *Order) AppendSortKey(dst, wire []byte) ([]byte, error) {
	if o.typ.kind == textKind && o.steps == nil && isShortText(wire) {
		return append(dst, wire[1:]...), nil
	}
	if err := o.typ.Check(wire); err != nil {
		return dst, err
	}
	if o.steps == nil {
		dst, _ = o.typ.appendSortKey(dst, wire, true)
		return dst, nil
	}
	for _, s := range o.steps {
		start := len(dst)
		dst, _ = o.stepType(s).appendSortKey(dst, o.stepWire(s, wire), false)
		if s.descending {
			for i := start; i < len(dst); i++ {
				dst[i] = ^dst[i]
			}
		}
	}
	return dst, nil
}

// AppendWire reverses [Order.AppendSortKey], which must have made sortKey.
func (o *Order) AppendWire(dst, sortKey []byte) []byte {
	switch {
	case o.steps == nil && o.typ.kind == textKind:
		return append(AppendVLong(dst, int64(len(sortKey))), sortKey...)
	case o.steps == nil:
		dst, _ = o.typ.appendFromSortKey(dst, sortKey, 0, true)
		return dst
	}
	for field := wholeKey; field < len(o.typ.fields); field++ {
		if i := slices.IndexFunc(o.steps, func(s sortStep) bool { return s.field == field }); i >= 0 {
			s := o.steps[i]
			dst, _ = o.stepType(s).appendFromSortKey(dst, o.skip(sortKey, i), s.mask(), false)
		}
	}
	return dst
}

// skip returns a sort key without its first n steps.
func (o *Order) skip(sortKey []byte, n int) []byte {
	for _, s := range o.steps[:n] {
		sortKey = o.stepType(s).skipSortKey(sortKey, s.mask())
	}
	return sortKey
}

// Group returns the prefix of a sort key that all keys of its group share.
func (o *Order) Group(sortKey []byte) []byte {
	if o.grouped == 0 {
		return sortKey
	}
	return sortKey[:len(sortKey)-len(o.skip(sortKey, o.grouped))]
}

// Hash returns a hash that all keys of a group share: [Type.Hash] of the key,
// or of the field to group by. Several fields are folded with 31*h + hash.
func (o *Order) Hash(wire []byte) (int32, error) {
	if o.grouped == 0 {
		return o.typ.Hash(wire)
	}
	if err := o.typ.Check(wire); err != nil {
		return 0, err
	}
	var h int32
	for _, s := range o.steps[:o.grouped] {
		t := o.stepType(s)
		value, _ := t.cut(o.stepWire(s, wire))
		fieldHash, err := t.Hash(value)
		if err != nil {
			return 0, err
		}
		h = 31*h + fieldHash
	}
	return h, nil
}
