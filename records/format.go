// Package records reads and writes keys and values in any format.
// This prints a file as JSON Lines:
//
//	r, err := records.Open(vfs.Local{}, "part-r-00000", records.ReadOptions{})
//	...
//	w, err := records.NewWriter(os.Stdout, r.Schema().Key, r.Schema().Value, records.WriteOptions{Format: records.JSONL})
//	...
//	err = errors.Join(w.CopyFrom(r), w.Close(), r.Close())
//
// Whatever the format, a record is a key and a value in wire form, and a
// [Schema] says which types those are. So any [Reader] can feed any [Writer].
// A format is an [InputFormat], an [OutputFormat] or both, and its fields are its
// own options. Records pass between formats in batches, on all cores and in order.
// For Go values instead of wire bytes, use package seqtool.
package records

import (
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/vfs"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/datum"
)

// The formats of this package, with their default options. Do not change them.
var (
	Seq     = &SeqFormat{}
	Text    = &TextFormat{}
	Lines   = &LinesFormat{}
	JSONL   = &JSONLFormat{}
	Listing = &ListingFormat{}
	CSV     = &CSVFormat{}
	// Hex is the wire bytes in hex. It can only be written.
	Hex OutputFormat = hexFormat{}
)

// A Format is a way that a file holds records.
type Format interface{ Traits() Traits }

// Traits are what the rest of a program must know about a format.
type Traits struct {
	Name string
	// Extensions stand for the format in a file's name. They are in lower case, with a dot.
	Extensions []string
	// NeedsExtension is set if a file's name must have the first of them.
	NeedsExtension bool
	// Binary is set if a file compresses its own content. Any other is text, which is compressed whole.
	Binary bool
	// Table is set if it writes named columns.
	Table bool
	// Positional is set if a file does not store their names.
	Positional bool
	// OpensEmpty is set if it can tell the types of an empty file.
	OpensEmpty bool
	// ShowsCut is set if a reader notices that a file's last two bytes are missing.
	ShowsCut bool
	// WorkerBytes is the memory that each worker of a writer holds, if that is more than a few blocks.
	WorkerBytes int64
}

// FormatOf returns the format and the codec that a file name's extensions stand for. Either may be nil.
func FormatOf[F Format](name string, among []F) (format F, wrapper *codec.Codec) {
	wrapper = codec.ForFile(name)
	if wrapper != nil {
		name = name[:len(name)-len(wrapper.Ext())]
	}
	ext := strings.ToLower(path.Ext(name))
	for _, f := range among {
		if slices.Contains(f.Traits().Extensions, ext) {
			return f, wrapper
		}
	}
	return format, wrapper
}

// A Batch is a run of records, each with its offset in its file.
type Batch = seqfile.Batch

// An InputFormat can be read.
type InputFormat interface {
	Format
	// Recognize reports whether a file's first bytes show that it is in this format, whatever its name is.
	Recognize(head []byte) bool
	// Open returns nil for a file that turns out to be empty.
	Open(in *Input) (Decoder, error)
}

// An Input is what a format reads.
type Input struct {
	// Reader has the file's content from its start, decompressed.
	io.Reader
	// Head is the start of that content, up to 4 KiB.
	Head []byte
	// File gives random access. It is nil if the content had to be decompressed.
	File    vfs.File
	Split   Split
	Options *ReadOptions
	// Guessed is set unless the caller has named the format.
	Guessed bool
	// OfHive is set for a file of one of Hive's tables. Unless it names another writer, its times are Hive's.
	OfHive bool
	// AvroSchema is that table's, if it has one. It gives an Avro file's fields their present names and their defaults.
	AvroSchema string
}

// A Decoder reads one file or split, on one goroutine. It must be a [RecordDecoder].
// The formats of tables in this module have decoders of an internal kind instead.
type Decoder interface {
	// Schema gives the types or the heading, and what else the format knows. The [Reader] adds the rest.
	Schema() Schema
	// Locate puts the place of a record in front of an error about it.
	Locate(at Place, err error) error
	// Splittable reports whether the file can be read from the middle. Reading cannot go on afterwards.
	Splittable() (bool, error)
	Close()
}

// A RecordDecoder reads keys and values.
type RecordDecoder interface {
	Decoder
	// Next returns the next batch, or nil at the end. It may fill spare, which is empty,
	// and return that. A batch of its own need last only until the next call.
	Next(spare *Batch) (*Batch, error)
	// NewParser returns nil if the batches hold records, which fit their types.
	NewParser() Parser
}

// A Parser adds the records that a decoder's batch stands for to dst. Several
// run at once. After an error, dst holds the records that precede the given offset.
type Parser func(dst, src *Batch) (failedAt int64, _ error)

// A Place is where a record came from.
type Place struct {
	Batch  *Batch // as the decoder returned it, or a part of that
	Offset int64
	Record int64 // from 1, or 0 in a later split
}

// An OutputFormat can be written.
type OutputFormat interface {
	Format
	// Create starts a file. A side that is left out has the null type. Unless the
	// format is binary, dst does the compressing.
	Create(dst io.Writer, key, value *writable.Type, o WriteOptions) (Encoder, error)
}

// An Encoder writes one file, on one goroutine. For lines of text, see [NewLineEncoder].
type Encoder interface {
	// Write adds a record. One that is refused leaves nothing in the output.
	Write(key, value []byte) error
	// Close writes all that is buffered.
	Close() error
}

// A Schema says what a file holds.
type Schema struct {
	Path       string
	Format     InputFormat // nil for an empty file
	Key, Value *writable.Type
	Codec      *codec.Codec    // nil if nothing is compressed
	Header     *seqfile.Header // nil unless the file is a SequenceFile
	// AsStored is set if the records have the classes and the bytes that a SequenceFile holds.
	AsStored bool
	// IsText is set if the file is made of lines, whatever else its format can read.
	IsText bool
	// Verbatim is set if each value is a whole line; see [TextFormat.Verbatim].
	Verbatim bool
	// FieldSeparator is what stands between the fields of a layout in this text.
	FieldSeparator string
	// SpellsNulls is set if the start of this text has a "(null)".
	SpellsNulls bool
	// Heading is set for a table.
	Heading *table.Heading
	// KeyColumn and ValueColumn are set for a side that is one of its columns.
	KeyColumn, ValueColumn datum.Field
	// Checksummed is set if the store verifies the bytes that are read.
	Checksummed bool
	// Hides, if it is set, is all the damage that reading would not notice.
	Hides string
	// SchemaIDs are those in Confluent's frames around the keys and the values, or 0.
	SchemaIDs [2]uint32
	// Mark tells most files apart: it is a sync marker, or the first line.
	Mark string
}

// A Split is the part of a file that one task reads.
type Split struct {
	Path       string
	Start, End int64
	// Last reads on past End, since a file that is still being written is longer than its size.
	Last bool
}

// isWhole reports whether the split is all of its file.
func (s Split) isWhole() bool { return s.Start == 0 && s.Last }

// Limit returns the offset that the split reads up to.
func (s Split) Limit() int64 {
	if s.Last {
		return math.MaxInt64
	}
	return s.End
}
