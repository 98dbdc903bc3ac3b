package records

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/seqmark"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/textkv"
	"github.com/seqtool/seqtool/vfs"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/datum"
)

// ReadOptions say how inputs are read. The zero value works.
type ReadOptions struct {
	// Format is that of every file. If it is nil, each file gets the one of Formats
	// that recognises its content, or else its name, or else the last one.
	Format InputFormat
	// Formats is Seq, JSONL and Text by default.
	Formats []InputFormat

	// Key and Value are types that a user has named; see [writable.Type.As]. Text and JSON are parsed as them.
	Key, Value *writable.Type
	// IntoKey and IntoValue are the types of Go values, which apply after those; see [writable.Type.Into].
	IntoKey, IntoValue *writable.Type
	// LooseKey and LooseValue say that the Go value is set by name, from whatever type the data has.
	// The Go type then only describes bytes and text that have no type of their own. Without one, the value takes anything.
	LooseKey, LooseValue bool
	// Catalog knows classes beyond Hadoop's own.
	Catalog *writable.Catalog
	// Like is the header of another SequenceFile, whose layouts serve a file that stores none for the same classes.
	Like *seqfile.Header

	// KeyColumns and ValueColumns name the columns of a table.
	KeyColumns, ValueColumns []string
	// AllowPairs reads a file that is no table as keys and values, where those names would be an error.
	AllowPairs bool
	// Columns, if there are any, replace those of any input. Key and Value still describe the input, and the
	// other options apply to the result. So do Key and Value, for a table whose KeyColumns or ValueColumns are named.
	Columns []Selected
	// Notation says how numbers and dates are typed in CSV and JSON. Unless it is zero, it applies to other text too.
	Notation datum.Notation
	// Union is the heading of all the files that are read together, or nil for one on its own.
	Union *table.Heading
	// Partitions is nil unless directories add columns to a table.
	Partitions *Partitions
	// ToTable says that the records go to a table. Any records then get the partitions.
	ToTable bool
	// Changes, if it is set, makes the reading of tables lenient.
	Changes *Changes
	// LeftOut, if it is set, is told of each column that hbase(...) does not name: once or more, and from any goroutine.
	LeftOut func(column string)
	// Dropped, if it is set, counts the fields of protobuf messages that are left out because they are reserved.
	Dropped *Changes
	// Rejects, if it is set, is given each record that cannot be decoded or that [Writer.CopyFrom] cannot write, and
	// reading goes on unless it fails. It is called in order, on the goroutine that takes the records. Damage is still an error.
	Rejects func(Reject) error

	// Text applies to every format that is made of lines.
	Text textkv.Options
	// These are as in [seqfile.ReaderOptions]. MaxRecordBytes limits lines too.
	Concurrency, MaxRecordBytes int
	Unchecked                   bool
}

func (o *ReadOptions) formats() []InputFormat {
	if len(o.Formats) == 0 {
		return []InputFormat{Seq, JSONL, Text}
	}
	return o.Formats
}

// WithTextAs returns options that read all text in one format, unless a format is named or columns are selected.
func (o ReadOptions) WithTextAs(format InputFormat) ReadOptions {
	if len(o.Columns) > 0 {
		return o
	}
	isText := func(f InputFormat) bool { return !f.Traits().Binary }
	o.Formats = append(slices.DeleteFunc(slices.Clone(o.formats()), isText), format)
	return o
}

// Open reads a whole file. An empty one has no records.
func Open(fsys vfs.FS, path string, o ReadOptions) (*Reader, error) {
	return OpenSplit(context.Background(), fsys, Split{Path: path, Last: true}, o)
}

// OpenSplit reads a part of a file; see [Reader.Splittable].
func OpenSplit(ctx context.Context, fsys vfs.FS, split Split, o ReadOptions) (*Reader, error) {
	r, err := Survey(ctx, fsys, split, o)
	if err != nil {
		return nil, err
	}
	if err := r.Settle(o.Union); err != nil {
		_ = r.Close()
		return nil, err
	}
	return r, nil
}

// Survey is the first half of [OpenSplit], which tells a file's [Reader.Heading]. [Reader.Settle] is the second.
func Survey(ctx context.Context, fsys vfs.FS, split Split, o ReadOptions) (*Reader, error) {
	file, err := fsys.Open(ctx, split.Path)
	if err != nil {
		return nil, err
	}
	given := o
	var last []table.Partition
	if o.Partitions != nil && o.Partitions.Last {
		last, o.Partitions = o.Partitions.Of(split.Path), nil
	}
	r := &Reader{file: file, asked: &o, last: last, in: Input{File: file, Split: split, Options: o.beforeColumns(), Guessed: o.Format == nil}}
	r.openWhole = func() (*Reader, error) {
		whole := given
		whole.Concurrency, whole.Changes, whole.Dropped = 1, (*Changes)(o.Changes.tally().Apart()), nil
		return OpenSplit(ctx, fsys, Split{Path: split.Path, Last: true}, whole)
	}
	if err := r.open(); err != nil {
		_ = r.Close()
		return nil, r.inFile(err)
	}
	r.schema.Checksummed = file.Checksummed()
	return r, nil
}

// EmptySchema returns what an empty file holds: no records, of the types that text would be parsed as.
func EmptySchema(o ReadOptions) Schema {
	if m := o.emptySelection(); m != nil {
		return Schema{Key: m.Key.Type, KeyColumn: m.Key.Column, Value: m.Value.Type, ValueColumn: m.Value.Column}
	}
	o.Key, o.Value = plainOrSame(o.Key), plainOrSame(o.Value)
	key, value := o.textTypes()
	return Schema{Key: key, Value: value}
}

func (r *Reader) open() error {
	format, wrapper, err := r.detect()
	if err != nil {
		return err
	}
	if named := r.in.Options.Format; named != nil && named.Traits().OpensEmpty {
		format = named
	}
	if format != nil {
		r.decoder, err = format.Open(&r.in)
	}
	if err != nil {
		r.decoder = nil
		return err
	}
	if r.decoder == nil {
		r.schema, r.ended = EmptySchema(*r.asked), true
		r.schema.Path, r.schema.Codec = r.in.Split.Path, wrapper
		return nil
	}
	r.schema = r.decoder.Schema()
	r.schema.Path, r.schema.Format = r.in.Split.Path, format
	r.schema.Codec = cmp.Or(r.schema.Codec, wrapper)
	if r.schema.Heading != nil {
		return nil
	}
	return r.startRecords(r.decoder.(RecordDecoder))
}

// detect finds the input's content, its compression and its format, which is nil if there is no content.
func (r *Reader) detect() (format InputFormat, wrapper *codec.Codec, err error) {
	in, name := &r.in, r.in.Split.Path
	formats := in.Options.formats()
	named, wrapper := FormatOf(name, formats)
	in.Head, in.Reader, err = peek(r.file, formats)
	if err != nil {
		return nil, nil, err
	}
	if byMagic := codec.ForContent(in.Head); byMagic != nil {
		wrapper = byMagic
		inner, _ := FormatOf(strings.TrimSuffix(name, path.Ext(name)), formats) // as in "rows.jsonl.sz"
		named = cmp.Or(named, inner)
	}
	if len(in.Head) == 0 || seqmark.HasMagic(in.Head) || recognize(in.Head, formats) != nil {
		wrapper = nil // as in Hive's "000000_0.snappy"
	}
	if wrapper != nil {
		r.unwrapped, in.File = wrapper.NewConcurrentReader(in.Reader, in.Options.Concurrency), nil
		in.Head, in.Reader, err = peek(r.unwrapped, formats)
	}
	if err != nil || len(in.Head) == 0 {
		return nil, wrapper, err
	}
	return cmp.Or(in.Options.Format, recognize(in.Head, formats), named, formats[len(formats)-1]), wrapper, nil
}

func recognize(head []byte, formats []InputFormat) InputFormat {
	for _, f := range formats {
		if f.Recognize(head) {
			return f
		}
	}
	return nil
}

// peek returns the first bytes of src, and a reader of all its bytes. It takes up
// to headBytes, but from a slow pipe it waits only for a header or a whole line.
func peek(src io.Reader, formats []InputFormat) (head []byte, all io.Reader, err error) {
	buffered := bufio.NewReaderSize(src, headBytes)
	for err == nil && !tellsFormat(head, formats) {
		_, err = buffered.Peek(len(head) + 1)
		head, _ = buffered.Peek(buffered.Buffered())
	}
	head = bytes.Clone(head)
	switch {
	case errors.Is(err, io.EOF):
		return head, bytes.NewReader(head), nil
	case err != nil && len(head) > codec.MagicBytes: // it comes again after the records that precede it
		return head, buffered, nil
	}
	return head, buffered, err
}

func tellsFormat(head []byte, formats []InputFormat) bool {
	if len(head) < codec.MagicBytes {
		return false
	}
	return len(head) == headBytes || bytes.IndexByte(head, '\n') >= 0 || recognize(head, formats) != nil
}
