package records

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/vfs"
)

// A Reader hands out the records of one file or split in wire form, and
// allocates nothing for them. Each one fits its type.
type Reader struct {
	file      vfs.File
	unwrapped io.ReadCloser // the content of a compressed file
	in        Input
	asked     *ReadOptions // of which the input has those that apply before any selected columns
	decoder   Decoder      // nil for an empty file
	schema    Schema
	flow
	pieceRows int               // 0 for any number
	last      []table.Partition // see [Partitions.Last]

	framings  [2]framing // of the keys and the values, if they are messages
	ahead     []*piece   // that were read to find those
	openWhole func() (*Reader, error)

	rest   Batch // of the decoder's latest batch
	ended  bool
	endErr error // the decoder's, which follows all that it has handed out

	piece      piece
	next, size int       // among the piece's records
	current    [2][]byte // the key and the value
	lastRow    []byte    // the name of the latest one, if the records name their rows
	count      int64
	rejected   int64
	passed     int64 // the records and rejects that the ledgers have accounted for
	err        error
}

// Schema says what the records are.
func (r *Reader) Schema() Schema { return r.schema }

// Next moves to the next record. When it returns false, check [Reader.Err].
func (r *Reader) Next() bool {
	if r.next == r.size && !r.advance() {
		return false
	}
	if r.piece.ledger.isOpen && !r.reportThrough(r.next) {
		return false
	}
	r.current[0], r.current[1] = r.piece.records.Record(r.next)
	r.next++
	r.count++
	return true
}

// advance moves to the next piece that has a record.
func (r *Reader) advance() bool {
	r.needRecords()
	for r.next == r.size {
		r.fail(&r.piece)
		if r.err != nil {
			return false
		}
		r.next, r.size = 0, 0
		if !r.fill(&r.piece, false) {
			_ = r.end() // it sticks
			return false
		}
		r.start(&r.piece)
		r.piece.prepare()
		if r.follow(&r.piece) != nil {
			return false
		}
		r.size = r.piece.records.Len()
	}
	return true
}

// Key returns the key's wire bytes, which last until the next call of Next.
func (r *Reader) Key() []byte { return r.current[0] }

// Value returns the value's wire bytes, which last until the next call of Next.
func (r *Reader) Value() []byte { return r.current[1] }

// Offset returns where the record's line, block or frame starts.
func (r *Reader) Offset() int64 {
	if r.next == 0 {
		return r.in.Split.Start
	}
	return r.piece.records.Offset(r.next - 1)
}

// Count returns the number of records read so far, without the rejects.
func (r *Reader) Count() int64 { return r.count }

// Discard checks and counts all records that are left, on all cores.
func (r *Reader) Discard() error {
	if err := r.finishPiece(func(_, _ []byte) error { return nil }); err != nil {
		return err
	}
	if r.table != nil && len(r.table.Leaves) > len(r.table.Columns) {
		r.needRecords() // which shows whether the leaves of a column agree
	}
	return r.eachPiece(func(p *piece) error {
		r.count += int64(p.len())
		return nil
	})
}

// Each passes all records that are left to take, in order, while all cores prepare the next ones.
// The bytes last until take returns. Its error ends reading, and gets the record's place.
func (r *Reader) Each(take func(key, value []byte) error) error {
	if err := r.finishPiece(take); err != nil {
		return err
	}
	r.needRecords()
	return r.eachPiece(func(p *piece) error {
		for i := range p.records.Len() {
			err := take(p.records.Record(i))
			if err == nil {
				r.count++
			} else if !p.refuse(i, p.records.Offset(i), err) {
				p.isOutputs = true
				break
			}
		}
		return nil
	})
}

// finishPiece passes on the records that Next has prepared but not handed out.
func (r *Reader) finishPiece(take func(key, value []byte) error) error {
	for r.next < r.size && r.Next() {
		if err := r.Refuse(take(r.Key(), r.Value())); err != nil {
			return err
		}
	}
	r.fail(&r.piece)
	r.next, r.size = 0, 0
	return r.err
}

// Splittable reports whether the file can be read in splits. Reading cannot go on afterwards.
func (r *Reader) Splittable() (bool, error) {
	if r.decoder == nil || r.in.File == nil || r.namesRows {
		return false, nil
	}
	splittable, err := r.decoder.Splittable()
	if err != nil {
		return false, r.inFile(err)
	}
	return splittable, nil
}

// Err returns the error that ended reading, if any. One about the file's content is an [*Error].
func (r *Reader) Err() error { return r.err }

// Close closes the file, and returns the error that ended reading, if any.
func (r *Reader) Close() error {
	if r.decoder != nil {
		r.decoder.Close()
	}
	if r.unwrapped != nil {
		_ = r.unwrapped.Close() // reading has reported its errors
	}
	r.ended, r.rest, r.ahead, r.size = true, Batch{}, nil, r.next
	return cmp.Or(r.err, r.file.Close())
}

// Locate adds the file and the place of the current record to an error about
// that record. Reading cannot go on afterwards.
func (r *Reader) Locate(err error) error { return r.locate(&r.piece, r.Offset(), err) }

// locate is for the record that was counted last.
func (r *Reader) locate(p *piece, offset int64, err error) error {
	_, located := errors.AsType[*Error](err)
	_, aboutOutput := errors.AsType[*vfs.WriteError](err)
	switch {
	case located || aboutOutput:
		return err
	case r.count == 0:
		return r.inFile(err)
	}
	inFile := r.inFile(r.decoder.Locate(Place{Batch: &p.raw, Offset: offset, Record: r.recordNumber()}, err))
	if located, ok := errors.AsType[*Error](inFile); ok {
		located.Rejectable = isOfOneRecord(err)
	}
	return inFile
}

func (r *Reader) recordNumber() int64 {
	if r.in.Split.Start > 0 {
		return 0
	}
	return r.count + r.rejected
}

func (r *Reader) inFile(err error) error {
	pathErr, named := err.(*fs.PathError) //nolint:errorlint // only if it adds no place
	if errors.Is(err, context.Canceled) || named && pathErr.Path == r.in.Split.Path {
		return err
	}
	return &Error{Path: r.in.Split.Path, Err: err}
}

// fail is for a piece whose records have all been taken. It reports the last rejects, and ends reading if a failure follows.
func (r *Reader) fail(p *piece) {
	r.report(p, len(p.ledger.entries))
	if p.err == nil || r.err != nil {
		return
	}
	r.count++
	r.err = r.locate(p, p.errAt, p.err)
	if located, ok := errors.AsType[*Error](r.err); ok && !p.isOutputs {
		located.Format, located.Record = r.schema.Format, r.recordNumber()
	}
	r.count--
}

// end is for when all that the decoder handed out has been taken.
func (r *Reader) end() error {
	if r.endErr != nil && r.err == nil {
		r.err = r.inFile(r.endErr)
	}
	return r.err
}
