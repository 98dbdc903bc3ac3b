package compare

import (
	"context"
	"slices"
	"strings"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/shapes"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/datum"
)

// typeObjects reads a table of JSON objects with A's shapes in place of those that were guessed. A member that is missing is null.
// mayBeKeys says that the objects may stand under "key".
func (b Input) typeObjects(ctx context.Context, guessed, a *side, mayBeKeys bool) (*side, error) {
	row := &datum.Shape{Kind: datum.Record, Fields: slices.Clone(guessed.schema.Fields)}
	partitions, heading := guessed.partitions(), guessed.heading()
	isMember := func(name string) bool {
		return slices.ContainsFunc(heading.Columns, func(c table.Column) bool { return strings.EqualFold(c.Name, name) })
	}
	for i, place := range a.schema.Match(guessed.schema) {
		stated := a.schema.Fields[i]
		switch {
		case place < 0:
			row.Fields = append(row.Fields, datum.Field{Name: stated.Name, Shape: stated.Shape.OrNull()})
		case !hasPartition(partitions, stated.Name) || isMember(stated.Name):
			guessedShape := row.Fields[place].Shape
			areNumbers := datumops.IsNumber(guessedShape) && datumops.IsNumber(stated.Shape)
			if a.convertsJSON() && !areNumbers { // B may then be a copy of A's files
				guessedShape = shapes.Null
			}
			row.Fields[place].Shape = shapeOfMember(stated.Shape, guessedShape).OrNull()
		}
	}
	if heading.WholeRow { // it is then read as a pair, which the partitions follow
		row.Fields = slices.DeleteFunc(row.Fields, func(f datum.Field) bool { return hasPartition(partitions, f.Name) && !isMember(f.Name) })
	}
	value, err := writable.TypeOf(row)
	if err != nil {
		return nil, err
	}
	if mayBeKeys && heading.WholeRow {
		b.Read.Key, b.Read.Value = value, writable.NullType
		if keys, err := newSide(ctx, b.Files, b.Read); err == nil && keys.suits(ctx, a) {
			return keys, nil
		}
	}
	b.Read.Key, b.Read.Value = writable.NullType, value
	return newSide(ctx, b.Files, b.Read)
}

// convertsJSON reports whether a side is JSON whose values get the types that the user has named.
func (s *side) convertsJSON() bool {
	o := s.data.Read
	isTyped := func(c records.Selected) bool { return c.Type != nil }
	return isJSON(s.data.Schema.Format) && (o.Key != nil || o.Value != nil || slices.ContainsFunc(o.Columns, isTyped))
}

// shapeOfMember returns A's shape, but for the parts where JSON shows that B holds something else. Those are then a
// difference, and neither an error nor converted.
func shapeOfMember(stated, guessed *datum.Shape) *datum.Shape {
	isPlain := stated.Kind == datum.Int || stated.Kind == datum.Bool || stated.Kind == datum.String
	switch {
	case stated.Kind == datum.Optional:
		return shapeOfMember(stated.Elem, guessed).OrNull()
	case guessed.Kind == datum.Optional:
		return shapeOfMember(stated, guessed.Elem)
	case guessed.Kind == datum.Null:
		return stated
	case stated.Kind == datum.Int && !stated.Unsigned && guessed.Kind == datum.Int:
		return guessed
	case isPlain && stated.Kind != guessed.Kind:
		return shapes.Any
	case stated.Kind == datum.List && guessed.Kind == datum.List:
		list := *stated
		list.Elem = shapeOfMember(stated.Elem, guessed.Elem)
		return &list
	case stated.Kind == datum.Record && guessed.Kind == datum.Record:
		return shapeOfObject(stated, guessed)
	case stated.Kind == datum.Map:
		return shapeOfEntries(stated, guessed)
	}
	return stated
}

// shapeOfEntries is for a map, which JSON has as an object, or as a list of keys and values.
func shapeOfEntries(stated, guessed *datum.Shape) *datum.Shape {
	members := guessed.Fields
	if guessed.Kind == datum.List {
		isKey := func(f datum.Field) bool { return f.Name != "value" }
		members = slices.DeleteFunc(slices.Clone(guessed.Elem.Required().Fields), isKey)
	}
	entries := *stated
	for _, member := range members {
		entries.Elem = shapeOfMember(entries.Elem, member.Shape)
	}
	return &entries
}

func shapeOfObject(stated, guessed *datum.Shape) *datum.Shape {
	object := *stated
	object.Fields = slices.Clone(stated.Fields)
	for i, f := range stated.Fields {
		place := slices.IndexFunc(guessed.Fields, func(member datum.Field) bool { return member.Name == f.Name })
		if place >= 0 {
			object.Fields[i].Shape = shapeOfMember(f.Shape, guessed.Fields[place].Shape)
		}
	}
	return &object
}
