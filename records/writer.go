package records

import (
	"cmp"
	"encoding/hex"
	"io"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/writable"
)

// WriteOptions say how an output is written. The zero value is TextOutputFormat.
type WriteOptions struct {
	Format Format
	// Seq applies to a SequenceFile, and Codec compresses any other format whole.
	Seq   seqfile.WriterOptions
	Codec *codec.Codec
	// Separator stands between key and value in Text and Listing. The default is a tab.
	Separator string
	// OmitKey and OmitValue leave a side out. A SequenceFile gets NullWritable there.
	OmitKey, OmitValue bool
	// Exact makes Text refuse any record that would not read back as itself.
	// Without it, only a line break is refused.
	Exact bool
	// Escape, if set, rewrites each key and value of a Listing and each line of JSONL.
	Escape func(dst, text []byte) []byte
}

// Ext returns the extensions that a file needs in order to be read back.
func (o WriteOptions) Ext() (ext string) {
	if o.Format == JSONL {
		ext = ".jsonl"
	}
	if o.Codec != nil && o.Format != Seq {
		ext += o.Codec.Ext()
	}
	return ext
}

// Types returns the types that are written for records of the given ones.
func (o WriteOptions) Types(key, value *writable.Type) (_, _ *writable.Type) {
	if o.OmitKey {
		key = writable.NullType
	}
	if o.OmitValue {
		value = writable.NullType
	}
	return key, value
}

const flushBytes = 128 << 10

// A Writer writes records that are given in wire form. Its first failed write sticks.
type Writer struct {
	options    WriteOptions
	key, value *writable.Type
	write      func(key, value []byte) error

	seq  *seqfile.RawWriter
	text *textWriter

	file       countingWriter
	dst        io.Writer // file, or a compressor in front of it
	compressor io.Closer
	out, field []byte
	err        error
}

// NewWriter writes records of the given types to dst.
func NewWriter(dst io.Writer, key, value *writable.Type, o WriteOptions) (w *Writer, err error) {
	key, value = o.Types(key, value)
	o.Separator = cmp.Or(o.Separator, "\t")
	w = &Writer{options: o, key: key, value: value, file: countingWriter{Writer: dst}}
	w.dst = &w.file
	if o.Codec != nil && o.Format != Seq {
		compressor := o.Codec.NewWriter(w.dst)
		w.dst, w.compressor = compressor, compressor
	}
	switch o.Format {
	case Seq:
		if w.seq, err = seqfile.NewRawWriter(w.dst, key, value, o.Seq); err != nil {
			return nil, err
		}
		w.write = w.seq.Write
	case JSONL:
		w.write = w.writeJSON
	case Listing:
		w.write = w.writeListing
	case Hex:
		w.write = w.writeHex
	default:
		w.text = newTextWriter(w.dst, key, value, o)
		w.write = w.text.write
	}
	return w, nil
}

// Write adds a record. One that is refused leaves nothing in the output.
func (w *Writer) Write(key, value []byte) error {
	if w.options.OmitKey {
		key = nil
	}
	if w.options.OmitValue {
		value = nil
	}
	return w.write(key, value)
}

// CopyFrom writes all records that r has left. Between SequenceFiles of one form
// and codec, it copies the compressed bytes unless recompress is set.
func (w *Writer) CopyFrom(r *Reader, recompress bool) error {
	if w.seq != nil && r.plain && !recompress && !w.options.OmitKey && !w.options.OmitValue {
		count, err := w.seq.CopyFrom(r.seq)
		if r.count += count; r.seq.Err() != nil {
			r.stop(r.seq.Err())
			return r.err
		}
		return err
	}
	for r.Next() {
		if err := w.Write(r.Key(), r.Value()); err != nil {
			return r.Locate(err)
		}
	}
	return r.Err()
}

// Close writes all that is buffered. It does not close the destination.
func (w *Writer) Close() (err error) {
	switch {
	case w.seq != nil:
		return w.seq.Close()
	case w.text != nil:
		err = w.text.lines.Flush()
	default:
		err = w.flush()
	}
	if w.compressor != nil {
		err = cmp.Or(err, w.compressor.Close())
	}
	return err
}

// Size returns the number of bytes that have reached the destination.
func (w *Writer) Size() int64 { return w.file.count }

type countingWriter struct {
	io.Writer
	count int64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.count += int64(n)
	return n, err
}

func (w *Writer) flush() error {
	if w.err == nil && len(w.out) > 0 {
		_, w.err = w.dst.Write(w.out)
	}
	w.out = w.out[:0]
	return w.err
}

// endLine takes out, which is w.out and one more line.
func (w *Writer) endLine(out []byte) error {
	if w.out = append(out, '\n'); len(w.out) >= flushBytes {
		return w.flush()
	}
	return w.err
}

// escape rewrites what out holds from start on.
func (w *Writer) escape(out []byte, start int) []byte {
	w.field = append(w.field[:0], out[start:]...)
	return w.options.Escape(out[:start], w.field)
}

func (w *Writer) both() bool { return !w.options.OmitKey && !w.options.OmitValue }

func (w *Writer) writeHex(key, value []byte) error {
	out := hex.AppendEncode(w.out, key)
	if w.both() {
		out = append(out, '\t')
	}
	return w.endLine(hex.AppendEncode(out, value))
}

func (w *Writer) writeListing(key, value []byte) (err error) {
	out := w.out
	if !w.options.OmitKey {
		if out, err = w.key.AppendText(out, key); err != nil {
			return sideError("key", err)
		}
		if w.options.Escape != nil {
			out = w.escape(out, len(w.out))
		}
	}
	if separator := w.options.Separator; w.both() && len(separator) == 1 {
		out = append(out, separator[0])
	} else if w.both() {
		out = append(out, separator...)
	}
	if start := len(out); !w.options.OmitValue {
		if out, err = w.value.AppendText(out, value); err != nil {
			return sideError("value", err)
		}
		if w.options.Escape != nil {
			out = w.escape(out, start)
		}
	}
	return w.endLine(out)
}

func (w *Writer) writeJSON(key, value []byte) (err error) {
	out := append(w.out, '{')
	if !w.options.OmitKey {
		if out, err = w.key.AppendJSON(append(out, `"key":`...), key); err != nil {
			return sideError("key", err)
		}
	}
	if w.both() {
		out = append(out, ',')
	}
	if !w.options.OmitValue {
		if out, err = w.value.AppendJSON(append(out, `"value":`...), value); err != nil {
			return sideError("value", err)
		}
	}
	if out = append(out, '}'); w.options.Escape != nil {
		out = w.escape(out, len(w.out))
	}
	return w.endLine(out)
}
