package writable_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/writable"
)

var jsonViews = []struct{ layout, json, want, err string }{
	{layout: "{a:long,b:optional(text)}", json: ` {"b":"\u00e9", "a":"12"} `, want: `{"a":12,"b":"é"}`},
	{layout: "{a:{b:optional(int)},c:json}", json: `{"a":{}}`, want: `{"a":{"b":null},"c":null}`},
	{layout: "{a:json,b:optional(json),c:[text:json]}", json: `{"a":[1, {}],"c":{"k":2}}`, want: `{"a":[1,{}],"b":null,"c":[{"key":"k","value":2}]}`},
	{layout: "{user_id:int}", json: `{"userId":1}`, want: `{"user_id":1}`},
	{layout: "{x:double,y:decimal(22,2)}", json: `{"x":NaN,"y":12345678901234567890.5}`, want: `{"x":"NaN","y":"12345678901234567890.50"}`},
	{layout: "{x:float}", json: `{"x":1.2345678}`, want: `{"x":1.2345678}`},
	{layout: "[long]", json: `[1, 2]`, want: `[1,2]`},
	{layout: "{a:long}", json: `{}`, err: "field a: it is missing"},
	{layout: "{a:long}", json: `{"a":null}`, err: `"null" is not a value of type long`},
	{layout: "{a:long}", json: `{"a":1,"b":2}`, err: `has no field "b"`},
	{layout: "{a:long}", json: `{"A":1,"a":2}`, err: `has no field "A"`},
	{layout: "{a:long}", json: `{"a":1,"a":2}`, err: "duplicate"},
	{layout: "{a:{b:long}}", json: `{"a":{"b":1,"c":2}}`, err: `has no field "c"`},
	{layout: "{a:long}", json: `{"a":1} x`, err: "follows the end"},
	{layout: "{a:long}", json: `{"a":1.5}`, err: "is not"},
	{layout: "{a:double}", json: `{"a":9007199254740993}`, err: "would be rounded"},
	{layout: "{a:double}", json: `{"a":0.12345678901234567890}`, err: "would be rounded"},
	{layout: "{a:float}", json: `{"a":0.123456789}`, err: "would be rounded"},
	{layout: "text", json: `no`, err: "is not JSON"},
}

func TestJSONViews(t *testing.T) {
	for _, c := range jsonViews {
		view, err := writable.ParseType("json(" + c.layout + ")")
		require.NoError(t, err)
		again, err := writable.ParseType(view.Layout())
		require.NoError(t, err)
		assert.Equal(t, view.Layout(), again.Layout())
		got, err := view.AppendJSON(nil, []byte(c.json))
		if c.err != "" {
			assert.ErrorContains(t, err, c.err, c.json)
			continue
		}
		require.NoError(t, err, c.json)
		assert.Equal(t, c.want, string(got))
	}
}

func TestALengthMayBeNamedJSON(t *testing.T) {
	layout, err := writable.ParseType("{json:byte,body:json(chars)}")
	require.NoError(t, err)
	got, err := layout.AppendJSON(nil, []byte("\x02ab"))
	require.NoError(t, err)
	assert.JSONEq(t, `{"json":2,"body":"ab"}`, string(got))
}

func FuzzJSONView(f *testing.F) {
	for _, c := range jsonViews {
		f.Add(c.layout, []byte(c.json))
	}
	lenient := &datumops.ViewRules{Lenient: true, Change: func(string, error) error { return nil }}
	f.Fuzz(func(t *testing.T, layout string, json []byte) {
		view, err := writable.ParseType("json(" + layout + ")")
		if err != nil {
			return
		}
		strictly, strictErr := view.AppendJSON(nil, json)
		leniently, err := view.With(datumops.Settings{Views: lenient}).AppendJSON(nil, json)
		if strictErr == nil {
			require.NoError(t, err)
			require.Equal(t, string(strictly), string(leniently))
		}
	})
}
