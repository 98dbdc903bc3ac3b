package records

import (
	"bytes"
	"encoding/base64"
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/datum"
)

// A Reject is a record that cannot be decoded, or that the output cannot hold; see [ReadOptions.Rejects].
type Reject struct {
	Path string
	// Record counts the file's records from 1, rejects included. It is 0 in a later split.
	Record int64
	// Column is empty unless the fault lies in one.
	Column string
	Err    error
	// Bytes are the record as it is stored: a line without its ending, a SequenceFile's value, or an Avro row.
	// A Text or a BytesWritable comes without its length. A row of a Parquet file is a JSON
	// object of the columns that are read, and one of an RCFile is a JSON array of those cells.
	Bytes []byte
	// Key is a SequenceFile's key, in the same form as its value.
	Key []byte
}

// AppendJSON appends the reject as one JSON object, with no line ending.
func (r Reject) AppendJSON(dst []byte) []byte {
	dst = appendText(append(dst, `{"path":`...), r.Path)
	dst = strconv.AppendInt(append(dst, `,"record":`...), r.Record, 10)
	if r.Column != "" {
		dst = appendText(append(dst, `,"column":`...), r.Column)
	}
	dst = appendText(append(dst, `,"reason":`...), r.Err.Error())
	if len(r.Key) > 0 {
		dst = appendStored(append(dst, `,"key_`...), r.Key)
	}
	return append(appendStored(append(dst, `,"`...), r.Bytes), '}')
}

func appendText(dst []byte, text string) []byte {
	return datum.AppendJSONString(dst, []byte(strings.ToValidUTF8(text, "\uFFFD")))
}

// appendStored ends a member's name with the form that some bytes need, and adds them.
func appendStored(dst, stored []byte) []byte {
	if utf8.Valid(stored) {
		return datum.AppendJSONString(append(dst, `text":`...), stored)
	}
	return append(base64.StdEncoding.AppendEncode(append(dst, `base64":"`...), stored), '"')
}

// Refuse takes the outcome of writing the current record. If [ReadOptions.Rejects]
// can set the record aside, reading goes on. Otherwise it is [Reader.Locate].
func (r *Reader) Refuse(err error) error {
	l := &r.piece.ledger
	switch {
	case err == nil:
		return nil
	case r.next == 0 || !l.setAside(r.next-1, err):
		return r.Locate(err)
	}
	r.count--
	r.reject(&r.piece, l.entries[l.live[r.next-1]])
	return r.err
}

// reportThrough reports the rejects that precede one of the records of the reader's own piece, and passes that record.
func (r *Reader) reportThrough(record int) (goesOn bool) {
	r.report(&r.piece, int(r.piece.ledger.live[record])+1)
	return r.err == nil
}

// report passes a piece's entries up to one, and hands out those that are rejects.
func (r *Reader) report(p *piece, end int) {
	for l := &p.ledger; l.reported < end && r.err == nil; l.reported++ {
		switch e := l.entries[l.reported]; {
		case e.err == nil:
			r.passed++
		case !errors.Is(e.err, errBlank):
			r.passed++
			r.reject(p, e)
		}
	}
}

// reject is for the entry that was passed last.
func (r *Reader) reject(p *piece, e entry) {
	r.rejected++
	reject := Reject{Path: r.in.Split.Path, Err: e.err}
	if r.in.Split.Start == 0 {
		reject.Record = r.passed
	}
	if column, ok := errors.AsType[*table.ColumnError](e.err); ok {
		reject.Column = column.Name
	} else if field, ok := errors.AsType[*datumops.FieldError](e.err); ok {
		reject.Column = field.Name
	}
	key, value, err := r.stored(p, e)
	if err != nil {
		r.err = r.inFile(err)
		return
	}
	reject.Key, reject.Bytes = bytes.Clone(key), bytes.Clone(value)
	r.err = r.in.Options.Rejects(reject)
}

// stored returns the bytes of an entry. Entries are asked for in order.
func (r *Reader) stored(p *piece, e entry) (key, value []byte, err error) {
	l := &p.ledger
	switch {
	case e.isElement:
		_, value = l.elements.Record(int(e.index))
		value = writable.TextType.Content(value)
	case p.rawRows.Schema != nil:
		l.rows.Seek(int(e.index))
		value, err = l.rows.AppendRow(nil)
	default:
		key, value = l.stored.Record(int(e.index))
		if d, divides := r.decoder.(table.Divider); divides {
			key, value = d.Stored(key, value)
		}
	}
	return key, value, err
}
