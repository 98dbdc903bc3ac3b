// Package records reads and writes keys and values in any of seqtool's formats:
// SequenceFiles, text and JSON Lines, compressed or not.
//
// Whatever the format, a record is a key and a value in wire form, and a
// [Schema] says which types those are. So any [Reader] can feed any [Writer].
package records

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/seqfile"
)

// A Format is the way that a file holds records.
type Format uint8

const (
	// Auto reads Seq by its magic bytes, JSONL by its extension and otherwise
	// Text. It writes Text.
	Auto Format = iota
	// Seq is a SequenceFile.
	Seq
	// Text is KeyValueTextInputFormat and TextOutputFormat.
	Text
	// Lines is TextInputFormat: the key is the offset and the value is the line.
	// If the value type is null, the line is the key. It writes as Text.
	Lines
	// JSONL is one {"key":...,"value":...} for each line, without loss.
	JSONL
	// Listing is what "hadoop fs -text" prints. It cannot be read back.
	Listing
	// Hex is the wire bytes in hex. It cannot be read back.
	Hex
)

// FormatOf returns the format and the codec that a file name's extensions stand
// for, or Auto and nil.
func FormatOf(name string) (Format, *codec.Codec) {
	c := codec.ForFile(name)
	if c != nil {
		name = name[:len(name)-len(c.Ext())]
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".seq":
		return Seq, c
	case ".txt", ".tsv":
		return Text, c
	case ".jsonl", ".ndjson":
		return JSONL, c
	}
	return Auto, c
}

// ErrNotText reports a file that would be read as text but is something else.
var ErrNotText = errors.New("not a SequenceFile or plain text")

// ErrNoByteOrderMark reports text that seems to be UTF-16 but does not say so.
var ErrNoByteOrderMark = errors.New("this looks like UTF-16 with no byte-order mark")

// headBytes is how much of a file tells its format.
const headBytes = 16

var foreignMagics = []struct{ magic, what string }{
	{"\x1f\x8b\x08", "gzip data, and its name does not end in .gz"},
	{"\x28\xb5\x2f\xfd", "zstd data, and its name does not end in .zst"},
	{"BZh91AY&", "bzip2 data, and its name does not end in .bz2"},
	{"Obj\x01", "an Avro file"},
	{"PAR1\x15", "a Parquet file"},
	{"RCF\x01", "an RCFile"},
	{"PK\x03\x04", "a zip archive or a spreadsheet's own file"},
	{"\xff\xfe\x00\x00", "UTF-32"},
	{"\x00\x00\x00\x00\x00\x00\x00\x00", "zeros at the start, where a header may have been"},
}

// hasDamagedMagic recognises a SequenceFile that was cut or changed in its first four bytes.
func hasDamagedMagic(head []byte) bool {
	intact := 0
	for i, b := range head[:min(len(head), 4)] {
		if b == "SEQ\x06"[i] {
			intact++
		}
	}
	return string(head) == "SEQ" || intact == 3 && len(head) > 5 && head[3] != '\t' && bytes.HasPrefix(head[5:], []byte("org.apache."))
}

func refuseForeign(head []byte) error {
	for _, m := range foreignMagics {
		if bytes.HasPrefix(head, []byte(m.magic)) {
			return fmt.Errorf("%w: it is %s", ErrNotText, m.what)
		}
	}
	return nil
}

func looksLikeUTF16(head []byte) bool {
	const sample = 8
	if len(head) < sample {
		return false
	}
	for i := 0; i < sample; i += 2 {
		if (head[i] == 0) == (head[i+1] == 0) || (head[i] == 0) != (head[0] == 0) {
			return false
		}
	}
	return true
}

const byteOrderMark = "\xef\xbb\xbf"

// misleads reports whether text that starts with head would not be read as it is.
func misleads(head []byte) bool {
	return seqfile.HasMagic(head) || hasDamagedMagic(head) || refuseForeign(head) != nil || looksLikeUTF16(head) ||
		bytes.HasPrefix(head, []byte(byteOrderMark)) ||
		bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
}
