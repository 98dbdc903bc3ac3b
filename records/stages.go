package records

import (
	"cmp"
	"slices"

	"github.com/seqtool/seqtool/internal/charset"
	"github.com/seqtool/seqtool/internal/shapes"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/writable/datum"
)

// A stage stands between a decoder and whoever takes the records. It returns its step for one
// goroutine, which replaces a piece's records or rows, and stops the piece at the first that fails.
type stage func() step

type step func(p *piece)

// A flow is the stages of a reader, and what a piece holds after them.
type flow struct {
	stages     []stage
	key, value table.Side
	// table is set if the piece holds rows, and not records in wire form.
	table *table.Table
	// keepsBytes is set while no stage has changed any record.
	keepsBytes bool
	// namesRows is set if each record is a row of HBase, which must be another than the one before it.
	namesRows bool
	// casting is the latest such stage, or nil.
	casting *casting
}

func (f *flow) add(s stage) { f.stages = append(f.stages, s) }

// needRecords adds a stage that makes wire bytes, unless the piece has them.
func (f *flow) needRecords() {
	if f.table != nil {
		f.add(toRecords(f.table))
		f.table = nil
	}
}

// needRows is the reverse.
func (f *flow) needRows() (err error) {
	if f.table == nil {
		f.table, err = f.newTable()
		f.addRows(f.table)
		f.keepsBytes = false
	}
	return err
}

// newTable gives records with two null sides the null column "value", so that they still are rows.
func (f *flow) newTable() (*table.Table, error) {
	value := f.value
	if f.key.Type.IsNull() && value.Type.IsNull() && value.Column.Name == "" && f.key.Column.Name == "" {
		value.Column = datum.Field{Name: "value", Shape: shapes.Null}
	}
	return table.New(f.key, value)
}

func toRecords(t *table.Table) stage {
	return func() step {
		encoder := t.NewEncoder()
		var made Batch
		return func(p *piece) {
			made.Reset()
			encoder.Reset(p.rows)
			for i, offset := range p.rows.Offsets {
				key, value, err := encoder.Next()
				if len(value) > largeBytes && p.rows.Len() == 1 {
					p.records, p.rows = seqfile.BatchOf(key, value, offset), nil
					return
				}
				if err == nil {
					made.Add(key, value, offset)
					continue
				}
				if !p.refuse(i, offset, err) {
					break
				}
				encoder.Seek(i + 1)
			}
			p.records, p.rows = made, nil
		}
	}
}

// addRows adds the stage that makes records the rows of a table.
func (f *flow) addRows(t *table.Table) {
	taken, key, value := f.takeChecks(t.Key.Type, t.Value.Type)
	f.add(func() step {
		var made table.Batch
		var builder table.Builder
		decode := t.WithTypes(key, value).NewDecoder(&builder, false)
		return func(p *piece) {
			builder.Reset(&made, t.Schema)
			for i := range p.records.Len() {
				offset := p.records.Offset(i)
				err := builder.EndRow(offset, decode(p.records.Record(i)))
				if err != nil && !p.refuse(i, offset, cmp.Or(taken.misfit(p, i), err)) {
					break
				}
			}
			p.rows = &made
		}
	})
}

func parseRecords(newParser func() Parser) stage {
	return func() step {
		parse := newParser()
		var made Batch
		return func(p *piece) {
			made.Reset()
			p.parseEach(func(src *Batch) (int64, error) { return parse(&made, src) }, made.Len)
			p.records = made
		}
	}
}

func parseRows(d table.RowDecoder, m *table.Mapping, picked *table.Schema) stage {
	return func() step {
		var made table.Batch
		var builder table.Builder
		parse := d.NewRowParser(m, &builder)
		return func(p *piece) {
			builder.Reset(&made, picked)
			p.parseEach(parse, made.Len)
			p.rows = &made
		}
	}
}

// project makes the rows, whose columns are a mapping's picks, those of its table.
func (f *flow) project(m *table.Mapping, picked *table.Schema) {
	f.key, f.value, f.table = m.Key, m.Value, m.Table
	f.add(func() step {
		projector := m.NewProjector(picked)
		return func(p *piece) {
			var rows *table.Batch
			var err error
			if p.ledger.isOpen {
				rows, err = projector.ProjectRest(p.rows, p.ledger.setAside)
			} else {
				rows, err = projector.Project(p.rows)
			}
			if err != nil {
				failed := p.ledger.amongGiven(rows.Len())
				p.refuse(failed, p.rows.Offsets[failed], err)
			}
			p.rows = rows
		}
	})
}

// recode decodes the strings that Hadoop's Text holds from a legacy encoding.
func (f *flow) recode(encoding string) error {
	if f.key.Type.IsNull() && f.value.Type.IsNull() {
		return nil
	}
	t, err := table.New(f.key, f.value)
	if err != nil {
		return err
	}
	leaves := slices.DeleteFunc(slices.Clone(t.Leaves), func(leaf *table.Node) bool {
		side := f.value
		if t.KeyColumns > 0 && leaf.First < t.Columns[t.KeyColumns-1].End {
			side = f.key
		}
		return side.Type.Traits().IsKnown || leaf.Shape.Name != "text" && leaf.Shape.Name != "chars"
	})
	if _, err := charset.NewDecoder(encoding); err != nil || len(leaves) == 0 {
		return err
	}
	err = f.needRows()
	f.add(func() step {
		decoder, _ := charset.NewDecoder(encoding) // it has been tried
		made := make([]table.Vector, len(leaves))
		var kept table.Batch
		return func(p *piece) {
			for i, leaf := range leaves {
				v, out := &p.rows.Vectors[leaf.First], &made[i]
				out.Reset(leaf)
				row, next := -1, table.Position{} // the latest row that failed, and the start of the one after it
				for value := range v.End().Value {
					var err error
					out.Data, err = decoder.Append(out.Data, v.Bytes(value))
					out.Bounds = append(out.Bounds, uint32(len(out.Data)))
					for err != nil && next.Value <= value {
						row, next = row+1, leaf.SkipRows(v, next, 1)
					}
					if err != nil && !p.refuseRow(row, &table.ColumnError{Name: t.ColumnOf(leaf).Name, Err: err}) {
						break
					}
				}
				out.Bounds = out.Bounds[:len(v.Bounds)]
				v.Data, out.Data, v.Bounds, out.Bounds = out.Data, v.Data, out.Bounds, v.Bounds
			}
			p.dropFailedRows(&kept)
		}
	})
	return err
}
