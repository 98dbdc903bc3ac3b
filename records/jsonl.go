package records

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/jsonwalk"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/textkv"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/datum"
)

// JSONLFormat is one {"key":...,"value":...} on each line, without loss. If columns
// are named, or the first line has other members or only an object on one side, it is read as a table.
type JSONLFormat struct {
	// Verbatim is as in [TextFormat]. Each line must be an object.
	Verbatim bool
	// StringsOnly refuses to read JSON other than a string on a side that has no
	// type, where it would become Text and so be quoted when it is written again.
	StringsOnly bool
	// KeepsNames writes a row as a plain object where "key" or "value" would replace the name of a column.
	KeepsNames bool
	// Escape, if it is set, rewrites each line that is written.
	Escape func(dst, text []byte) []byte
}

// Traits implements [Format].
func (*JSONLFormat) Traits() Traits {
	return Traits{Name: "jsonl", Extensions: []string{".jsonl", ".ndjson"}, NeedsExtension: true, ShowsCut: true}
}

// Recognize implements [InputFormat].
func (*JSONLFormat) Recognize([]byte) bool { return false }

// Open implements [InputFormat].
func (f *JSONLFormat) Open(in *Input) (Decoder, error) {
	d, err := newLineDecoder(in, textkv.NoQuotes)
	if err != nil {
		return nil, err
	}
	o := in.Options
	if f.Verbatim && o.allowsVerbatim() {
		d.beVerbatim()
		partitions := o.Partitions.Of(in.Split.Path)
		d.newParser = func() lineParser { return newObjectParser(partitions) }
		return d, nil
	}
	d.schema.Key = inJSON(d.schema.Key, o.IntoKey, o.LooseKey && o.Key == nil)
	d.schema.Value = inJSON(d.schema.Value, o.IntoValue, o.LooseValue && o.Value == nil)
	d.newParser = func() lineParser {
		p := &jsonParser{
			key:   jsonSide{typ: d.schema.Key, stringsOnly: f.StringsOnly && o.Key == nil && o.IntoKey == nil},
			value: jsonSide{typ: d.schema.Value, stringsOnly: f.StringsOnly && o.Value == nil && o.IntoValue == nil},
		}
		p.key.source.Notation, p.value.source.Notation = &o.Notation, &o.Notation
		return p.parse
	}
	objects, err := openObjects(d)
	switch {
	case errors.Is(err, errNoObject):
		return nil, nil
	case err != nil:
		return nil, err
	case objects != nil && o.viewsWholeLines():
		d.schema.Heading, d.schema.Key, d.schema.Value = nil, writable.NullType, writable.TextType
		d.newParser = func() lineParser { return newObjectParser(nil) }
		return d, nil
	case objects != nil:
		return objects, nil
	}
	return d, nil
}

func isBlank(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 }

// newObjectParser takes each object as it stands. One that is a row of a table gains the partitions that it lacks.
func newObjectParser(partitions []table.Partition) lineParser {
	text, has := sideParser{typ: writable.TextType}, make([]bool, len(partitions))
	var row datumops.JSONSink
	var parse lineParser
	parse = func(dst *Batch, line []byte, offset int64) error {
		if isBlank(line) {
			return nil
		}
		isRow := false
		clear(has)
		err := jsonwalk.Object(line, func(name, _ []byte) error {
			isRow = isRow || string(name) != "key" && string(name) != "value"
			for i, p := range partitions {
				has[i] = has[i] || p.Name == string(name)
			}
			return nil
		})
		if err != nil {
			if quoted := jsonwalk.QuoteNonFinite(line); quoted != nil {
				return parse(dst, quoted, offset)
			}
			return err
		}
		for i, p := range partitions {
			if isRow && !has[i] {
				line = withMember(&row, line, p)
			}
		}
		_ = text.parse(line) // any bytes are a Text
		dst.Add(nil, text.wire, offset)
		return nil
	}
	return parse
}

// withMember returns an object, which is not empty, with one more member.
func withMember(out *datumops.JSONSink, object []byte, p table.Partition) []byte {
	out.Reset(append(append(out.Out[:0], object[:bytes.LastIndexByte(object, '}')]...), ','))
	out.String([]byte(p.Name))
	out.Reset(append(out.Out, ':'))
	if p.Value == nil {
		out.Null()
	} else {
		out.String(p.Value)
	}
	out.Out = append(out.Out, '}')
	return out.Out
}

type jsonParser struct{ key, value jsonSide }

type jsonSide struct {
	typ         *writable.Type
	stringsOnly bool
	source      datumops.JSONSource
	wire        []byte
}

func (p *jsonParser) parse(dst *Batch, line []byte, offset int64) error {
	key, value, isSimple := jsonwalk.SimpleRecord(line)
	if isSimple && p.key.parseSimple(key) && p.value.parseSimple(value) {
		dst.Add(p.key.wire, p.value.wire, offset)
		return nil
	}
	if isBlank(line) {
		return nil
	}
	key, value, err := jsonwalk.Pair(line, "key", "value")
	if err != nil {
		if quoted := jsonwalk.QuoteNonFinite(line); quoted != nil {
			return p.parse(dst, quoted, offset)
		}
		return err
	}
	if p.key.stringsOnly && !isJSONText(key) || p.value.stringsOnly && !isJSONText(value) {
		return causes.ErrUntypedJSON
	}
	if err := pairError(p.key.parse(key), p.value.parse(value)); err != nil {
		return err
	}
	dst.Add(p.key.wire, p.value.wire, offset)
	return nil
}

func isJSONText(json []byte) bool {
	return json == nil || json[0] == '"' || bytes.HasPrefix(json, []byte(`{"base64":`))
}

func mayBeNull(t *writable.Type) bool {
	return t.Shape().Kind == datum.Optional || t.Shape().Name == "json"
}

// parseSimple takes an integer or a string without escapes. It leaves any error for parse to find.
func (s *jsonSide) parseSimple(json []byte) bool {
	var err error
	switch {
	case s.typ == writable.TextType && json[0] == '"':
		text := json[1 : len(json)-1]
		s.wire = append(writable.AppendVLong(s.wire[:0], int64(len(text))), text...)
	case s.stringsOnly:
		return false
	case s.typ == writable.IntType || s.typ == writable.LongType:
		s.wire, err = s.typ.AppendFromText(s.wire[:0], json)
	default:
		err = s.encode(json)
	}
	return err == nil
}

func (s *jsonSide) encode(json []byte) (err error) {
	if s.typ.Traits().IsKnown {
		s.wire, err = s.typ.AppendFromJSON(s.wire[:0], json)
		return err
	}
	s.source.Reset(json)
	s.wire, err = s.typ.Encode(s.wire[:0], &s.source)
	return err
}

func (s *jsonSide) parse(json []byte) error {
	switch {
	case json == nil && s.typ.Shape().Kind == datum.Optional:
		return s.parse([]byte("null"))
	case json != nil && (string(json) != "null" || mayBeNull(s.typ)):
		return s.encode(json)
	case s.typ.IsNull():
		return nil
	}
	return fmt.Errorf("%w, not a value of type %s", causes.ErrNullSide, s.typ.Layout())
}

// Create implements [OutputFormat].
func (f *JSONLFormat) Create(dst io.Writer, key, value *writable.Type, o WriteOptions) (Encoder, error) {
	renames := func(side table.Side, name string) bool { return side.Column.Name != "" && side.Column.Name != name }
	t, err := o.Table(key, value)
	isObject := f.KeepsNames && err == nil && (renames(t.Key, "key") || renames(t.Value, "value"))
	e := newLineEncoder(dst, key, value, func(key, value *writable.Type) Printer {
		if isObject {
			return newObjectPrinter(t.WithTypes(key, value), escaper{escape: f.Escape})
		}
		p := &jsonPrinter{key: key, value: value, omitKey: o.OmitKey, omitValue: o.OmitValue, escaper: escaper{escape: f.Escape}}
		return p.print
	})
	if err == nil && t.IsPlain() {
		e.columns, e.newRowPrinter = t.Schema, func() rowPrinter { return newJSONRowPrinter(t, isObject, escaper{escape: f.Escape}) }
	}
	return e, nil
}

func newJSONRowPrinter(t *table.Table, isObject bool, e escaper) rowPrinter {
	appendRow := t.AppendJSONObject
	if !isObject {
		appendRow = t.JSONRecords()
	}
	return func(dst []byte, rows *table.Source) ([]byte, error) {
		line, err := appendRow(dst, rows)
		if err != nil {
			return nil, err
		}
		return append(e.escapeFrom(line, len(dst)), '\n'), nil
	}
}

func newObjectPrinter(t *table.Table, e escaper) Printer {
	var out datumops.JSONSink
	row, decode := &datum.Shape{Kind: datum.Record}, t.NewDecoder(&out, true)
	return func(dst, key, value []byte) ([]byte, error) {
		out.Reset(dst)
		out.Begin(row, len(t.Fields))
		if err := decode(key, value); err != nil {
			return nil, err
		}
		out.End()
		return append(e.escapeFrom(out.Out, len(dst)), '\n'), nil
	}
}

type jsonPrinter struct {
	key, value         *writable.Type
	omitKey, omitValue bool
	escaper
}

func (p *jsonPrinter) print(dst, key, value []byte) (_ []byte, err error) {
	start := len(dst)
	dst = append(dst, '{')
	if !p.omitKey {
		dst, err = p.key.AppendJSON(append(dst, `"key":`...), key)
		if err != nil {
			return nil, table.SideError("key", err)
		}
	}
	if !p.omitKey && !p.omitValue {
		dst = append(dst, ',')
	}
	if !p.omitValue {
		dst, err = p.value.AppendJSON(append(dst, `"value":`...), value)
		if err != nil {
			return nil, table.SideError("value", err)
		}
	}
	dst = p.escapeFrom(append(dst, '}'), start)
	return append(dst, '\n'), nil
}
