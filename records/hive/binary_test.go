package hive_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/records/hive"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/textkv"
	"github.com/seqtool/seqtool/vfs/vfstest"
	"github.com/seqtool/seqtool/writable"
)

const (
	asLazyBinary  = " ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazybinary.LazyBinarySerDe' STORED AS SEQUENCEFILE"
	asTextCells   = " ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe' STORED AS RCFILE"
	asBinaryCells = " STORED AS RCFILE"
)

// storedValues returns the JSON of each row of a file.
func storedValues(t *testing.T, spec string, file []byte, o records.ReadOptions) (values []string, _ error) {
	t.Helper()
	parsed, err := hive.Parse(spec)
	require.NoError(t, err)
	var store vfstest.Memory
	store.Put("000000_0", file)
	o.Format = &hive.Input{Table: parsed}
	r, err := records.Open(&store, "000000_0", o)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var out strings.Builder
	w, err := records.NewWriter(&out, r.Schema().Key, r.Schema().Value, records.WriteOptions{Format: records.JSONL})
	require.NoError(t, err)
	err = errors.Join(w.CopyFrom(r), w.Close())
	for line := range strings.Lines(out.String()) {
		values = append(values, strings.TrimSuffix(strings.TrimPrefix(line, `{"key":null,"value":`), "}\n"))
	}
	return values, err
}

func leniently() records.ReadOptions { return records.ReadOptions{Changes: &records.Changes{}} }

func TestBinaryTablesHoldTheRowsThatHiveWasGiven(t *testing.T) {
	columns := string(fixture.Read(t, "rcfile/columns.txt"))
	want, err := storedValues(t, columns, fixture.Read(t, "rcfile/rows.txt"), records.ReadOptions{})
	require.NoError(t, err)
	require.Len(t, want, 60)
	assert.Contains(t, want[0], `"code":"ab",`)
	assert.Contains(t, want[1], `"placed":"1969-12-31 23:59:59.5","seen":"2038-01-19 03:14:07",`)
	for pattern, statements := range map[string][]string{
		"rcfile/text-*.rc":      {asTextCells, ""},
		"rcfile/binary-*.rc":    {asBinaryCells, "", " STORED AS TEXTFILE", asLazyBinary},
		"rcfile/lazybinary.seq": {asLazyBinary},
		"rcfile/rows.txt":       {asTextCells, strings.TrimSuffix(asTextCells, asBinaryCells)},
	} {
		for _, name := range fixture.Glob(t, pattern) {
			for _, clauses := range statements {
				got, err := storedValues(t, columns+clauses, fixture.Read(t, name), records.ReadOptions{})
				require.NoError(t, err, name+clauses)
				assert.Equal(t, want, got, name+clauses)
			}
		}
	}
}

func TestTheWrongSerDeGivesNoRows(t *testing.T) {
	columns := string(fixture.Read(t, "rcfile/columns.txt"))
	for _, c := range []struct{ name, clauses, says string }{
		{"rcfile/text-none-new.rc", asBinaryCells, "cells are text"},
		{"rcfile/binary-none-old.rc", asTextCells, "cells are binary"},
		{"hive/all-types.seq", asLazyBinary, "stores BytesWritables"},
	} {
		rows, err := storedValues(t, columns+c.clauses, fixture.Read(t, c.name), leniently())
		assert.ErrorContains(t, err, c.says)
		assert.Empty(t, rows)
	}
	onlyStrings := records.ReadOptions{ValueColumns: []string{"label"}}
	_, err := storedValues(t, columns, fixture.Read(t, "rcfile/text-none-new.rc"), onlyStrings)
	assert.ErrorContains(t, err, "does not show whether its cells are text or binary")
}

func TestAnRCFileMayHaveFewerOrMoreColumns(t *testing.T) {
	file := fixture.Read(t, "rcfile/binary-snappy-new.rc")
	rows, err := storedValues(t, string(fixture.Read(t, "rcfile/columns.txt"))+", added int"+asBinaryCells, file, records.ReadOptions{})
	require.NoError(t, err)
	assert.Contains(t, rows[0], `"added":null}`)

	const two = "id int, tiny tinyint" + asBinaryCells
	_, err = storedValues(t, two, file, records.ReadOptions{})
	assert.ErrorContains(t, err, `no column "c3"`)
	rows, err = storedValues(t, two, file, leniently())
	require.NoError(t, err)
	assert.Equal(t, `{"id":1,"tiny":127}`, rows[1])
}

func lazyBinaryFile(t *testing.T, row []byte) []byte {
	t.Helper()
	var file bytes.Buffer
	w, err := seqfile.NewRawWriter(&file, writable.NullType, writable.BytesType, seqfile.WriterOptions{Compression: seqfile.None})
	require.NoError(t, err)
	size := []byte{0, byte(len(row) >> 16), byte(len(row) >> 8), byte(len(row))}
	require.NoError(t, errors.Join(w.Write(nil, append(size, row...)), w.Close()))
	return file.Bytes()
}

func TestLazyBinaryRowsOfAnEarlierTable(t *testing.T) {
	for _, c := range []struct{ columns, row, want string }{
		{"a int, b string", "01 07", `{"a":7,"b":null}`},
		{"a int, b int, c int, d int, e int, f int, g int, h int, i int", "80 07", `{"a":null,"b":null,"c":null,"d":null,"e":null,"f":null,"g":null,"h":7,"i":null}`},
		{"a struct<x:int,y:int>", "01 00000002 0107", `{"a":{"x":7,"y":null}}`},
		{"a uniontype<int,string>", "01 00000001 01", `{"a":{"tag":1,"field0":null,"field1":null}}`},
	} {
		rows, err := storedValues(t, c.columns+asLazyBinary, lazyBinaryFile(t, fixture.Hex(t, c.row)), records.ReadOptions{})
		require.NoError(t, err, c.columns)
		assert.Equal(t, []string{c.want}, rows)
	}
}

func TestOnlyLeniencyLosesPartsOfBinaryValues(t *testing.T) {
	for _, c := range []struct{ columns, row, want string }{
		{"a int", "03 07 08", `{"a":7}`},
		{"a struct<x:int>", "01 00000003 030708", `{"a":{"x":7}}`},
		{"a varchar(2)", "01 03 616263", `{"a":"ab"}`},
		{"a decimal(3,1)", "01 02 01 7d", `{"a":"1.3"}`},
		{"a decimal(2,1)", "01 00 01 7d", `{"a":null}`},
		{"a map<string,int>", "01 00000006 02 0e 07 016b 09", `{"a":[{"key":"k","value":9}]}`},
	} {
		file := lazyBinaryFile(t, fixture.Hex(t, c.row))
		_, err := storedValues(t, c.columns+asLazyBinary, file, records.ReadOptions{})
		assert.ErrorAs(t, err, new(*table.LossError), c.columns)
		rows, err := storedValues(t, c.columns+asLazyBinary, file, leniently())
		require.NoError(t, err, c.columns)
		assert.Equal(t, []string{c.want}, rows)
	}
}

var unsoundValues = []struct{ typ, stored string }{
	{"boolean", "02"},
	{"smallint", "01"},
	{"int", "8f 05"},
	{"int", "8b 0100000000"},
	{"double", "3f800000"},
	{"string", "05 61"},
	{"string", "ff"},
	{"date", "8b 0100000000"},
	{"decimal(5,2)", "02 00"},
	{"timestamp", "80000000 8c3b9aca00"},
	{"timestamp", "80000000 ff 00"},
	{"array<int>", "7fffffff 00"},
	{"array<int>", "00000005 8c7fffffff"},
	{"array<int>", "00000003 01 03 07"},
	{"array<int>", "00000004 01 01 07 08"},
	{"array<boolean>", "00000003 01 01 07"},
	{"map<int,int>", "00000003 01 03 07"},
	{"uniontype<int>", "00000002 01 07"},
	{"uniontype<int>", "00000003 00 07 08"},
}

func TestBytesThatHiveDoesNotWriteAreAlwaysAnError(t *testing.T) {
	for _, c := range unsoundValues {
		_, err := storedValues(t, "a "+c.typ+asLazyBinary, lazyBinaryFile(t, fixture.Hex(t, "01"+c.stored)), leniently())
		assert.ErrorContains(t, err, "the wrong SerDe or the wrong types", c)
	}
}

func TestAnEncodingAppliesOnlyToTheStringsOfABinaryRow(t *testing.T) {
	latin := records.ReadOptions{Text: textkv.Options{Encoding: "windows-1252"}}
	rows, err := storedValues(t, "a int, b string"+asLazyBinary, lazyBinaryFile(t, fixture.Hex(t, "03 8fe9 01e9")), latin)
	require.NoError(t, err)
	assert.Equal(t, []string{`{"a":233,"b":"é"}`}, rows)
}

func TestAnEncodingAppliesToTheTextCellsOfAnRCFile(t *testing.T) {
	const header = "RCF\x01\x00" + "\x00\x00\x00\x01\x1chive.io.rcfile.column.number\x011" + "0123456789abcdef"
	file := append([]byte(header), fixture.Hex(t, "00000006 00000005 00000005 01 01010101 e9")...) // one cell of one byte
	latin := records.ReadOptions{Text: textkv.Options{Encoding: "windows-1252"}}
	rows, err := storedValues(t, "a string"+asTextCells, file, latin)
	require.NoError(t, err)
	assert.Equal(t, []string{`{"a":"é"}`}, rows)

	latin.Text.Encoding = "no-such"
	_, err = storedValues(t, "a string"+asTextCells, file, latin)
	assert.ErrorContains(t, err, "no-such")
}

func TestATypeMustFitTheColumnsParts(t *testing.T) {
	for _, c := range []struct{ column, row, layout, says string }{
		{"array<int>", "1", "int", "has parts"},
		{"array<int>", "1", "{b:int}", "its type in Hive is not"},
		{"array<int>", "1\x02\\N", "[int]", "holds a null"},
		{"array<string>", "\\N\x02x", "[text]", "holds a null"},
		{"array<array<int>>", "\\N\x021", "[[optional(int)]]", "holds a null"},
		{"struct<b:int,c:int>", "1\x022", "{b:int}", "it has 2 fields in Hive"},
	} {
		value, err := writable.ParseType("{a:" + c.layout + "}")
		require.NoError(t, err)
		_, err = storedValues(t, "a "+c.column, []byte(c.row+"\n"), records.ReadOptions{Value: value})
		assert.ErrorContains(t, err, c.says, c)
	}
}

func TestAnEmptyCellOfOpenCSVIsNullUnlessItIsText(t *testing.T) {
	value, err := writable.ParseType("{a:optional(int),b:optional(text)}")
	require.NoError(t, err)
	rows, err := storedValues(t, "a int, b string"+asCSV, []byte(",\n"), records.ReadOptions{Value: value})
	require.NoError(t, err)
	assert.Equal(t, []string{`{"a":null,"b":""}`}, rows)
}

func FuzzLazyBinary(f *testing.F) {
	for i, c := range unsoundValues {
		f.Add(uint8(i), fixture.Hex(f, "01"+c.stored))
	}
	f.Add(uint8(len(unsoundValues)), fixture.Hex(f, "03 07 80"))
	types := []string{}
	for _, c := range unsoundValues {
		types = append(types, "a "+c.typ)
	}
	types = append(types, string(fixture.Read(f, "rcfile/columns.txt")))
	f.Fuzz(func(t *testing.T, choice uint8, row []byte) {
		spec, file := types[int(choice)%len(types)]+asLazyBinary, lazyBinaryFile(t, row)
		lenient, lenientErr := storedValues(t, spec, file, leniently())
		strict, err := storedValues(t, spec, file, records.ReadOptions{})
		if err == nil && !strings.Contains(strict[0], "base64") { // only leniency replaces what is not UTF-8
			require.NoError(t, lenientErr)
			assert.Equal(t, strict, lenient)
		}
	})
}

// FuzzColumnarCells overwrites some cells of an RCFile, under each of its SerDes.
func FuzzColumnarCells(f *testing.F) {
	columns := string(fixture.Read(f, "rcfile/columns.txt"))
	files := [][]byte{fixture.Read(f, "rcfile/text-none-new.rc"), fixture.Read(f, "rcfile/binary-none-old.rc")}
	f.Add(uint8(0), uint16(1), []byte("\\N\x02"))
	f.Add(uint8(1), uint16(700), []byte("\x8c\xff"))
	f.Fuzz(func(t *testing.T, choice uint8, back uint16, cells []byte) {
		spec, file := columns+[]string{asTextCells, asBinaryCells}[choice%2], bytes.Clone(files[choice%2])
		copy(file[len(file)-int(back)%len(file):], cells)
		o := leniently()
		o.MaxRecordBytes = 1 << 20
		lenient, lenientErr := storedValues(t, spec, file, o)
		strict, err := storedValues(t, spec, file, records.ReadOptions{MaxRecordBytes: o.MaxRecordBytes})
		if err == nil {
			require.NoError(t, lenientErr)
			assert.Len(t, lenient, len(strict))
		}
	})
}
