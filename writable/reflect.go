package writable

import (
	"errors"
	"fmt"
	"reflect"
	"unicode/utf8"
)

var typesOfGoTypes = map[reflect.Type]*Type{
	reflect.TypeFor[Text](): TextType, reflect.TypeFor[VInt](): VIntType, reflect.TypeFor[VLong](): VLongType,
	reflect.TypeFor[Null](): NullType, reflect.TypeFor[MD5](): md5Type, reflect.TypeFor[Raw](): rawType,
}

var typesOfGoKinds = map[reflect.Kind]*Type{
	reflect.Bool: BoolType, reflect.Int8: ByteType, reflect.Int16: ShortType, reflect.Int32: IntType,
	reflect.Int64: LongType, reflect.Float32: FloatType, reflect.Float64: DoubleType, reflect.String: TextType,
}

func isByteSlice(g reflect.Type) bool {
	return g.Kind() == reflect.Slice && g.Elem().Kind() == reflect.Uint8
}

// typeOfGo returns the default wire form of a Go type.
func typeOfGo(g reflect.Type, depth int) (*Type, error) {
	switch {
	case depth > maxDepth:
		return nil, errTooDeep
	case reflect.PointerTo(g).Implements(reflect.TypeFor[Marshaler]()):
		return nil, errors.New("a Marshaler cannot be part of another type")
	case typesOfGoTypes[g] != nil:
		return typesOfGoTypes[g], nil
	case typesOfGoKinds[g.Kind()] != nil:
		return typesOfGoKinds[g.Kind()], nil
	case isByteSlice(g):
		return BytesType, nil
	case g.Kind() == reflect.Slice:
		elem, err := typeOfGo(g.Elem(), depth+1)
		if err != nil {
			return nil, err
		}
		return newList(IntType, elem), checkElement(elem)
	case g.Kind() == reflect.Struct:
		return typeOfStruct(g, depth)
	}
	return nil, fmt.Errorf("%s has no wire form; use int32, int64, float64, bool, string, a slice or a struct", g)
}

func typeOfStruct(g reflect.Type, depth int) (*Type, error) {
	var fields []field
	for f := range g.Fields() {
		tag := f.Tag.Get("writable")
		if tag == "-" {
			continue
		}
		if !f.IsExported() {
			return nil, fmt.Errorf("field %s is not exported; export it or tag it `writable:\"-\"`", f.Name)
		}
		t, err := typeOfGo(f.Type, depth+1)
		if err == nil && tag != "" {
			if t, err = ParseType(tag); err == nil && !canHold(f.Type, t) {
				err = fmt.Errorf("a %s cannot be stored as %s", f.Type, tag)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", f.Name, err)
		}
		fields = append(fields, field{f.Name, t})
	}
	return newRecord("", fields), checkFields(fields)
}

// canHold reports whether a Go type holds every value of a tagged form.
func canHold(g reflect.Type, t *Type) bool {
	switch {
	case t.IsInteger():
		return g.Kind() >= reflect.Int8 && g.Kind() <= reflect.Int64 && g.Bits() >= t.bits
	case t.isString() || t.kind == bytesKind:
		return g.Kind() == reflect.String || isByteSlice(g)
	case t.kind == listKind:
		return g.Kind() == reflect.Slice && canHold(g.Elem(), t.elem)
	}
	plain, err := typeOfGo(g, 0)
	return err == nil && plain.Layout() == t.Layout()
}

// A plan pairs a Type with the places of its parts in a Go type.
type plan struct {
	typ   *Type
	index int    // of the struct field
	parts []plan // a record's fields, or a list's one element
}

func newPlan(g reflect.Type, t *Type) plan {
	p := plan{typ: t}
	if t.kind == listKind {
		p.parts = []plan{newPlan(g.Elem(), t.elem)}
	}
	for _, f := range t.fields {
		goField, _ := g.FieldByName(f.name)
		part := newPlan(goField.Type, f.typ)
		part.index = goField.Index[0]
		p.parts = append(p.parts, part)
	}
	return p
}

func (p *plan) append(dst []byte, v reflect.Value) (_ []byte, err error) {
	switch t := p.typ; t.kind {
	case nullKind:
		return dst, nil
	case boolKind:
		return appendBool(dst, v.Bool()), nil
	case intKind, varintKind:
		return t.appendCheckedInt(dst, v.Int())
	case floatKind:
		return t.appendFloat(dst, v.Float()), nil
	case recordKind:
		for i := range p.parts {
			if dst, err = p.parts[i].append(dst, v.Field(p.parts[i].index)); err != nil {
				return dst, fmt.Errorf("field %s: %w", t.fields[i].name, err)
			}
		}
		return dst, nil
	case listKind:
		dst, err = t.count.appendCheckedInt(dst, int64(v.Len()))
		for i := 0; i < v.Len() && err == nil; i++ {
			dst, err = p.parts[0].append(dst, v.Index(i))
		}
		return dst, err
	default:
		var payload []byte
		if v.Kind() == reflect.String {
			payload = []byte(v.String())
		} else {
			payload = v.Bytes()
		}
		if t.isString() {
			return t.appendString(dst, payload)
		}
		return t.appendPayload(dst, payload)
	}
}

// decode sets v from the first value of checked bytes.
func (p *plan) decode(wire []byte, v reflect.Value) (rest []byte) {
	switch t := p.typ; t.kind {
	case nullKind:
	case boolKind:
		v.SetBool(wire[0] != 0)
		wire = wire[1:]
	case intKind, varintKind:
		n, rest := t.cutInt(wire)
		v.SetInt(n)
		return rest
	case floatKind:
		f, rest := t.cutFloat(wire)
		v.SetFloat(f)
		return rest
	case recordKind:
		for i := range p.parts {
			wire = p.parts[i].decode(wire, v.Field(p.parts[i].index))
		}
	case listKind:
		var count int64
		count, wire = t.count.cutInt(wire)
		v.SetZero() // a slice that the caller kept stays as it was
		v.Grow(int(count))
		v.SetLen(int(count))
		for i := range int(count) {
			wire = p.parts[0].decode(wire, v.Index(i))
		}
	default:
		payload, rest := t.cutPayload(wire)
		if t.isString() && t.kind != textKind && !utf8.Valid(payload) {
			payload = t.appendUTF8(nil, payload)
		}
		switch v.Kind() {
		case reflect.String:
			v.SetString(string(payload))
		case reflect.Array:
			copy(v.Bytes(), payload)
		default:
			v.SetBytes(payload)
		}
		return rest
	}
	return wire
}
