package datumops

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/shapes"
	"github.com/seqtool/seqtool/writable/datum"
)

func TestALongListHandsOutEveryItem(t *testing.T) {
	items := []string{`1`, `"a,\"]"`, `[2,[3]]`, `{"b":"]"}`, `null`, `-4e5`}
	var source JSONSource
	source.Reset([]byte("[" + strings.Repeat(strings.Join(items, " ,\n")+",", heldItems) + " true ]"))
	count, err := source.Begin(&datum.Shape{Kind: datum.List, Elem: shapes.Any})
	require.NoError(t, err)
	require.Equal(t, len(items)*heldItems+1, count)
	for i := range count {
		require.NoError(t, source.Item())
		got, _ := source.JSON()
		if i == count-1 {
			assert.Equal(t, "true", string(got))
		} else {
			require.Equal(t, items[i%len(items)], string(got))
		}
	}
}

func TestAnExactSourceRefusesAnIntegerThatWouldBeRounded(t *testing.T) {
	source := JSONSource{Exact: true}
	source.Reset([]byte("9007199254740992"))
	_, err := source.Float(shapes.Double)
	require.NoError(t, err)
	source.Reset([]byte("9007199254740993"))
	_, err = source.Float(shapes.Double)
	assert.ErrorIs(t, err, ErrRounded)
}

func TestOnlyNullFitsTheNullShape(t *testing.T) {
	var source JSONSource
	source.Reset([]byte("null"))
	require.NoError(t, Copy(datum.Discard{}, &source, shapes.Null))
	source.Reset([]byte("1"))
	assert.Error(t, Copy(datum.Discard{}, &source, shapes.Null))
}
