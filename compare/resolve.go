package compare

import (
	"context"
	"errors"
	"slices"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/hivesql"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/records/hive"
	"github.com/seqtool/seqtool/writable"
)

// resolve finds how both sides are read, and matches their columns.
func resolve(ctx context.Context, a, b Input) (sides [2]*side, err error) {
	a.Read.ToTable, b.Read.ToTable = true, true
	b.Read.Partitions = b.partitionsLike(a.Read.Partitions)
	sides[0], err = resolveFor(ctx, a, b.partitions())
	if err != nil {
		return sides, err
	}
	sides[1], err = b.resolveLike(ctx, sides[0])
	if err == nil && sides[1].hasNoPlaceFor(sides[0]) {
		a.Read.Partitions = nil
		sides[0], err = newSide(ctx, a.Files, a.Read)
	}
	if err != nil {
		return sides, err
	}
	matchColumns(sides[0], sides[1])
	return sides, nil
}

// quietly returns options that read the same records, and tell nobody what they change or set aside.
func quietly(o records.ReadOptions) records.ReadOptions {
	o.Dropped = nil
	if o.Changes != nil {
		o.Changes = &records.Changes{}
	}
	if o.Rejects != nil {
		o.Rejects = func(records.Reject) error { return nil }
	}
	return o
}

// resolveLike reads an input with its own types, or else in the first way that suits its first rows.
func (b Input) resolveLike(ctx context.Context, a *side) (*side, error) {
	best, bestErr := newSide(ctx, b.Files, b.Read)
	if a.isBlank() || len(b.Files.All) == 0 || bestErr == nil && best.isBlank() {
		return best, bestErr
	}
	stored, err := b.storedFrom(ctx, a)
	if err != nil {
		return nil, err
	}
	var own records.Schema // which stays empty if it takes a statement to open the files
	if bestErr == nil {
		best.nameSides(stored)
		own = best.data.Schema
		switch resembles := best.resembles(ctx, a); {
		case resembles && isJSON(own.Format):
			return b.typeObjects(ctx, best, a, stored.Value.IsNull())
		case resembles:
			return best, nil
		}
	}
	likeA, isCopy := b.optionsLike(ctx, a, own)
	rows := stored
	if len(b.partitions()) == 0 {
		rows = a.data.Schema
	}
	ways := b.ways(own, stored, rows, likeA, isCopy)
	likeliest := 0
	if lean, isLeaner := b.withoutPartitions(stored); isLeaner {
		leaner := b.ways(own, lean, lean, likeA, isCopy)
		if own.Header != nil || isJSON(own.Format) { // rows without the partitions would pass for ones where those are null
			ways, likeliest = append(leaner, ways...), len(leaner)
		} else {
			ways = append(ways, leaner...)
		}
	}
	for i, way := range ways {
		s, err := newSide(ctx, b.Files, way)
		if err == nil {
			s.nameSides(stored)
		}
		if err == nil && s.suits(ctx, a) {
			return s, nil
		}
		if i == likeliest && isText(own) {
			best, bestErr = s, err
		}
	}
	return best, bestErr
}

func isText(s records.Schema) bool { return s.Format != nil && s.Heading == nil && s.Header == nil }

func isJSON(f records.InputFormat) bool {
	_, is := f.(*records.JSONLFormat)
	return is
}

func isHives(f records.InputFormat) bool {
	_, is := f.(*hive.Input)
	return is
}

// ways returns the options under which an input may hold some of A's records, the likeliest first. rows are those records in a table.
func (b Input) ways(own, stored, rows records.Schema, likeA records.ReadOptions, isCopy bool) (ways []records.ReadOptions) {
	typed := b.Read
	typed.Key, typed.Value = encodable(stored.Key), encodable(stored.Value)
	asTyped, asA, asRows := []records.ReadOptions{typed}, []records.ReadOptions{likeA}, b.asHiveRows(rows)
	isOfHive := isHives(stored.Format)
	switch {
	case isJSON(own.Format) && (isText(own) || own.Heading.WholeRow && !datumops.IsFixed(stored.Value.Shape().Required())):
		return asTyped
	case isText(own) && isOfHive && (isCopy || len(likeA.Columns) == 0 && !own.SpellsNulls):
		return slices.Concat(asA, asRows, asTyped)
	case isText(own) && isOfHive:
		return slices.Concat(asTyped, asRows, asA)
	case isText(own):
		ways = asTyped
	}
	isBinary := own.Format != nil && own.Format.Traits().Binary
	if own.Format != nil && isBinary != stored.Format.Traits().Binary && !isOfHive {
		asA = nil
	}
	switch mayBeWritten := own.Header != nil && own.Key == writable.BytesType; {
	case mayBeWritten && !isCopy && (isOfHive || likeA.Value == nil):
		return slices.Concat(asRows, asA)
	case mayBeWritten || !isBinary:
		return slices.Concat(ways, asA, asRows)
	}
	return asA
}

// storedFrom returns the schema of the records that the input's files would hold if they were written from A.
func (b Input) storedFrom(ctx context.Context, a *side) (records.Schema, error) {
	o := quietly(a.data.Read)
	union := a.data.Read.Union
	hasGrown := union != nil && (union.Key.Type == nil || union.Value.Type == nil) // so no one file has the types of all
	o.ToTable = a.data.Schema.Heading != nil || hasGrown
	if len(b.partitions()) > 0 {
		o.Partitions = nil
	}
	stored, err := a.data.As(ctx, o)
	if errors.Is(err, table.ErrNoColumn) || errors.Is(err, table.ErrNoSource) { // the options name a partition
		return a.data.Schema, nil
	}
	if err != nil {
		return records.Schema{}, err
	}
	return stored.Schema, nil
}

// encodable replaces the type of a payload, which can only be read, with one that text can be parsed as.
func encodable(t *writable.Type) *writable.Type {
	plain, err := writable.TypeOf(t.Shape())
	if t.Traits().CanEncode || err != nil {
		return t
	}
	return plain
}

// asHiveRows returns the options for some records as [hive.Output] writes them, if it can.
func (b Input) asHiveRows(stored records.Schema) []records.ReadOptions {
	columns, err := tableOf(stored)
	if err != nil {
		return nil
	}
	statement, err := hivesql.ForRows("b", columns)
	if err != nil {
		return nil
	}
	rows, err := hive.Parse(statement)
	if err != nil {
		return nil
	}
	o := b.Read
	o.Formats = []records.InputFormat{&hive.Input{Table: rows}}
	return []records.ReadOptions{o}
}

// resembles reports whether a side's files describe their own records, and those look like A's.
func (s *side) resembles(ctx context.Context, a *side) bool {
	own, places := s.data.Schema, a.schema.Match(s.schema)
	if own.Heading != nil {
		isStored := func(place int) bool { return place >= 0 && !hasPartition(s.partitions(), s.schema.Fields[place].Name) }
		return slices.ContainsFunc(places, isStored)
	}
	mayBeHives := own.Key == writable.BytesType && (a.data.Schema.Key != writable.BytesType || s.startsWithoutKey(ctx) && !a.startsWithoutKey(ctx))
	return own.Header != nil && !own.Key.IsOpaque() && !own.Value.IsOpaque() && !mayBeHives && slices.Min(places) >= 0
}

// startsWithoutKey reports whether the first key is empty, as those of Hive's rows are.
func (s *side) startsWithoutKey(ctx context.Context) bool {
	trial := *s.data
	trial.Read = quietly(trial.Read)
	r, err := trial.Open(ctx, records.Split{Path: s.data.Schema.Path, Last: true}, 1)
	if err != nil {
		return false // it comes again when the rows are read
	}
	defer r.Close()
	return r.Next() && len(writable.BytesType.Content(r.Key())) == 0
}

var errEnough = errors.New("no more rows are needed")

// suits reports whether a side's first batch can be read, and has values in several columns if A's has.
// A wrong separator would not give those.
func (s *side) suits(ctx context.Context, a *side) bool {
	filled, err := s.countFilled(ctx)
	if err != nil || filled >= min(s.countStored(), 2) {
		return err == nil
	}
	inA, err := a.countFilled(ctx)
	return err == nil && filled >= inA
}

// countStored returns how many columns are not partitions.
func (s *side) countStored() int { return max(len(s.schema.Columns)-len(s.partitions()), 0) }

// countFilled returns how many of those have a value in the first batch.
func (s *side) countFilled(ctx context.Context) (int, error) {
	trial := *s.data
	trial.Read = quietly(trial.Read)
	trial.Read.Concurrency = 1
	stored := s.countStored()
	filled, batches := 0, 0
	hasValue := func(v table.Vector) bool { return len(v.Ints)+len(v.Data) > 0 }
	newCounter := func() table.BatchPrinter {
		return func(dst []byte, rows *table.Batch) ([]byte, error) {
			for _, column := range rows.Schema.Columns[:min(stored, len(rows.Schema.Columns))] {
				if batches == 0 && slices.ContainsFunc(rows.Vectors[column.First:column.End], hasValue) {
					filled++
				}
			}
			return dst, nil
		}
	}
	// A failure is told after the rows that precede it, so it takes a second batch to know the first.
	take := func([]byte) error {
		batches++
		if batches > 1 {
			return errEnough
		}
		return nil
	}
	err := trial.Each(ctx, func(r *records.Reader) error { return r.PrintBatches(newCounter, take) })
	if errors.Is(err, errEnough) {
		err = nil
	}
	return filled, err
}
