package table

import "github.com/seqtool/seqtool/seqfile"

// A RowDecoder is a records.Decoder that reads a table whose rows are parsed one by one.
type RowDecoder interface {
	// Next is as for a records.RecordDecoder.
	Next(spare *seqfile.Batch) (*seqfile.Batch, error)
	// LimitRows asks for about that many rows at most in a batch that Next fills.
	LimitRows(rows int)
	// NewRowParser returns a parser that adds a mapping's picks to a builder.
	NewRowParser(m *Mapping, rows *Builder) RowParser
}

// A RowParser is a records.Parser for rows.
type RowParser func(src *seqfile.Batch) (failedAt int64, _ error)

// A Divider is a records.Decoder that rejects can be taken from one by one. Any other must have one record in each entry of its batches.
type Divider interface {
	// NewDivider returns a function that gives each record an entry, which the decoder's own parser takes as a batch.
	// It fails only on damage. It is nil if the batches are like that already.
	NewDivider() Divide
	// Stored returns what a records.Reject shows of such an entry.
	Stored(key, value []byte) (_, _ []byte)
}

// Divide is a records.Parser that leaves the records as they are stored.
type Divide func(dst, src *seqfile.Batch) (failedAt int64, _ error)

// Lines is the records.Decoder of a text, or of a SequenceFile whose values are lines, for the decoder of a table to build on.
type Lines interface {
	Divider
	LimitRows(rows int)
	// EachLine passes each line of one of the decoder's batches to visit.
	EachLine(src *seqfile.Batch, visit func(line []byte, offset int64) error) (failedAt int64, _ error)
}

// LineParser returns a parser that passes each line of a decoder's batch to visit.
func LineParser(d Lines, visit func(line []byte, offset int64) error) RowParser {
	return func(src *seqfile.Batch) (int64, error) { return d.EachLine(src, visit) }
}

// A Picker gives columns in its file's own shapes, which the reader converts. A [RowDecoder] may be one.
type Picker interface {
	// Pick says which columns are read, and returns the schema that they come in.
	Pick(picks []Pick) *Schema
}

// A ColumnDecoder is a records.Decoder that reads a table that is stored by column.
type ColumnDecoder interface {
	Picker
	// NextColumns fills a batch, or reports the end.
	NextColumns(dst *Batch) (more bool, _ error)
}

// A ColumnEncoder is a records.Encoder that also takes whole batches of columns.
type ColumnEncoder interface {
	// Table has the schema of the batches.
	Table() *Table
	// Check returns the number of rows before the first that must be refused, and why. Several run at once.
	Check(b *Batch) (rows int, _ error)
	// WriteColumns adds rows that have been checked.
	WriteColumns(b *Batch) error
}

// A Drainer is a records.Encoder that can tell how large its file is. One that buffers much must be one, for records.NewCutWriter.
type Drainer interface {
	// Drain ends the current block, writes what it can, and returns the size of what it still holds.
	Drain() (held int64, _ error)
}

// A BatchPrinter appends what it makes of some rows. It serves one goroutine, and may be given the same rows again.
type BatchPrinter func(dst []byte, rows *Batch) ([]byte, error)

// A Maker makes a T of each record, on one goroutine. The destination holds an earlier T.
type Maker[T any] struct {
	FromWire func(dst *T, key, value []byte) error
	// FromRows, if it is set, serves a table instead. It returns why some rows have failed, by their places.
	FromRows func(dst []T, t *Table, rows *Batch) map[int]error
}
