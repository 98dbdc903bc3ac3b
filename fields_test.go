package seqtool_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool"
	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/writable"
)

func firstValue[V any](t *testing.T, path string) (value V, _ error) {
	r, err := seqtool.Open[writable.Null, V](t.Context(), path, seqtool.ReadOptions{})
	if err != nil {
		return value, err
	}
	r.Next()
	value = r.Value()
	return value, r.Close()
}

func TestUnsignedFieldsHaveTheirWholeRangeInTables(t *testing.T) {
	type counts struct {
		Small uint8
		Port  *uint16
		Large uint64
	}
	want := counts{math.MaxUint8, new(uint16(50000)), math.MaxUint64}
	for _, name := range []string{"c.parquet", "c.csv", "c.jsonl"} {
		path := t.TempDir() + "/" + name
		w, err := seqtool.Create[writable.Null, counts](t.Context(), path, seqtool.WriteOptions{})
		require.NoError(t, err)
		require.NoError(t, w.Write(writable.Null{}, want), name)
		require.NoError(t, w.Close())
		got, err := firstValue[counts](t, path)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
		_, err = firstValue[struct{ Large int64 }](t, path)
		require.Error(t, err, name)
	}
	_, err := firstValue[struct{ N uint8 }](t, fixture.Write(t, t.TempDir(), "n.csv", "n\n256\n"))
	require.ErrorContains(t, err, "range")
}

func TestANilStringComesBackFromCSVOrIsRefused(t *testing.T) {
	type notes struct{ First, Second *string }
	path := t.TempDir() + "/notes.csv"
	write := func(row notes) error {
		w, err := seqtool.Create[writable.Null, notes](t.Context(), path, seqtool.WriteOptions{})
		require.NoError(t, err)
		return errors.Join(w.Write(writable.Null{}, row), w.Close())
	}
	require.ErrorContains(t, write(notes{}), "null in every column")

	want := notes{Second: new("")}
	require.NoError(t, write(want))
	got, err := firstValue[notes](t, path)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestANestedFieldTakesTheMemberWithItsVeryName(t *testing.T) {
	type row struct {
		User struct {
			ID string `column:"id"`
		}
	}
	for _, members := range []string{`"id":"mine","_id":"other"`, `"_id":"other","id":"mine"`} {
		got, err := firstValue[row](t, fixture.Write(t, t.TempDir(), "r.jsonl", `{"user":{`+members+"}}\n"))
		require.NoError(t, err)
		assert.Equal(t, "mine", got.User.ID)
	}
	_, err := firstValue[row](t, fixture.Write(t, t.TempDir(), "r.jsonl", `{"user":{"ID":"a","_id":"b"}}`+"\n"))
	require.ErrorContains(t, err, `"_id"`)
}

func TestItemsBeyondAnArrayGoNowhere(t *testing.T) {
	path := fixture.Write(t, t.TempDir(), "r.jsonl", `{"x":[[9]]}`+"\n")
	r, err := seqtool.Open[writable.Null, struct{ X *[0][1 << 24]int64 }](t.Context(), path, seqtool.ReadOptions{Lenient: true})
	require.NoError(t, err)
	require.True(t, r.Next())
	assert.Nil(t, r.Value().X)
	require.NoError(t, r.Close())
}

func TestAStructMayTakeOnlyThePartitionsOfCSVFiles(t *testing.T) {
	type day struct{ Dt string }
	dir := t.TempDir()
	fixture.Write(t, dir, "dt=1/a.csv", "id,x\n1,a\n2,b\n")
	expect(t, dir, usual, day{"1"}, day{"1"})
}

func TestARowOfNilTimesComesBackFromCSV(t *testing.T) {
	type visit struct {
		Name *string
		At   *time.Time
	}
	path := t.TempDir() + "/visits.csv"
	write(t, path, seqtool.WriteOptions{}, visit{})
	expect(t, path, usual, visit{})
}

func TestANegativeNumberFitsNoUnsignedField(t *testing.T) {
	type signed struct{ N int64 }
	path := t.TempDir() + "/n.parquet"
	write(t, path, seqtool.WriteOptions{}, signed{-1})
	_, err := firstValue[struct{ N uint64 }](t, path)
	require.ErrorContains(t, err, "holds -1, which is out of the range")
}
