// Package guess works out what records hold, from a sample: a known class, text,
// JSON, Hive's rows, a serialized payload, or the layout of a class that is lost.
//
//	var sample guess.Sample
//	err := sample.Add(r) // r is a records.Reader
//	...
//	value := guess.Records(&sample).Value
//	fmt.Println(value.What, value.Type)
//
// [Side.Type] is a layout that reads the records. If you have only the values' bytes, call [Layout].
package guess

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/seqtool/seqtool/internal/rcfile"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/datum"
)

// A Sample is some records in wire form. Its zero value is empty.
type Sample struct {
	Schema       records.Schema
	Keys, Values [][]byte
	size         int
}

const (
	sampledRecords = 2000
	sampledBytes   = 16 << 20
)

// Add takes records from a reader until the sample is full. All readers must have one schema.
func (s *Sample) Add(r *records.Reader) error {
	if s.Schema.Format == nil {
		s.Schema = r.Schema()
	}
	for !s.Full() && r.Next() {
		s.Keys, s.Values = append(s.Keys, bytes.Clone(r.Key())), append(s.Values, bytes.Clone(r.Value()))
		s.size += len(r.Key()) + len(r.Value())
	}
	return r.Err()
}

// Full reports whether the sample needs no more records.
func (s *Sample) Full() bool { return len(s.Keys) >= sampledRecords || s.size >= sampledBytes }

// A Guess says how to read some records.
type Guess struct {
	Key, Value Side
	// Hive is the columns and the delimiter, if the values are Hive's rows; see package hive.
	Hive string
	// Notation is that of the numbers and dates in a CSV file.
	Notation datum.Notation
}

// A Side is a guess about the keys or the values.
type Side struct {
	// What says in a few words what they are.
	What string
	// Type reads them. It is "" if they need none, or if nothing better than bytes was found.
	Type string
	// Fits is the number of sampled records that agree.
	Fits   int
	Doubts []string
	// Framed is set for messages that can be read once the user has found their schema.
	Framed *Framed
}

// Records guesses what a sample holds. Text that may be Hive's rows must have been read as lines.
func Records(s *Sample) Guess {
	g := Guess{Key: withView(side(s.Schema.Key, s.Keys), s, s.Schema.Key, s.Keys)}
	if _, isCSV := s.Schema.Format.(*records.CSVFormat); isCSV {
		g.Value, g.Notation = typedColumns(s)
		return g
	}
	if s.Schema.Format == (rcfile.Format{}) {
		g.Key = Side{What: "none", Fits: len(s.Keys)}
		g.Hive, g.Value = rcColumns(s.Schema.Value, s.Values)
		return g
	}
	rows := content(s.Schema.Value, s.Values)
	keysMatter := s.Schema.Header != nil && slices.ContainsFunc(s.Keys, func(key []byte) bool { return !bytes.Equal(key, s.Keys[0]) })
	g.Hive, g.Value = hiveRows(rows, keysMatter)
	if g.Hive == "" {
		g.Value = withView(side(s.Schema.Value, s.Values), s, s.Schema.Value, s.Values)
		g.Value = unlessLazyBinary(s, g.Value)
	} else {
		g.Key = Side{What: "ignored, since Hive does not use it", Fits: len(s.Keys)}
	}
	return g
}

// content returns what the values of a Text or a byte array hold, or nil for any other type.
func content(t *writable.Type, values [][]byte) (inner [][]byte) {
	if !slices.Contains([]string{"text", "bytes", "immutablebytes"}, t.Layout()) {
		return nil
	}
	for _, value := range values {
		inner = append(inner, t.Content(value))
	}
	return inner
}

func count(values [][]byte, fits func([]byte) bool) (n int) {
	for _, value := range values {
		if fits(value) {
			n++
		}
	}
	return n
}

// mostly allows for a few damaged records.
func mostly(fits, all int) bool { return 10*fits >= 9*all }

func side(t *writable.Type, values [][]byte) Side {
	inner := content(t, values)
	fits := count(values, func(value []byte) bool { return t.Fits(value) == nil })
	switch {
	case len(values) == 0:
		return Side{What: t.String()}
	case inner != nil:
		return inCarrier(t, inner)
	case t.Traits().IsKnown && 2*fits >= len(values):
		return Side{What: "the known class " + t.Class(), Fits: fits}
	case t.Traits().HasMessages:
		return Side{What: "Avro messages, whose schema is in the header", Fits: fits}
	case !t.IsOpaque() && !t.Traits().IsKnown:
		return Side{What: t.String(), Fits: fits}
	}
	if found, ok := asPayload(values, writable.IntType, writable.VIntType, writable.Named("uvarint")); ok {
		found.What += ", in the class " + t.Class()
		return found
	}
	found := Layout(values)
	if found.Layout == "raw" {
		return Side{What: "the class " + t.Class() + ", whose bytes show no fields", Fits: found.Fits, Doubts: found.Doubts}
	}
	return Side{What: "the custom class " + t.Class(), Type: found.Layout, Fits: found.Fits, Doubts: found.Doubts}
}

func inCarrier(t *writable.Type, inner [][]byte) Side {
	plain := Side{What: t.String(), Fits: len(inner)}
	if longest(inner) == 0 {
		return plain
	}
	if found, ok := asFrames(inner); ok {
		found.What += fmt.Sprint(", in a ", t)
		return found
	}
	if found, ok := asPayload(inner); ok {
		found.What += fmt.Sprint(", in a ", t)
		return found
	}
	isText := mostly(count(inner, isText), len(inner))
	switch {
	case isText && t.Shape().Kind == datum.String:
		return plain
	case isText:
		return Side{What: fmt.Sprint("text, in a ", t), Type: "text", Fits: len(inner)}
	}
	found := Layout(inner)
	if found.hasVarints {
		found.Doubts, plain.Doubts = append(found.Doubts, mayBeAvro), []string{mayBeAvro}
	}
	if found.Explains && found.Fits == len(inner) {
		return Side{What: fmt.Sprint("binary fields, in a ", t), Type: found.Layout, Fits: found.Fits, Doubts: found.Doubts}
	}
	plain.What += ", whose bytes show no fields"
	if found.Layout == "raw" {
		plain.Doubts = found.Doubts
	}
	return plain
}
