package records

import (
	"cmp"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/datum"
)

// A sideCast is how the keys or the values of a file become the types that were asked for.
type sideCast struct {
	writable.Cast
	checks  bool           // the bytes stay, and must be checked against their new type
	watched *writable.Type // is checked in its place, unless it is nil
	// uncounted is watched for a record that it has seen already.
	uncounted *writable.Type
}

// cast is the one place where the types in [ReadOptions] apply to records. header is that of a SequenceFile of them, or nil.
func (r *Reader) cast(o *ReadOptions, header *seqfile.Header) error {
	if cmp.Or(o.Key, r.key.Type).Traits().HasView || cmp.Or(o.Value, r.value.Type).Traits().HasView {
		return r.castViews(o, header)
	}
	return r.castSides(o, header)
}

func (r *Reader) castSides(o *ReadOptions, header *seqfile.Header) error {
	f := &r.flow
	keys, keyErr := newSideCast(f.key.Type, o.Key, o.IntoKey, o.LooseKey)
	values, valueErr := newSideCast(f.value.Type, o.Value, o.IntoValue, o.LooseValue)
	if err := pairError(keyErr, valueErr); err != nil {
		return err
	}
	if header != nil && !o.Unchecked {
		// A SequenceFile's reader checks only what the header alone tells.
		key, value := header.Types()
		keys.checks = o.overridesHeader() || key.Layout() != keys.Type.Layout()
		values.checks = o.overridesHeader() || value.Layout() != values.Type.Layout()
	}
	needsRows, err := r.watchMessages(&keys, &values, o.ToTable && o.IntoKey == nil && o.IntoValue == nil)
	if err != nil {
		return err
	}
	element, newUnbatcher := values.Type.Unbatch()
	switch {
	case newUnbatcher != nil && keys.Type.IsNull() && values.Converter == nil:
		f.needRecords()
		f.add(unbatch(newUnbatcher))
		values.Type, f.keepsBytes = element, false
	case !keys.isIdle() || !values.isIdle() || keys.Type.Layout() != f.key.Type.Layout() || values.Type.Layout() != f.value.Type.Layout():
		f.needRecords()
		f.keepsBytes = f.keepsBytes && keys.Converter == nil && values.Converter == nil
		if !keys.isIdle() || !values.isIdle() {
			f.casting = &casting{keys: keys, values: values, place: len(f.stages)}
			f.add(f.casting.newStep)
		}
	}
	f.key, f.value = retyped(f.key, keys.Type), retyped(f.value, values.Type)
	if needsRows {
		return f.decodeMessages()
	}
	return nil
}

// retyped gives a side a new type. A column whose bytes turn out to be a record gives way to its fields.
func retyped(side table.Side, t *writable.Type) table.Side {
	switch {
	case t.Layout() == side.Type.Layout():
		side.Type = t
		return side
	case side.Column.Name == "" || t.IsNull() || t.Shape().Kind == datum.Record:
		return table.Side{Type: t}
	}
	return table.Side{Type: t, Column: datum.Field{Name: side.Column.Name, Shape: t.Shape()}}
}

func unbatch(newUnbatcher func() datumops.Unbatcher) stage {
	return func() step {
		takeApart := newUnbatcher()
		var made, elements Batch
		var counts []int
		return func(p *piece) {
			made.Reset()
			counts = counts[:0]
			for i := range p.records.Len() {
				_, value := p.records.Record(i)
				offset, dst := p.records.Offset(i), &made
				elements.Reset()
				if p.ledger.isOpen { // a value that is set aside must give no element
					dst = &elements
				}
				if err := takeApart(value, func(element []byte) { dst.Add(nil, element, offset) }); err != nil {
					if !p.refuse(i, offset, table.SideError("value", err)) {
						break
					}
					elements.Reset()
				}
				for j := range elements.Len() {
					_, element := elements.Record(j)
					made.Add(nil, element, offset)
				}
				counts = append(counts, elements.Len())
			}
			if p.ledger.isOpen {
				p.ledger.expand(made, counts)
			}
			p.records = made
		}
	}
}

// overridesHeader reports whether a file is read even if its records do not fit its classes.
func (o *ReadOptions) overridesHeader() bool { return o.Key != nil || o.Value != nil }

func newSideCast(stored, named, goType *writable.Type, isLoose bool) (sideCast, error) {
	cast := writable.Cast{Type: stored}
	var err error
	if named != nil && !named.Equal(stored) {
		cast, err = stored.As(named)
		if err != nil {
			return sideCast{}, err
		}
	}
	if goType != nil && goType != cast.Type && (!isLoose || needsDescribing(cast.Type, goType)) {
		next, err := cast.Type.Into(goType)
		if err != nil {
			return sideCast{}, err
		}
		cast = chain(cast, next)
	}
	return sideCast{Cast: cast, checks: cast.Type.Layout() != stored.Layout()}, nil
}

// chain returns the cast that applies c and then next.
func chain(c, next writable.Cast) writable.Cast {
	switch {
	case c.Converter == nil && next.Converter != nil:
		return next
	case c.Converter == nil || next.Converter == nil:
		return writable.Cast{Type: next.Type, Converter: c.Converter}
	}
	return writable.Cast{Type: next.Type, Converter: func() writable.Converter {
		first, second := c.Converter(), next.Converter()
		var between []byte
		return func(dst, wire []byte) (_ []byte, err error) {
			between, err = first(between[:0], wire)
			if err != nil {
				return dst, err
			}
			return second(dst, between)
		}
	}}
}

// isIdle leaves a view to the stage that decodes it.
func (c sideCast) isIdle() bool {
	return c.Converter == nil && (!c.checks || (c.Type.IsOpaque() || c.Type.Traits().IsKnown) || c.Type.Traits().HasView)
}

// A caster applies a sideCast on one goroutine.
type caster struct {
	convert writable.Converter
	checked *writable.Type // nil if there is nothing to check
	buffer  []byte
}

func (c sideCast) newCaster() caster {
	switch {
	case c.Converter != nil:
		return caster{convert: c.Converter()}
	case !c.isIdle():
		return caster{checked: cmp.Or(c.watched, c.Type)}
	}
	return caster{}
}

func (c *caster) apply(wire []byte) (_ []byte, err error) {
	switch {
	case c.convert != nil:
		c.buffer, err = c.convert(c.buffer[:0], wire)
		return c.buffer, err
	case c.checked != nil:
		return wire, c.checked.Check(wire)
	}
	return wire, nil
}
