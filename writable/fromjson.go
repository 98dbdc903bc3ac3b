package writable

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/seqtool/seqtool/internal/jsonwalk"
)

// AppendFromJSON appends the wire form of one JSON value; see [Type.AppendJSON].
// A number may be quoted. Read as text, a number, a Boolean, an array or an
// object becomes its JSON.
func (t *Type) AppendFromJSON(dst, json []byte) ([]byte, error) {
	return t.fromJSON(dst, bytes.TrimSpace(json), 0)
}

func (t *Type) fromJSON(dst, json []byte, depth int) ([]byte, error) {
	switch {
	case depth > maxDepth:
		return dst, errTooDeep
	case t.kind == nullKind && string(json) == "null":
		return dst, nil
	case t.kind == nullKind || len(json) == 0 || string(json) == "null":
		return dst, notA(json, "a value of type "+t.Layout())
	}
	switch t.kind {
	case boolKind, intKind, varintKind, floatKind, md5Kind:
		if len(json) > 1 && json[0] == '"' && json[len(json)-1] == '"' {
			json = json[1 : len(json)-1]
		}
		return t.AppendFromText(dst, json)
	case recordKind:
		return t.recordFromJSON(dst, json, depth)
	case listKind:
		return countedFromJSON(dst, json, t.count, func(dst, item []byte) ([]byte, error) {
			return t.elem.fromJSON(dst, item, depth+1)
		})
	case mapKind:
		return t.mapFromJSON(dst, json, depth)
	case arrayKind:
		return arrayFromJSON(dst, json, depth)
	}
	start := len(dst)
	dst, err := t.payloadFromJSON(dst, json, depth)
	if err != nil {
		return dst, err
	}
	return t.sealPayload(dst, start)
}

func (t *Type) payloadFromJSON(dst, json []byte, depth int) ([]byte, error) {
	if encoded, ok := base64Member(json); ok {
		return appendFromBase64(dst, encoded)
	}
	switch {
	case t.kind == typedKind:
		return typedFromJSON(dst, json, depth)
	case !t.isString():
		return appendFromBase64(dst, json)
	case json[0] != '"':
		return t.appendJavaOrPlain(dst, json), nil
	case t.kind == textKind:
		return jsontext.AppendUnquote(dst, json)
	}
	var room [256]byte
	s, err := jsontext.AppendUnquote(room[:0], json)
	return t.appendJavaUTF(dst, s), err
}

func (t *Type) appendJavaOrPlain(dst, s []byte) []byte {
	if t.kind == textKind {
		return append(dst, s...)
	}
	return t.appendJavaUTF(dst, s)
}

// base64Member returns the string in {"base64":"..."}.
func base64Member(json []byte) (encoded []byte, ok bool) {
	if json[0] != '{' {
		return nil, false
	}
	name, encoded, err := soleMember(json)
	return encoded, err == nil && name == "base64"
}

func appendFromBase64(dst, json []byte) ([]byte, error) {
	var room [256]byte
	encoded, err := jsontext.AppendUnquote(room[:0], json)
	if err == nil {
		dst, err = base64.StdEncoding.AppendDecode(dst, encoded)
	}
	if err != nil {
		return dst, notA(json, "a base64 string")
	}
	return dst, nil
}

func (t *Type) recordFromJSON(dst, json []byte, depth int) ([]byte, error) {
	var room [16][]byte
	members := slices.Grow(room[:0], len(t.fields))[:len(t.fields)]
	next := 0
	err := jsonwalk.Object(json, func(name, value []byte) error {
		if next >= len(t.fields) || t.fields[next].name != string(name) {
			if next = fieldIndex(t.fields, string(name)); next < 0 {
				return fmt.Errorf("%s has no field %q", t.Layout(), clip(name))
			}
		}
		members[next] = value
		next++
		return nil
	})
	if err != nil {
		return dst, err
	}
	for i, f := range t.fields {
		if members[i] == nil {
			return dst, fmt.Errorf("field %s is missing", f.name)
		}
		if dst, err = f.typ.fromJSON(dst, members[i], depth+1); err != nil {
			return dst, fmt.Errorf("field %s: %w", f.name, err)
		}
	}
	return dst, nil
}

type itemReader func(dst, json []byte) ([]byte, error)

func itemsFromJSON(dst, json []byte, read itemReader) (_ []byte, count int, err error) {
	err = jsonwalk.Array(json, func(item []byte) (err error) {
		dst, err = read(dst, item)
		count++
		return err
	})
	return dst, count, err
}

// countedFromJSON appends the number of an array's items, then the items.
func countedFromJSON(dst, json []byte, countType *Type, read itemReader) ([]byte, error) {
	start := len(dst)
	dst, count, err := itemsFromJSON(dst, json, read)
	if err != nil {
		return dst, err
	}
	return countType.sealCount(dst, start, count)
}

// entriesFromJSON reads [{"key":...,"value":...},...].
func entriesFromJSON(dst, json []byte, read itemReader) ([]byte, error) {
	return countedFromJSON(dst, json, IntType, func(dst, entry []byte) ([]byte, error) {
		key, value, err := jsonwalk.Pair(entry, "key", "value")
		if err == nil && (key == nil || value == nil) {
			err = notA(entry, `an entry with a "key" and a "value"`)
		}
		if err == nil {
			dst, err = read(dst, key)
		}
		if err != nil {
			return dst, err
		}
		return read(dst, value)
	})
}

// soleMember reads {"name":value}.
func soleMember(json []byte) (name string, value []byte, err error) {
	count := 0
	err = jsonwalk.Object(json, func(n, v []byte) error {
		name, value = string(n), v
		count++
		return nil
	})
	if err != nil || count != 1 {
		return "", nil, notA(json, `a value with its type, such as {"int":1}`)
	}
	return name, value, nil
}
