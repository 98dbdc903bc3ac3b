package records

import (
	"cmp"
	"reflect"
	"runtime"
	"slices"

	"github.com/seqtool/seqtool/internal/table"
)

const (
	// madeBytes bounds what is made of one batch of rows, so that it is still in the cache when it is taken.
	madeBytes = 256 << 10
	// fewestMade keeps the work for each column of a batch small beside that for its rows.
	fewestMade = 512
)

// Make passes a reader's records to makers on all cores, and what those make of
// each run of them to take, in order. It is for a reader that has handed out no record yet.
func Make[T any](r *Reader, newMaker func() table.Maker[T], take func([]T) error) error {
	if r.decoder == nil {
		return nil
	}
	if newMaker().FromRows == nil {
		r.needRecords()
	}
	columns := r.table
	if columns != nil {
		fitting := max(madeBytes/max(int(reflect.TypeFor[T]().Size()), 1), fewestMade)
		r.limitRows(min(cmp.Or(r.pieceRows, fitting), fitting))
	}
	r.add(func() step {
		maker := newMaker()
		var made []T
		return func(p *piece) {
			made = slices.Grow(made[:0], p.len())[:p.len()]
			if columns == nil {
				p.count = makeFromWire(p, made, maker)
			} else {
				p.count = dropFailures(p, made, maker.FromRows(made, columns, p.rows))
			}
			p.made = &made
		}
	})
	hasOneCore := runtime.GOMAXPROCS(0) == 1
	return r.eachPiece(func(p *piece) error {
		if hasOneCore {
			runtime.Gosched() // a collection ends only if it gets a turn, and until then each pointer costs more to set
		}
		r.count += int64(p.count)
		return take((*p.made.(*[]T))[:p.count])
	})
}

func makeFromWire[T any](p *piece, made []T, maker table.Maker[T]) (count int) {
	for i := range made {
		key, value := p.records.Record(i)
		err := maker.FromWire(&made[count], key, value)
		if err == nil {
			count++
		} else if !p.refuse(i, p.records.Offset(i), err) {
			break
		}
	}
	return count
}

func dropFailures[T any](p *piece, made []T, failures map[int]error) (count int) {
	if len(failures) == 0 {
		return len(made)
	}
	for i := range made {
		if failures[i] == nil {
			made[count] = made[i]
			count++
		} else if !p.refuse(i, p.rows.Offsets[i], failures[i]) {
			break
		}
	}
	return count
}
