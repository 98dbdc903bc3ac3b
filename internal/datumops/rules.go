package datumops

import "github.com/seqtool/seqtool/writable/datum"

// ViewRules say what a view does about a message that is not quite its layout. Each may be unset.
type ViewRules struct {
	// Change is told of an optional field that does not fit, and of a member that is no field. It may replace the error.
	Change func(name string, why error) error
	// Lenient says that Change may return nil. The field is then null, and the member is dropped.
	Lenient bool
	// LeftOut is told of each column of an HBase row that the layout does not name.
	LeftOut func(name []byte)
	// Row is told the name of an HBase row, before its columns are decoded.
	Row func(name []byte) error
	// Notation is that of the numbers and dates in JSON.
	Notation *datum.Notation
}

// Allow returns nil if a field or a member may be passed over, despite an error.
func (r *ViewRules) Allow(name string, why error) error {
	if r.Change == nil {
		return why
	}
	return r.Change(name, why)
}

// A Watcher hears what the messages of one file hold besides their values. Several goroutines may use one at once.
type Watcher interface {
	// SchemaID takes that of Confluent's frame.
	SchemaID(id uint32) error
	// Drop notes a field that the schema says to leave out.
	Drop(field string)
	// Allow returns nil if a part that does not fit may be dropped or be null, and otherwise the error.
	Allow(field string, why error) error
}

// Settings change how one use of a type decodes and prints its values. Those that are unset stay as they were.
type Settings struct {
	// Views makes the type as safe for concurrent use as these rules are.
	Views *ViewRules
	// Watcher is for messages of Avro or protobuf.
	Watcher Watcher
	// OnCarry is called for each value that is printed as opaque bytes.
	OnCarry func(why error)
	// NeverCarry makes such a value an error. Decoding is then faster, since it need not try a value before it sends any event.
	NeverCarry bool
	// Text is the style of a value that has several parts.
	Text TextStyle
}

// An Unbatcher passes the wire form of each element of a value to yield. It is for one goroutine.
type Unbatcher func(wire []byte, yield func(element []byte)) error
