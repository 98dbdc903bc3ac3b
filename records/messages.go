package records

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/writable"
)

// The first records of a file are this many, or about this size.
const firstRecords, firstBytes = 256, 1 << 20

// A framing is what the first records of a file show about its keys or its values.
type framing struct {
	typ   *writable.Type
	id    uint32
	hasID bool
}

// watchMessages readies the sides that hold Avro or protobuf. Each record then passes the file's watcher once: in
// the check of its cast, or with toRows in becoming a row. It reports whether the caller must add that stage.
func (r *Reader) watchMessages(keys, values *sideCast, toRows bool) (needsRows bool, _ error) {
	if !keys.hasMessages() && !values.hasMessages() {
		return false, nil
	}
	sides := [2]*sideCast{keys, values}
	if err := r.findFramings(sides); err != nil {
		return false, err
	}
	for _, side := range sides {
		_, err := plainType(side.Type)
		toRows = toRows && err == nil // a table may nest deeper than a layout
	}
	o := r.in.Options
	for i, side := range sides {
		if !side.hasMessages() {
			continue
		}
		side.Type = r.framings[i].typ
		side.watched = watched(side.Type, &fileWatcher{r.framings[i], o.Changes.tally(), o.Dropped.tally()})
		side.uncounted = watched(side.Type, &fileWatcher{framing: r.framings[i], changes: o.Changes.tally().Apart()})
		side.checks = !toRows
		switch {
		case toRows:
			side.Type = side.watched
		case o.Changes != nil:
			side.Type = watched(side.Type, quietWatcher{})
		}
	}
	return toRows, nil
}

// decodeMessages adds that stage. Later ones see only plain types, which need no schema and can be written.
func (f *flow) decodeMessages() error {
	messages, err := f.becomePlain()
	if err != nil {
		return err
	}
	messages.Schema = f.table.Schema
	f.addRows(messages)
	return nil
}

func (c *sideCast) hasMessages() bool { return c.Type.Traits().HasMessages && c.Converter == nil }

// findFramings goes by the start of the file, whichever split is read.
func (r *Reader) findFramings(sides [2]*sideCast) error {
	if r.framings != [2]framing{} { // views take several casts
		return nil
	}
	if !r.in.Split.isWhole() {
		whole, err := r.openWhole()
		if located, ok := errors.AsType[*Error](err); ok {
			return located.Err
		}
		if err != nil {
			return err
		}
		r.framings = whole.framings
		return whole.Close()
	}
	first := r.peekRecords()
	var errs [2]error
	for i, side := range sides {
		if side.hasMessages() {
			r.framings[i], errs[i] = findFraming(side.Type, first[i])
		}
	}
	isOpen := func(s *sideCast) bool { return s.Type.Framings() != nil }
	if len(r.ahead) == 0 && r.endErr == nil && !r.in.Options.ToTable && slices.ContainsFunc(sides[:], isOpen) {
		r.schema.Format = nil // it is empty, and must not decide the type of other files
	}
	return pairError(errs[0], errs[1])
}

// peekRecords returns the first keys and values. Their pieces wait for the stages that are yet to be added.
func (r *Reader) peekRecords() (first [2][][]byte) {
	r.needRecords()
	for size := 0; len(first[0]) < firstRecords && size < firstBytes && len(r.ahead) < firstRecords; {
		p := &piece{}
		if !r.decode(p, true) {
			break
		}
		r.start(p)
		p.prepare()
		p.isAhead, p.stepsDone = true, len(p.steps)
		r.ahead = append(r.ahead, p)
		for i := 0; i < p.records.Len() && len(first[0]) < firstRecords && size < firstBytes; i++ {
			key, value := p.records.Record(i)
			first[0], first[1] = append(first[0], key), append(first[1], value)
			size += len(key) + len(value)
		}
		if p.err != nil || p.size > largeBytes { // a large piece lasts only until the next is decoded
			break
		}
	}
	return first
}

func findFraming(t *writable.Type, first [][]byte) (f framing, err error) {
	f.typ, err = chooseFraming(t, first)
	if err != nil {
		return f, err
	}
	for _, wire := range first {
		finder := idFinder{framing: framing{typ: f.typ}}
		fits := watched(f.typ, &finder).Check(wire) == nil
		if finder.hasID && (fits || !f.hasID) {
			f = finder.framing
		}
		if finder.hasID && fits {
			break
		}
	}
	return f, nil
}

// chooseFraming takes the one that all records fit. If some are bad, it takes one that fits far more than any other.
func chooseFraming(t *writable.Type, first [][]byte) (*writable.Type, error) {
	type vote struct {
		typ  *writable.Type
		fits int
	}
	var votes []vote
	for _, candidate := range t.Framings() {
		v, lenient := vote{typ: candidate}, watched(candidate, quietWatcher{})
		for _, wire := range first {
			if lenient.Check(wire) == nil {
				v.fits++
			}
		}
		votes = append(votes, v)
	}
	slices.SortStableFunc(votes, func(a, b vote) int { return cmp.Compare(b.fits, a.fits) })
	if len(votes) < 2 || votes[0].fits == 0 {
		return t, nil // each record then says what is wrong with it
	}
	best, next := votes[0], votes[1]
	if best.fits == next.fits || best.fits < len(first) && best.fits <= 2*next.fits {
		return nil, fmt.Errorf("%w: of the first %d records, %d fit %s and %d fit %s", causes.ErrFraming, len(first), best.fits, best.typ, next.fits, next.typ)
	}
	return best.typ, nil
}

// A fileWatcher holds a file to its first schema id, and counts what is changed or dropped.
type fileWatcher struct {
	framing
	changes, dropped *table.Changes
}

func (w *fileWatcher) SchemaID(id uint32) error {
	switch {
	case !w.hasID:
		return fmt.Errorf("%w: this is %d, and the first records have none", causes.ErrSchemaID, id)
	case id != w.id:
		return fmt.Errorf("%w: this is %d, and the first is %d", causes.ErrSchemaID, id, w.id)
	}
	return nil
}

func (w *fileWatcher) Drop(field string) {
	if w.dropped != nil {
		_ = w.dropped.Allow(field, nil) // only a nil one refuses
	}
}

func (w *fileWatcher) Allow(field string, why error) error { return w.changes.Allow(field, why) }

// A quietWatcher lets everything pass, and counts nothing.
type quietWatcher struct{}

func (quietWatcher) SchemaID(uint32) error     { return nil }
func (quietWatcher) Drop(string)               {}
func (quietWatcher) Allow(string, error) error { return nil }

// An idFinder notes the schema id of a message.
type idFinder struct {
	quietWatcher
	framing
}

func (f *idFinder) SchemaID(id uint32) error {
	f.id, f.hasID = id, true
	return nil
}

func watched(t *writable.Type, w datumops.Watcher) *writable.Type {
	return t.With(datumops.Settings{Watcher: w})
}
