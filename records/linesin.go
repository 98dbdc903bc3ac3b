package records

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/row"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/internal/textlines"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/textkv"
	"github.com/seqtool/seqtool/vfs"
	"github.com/seqtool/seqtool/writable"
)

// textTypes returns the types that text is parsed as.
func (o *ReadOptions) textTypes() (key, value *writable.Type) {
	return cmp.Or(o.Key.WithoutViews(), o.IntoKey, writable.TextType), cmp.Or(o.Value.WithoutViews(), o.IntoValue, writable.TextType)
}

// allowsVerbatim reports whether nothing asks for a line to be taken apart.
func (o *ReadOptions) allowsVerbatim() bool {
	return cmp.Or(o.Key, o.Value, o.IntoKey, o.IntoValue) == nil && o.Text.Quotes != textkv.CSVQuotes && !o.namesColumns() && !o.ToTable && len(o.Columns) == 0
}

func (o *ReadOptions) namesColumns() bool { return len(o.KeyColumns)+len(o.ValueColumns) > 0 }

// A lineParser adds the record of one line, if it is one, to a batch.
type lineParser func(dst *Batch, line []byte, offset int64) error

// A lineDecoder serves every format that is made of lines. It only finds where
// they end, and leaves the rest to its parsers.
//
// In its batches a value is one row, or a run of lines with their endings. A key
// says which, and has the number of the first line.
type lineDecoder struct {
	in        *Input
	options   textkv.Options
	schema    Schema
	lines     *textlines.Reader
	newParser func() lineParser
	mostRows  int

	// joiner, if it is set, makes one row of the lines that a quote holds together.
	joiner *row.Splitter
	// watch, if it is set, sees each row in turn until it is satisfied. Otherwise the file ends with unsatisfied.
	watch       func(line []byte) (satisfied bool)
	unsatisfied func() error
	// checkUnended, if it is set, sees a last row that has no line ending. It needs a joiner.
	checkUnended func(row []byte) error

	row            []byte
	number, offset int64 // of the row
	ahead          []heldRow
	err            error
}

// A heldRow has been looked at, but not handed out.
type heldRow struct {
	text           []byte
	number, offset int64
}

const (
	oneRow     = 0
	runOfLines = 1
	undecoded  = 2 // one row that is not valid in the encoding
)

func newLineDecoder(in *Input, quotes textkv.Quotes) (*lineDecoder, error) {
	if in.Guessed {
		if err := in.Options.checkText(in.Head); err != nil {
			return nil, err
		}
	}
	firstLine, _, _ := bytes.Cut(in.Head, []byte("\n"))
	d := &lineDecoder{in: in, options: in.Options.Text, schema: Schema{IsText: true, Mark: string(firstLine)}, mostRows: pieceBytes}
	d.schema.SpellsNulls = bytes.Contains(in.Head, []byte(datumops.NullText))
	d.options.Quotes = quotes
	d.options.MaxLineBytes = cmp.Or(d.options.MaxLineBytes, in.Options.MaxRecordBytes, codec.DefaultLimit)
	d.schema.Key, d.schema.Value = in.Options.textTypes()
	for _, t := range []*writable.Type{d.schema.Key, d.schema.Value} {
		if !t.Traits().CanEncode {
			return nil, fmt.Errorf("%s %w, so text or JSON cannot be loaded as that", t, causes.ErrReadOnly)
		}
	}
	if quotes == textkv.CSVQuotes {
		d.joiner = row.NewSplitter(d.options.Separator, quotes)
	}
	var err error
	config := textlines.Config{Options: textlines.Options(d.options), KeepUndecoded: in.Options.Rejects != nil}
	if in.Split.isWhole() {
		d.lines, err = textlines.NewReader(in, config)
	} else {
		d.lines, err = textlines.NewSplitReader(in.File, in.Split.Start, in.Split.Limit(), config)
	}
	return d, err
}

// beVerbatim makes each record a null key and a Text.
func (d *lineDecoder) beVerbatim() {
	d.schema.Key, d.schema.Value, d.schema.Verbatim = writable.NullType, writable.TextType, true
}

func (d *lineDecoder) Schema() Schema { return d.schema }
func (d *lineDecoder) Splittable() (bool, error) {
	return textlines.Splittable(d.in.File, d.lines.Options())
}
func (d *lineDecoder) Close() {}

func (d *lineDecoder) LimitRows(rows int) { d.mostRows = rows }

func (d *lineDecoder) nextRow() bool {
	if len(d.ahead) == 0 {
		return d.readRow()
	}
	d.row, d.number, d.offset = d.ahead[0].text, d.ahead[0].number, d.ahead[0].offset
	d.ahead = d.ahead[1:]
	return true
}

func (d *lineDecoder) readRow() bool {
	if d.err != nil || !d.lines.Next() {
		return false
	}
	d.row, d.number, d.offset = d.lines.Line(), d.lines.Number(), d.lines.Offset()
	if d.joiner == nil {
		return true
	}
	var err error
	d.row, err = d.joiner.Join(d.lines, d.options.MaxLineBytes, codec.ErrTooLarge)
	if err == nil && d.checkUnended != nil && len(d.lines.Ending()) == 0 {
		err = d.checkUnended(d.row)
	}
	if err != nil && d.lines.Err() == nil {
		d.err = d.lines.LocateLine(d.number, err)
	}
	return err == nil
}

// lookAhead shows the file's first rows to look, whichever split is read, until that
// has seen enough. Those that it keeps are handed out later. With aside it reads the file once more instead.
func (d *lineDecoder) lookAhead(aside bool, look func(row []byte) (keep, more bool)) error {
	if aside || !d.in.Split.isWhole() {
		whole := Input{Reader: io.NewSectionReader(d.in.File, 0, math.MaxInt64), Split: Split{Last: true}, Options: d.in.Options}
		start, err := newLineDecoder(&whole, d.options.Quotes)
		if err != nil {
			return err
		}
		for more := true; more && start.readRow(); {
			_, more = look(start.row)
		}
		return cmp.Or(start.err, start.lines.Err())
	}
	for more := true; more && d.readRow(); {
		var keep bool
		keep, more = look(d.row)
		if keep && more { // the last row lasts until it is handed out
			d.row = bytes.Clone(d.row)
		}
		if keep {
			d.ahead = append(d.ahead, heldRow{d.row, d.number, d.offset})
		}
	}
	return nil
}

// canReadAgain reports whether the content is a file's own bytes, and no stream's.
func (d *lineDecoder) canReadAgain() bool {
	if d.in.File == nil {
		return false
	}
	_, err := d.in.File.ReadAt(make([]byte, 1), 0)
	return err == nil && d.in.Split.Path != vfs.Stdio
}

// findFieldSeparator goes by the file's first row that is not skipped, or where rows may be set aside, by
// the first that fits the type. cut returns the text of a row's fields.
func (d *lineDecoder) findFieldSeparator(t *writable.Type, passedOver func(row []byte) bool, cut func(row []byte) []byte) error {
	o := d.in.Options
	d.schema.FieldSeparator = fieldSeparator(o.Text.Separator, nil)
	rows, size := 0, 0
	return d.lookAhead(false, func(row []byte) (keep, more bool) {
		if passedOver(row) {
			return false, true
		}
		text := cut(row)
		separator := fieldSeparator(o.Text.Separator, text)
		fields := newSideParser(t, separator, o)
		settles := o.Rejects == nil || fields.parse(text) == nil
		if settles || rows == 0 {
			d.schema.FieldSeparator = separator
		}
		rows++
		size += len(row)
		return true, !settles && rows < sampledObjects && size < sampledBytes
	})
}

func (d *lineDecoder) Next(spare *Batch) (*Batch, error) {
	var key [9]byte
	for wasHeld := len(d.ahead) > 0; d.nextRow(); wasHeld = len(d.ahead) > 0 {
		text := d.row
		key[0] = oneRow
		switch {
		case d.watch != nil && d.watch(text):
			d.watch = nil
		case d.options.Delimiter != "":
		case d.watch == nil && d.joiner == nil && !wasHeld && d.offset > 0: // the first line's offset leaves out a byte-order mark
			key[0], text = runOfLines, d.lines.Run(min(pieceBytes, d.mostRows*(len(text)+1)))
		}
		binary.BigEndian.PutUint64(key[1:], uint64(d.number))
		if len(text) > largeBytes && spare.Len() == 0 {
			return new(seqfile.BatchOf(bytes.Clone(key[:]), text, d.offset)), nil
		}
		spare.Add(key[:], text, d.offset)
		if key[0] == runOfLines || spare.Size() >= pieceBytes || spare.Len() >= d.mostRows || len(d.ahead) == 0 && !d.lines.HasMoreAtHand() {
			break
		}
	}
	if spare.Len() > 0 {
		return spare, nil
	}
	err := cmp.Or(d.err, d.lines.Err())
	if err == nil && d.watch != nil {
		err = d.unsatisfied()
	}
	return nil, err
}

func (d *lineDecoder) NewParser() Parser {
	parse := d.newParser()
	return func(dst, src *Batch) (int64, error) {
		return d.EachLine(src, func(line []byte, offset int64) error { return parse(dst, line, offset) })
	}
}

func (d *lineDecoder) NewDivider() table.Divide {
	return func(dst, src *Batch) (int64, error) {
		return d.EachLine(src, func(line []byte, offset int64) error {
			if stored := d.lines.Undecoded(line); stored != nil {
				dst.Add([]byte{undecoded}, stored, offset)
			} else {
				dst.Add([]byte{oneRow}, line, offset)
			}
			return nil
		})
	}
}

func (d *lineDecoder) Stored(_, line []byte) (_, _ []byte) { return nil, line }

func (d *lineDecoder) EachLine(src *Batch, visit func(line []byte, offset int64) error) (int64, error) {
	for i := range src.Len() {
		key, text := src.Record(i)
		offset := src.Offset(i)
		if key[0] == undecoded {
			return offset, textkv.ErrEncoding
		}
		if key[0] == oneRow {
			if err := visit(text, offset); err != nil {
				return offset, err
			}
			continue
		}
		run := row.NewRun(text)
		for {
			line, start, ok := run.Next()
			if !ok {
				break
			}
			if err := visit(line, offset+int64(start)); err != nil {
				return offset + int64(start), err
			}
		}
	}
	return 0, nil
}

func (d *lineDecoder) Locate(at Place, err error) error {
	i := at.Batch.Len() - 1
	for i > 0 && at.Batch.Offset(i) > at.Offset {
		i--
	}
	if i < 0 { // all lines have been read
		return d.lines.Locate(err)
	}
	key, text := at.Batch.Record(i)
	before := min(max(at.Offset-at.Batch.Offset(i), 0), int64(len(text)))
	number := int64(binary.BigEndian.Uint64(key[1:])) + int64(row.CountLines(text[:before]))
	return d.lines.LocateLine(number, err)
}
