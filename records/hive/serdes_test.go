package hive_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/records/hive"
	"github.com/seqtool/seqtool/vfs/vfstest"
)

const (
	asCSV   = ` ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'`
	asJSON  = ` ROW FORMAT SERDE 'org.apache.hive.hcatalog.data.JsonSerDe'`
	asOpenX = ` ROW FORMAT SERDE 'org.openx.data.jsonserde.JsonSerDe'`
	asMulti = ` ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.MultiDelimitSerDe' WITH SERDEPROPERTIES ('field.delim'='||')`
)

func asRegex(pattern string) string {
	return ` ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe' WITH SERDEPROPERTIES ('input.regex'='` + strings.ReplaceAll(pattern, `\`, `\\`) + `')`
}

// valuesOf returns the JSON of each row of a text.
func valuesOf(spec, text string, changes *records.Changes) (string, error) {
	statement, err := hive.Parse(spec)
	if err != nil {
		return "", err
	}
	var store vfstest.Memory
	store.Put("f", []byte(text+"\n"))
	r, err := records.Open(&store, "f", records.ReadOptions{Format: &hive.Input{Table: statement}, Changes: changes})
	if err != nil {
		return "", err
	}
	var json []byte
	for err == nil && r.Next() {
		json, err = r.Schema().Value.AppendJSON(json, r.Value())
	}
	return string(json), errors.Join(err, r.Close())
}

// interop/hive checks such cells against Hive itself. Those for OpenX follow its manual.
var oddRows = []struct {
	spec, text, want string
	changed          string // the column that loses something, or "row"
}{
	{"a int", "12.0", `{"a":12}`, ""},
	{"a int", "-12.9", `{"a":-12}`, "a"},
	{"a int", " 12", `{"a":null}`, "a"},
	{"a float", "1e39", `{"a":"Infinity"}`, "a"},
	{"a decimal(5,2)", "-1.005", `{"a":"-1.01"}`, "a"},
	{"a decimal(5,2)", "999.995", `{"a":null}`, "a"},
	{"a date", "2019-3-7 00:00:00", `{"a":"2019-03-07"}`, ""},
	{"a date", "2019-03-07 10:00:00", `{"a":"2019-03-07"}`, "a"},
	{"a timestamp", "2020-01-05T01:02", `{"a":"2020-01-05 01:02:00"}`, ""},
	{"a timestamp", "2020-01-05 24:30:00", `{"a":null}`, "a"},
	{"a boolean", "1", `{"a":null}`, "a"},
	{"a boolean TBLPROPERTIES ('hive.lazysimple.extended_boolean_literal'='true')", "1", `{"a":true}`, ""},
	{"a varchar(2)", "数据库", `{"a":"数据"}`, "a"},
	{"a array<int>", "1\x02x\x02\x023", `{"a":[1,null,null,3]}`, "a"},
	{"a map<int,int>", "1\x031\x0201\x032", `{"a":[{"key":1,"value":1}]}`, "a"},
	{"a struct<b:int>", "1\x022", `{"a":{"b":1}}`, "a"},
	{"a int", "1\x012", `{"a":1}`, "row"},
	{"a int, b array<int>" + asMulti, "1||2\x023", `{"a":1,"b":[2,3]}`, ""},
	{"a int, b string, c string" + asCSV, `007,"x,""y""\\"`, `{"a":"007","b":"x,\"y\"\\","c":null}`, ""},
	{"a string, b string" + asCSV, `C:\dir,x`, `{"a":"C:dir","b":"x"}`, "a"},
	{"a string, b string" + asCSV, `x,"open`, `{"a":"x","b":null}`, "row"},
	{"a string, b int" + asRegex(`(\p{Lower}+)\s(?:-|(\d+))`), "ab\v-", `{"a":"ab","b":null}`, ""},
	{"a string" + asRegex(`(a)`), "ab", `{"a":null}`, "row"},
	{"a int, b string, c map<int,date>" + asJSON, `{"A":"7","b":{"x": 1},"c":{"1":"2020-1-2"},"d":null}`,
		`{"a":7,"b":"{\"x\":1}","c":[{"key":1,"value":"2020-01-02"}]}`, ""},
	{"a int" + asJSON, `{"a":1,"b":2}`, `{"a":1}`, "b"},
	{"a int" + asJSON, `{"a":"x"}`, `{"a":null}`, "a"},
	{"a int" + asJSON, `{"a":1`, `{"a":null}`, "row"},
	{"ts timestamp, a_b array<int>" + asOpenX + " WITH SERDEPROPERTIES ('mapping.ts'='timestamp', 'dots.in.keys'='true')",
		`{"Timestamp":1454612111000,"a.b":5}`, `{"ts":"2016-02-04 18:55:11","a_b":[5]}`, ""},
	{"a int", ".", `{"a":null}`, "a"},
	{"a date", "-0001-12-31", `{"a":"-0001-12-31"}`, ""},
	{"a double, b float", "1.5d\x012F", `{"a":1.5,"b":2.0}`, ""},
	{"a map<int,int>", "1\x032\x02\x023\x034", `{"a":[{"key":1,"value":2},{"key":3,"value":4}]}`, ""},
	{"a map<int,int>", "x\x032\x023\x034", `{"a":[{"key":3,"value":4}]}`, "a"},
	{"a int, b string TBLPROPERTIES ('serialization.last.column.takes.rest'='true')", "1\x01x\x01y", `{"a":1,"b":"x\u0001y"}`, ""},
	{"a string TBLPROPERTIES ('serialization.encoding'='US-ASCII')", "a\xe9b", "{\"a\":\"a\ufffdb\"}", "row"},
	{"a string, b string" + asCSV + ` WITH SERDEPROPERTIES ('separatorChar'=';', 'quoteChar'='|', 'escapeChar'='^')`, `|x;^|y|;1,"2`, `{"a":"x;|y","b":"1,\"2"}`, ""},
	{"a string" + asCSV, "x,y", `{"a":"x"}`, "row"},
	{"a string" + asCSV, "x,,", `{"a":"x"}`, ""},
	{"a string, b string" + asCSV, `abc,  "x,y"`, `{"a":"abc","b":"x,y"}`, ""},
	{"a string, b string" + asCSV, `a,bc"d"ef`, `{"a":"a","b":"bc\"d\"ef"}`, ""},
	{"a string" + asCSV, `a"bc"`, `{"a":"abc"}`, "a"},
	{"a int" + asRegex(`(.*)`), "12.0", `{"a":null}`, "a"},
	{"a string" + asRegex(`(a)\Q.+`), "a.+", `{"a":"a"}`, ""},
	{"a string" + asRegex(`(\é)`), "é", `{"a":"é"}`, ""},
	{"a string" + asRegex(`(a)`) + " TBLPROPERTIES ('input.regex.case.insensitive'='true')", "A", `{"a":"A"}`, ""},
	{"a int" + asJSON, `{"a":1,"A":2}`, `{"a":2}`, "a"},
	{"a varchar(9)" + asJSON, `{"a":[1]}`, `{"a":null}`, "a"},
	{"a array<int>" + asJSON, `{"a":1}`, `{"a":null}`, "a"},
	{"a array<string>" + asJSON, `{"a":["x\n\u00e9",null]}`, `{"a":["x\né",null]}`, ""},
	{"a struct<b:int,c:int>" + asJSON, `{"a":{"C":1}}`, `{"a":{"b":null,"c":1}}`, ""},
	{"a struct<b:int>" + asJSON, `{"a":{"b":1,"c":2}}`, `{"a":{"b":1}}`, "a"},
	{"a map<string,int>" + asJSON, `{"a":{"K":1,"k":2,"K":3}}`, `{"a":[{"key":"K","value":3},{"key":"k","value":2}]}`, "a"},
	{"a int, b double, c boolean, d boolean" + asJSON, `{"a":true,"b":false,"c":1,"d":0}`, `{"a":1,"b":0.0,"c":true,"d":false}`, ""},
	{"a boolean" + asJSON, `{"a":2}`, `{"a":true}`, "a"},
	{"a int, b int" + asJSON, `{"a":1.2e1,"b":"1e2"}`, `{"a":12,"b":100}`, ""},
	{"a int" + asJSON, `{"a":-1.9}`, `{"a":-1}`, "a"},
	{"a tinyint" + asJSON, `{"a":128.0}`, `{"a":null}`, "a"},
	{"a binary" + asJSON, `{"a":1234}`, `{"a":null}`, "a"},
	{"a string, b string" + asJSON, `{"a":1e2,"b":0.12345678901234567891}`, `{"a":"100.0","b":"0.12345678901234567891"}`, ""},
	{"a int" + asJSON + " WITH SERDEPROPERTIES ('text.null.empty.line'='true')", "", `{"a":null}`, ""},
	{"a map<string,int>" + asOpenX, `{"a":{"K":1}}`, `{"a":[{"key":"k","value":1}]}`, ""},
	{"a timestamp, b timestamp" + asOpenX, `{"a":1454612111.25,"b":-1.25}`, `{"a":"2016-02-04 18:55:11.25","b":"1969-12-31 23:59:58.75"}`, ""},
	{"a timestamp" + asOpenX, `{"a":"2016-02-04T18:55:11+01:00"}`, `{"a":"2016-02-04 17:55:11"}`, ""},
}

func TestOnlyLenientReadingChangesACell(t *testing.T) {
	for _, c := range oddRows {
		changes := &records.Changes{}
		got, err := valuesOf(c.spec, c.text, changes)
		require.NoError(t, err, c.text)
		assert.Equal(t, c.want, got, c.text)

		got, err = valuesOf(c.spec, c.text, nil)
		if c.changed == "" {
			assert.NoError(t, err, c.text)
			assert.Equal(t, c.want, got, c.text)
			assert.Empty(t, changes.Counts(), c.text)
			continue
		}
		var loss *table.LossError
		assert.ErrorAs(t, err, &loss, c.text)
		assert.Equal(t, map[string]int64{strings.TrimPrefix(c.changed, "row"): 1}, changes.Counts(), c.text)
	}
}

func TestARepeatedKeyIsFoundInALargeMap(t *testing.T) {
	var entries []string
	for i := range 40 {
		entries = append(entries, fmt.Sprintf("%d\x031", i))
	}
	row := strings.Join(entries, "\x02")
	_, err := valuesOf("a map<int,int>", row+"\n"+row, nil)
	require.NoError(t, err)
	_, err = valuesOf("a map<int,int>", row+"\x0230\x032", nil)
	assert.ErrorContains(t, err, `the key "30" twice`)
}

func TestWhatGoCannotRunOfAPatternIsNamed(t *testing.T) {
	for pattern, part := range map[string]string{
		`(?=a)(a)`: "(?=", `(a)\1`: `\1`, `(a++)`: "++", `([a-z&&[^b]])`: "&&", `([a[b]])`: "`[`", `(a)(b)`: "2 groups", `a)(`: "cannot run",
	} {
		_, err := hive.Parse("a string" + asRegex(pattern))
		assert.ErrorContains(t, err, part, pattern)
	}
}

func FuzzRowsOfText(f *testing.F) {
	for i, c := range oddRows {
		f.Add(uint8(i), c.text)
	}
	f.Fuzz(func(t *testing.T, pick uint8, text string) {
		spec := oddRows[int(pick)%len(oddRows)].spec
		lenient, lenientErr := valuesOf(spec, text, &records.Changes{})
		strict, err := valuesOf(spec, text, nil)
		if err == nil && utf8.ValidString(text) {
			require.NoError(t, lenientErr)
			require.Equal(t, strict, lenient)
		}
	})
}

func FuzzJavaPatterns(f *testing.F) {
	f.Add(`([^\s\]]*)\Q[\E\u00e9\0101`, "a[éA")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		got, err := valuesOf("a string"+asRegex(pattern), text, nil)
		require.True(t, err != nil || got != "")
	})
}
