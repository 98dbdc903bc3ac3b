package partfile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/partfile"
	"github.com/seqtool/seqtool/writable"
)

func TestASplitPointTakesItsWholeGroupToTheHigherPartition(t *testing.T) {
	reading, err := writable.ParseType("{station:text,temp:int}")
	require.NoError(t, err)
	order, err := writable.NewOrder(reading, "station,temp", "station")
	require.NoError(t, err)
	keyOf := func(text string) []byte {
		key, err := reading.AppendFromText(nil, []byte(text))
		require.NoError(t, err)
		return key
	}
	list, err := partfile.New(order, [][]byte{keyOf("Oslo,5")})
	require.NoError(t, err)
	for text, want := range map[string]int{"Lima,9": 0, "Oslo,1": 1, "Oslo,5": 1, "Oslo,9": 1, "Rome,1": 1} {
		got, err := list.Partition(keyOf(text))
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
}
