package table

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/writable/datum"
)

// A Projector turns batches of a mapping's picks into batches of its table, on one goroutine.
// It converts the columns whose shapes differ, and adds the partitions and the columns that the file lacks.
type Projector struct {
	mapping *Mapping
	from    *Schema
	// declaring, if it is set, first gives the picks the shapes of a statement, with its conversions.
	declaring   *Projector
	conversions []Conversion   // for each column, or nil
	members     []memberReader // for each column of a selection
	// made has the columns that cannot just be passed on, and madeFor their places in the table.
	made    Batch
	schema  *Schema
	madeFor []int

	view    Batch // shares its vectors
	builder Builder
	source  Source
	value   datumops.Value
	texts   [2]datumops.TextSink

	// For ProjectRest. The offsets of the rows are then their places in its batch.
	setAside        func(row int, why error) bool
	dropped         []int
	numbered        Batch
	places, offsets []int64
	kept, agreeing  Batch
}

// A Conversion sends the next value of a file's column to a sink, in the shape that a statement declares.
// It serves one goroutine. After an error, drop what the sink got.
type Conversion func(dst datum.Sink, src *Source) error

// NewProjector takes the schema in which the picks come.
func (m *Mapping) NewProjector(from *Schema) *Projector {
	if m.members != nil {
		return m.newMemberProjector(from)
	}
	if m.declared == nil || m.declared.Convert == nil {
		return m.newProjector(from, make([]Conversion, len(m.Fields)))
	}
	fields, conversions := slices.Clone(from.Fields), make([]Conversion, len(from.Fields))
	declared := &Mapping{}
	for _, o := range m.origins {
		if o.pick < 0 {
			continue
		}
		declared.origins = append(declared.origins, origin{pick: o.pick})
		if o.column >= len(m.declared.Columns) { // a partition
			continue
		}
		if convert := m.declared.Convert(o.column, from.Columns[o.pick], m.Changes); convert != nil {
			column := m.declared.Columns[o.column]
			conversions[o.pick], fields[o.pick] = convert, datum.Field{Name: column.Name, Shape: column.Shape}
		}
	}
	declared.Table = &Table{Schema: NewSchema(fields)}
	p := m.newProjector(declared.Schema, make([]Conversion, len(m.Fields)))
	p.declaring = declared.newProjector(from, conversions)
	return p
}

func (m *Mapping) newProjector(from *Schema, conversions []Conversion) *Projector {
	p := &Projector{mapping: m, from: from, conversions: conversions, view: Batch{Schema: m.Schema, Vectors: make([]Vector, len(m.Leaves))}}
	var fields []datum.Field
	for i, o := range m.origins {
		if o.pick < 0 || conversions[i] != nil || !sharesVectors(from.Columns[o.pick], m.Columns[i]) {
			fields, p.madeFor = append(fields, m.Fields[i]), append(p.madeFor, i)
		}
	}
	p.schema = NewSchema(fields)
	return p
}

// Project returns a batch that lasts as long as src does, and until the next call. After an
// error it has the rows that precede the one which failed.
func (p *Projector) Project(src *Batch) (*Batch, error) {
	if p.declaring == nil {
		return p.project(src)
	}
	declared, laterErr := p.declaring.project(src)
	rows, err := p.project(declared)
	return rows, cmp.Or(err, laterErr)
}

// ProjectRest is Project without the rows that fail and that setAside takes.
func (p *Projector) ProjectRest(src *Batch, setAside func(row int, why error) bool) (*Batch, error) {
	for len(p.places) < src.Len() {
		p.places = append(p.places, int64(len(p.places)))
	}
	p.numbered = Batch{Schema: src.Schema, Vectors: src.Vectors, Offsets: p.places[:src.Len()]}
	p.setAside = setAside
	if p.declaring != nil {
		p.declaring.setAside = setAside
	}
	rows, err := p.Project(&p.numbered)
	p.offsets = p.offsets[:0]
	for _, row := range rows.Offsets {
		p.offsets = append(p.offsets, src.Offsets[row])
	}
	p.numbered = Batch{Schema: rows.Schema, Vectors: rows.Vectors, Offsets: p.offsets}
	return &p.numbered, err
}

// drop reports whether a row that has failed is set aside.
func (p *Projector) drop(b *Batch, row int, why error) bool {
	if p.setAside == nil || !p.setAside(int(b.Offsets[row]), why) {
		return false
	}
	p.dropped = append(p.dropped, row)
	p.source.Seek(row + 1)
	return true
}

// withoutDropped returns a batch, or a copy of it that lacks the rows which were set aside since the last call.
func (p *Projector) withoutDropped(b, spare *Batch) *Batch {
	if len(p.dropped) == 0 {
		return b
	}
	spare.CopyWithout(b, p.dropped)
	p.dropped = p.dropped[:0]
	return spare
}

func (p *Projector) project(src *Batch) (_ *Batch, err error) {
	rows := src.Len()
	if len(p.madeFor) > 0 {
		err = p.makeColumns(src)
		src, rows = p.withoutDropped(src, &p.kept), p.made.Len()
	}
	made := 0
	for i, column := range p.mapping.Columns {
		vectors := p.view.Vectors[column.First:column.End]
		if made < len(p.madeFor) && p.madeFor[made] == i {
			copy(vectors, p.made.Vectors[p.schema.Columns[made].First:])
			made++
		} else {
			copy(vectors, src.Vectors[p.from.Columns[p.mapping.origins[i].pick].First:])
		}
	}
	p.view.Offsets = src.Offsets
	for i, o := range p.mapping.origins {
		if o.pick >= 0 && o.partition != nil {
			if agreeing, why := p.checkPartition(p.mapping.Columns[i], o.partition, rows); why != nil {
				rows, err = agreeing, why
			}
		}
	}
	if rows < src.Len() {
		p.view.Truncate(rows)
	}
	p.dropped = slices.DeleteFunc(p.dropped, func(row int) bool { return row >= rows })
	slices.Sort(p.dropped)
	p.dropped = slices.Compact(p.dropped)
	return p.withoutDropped(&p.view, &p.agreeing), err
}

func (p *Projector) makeColumns(src *Batch) error {
	b := &p.builder
	b.Reset(&p.made, p.schema)
	p.source.Reset(src)
	for i := range p.members {
		p.members[i].reset()
	}
	for row, offset := range src.Offsets {
		for _, i := range p.madeFor {
			b.Field(nil)
			var err error
			switch o, shape := p.mapping.origins[i], p.mapping.Columns[i].Shape; {
			case p.members != nil:
				p.addMember(i, row)
			case p.conversions[i] != nil:
				err = p.conversions[i](b, &p.source)
			case o.pick >= 0 && p.source.Enter(p.from.Columns[o.pick]):
				err = datumops.Copy(b, &p.source, shape)
			case o.pick < 0 && o.partition != nil:
				p.addPartition(o.partition, shape)
			default:
				b.Null()
			}
			if err != nil {
				b.refuse(err)
			}
			if b.err != nil && p.mapping.origins[i].pick < 0 { // every row has this value
				b.err = &FileError{b.err}
			}
			if b.err != nil {
				break
			}
		}
		if err := b.EndRow(offset, p.source.Err()); err != nil && !p.drop(src, row, cmp.Or(p.source.Err(), err)) {
			return err
		}
	}
	return nil
}

func (p *Projector) addPartition(partition *Partition, shape *datum.Shape) {
	if partition.Value == nil {
		p.builder.Null()
		return
	}
	p.value.Sink().String(partition.Value)
	p.builder.copyCell(p.value.Source(), shape, p.mapping.Changes)
}

func (p *Projector) sendPartition(sink datum.Sink, partition *Partition, shape *datum.Shape) error {
	if partition.Value == nil {
		sink.Null()
		return nil
	}
	p.value.Sink().String(partition.Value)
	return datumops.Copy(sink, p.value.Source(), shape)
}

// checkPartition is for a column that the file has too. It returns how many of the first rows agree with the directory.
func (p *Projector) checkPartition(column *Node, partition *Partition, rows int) (int, error) {
	named, held := &p.texts[0], &p.texts[1]
	named.Reset(named.Out[:0], datumops.TextStyle{})
	if err := p.sendPartition(named, partition, column.Shape); err != nil {
		return 0, &FileError{&ColumnError{column.Name, err}}
	}
	p.source.Reset(&p.view)
	for row := range rows {
		held.Reset(held.Out[:0], datumops.TextStyle{})
		err := p.source.SendFlat(column, held)
		// Hive has one directory for null and "", and a template names bytes by their hex.
		agrees := bytes.Equal(held.Out, named.Out) || bytes.Equal(held.Out, partition.Value) || isPadded(partition.Value, held.Out)
		if err == nil && !agrees {
			err = fmt.Errorf("it holds %.60q, and the name of its directory says %.60q", held.Out, named.Out)
		}
		if err != nil && !p.drop(&p.view, row, &ColumnError{column.Name, err}) {
			return row, &ColumnError{column.Name, err}
		}
	}
	return rows, nil
}

// isPadded reports whether a name is some digits with zeros in front, as in hour=03.
func isPadded(name, digits []byte) bool {
	zeros, endsSo := bytes.CutSuffix(name, digits)
	return endsSo && len(digits) > 0 && len(bytes.Trim(zeros, "0")) == 0 && len(bytes.Trim(digits, "0123456789")) == 0
}
