package writable_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/writable"
)

var constructs = []struct{ layout, wire, json string }{
	{"{a:optional(int),b:optional(int)}", "01 00000007 00", `{"a":7,"b":null}`},
	{"{a:nullable(utf),b:nullable(utf)}", "00 000141 01", `{"a":"A","b":null}`},
	{"{a:int(chars)?,b:int(chars)?,c:[byte]?}", "00000001 41 ffffffff ffffffff", `{"a":"A","b":null,"c":null}`},
	{"{v:byte,a:short if v>1,b:short if v&1}", "02 0005", `{"v":2,"a":5}`},
	{"[{t:byte,x:switch(t){1|2:byte,3:text,else:null}}]", "00000003 0209 030141 07", `[{"t":2,"x":9},{"t":3,"x":"A"},{"t":7,"x":null}]`},
	{"{f:byte,x:switch(f&8){0:double,8:float}}", "09 3fc00000", `{"f":9,"x":1.5}`},
	{"{f:byte,x:byte if f&0x10}", "10 07", `{"f":16,"x":7}`},
	{"{n:short,size:byte,a:n[bool],b:size(chars)}", "0002 01 0100 41", `{"n":2,"size":1,"a":[true,false],"b":"A"}`},
	{"{a:2[byte],b:2(raw),c:*[short]}", "0102 ffff 0001 0002", `{"a":[1,2],"b":"//8=","c":[1,2]}`},
	{"vint[text:int]", "01 0141 00000002", `[{"key":"A","value":2}]`},
	{"{a:uvarint,b:svarlong,c:ubyte,d:ushort,e:uint,f:ulong}", "ac02 03 ff ffff ffffffff ffffffffffffffff",
		`{"a":300,"b":-2,"c":255,"d":65535,"e":4294967295,"f":18446744073709551615}`},
	{"byte[delta(uvarint)]", "03 03 01 0a", `[3,4,14]`},
	{"{a:date,b:decimal,c:byte(blob),d:text(json)}", "ff 02 02 fb2e 01ff 025b5d", `{"a":"1969-12-31","b":"-12.34","c":{"base64":"/w=="},"d":[]}`},
	{"{\n  # a comment\n  \"unit price\": byte  # another\n  b: org.apache.hadoop.io.Text\n}", "01 0141", `{"unit price":1,"b":"A"}`},
	{"map(x.P{a:byte})", "01 01 0003782e50 00000001 8c 0141 01 07",
		`{"classes":["x.P"],"entries":[{"key":{"text":"A"},"value":{"x.P":{"a":7}}}]}`},
}

func TestEachConstructDecodesAndEncodes(t *testing.T) {
	for _, c := range constructs {
		parsed, err := writable.ParseType(c.layout)
		require.NoError(t, err)
		respelled, err := writable.ParseType(parsed.Layout())
		require.NoError(t, err)
		for _, typ := range []*writable.Type{parsed, respelled} {
			wire := fixture.Hex(t, c.wire)
			json, err := typ.AppendJSON(nil, wire)
			require.NoError(t, err, c.layout)
			assert.Equal(t, c.json, string(json))
			back, err := typ.AppendFromJSON(nil, []byte(c.json))
			require.NoError(t, err, c.layout)
			assert.Equal(t, wire, back, c.layout)
			assert.Error(t, typ.Check(wire[:len(wire)-1]), c.layout)
		}
	}
}

func TestABlobIsReadFromTextAsItIs(t *testing.T) {
	wire, err := parse(t, "byte(blob)").AppendFromText(nil, []byte("61"))
	require.NoError(t, err)
	assert.Equal(t, "\x0261", string(wire))
}

func TestValuesThatContradictTheirLayoutAreRefused(t *testing.T) {
	for layout, json := range map[string]string{
		"{n:byte,a:n[int]}":                 `{"n":2,"a":[1]}`,
		"{n:byte,a:n(chars)}":               `{"n":2,"a":"abc"}`,
		"2[int]":                            `[1,2,3]`,
		"{v:byte,a:int if v}":               `{"v":0,"a":1}`,
		"{v:bool,a:int if v}":               `{"v":true}`,
		"{t:byte,x:switch(t){1:int,2:utf}}": `{"t":3,"x":1}`,
		"ubyte":                             `256`,
		"uvarint":                           `-1`,
		"decimal(4,2)":                      `"1.234"`,
		"date":                              `"2021-02-29"`,
		"md5":                               `"00ff"`,
		"nanos":                             `"2263-01-01 00:00:00"`,
		"[delta(byte)]":                     `[1,129]`,
		"[{a:0(raw)}]":                      `[{"a":""}]`,
		"array":                             `{"string":[]}`,
		"typedbytes":                        `{"3":1}`,
	} {
		typ, err := writable.ParseType(layout)
		require.NoError(t, err)
		_, err = typ.AppendFromJSON(nil, []byte(json))
		assert.Error(t, err, layout)
	}
}

func TestMistakesInALayoutAreNamed(t *testing.T) {
	for layout, says := range map[string]string{
		"{a:n[int],n:int}":                  `not by "n"`,
		"{a:text,b:int if a}":               "no integer or Boolean",
		"{t:int,x:switch(t){1:int,1:long}}": "appears twice",
		"{a:delta(int)}":                    "inside a list",
		"{a:int if b,b:int}":                "not an earlier field",
		"timestamp(days)":                   "takes seconds",
		"map(int)":                          "not a custom class",
		"{a:gzip(int),b:int}":               "must come last",
		"{a:json,b:int}":                    "must come last",
		"{a:json({x:int}),b:int}":           "must come last",
		"{\na:int\nb:itn\n}":                "line 3",
	} {
		_, err := writable.ParseType(layout)
		assert.ErrorContains(t, err, says)
	}
}

func TestACountOfEmptyElementsCannotRunAway(t *testing.T) {
	typ, err := writable.ParseType("{n:int,a:n[n[{b:int if n<0}]]}")
	if err == nil {
		_, err = typ.AppendJSON(nil, fixture.Hex(t, "7fffffff"))
	}
	assert.Error(t, err)
}

func FuzzLayout(f *testing.F) {
	for _, c := range constructs {
		f.Add(c.layout, fixture.Hex(f, c.wire))
	}
	f.Fuzz(func(t *testing.T, layout string, wire []byte) {
		typ, err := writable.ParseType(layout)
		if err != nil || typ.IsOpaque() {
			return
		}
		again, err := writable.ParseType(typ.Layout())
		require.NoError(t, err)
		require.Equal(t, typ.Layout(), again.Layout())
		_, err = typ.AppendJSON(nil, wire)
		if typ.Check(wire) != nil {
			require.Error(t, err)
		}
	})
}

func TestEachComparisonAtItsBoundary(t *testing.T) {
	for operator, present := range map[string][3]bool{ // for 1, 2 and 3
		"<": {true, false, false}, "<=": {true, true, false}, "=": {false, true, false},
		"!=": {true, false, true}, ">=": {false, true, true}, ">": {false, false, true},
	} {
		typ := parse(t, "{v:byte,x:byte if v"+operator+"2}")
		for i, want := range present {
			assert.Equal(t, want, typ.Check([]byte{byte(i + 1), 9}) == nil, "%d%s2", i+1, operator)
		}
	}
}

func TestASwitchOfFloatAndDoubleHoldsDoubles(t *testing.T) {
	for _, cases := range []string{"0:float,1:double", "0:double,1:float"} {
		assert.Equal(t, 64, parse(t, "{f:byte,x:switch(f){"+cases+"}}").Shape().Fields[1].Shape.Bits, cases)
	}
}
