package records

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/row"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/textkv"
	"github.com/seqtool/seqtool/writable/datum"
)

// Recognize implements [InputFormat].
func (*CSVFormat) Recognize([]byte) bool { return false }

// Open implements [InputFormat]. The header settles the separator, unless the options or a line such as "sep=;" do.
func (f *CSVFormat) Open(in *Input) (Decoder, error) {
	if in.Split.Start > 0 {
		return nil, errors.New("a CSV file cannot be read from the middle")
	}
	lines, header, err := openAtHeader(in, f.Header)
	if header == nil || err != nil {
		return nil, err
	}
	if f.Header != NoHeader && lines.lines.Undecoded(header.text) != nil {
		return nil, lines.lines.LocateLine(header.number, textkv.ErrEncoding)
	}
	d := &csvDecoder{lineDecoder: lines, format: f, separator: header.separator, isUsed: make([]bool, len(header.names))}
	d.joiner, d.checkUnended = row.NewSplitter(d.separator, textkv.CSVQuotes), d.checkWhole
	if f.Header == NoHeader {
		d.ahead = append(d.ahead, header.heldRow)
		clear(header.names)
	}
	for i, name := range header.names {
		d.isUsed[i] = name != "" || f.Header == NoHeader
	}
	if slices.Contains(d.isUsed, false) {
		err = d.findUnnamed()
	}
	if mark := &in.Options.Notation.Mark; err == nil && d.separator == ";" && *mark == datum.UsualMark {
		*mark, err = d.findMark() // these are the file's own options, which later stages go by too
	}
	if f.Header == UsualHeader && header.asked == 0 && header.filled() == 1 && header.names[0] != "" && slices.Contains(d.isUsed[1:], true) {
		return nil, lines.lines.LocateLine(header.number, causes.ErrTitle)
	}
	columns := header.columns()
	table.FillNames(columns, func(c *table.Column) *string { return &c.Name })
	d.schema.Heading = &table.Heading{Unnamed: f.Header == NoHeader}
	for i, column := range columns {
		if f.KeepNulls {
			column.Nulls = table.SomeNulls
		}
		if d.isUsed[i] {
			d.schema.Heading.Columns, d.cellOf = append(d.schema.Heading.Columns, column), append(d.cellOf, i)
		}
	}
	return d, err
}

type csvDecoder struct {
	*lineDecoder
	format    *CSVFormat
	separator string
	isUsed    []bool // for each cell of the header, whether it starts a column
	cellOf    []int  // for each column
}

// findUnnamed keeps the columns with no name that the first rows have values in. Spreadsheets leave empty ones.
func (d *csvDecoder) findUnnamed() error {
	return d.lookAhead(false, func(line []byte) (keep, more bool) {
		cells := cutNames(line, d.separator)
		for i, cell := range cells[:min(len(cells), len(d.isUsed))] {
			d.isUsed[i] = d.isUsed[i] || cell != ""
		}
		return true, len(d.ahead) < sampledObjects && d.offset < sampledBytes && slices.Contains(d.isUsed, false)
	})
}

// checkWhole is for a last row without a line ending, which is cut if it is short.
func (d *csvDecoder) checkWhole(line []byte) error {
	cells := len(cutNames(line, d.separator))
	if isBlank(line) || !slices.Contains(d.isUsed[min(cells, len(d.isUsed)):], true) {
		return nil
	}
	return fmt.Errorf("the file seems to be cut: its last row has %d of %d cells, and no line ending", cells, len(d.isUsed))
}

func (d *csvDecoder) NewRowParser(m *table.Mapping, rows *table.Builder) table.RowParser {
	r := &csvRow{csvDecoder: d, takesAll: m.TakesAll, changes: m.Changes, cutter: row.Cells{Separator: d.separator}}
	r.text.Notation, r.json.Notation = &d.in.Options.Notation, &d.in.Options.Notation
	// Another file has made numbers or instants of these, and their digits must keep their meaning.
	numbers := slices.DeleteFunc(slices.Clone(m.Picks), func(p table.Pick) bool {
		return !p.Inferred || !datumops.IsNumber(p.Shape) && !p.Shape.Required().Instant
	})
	texts := d.texts(m)
	return table.LineParser(d, func(line []byte, offset int64) error {
		isEmpty, err := r.cut(line)
		mayBeNulls := len(r.cells) > 1 || len(d.isUsed) == 1
		if isEmpty && mayBeNulls && d.format.Skipped != nil {
			d.format.Skipped.Store(true)
		}
		if isEmpty || err != nil { // spreadsheets leave such rows
			return err
		}
		for _, p := range numbers {
			if err := r.checkDigits(p); err != nil {
				return &table.ColumnError{Name: p.Name, Err: err}
			}
		}
		return rows.AddTexts(m, r, texts, r.cells, offset)
	})
}

// texts says which picks of a mapping are read as any plain text is. An apostrophe may guard a formula.
func (d *csvDecoder) texts(m *table.Mapping) *table.Texts {
	texts := &table.Texts{CellOf: make([]int, len(m.Picks)), Odd: '\''}
	for i, p := range m.Picks {
		texts.CellOf[i] = -1
		if hasPlainText(p.Shape.Required(), &d.in.Options.Notation) {
			texts.CellOf[i] = d.cellOf[p.Own]
		}
	}
	return texts
}

// hasPlainText reports whether a notation leaves the plain spelling of a shape its usual meaning.
func hasPlainText(s *datum.Shape, n *datum.Notation) bool {
	if s.Kind == datum.Float || s.Kind == datum.Decimal {
		return n.Mark == datum.UsualMark || n.Mark == datum.PointMark
	}
	return s.IsScalar() && (!s.IsTime() || n.Dates == nil)
}

func (r *csvRow) checkDigits(p table.Pick) error {
	if r.cellOf[p.Own] >= len(r.cells) {
		return nil
	}
	text := bytes.TrimSpace(r.cells[r.cellOf[p.Own]])
	if p.Shape.Required().Instant {
		if len(text) == 0 || len(bytes.TrimLeft(text[1:], "0123456789")) > 0 || r.in.Options.Notation.Dates != nil {
			return nil
		}
		return fmt.Errorf("%w: it is an instant in another, and nothing says what %.60s counts", table.ErrConflict, text)
	}
	losesZero := len(text) > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9'
	if !losesZero && (p.Shape.Required().Kind != datum.Float || !datumops.IsRounded(text)) {
		return nil
	}
	return fmt.Errorf("%w: it is a number in another, and %.60s would lose digits as one", table.ErrConflict, text)
}

type csvRow struct {
	*csvDecoder
	takesAll bool
	changes  *table.Changes

	cutter row.Cells
	cells  [][]byte
	quoted []bool // for each cell, unless the line has no quote
	copies []byte
	text   datumops.TextSource
	json   datumops.JSONSource
}

func (r *csvRow) cut(line []byte) (isEmpty bool, _ error) {
	r.cells, r.quoted = r.cells[:0], r.quoted[:0]
	if len(r.separator) == 1 && bytes.IndexByte(line, '"') < 0 {
		r.cells = row.Split(r.cells, line, r.separator[0])
	} else if err := r.cutQuoted(line); err != nil {
		return false, err
	}
	if spare := r.spareCell(); spare != nil {
		return false, r.changes.Allow("", spare)
	}
	isFilled := func(text []byte) bool { return !isBlank(text) }
	return !slices.ContainsFunc(r.cells, isFilled) && !slices.Contains(r.quoted, true), nil
}

func (r *csvRow) cutQuoted(line []byte) error {
	r.copies = r.copies[:0]
	r.cutter.Reset(line)
	for r.cutter.More() {
		text, quoted, err := r.cutter.Next()
		if err != nil {
			return err
		}
		if quoted && bytes.IndexByte(text, '"') >= 0 { // any other is a view of the line
			r.copies = append(slices.Grow(r.copies, len(line)-len(r.copies)), text...)
			text = r.copies[len(r.copies)-len(text):]
		}
		r.cells, r.quoted = append(r.cells, text), append(r.quoted, quoted)
	}
	return nil
}

// spareCell reports the first value that has no column.
func (r *csvRow) spareCell() error {
	for i, text := range r.cells {
		isPast := i >= len(r.isUsed)
		switch {
		case !isPast && (r.isUsed[i] || !r.takesAll), isBlank(text):
		case isPast && r.format.Header == NoHeader:
			return fmt.Errorf("cell %d, %.40q, is past the %d of the first row; end that row with a separator for each missing cell", i+1, text, len(r.isUsed))
		default:
			return fmt.Errorf("cell %d, %.40q, %w", i+1, text, causes.ErrSpareCell)
		}
	}
	return nil
}

func (r *csvRow) Cell(_ int, p *table.Pick) (datum.Source, error) {
	var text []byte
	i := r.cellOf[p.Own]
	if i < len(r.cells) {
		text = r.cells[i]
	}
	quoted := i < len(r.quoted) && r.quoted[i]
	shape := p.Shape.Required()
	isText := datumops.MayBeEmpty(shape)
	switch {
	case isText && len(text) == 0 && !quoted && p.Shape.Kind == datum.Optional, !isText && isBlank(text):
		return nil, nil
	case !shape.IsScalar():
		r.json.Reset(text)
		return &r.json, nil
	case !r.format.KeepFormulas && len(text) > 0 && text[0] == '\'' && isFormula(text):
		text = text[1:]
		count(r.format.Unguarded)
	}
	r.text.Reset(text)
	return &r.text, nil
}
