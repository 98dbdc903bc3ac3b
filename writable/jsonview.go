package writable

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/jsonwalk"
	"github.com/seqtool/seqtool/writable/datum"
)

// A jsonView is all remaining bytes, which hold JSON of a declared shape. An object is read as a row of JSON Lines is.
type jsonView struct {
	shape   *datum.Shape
	places  map[string]int // of the fields
	folded  [][]byte       // their names, without underscores
	readers sync.Pool
}

func (jsonValue) View(of *datum.Shape) (view, stored Encoding, _ error) {
	v := &jsonView{shape: of, places: map[string]int{}}
	for i, f := range of.Fields {
		v.places[f.Name] = i
		v.folded = append(v.folded, appendFolded(nil, []byte(f.Name)))
	}
	v.readers.New = v.newReader
	return v, Named("chars").encoding, nil
}

func appendFolded(dst, name []byte) []byte {
	for _, b := range bytes.TrimSpace(name) {
		if b != '_' {
			dst = append(dst, b)
		}
	}
	return dst
}

func (v *jsonView) Shape() *datum.Shape { return v.shape }
func (v *jsonView) TakesAll() bool      { return true }

func (v *jsonView) Decode(d *Decoder, wire []byte) (int, error) {
	r := v.readers.Get().(*jsonReader)
	defer v.readers.Put(r)
	r.rules = d.Rules
	r.source.Notation = r.rules.Notation
	if v.shape.Kind == datum.Record && datumops.IsFixed(v.shape) {
		return len(wire), r.sendObject(d.Sink, wire)
	}
	var err error
	d.scratch, err = datumops.AppendCompactJSON(d.scratch[:0], wire)
	if err != nil {
		return 0, err
	}
	return len(wire), r.sendMember(d.Sink, &datum.Field{Name: "value", Shape: v.shape}, d.scratch)
}

// A jsonReader holds what one value needs.
type jsonReader struct {
	*jsonView
	rules   *datumops.ViewRules
	source  datumops.JSONSource
	walker  *jsonwalk.Members
	members [][]byte // of each field
	strays  bool     // some member does not have a field's very name
	name    []byte
	column  string
	asked   bool // the rules have passed all that the current member holds
}

func (v *jsonView) newReader() any {
	r := &jsonReader{jsonView: v, walker: jsonwalk.NewMembers(jsonwalk.PlaceIn(v.places)), members: make([][]byte, len(v.shape.Fields))}
	r.source = datumops.JSONSource{Exact: true, KeepsDigits: true, Spare: r.spare}
	return r
}

func (r *jsonReader) spare(why error) error {
	if r.asked {
		return nil
	}
	return r.rules.Allow(r.column, why)
}

func (r *jsonReader) sendObject(sink datum.Sink, json []byte) error {
	if err := r.findMembers(json); err != nil {
		return err
	}
	sink.Begin(r.shape, len(r.members))
	for i, member := range r.members {
		f := &r.shape.Fields[i]
		sink.Field(f)
		if err := r.sendMember(sink, f, member); err != nil {
			return &datumops.FieldError{Name: f.Name, Err: err}
		}
	}
	sink.End()
	return nil
}

func (r *jsonReader) findMembers(json []byte) error {
	clear(r.members)
	r.strays = false
	if err := r.walker.Walk(json, r.take); err != nil {
		if quoted := jsonwalk.QuoteNonFinite(json); quoted != nil {
			return r.findMembers(quoted)
		}
		return err
	}
	if r.strays {
		return r.walker.Walk(json, r.takeStray)
	}
	return nil
}

func (r *jsonReader) take(place int, _, value []byte) error {
	if place >= 0 {
		r.members[place] = value
	} else {
		r.strays = true
	}
	return nil
}

// takeStray gives a member to a field that has none, if their names differ only in letter case and underscores.
func (r *jsonReader) takeStray(own int, name, value []byte) error {
	if own >= 0 {
		return nil
	}
	r.name = appendFolded(r.name[:0], name)
	place := slices.IndexFunc(r.folded, func(field []byte) bool { return bytes.EqualFold(field, r.name) })
	if place < 0 || r.members[place] != nil {
		return r.rules.Allow(string(name), fmt.Errorf("the layout %w %.60q", datumops.ErrNoField, name))
	}
	r.members[place] = value
	return nil
}

// sendMember takes nil for one that is missing.
func (r *jsonReader) sendMember(sink datum.Sink, f *datum.Field, member []byte) error {
	isOptional := f.Shape.OrNull() == f.Shape
	switch {
	case member == nil && (isOptional || f.Shape.Kind == datum.Dynamic):
		sink.Null()
		return nil
	case member == nil:
		return fmt.Errorf("it is missing, which only an optional(%.60s) may be", f.Shape.Name)
	}
	r.column, r.asked = f.Name, false
	if isOptional && r.rules.Lenient { // a sink cannot take back a part of a value
		r.source.Reset(member)
		if err := datumops.Copy(datum.Discard{}, &r.source, f.Shape); err != nil {
			sink.Null()
			return r.rules.Allow(f.Name, err)
		}
		r.asked = true
	}
	r.source.Reset(member)
	err := datumops.Copy(sink, &r.source, f.Shape)
	if err != nil && isOptional {
		return r.rules.Allow(f.Name, err)
	}
	return err
}
