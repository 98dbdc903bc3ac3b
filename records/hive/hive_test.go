package hive_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/records/hive"
	"github.com/seqtool/seqtool/vfs/vfstest"
	"github.com/seqtool/seqtool/writable"
)

// convert reads rows by a spec. It also returns the statement for what it has written.
func convert(spec, rows string, format records.OutputFormat) (out, statement string, _ error) {
	table, err := hive.Parse(spec)
	if err != nil {
		return "", "", err
	}
	var store vfstest.Memory
	store.Put("000000_0", []byte(rows))
	r, err := records.Open(&store, "000000_0", records.ReadOptions{Format: &hive.Input{Table: table}})
	if err != nil {
		return "", "", err
	}
	defer r.Close()
	var file strings.Builder
	w, err := records.NewWriter(&file, r.Schema().Key, r.Schema().Value, records.WriteOptions{Format: format})
	if err != nil {
		return "", "", err
	}
	statement, _ = hive.Statement("t", r.Schema().Key, r.Schema().Value)
	err = errors.Join(w.CopyFrom(r), w.Close())
	return file.String(), statement, err
}

// These are the values that interop/systems gave to Hive.
const allTypes = `{"key":null,"value":{"t":-128,"s":300,"i":7,"l":-9223372036854775808,"f":0.1,"d":1.0E-10,"b":true,"text":"数据 a\u0001b\\N\nc\\","bin":"AAH/","dec":"-1234567890123456.5000","day":"1500-03-01","at":"2020-02-29 23:59:59.123456","list":["x\u0002y",null,""],"map":[{"key":"k\u0003","value":[1,2]}],"struct":{"a":null,"b":"z"}}}
{"key":null,"value":{"t":null,"s":null,"i":null,"l":null,"f":null,"d":null,"b":null,"text":null,"bin":null,"dec":null,"day":null,"at":null,"list":null,"map":null,"struct":null}}
{"key":null,"value":{"t":0,"s":0,"i":0,"l":0,"f":"NaN","d":"-Infinity","b":false,"text":"","bin":"","dec":"0.0000","day":"1970-01-01","at":"1969-12-31 00:00:00","list":[],"map":[],"struct":{"a":1,"b":"\\N"}}}
`

func TestEveryTypeIsReadAndWritten(t *testing.T) {
	spec, theirs := string(fixture.Read(t, "hive/all-types.sql")), string(fixture.Read(t, "hive/all-types.seq"))
	got, _, err := convert(spec, theirs, records.JSONL)
	require.NoError(t, err)
	assert.Equal(t, allTypes, got)

	ours, statement, err := convert(spec, theirs, &hive.Output{})
	require.NoError(t, err)
	got, _, err = convert(statement, ours, records.JSONL)
	require.NoError(t, err)
	assert.Equal(t, allTypes, got)
}

func TestRowsAsText(t *testing.T) {
	for _, c := range []struct{ spec, rows, want string }{
		{"a int, b string, c int", "1\x01x\n", `{"a":1,"b":"x","c":null}`},
		{"`a b` INT COMMENT 'it''s, odd', c varchar(9) -- note", "\x01\\N\n", `{"a b":null,"c":null}`},
		{`a int, m map<int,string> ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' COLLECTION ITEMS TERMINATED BY ';'
		  MAP KEYS TERMINATED BY '=' NULL DEFINED AS 'NA'`, "NA|1=x;2=NA\n", `{"a":null,"m":[{"key":1,"value":"x"},{"key":2,"value":null}]}`},
		{"create table t (a int, b int) row format delimited fields terminated by '\\t' tblproperties ('skip.header.line.count'='1')",
			"a\tb\n1\t2\n", `{"a":1,"b":2}`},
		{"a varchar(2), b char(2)", "数据\x01ab  \n", `{"a":"数据","b":"ab"}`},
		{`a int, b int ROW FORMAT DELIMITED FIELDS TERMINATED BY '124'`, "1|2\n", `{"a":1,"b":2}`},
		{`a string ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\'`, `x\,\r\n\\` + "\n", `{"a":"x,\r\n\\"}`},
		{"a uniontype<int,string>", "1\x02x\n", `{"a":{"tag":1,"field0":null,"field1":"x"}}`},
		{`create table t (a int, primary key (a) disable novalidate) comment 'c' clustered by (a) sorted by (a desc) into 4 buckets
		  location '/t'`, "1\n", `{"a":1}`},
	} {
		got, _, err := convert(c.spec, c.rows, records.JSONL)
		require.NoError(t, err, c.spec)
		assert.Equal(t, `{"key":null,"value":`+c.want+"}\n", got)
	}
}

func TestWhatHiveWouldLoseIsAnError(t *testing.T) {
	for _, c := range []struct{ spec, rows, says string }{
		{"a int, b tinyint", "1\x012\n1\x01300\n", "line 2"},
		{"a int, b decimal(4,1)", "1\x011.25\n", "b"},
		{"a int, b date", "1\x012021-02-30\n", "2021-02-30"},
		{"a int, b int", "1\x012\x013\n", "cell"},
		{"a varchar(2)", "abc\n", "longer than 2 characters"},
		{"a map<string,int>", "k\x031\x02k\x032\n", `the key "k" twice`},
		{"a struct<b:int>", "1\x022\n", "a struct has 2 fields"},
		{"a uniontype<int,string>", "2\x02x\n", "not a tag and a value"},
		{"a int, A int", "", "appears twice"},
		{"a map<int>", "", `","`},
		{"a int ROW FORMAT DELIMITED FIELDS TERMINATED BY '||'", "", "more than one byte"},
		{"a int ROW FORMAT DELIMITED LINES TERMINATED BY ';'", "", "lines must end in"},
		{"a int stored as rcfile tblproperties ('skip.footer.line.count'='1')", "", "skip.footer.line.count"},
		{"a string tblproperties ('serialization.encoding'='Cp935')", "", "Cp935"},
		{"a string tblproperties ('serialization.encoding'='US-ASCII')", "a\n\xe9\n", "line 2"},
		{"create table t (a int) partitioned by (b)", "", `the partition "b" has no type`},
		{"create table t (a int) stored as orc", "", "stored as orc"},
		{"a string" + asCSV, sequenceFileOf(t, "x\ny"), "a line break outside quotes"},
		{"a string", string(fixture.Read(t, "types/employee.seq")), "rows are Text"},
		{"create table t stored as avro tblproperties ('avro.schema.url'='/t.avsc')", "1\n", "has no columns"},
		{"a int tblproperties ('skip.header.line.count'='1')", string(fixture.Read(t, "rcfile/text-none-new.rc")), "skip.header.line.count"},
		{"create table t (a int) row format serde 'com.example.XmlSerDe'", "", "XmlSerDe"},
	} {
		_, _, err := convert(c.spec, c.rows, records.JSONL)
		assert.ErrorContains(t, err, c.says, c.spec)
	}
}

func TestWhatHiveWouldMisreadIsNotWritten(t *testing.T) {
	for _, c := range []struct{ layout, value, says string }{
		{"{a:[optional(int)]}", `{"a":[null]}`, "holds only a null"},
		{"{a:[text]}", `{"a":[""]}`, "holds only an empty value"},
		{"{a:[text:int]}", `{"a":[{"key":"k","value":1},{"key":"k","value":2}]}`, "a key twice"},
		{"{a:[optional(text):int]}", `{"a":[{"key":null,"value":1}]}`, "a null key"},
		{"{a:int,A:int}", `{"a":1,"A":2}`, "letter case"},
		{"{a:decimal(39,0)}", `{"a":"1"}`, "at most 38 digits"},
		{"{a:date}", `{"a":"-0001-12-31"}`, "the year -1"},
		{"{a:date}", `{"a":"+10000-01-01"}`, "the year 10000"},
	} {
		typ, err := writable.ParseType(c.layout)
		require.NoError(t, err)
		wire, err := typ.AppendFromJSON(nil, []byte(c.value))
		require.NoError(t, err)
		w, err := records.NewWriter(io.Discard, writable.NullType, typ, records.WriteOptions{Format: &hive.Output{}})
		if err == nil {
			err = errors.Join(w.Write(nil, wire), w.Close())
		}
		assert.ErrorContains(t, err, c.says, c.layout)
	}
}

func TestUUIDsAndJSONAreWrittenAsStrings(t *testing.T) {
	const id = "00112233-4455-6677-8899-aabbccddeeff"
	value, err := writable.ParseType("{a:uuid,b:text(json)}")
	require.NoError(t, err)
	o := records.ReadOptions{Format: records.JSONL, Key: writable.NullType, Value: value}
	file, err := rewrite(`{"a":"`+id+`","b":["\\"]}`+"\n", o, &hive.Output{})
	require.NoError(t, err)
	statement, err := hive.Statement("t", writable.NullType, value)
	require.NoError(t, err)
	got, _, err := convert(statement, file, records.JSONL)
	require.NoError(t, err)
	assert.JSONEq(t, `{"key":null,"value":{"a":"`+id+`","b":"[\"\\\\\"]"}}`, got)
}

func TestUnsignedNumbersGetWiderColumns(t *testing.T) {
	typ, err := writable.ParseType("{a:ubyte,b:ushort,c:uint,d:ulong}")
	require.NoError(t, err)
	statement, err := hive.Statement("t", writable.NullType, typ)
	require.NoError(t, err)
	assert.Contains(t, statement, "`a` SMALLINT,\n  `b` INT,\n  `c` BIGINT,\n  `d` DECIMAL(20,0)")
}

func TestTheStatementQuotesItsNames(t *testing.T) {
	_, statement, err := convert("`x``; DROP TABLE y` int, `select` int", "", records.JSONL)
	require.NoError(t, err)
	assert.Contains(t, statement, "`x``; DROP TABLE y` INT,\n  `select` INT")
}

// Whatever is read comes back the same from the rows that are written.
func FuzzRows(f *testing.F) {
	f.Add("a int, b array<struct<c:string,d:map<string,date>>>", "1\x01x\x03k\x052020-01-01\x02\\N\n")
	f.Add(string(fixture.Read(f, "hive/all-types.sql")), "1\x012\n")
	f.Fuzz(func(t *testing.T, spec, rows string) {
		want, _, err := convert(spec, rows, records.JSONL)
		ours, statement, refused := convert(spec, rows, &hive.Output{})
		if err != nil || refused != nil {
			return
		}
		got, _, err := convert(statement, ours, records.JSONL)
		require.NoError(t, err, statement)
		require.Equal(t, want, got)
	})
}
