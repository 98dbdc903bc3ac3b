package guess

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAColumnGetsATypeThatLosesNothing(t *testing.T) {
	for cells, want := range map[string]string{
		"0 -9223372036854775808":       "bigint",
		"1 9223372036854775808":        "string",
		"1 007":                        "string",
		"true false":                   "boolean",
		"2.5 1.0E-10 NaN":              "double",
		"2.5 99999999999999.999":       "decimal(38,3)",
		"2.5 9999999999.9999":          "double",
		"2.5 12345678901234567.25":     "decimal(38,2)",
		strings.Repeat("1", 37) + ".5": "decimal(38,1)",
		strings.Repeat("1", 38) + ".5": "string",
		"2020-02-29":                   "date",
		"2021-02-29":                   "string",
		"1\x022 3":                     "array<bigint>",
		"a\x031\x02b\x032 c\x033":      "map<string,bigint>",
	} {
		assert.Equal(t, want, hiveType(bytes.Fields([]byte(cells)), 2), "%q", cells)
	}
}

func TestKeysThatHivesRowsWouldLoseAreNamed(t *testing.T) {
	rows := bytes.Fields([]byte("1\x01a 2\x01b 3\x01c"))
	_, found := hiveRows(rows, true)
	assert.Contains(t, strings.Join(found.Doubts, " "), "the keys differ")
	_, found = hiveRows(rows, false)
	assert.Empty(t, found.Doubts)
}
