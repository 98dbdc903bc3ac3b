package classes

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/datum"
)

// A resultView is hbase({"d:visits":long}): a Result with a field for each column that is named.
type resultView struct {
	shape  *datum.Shape
	places map[string]int // of the fields, by family:qualifier
	cells  []cellDecoder
}

// A cellDecoder sends a value in the form of Bytes.toBytes. If it fails, it has sent nothing.
type cellDecoder func(d *writable.Decoder, value []byte) error

func (result) View(of *datum.Shape) (view, stored writable.Encoding, _ error) {
	if of.Kind != datum.Record {
		return nil, nil, errors.New(`it takes columns, such as {"d:visits":long}`)
	}
	v := &resultView{shape: &datum.Shape{Kind: datum.Record, Name: of.Name}, places: map[string]int{}}
	for i, f := range of.Fields {
		if !strings.Contains(f.Name, ":") {
			return nil, nil, fmt.Errorf(`%.60q is no "family:qualifier"`, f.Name)
		}
		decode := newCellDecoder(f.Shape.Required())
		if decode == nil {
			return nil, nil, fmt.Errorf("%.60q has the type %.60s, and a cell holds long, int, short, byte, "+
				"double, float, bool, decimal(P,S), millis, text or bytes", f.Name, f.Shape.Name)
		}
		v.places[f.Name] = i
		v.cells = append(v.cells, decode)
		v.shape.Fields = append(v.shape.Fields, datum.Field{Name: printable(f.Name), Shape: f.Shape.OrNull()})
	}
	return v, result{}, nil
}

// printable escapes a binary qualifier, since the name of a column must be text.
func printable(name string) string {
	if utf8.ValidString(name) && !strings.Contains(name, "\x00") {
		return name
	}
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}

// newCellDecoder returns nil for a shape that Bytes.toBytes has no form for.
func newCellDecoder(shape *datum.Shape) cellDecoder {
	t := writable.Named(shape.Name)
	switch {
	case shape.Kind == datum.Decimal:
		return func(d *writable.Decoder, value []byte) error { return decodeBigDecimal(d, shape, value) }
	case shape.Name == "text":
		return func(d *writable.Decoder, value []byte) error {
			d.String(value)
			return nil
		}
	case shape.Name == "bytes" || shape.Name == "blob":
		return func(d *writable.Decoder, value []byte) error {
			d.Bytes(shape, value)
			return nil
		}
	case t == nil || t.Carrier().Traits().Width <= 0:
		return nil
	}
	width := t.Carrier().Traits().Width
	return func(d *writable.Decoder, value []byte) error {
		if len(value) != width {
			return fmt.Errorf("the cell has %d bytes, and %s takes %d", len(value), shape.Name, width)
		}
		if shape.Kind == datum.Bool { // true is ff, and Bytes.toBoolean takes all but 00 for it
			d.Bool(value[0] != 0)
			return nil
		}
		_, err := d.Part(t, value)
		return err
	}
}

// decodeBigDecimal reads an i32 scale, and then the digits in two's complement.
func decodeBigDecimal(d *writable.Decoder, shape *datum.Shape, value []byte) error {
	const scaleBytes, mostDigitBytes, farthestScale = 4, 64, 200
	if len(value) <= scaleBytes || len(value) > scaleBytes+mostDigitBytes {
		return fmt.Errorf("the cell has %d bytes, and a decimal takes from %d to %d", len(value), scaleBytes+1, scaleBytes+mostDigitBytes)
	}
	scale := int(int32(binary.BigEndian.Uint32(value)))
	if scale < -farthestScale || scale > farthestScale {
		return fmt.Errorf("the cell is no %s: its scale is %d", shape.Name, scale)
	}
	digits := datumops.FromTwosComplement(value[scaleBytes:])
	rescaled, exact := datumops.Rescale(digits, scale, shape)
	if !exact {
		return fmt.Errorf("%sE%d is not exact as a %s", digits.AppendText(nil, 0), -scale, shape.Name)
	}
	d.Decimal(shape, rescaled)
	return nil
}

func (v *resultView) Shape() *datum.Shape { return v.shape }
func (v *resultView) NamesRows()          {}

func (v *resultView) Decode(d *writable.Decoder, wire []byte) (int, error) {
	s := scanners.Get().(*scanner)
	defer scanners.Put(s)
	size, err := s.start(wire)
	rules := d.Rules
	if err == nil && rules.Row != nil && len(s.cells) > 0 {
		err = rules.Row(s.cells[0].row)
	}
	if err != nil {
		return 0, err
	}
	s.found = append(s.found[:0], make([]*cell, len(v.cells))...)
	s.scan(func(name []byte, c *cell) {
		if place, isNamed := v.places[string(name)]; isNamed {
			s.found[place] = c
		} else if rules.LeftOut != nil {
			rules.LeftOut(name)
		}
	})
	return size, v.send(d, s.found)
}

func (v *resultView) send(d *writable.Decoder, found []*cell) error {
	d.Begin(v.shape, len(found))
	for i, c := range found {
		f := &v.shape.Fields[i]
		d.Field(f)
		if c == nil {
			d.Null()
			continue
		}
		if why := v.cells[i](d, c.value); why != nil {
			if err := d.Rules.Allow(f.Name, why); err != nil {
				return &datumops.FieldError{Name: f.Name, Err: err}
			}
			d.Null()
		}
	}
	d.End()
	return nil
}
