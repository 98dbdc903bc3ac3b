package writable_test

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
)

// utfHex returns the hex digits of what writeUTF writes.
func utfHex(name string) string { return fmt.Sprintf("%04x%x", len(name), name) }

// The bytes are those of MapWritable.write in Hadoop 3.4.2.
func TestMapsUseHadoopsIDs(t *testing.T) {
	typ, ok := parse(t, "map"), must[[]byte](t)
	for item, value := range map[string]string{
		"82 01":                         `{"bool":true}`,
		"83 0000000161":                 `{"bytes":"YQ=="}`,
		"84 3fc00000":                   `{"float":1.5}`,
		"85 00000001":                   `{"int":1}`,
		"86 0000000000000001":           `{"long":1}`,
		"87 0000000000":                 `{"map":{"classes":[],"entries":[]}}`,
		"88" + strings.Repeat("00", 16): `{"md5":"` + strings.Repeat("00", 16) + `"}`,
		"89":                            `{"null":null}`,
		"8b 0000000000":                 `{"sortedmap":{"classes":[],"entries":[]}}`,
		"8c 0161":                       `{"text":"a"}`,
		"8e 01":                         `{"vint":1}`,
		"8f 01":                         `{"vlong":1}`,
	} {
		wire := fixture.Hex(t, "00 00000001 89"+item)
		json := `{"classes":[],"entries":[{"key":{"null":null},"value":` + value + `}]}`
		assert.Equal(t, json, string(ok(typ.AppendJSON(nil, wire))))
		assert.Equal(t, wire, ok(typ.AppendFromJSON(nil, []byte(json))), json)
	}

	table := "02 01" + utfHex("org.apache.hadoop.io.DoubleWritable") + "02" + utfHex("org.apache.hadoop.io.ShortWritable")
	wire := ok(typ.AppendFromJSON(nil, []byte(`{"entries":[{"key":{"double":1.5},"value":{"short":2}}]}`)))
	assert.Equal(t, fixture.Hex(t, table+"00000001 01 3ff8000000000000 02 0002"), wire)
}

func TestAMapWithAnUnknownClassIsCarriedWhole(t *testing.T) {
	typ, ok := parse(t, "map"), must[[]byte](t)
	for _, digits := range []string{
		"00 00000001 89 81 00000000", // an ArrayWritable
		"00 00000001 89 80",
		"00 00000001 89 90",
		"00 00000001 89 00",
		"00 00000001 89 01",
		"01 01" + utfHex("a.Lost") + "00000001 89 01 07",
	} {
		wire := fixture.Hex(t, digits)
		require.NoError(t, typ.Check(wire), digits)
		require.ErrorContains(t, typ.Fits(wire), "cannot be decoded", digits)
		json := ok(typ.AppendJSON(nil, wire))
		assert.Equal(t, hex.EncodeToString(wire), hex.EncodeToString(ok(typ.AppendFromJSON(nil, json))))
	}
}

func TestBadMapsAreRefused(t *testing.T) {
	typ := parse(t, "map")
	for wire, says := range map[string]string{
		"01 02 0000":           "class table is damaged",
		"01 01 0005 61":        "at byte 2",
		"00 000000":            "at byte 1",
		"00 00000001 89":       "the data ends inside a map",
		"00 00000001 89 85 00": "at byte 7",
	} {
		assert.ErrorContains(t, typ.Check(fixture.Hex(t, wire)), says, wire)
	}
	for json, says := range map[string]string{
		`{}`:                                                  "a map needs its entries",
		`{"classes":["a.B"],"entries":[]}`:                    `cannot hold the type "a.B"`,
		`{"classes":["uint"],"entries":[]}`:                   `cannot hold the type "uint"`,
		`{"entries":[{"key":{"int":1}}]}`:                     `an entry with a "key" and a "value"`,
		`{"entries":[{"key":1,"value":1}]}`:                   "a value with its type",
		`{"entries":[{"key":{"int":1},"value":{"int":1.5}}]}`: "not an integer",
	} {
		_, err := typ.AppendFromJSON(nil, []byte(json))
		assert.ErrorContains(t, err, says, json)
	}
}

func TestAMapHoldsAtMost127Classes(t *testing.T) {
	var layouts, names []string
	for i := range 128 {
		layouts = append(layouts, fmt.Sprintf("a.C%d{x:int}", i))
		names = append(names, fmt.Sprintf(`"a.C%d"`, i))
	}
	typ := parse(t, "map("+strings.Join(layouts, ",")+")")
	encode := func(names []string) ([]byte, error) {
		return typ.AppendFromJSON(nil, []byte(`{"classes":[`+strings.Join(names, ",")+`],"entries":[]}`))
	}
	wire := must[[]byte](t)(encode(names[:127]))
	assert.EqualValues(t, 127, wire[0])
	require.NoError(t, typ.Fits(wire))
	_, err := encode(names)
	require.ErrorContains(t, err, "too many classes")
}
