package table_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/shapes"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/datum"
)

func TestAColumnThatIsBothKeyAndValueGetsTwoNames(t *testing.T) {
	side := table.Side{Type: writable.TextType, Column: datum.Field{Name: "a", Shape: shapes.Text}}
	got, err := table.New(side, side)
	require.NoError(t, err)
	assert.Equal(t, "a", got.Columns[0].Name)
	assert.Equal(t, "value_a", got.Columns[1].Name)
}

func TestTextBesideAFloatBecomesADouble(t *testing.T) {
	var union table.Union
	_, err := union.Add("a.parquet", &table.Heading{Columns: []table.Column{{Name: "n", Shape: writable.FloatType.Shape()}}})
	require.NoError(t, err)
	_, err = union.Add("b.csv", &table.Heading{Columns: []table.Column{{Name: "n", Shape: shapes.Text, Typing: table.Untyped}}})
	require.NoError(t, err)
	assert.Equal(t, shapes.Double, union.Columns[0].Shape.Required())
}
