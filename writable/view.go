package writable

import (
	"fmt"
	"slices"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/writable/datum"
)

// A viewEncoding is an encoding whose name takes a layout in parentheses, as in json({id:long}).
// That makes a view, which finds the layout's fields in a message by name, and is only read.
type viewEncoding interface {
	// View returns the encoding that gives a message some shape, and one that can write the same bytes.
	View(of *datum.Shape) (view, stored Encoding, _ error)
}

// A rowNamer is a view that passes the name of each value's row to [datumops.ViewRules.Row].
type rowNamer interface{ NamesRows() }

var strictRules = &datumops.ViewRules{}

// A viewing is what a type that has views knows about them.
type viewing struct {
	stored    *Type
	namesRows bool
}

func (t *Type) hasView() bool { return t != nil && t.viewing != nil }

func (t *Type) namesRows() bool { return t.hasView() && t.viewing.namesRows }

// WithoutViews returns a type of the same bytes, whose messages are whole and can be written. It keeps nil.
func (t *Type) WithoutViews() *Type {
	if !t.hasView() {
		return t
	}
	return t.viewing.stored
}

// ViewOf returns the type that finds some fields by name in the values of t, as json(…) and hbase(…) do.
func (t *Type) ViewOf(fields *Type) (*Type, error) {
	viewer, hasViews := t.encoding.(viewEncoding)
	if !hasViews {
		return nil, fmt.Errorf("the values of %s have no named parts", t)
	}
	view, stored, err := viewer.View(fields.shape)
	if err != nil {
		return nil, fmt.Errorf("%s(...): %w", t.layout, err)
	}
	made := NewType("", t.layout+"("+fields.layout+")", view)
	_, namesRows := view.(rowNamer)
	made.viewing = &viewing{stored: NewType("", stored.Shape().Name, stored), namesRows: namesRows}
	return made, nil
}

// viewerNamed returns nil unless a word names a viewEncoding, and no earlier field that may be a length.
func (p *layoutParser) viewerNamed(word string) *Type {
	t := p.named(word)
	isLength := func(f field) bool { return f.name == word && f.typ.shape.Required().Kind == datum.Int }
	if t == nil || slices.ContainsFunc(p.earlier, isLength) {
		return nil
	}
	if _, hasViews := t.encoding.(viewEncoding); !hasViews {
		return nil
	}
	return t
}

// view reads the layout in a viewEncoding's parentheses.
func (p *layoutParser) view(whole *Type) (*Type, error) {
	p.openViews++
	of, err := p.parse()
	p.openViews--
	if err != nil {
		return nil, err
	}
	if err := p.close(")"); err != nil {
		return nil, err
	}
	view, err := whole.ViewOf(of)
	if err != nil {
		return nil, err
	}
	if p.omitsViews {
		return view.WithoutViews(), nil
	}
	p.hasViews, p.namesRows = true, p.namesRows || view.namesRows()
	return view, nil
}

// noteViews completes the type that a parser has made of a whole layout.
func (p *layoutParser) noteViews(t *Type, spec string) error {
	if !p.hasViews {
		return nil
	}
	again := layoutParser{lexer: lexer{rest: spec}, catalog: p.catalog, omitsViews: true}
	stored, err := again.parse()
	t.viewing = &viewing{stored: stored, namesRows: p.namesRows}
	return err
}
