package datumops_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/shapes"
	"github.com/seqtool/seqtool/writable/datum"
)

func TestDistinctTextQuotesWhatLooksLikeSeveralParts(t *testing.T) {
	list := &datum.Shape{Kind: datum.List, Elem: shapes.Text}
	record := &datum.Shape{Kind: datum.Record, Fields: []datum.Field{{Name: "at", Shape: shapes.Timestamp}}}
	for _, c := range []struct {
		shape      *datum.Shape
		json, want string
	}{
		{list, `["a","","b,c","d]"]`, `[a, "", "b,c", "d]"]`},
		{record, `{"at":"2020-01-31 09:05:00"}`, `"2020-01-31 09:05:00"`},
	} {
		var source datumops.JSONSource
		source.Reset([]byte(c.json))
		var sink datumops.TextSink
		sink.Reset(nil, datumops.TextStyle{Distinct: true, Separator: ":"})
		require.NoError(t, datumops.Copy(&sink, &source, c.shape))
		assert.Equal(t, c.want, string(sink.Out))
	}
}
