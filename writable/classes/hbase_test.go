package classes_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/writable/classes"
)

var resultType = classes.Catalog().Lookup("org.apache.hadoop.hbase.client.Result")

// The bytes are those of ResultSerialization in HBase 2.6.4.
func TestResultsOfEveryKind(t *testing.T) {
	const (
		wire = "18 0a12 0a0172 120166 1a0171 2009 28%02x 320176 3a00 2001 2801"
		json = `{"cells":[{"row":"r","family":"f","qualifier":"q","timestamp":9,"type":%q,"value":"v","tags":""}],"stale":true,"partial":true}`
	)
	for kind, name := range map[int]string{4: "Put", 8: "Delete", 10: "DeleteFamilyVersion", 12: "DeleteColumn", 14: "DeleteFamily"} {
		assertBothWays(t, resultType, fixture.Hex(t, fmt.Sprintf(wire, kind)), fmt.Sprintf(json, name))
	}
	assertBothWays(t, resultType, fixture.Hex(t, "02 1000"), `{"cells":[],"cellCount":0}`)
	assertBothWays(t, resultType, fixture.Hex(t, "04 1000 1801"), `{"cells":[],"cellCount":0,"exists":true}`)
}

func TestAnEmptyGoResultIsWrittenAsHBasesIs(t *testing.T) {
	wire, err := classes.Result{}.AppendWritable(nil)
	require.NoError(t, err)
	assert.Equal(t, fixture.Hex(t, "02 1000"), wire)
}

func TestACellIsAPutUnlessItSaysOtherwise(t *testing.T) {
	const cells = `"cells":[{"row":"r","family":"f","qualifier":"q","timestamp":9,"value":"v"}]`
	for json, want := range map[string]string{
		`{` + cells + `}`:               "12 0a10 0a0172 120166 1a0171 2009 2804 320176",
		`{` + cells + `,"legacy":true}`: "0000001c 00000018 0000000f 00000001 000172 0166 71 0000000000000009 04 76",
	} {
		wire, err := resultType.AppendFromJSON(nil, []byte(json))
		require.NoError(t, err)
		assert.Equal(t, fixture.Hex(t, want), wire)
	}
}

// KeyValue's constructor has these limits.
func TestRowsAndFamiliesAreAsLongAsHBaseAllows(t *testing.T) {
	for _, legacy := range []bool{false, true} {
		encode := func(row, family int) ([]byte, error) {
			const json = `{"cells":[{"row":%q,"family":%q,"qualifier":"","timestamp":0,"value":""}],"legacy":%t}`
			return resultType.AppendFromJSON(nil, fmt.Appendf(nil, json, strings.Repeat("r", row), strings.Repeat("f", family), legacy))
		}
		wire, err := encode(32767, 127)
		require.NoError(t, err)
		require.NoError(t, resultType.Fits(wire))
		_, err = encode(32768, 1)
		require.ErrorContains(t, err, "a row over 32,767 bytes")
		_, err = encode(1, 128)
		require.ErrorContains(t, err, "a family over 127")
	}
}

func TestMistakesInAResultAreNamed(t *testing.T) {
	const column = `"row":"r","family":"f","qualifier":"q"`
	for json, says := range map[string]string{
		`{}`:                       "field cells is missing",
		`{"cells":7}`:              "starts with [",
		`{"cells":[7]}`:            "starts with {",
		`{"cells":[],"stale":7}`:   "true or false",
		`{"cells":[],"extra":7}`:   `no field "extra"`,
		`{"cells":[{"row":null}]}`: "field row is missing",
		`{"cells":[{` + column + `,"value":"v"}]}`:                "field timestamp is missing",
		`{"cells":[{` + column + `,"timestamp":1.5}]}`:            "field timestamp: ",
		`{"cells":[{` + column + `,"timestamp":9,"type":"put"}]}`: `"put" is not Put, Delete`,
		`{"cells":[{` + column + `,"timestamp":9,"type":""}]}`:    `"" is not Put, Delete`,
	} {
		_, err := resultType.AppendFromJSON(nil, []byte(json))
		assert.ErrorContains(t, err, says, json)
	}
}

func TestAResultThatWouldChangeDoesNotFit(t *testing.T) {
	for name, wire := range map[string]string{
		"an unknown field":             "02 3001",
		"a Boolean of 2":               "02 1802",
		"fields out of order":          "04 1801 1000",
		"a cut tag":                    "01 80",
		"a cut cell":                   "04 0a02 0a05",
		"an unknown type":              "12 0a10 0a0172 120166 1a0171 2009 2805 320176",
		"0.94, cut sizes":              "0000000b 00000018 0000000f 000000",
		"0.94, too short a key":        "00000017 00000013 0000000b 00000000 0000 0000000000000009 04",
		"0.94, too long a value":       "0000001c 00000018 0000000f 00000002 000172 0166 71 0000000000000009 04 76",
		"0.94, too long a row":         "0000001c 00000018 0000000f 00000001 000472 0166 71 0000000000000009 04 76",
		"0.94, too long a family":      "0000001c 00000018 0000000f 00000001 000172 0366 71 0000000000000009 04 76",
		"0.94, a wrong size of a cell": "0000001c 00000019 0000000f 00000001 000172 0166 71 0000000000000009 04 76",
	} {
		assert.Error(t, resultType.Fits(fixture.Hex(t, wire)), name)
	}
}
