package avro

import (
	"encoding/binary"

	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/records"
)

func (d *decoder) NewRowParser(m *table.Mapping, rows *table.Builder) table.RowParser {
	p := &rowParser{row: d.row, rows: rows, limit: d.blocks.limit, columns: make([][]int, len(d.row.parts))}
	for i, pick := range m.Picks {
		p.columns[pick.Own] = append(p.columns[pick.Own], i)
	}
	return p.parse
}

// A rowParser adds runs of rows to a builder.
type rowParser struct {
	valueDecoder
	row     *node
	columns [][]int // that each field goes to
	rows    *table.Builder
	limit   int
}

func (p *rowParser) parse(src *records.Batch) (failedAt int64, _ error) {
	count, run := src.Record(0)
	offset := src.Offset(0)
	p.reset(run, p.limit)
	for left := binary.LittleEndian.Uint64(count); left > 0; left-- {
		start := p.at
		err := p.parseRow()
		if err == nil && left == 1 && p.left() > 0 {
			err = spareBytes(p.left())
		}
		if err := p.rows.EndRow(offset, err); err != nil {
			if cutRows(run[start:], p.row, left, func([]byte) {}) != nil {
				err = &table.FileError{Err: err}
			}
			return offset, err
		}
	}
	return 0, nil
}

// cutRows passes each row of a run to visit. It fails if the run is not just that many rows.
func cutRows(run []byte, row *node, count uint64, visit func(row []byte)) error {
	c := cursor{data: run}
	for ; count > 0; count-- {
		start := c.at
		c.skip(row)
		if c.err != nil {
			return c.err
		}
		if count == 1 && c.left() > 0 {
			return spareBytes(c.left())
		}
		visit(run[start:c.at])
	}
	return nil
}

// oneRow is the key of a run that has one.
var oneRow = binary.LittleEndian.AppendUint64(nil, 1)

func (d *decoder) NewDivider() table.Divide {
	return func(dst, src *records.Batch) (int64, error) {
		count, run := src.Record(0)
		offset := src.Offset(0)
		return offset, cutRows(run, d.row, binary.LittleEndian.Uint64(count), func(row []byte) { dst.Add(oneRow, row, offset) })
	}
}

func (d *decoder) Stored(_, row []byte) (_, _ []byte) { return nil, row }

func (p *rowParser) parseRow() error {
	for i, field := range p.row.parts {
		start := p.at
		if len(p.columns[i]) == 0 {
			p.skip(field)
		}
		for _, column := range p.columns[i] {
			p.at = start
			p.rows.Column(column)
			p.send(p.rows, field)
			if p.err != nil {
				break
			}
		}
		if p.err != nil {
			return &table.ColumnError{Name: p.row.shape.Fields[i].Name, Err: p.err}
		}
	}
	return nil
}
