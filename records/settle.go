package records

import (
	"cmp"
	"fmt"

	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/writable"
)

func (o *ReadOptions) request(path string) table.Request {
	return table.Request{
		KeyColumns: o.KeyColumns, ValueColumns: o.ValueColumns,
		Key: cmp.Or(o.Key.WithoutViews(), o.IntoKey), Value: cmp.Or(o.Value.WithoutViews(), o.IntoValue),
		Partitions: o.Partitions.Of(path), ToTable: o.ToTable, Changes: o.Changes.tally(),
		LooseKey: o.LooseKey && o.Key == nil && o.IntoKey != nil, LooseValue: o.LooseValue && o.Value == nil && o.IntoValue != nil,
	}
}

// startRecords adds the stages that give a file of records its types.
func (r *Reader) startRecords(d RecordDecoder) error {
	o, s := r.in.Options, &r.schema
	if o.namesColumns() && !o.AllowPairs {
		return fmt.Errorf("it is read as %s, which %w", s.Format.Traits().Name, causes.ErrNotTable)
	}
	r.flow = flow{key: table.Side{Type: s.Key}, value: table.Side{Type: s.Value}, keepsBytes: s.Header != nil}
	if d.NewParser() != nil {
		r.divide()
		r.add(parseRecords(d.NewParser))
	}
	if o.Rejects != nil {
		r.limitRows(ledgerRows)
	}
	hasView := o.Key.Traits().HasView || o.Value.Traits().HasView
	if err := r.cast(o, s.Header); err != nil {
		return err
	}
	s.Key, s.Value = r.key.Type, r.value.Type
	if s.Header == nil || o.Text.Encoding == "" || hasView {
		return nil
	}
	return r.recode(o.Text.Encoding)
}

// Heading returns the columns of a file that [Survey] has opened: a table's own, or else those that its records make.
func (r *Reader) Heading() (*table.Heading, error) {
	if r.schema.Heading != nil {
		return r.schema.Heading, nil
	}
	t, err := r.newTable()
	if err != nil {
		return nil, r.inFile(err)
	}
	return t.Heading()
}

// Settle makes a reader that [Survey] has opened ready. union is the heading of all files, or nil for one on its own.
func (r *Reader) Settle(union *table.Heading) error {
	if r.decoder == nil {
		return nil
	}
	err := r.settle(union)
	if err == nil && len(r.last) > 0 {
		err = r.reshape(nil, r.last)
	}
	if err != nil {
		return r.inFile(err)
	}
	s := &r.schema
	s.SchemaIDs = [2]uint32{r.framings[0].id, r.framings[1].id}
	if r.keepsBytes {
		key, value := s.Header.Types()
		s.AsStored = standsFor(r.key.Type, key) && standsFor(r.value.Type, value)
	}
	s.Key, s.KeyColumn = r.key.Type, r.key.Column
	s.Value, s.ValueColumn = r.value.Type, r.value.Column
	return nil
}

// standsFor reports whether a type has a stored one's class, and does not drop its layout.
func standsFor(t, stored *writable.Type) bool {
	isPlainer := t.IsOpaque() || t.Equal(stored.Carrier())
	return t.Equal(stored) || t.Class() == stored.Class() && !isPlainer
}

func (r *Reader) settle(union *table.Heading) error {
	o := r.in.Options
	if union != nil && len(union.Columns) == 0 && !o.namesColumns() {
		union = nil
	}
	// JSON Lines with no object is whatever the other files are.
	if d, ok := r.decoder.(*objectDecoder); ok && len(d.members) == 0 && !o.namesColumns() && (union == nil || !isTable(union.Columns)) {
		r.decoder, r.schema.Heading = d.lineDecoder, nil
		if err := r.startRecords(d.lineDecoder); err != nil {
			return err
		}
	}
	if len(o.Columns) > 0 {
		return r.selectColumns(union)
	}
	request := o.request(r.in.Split.Path)
	request.Union = union
	if r.schema.Heading == nil {
		if r.looksBeyondValue(union) {
			return r.pickFromRecords(request)
		}
		if !o.ToTable || o.IntoValue != nil {
			request.Partitions = nil
		}
		return r.reshape(union, request.Partitions)
	}
	if o.Partitions != nil && o.Partitions.OnlyFields {
		request.Partitions = o.Partitions.fieldsOf(r.in.Split.Path, r.schema.Heading, o.Value)
	}
	return r.mapTable(request, o)
}

// mapTable adds the stages that make records of a table's rows, and cast those to the types of some options.
func (r *Reader) mapTable(request table.Request, o *ReadOptions) error {
	m, err := table.Map(r.schema.Heading, request)
	if err != nil {
		return err
	}
	r.pick(m)
	if m.NeedsCheck {
		r.needRecords()
	}
	if err := r.cast(o, nil); err != nil || !m.LacksPartitions || o.IntoValue != nil {
		return err
	}
	return r.reshape(nil, request.Partitions)
}

// pick adds the stages that give a table's file the columns of a mapping.
func (r *Reader) pick(m *table.Mapping) {
	picked := m.Picked()
	if d, hasOwnShapes := r.decoder.(table.Picker); hasOwnShapes {
		picked = d.Pick(m.Picks)
	}
	if d, hasRows := r.decoder.(table.RowDecoder); hasRows {
		r.divide()
		r.add(parseRows(d, m, picked))
		r.limitRows(max(pieceCells/max(len(picked.Leaves), 1), 1))
	}
	r.project(m, picked)
}

// limitRows bounds the rows of a piece.
func (r *Reader) limitRows(rows int) {
	if r.in.Options.Rejects != nil {
		rows = min(rows, ledgerRows)
	}
	r.pieceRows = rows
	if d, fillsBatches := r.decoder.(interface{ LimitRows(int) }); fillsBatches {
		d.LimitRows(rows)
	}
}

// rowHeading makes rows of the records, and returns their heading.
func (r *Reader) rowHeading() (*table.Heading, error) {
	if err := r.needRows(); err != nil {
		return nil, err
	}
	return r.table.Heading()
}

// reshape gives records the columns of all files, and partitions. Their types are then the plainest that hold those.
func (r *Reader) reshape(union *table.Heading, partitions []table.Partition) error {
	differs := union != nil && (union.Key.Type == nil || union.Value.Type == nil)
	isWritable := r.key.Type.Traits().CanEncode && r.value.Type.Traits().CanEncode
	if !differs && len(partitions) == 0 && (r.table == nil || isWritable) {
		return nil
	}
	own, err := r.rowHeading()
	if err != nil {
		return err
	}
	all := *cmp.Or(union, own)
	if len(partitions) > 0 {
		all.Value = table.Side{}
	}
	m, err := table.Map(own, table.Request{Union: &all, Partitions: partitions, ToTable: true})
	if err != nil {
		return err
	}
	r.project(m, r.table.Select(m.Picks))
	return nil
}
