package writable

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/seqtool/seqtool/internal/lazyregexp"
)

// A messageEncoding is one of Avro or protobuf, whose schema is kept apart from the bytes. It reports to [Decoder.Watcher].
type messageEncoding interface {
	// Framings returns the types that a file's first records must decide between, or nil.
	Framings() []*Type
}

type strictWatcher struct{}

func (strictWatcher) SchemaID(uint32) error           { return nil }
func (strictWatcher) Drop(string)                     {}
func (strictWatcher) Allow(_ string, why error) error { return why }

// Framings returns the types that a file's first records must decide between, if t is such a message, or a Text or a byte array that holds one.
func (t *Type) Framings() (types []*Type) {
	switch e := t.encoding.(type) {
	case messageEncoding:
		for _, framing := range e.Framings() {
			types = append(types, framing.WithClass(t.class))
		}
	case *content:
		for _, framing := range e.inner.Framings() {
			types = append(types, newContent(t.base, framing).WithClass(t.class))
		}
	}
	return types
}

// A Maker returns the type of a schema. A layout gives that in quotes, as in avro(`"long"`), or else it is "".
type Maker func(schema string) (*Type, error)

// WithMakers returns a catalogue in which some names stand for the types of schemas.
func (c *Catalog) WithMakers(makers map[string]Maker) *Catalog {
	with := c.With()
	with.makers = makers
	return with
}

// maker takes in what follows a word, if that is the name of one. It returns nil otherwise.
func (p *layoutParser) maker(word string) (_ Maker, schema string) {
	ahead := p.lexer
	if ahead.take("-") {
		word += "-" + ahead.word()
	}
	maker := p.catalog.makers[word]
	if maker == nil || ahead.take("{") || ahead.take("[") {
		return nil, ""
	}
	if ahead.take("(") {
		ahead.skip()
		quoted, err := strconv.QuotedPrefix(ahead.rest)
		ahead.rest = strings.TrimPrefix(ahead.rest, quoted)
		if err != nil || !ahead.take(")") {
			return nil, ""
		}
		schema, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
	}
	p.lexer = ahead
	return maker, schema
}

var quotedSchema = lazyregexp.New("`[^`]*`")

// briefLayout has a checksum in place of each schema.
func (t *Type) briefLayout() string {
	if !t.hasMessages {
		return t.layout
	}
	return quotedSchema().ReplaceAllStringFunc(t.layout, func(schema string) string {
		return fmt.Sprintf("schema %08x", crc32.ChecksumIEEE([]byte(schema)))
	})
}
