package writable_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/writable"
)

func parse(t testing.TB, spec string) *writable.Type {
	t.Helper()
	typ, err := writable.ParseType(spec)
	require.NoError(t, err)
	return typ
}

func must[T any](t testing.TB) func(T, error) T {
	return func(v T, err error) T {
		t.Helper()
		require.NoError(t, err)
		return v
	}
}

func TestKeysAgreeWithHadoop(t *testing.T) {
	ok := must[[]byte](t)
	var lastClass string
	var lastSortKey []byte
	for _, row := range fixture.Rows(t, fixture.Read(t, "types/keys.tsv")) {
		typ, wire, text := writable.Lookup(row[0]), fixture.Hex(t, row[1]), fixture.Hex(t, row[3])
		require.False(t, typ.IsOpaque(), row[0])
		assert.EqualValues(t, fixture.Int(t, row[2]), must[int32](t)(typ.Hash(wire)), "hash of %v", row)
		assert.Equal(t, string(text), string(ok(typ.AppendText(nil, wire))), "text of %v", row)
		assert.Equal(t, wire, ok(typ.AppendFromText([]byte{}, text)), "from text %v", row)
		assert.Equal(t, wire, ok(typ.AppendFromJSON([]byte{}, ok(typ.AppendJSON(nil, wire)))), "through JSON %v", row)

		order := must[*writable.Order](t)(writable.NewOrder(typ, "", ""))
		sortKey := must[writable.SortKey](t)(order.AppendSortKey(nil, wire))
		assert.Equal(t, wire, order.AppendWire([]byte{}, sortKey), "through a sort key %v", row)
		if row[0] == lastClass {
			assert.Negative(t, bytes.Compare(lastSortKey, sortKey), "order at %v", row)
		}
		lastClass, lastSortKey = row[0], sortKey
	}
}

func TestDecimals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range int64(100_000) {
		for _, v := range []int64{i, int64(random.Uint64()) >> (i % 64), int64(math.Pow10(int(i%19))) - i%2} {
			if got, _ := writable.VLongType.AppendText([]byte("x"), writable.AppendVLong(nil, v)); string(got) != fmt.Sprint("x", v) {
				t.Fatalf("%d prints as %s", v, got[1:])
			}
		}
	}
}

func TestVLong(t *testing.T) {
	for v, digits := range map[int64]string{
		127: "7f", 128: "8f80", 256: "8e0100", -112: "90", -113: "8770", -257: "860100", math.MinInt64: "807fffffffffffffff",
	} {
		wire := fixture.Hex(t, digits)
		assert.Equal(t, wire, writable.AppendVLong(nil, v))
		got, size := writable.ReadVLong(append(wire, 0xff))
		assert.Equal(t, [2]int64{v, int64(len(wire))}, [2]int64{got, int64(size)})
		_, size = writable.ReadVLong(wire[:len(wire)-1])
		assert.Zero(t, size)
	}
	require.ErrorContains(t, writable.VIntType.Check(fixture.Hex(t, "8b0100000000")), "too large")
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct{ spec, wire, text, json string }{
		{"{a:int, b:utf}", "00000001 0008 c080 eda0bdedb880", "1,\x00😀", `{"a":1,"b":"\u0000😀"}`},
		{"x.Y{p:{x:short,y:bool},n:null}", "fffe 01", "-2,true,(null)", `{"p":{"x":-2,"y":true},"n":null}`},
		{"{l:vint[text],m:[[byte]]}", "02 0161 00 00000001 00000001 ff", "[a, ],[[-1]]", `{"l":["a",""],"m":[[-1]]}`},
		{"{id:vlong,rest:raw}", "05 00ff", "5,00 ff", `{"id":5,"rest":"AP8="}`},
		{"text", "02 61ff", "a\xff", `{"base64":"Yf8="}`},
		{"utf", "0003 eda0bd", "\xed\xa0\xbd", `{"base64":"7aC9"}`},
		{"long", "7fffffffffffffff", "9223372036854775807", "9223372036854775807"},
		{"double", "fff0000000000000", "-Infinity", `"-Infinity"`},
		{"com.acme.Lost", "0001", "00 01", `"AAE="`},
		{"typedbytes", "00000007 64 00000002 01ff", "01ff", `{"100":"Af8="}`},
		{"text({a:byte})", "01 05", "5", `{"a":5}`},
		{"typedbytes", "00000001 20", "20", `{"base64":"IA=="}`},
	} {
		typ, wire, ok := parse(t, c.spec), fixture.Hex(t, c.wire), must[[]byte](t)
		assert.Equal(t, c.text, string(ok(typ.AppendText(nil, wire))), c.spec)
		assert.Equal(t, c.json, string(ok(typ.AppendJSON(nil, wire))), c.spec)
		assert.Equal(t, wire, ok(typ.AppendFromJSON(nil, []byte(c.json))), c.spec)
		assert.Equal(t, typ.Layout(), parse(t, typ.Layout()).Layout())
	}
}

func TestAMisfitNamesTheFieldAndOffset(t *testing.T) {
	typ := parse(t, "{id:int,address:{lines:[utf]}}")
	err := typ.Check(fixture.Hex(t, "00000001 00000002 0001 61 0009 62"))
	var misfit *writable.FitError
	require.ErrorAs(t, err, &misfit)
	assert.Equal(t, "address.lines[1]", misfit.Field)
	assert.Equal(t, 11, misfit.Offset)
	require.ErrorContains(t, parse(t, "{id:int}").Check(make([]byte, 6)), "at byte 4: 2 of its 6 bytes are left over after the last field, id")
	require.ErrorContains(t, parse(t, "[int]").Check(fixture.Hex(t, "7fffffff")), "a count of 2147483647")
	require.ErrorContains(t, parse(t, "{id:md5}").Check(make([]byte, 15)), "md5 takes 16 bytes")
}

func TestBadTypes(t *testing.T) {
	for spec, says := range map[string]string{
		"integer": "is not one of", "{a:int": `expected "," or "}"`, "{a:int,a:int}": "twice", "{}": "a field", "[null]": "cannot hold",
		"{a:raw,b:int}": "must come last", "text[int]": "counted by an integer", "{a:x.Unknown}": "a known class", "int int": "the end",
		strings.Repeat("[", 100): "levels deep",
	} {
		_, err := writable.ParseType(spec)
		require.ErrorContains(t, err, says, spec)
	}
}

func TestFromText(t *testing.T) {
	for _, c := range []struct{ spec, text, want string }{
		{"int", " +7\u00a0", "00000007"}, {"bool", "TRUE", "01"}, {"float", "nan", "7fc00000"},
		{"{a:text,b:int}", `"x,""y""",2`, "05 782c227922 00000002"}, {"{a:text,b:text}", `,`, "00 00"},
	} {
		assert.Equal(t, fixture.Hex(t, c.want), must[[]byte](t)(parse(t, c.spec).AppendFromText(nil, []byte(c.text))), c.text)
	}
	for _, c := range []struct{ spec, text, says string }{
		{"int", "1.0", "not an integer"}, {"int", "1,234", "not an integer"}, {"byte", "128", "range of byte"},
		{"double", "1e999", "range of double"}, {"double", "1,5", "not a number"}, {"double", "1_0", "not a number"},
		{"bytes", "cafe", "spaced hex"}, {"null", "x", "not null"}, {"utf", "\xff", "valid UTF-8"},
		{"utf", strings.Repeat("x", 65536), "too many"}, {"{a:int,b:int}", "1", "field b is missing"},
		{"{a:text}", "x,y", "too many fields"}, {"{a:text}", `"x`, "closing quote"}, {"[int]", "[1]", "only from jsonl"},
	} {
		_, err := parse(t, c.spec).AppendFromText(nil, []byte(c.text))
		require.ErrorContains(t, err, c.says, c.spec)
	}
}

func TestFromJSON(t *testing.T) {
	record := parse(t, "{a:int,b:text}")
	assert.Equal(t, fixture.Hex(t, "00000001 0178"), must[[]byte](t)(record.AppendFromJSON(nil, []byte(` {"b":"x", "a":"1"} `))))
	for json, says := range map[string]string{
		`{"a":1}`: "field b is missing", `{"a":1,"b":"","c":0}`: `no field "c"`, `{"a":1,"a":2,"b":""}`: "duplicate",
		`{"a":1.5,"b":""}`: "not an integer", `{"a":1,"b":null}`: "not a value", `{"a":1,"b":"\ud800"}`: "surrogate", `[1]`: "starts with {",
	} {
		_, err := record.AppendFromJSON(nil, []byte(json))
		require.ErrorContains(t, err, says, json)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	maps := append(bytes.Repeat(fixture.Hex(t, "00 00000001 89 87"), 10_000), 0, 0, 0, 0, 0)
	require.ErrorContains(t, parse(t, "map").Check(maps), "levels deep")
	lists := append(fixture.Hex(t, "00002710"), bytes.Repeat([]byte{9}, 10_000)...)
	require.ErrorContains(t, parse(t, "typedbytes").Check(lists), "levels deep")
	_, err := parse(t, "typedbytes").AppendFromJSON(nil, []byte(strings.Repeat(`{"list":[`, 100)+strings.Repeat("]}", 100)))
	require.ErrorContains(t, err, "levels deep")
}

func cast(t *testing.T, from, to, wire string) (typ string, _ []byte, _ error) {
	c, err := parse(t, from).As(parse(t, to))
	if err != nil {
		return "", nil, err
	}
	out := fixture.Hex(t, wire)
	if c.Converter != nil {
		out, err = c.Converter()(nil, out)
	}
	return c.Type.String(), out, cmp.Or(err, c.Type.Check(out))
}

func TestAsConvertsValuesAndDescribesBytes(t *testing.T) {
	for _, c := range []struct{ from, to, wire, typ, want string }{
		{"int", "long", "ffffffff", "LongWritable", "ffffffffffffffff"},
		{"long", "vint", "0000000000000080", "VIntWritable", "8f80"},
		{"float", "double", "3fc00000", "DoubleWritable", "3ff8000000000000"},
		{"bytes", "text", "00000001ff", "Text", "01ff"},
		{"text", "bytes", "0161", "BytesWritable", "0000000161"},
		{"int", "text", "00000007", "Text", "0137"},
		{"bool", "text", "01", "Text", "0474727565"},
		{"text", "int", "022d37", "IntWritable", "fffffff9"},
		{"text", "double", "04322e3530", "DoubleWritable", "4004000000000000"},
		{"bytes(vint)", "long", "00000001 05", "LongWritable", "0000000000000005"},

		{"a.B", "{x:int}", "00000007", "a.B{x:int}", "00000007"},
		{"a.B", "vlong", "8f80", "VLongWritable", "8f80"},
		{"a.B", "a.C", "07", "a.C", "07"},
		{"a.B{x:byte}", "a.C", "07", "a.C{x:byte}", "07"},
		{"a.B{x:short}", "{y:byte,z:byte}", "0102", "a.B{y:byte,z:byte}", "0102"},
		{"bytes", "{x:short}", "00000002 0007", "BytesWritable as bytes({x:short})", "00000002 0007"},
		{"bytes", "bytes({x:short})", "00000002 0007", "BytesWritable as bytes({x:short})", "00000002 0007"},
		{"text", "a.B{x:short}", "02 0007", "a.B{x:short}", "0007"},
		{"immutablebytes", "int", "00000004 00000007", "IntWritable", "00000007"},
		{"bytes({x:short})", "bytes", "00000002 0007", "BytesWritable", "00000002 0007"},
		{"bytes({x:short})", "text", "00000002 0007", "Text", "02 0007"},
		{"bytes", "typedbytes", "00000002 0201", "org.apache.hadoop.typedbytes.TypedBytesWritable", "00000002 0201"},
		{"text", "raw", "0561", "Text", "0561"},
	} {
		typ, got, err := cast(t, c.from, c.to, c.wire)
		require.NoError(t, err, c)
		assert.Equal(t, c.typ, typ, c)
		assert.Equal(t, fixture.Hex(t, c.want), got, c)
	}
	for _, c := range []struct{ from, to, wire, says string }{
		{"long", "int", "0000000100000000", "out of range"},
		{"double", "float", "3fb999999999999a", "not exact"},
		{"long", "double", "7fffffffffffffff", "not exact"},
		{"text", "int", "03312e35", "not an integer"},
		{"bytes", "int", "00000001 07", "int takes 4 bytes"},
		{"double", "long", "", "without loss"},
		{"text", "null", "", "without loss"},
		{"text", "a.C", "", "the class is org.apache.hadoop.io.Text"},
	} {
		_, _, err := cast(t, c.from, c.to, c.wire)
		require.ErrorContains(t, err, c.says, c)
	}
}

func FuzzWire(f *testing.F) {
	f.Add("map", fixture.Hex(f, "00 00000001 8c 0161 85 00000001"))
	f.Add("array", fixture.Hex(f, "0003696e74 00000001 00000007"))
	f.Add("typedbytes", fixture.Hex(f, "00000009 09 08 00000001 0105 ff"))
	f.Add("a.B{a:vint[utf],b:{c:double,d:bytes}}", fixture.Hex(f, "01 000161 0000000000000000 00000000"))
	f.Fuzz(func(t *testing.T, spec string, wire []byte) {
		typ, err := writable.ParseType(spec)
		if err != nil {
			return
		}
		_, textErr := typ.AppendText(nil, wire)
		json, jsonErr := typ.AppendJSON(nil, wire)
		_, hashErr := typ.Hash(wire)
		if typ.Check(wire) != nil {
			require.True(t, textErr != nil && jsonErr != nil && hashErr != nil)
			return
		}
		// Padded vints and odd Booleans change their bytes once, and then no more.
		ok := must[[]byte](t)
		again := ok(typ.AppendFromJSON(nil, json))
		require.Equal(t, string(json), string(ok(typ.AppendJSON(nil, again))))
		for _, sortBy := range []string{"", "-"} {
			if order, err := writable.NewOrder(typ, sortBy, ""); err == nil {
				sorted := order.AppendWire(nil, must[writable.SortKey](t)(order.AppendSortKey(nil, wire)))
				require.Equal(t, string(json), string(ok(typ.AppendJSON(nil, sorted))))
			}
		}
	})
}

func FuzzTextAndJSON(f *testing.F) {
	f.Add("{a:text,b:int}", []byte(`"x,y",1`))
	f.Add("map", []byte(`{"classes":["double"],"entries":[{"key":{"text":"a"},"value":{"array":{"char":[1]}}}]}`))
	f.Add("typedbytes", []byte(`{"map":[{"key":{"string":"a"},"value":{"list":[{"60":""}]}}]}`))
	f.Fuzz(func(t *testing.T, spec string, input []byte) {
		if typ, err := writable.ParseType(spec); err == nil {
			for _, read := range []func(dst, src []byte) ([]byte, error){typ.AppendFromText, typ.AppendFromJSON} {
				if wire, err := read(nil, input); err == nil {
					require.NoError(t, typ.Check(wire))
				}
			}
		}
	})
}
