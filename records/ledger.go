package records

import (
	"context"
	"errors"
	"slices"

	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/vfs"
)

// A ledger accounts for the records of one piece while rejects are set aside. A stage
// notes each record that fails and goes on with the next, so no record is ever tried twice.
type ledger struct {
	isOpen  bool
	entries []entry // in the file's order
	// live has the entry of each record that the current step was given, or after the steps of each that is left.
	live    []int32
	changed bool // since live was made

	// The bytes of the entries are in stored, or for a file of columns in the piece's raw rows.
	stored   Batch
	elements Batch // of the values that were taken apart
	rows     table.Source

	reported int // the entries that the reader has passed
}

type entry struct {
	index     int32
	isElement bool
	err       error
}

// errBlank is the entry of a line that is no record.
var errBlank = errors.New("no record")

// start gives some records an entry each.
func (l *ledger) start(stored Batch, count int) {
	l.stored, l.reported, l.changed = stored, 0, false
	l.entries, l.live = l.entries[:0], l.live[:0]
	for i := range int32(count) {
		l.entries = append(l.entries, entry{index: i})
		l.live = append(l.live, i)
	}
}

// isOfOneRecord reports whether the rest of a file can be read and written without the record that has failed.
func isOfOneRecord(err error) bool {
	_, ofFile := errors.AsType[*table.FileError](err)
	_, ofOutput := errors.AsType[*vfs.WriteError](err)
	return !ofFile && !ofOutput && !errors.Is(err, table.ErrLevels) && !errors.Is(err, causes.ErrNotText) && !errors.Is(err, context.Canceled)
}

// setAside notes why a live record fails, if it may be left out.
func (l *ledger) setAside(i int, err error) bool {
	if !l.isOpen || !isOfOneRecord(err) {
		return false
	}
	if e := &l.entries[l.live[i]]; e.err == nil {
		e.err, l.changed = err, true
	}
	return true
}

// endAt forgets a live record and all that follows it.
func (l *ledger) endAt(i int) {
	if i < len(l.live) {
		l.entries, l.live = l.entries[:l.live[i]], l.live[:i]
	}
}

// failed returns the live records that the current step has set aside.
func (l *ledger) failed() (indexes []int) {
	for i, e := range l.live {
		if l.entries[e].err != nil {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// amongGiven returns the place that one of a step's results had among the records that the step was given.
func (l *ledger) amongGiven(result int) int {
	for _, failed := range l.failed() {
		if failed <= result {
			result++
		}
	}
	return result
}

// settle follows each step.
func (l *ledger) settle() {
	if l.changed {
		l.live = slices.DeleteFunc(l.live, func(e int32) bool { return l.entries[e].err != nil })
		l.changed = false
	}
}

// expand replaces each live record that has not failed by its elements, which are records from now on.
func (l *ledger) expand(elements Batch, counts []int) {
	records := slices.Clone(l.entries)
	given := slices.Clone(l.live)
	l.elements, l.entries, l.live = elements, l.entries[:0], l.live[:0]
	for i, e := range records {
		count := 0
		if len(given) > 0 && int(given[0]) == i {
			count, counts, given = counts[0], counts[1:], given[1:]
		}
		if e.err != nil {
			l.entries = append(l.entries, e)
		}
		for range count {
			l.entries = append(l.entries, entry{index: int32(len(l.live)), isElement: true})
			l.live = append(l.live, int32(len(l.entries)-1))
		}
	}
}

// refuse is for one of the records that a step was given. It reports whether
// the step goes on without it. Otherwise the piece ends before it.
func (p *piece) refuse(i int, offset int64, err error) (goesOn bool) {
	if p.ledger.setAside(i, err) {
		return true
	}
	p.ledger.endAt(i)
	p.stop(offset, err)
	return false
}

// dropFailedRows is for a step that leaves the rows where they are. It copies the others to a batch.
func (p *piece) dropFailedRows(kept *table.Batch) {
	if p.ledger.changed {
		kept.CopyWithout(p.rows, p.ledger.failed())
		p.rows = kept
	}
}

var errUndivided = &table.FileError{Err: errors.New("this format cannot set single records aside")}

// parseEach runs a parser on the piece's records, one by one if there is a ledger. made counts what the parser has added.
func (p *piece) parseEach(parse table.RowParser, made func() int) {
	if !p.ledger.isOpen {
		if failedAt, err := parse(&p.records); err != nil {
			p.stop(failedAt, err)
		}
		return
	}
	var one Batch
	for i := range p.records.Len() {
		one = p.records.Slice(i, i+1)
		before := made()
		_, err := parse(&one)
		switch added := made() - before; {
		case added > 1 || added == 1 && err != nil:
			err = errUndivided
		case added == 0 && err == nil:
			err = errBlank
		}
		if err != nil && !p.refuse(i, p.records.Offset(i), err) {
			return
		}
	}
}

// divide adds the stage that a ledger needs before any parser.
func (r *Reader) divide() {
	if r.in.Options.Rejects == nil {
		return
	}
	d, divides := r.decoder.(table.Divider)
	if !divides || d.NewDivider() == nil {
		return
	}
	r.add(func() step {
		divide := d.NewDivider()
		var made Batch
		return func(p *piece) {
			made.Reset()
			if failedAt, err := divide(&made, &p.records); err != nil {
				p.stop(failedAt, &table.FileError{Err: err})
			}
			p.records = made
			p.ledger.start(made, made.Len())
		}
	})
}
