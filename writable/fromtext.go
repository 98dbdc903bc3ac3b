package writable

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
)

// A ParseError reports text or JSON that is not a value of a type.
type ParseError struct {
	Text string // shortened if long
	Want string // such as "an int"
}

func (e *ParseError) Error() string { return fmt.Sprintf("%q is not %s", e.Text, e.Want) }

func notA(text []byte, want string) error { return &ParseError{clip(text), want} }

func clip(text []byte) string {
	const most = 60
	if len(text) > most {
		return string(text[:most]) + "..."
	}
	return string(text)
}

// AppendFromText appends the wire form of what [Type.AppendText] prints. Blanks
// around a number do not matter. Lists, maps and the other containers have no
// text form that can be read back; use JSON for them.
func (t *Type) AppendFromText(dst, text []byte) ([]byte, error) {
	switch t.kind {
	case textKind, utf8Kind, utfKind:
		return t.appendString(dst, text)
	case recordKind:
		return t.AppendFromFields(dst, text, ",")
	}
	text = bytes.TrimSpace(text)
	switch t.kind {
	case nullKind:
		if len(text) > 0 && string(text) != nullText {
			return dst, notA(text, "null")
		}
		return dst, nil
	case boolKind:
		isTrue := bytes.EqualFold(text, []byte("true"))
		if !isTrue && !bytes.EqualFold(text, []byte("false")) {
			return dst, notA(text, "true or false")
		}
		return appendBool(dst, isTrue), nil
	case intKind, varintKind:
		v, err := strconv.ParseInt(string(text), 10, t.bits)
		if err != nil {
			return dst, t.notANumber(text, err, "an integer")
		}
		return t.appendInt(dst, v), nil
	case floatKind:
		v, err := strconv.ParseFloat(string(text), t.bits)
		if err != nil || bytes.IndexByte(text, '_') >= 0 {
			return dst, t.notANumber(text, err, "a number")
		}
		return t.appendFloat(dst, v), nil
	case md5Kind:
		if out, err := hex.AppendDecode(dst, text); err == nil && len(text) == 32 {
			return out, nil
		}
		return dst, notA(text, "32 hex digits")
	case bytesKind, opaqueKind:
		return t.appendFromSpacedHex(dst, text)
	}
	return dst, fmt.Errorf("%s cannot be read from text, only from jsonl", t)
}

func (t *Type) notANumber(text []byte, err error, want string) error {
	if errors.Is(err, strconv.ErrRange) {
		want = "in the range of " + t.name
	}
	return notA(text, want)
}

func (t *Type) appendFromSpacedHex(dst, text []byte) ([]byte, error) {
	start := len(dst)
	for pair := range bytes.FieldsSeq(text) {
		var err error
		if dst, err = hex.AppendDecode(dst, pair); err != nil || len(pair) != 2 {
			return dst, notA(text, `bytes in spaced hex, such as "01 ff"`)
		}
	}
	return t.sealPayload(dst, start)
}

// AppendFromFields is [Type.AppendFromText] for a record whose fields stand
// between another separator than the comma. A field may be quoted as in CSV.
func (t *Type) AppendFromFields(dst, text []byte, separator string) ([]byte, error) {
	if t.kind != recordKind {
		return t.AppendFromText(dst, text)
	}
	row := row{rest: text, separator: separator}
	dst, err := t.appendFromRow(dst, &row)
	if err == nil && !row.done {
		err = fmt.Errorf("%w: there are too many fields", notA(text, t.Layout()))
	}
	return dst, err
}

func (t *Type) appendFromRow(dst []byte, r *row) (_ []byte, err error) {
	for _, f := range t.fields {
		switch {
		case f.typ.kind == recordKind:
			dst, err = f.typ.appendFromRow(dst, r)
		case r.done:
			return dst, fmt.Errorf("field %s is missing", f.name)
		default:
			var text []byte
			if text, err = r.next(); err == nil {
				dst, err = f.typ.AppendFromText(dst, text)
			}
		}
		if err != nil {
			return dst, fmt.Errorf("field %s: %w", f.name, err)
		}
	}
	return dst, nil
}

// A row hands out the fields of one line.
type row struct {
	rest      []byte
	separator string
	done      bool
}

func (r *row) next() ([]byte, error) {
	text, end := r.rest, 0
	quoted := len(text) > 0 && text[0] == '"'
	for open := quoted; open; open = end < len(text) && text[end] == '"' {
		closing := bytes.IndexByte(text[end+1:], '"')
		if closing < 0 {
			return nil, notA(text, "a field with a closing quote")
		}
		end += closing + 2
	}
	tail, rest, more := bytes.Cut(text[end:], []byte(r.separator))
	r.rest, r.done = rest, !more
	if !quoted || len(tail) > 0 {
		return text[:end+len(tail)], nil
	}
	return bytes.ReplaceAll(text[1:end-1], []byte(`""`), []byte(`"`)), nil
}
