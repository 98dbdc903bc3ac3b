package writable

import (
	"encoding/base64"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// AppendJSON appends a value as JSON that [Type.AppendFromJSON] reads back
// without loss. Integers are exact; "NaN" and "Infinity" are strings; bytes and
// opaque values are base64 strings; a string that is not Unicode is
// {"base64":"..."}. Each item of a map or of typed bytes carries its type, as
// in {"int":1}.
func (t *Type) AppendJSON(dst, wire []byte) ([]byte, error) {
	if err := t.Check(wire); err != nil {
		return dst, err
	}
	if t.hidesUnknownClass(wire) {
		return appendBase64Object(dst, wire), nil
	}
	dst, _ = t.appendJSON(dst, wire)
	return dst, nil
}

// appendJSON prints the first value of checked bytes.
func (t *Type) appendJSON(dst, wire []byte) (out, rest []byte) {
	switch t.kind {
	case nullKind:
		return append(dst, "null"...), wire
	case boolKind, intKind, varintKind:
		return t.appendText(dst, wire)
	case floatKind:
		v, rest := t.cutFloat(wire)
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return append(appendJavaFloat(append(dst, '"'), v, t.bits), '"'), rest
		}
		return appendJavaFloat(dst, v, t.bits), rest
	case md5Kind:
		dst, rest = t.appendText(append(dst, '"'), wire)
		return append(dst, '"'), rest
	case recordKind:
		dst = append(dst, '{')
		for i, f := range t.fields {
			dst, wire = f.typ.appendJSON(appendName(separate(dst, i, ","), f.name), wire)
		}
		return append(dst, '}'), wire
	case listKind:
		count, wire := t.count.cutInt(wire)
		dst = append(dst, '[')
		for i := range int(count) {
			dst, wire = t.elem.appendJSON(separate(dst, i, ","), wire)
		}
		return append(dst, ']'), wire
	case mapKind:
		return appendMapJSON(dst, wire)
	case arrayKind:
		p, items := cutArrayHead(wire)
		return p.appendJSON(dst, items)
	}
	payload, rest := t.cutPayload(wire)
	switch {
	case t.isString():
		dst = t.appendJSONString(dst, payload)
	case t.kind != typedKind:
		dst = appendBase64(dst, payload)
	case isTyped(payload):
		dst, _ = appendTypedJSON(dst, payload)
	default:
		dst = appendBase64Object(dst, payload)
	}
	return dst, rest
}

func (t *Type) appendJSONString(dst, payload []byte) []byte {
	if !t.isUnicode(payload) {
		return appendBase64Object(dst, payload)
	}
	if t.kind != textKind {
		var room [256]byte
		dst, _ = jsontext.AppendQuote(dst, t.appendUTF8(room[:0], payload))
		return dst
	}
	dst, _ = jsontext.AppendQuote(dst, payload) // fails only on what is not Unicode
	return dst
}

// appendName appends a member's name, which needs no escapes, and the colon.
func appendName(dst []byte, name string) []byte {
	return append(append(append(dst, '"'), name...), '"', ':')
}

func appendNumberName(dst []byte, n int) []byte {
	return append(strconv.AppendInt(append(dst, '"'), int64(n), 10), '"', ':')
}

func appendBase64(dst, src []byte) []byte {
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), src), '"')
}

func appendBase64Object(dst, src []byte) []byte {
	return append(appendBase64(append(dst, `{"base64":`...), src), '}')
}
