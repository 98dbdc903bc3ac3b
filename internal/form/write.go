package form

import (
	"cmp"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/seqtool/seqtool/internal/console"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/records/parquet"
)

// parquetHeapBytes keeps a conversion to or from Parquet within 256 MiB. Without
// it, the garbage collector lets the heap grow to twice what is in use.
const parquetHeapBytes = 200 << 20

// parquetWorkers returns how many workers read for a Parquet output, or write for a
// Parquet input. They keep up with it, and more would pass the 256 MiB.
func parquetWorkers() int { return min(runtime.GOMAXPROCS(0), 8) }

// WriteRecords opens a writer for the length of a call.
func WriteRecords(dst io.Writer, schema records.Schema, o records.WriteOptions, write func(*records.Writer) error) error {
	if console.IsTerminal(dst) {
		o.Format = forTerminal(o.Format, schema)
	}
	_, readsParquet := schema.Format.(*parquet.Format)
	_, writesParquet := o.Format.(*parquet.Format)
	if readsParquet || writesParquet {
		debug.SetMemoryLimit(min(parquetHeapBytes, debug.SetMemoryLimit(-1)))
	}
	if readsParquet && o.Concurrency == 0 {
		o.Concurrency = parquetWorkers()
	}
	w, err := records.NewWriter(dst, schema.Key, schema.Value, o)
	if err != nil {
		return err
	}
	return cmp.Or(write(w), w.Close())
}

// forTerminal returns a format that shows control characters escaped.
func forTerminal(format records.OutputFormat, schema records.Schema) records.OutputFormat {
	escape := console.Escape
	if schema.Verbatim {
		escape = console.EscapeLine
	}
	switch format := format.(type) {
	case *records.TextFormat:
		return &records.ListingFormat{Separator: format.Separator, Escape: escape}
	case *records.ListingFormat:
		return &records.ListingFormat{Separator: format.Separator, Escape: escape}
	case *records.JSONLFormat:
		return &records.JSONLFormat{Escape: escape}
	case *records.CSVFormat:
		escaped := *format
		escaped.Escape = console.EscapeLine
		return &escaped
	}
	return format
}
