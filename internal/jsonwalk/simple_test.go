package jsonwalk

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"
)

func TestUsualRecordsAreSimple(t *testing.T) {
	key, value, ok := SimpleRecord([]byte(`{"key": -12, "value": "many words, 数据"}`))
	require.True(t, ok)
	require.Equal(t, []string{"-12", `"many words, 数据"`}, []string{string(key), string(value)})
}

func TestOtherMembersAreNotSimple(t *testing.T) {
	for _, json := range []string{`{"key":1,"other":2}`, `{"kex":1,"value":2}`, `{"key":1,"v":2}`, `{"key":1,`, `{"key":1,"value":2,"more":3}`} {
		_, _, ok := SimpleRecord([]byte(json))
		require.False(t, ok, json)
	}
}

func FuzzShortcutsAgreeWithTheLibrary(f *testing.F) {
	for _, value := range []string{`0`, `01`, `-`, `1.5`, `"a long text\n"`, "\"a long \x1f text\"", "\"a long \xff\"", `"é"`, `"open`, `"a"}`} {
		f.Add([]byte(`{"key":"k","value":` + value + `}`))
		f.Add([]byte(value[1:]))
	}
	f.Fuzz(func(t *testing.T, json []byte) {
		if key, value, ok := SimpleRecord(json); ok {
			wantKey, wantValue, err := Pair(json, "key", "value")
			require.NoError(t, err)
			require.Equal(t, [][]byte{wantKey, wantValue}, [][]byte{key, value})
		}
		if size, isASCII := PlainPrefix(json); isASCII {
			quoted, err := jsontext.AppendQuote(nil, json[:size])
			require.NoError(t, err)
			require.Equal(t, `"`+string(json[:size])+`"`, string(quoted))
		}
	})
}
