package datumops

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/seqtool/seqtool/internal/jsonwalk"
	"github.com/seqtool/seqtool/internal/shapes"
	"github.com/seqtool/seqtool/writable/datum"
)

const (
	// An object whose members all come and go is a map, if it has had more than this many.
	mostLooseMembers = 64
	deepestStruct    = 20
)

// wideWhole holds the integers that a long does not.
var wideWhole, _ = NewDecimal(38, 0)

// InferJSON returns the shape that some valid JSON values have together, as a column of JSON Lines
// would. A part that was only ever null has the null shape.
func InferJSON(values [][]byte) *datum.Shape {
	var shape *datum.Shape
	for _, value := range values {
		shape = uniteJSON(shape, shapeOfJSON(bytes.TrimSpace(value), 0))
	}
	return cmp.Or(shape, shapes.Null)
}

// WidenByJSON returns a shape that holds a valid value too. It may change s, which is nil or what it returned before.
func WidenByJSON(s *datum.Shape, value []byte) *datum.Shape {
	if s != nil && covers(s, value) {
		return s
	}
	return uniteJSON(s, shapeOfJSON(value, 0))
}

// shapeOfJSON takes a valid value.
func shapeOfJSON(value []byte, depth int) *datum.Shape {
	switch first := value[0]; {
	case first == '"':
		return shapes.Text
	case first == 't' || first == 'f':
		return shapes.Bool
	case first == 'n':
		return shapes.Null
	case first != '{' && first != '[':
		return shapeOfNumber(value)
	case depth == deepestStruct:
		return shapes.Any
	case first == '[':
		var items *datum.Shape
		_ = jsonwalk.Array(value, func(item []byte) error {
			items = uniteJSON(items, shapeOfJSON(item, depth+1))
			return nil
		})
		return &datum.Shape{Kind: datum.List, Name: "list", Elem: cmp.Or(items, shapes.Null)}
	}
	object := &datum.Shape{Kind: datum.Record, Name: "object"}
	_ = jsonwalk.Object(value, func(name, member []byte) error {
		object.Fields = append(object.Fields, datum.Field{Name: string(name), Shape: shapeOfJSON(member, depth+1)})
		return nil
	})
	if slices.ContainsFunc(object.Fields, func(f datum.Field) bool { return f.Name == "" }) {
		return shapes.Any
	}
	return object
}

// covers reports whether a valid value surely adds nothing to a shape. That is much less work than to unite the two.
func covers(s *datum.Shape, value []byte) bool {
	all, count := true, 0
	switch whole := s.Required(); value[0] {
	case 'n':
		return s.Kind == datum.Optional || s.Kind == datum.Null
	case '[':
		_ = jsonwalk.Array(value, func(item []byte) error {
			all = all && whole.Kind == datum.List && covers(whole.Elem, item)
			count++
			return nil
		})
		return all && (count > 0 || whole.Kind == datum.List && covers(whole.Elem, []byte("null")))
	case '{':
		_ = jsonwalk.Object(value, func(name, member []byte) error {
			all = all && count < len(whole.Fields) && whole.Fields[count].Name == string(name) && covers(whole.Fields[count].Shape, member)
			count++
			return nil
		})
		return all && whole.Kind == datum.Record && count == len(whole.Fields) && count <= mostLooseMembers
	default:
		return shapeOfJSON(value, 0) == whole
	}
}

func shapeOfNumber(value []byte) *datum.Shape {
	if !jsonwalk.LooksWhole(value) {
		return shapes.Double
	}
	if _, err := ParseInt(shapes.Long, value); err == nil {
		return shapes.Long
	}
	if _, err := ParseDecimal(wideWhole, value); err == nil {
		return wideWhole
	}
	return shapes.Any
}

// uniteJSON makes JSON of whatever has no steady shape. The first may be nil.
func uniteJSON(a, b *datum.Shape) *datum.Shape {
	if a == nil || a == b {
		return b
	}
	united, _ := Unite(a, b)
	return withoutMaps(united)
}

func withoutMaps(s *datum.Shape) *datum.Shape {
	switch {
	case s == nil || s.IsScalar() || !IsFixed(s):
		return s
	case len(s.Fields) > mostLooseMembers && isLoose(s):
		return shapes.Any
	}
	s.Elem = withoutMaps(s.Elem) // the survey has made every shape that has parts
	for i, f := range s.Fields {
		s.Fields[i].Shape = withoutMaps(f.Shape)
	}
	return s
}

// isLoose reports whether a record has had no member all the time.
func isLoose(record *datum.Shape) bool {
	return !slices.ContainsFunc(record.Fields, func(f datum.Field) bool { return f.Shape.OrNull() != f.Shape })
}

// IsOpen reports whether later values may well show more of a shape.
func IsOpen(s *datum.Shape) bool {
	partIsOpen := func(f datum.Field) bool { return IsOpen(f.Shape) }
	return s != nil && (s.Kind == datum.Null || s.Kind == datum.Record && isLoose(s) || IsOpen(s.Elem) || slices.ContainsFunc(s.Fields, partIsOpen))
}
