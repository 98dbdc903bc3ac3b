package table

import (
	"errors"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/datumops"
)

func TestChangesToTooManyColumnsCountForTheRow(t *testing.T) {
	var changes Changes
	why := errors.New("it is not declared")
	for i := range mostNames + 2 {
		require.NoError(t, changes.Allow(strconv.Itoa(i), why))
	}
	require.NoError(t, changes.Allow("0", why))
	counts := changes.Counts()
	assert.EqualValues(t, 2, counts[""])
	assert.EqualValues(t, 2, counts["0"])
}

func TestANullDoesNotCureAnUnsureDate(t *testing.T) {
	var changes Changes
	assert.ErrorIs(t, changes.AllowMisfit("a", datumops.ErrUnsureDate), datumops.ErrUnsureDate)
	assert.Empty(t, changes.Counts())
}
