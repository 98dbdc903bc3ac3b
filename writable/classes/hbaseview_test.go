package classes_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/classes"
)

const everyType = `"d:active":bool,"d:name":text,"d:photo":bytes,"d:price":decimal(12,3),"d:rank":int,` +
	`"d:ratio":float,"d:score":double,"d:visits":long,"d:year":short`

func columns(t testing.TB, fields string) *writable.Type {
	view, err := classes.Catalog().ParseType("hbase({" + fields + "})")
	require.NoError(t, err)
	return view
}

func assertRows(t *testing.T, view *writable.Type, results [][]byte, want ...string) {
	require.Len(t, results, len(want))
	for i, result := range results {
		got, err := view.AppendJSON(nil, result)
		require.NoError(t, err)
		assert.Equal(t, want[i], string(got), "row %d", i)
	}
}

func TestCellsHaveTheFormsOfToBytes(t *testing.T) {
	_, results := values(t, "hbase/types.seq")
	assertRows(t, columns(t, everyType), results,
		`{"d:active":true,"d:name":"Zoë 数据","d:photo":"/9gA","d:price":"-12.500","d:rank":-7,"d:ratio":0.25,"d:score":98.6,"d:visits":77617729831,"d:year":2020}`,
		`{"d:active":false,"d:name":"","d:photo":null,"d:price":"1234567.890","d:rank":null,"d:ratio":null,"d:score":null,"d:visits":-1,"d:year":null}`)
	for fields, want := range map[string]string{
		`"d:rank":long`:           "field d:rank: the cell has 4 bytes, and long takes 8",
		`"d:rank":millis`:         "the cell has 4 bytes, and millis takes 8",
		`"d:year":bool`:           "the cell has 2 bytes, and bool takes 1",
		`"d:price":decimal(9,0)`:  "-1250E-2 is not exact as a decimal(9,0)",
		`"d:score":decimal(38,2)`: "its scale is",
		`"d:rank":decimal(9,0)`:   "the cell has 4 bytes, and a decimal takes from 5",
	} {
		assert.ErrorContains(t, columns(t, fields).Check(results[0]), want)
	}
}

func TestMarkersHideWhatTheyDoInHBase(t *testing.T) {
	_, results := values(t, "hbase/markers.seq")
	want := strings.Fields(string(fixture.Read(t, "hbase/markers.jsonl")))
	assertRows(t, columns(t, `"a:":int,"a:q":int,"b:":int,"b:q":int`), results, want...)
}

func TestCellsInAnyOrderAndInEitherForm(t *testing.T) {
	const cell = `{"row":"r","family":"f","qualifier":"q\u0000","timestamp":%d,"type":%q,"value":%q}`
	cells := []string{fmt.Sprintf(cell, 1, "Put", "old"), fmt.Sprintf(cell, 3, "Put", "gone"), fmt.Sprintf(cell, 2, "Put", "new"), fmt.Sprintf(cell, 3, "Delete", "")}
	for _, form := range []string{"", `,"legacy":true`} {
		result, err := resultType.AppendFromJSON(nil, []byte(`{"cells":[`+strings.Join(cells, ",")+`]`+form+`}`))
		require.NoError(t, err)
		assertRows(t, columns(t, `"f:q\x00":text`), [][]byte{result}, `{"f:q\\x00":"new"}`)
	}
}

func TestCellsThatMakeNoRow(t *testing.T) {
	for says, wire := range map[string]string{
		"the unknown type 5":   "12 0a10 0a0172 120166 1a0171 2009 2805 320176",
		`the rows "r" and "s"`: "24 0a10 0a0172 120166 1a0171 2009 2804 320176 0a10 0a0173 120166 1a0171 2009 2804 320176",
	} {
		assert.ErrorContains(t, columns(t, `"f:q":text`).Check(fixture.Hex(t, wire)), says)
	}
}

func TestLayoutsThatAreNoColumns(t *testing.T) {
	for layout, want := range map[string]string{
		`hbase(long)`:            "it takes columns",
		`hbase({visits:long})`:   `"visits" is no "family:qualifier"`,
		`hbase({"d:n":vint})`:    "a cell holds long",
		`hbase({"d:n":[text]})`:  "a cell holds long",
		`hbase({"d:n":decimal})`: "a cell holds long",
	} {
		_, err := classes.Catalog().ParseType(layout)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzResultView(f *testing.F) {
	for _, name := range []string{"hbase/types.seq", "hbase/markers.seq"} {
		_, results := values(f, name)
		f.Add(results[0])
	}
	view := columns(f, everyType+`,"a:q":int`)
	f.Fuzz(func(t *testing.T, result []byte) {
		_, err := view.AppendJSON(nil, result)
		require.Equal(t, err == nil, view.Check(result) == nil)
	})
}
