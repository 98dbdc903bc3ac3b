package writable

import (
	"errors"
	"fmt"
	"slices"

	"github.com/seqtool/seqtool/internal/jsonwalk"
)

// MapWritable and SortedMapWritable:
//
//	byte n | n × (id byte, utf class) | i32 entries | entries × (id, key, id, value)
//
// As JSON:
//
//	{"classes":["double"],"entries":[{"key":{"text":"a"},"value":{"double":1.0}}]}
//
// "classes" is the map's own table, kept so that the same bytes come back.
// Entries have no lengths, so one unknown class makes the whole map opaque.

var errUnknownClass = errors.New("a map holds a class that cannot be decoded")

// builtInMapIDs lists the types with the ids from -127 up. The gaps are
// ArrayWritable, ObjectWritable and TwoDArrayWritable.
var builtInMapIDs = []*Type{
	nil, BoolType, BytesType, FloatType, IntType, LongType, mapType, md5Type, NullType, nil,
	sortedMapType, TextType, nil, VIntType, VLongType,
}

const firstBuiltInID = -127

// A classTable holds the types with the ids from 1 up.
type classTable []*Type

func (c classTable) typeOf(id byte) *Type {
	if i := int(int8(id)) - firstBuiltInID; i >= 0 && i < len(builtInMapIDs) {
		return builtInMapIDs[i]
	}
	if id >= 1 && int(id) <= len(c) {
		return c[id-1]
	}
	return nil
}

// idOf returns a type's id, adding the type to the table if needed.
func (c *classTable) idOf(t *Type) byte {
	if i := slices.Index(builtInMapIDs, t); i >= 0 {
		return byte(firstBuiltInID + i)
	}
	if !slices.Contains(*c, t) {
		*c = append(*c, t)
	}
	return byte(slices.Index(*c, t) + 1)
}

func readClassTable(wire []byte) (table classTable, size int, err *FitError) {
	count, size, err := ByteType.measureCount(wire)
	if err != nil {
		return nil, 0, err
	}
	for i := range count {
		if size == len(wire) || int(wire[size]) != i+1 {
			return nil, 0, misfit("the map's class table is damaged").within("", size)
		}
		size++
		n, err := utfType.measurePayload(wire[size:])
		if err != nil {
			return nil, 0, err.within("", size)
		}
		class := string(wire[size+2 : size+n])
		t := typeOfClass(class)
		if t == nil || t.class != class || table.idOf(t) != byte(i+1) {
			return nil, 0, misfit("%w: %q", errUnknownClass, clip([]byte(class))).within("", size)
		}
		size += n
	}
	return table, size, nil
}

func measureMap(wire []byte, depth int) (int, *FitError) {
	if depth >= maxDepth {
		return 0, &FitError{Err: errTooDeep}
	}
	table, at, err := readClassTable(wire)
	if err != nil {
		return 0, err
	}
	count, size, err := IntType.measureCount(wire[at:])
	if err != nil {
		return 0, err.within("", at)
	}
	at += size
	for range 2 * count {
		if at == len(wire) {
			return 0, misfit("the data ends inside a map").within("", at)
		}
		t := table.typeOf(wire[at])
		if t == nil {
			return 0, misfit("%w: id %d", errUnknownClass, int8(wire[at])).within("", at)
		}
		if size, err = t.measure(wire[at+1:], depth+1); err != nil {
			return 0, err.within("", at+1)
		}
		at += 1 + size
	}
	return at, nil
}

// hidesUnknownClass reports whether a checked value is a map that cannot be decoded.
func (t *Type) hidesUnknownClass(wire []byte) bool {
	if t.kind != mapKind {
		return false
	}
	_, err := measureMap(wire, 0)
	return err != nil
}

func cutMapHead(wire []byte) (table classTable, count int, entries []byte) {
	table, size, _ := readClassTable(wire)
	n, entries := IntType.cutInt(wire[size:])
	return table, int(n), entries
}

func appendMapText(dst, wire []byte) (out, rest []byte) {
	table, count, wire := cutMapHead(wire)
	return appendEntriesText(dst, wire, count, func(dst, wire []byte) (out, rest []byte) {
		return table.typeOf(wire[0]).appendText(dst, wire[1:])
	})
}

func appendMapJSON(dst, wire []byte) (out, rest []byte) {
	table, count, wire := cutMapHead(wire)
	dst = append(dst, `{"classes":[`...)
	for i, t := range table {
		dst = append(append(append(separate(dst, i, ","), '"'), t.name...), '"')
	}
	dst, wire = appendEntriesJSON(append(dst, `],"entries":`...), wire, count, func(dst, wire []byte) (out, rest []byte) {
		t := table.typeOf(wire[0])
		dst, wire = t.appendJSON(appendName(append(dst, '{'), t.name), wire[1:])
		return append(dst, '}'), wire
	})
	return append(dst, '}'), wire
}

type itemPrinter func(dst, wire []byte) (out, rest []byte)

func appendEntriesText(dst, wire []byte, count int, item itemPrinter) (out, rest []byte) {
	dst = append(dst, '{')
	for i := range count {
		dst, wire = item(separate(dst, i, ", "), wire)
		dst, wire = item(append(dst, '='), wire)
	}
	return append(dst, '}'), wire
}

func appendEntriesJSON(dst, wire []byte, count int, item itemPrinter) (out, rest []byte) {
	dst = append(dst, '[')
	for i := range count {
		dst, wire = item(append(separate(dst, i, ","), `{"key":`...), wire)
		dst, wire = item(append(dst, `,"value":`...), wire)
		dst = append(dst, '}')
	}
	return append(dst, ']'), wire
}

func (t *Type) mapFromJSON(dst, json []byte, depth int) ([]byte, error) {
	start := len(dst)
	if encoded, ok := base64Member(json); ok && depth == 0 {
		dst, err := appendFromBase64(dst, encoded)
		if err != nil {
			return dst, err
		}
		return dst, t.Check(dst[start:])
	}
	classes, entries, err := jsonwalk.Pair(json, "classes", "entries")
	if err != nil || entries == nil {
		return dst, notA(json, `a map, such as {"entries":[{"key":{"text":"a"},"value":{"int":1}}]}`)
	}
	var table classTable
	if classes != nil {
		err = jsonwalk.Array(classes, func(quoted []byte) error {
			_, _, err := table.enter(string(quoted[min(1, len(quoted)-1) : len(quoted)-1]))
			return err
		})
		if err != nil {
			return dst, err
		}
	}
	dst, err = entriesFromJSON(dst, entries, func(dst, item []byte) ([]byte, error) {
		name, value, err := soleMember(item)
		if err != nil {
			return dst, err
		}
		t, id, err := table.enter(name)
		if err != nil {
			return dst, err
		}
		return t.fromJSON(append(dst, id), value, depth+1)
	})
	head := []byte{byte(len(table))}
	for i, t := range table {
		head = appendFixed(append(head, byte(i+1)), uint64(len(t.class)), 2)
		head = append(head, t.class...)
	}
	return slices.Insert(dst, start, head...), err
}

// enter returns the type with a short name, and its id.
func (c *classTable) enter(name string) (*Type, byte, error) {
	t := typeNamed(name)
	if t == nil || t.class == "" {
		return nil, 0, fmt.Errorf("a map cannot hold the type %q", clip([]byte(name)))
	}
	return t, c.idOf(t), nil
}
