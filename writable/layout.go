package writable

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// maxDepth limits the nesting of layouts, maps and typed bytes.
const maxDepth = 64

var errTooDeep = fmt.Errorf("nested more than %d levels deep", maxDepth)

// ParseType reads a type as users write it. That is one of:
//
//   - a short name: int, long, vint, vlong, short, byte, bool, float, double,
//     text, bytes, null, md5, utf8, immutablebytes, map, sortedmap, array,
//     typedbytes, utf (Java's writeUTF) or raw (all remaining bytes)
//   - a Java class name
//   - a record, "{empno:int,ename:utf}", with an optional class name in front
//   - a list, "[text]", counted by an int or by the integer type in front, "vint[text]"
//
// Records and lists nest.
func ParseType(spec string) (*Type, error) {
	p := layoutParser{rest: spec}
	t, err := p.parse(0)
	if err == nil && strings.TrimSpace(p.rest) != "" {
		err = p.expected("the end")
	}
	if err != nil {
		return nil, fmt.Errorf("type %q: %w", clip([]byte(spec)), err)
	}
	return t, nil
}

type layoutParser struct{ rest string }

func (p *layoutParser) parse(depth int) (*Type, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	word := p.word()
	switch {
	case p.take("{"):
		return p.record(word, depth)
	case p.take("["):
		return p.list(word, depth)
	case word == "":
		return nil, p.expected("a type")
	}
	for _, t := range []*Type{typeNamed(word), typeOfClass(word), typeOfClass(ioPackage + word)} {
		if t != nil {
			return t, nil
		}
	}
	// A word in lower case with no package is a slip, not a class.
	if depth == 0 && (strings.ContainsAny(word, ".$") || word != strings.ToLower(word)) {
		return Lookup(word), nil
	}
	return nil, fmt.Errorf("%q is not one of int, long, vint, vlong, short, byte, bool, float, double, "+
		"text, utf, bytes, null, a known class or a {layout}", word)
}

func (p *layoutParser) record(class string, depth int) (*Type, error) {
	var fields []field
	for more := true; more; more = p.take(",") {
		name := p.word()
		if name == "" || !p.take(":") {
			return nil, p.expected("a field such as name:type")
		}
		t, err := p.parse(depth + 1)
		if err != nil {
			return nil, err
		}
		fields = append(fields, field{name, t})
	}
	if !p.take("}") {
		return nil, p.expected(`"," or "}"`)
	}
	return newRecord(class, fields), checkFields(fields)
}

func (p *layoutParser) list(countName string, depth int) (*Type, error) {
	count := IntType
	if countName != "" {
		if count = typeNamed(countName); count == nil || !count.IsInteger() {
			return nil, fmt.Errorf("a list is counted by an integer type, not by %q", countName)
		}
	}
	elem, err := p.parse(depth + 1)
	if err != nil {
		return nil, err
	}
	if !p.take("]") {
		return nil, p.expected(`"]"`)
	}
	return newList(count, elem), checkElement(elem)
}

func (p *layoutParser) word() string {
	s := strings.TrimSpace(p.rest)
	p.rest = strings.TrimLeftFunc(s, func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_.$", r)
	})
	return s[:len(s)-len(p.rest)]
}

func (p *layoutParser) take(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return found
}

func (p *layoutParser) expected(what string) error {
	if p.rest == "" {
		return fmt.Errorf("expected %s at the end", what)
	}
	return fmt.Errorf("expected %s at %q", what, clip([]byte(p.rest)))
}

const maxFields = 4096

func checkFields(fields []field) error {
	if len(fields) == 0 || len(fields) > maxFields {
		return fmt.Errorf("a record has from 1 to %d fields", maxFields)
	}
	for i, f := range fields {
		if fieldIndex(fields[:i], f.name) >= 0 {
			return fmt.Errorf("field %q appears twice", f.name)
		}
		if i < len(fields)-1 && f.typ.endsRaw() {
			return fmt.Errorf("field %q takes all remaining bytes, so it must come last", f.name)
		}
	}
	return nil
}

// checkElement refuses elements whose count the data's size would not bound.
func checkElement(elem *Type) error {
	if elem.isEmpty() || elem.endsRaw() {
		return errors.New("a list cannot hold null or raw elements")
	}
	return nil
}

func fieldIndex(fields []field, name string) int {
	return slices.IndexFunc(fields, func(f field) bool { return f.name == name })
}

func (t *Type) endsRaw() bool {
	return t.kind == opaqueKind || t.kind == recordKind && t.fields[len(t.fields)-1].typ.endsRaw()
}

func (t *Type) isEmpty() bool {
	return t.kind == nullKind ||
		t.kind == recordKind && !slices.ContainsFunc(t.fields, func(f field) bool { return !f.typ.isEmpty() })
}
