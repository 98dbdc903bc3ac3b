package records

import (
	"cmp"
	"slices"

	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/writable"
)

// A Selected is a column that is to be made from one of an input's.
type Selected struct {
	Name string
	// Type, if it is set, has the shape that the values are converted to. A null stays one.
	Type *writable.Type
	// Source is the name of a column, and then those of any members within it. The default is Name.
	Source []string
}

func (o *ReadOptions) selected() (all []table.Selected) {
	for _, column := range o.Columns {
		all = append(all, table.Selected(column))
	}
	return all
}

// beforeColumns returns the options without those that apply to the selected columns.
func (o ReadOptions) beforeColumns() *ReadOptions {
	if len(o.Columns) > 0 {
		o.IntoKey, o.IntoValue, o.KeyColumns, o.ValueColumns = nil, nil, nil, nil
		o.LooseKey, o.LooseValue = false, false
		if o.namesSelection() {
			o.Value = nil
		}
	}
	return &o
}

// namesSelection reports whether Value is a bare class. That has no fields to select from, so it names the result.
func (o *ReadOptions) namesSelection() bool {
	return o.Value != nil && o.Value.IsOpaque() && o.Value.Class() != ""
}

// afterColumns returns only those.
func (o *ReadOptions) afterColumns() ReadOptions {
	return ReadOptions{
		IntoKey: o.IntoKey, IntoValue: o.IntoValue, LooseKey: o.LooseKey, LooseValue: o.LooseValue,
		KeyColumns: o.KeyColumns, ValueColumns: o.ValueColumns, ToTable: o.ToTable,
	}
}

// emptySelection returns the records that the selected columns would make of sources of text, or nil.
func (o *ReadOptions) emptySelection() *table.Mapping {
	if len(o.Columns) == 0 {
		return nil
	}
	header := headerRow{names: table.SourceNames(o.selected())}
	slices.Sort(header.names)
	header.names = slices.Compact(header.names)
	result := o.afterColumns()
	s, err := table.Select(&table.Heading{Columns: header.columns()}, table.Request{}, o.selected(), result.request(""))
	if err != nil { // it comes again with any file that has records
		return nil
	}
	return s.Records
}

// selectColumns adds the stages for [ReadOptions.Columns].
func (r *Reader) selectColumns(union *table.Heading) error {
	o, own := r.asked, r.schema.Heading
	from := table.Request{Union: union, Partitions: o.Partitions.Of(r.in.Split.Path), Changes: o.Changes.tally(), Notation: r.in.Options.Notation}
	result := o.afterColumns()
	if own != nil {
		from.Key, result.Key = beforeOrAfter(o.Key, o.KeyColumns)
		from.Value, result.Value = beforeOrAfter(o.Value, o.ValueColumns)
	}
	if o.namesSelection() {
		from.Value, result.Value = nil, o.Value
	}
	if own != nil && (from.Key.Traits().HasView || from.Value.Traits().HasView || from.DescribesBytes(own)) {
		described := &ReadOptions{Key: from.Key, Value: from.Value, Changes: o.Changes, LeftOut: o.LeftOut, Notation: from.Notation}
		from.Key, from.Value = from.Key.WithoutViews(), from.Value.WithoutViews()
		if err := r.mapTable(from, described); err != nil {
			return err
		}
		own, from.Union, from.Key, from.Value = nil, nil, nil, nil
	}
	isTable := own != nil
	if !isTable {
		var err error
		own, err = r.rowHeading()
		if err != nil {
			return err
		}
	}
	s, err := table.Select(own, from, o.selected(), result.request(""))
	if err != nil {
		return err
	}
	if isTable {
		r.pick(s.Sources)
	} else {
		r.project(s.Sources, r.table.Select(s.Sources.Picks))
	}
	r.project(s.Columns, s.Sources.Schema)
	r.project(s.Records, s.Columns.Select(s.Records.Picks))
	if s.Records.NeedsCheck {
		r.needRecords()
	}
	r.schema.Heading = cmp.Or(r.schema.Heading, s.Heading)
	result.Changes, result.LeftOut, result.Notation = o.Changes, o.LeftOut, from.Notation
	return r.cast(&result, nil)
}

// beforeOrAfter says whether a side's type describes a table's own columns, or the selected ones that are named for that side.
func beforeOrAfter(t *writable.Type, named []string) (before, after *writable.Type) {
	if len(named) > 0 {
		return nil, t
	}
	return t, nil
}

// selectsUntyped reports whether columns are selected from an input that only its content describes.
func (o *ReadOptions) selectsUntyped() bool {
	return len(o.Columns) > 0 && o.Key == nil && o.Value == nil
}
