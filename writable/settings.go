package writable

import (
	"cmp"

	"github.com/seqtool/seqtool/internal/datumops"
)

// With returns the same type under the settings of one of this module's readers or writers.
// It is t itself if none of them applies.
func (t *Type) With(s datumops.Settings) *Type {
	isStyled := !t.shape.IsScalar() && s.Text != datumops.TextStyle{}
	if s.Views == nil && s.Watcher == nil && t.carries == nil && !isStyled {
		return t
	}
	with := *t
	with.rules = cmp.Or(s.Views, t.rules)
	if s.Watcher != nil {
		with.watcher = s.Watcher
	}
	if isStyled {
		with.style = s.Text
	}
	switch {
	case s.NeverCarry:
		with.carries = nil
	case s.OnCarry != nil && t.carries != nil:
		with.carries = t.noting(s.OnCarry)
	}
	return &with
}

// noting returns t.carries, which also tells note why each value is carried.
func (t *Type) noting(note func(why error)) func(error) bool {
	return func(err error) bool {
		carried := t.carries(err)
		if carried {
			note(t.misfit(err))
		}
		return carried
	}
}
