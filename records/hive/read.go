package hive

import (
	"errors"
	"fmt"

	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/charset"
	"github.com/seqtool/seqtool/internal/seqmark"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/writable"
)

// Input reads the rows of a table as records: by default a null key, and a record of
// the columns. A missing column is null, as in Hive, and so is an empty cell that is no
// string. Where Hive would change or drop a cell, this fails, unless [records.ReadOptions.Changes] is set.
type Input struct {
	Table *Table
	// Rows is [records.Seq] or [records.Lines], or nil for whichever a file is, which may also be an RCFile.
	Rows records.InputFormat
	// Others are the formats whose files name their own columns, such as Parquet. Those are matched to the table's by name.
	Others []records.InputFormat
}

// Traits implements [records.Format].
func (*Input) Traits() records.Traits {
	return records.Traits{Name: "hive", Binary: true, Table: true, OpensEmpty: true}
}

// Recognize implements [records.InputFormat].
func (*Input) Recognize(head []byte) bool {
	return records.Seq.Recognize(head) || seqmark.IsRCFile(head)
}

// Open implements [records.InputFormat].
func (f *Input) Open(in *records.Input) (records.Decoder, error) {
	if f.isRCFile(in.Head) {
		return f.Table.openRCFile(in)
	}
	for _, other := range f.Others {
		if f.Rows == nil && other.Recognize(in.Head) {
			return f.openNamed(other, in)
		}
	}
	if f.Table.columns == nil {
		return nil, errors.New("the statement has no columns, and this file does not name its own")
	}
	inner := *in
	o := records.ReadOptions{Text: in.Options.Text, Rejects: in.Options.Rejects, Concurrency: in.Options.Concurrency, MaxRecordBytes: in.Options.MaxRecordBytes}
	inner.Options = &o
	d := &decoder{table: f.Table, serDe: f.Table.serDeFor(textFile, lazySimple)}
	format := records.InputFormat(records.Lines)
	if len(in.Head) > 0 && (f.Rows == records.Seq || f.Rows == nil && f.Recognize(in.Head)) {
		format, d.serDe = records.Seq, f.Table.serDeFor(sequenceFile, lazySimple)
	} else {
		o.Key, o.Text.Separator = writable.NullType, string(f.Table.separators[:1])
		f.Table.DescribeText(&o.Text)
	}
	d.newCharset = f.Table.rowCharset(o.Text.Encoding, format == records.Seq)
	lines, err := f.Table.openRows(format, &inner)
	if err != nil {
		return nil, err
	}
	d.lineDecoder = lines.(lineDecoder)
	if err := d.check(); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// heading returns that of a file which has just the table's columns.
func (t *Table) heading() *table.Heading {
	declared := &table.Heading{Columns: tableColumns(t.columns), WholeRow: true}
	return &table.Heading{Columns: declared.Columns, WholeRow: true, Declared: declared}
}

type decoder struct {
	serDe *serDe
	lineDecoder
	table      *Table
	newCharset func() (*charset.Decoder, error) // nil unless each row must be decoded
}

func (d *decoder) check() (err error) {
	s := d.lineDecoder.Schema()
	switch value := s.Value.Carrier(); {
	case d.serDe == lazyBinary && !value.Equal(writable.BytesType):
		return fmt.Errorf("LazyBinarySerDe stores BytesWritables in SequenceFiles, and these rows are %s", value)
	case !value.Equal(writable.BytesType) && !value.Equal(writable.TextType):
		return fmt.Errorf("Hive's rows are Text, and these values are %s", value) //nolint:staticcheck // a name
	case d.newCharset != nil:
		_, err = d.newCharset()
	}
	return err
}

func (d *decoder) Schema() records.Schema {
	s := d.lineDecoder.Schema()
	s.Heading = d.table.heading()
	return s
}

func (d *decoder) Locate(at records.Place, err error) error {
	if d.table.serDe != nil && d.serDe != d.table.serDe {
		err = fmt.Errorf("%w; this file is read with LazySimpleSerDe, since it is not in the format that the table is STORED AS", err)
	}
	return causes.HiveRowError{Err: d.lineDecoder.Locate(at, err)}
}

func (d *decoder) NewRowParser(m *table.Mapping, rows *table.Builder) table.RowParser {
	r := d.serDe.newRow(d.table, m.Changes)
	var legacy *charset.Decoder
	var decoded []byte
	if d.newCharset != nil {
		legacy, _ = d.newCharset() // it has been tried
	}
	if binary, isBinary := r.(*lazyBinaryRow); isBinary { // only its strings are text
		binary.legacy, legacy = legacy, nil
	}
	add := func(offset int64) error { return rows.AddRow(m, r, offset) }
	if cut, isCut := r.(textRow); isCut {
		texts := d.table.texts(m)
		add = func(offset int64) error { return rows.AddTexts(m, r, texts, cut.texts(), offset) }
	}
	if object, isJSON := r.(*jsonRow); isJSON {
		add = object.newAdder(m, d.table.texts(m), rows)
	}
	return table.LineParser(d, func(line []byte, offset int64) (err error) {
		if legacy != nil {
			decoded, err = decodeRow(legacy, decoded[:0], line, m.Changes)
			line = decoded
		}
		if err == nil {
			err = r.reset(line)
		}
		switch {
		case err == nil:
			return add(offset)
		case errors.Is(err, errNoRow):
			return nil
		}
		return err
	})
}
