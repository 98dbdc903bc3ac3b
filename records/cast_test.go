package records

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/writable"
)

func TestCastsFollowEachOther(t *testing.T) {
	as := func(from *writable.Type, spec string) writable.Cast {
		to, err := writable.ParseType(spec)
		require.NoError(t, err)
		cast, err := from.As(to)
		require.NoError(t, err)
		return cast
	}
	lost := writable.Lookup("a.B")
	for _, c := range []struct {
		from                *writable.Type
		via, to, wire, want string // nothing is wanted of a value that is out of range
	}{
		{writable.TextType, "short", "int", "022d37", "fffffff9"},
		{writable.TextType, "short", "short", "022d37", "fff9"},
		{lost, "short", "int", "fff9", "fffffff9"},
		{lost, "short", "short", "fff9", "fff9"},
		{writable.IntType, "byte", "long", "00000080", ""},
		{writable.IntType, "long", "byte", "00000080", ""},
	} {
		first := as(c.from, c.via)
		both := chain(first, as(first.Type, c.to))
		assert.Equal(t, c.to, both.Type.Layout())
		if both.Converter == nil {
			assert.Equal(t, c.want, c.wire, c)
			continue
		}
		got, err := both.Converter()([]byte("kept"), fixture.Hex(t, c.wire))
		if c.want == "" {
			require.ErrorContains(t, err, "out of range", c)
			continue
		}
		require.NoError(t, err, c)
		assert.Equal(t, append([]byte("kept"), fixture.Hex(t, c.want)...), got, c)
	}
}
