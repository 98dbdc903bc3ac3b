package hive_test

import (
	"encoding/binary"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/records/avro"
	"github.com/seqtool/seqtool/records/hive"
	"github.com/seqtool/seqtool/records/parquet"
	"github.com/seqtool/seqtool/vfs/vfstest"
	"github.com/seqtool/seqtool/writable"
)

// rewrite gives a file another format.
func rewrite(file string, o records.ReadOptions, format records.OutputFormat) (string, error) {
	var store vfstest.Memory
	store.Put("000000_0", []byte(file))
	r, err := records.Open(&store, "000000_0", o)
	if err != nil {
		return "", err
	}
	defer r.Close()
	var out strings.Builder
	w, err := records.NewWriter(&out, r.Schema().Key, r.Schema().Value, records.WriteOptions{Format: format})
	if err != nil {
		return "", err
	}
	err = errors.Join(w.CopyFrom(r), w.Close())
	return out.String(), err
}

func readNamed(t *testing.T, spec, file string, changes *records.Changes) (string, error) {
	t.Helper()
	declared, err := hive.Parse(spec)
	require.NoError(t, err)
	format := &hive.Input{Table: declared, Others: []records.InputFormat{avro.Format{}, &parquet.Format{}}}
	return rewrite(file, records.ReadOptions{Format: format, Changes: changes}, records.JSONL)
}

// Hive has written these files from the text, in Los Angeles.
func TestHivesAvroHasTheRowsOfItsText(t *testing.T) {
	spec := string(fixture.Read(t, "avro/all-types.sql"))
	want, err := readNamed(t, spec, string(fixture.Read(t, "avro/all-types.txt")), nil)
	require.NoError(t, err)
	for _, name := range []string{"julian", "proleptic", "legacy"} {
		got, err := readNamed(t, spec, string(fixture.Read(t, "avro/"+name+".avro")), nil)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

// Hive 2 counts by the Julian calendar, and leaves no mark.
func TestUnmarkedAvroInATableHasHivesCalendar(t *testing.T) {
	const schema, marker = `{"type":"int","logicalType":"date"}`, "0123456789abcdef"
	const file = "Obj\x01\x02\x16avro.schema\x46" + schema + "\x00" + marker + "\x02\x06\xf7\xe4\x57" + marker // the day -719164
	got, err := readNamed(t, "value date", file, nil)
	require.NoError(t, err)
	assert.JSONEq(t, `{"key":null,"value":{"value":"0001-01-01"}}`, got)
}

func TestAnAvroFileHasNoLinesToSkip(t *testing.T) {
	spec := "a int TBLPROPERTIES ('skip.header.line.count'='1')"
	_, err := readNamed(t, spec, string(fixture.Read(t, "avro/julian.avro")), nil)
	assert.ErrorContains(t, err, "skip.header.line.count")
}

func TestAnAvroUnionKeepsItsTag(t *testing.T) {
	const schema, marker = `["int","string"]`, "0123456789abcdef"
	const file = "Obj\x01\x02\x16avro.schema\x20" + schema + "\x00" + marker + "\x02\x06\x02\x02x" + marker
	got, err := readNamed(t, "value uniontype<bigint,string>", file, nil)
	require.NoError(t, err)
	assert.JSONEq(t, `{"key":null,"value":{"value":{"tag":1,"field0":null,"field1":"x"}}}`, got)
}

func TestNamedColumnsTakeTheStatementsTypes(t *testing.T) {
	for _, c := range []struct {
		layout, stored, declared, want string
		changes                        int64
	}{
		{"int", "-128", "tinyint", "-128", 0},
		{"int", "128", "tinyint", "null", 1},
		{"int", "7", "bigint", "7", 0},
		{"int", "7", "string", `"7"`, 0},
		{"int", "7", "decimal(3,1)", `"7.0"`, 0},
		{"int", "16777217", "float", "1.6777216E7", 1},
		{"double", "3.0", "int", "3", 0},
		{"double", "3.5", "int", "null", 1},
		{"double", "1152921504606846976", "bigint", "1152921504606846976", 0},
		{"double", "1e19", "bigint", "null", 1},
		{"text(json)", `{"a":[1]}`, "string", `"{\"a\":[1]}"`, 0},
		{"double", "0.1", "float", "0.1", 0},
		{"double", "0.123456789", "float", "0.12345679", 1},
		{"double", "1e300", "float", "null", 1},
		{"decimal(5,3)", `"-1.250"`, "decimal(3,2)", `"-1.25"`, 0},
		{"decimal(5,3)", `"-1.255"`, "decimal(3,2)", `"-1.26"`, 1},
		{"decimal(5,3)", `"9.999"`, "decimal(3,2)", "null", 1},
		{"decimal(5,3)", `"0.100"`, "double", "0.1", 0},
		{"decimal(20,0)", `"12345678901234567891"`, "double", "1.2345678901234567E19", 1},
		{"text", `"数据é"`, "varchar(3)", `"数据é"`, 0},
		{"text", `"数据é!"`, "varchar(3)", `"数据é"`, 1},
		{"text", `"ab    "`, "char(3)", `"ab"`, 0},
		{"bytes", `"YWI="`, "string", `"ab"`, 0},
		{"micros", `"2020-02-29 23:59:59.5"`, "timestamp", `"2020-02-29 23:59:59.5"`, 0},
		{"[int]", "[1,300,2]", "array<tinyint>", "[1,null,2]", 1},
		{"[int]", "[1]", "int", "null", 1},
		{"int", "1", "struct<a:int>", "null", 1},
		{"[int:[int]]", `[{"key":300,"value":[1]},{"key":2,"value":[]}]`, "map<tinyint,array<int>>", `[{"key":2,"value":[]}]`, 1},
		{"{Zip:int,CITY:text}", `{"Zip":1,"CITY":"x"}`, "struct<city:string,more:array<int>,zip:int>", `{"city":"x","more":null,"zip":1}`, 0},
		{"{a:int,b:optional(int)}", `{"a":1,"b":null}`, "struct<a:int>", `{"a":1}`, 0},
		{"[{b:[int],a:int}]", `[{"b":[1,2],"a":3},{"b":[],"a":4}]`, "array<struct<a:int>>", `[{"a":3},{"a":4}]`, 2},
	} {
		t.Run(c.stored+" as "+c.declared, func(t *testing.T) {
			value, err := writable.ParseType("{V:" + c.layout + ",ID:int}")
			require.NoError(t, err)
			line := `{"V":` + c.stored + `,"ID":1}` + "\n"
			file, err := rewrite(line+line, records.ReadOptions{Format: records.JSONL, Key: writable.NullType, Value: value}, &parquet.Format{})
			require.NoError(t, err)
			spec := "id int, missing date, v " + c.declared
			want := strings.Repeat(`{"key":null,"value":{"id":1,"missing":null,"v":`+c.want+"}}\n", 2)

			changes := &records.Changes{}
			got, err := readNamed(t, spec, file, changes)
			require.NoError(t, err)
			assert.Equal(t, want, got)
			assert.Equal(t, 2*c.changes, changes.Counts()["v"])

			got, err = readNamed(t, spec, file, nil)
			if c.changes == 0 {
				require.NoError(t, err)
				assert.Equal(t, want, got)
				return
			}
			var loss *table.LossError
			require.ErrorAs(t, err, &loss)
			assert.ErrorContains(t, err, `row 1: column "v"`)
		})
	}
}

func TestOldAvroFilesFollowTheTablesSchema(t *testing.T) {
	const stored = `{"type":"record","name":"Old","fields":[{"name":"n","type":"int"},{"name":"at","type":{"type":"record","name":"At","fields":[{"name":"x","type":"int"}]}}]}`
	const present = `{"type":"record","name":"New","fields":[{"name":"id","aliases":["n"],"type":"int"},
		{"name":"at","type":{"type":"record","name":"At","fields":[{"name":"x","type":"int"},{"name":"y","type":["int","null"],"default":5}]}},
		{"name":"home","type":"At","default":{"x":8,"y":9}},{"name":"day","type":{"type":"int","logicalType":"date"},"default":1},
		{"name":"note","type":"string","default":null}]}`
	const marker = "0123456789abcdef"
	file := "Obj\x01\x02\x16avro.schema" + string(binary.AppendVarint(nil, int64(len(stored)))) + stored + "\x00" + marker + "\x04\x08\x02\x04\x02\x04" + marker
	const create = "CREATE TABLE t (id int, at struct<x:int,y:int>, home struct<x:int,y:int>, day date, note string) STORED AS AVRO TBLPROPERTIES "

	got, err := readNamed(t, create+"('avro.schema.literal'='"+present+"')", file, nil)
	require.NoError(t, err)
	const want = `{"key":null,"value":{"id":1,"at":{"x":2,"y":5},"home":{"x":8,"y":9},"day":"1970-01-02","note":null}}` + "\n"
	assert.Equal(t, want+want, got)

	_, err = readNamed(t, create+"('avro.schema.url'='/t.avsc')", file, nil)
	assert.ErrorContains(t, err, "give that schema as avro.schema.literal")
}

func TestAvroDefaultsReachTheRecordsInListsAndMaps(t *testing.T) {
	schema := func(added string) string {
		record := func(name string) string {
			return `{"type":"record","name":"` + name + `","fields":[{"name":"x","type":"int"}` + added + `]}`
		}
		return `{"type":"record","name":"R","fields":[{"name":"l","type":{"type":"array","items":` + record("A") + `}},` +
			`{"name":"m","type":{"type":"map","values":` + record("B") + `}}]}`
	}
	const marker = "0123456789abcdef"
	const row = "\x02\x02\x00" + "\x02\x02k\x04\x00"
	stored := schema("")
	file := "Obj\x01\x02\x16avro.schema" + string(binary.AppendVarint(nil, int64(len(stored)))) + stored + "\x00" + marker + "\x02\x10" + row + marker
	create := "CREATE TABLE t (l array<struct<x:int,y:int>>, m map<string,struct<x:int,y:int>>) STORED AS AVRO " +
		"TBLPROPERTIES ('avro.schema.literal'='" + schema(`,{"name":"y","type":"int","default":5}`) + "')"

	got, err := readNamed(t, create, file, nil)
	require.NoError(t, err)
	assert.JSONEq(t, `{"key":null,"value":{"l":[{"x":1,"y":5}],"m":[{"key":"k","value":{"x":2,"y":5}}]}}`, got)
}
