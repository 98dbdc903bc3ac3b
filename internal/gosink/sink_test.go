package gosink_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/writable"
)

// decode sets a T by name from a value that has a layout, and is spelled as JSON.
func decode[T any](t *testing.T, layout, json string) (got T, _ error) {
	t.Helper()
	from, err := writable.ParseType(layout)
	require.NoError(t, err)
	wire, err := from.AppendFromJSON(nil, []byte(json))
	require.NoError(t, err)
	coder, err := writable.For[T]()
	require.NoError(t, err)
	err = coder.ByName(from, nil)(wire, &got)
	return got, err
}

func errorOf[T any](_ T, err error) error { return err }

func TestARecordFillsAMap(t *testing.T) {
	got, err := decode[map[string]int64](t, "{a:int,b:long}", `{"a":1,"b":2}`)
	require.NoError(t, err)
	assert.Equal(t, map[string]int64{"a": 1, "b": 2}, got)
}

func TestAMapWritableFillsAMap(t *testing.T) {
	got, err := decode[map[string]int64](t, "map", `{"entries":[{"key":{"text":"a"},"value":{"int":1}},{"key":{"text":"b"},"value":{"long":2}}]}`)
	require.NoError(t, err)
	assert.Equal(t, map[string]int64{"a": 1, "b": 2}, got)
}

func TestTextIsParsedAsTheFieldsType(t *testing.T) {
	type row struct {
		Flag  bool
		Ratio float32
	}
	got, err := decode[row](t, "{flag:text,ratio:text}", `{"flag":"true","ratio":"0.1"}`)
	require.NoError(t, err)
	assert.Equal(t, row{true, 0.1}, got)
}

func TestWhatDoesNotFitIsAnError(t *testing.T) {
	type one struct{ UserID int32 }
	type two struct{ UserID, Userid int32 }
	for says, err := range map[string]error{
		"holds 1, which does not fit": errorOf(decode[one](t, "text(json)", "1")),
		"is no key with its value":    errorOf(decode[map[string]int32](t, "text(json)", `[{"key":"a"}]`)),
		"1 is no ":                    errorOf(decode[[]int32](t, "int", "1")),
		"as a float":                  errorOf(decode[float32](t, "long", "16777217")),
		`takes "user_id" too`:         errorOf(decode[two](t, "{user_id:int}", `{"user_id":1}`)),
		"2 columns are named":         errorOf(decode[one](t, "{user_id:int,USER_ID:int}", `{"user_id":1,"USER_ID":2}`)),
	} {
		assert.ErrorContains(t, err, says, says)
	}
}
