package writable

import (
	"fmt"
	"strconv"
)

// ArrayPrimitiveWritable:
//
//	utf element name | i32 count | elements
//
// As JSON it is {"int":[1,2,3]}. A char is a number from 0 to 65535.

// A primitive is one of Java's eight element types.
type primitive struct {
	name string
	list *Type
}

var primitives = []primitive{
	{"boolean", newList(IntType, BoolType)}, {"byte", newList(IntType, ByteType)},
	{"short", newList(IntType, ShortType)}, {"char", newList(IntType, ShortType)},
	{"int", newList(IntType, IntType)}, {"long", newList(IntType, LongType)},
	{"float", newList(IntType, FloatType)}, {"double", newList(IntType, DoubleType)},
}

func primitiveNamed(name string) *primitive {
	for i := range primitives {
		if primitives[i].name == name {
			return &primitives[i]
		}
	}
	return nil
}

func measureArray(wire []byte) (int, *FitError) {
	head, err := utfType.measurePayload(wire)
	if err != nil {
		return 0, err
	}
	p, items := cutArrayHead(wire)
	if p == nil {
		return 0, misfit("%q is not a primitive type", clip(wire[2:head]))
	}
	size, err := p.list.measure(items, 0)
	if err != nil {
		return 0, err.within("", head)
	}
	return head + size, nil
}

func cutArrayHead(wire []byte) (p *primitive, items []byte) {
	name, items := utfType.cutPayload(wire)
	return primitiveNamed(string(name)), items
}

func (p *primitive) appendText(dst, items []byte) (out, rest []byte) {
	if p.name == "char" {
		return appendChars(dst, items, ", ")
	}
	return p.list.appendText(dst, items)
}

func (p *primitive) appendJSON(dst, items []byte) (out, rest []byte) {
	dst = appendName(append(dst, '{'), p.name)
	if p.name == "char" {
		dst, rest = appendChars(dst, items, ",")
	} else {
		dst, rest = p.list.appendJSON(dst, items)
	}
	return append(dst, '}'), rest
}

func appendChars(dst, items []byte, separator string) (out, rest []byte) {
	count, items := IntType.cutInt(items)
	dst = append(dst, '[')
	for i := range int(count) {
		dst, items = strconv.AppendUint(separate(dst, i, separator), readFixed(items[:2]), 10), items[2:]
	}
	return append(dst, ']'), items
}

func arrayFromJSON(dst, json []byte, depth int) ([]byte, error) {
	name, items, err := soleMember(json)
	if err != nil {
		return dst, err
	}
	p := primitiveNamed(name)
	if p == nil {
		return dst, fmt.Errorf("%q is not a primitive type", clip([]byte(name)))
	}
	dst = append(appendFixed(dst, uint64(len(name)), 2), name...)
	if name != "char" {
		return p.list.fromJSON(dst, items, min(depth, maxDepth-1))
	}
	return countedFromJSON(dst, items, IntType, func(dst, item []byte) ([]byte, error) {
		unit, err := strconv.ParseUint(string(item), 10, 16)
		if err != nil {
			return dst, notA(item, "a number from 0 to 65535")
		}
		return appendFixed(dst, unit, 2), nil
	})
}
