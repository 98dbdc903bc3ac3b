// Package writable handles Hadoop's Writable classes without Java: their wire
// form, hashCode, sort order, text form and a lossless JSON form.
//
//	coder, err := writable.For[Employee]() // a plain struct
//	wire, err := coder.Append(nil, &Employee{7369, "SMITH"})
//
//	layout, err := writable.ParseType("{empno:int,ename:utf}") // the same bytes, with no Go type
//	json, err := layout.AppendJSON(nil, wire)                  // {"empno":7369,"ename":"SMITH"}
//
// A [Type] is a class, the [datum.Shape] of its values, and the [Encoding] of their
// bytes. Its methods work on wire bytes. A class that no [Catalog] knows is
// opaque: it passes through as bytes, until a layout describes it; see [ParseType].
// A [Coder] maps a Go type, which may be a plain struct, onto a Type.
//
// Integers on the wire are big-endian. A vint is Hadoop's own variable-length
// integer; see [AppendVLong].
package writable

import (
	"strings"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/writable/datum"
)

// A Type describes how one class is serialized. It is immutable.
type Type struct {
	class     string
	layout    string
	encoding  Encoding
	encodable Encodable // nil if the encoding is not
	shape     *datum.Shape
	sorter    sorter // nil if the order is unknown
	width     int
	fast      fastPath

	// carries, if set, reports whether a value with this error is carried as opaque bytes.
	carries func(error) bool

	hasMessages bool
	watcher     datumops.Watcher // of those; may be nil

	known bool
	base  *Type // the class's own type, if this one only adds layouts of what it holds

	viewing *viewing // nil unless it has a view
	rules   *datumops.ViewRules
	style   datumops.TextStyle

	// A Go type's own HashCode and AppendText, if it has them.
	hash func(wire []byte) (int32, error)
	text func(dst, wire []byte) ([]byte, error)
}

// A fastPath marks the commonest types, whose simplest values skip the events.
type fastPath uint8

const (
	noFastPath fastPath = iota
	fastInt
	fastText
	fastOpaque
)

// variable is the width of a type whose values differ in size.
const variable = -1

// NewType returns a type that layouts spell as name. The class may be empty.
func NewType(class, name string, e Encoding) *Type {
	_, isMessage := e.(messageEncoding)
	encodable, _ := e.(Encodable)
	return &Type{class: class, layout: name, encoding: e, encodable: encodable, shape: e.Shape(), sorter: sorterOf(e), width: variable, hasMessages: isMessage}
}

// Class returns the Java class name. It is empty for a layout that names none.
func (t *Type) Class() string { return t.class }

// WithClass returns a type with t's wire form and another class name.
func (t *Type) WithClass(class string) *Type {
	renamed := *t
	renamed.class = class
	return &renamed
}

// Shape says what the values are made of.
func (t *Type) Shape() *datum.Shape { return t.shape }

// IsOpaque reports whether nothing is known of the wire form.
func (t *Type) IsOpaque() bool { return t.fast == fastOpaque }

// IsNull reports whether t is NullWritable.
func (t *Type) IsNull() bool { return t.shape.Kind == datum.Null }

// Equal reports whether t and u have the same class and layout.
func (t *Type) Equal(u *Type) bool { return t == u || t.class == u.class && t.layout == u.layout }

// Layout spells the wire form without the class name, for [ParseType]:
// "int", or "{empno:int,ename:utf}".
func (t *Type) Layout() string { return t.layout }

// String names the type for messages: its class, its layout, or both.
func (t *Type) String() string {
	class, layout := strings.TrimPrefix(t.class, ioPackage), t.briefLayout()
	switch {
	case t.class == "":
		return layout
	case layout == t.class:
		return class
	case layout[0] == '{':
		return t.class + layout
	case strings.ContainsAny(layout, "(["):
		return class + " as " + layout
	}
	return class
}

// Hash returns Java's hashCode of a value. Nothing tells the hashCode of a
// custom class, so unless its Go type has a HashCode method it gets a stable
// hash of its wire bytes, which will differ from Java's.
func (t *Type) Hash(wire []byte) (int32, error) {
	if err := t.Check(wire); err != nil {
		return 0, err
	}
	return t.hashChecked(wire)
}

func (t *Type) hashChecked(wire []byte) (int32, error) {
	if t.hash != nil {
		return t.hash(wire)
	}
	if hasher, ok := t.encoding.(Hasher); ok {
		return hasher.Hash(wire), nil
	}
	return hashBytes(wire), nil
}

// hashBytes is WritableComparator.hashBytes.
func hashBytes(b []byte) int32 {
	h := int32(1)
	for _, c := range b {
		h = 31*h + int32(int8(c))
	}
	return h
}
