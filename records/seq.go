package records

import (
	"cmp"
	"fmt"
	"io"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/seqmark"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/writable"
)

// SeqFormat is the SequenceFile.
type SeqFormat struct {
	// Options apply to writing. Those that are unset come from the [WriteOptions].
	Options seqfile.WriterOptions
	// Recompress keeps [Writer.CopyFrom] from copying compressed blocks as they are.
	Recompress bool
}

// Traits implements [Format].
func (*SeqFormat) Traits() Traits {
	return Traits{Name: "seq", Extensions: []string{".seq"}, Binary: true, ShowsCut: true}
}

// Recognize implements [InputFormat].
func (*SeqFormat) Recognize(head []byte) bool { return seqmark.HasMagic(head) || hasDamagedMagic(head) }

// Open implements [InputFormat].
func (*SeqFormat) Open(in *Input) (_ Decoder, err error) {
	o := in.Options
	options := seqfile.ReaderOptions{
		Concurrency: o.Concurrency, MaxRecordBytes: o.MaxRecordBytes, Unchecked: o.Unchecked || o.overridesHeader(),
	}
	d := &seqDecoder{}
	if in.Split.isWhole() {
		d.raw, err = seqfile.NewRawReader(in, options)
	} else {
		d.raw, err = seqfile.NewSplitReader(in.File, in.Split.Start, in.Split.Limit(), options)
	}
	if err != nil {
		return nil, err
	}
	header := d.raw.Header()
	d.schema = Schema{Header: &header, Mark: string(header.Sync[:])}
	if header.Compression != seqfile.None {
		d.schema.Codec, _ = codec.Lookup(header.CodecClass) // the reader has found it
	}
	d.schema.Key, d.schema.Value = header.TypesIn(o.Catalog)
	if o.Like != nil {
		key, value := o.Like.TypesIn(o.Catalog)
		d.schema.Key = borrowLayout(d.schema.Key, key, o.Catalog)
		d.schema.Value = borrowLayout(d.schema.Value, value, o.Catalog)
	}
	var keyErr, valueErr error
	if o.Key == nil && (o.IntoKey == nil || o.IntoKey.IsOpaque() || o.LooseKey && !o.IntoKey.IsNull()) {
		d.schema.Key, keyErr = o.Catalog.Describe(d.schema.Key)
	}
	if o.Value == nil && (o.IntoValue == nil || o.IntoValue.IsOpaque() || o.LooseValue && !o.IntoValue.IsNull()) {
		d.schema.Value, valueErr = o.Catalog.Describe(d.schema.Value)
	}
	if err := cmp.Or(keyErr, valueErr); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// borrowLayout returns another file's type for a class that this file stores no layout for.
func borrowLayout(own, other *writable.Type, catalog *writable.Catalog) *writable.Type {
	if own.Class() == other.Class() && own.Equal(catalog.Lookup(own.Class())) {
		return other
	}
	return own
}

type seqDecoder struct {
	raw    *seqfile.RawReader
	schema Schema
}

func (d *seqDecoder) Schema() Schema            { return d.schema }
func (d *seqDecoder) NewParser() Parser         { return nil }
func (d *seqDecoder) Splittable() (bool, error) { return d.schema.Header.Version > 1, nil }
func (d *seqDecoder) Close()                    { _ = d.raw.Close() } // Next has returned its error

// LimitRows has nothing to do, since a reader cuts the batches that are not filled for it.
func (d *seqDecoder) LimitRows(int) {}

func (d *seqDecoder) EachLine(src *Batch, visit func(line []byte, offset int64) error) (int64, error) {
	for i := range src.Len() {
		_, value := src.Record(i)
		if err := visit(d.schema.Value.Content(value), src.Offset(i)); err != nil {
			return src.Offset(i), err
		}
	}
	return 0, nil
}

func (d *seqDecoder) NewDivider() table.Divide { return nil }

func (d *seqDecoder) Stored(key, value []byte) (_, _ []byte) {
	return contentOf(d.schema.Key, key), contentOf(d.schema.Value, value)
}

// contentOf takes the length off a Text or a BytesWritable that is whole.
func contentOf(t *writable.Type, wire []byte) []byte {
	carrier := t.Carrier()
	if (carrier.Equal(writable.TextType) || carrier.Equal(writable.BytesType)) && carrier.Check(wire) == nil {
		return carrier.Content(wire)
	}
	return wire
}

func (d *seqDecoder) Next(*Batch) (*Batch, error) {
	b := d.raw.NextBatch()
	if b == nil {
		return nil, d.raw.Err()
	}
	return b, nil
}

func (d *seqDecoder) Locate(at Place, err error) error {
	if at.Record == 0 {
		return fmt.Errorf("offset %d: %w", at.Offset, err)
	}
	return fmt.Errorf("record %d, offset %d: %w", at.Record, at.Offset, err)
}

// Create implements [OutputFormat].
func (f *SeqFormat) Create(dst io.Writer, key, value *writable.Type, o WriteOptions) (Encoder, error) {
	options := f.Options
	options.Codec = cmp.Or(options.Codec, o.Codec)
	options.Concurrency = cmp.Or(options.Concurrency, o.Concurrency)
	options.MaxRecordBytes = cmp.Or(options.MaxRecordBytes, o.MaxRecordBytes)
	// Raw bytes fit any type, but must still fit the class that the header names.
	options.Unchecked = options.Unchecked || o.Unchecked && !key.IsOpaque() && !value.IsOpaque()
	if options.Sync == [16]byte{} && o.Seed != "" {
		options.Sync = seqmark.SyncFrom(o.Seed)
	}
	raw, err := seqfile.NewRawWriter(dst, key, value, options)
	if err != nil {
		return nil, err
	}
	return &seqEncoder{RawWriter: raw, key: key, value: value, recompress: f.Recompress, limit: cmp.Or(options.MaxRecordBytes, codec.DefaultLimit)}, nil
}

type seqEncoder struct {
	*seqfile.RawWriter
	key, value *writable.Type
	recompress bool
	limit      int
}

// copyStored copies a SequenceFile's compressed bytes, if its records need no other work.
func (e *seqEncoder) copyStored(r *Reader) (copied bool, _ error) {
	d, isSeq := r.decoder.(*seqDecoder)
	if !isSeq || e.recompress || len(r.stages) > 0 || r.rest.Len() > 0 || !e.key.Equal(r.schema.Key) || !e.value.Equal(r.schema.Value) {
		return false, nil
	}
	if h := r.schema.Header; h.KeyClass != e.key.Class() || h.ValueClass != e.value.Class() {
		return false, nil
	}
	o := r.in.Options
	mayRefuse := o.Unchecked || o.overridesHeader() || e.limit < cmp.Or(o.MaxRecordBytes, codec.DefaultLimit)
	if o.Rejects != nil && mayRefuse {
		return false, nil
	}
	count, err := e.CopyFrom(d.raw)
	r.count += count
	r.ended, r.endErr = true, d.raw.Err()
	return true, cmp.Or(r.end(), err)
}
