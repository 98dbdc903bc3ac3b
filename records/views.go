package records

import (
	"cmp"
	"errors"

	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/writable"
)

// castViews is cast for types such as json({id:long}). Their messages are decoded
// once, into rows, and later stages see only the plain types of those.
func (r *Reader) castViews(o *ReadOptions, header *seqfile.Header) error {
	if header != nil && o.Text.Encoding != "" { // JSON must be UTF-8 before it is parsed
		if err := r.castSides(&ReadOptions{Key: o.Key.WithoutViews(), Value: o.Value.WithoutViews()}, header); err != nil {
			return err
		}
		if err := r.recode(o.Text.Encoding); err != nil {
			return err
		}
	}
	if err := r.castSides(&ReadOptions{Key: o.Key, Value: o.Value, Unchecked: o.Unchecked}, header); err != nil {
		return err
	}
	r.namesRows = r.value.Type.Traits().NamesRows
	views, err := r.becomePlain()
	if err != nil {
		return err
	}
	r.add(decodeViews(views, r.table.Schema, o))
	return r.castSides(&ReadOptions{IntoKey: o.IntoKey, IntoValue: o.IntoValue, LooseKey: o.LooseKey, LooseValue: o.LooseValue}, nil)
}

// becomePlain is for the stage that decodes views or messages into rows, which the caller adds. It returns the table of its records.
func (f *flow) becomePlain() (*table.Table, error) {
	f.needRecords()
	stored, err := table.New(f.key, f.value)
	if err != nil {
		return nil, err
	}
	key, keyErr := plainType(f.key.Type)
	value, valueErr := plainType(f.value.Type)
	if err := pairError(keyErr, valueErr); err != nil {
		return nil, err
	}
	f.key, f.value, f.keepsBytes = retyped(f.key, key), retyped(f.value, value), false
	f.table, err = table.New(f.key, f.value)
	return stored, err
}

// plainType returns what a type's values are once its views and messages are decoded. It has a class, so that a SequenceFile can hold it.
func plainType(t *writable.Type) (*writable.Type, error) {
	if !t.Traits().HasView && !t.Traits().HasMessages {
		return t, nil
	}
	plain, err := writable.TypeOf(t.Shape())
	if err != nil || plain.Class() != "" {
		return plain, err
	}
	return writable.InBytes(plain), nil
}

// plainOrSame leaves the error to any file that has records.
func plainOrSame(t *writable.Type) *writable.Type {
	plain, _ := plainType(t)
	return cmp.Or(plain, t)
}

// viewsWholeLines reports whether each object of JSON Lines is a message for the value's view, and no row of a table.
func (o *ReadOptions) viewsWholeLines() bool {
	return o.Value.Traits().HasView && o.Value.WithoutViews().Shape().IsScalar() && o.Key == nil && !o.namesColumns()
}

func decodeViews(t *table.Table, plain *table.Schema, o *ReadOptions) stage {
	return func() step {
		var made table.Batch
		var builder table.Builder
		var named *namedRows
		var offset int64
		keyRules := o.viewRules()
		valueRules := keyRules
		valueRules.Row = func(name []byte) error { return named.add(name, offset) }
		key := t.Key.Type.With(datumops.Settings{Views: &keyRules})
		value := t.Value.Type.With(datumops.Settings{Views: &valueRules})
		ruled := t.WithTypes(key, value)
		decode := ruled.NewDecoder(&builder, false)
		return func(p *piece) {
			builder.Reset(&made, plain)
			named = &p.named
			named.first, named.last = named.first[:0], named.last[:0]
			for i := range p.records.Len() {
				offset = p.records.Offset(i)
				err := builder.EndRow(offset, decode(p.records.Record(i)))
				if errors.Is(err, causes.ErrSplitRow) {
					err = errSplit(named.last)
				}
				if err != nil && !p.refuse(i, offset, err) {
					break
				}
			}
			p.rows = &made
		}
	}
}

// viewRules returns rules for one goroutine.
func (o *ReadOptions) viewRules() datumops.ViewRules {
	rules := datumops.ViewRules{Change: o.Changes.tally().AllowMisfit, Lenient: o.Changes != nil, Notation: &o.Notation}
	if o.LeftOut == nil {
		return rules
	}
	const mostRemembered = 4096
	told := map[string]bool{}
	rules.LeftOut = func(name []byte) {
		if told[string(name)] {
			return
		}
		if len(told) == mostRemembered {
			clear(told)
		}
		told[string(name)] = true
		o.LeftOut(string(name))
	}
	return rules
}
