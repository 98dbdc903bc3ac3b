package rcfile

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/datum"
)

// A Decoder is the [table.RowDecoder] of one file or split. Another can build on it to give the cells types.
type Decoder struct {
	scanner scanner
	heading *table.Heading
	picks   []table.Pick
	maxRows int

	stored    group // all columns
	picked    group
	sliceRows int // how many of its rows go to each batch
}

// cellShape prints as text, which cells often are, and keeps any bytes.
var cellShape = writable.Named("blob").Shape()

// NewDecoder reads a file's header.
func NewDecoder(in *records.Input) (*Decoder, error) {
	d := &Decoder{heading: &table.Heading{Unnamed: true, WholeRow: true}, maxRows: math.MaxInt32}
	if err := d.scanner.start(in); err != nil {
		return nil, err
	}
	for i := range d.scanner.header.Columns {
		d.heading.Columns = append(d.heading.Columns, table.Column{Name: fmt.Sprint("c", i+1), Shape: cellShape, Nulls: table.NoNulls})
	}
	return d, nil
}

// Schema implements [records.Decoder].
func (d *Decoder) Schema() records.Schema {
	return records.Schema{
		Heading: d.heading, Codec: d.scanner.codec, Mark: string(d.scanner.header.Sync[:]),
		Hides: "a cut exactly between row groups, or a changed byte unless the codec has checksums",
	}
}

// Locate implements [records.Decoder].
func (*Decoder) Locate(at records.Place, err error) error {
	switch {
	case errors.Is(err, ErrDamaged): // it has its offset
		return err
	case at.Record == 0:
		return fmt.Errorf("the row group at offset %d: %w", at.Offset, err)
	}
	return fmt.Errorf("row %d, in the group at offset %d: %w", at.Record, at.Offset, err)
}

// Splittable implements [records.Decoder].
func (*Decoder) Splittable() (bool, error) { return true, nil }

// Close implements [records.Decoder].
func (*Decoder) Close() {}

// LimitRows implements [table.RowDecoder].
func (d *Decoder) LimitRows(rows int) { d.maxRows = rows }

// Pick implements [table.Picker]. No other column is decompressed.
func (d *Decoder) Pick(picks []table.Pick) *table.Schema {
	d.picks = picks
	fields := make([]datum.Field, len(picks))
	for i, p := range picks {
		fields[i] = datum.Field{Name: p.Name, Shape: cellShape}
	}
	return table.NewSchema(fields)
}

// Next implements [table.RowDecoder].
func (d *Decoder) Next(spare *records.Batch) (*records.Batch, error) {
	g := &d.picked
	for g.rows == 0 {
		if err := d.scanner.next(&d.stored); err == io.EOF { //nolint:errorlint // only the scanner's own mark
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		g.offset, g.rows, g.isCompressed, g.columns = d.stored.offset, d.stored.rows, d.stored.isCompressed, g.columns[:0]
		for _, p := range d.picks {
			g.columns = append(g.columns, d.stored.columns[p.Own])
		}
		if d.suitsWorker(g) {
			g.packWhole(spare)
			return spare, nil
		}
		if err := g.open(d.scanner.codec); err != nil {
			return nil, err
		}
		d.sliceRows = min(int(int64(g.rows)/(weight(g)/sliceBytes+1))+1, d.maxRows)
	}
	g.packSome(spare, min(g.rows, d.sliceRows))
	return spare, nil
}

const (
	// sliceBytes is the weight of the parts that a group is cut into, unless a worker takes it whole.
	sliceBytes = 256 << 10
	// wholeBytes is the most weight that a worker takes. Hive ends a group at 4 MiB of data.
	wholeBytes = 24 << 20
	// maxGrowth bounds weight by stored size, since a reader counts only the latter among the work in flight.
	maxGrowth = 12
)

// weight is about the memory that a group takes once it is parsed.
func weight(g *group) int64 {
	const cellBytes = 8
	return plainBytes(g.columns) + cellBytes*int64(g.rows)*int64(max(len(g.columns), 1))
}

// suitsWorker reports whether a worker should decompress a group, and can do so within bounded memory.
func (d *Decoder) suitsWorker(g *group) bool {
	var stored int64
	for i := range g.columns {
		stored += int64(len(g.columns[i].data) + len(g.columns[i].lengths))
	}
	return g.isCompressed && g.rows > 0 && g.rows/2 <= d.maxRows && weight(g) <= min(max(maxGrowth*stored, sliceBytes), wholeBytes)
}

// EachRow returns a parser that passes each row of a batch to visit, with a cell for each pick.
func (d *Decoder) EachRow(visit func(cells [][]byte, offset int64) error) table.RowParser {
	var g group
	cells := make([][]byte, len(d.picks))
	return func(src *records.Batch) (int64, error) {
		if key, row := src.Record(0); len(key) == 0 {
			cells = unpackRow(cells[:0], row)
			return src.Offset(0), visit(cells, src.Offset(0))
		}
		g.unpack(src)
		err := g.open(d.scanner.codec)
		if err != nil {
			return g.offset, &table.FileError{Err: err}
		}
		for ; g.rows > 0 && err == nil; g.rows-- {
			for i := range cells {
				cells[i] = g.columns[i].next()
			}
			err = visit(cells, g.offset)
		}
		return g.offset, err
	}
}

// NewDivider implements [table.Divider].
func (d *Decoder) NewDivider() table.Divide {
	var rows *records.Batch
	var row []byte
	divide := d.EachRow(func(cells [][]byte, offset int64) error {
		row = packRow(row[:0], cells)
		rows.Add(nil, row, offset)
		return nil
	})
	return func(dst, src *records.Batch) (int64, error) {
		rows = dst
		return divide(src)
	}
}

// Stored implements [table.Divider]. A row is a JSON array of the cells that are picked.
func (*Decoder) Stored(_, row []byte) (_, _ []byte) {
	json := []byte{'['}
	for i, cell := range unpackRow(nil, row) {
		if i > 0 {
			json = append(json, ',')
		}
		json = datum.AppendJSONString(json, cell)
	}
	return nil, append(json, ']')
}

// NewRowParser implements [table.RowDecoder].
func (d *Decoder) NewRowParser(_ *table.Mapping, rows *table.Builder) table.RowParser {
	return d.EachRow(func(cells [][]byte, offset int64) error {
		for _, cell := range cells {
			rows.Field(nil)
			rows.Bytes(cellShape, cell)
		}
		return rows.EndRow(offset, nil)
	})
}
