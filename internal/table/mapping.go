package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/datum"
)

// ErrSpareColumn reports a column that would be lost although nobody has said so.
var ErrSpareColumn = errors.New("would be dropped")

// A Request says how the rows of a table are to become records.
//
// By default the key is the column "key", or null, and the value is the rest. One
// column is a plain value and several are a record. A layout's fields match by name.
type Request struct {
	KeyColumns, ValueColumns []string
	// Key and Value are the types that are wanted, if any are.
	Key, Value *writable.Type
	// Union is the heading of all files, or nil for a file on its own.
	Union      *Heading
	Partitions []Partition
	// ToTable is set if the records go to a table, where any column may be null.
	ToTable bool
	// Changes is nil unless cells that do not fit may be changed.
	Changes *Changes
	// Notation serves the strings that a [Selected] converts.
	Notation datum.Notation

	// LooseKey and LooseValue mark a type that only names the columns which are wanted. Those keep
	// the shapes that their file states, and the others are not read.
	LooseKey, LooseValue bool

	maySpare bool // a layout may leave columns out
}

// Names returns those of the columns that it asks for.
func (r Request) Names() []string {
	names := slices.Concat(r.KeyColumns, r.ValueColumns)
	if r.Key != nil && len(r.KeyColumns) == 0 && !r.Key.IsNull() {
		names = append(names, "key")
	}
	for side, t := range map[string]*writable.Type{"key": r.Key, "value": r.Value} {
		if t == nil || !hasFields(t) {
			continue
		}
		names = append(names, side)
		for _, f := range t.Shape().Fields {
			names = append(names, f.Name, side+"_"+f.Name)
		}
	}
	return names
}

// A Mapping says where one file has each column of the records' table.
type Mapping struct {
	*Table
	// Picks has what is read from the file, for the columns that come from there.
	Picks []Pick
	// TakesAll is set if every column of the file is meant to be in the records.
	TakesAll bool
	// NeedsCheck is set if only its wire form tells whether a row fits the types.
	NeedsCheck bool
	// LacksPartitions is set if the value has its stored type, and so not the partitions.
	LacksPartitions bool

	// Changes is the request's.
	Changes *Changes

	origins  []origin // of each column
	declared *Heading
	// members is set for the columns of a [Selection], and has the node that each comes from.
	members  []*Node
	notation datum.Notation
}

// A Pick is a column that a file's reader must give.
type Pick struct {
	// Field has its name in the file, and the shape that it must end in.
	datum.Field
	// Own is its place in the file's heading, or -1 in one that is open.
	Own int
	// Inferred is set if neither the file nor the user has stated that shape.
	Inferred bool
}

// An origin is a pick, a partition, both or neither.
type origin struct {
	pick      int
	column    int // in the heading of all files
	partition *Partition
}

// A mapper works on all files' columns, which the partitions follow.
type mapper struct {
	Request
	nameIndex
	heading    *Heading
	partitions map[int]*Partition // by column
	ownEnd     int                // where the partitions that no file has start
}

// A mappedSide has one column, or if it spreads one for each field, which is -1 for a null.
type mappedSide struct {
	Side
	columns           []int
	isNamed, isStored bool
}

// Map applies a request to a file's heading.
func Map(own *Heading, r Request) (*Mapping, error) {
	m := &mapper{Request: r, heading: cmp.Or(own.Declared, r.Union, own), partitions: map[int]*Partition{}}
	grouped := m.heading.Grouped && len(r.KeyColumns) == 0 && (r.Key == nil || isAsStored(m.heading.Key, r.Key, r.LooseKey))
	storesValue := grouped && len(r.ValueColumns) == 0 && isAsStored(m.heading.Value, r.Value, r.LooseValue) && !r.namesWiderClass(m.heading.Value.Type)
	if storesValue {
		m.Partitions = nil
	}
	m.listColumns(own.Open)
	keyColumns, err := m.keyColumns(grouped)
	if err != nil {
		return nil, err
	}
	valueColumns, err := m.valueColumns(keyColumns)
	if err != nil {
		return nil, err
	}
	key, value := mappedSide{Side: m.heading.Key, columns: keyColumns, isStored: true}, mappedSide{Side: m.heading.Value, columns: valueColumns, isStored: true}
	var keyErr, valueErr error
	if !grouped || !isAsStored(m.heading.Key, r.Key, r.LooseKey) {
		key, keyErr = m.mapSide("key", keyColumns, r.Key, false)
	}
	if !storesValue {
		isWhole := len(r.ValueColumns) == 0 && (m.heading.WholeRow || len(m.columns) > m.ownEnd)
		value, valueErr = m.mapSide("value", valueColumns, r.Value, isWhole)
	}
	if err := cmp.Or(keyErr, valueErr); err != nil {
		return nil, err
	}
	return m.pick(own, key, value)
}

// isAsStored reports whether a side keeps its stored type, to which a wanted one then applies. Fields match by name instead.
func isAsStored(stored Side, wanted *writable.Type, isLoose bool) bool {
	t := stored.Type
	switch {
	case t == nil || !t.Traits().CanEncode || isLoose && hasFields(wanted) && !t.IsOpaque():
		return false
	case wanted == nil || wanted.Layout() == t.Layout():
		return true
	case t.Shape().Kind == datum.Optional && t.Class() == "" && !wanted.IsOpaque(): // its flag for null is in no file
		return false
	}
	return !t.IsNull() && !wanted.IsNull() && (t.Shape().Kind != datum.Record || wanted.IsOpaque())
}

// namesWiderClass reports whether the value is to be a new class, with the fields of a stored record and the partitions.
func (r Request) namesWiderClass(stored *writable.Type) bool {
	return len(r.Partitions) > 0 && r.Value != nil && r.Value.IsOpaque() && hasFields(stored) && r.Value.Class() != stored.Class()
}

// listColumns adds to the heading's columns the partitions, and the optional fields that rows may have.
func (m *mapper) listColumns(isOpen bool) {
	columns := slices.Clone(m.heading.Columns)
	for i, column := range columns {
		if column.Typing == Inferred {
			columns[i].Shape = settled(column.Shape)
		}
	}
	var partitions []Column
	for _, p := range m.Partitions {
		partitions = append(partitions, p.Column)
	}
	if (isOpen || m.heading.Open) && len(m.ValueColumns) == 0 && m.Value != nil && hasFields(m.Value) {
		known := newNameIndex(slices.Concat(columns, partitions))
		for _, f := range m.Value.Shape().Fields {
			if i, err := known.findField("value", f.Name, nil); i < 0 && err == nil && f.Shape.Kind == datum.Optional {
				columns = append(columns, Column{Name: f.Name, Shape: f.Shape})
			}
		}
	}
	m.ownEnd = len(columns)
	for i, place := range matchNames(partitions, columns) {
		if place < 0 {
			place, columns = len(columns), append(columns, partitions[i])
		}
		m.partitions[place] = &m.Partitions[i]
	}
	m.nameIndex = newNameIndex(columns)
}

func (m *mapper) keyColumns(grouped bool) (columns []int, _ error) {
	t := m.Key
	switch {
	case grouped:
		return m.findAll(m.heading.KeyColumns)
	case len(m.KeyColumns) > 0 || t != nil && t.IsNull():
		return m.findAll(m.KeyColumns)
	case t != nil && m.heading.Unnamed:
		for i := range min(len(Side{Type: t}.columns("key")), m.ownEnd) {
			columns = append(columns, i)
		}
		return columns, nil
	}
	column, err := m.find("key", nil)
	switch {
	case column >= 0 || err != nil:
		return []int{column}, err
	case t == nil:
		return nil, nil
	case !hasFields(t) && len(m.heading.KeyColumns) == 1:
		return m.findAll(m.heading.KeyColumns)
	case !hasFields(t):
		return nil, NoColumn("key", m.columns)
	}
	for _, f := range t.Shape().Fields {
		column, err := m.findField("key", f.Name, nil)
		if column < 0 {
			return nil, cmp.Or(err, NoColumn(f.Name, m.columns))
		}
		columns = append(columns, column)
	}
	return columns, nil
}

func (m *mapper) valueColumns(keyColumns []int) (columns []int, _ error) {
	if len(m.ValueColumns) > 0 {
		return m.findAll(m.ValueColumns)
	}
	for i, inKey := range m.setOf(keyColumns) {
		if !inKey {
			columns = append(columns, i)
		}
	}
	return columns, nil
}

func (m *mapper) setOf(columns []int) []bool {
	set := make([]bool, len(m.columns))
	for _, i := range columns {
		if i >= 0 {
			set[i] = true
		}
	}
	return set
}

func (m *mapper) mapSide(name string, columns []int, t *writable.Type, isWhole bool) (s mappedSide, err error) {
	s = mappedSide{Side: Side{Type: t}, columns: columns, isNamed: true}
	isLone := len(columns) == 1
	switch {
	case t == nil && len(columns) == 0, t != nil && t.IsNull():
		return mappedSide{Side: Side{Type: writable.NullType}}, nil
	case t == nil:
		return m.ownSide(columns, !isLone || isWhole)
	case either(name == "key", m.LooseKey, m.LooseValue) && (!isLone || !m.holdsWire(name, columns[0], t)):
		return m.looseSide(name, columns, t)
	case t.IsOpaque() && (len(columns) > 1 || isWhole || isLone && !m.mayBeBytes(columns[0])):
		s, err = m.ownSide(columns, true)
		if err == nil {
			s.Type = s.Type.WithClass(t.Class())
		}
	case isLone && (!t.Traits().CanEncode || m.isRaw(columns[0]) && t.Shape().Kind != datum.Bytes):
		m.ToTable = false // the type then describes those bytes
		return m.ownSide(columns, false)
	case !t.Traits().CanEncode:
		err = fmt.Errorf("%s %w, so a table cannot be loaded as that", t, causes.ErrReadOnly)
	case hasFields(t) && (!isLone || !m.isNested(name, columns[0], t)):
		s.columns, err = m.matchFields(name, columns, t)
	case !isLone:
		err = fmt.Errorf("the %s has %d columns, and %s takes one", name, len(columns), t)
	default:
		s.Column = datum.Field{Name: m.columns[columns[0]].Name, Shape: t.Shape()}
	}
	return s, err
}

// loneShape returns the shape of a column that is a whole key or value.
func (m *mapper) loneShape(column Column) *datum.Shape {
	if column.Nulls == NoNulls || column.Nulls == UnseenNulls && !m.ToTable {
		return column.Shape.Required()
	}
	return column.Shape
}

// mayBeBytes reports whether a column may hold the bytes of a whole class, as they are or as text.
func (m *mapper) mayBeBytes(i int) bool {
	kind := m.columns[i].Shape.Required().Kind
	return kind == datum.Bytes || kind == datum.String && m.columns[i].Typing != Stated
}

func (m *mapper) isRaw(i int) bool {
	column := m.columns[i]
	return column.nulls() != SomeNulls && column.Shape.Required().Kind == datum.Bytes && column.Shape.Required().Style == datum.SpacedHex
}

// ownSide gives some columns the plainest type.
func (m *mapper) ownSide(columns []int, spreads bool) (s mappedSide, err error) {
	s.columns = columns
	shape := &datum.Shape{Kind: datum.Record}
	taken := make(map[string]bool, len(columns))
	for _, i := range columns {
		column, name := m.columns[i], m.columns[i].Name
		if column.conflict != nil {
			return s, column.conflict
		}
		for copies := 2; taken[name]; copies++ {
			name = fmt.Sprint(column.Name, "_", copies)
		}
		shape.Fields, taken[name] = append(shape.Fields, datum.Field{Name: name, Shape: column.Shape}), true
	}
	if !spreads {
		shape = m.loneShape(m.columns[columns[0]])
	}
	s.Type, err = writable.TypeOf(shape)
	if err != nil {
		return s, fmt.Errorf("the columns make no record: %w", err)
	}
	if column := m.columns[columns[0]]; !spreads {
		s.Column = datum.Field{Name: column.Name, Shape: s.Type.Shape()}
		if column.Nulls == NoNulls && column.Shape.Kind == datum.Optional {
			s.Column.Shape = s.Column.Shape.OrNull()
		}
	}
	return s, nil
}

// isNested reports whether one column holds a whole record.
func (m *mapper) isNested(side string, i int, t *writable.Type) bool {
	name := Fold(m.columns[i].Name)
	isField := func(f datum.Field) bool { return name == Fold(f.Name) || name == Fold(side+f.Name) }
	isChosen := len(either(side == "key", m.KeyColumns, m.ValueColumns)) > 0
	isMeant := m.columns[i].Shape.Required().Kind != datum.String || name == side || isChosen
	return isMeant && !m.heading.Unnamed && !slices.ContainsFunc(t.Shape().Fields, isField)
}

func (m *mapper) matchFields(side string, columns []int, t *writable.Type) (matched []int, _ error) {
	fields := t.Shape().Fields
	if m.heading.Unnamed {
		if len(fields) != len(columns) {
			return nil, fmt.Errorf("the %s has %d columns, and its layout has %d fields", side, len(columns), len(fields))
		}
		return columns, nil
	}
	allowed := m.setOf(columns)
	for _, f := range fields {
		column, err := m.findField(side, f.Name, allowed)
		if taken, _ := m.findField(side, f.Name, nil); column < 0 && err == nil && taken >= 0 && m.LooseValue {
			return nil, fmt.Errorf("the column %.60q is not among those of the %s; a column goes to one side only", m.columns[taken].Name, side)
		}
		if err != nil || column < 0 && !f.Incidental && !f.Conditional {
			return nil, cmp.Or(err, NoColumn(f.Name, m.columns))
		}
		matched = append(matched, column)
	}
	isMatched := m.setOf(matched)
	for _, column := range columns {
		if !isMatched[column] && !m.maySpare && (m.Changes == nil || !m.heading.Open) { // the reader of an open row counts what it drops
			return nil, fmt.Errorf("the column %.60q is no field of the %s, so it %w", m.columns[column].Name, side, ErrSpareColumn)
		}
	}
	return matched, nil
}

// pick finds the columns of both sides in one file.
func (m *mapper) pick(own *Heading, key, value mappedSide) (*Mapping, error) {
	ownOf := slices.Repeat([]int{-1}, len(m.columns))
	for i, place := range matchNames(own.Columns, m.columns[:m.ownEnd]) {
		name := own.Columns[i].Name
		switch partition := slices.IndexFunc(m.Partitions, func(p Partition) bool { return strings.EqualFold(p.Name, name) }); {
		case place >= 0:
			ownOf[place] = i
		case own.Declared == nil:
			return nil, fmt.Errorf("it has gained the column %.60q since it was first opened", name)
		case partition >= 0:
			ownOf[m.ownEnd+partition] = i
		default:
			if err := m.Changes.allowDrop(name, fmt.Errorf("the statement has no column %.60q, so it would be dropped", name)); err != nil {
				return nil, err
			}
		}
	}
	result := &Mapping{
		Table: newTable(key.Side, value.Side), TakesAll: len(m.ValueColumns) == 0 && !m.LooseValue && (m.Value == nil || !m.Value.IsNull()), LacksPartitions: value.isStored,
		Changes: m.Changes, declared: own.Declared,
	}
	for _, side := range []mappedSide{key, value} {
		result.NeedsCheck = result.NeedsCheck || side.isNamed && !isPlain(side.Type)
		for _, column := range side.columns {
			o := origin{pick: -1, column: column, partition: m.partitions[column]}
			if column >= 0 && (ownOf[column] >= 0 || own.Open && o.partition == nil) {
				p := Pick{Field: datum.Field{Name: m.columns[column].Name, Shape: result.Fields[len(result.origins)].Shape}, Own: ownOf[column]}
				if p.Own >= 0 {
					p.Name = own.Columns[p.Own].Name
				}
				p.Inferred = !side.isNamed && !side.isStored && (p.Own < 0 || own.Columns[p.Own].Typing != Stated)
				o.pick, result.Picks = len(result.Picks), append(result.Picks, p)
			}
			result.origins = append(result.origins, o)
		}
	}
	return result, nil
}
