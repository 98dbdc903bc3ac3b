package records_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/records/parquet"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/vfs/vfstest"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/classes"
)

func TestEveryColumnGetsANameOfItsOwn(t *testing.T) {
	clashing := records.ReadOptions{Key: layout(t, "{a:int,key_a:int}"), Value: layout(t, "{a:int}")}
	assert.Equal(t, "key_key_a,key_a,value_a\n1,2,3\n", mustConvert(t, "f", "1,2\t3\n", clashing, records.CSV))

	withHeader := &records.CSVFormat{Header: records.WithHeader}
	assert.Equal(t, "c1_,c1\nx,y\n", mustConvert(t, "f", ",c1\nx,y\n", records.ReadOptions{Format: withHeader}, records.CSV))
}

func TestATypeMustFindItsColumns(t *testing.T) {
	type o = records.ReadOptions
	for says, options := range map[string]o{
		`no column "key"`:           {Key: writable.IntType},
		`no column "c"`:             {Key: layout(t, "{a:int,c:int}")},
		"the value has 2 columns":   {Value: writable.IntType},
		"takes one column":          {IntoValue: writable.IntType, LooseValue: true},
		"both take the column":      {IntoValue: layout(t, "{a:int,a_:int}"), LooseValue: true},
		"a column goes to one side": {KeyColumns: []string{"a"}, IntoValue: layout(t, "{a:int,b:int}"), LooseValue: true},
		"which is no struct":        {Columns: []records.Selected{{Name: "x", Source: []string{"a", "x"}}}},
	} {
		options.Format = records.CSV
		_, err := convert("f", "a,b\n1,2\n", options, records.WriteOptions{Format: records.JSONL})
		assert.ErrorContains(t, err, says)
	}
}

func TestAScalarTakesTheColumnThatIsNamedAfterItsSide(t *testing.T) {
	o := records.ReadOptions{Format: records.CSV, IntoValue: writable.IntType, LooseValue: true}
	assert.Equal(t, "2\n", mustConvert(t, "f", "a,value,b\n1,2,3\n", o, records.Text))
}

func TestAColumnMustAgreeWithItsPartition(t *testing.T) {
	const null = "t/n=__HIVE_DEFAULT_PARTITION__/f"
	value := records.ReadOptions{Key: writable.NullType, Value: layout(t, "{a:int,n:optional(int)}")}
	for _, c := range []struct {
		path, n string
		agrees  bool
	}{{null, "null", true}, {null, "0", false}, {"t/n=x/f", "0", false}} {
		file := mustConvert(t, "f.jsonl", `{"a":1,"n":`+c.n+"}", value, &parquet.Format{})
		o := records.ReadOptions{Format: &parquet.Format{}, Partitions: &records.Partitions{Below: []string{"t"}}}
		_, err := convert(c.path, file, o, records.WriteOptions{Format: records.CSV})
		assert.Equal(t, c.agrees, err == nil, "%s in %s: %v", c.n, c.path, err)
	}
}

func TestARowThatDisagreesWithItsPartitionIsSetAside(t *testing.T) {
	var rejects []string
	o := records.ReadOptions{Format: &parquet.Format{}, Value: layout(t, "{a:byte,n:long}"), Partitions: &records.Partitions{Below: []string{"t"}}}
	rows := `{"a":300,"n":1}` + "\n" + `{"a":1,"n":1}` + "\n" + `{"a":2,"n":2}` + "\n"
	file := mustConvert(t, "f.jsonl", rows, records.ReadOptions{ToTable: true}, &parquet.Format{})
	_, err := convert("t/n=1/f", file, collecting(o, &rejects), records.WriteOptions{Format: records.CSV})
	require.NoError(t, err)
	assert.Equal(t, []string{`1 a {"a":300,"n":1}`, `3 n {"a":2,"n":2}`}, rejects)
}

func TestALargeRowBecomesAWholeRecord(t *testing.T) {
	large := strings.Repeat("x", 3<<20)
	got, err := convert("f", "key,value\na,1\nb,"+large+"\nc,3\n", records.ReadOptions{Format: records.CSV}, records.WriteOptions{Format: exactText})
	require.NoError(t, err)
	assert.True(t, got == "a\t1\nb\t"+large+"\nc\t3\n")
}

func TestACSVFileIsNotReadFromTheMiddle(t *testing.T) {
	var store vfstest.Memory
	store.Put("f", []byte("a,b\nc,d\ne,f\n"))
	split := records.Split{Path: "f", Start: 2, Last: true}
	_, err := records.OpenSplit(t.Context(), &store, split, records.ReadOptions{Format: records.CSV})
	assert.ErrorContains(t, err, "from the middle")
}

func TestASeparatorOfCSVMayHaveSeveralBytes(t *testing.T) {
	assert.Equal(t, "key¦value\na¦b\n", mustConvert(t, "f", "a\tb\n", records.ReadOptions{}, &records.CSVFormat{Separator: "¦"}))
}

func TestAFieldWhoseConditionFailsStaysOutOfNestedJSON(t *testing.T) {
	o := records.ReadOptions{Key: writable.NullType, Value: layout(t, "{id:int,s:{v:int,extra:int if v}}")}
	got := mustConvert(t, "f.jsonl", `{"id":1,"s":{"v":0}}`+"\n", o, records.CSV)
	assert.Equal(t, "id,s\n"+`1,"{""v"":0}"`+"\n", got)
}

func TestATableRefusesBytesThatDoNotFitTheirClass(t *testing.T) {
	var file strings.Builder
	class := classes.Catalog().Lookup("org.apache.mahout.math.VectorWritable")
	w, err := seqfile.NewRawWriter(&file, writable.NullType, class, seqfile.WriterOptions{Unchecked: true})
	require.NoError(t, err)
	require.NoError(t, w.Write(nil, []byte("\x03\x09a")))
	require.NoError(t, w.Close())
	_, err = convert("f", file.String(), records.ReadOptions{Catalog: classes.Catalog()}, records.WriteOptions{Format: &parquet.Format{}})
	assert.ErrorIs(t, err, table.ErrUnfitValue)
}

func TestAFileMustNotGainAColumn(t *testing.T) {
	union := &table.Heading{Columns: []table.Column{{Name: "a", Shape: writable.TextType.Shape()}}}
	_, err := convert("f", "a,b\nx,y\n", records.ReadOptions{Format: records.CSV, Union: union}, records.WriteOptions{})
	assert.ErrorContains(t, err, `gained the column "b"`)
}

func TestARowThatMakesNoRecordEndsReading(t *testing.T) {
	rows := "a,b\nx,1\n" + strings.Repeat("y", 1<<16) + ",2\nz,3\n" // writeUTF takes one byte less
	got, err := convert("f", rows, records.ReadOptions{Format: records.CSV, Value: layout(t, "{a:utf,b:int}")}, records.WriteOptions{Format: records.Hex})
	assert.ErrorContains(t, err, "line 3")
	assert.Equal(t, 1, strings.Count(got, "\n"))
}
