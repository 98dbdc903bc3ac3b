package parquet_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/records/parquet"
	"github.com/seqtool/seqtool/writable"
)

// writeValue returns a table of one row, whose value is given as JSON.
func writeValue(t *testing.T, layout, json string, out records.WriteOptions) (string, error) {
	typ, err := writable.ParseType(layout)
	require.NoError(t, err)
	return convert(`{"key":null,"value":`+json+"}\n", records.ReadOptions{Format: records.JSONL, Key: writable.NullType, Value: typ}, out)
}

// firstValue reads a file with the library alone.
func firstValue(t *testing.T, content string) (pq.Value, format.ColumnMetaData) {
	file, err := pq.OpenFile(strings.NewReader(content), int64(len(content)))
	require.NoError(t, err)
	r := file.RowGroups()[0].Rows()
	defer r.Close()
	rows := make([]pq.Row, 1)
	count, _ := r.ReadRows(rows) // the end may come with the row
	require.Equal(t, 1, count)
	return rows[0][0].Clone(), file.Metadata().RowGroups[0].Columns[0].MetaData
}

func TestEachCodecHasParquetsName(t *testing.T) {
	for want, out := range map[format.CompressionCodec]records.WriteOptions{
		format.Uncompressed: {Format: &parquet.Format{Uncompressed: true}},
		format.Snappy:       toParquet,
		format.Gzip:         {Format: toParquet.Format, Codec: codec.Gzip},
		format.Zstd:         {Format: toParquet.Format, Codec: codec.Zstd},
		format.Lz4Raw:       {Format: toParquet.Format, Codec: codec.LZ4},
	} {
		file, err := writeValue(t, "text", `"abc"`, out)
		require.NoError(t, err, want)
		value, metadata := firstValue(t, file)
		assert.Equal(t, want, metadata.Codec)
		assert.Equal(t, "abc", value.String())
	}
	_, err := writeValue(t, "text", `"abc"`, records.WriteOptions{Format: toParquet.Format, Codec: codec.Bzip2})
	require.ErrorContains(t, err, "Parquet has no bzip2")
}

func TestValuesHaveTheirPhysicalTypes(t *testing.T) {
	for _, c := range []struct {
		layout, json string
		want         pq.Value
	}{
		{"uint", fmt.Sprint(uint32(math.MaxUint32)), pq.Int32Value(-1)},
		{"ulong", fmt.Sprint(uint64(math.MaxUint64)), pq.Int64Value(-1)},
		{"date", `"1969-12-31"`, pq.Int32Value(-1)},
		{"timestamp", `"1969-12-31 23:59:59.999999"`, pq.Int64Value(-1)},
		{"decimal(9,2)", "-9999999.99", pq.FixedLenByteArrayValue([]byte("\xc4\x65\x36\x01"))},
		{"decimal(10,2)", "-0.01", pq.FixedLenByteArrayValue([]byte("\xff\xff\xff\xff\xff"))},
		{"decimal(18,0)", "999999999999999999", pq.FixedLenByteArrayValue([]byte("\x0d\xe0\xb6\xb3\xa7\x63\xff\xff"))},
		{"decimal(19,1)", "-0.2", pq.FixedLenByteArrayValue([]byte("\xff\xff\xff\xff\xff\xff\xff\xff\xfe"))},
		{"time(millis)", `"00:00:01.002"`, pq.Int32Value(1002)},
		{"time(micros)", `"00:00:01.000002"`, pq.Int64Value(1_000_002)},
		{"time(nanos)", `"00:00:01.000000002"`, pq.Int64Value(1_000_000_002)},
		{"uuid", `"30313233-3435-3637-3839-616263646566"`, pq.FixedLenByteArrayValue([]byte("0123456789abcdef"))},
	} {
		file, err := writeValue(t, c.layout, c.json, toParquet)
		require.NoError(t, err, c.layout)
		got, _ := firstValue(t, file)
		assert.True(t, pq.Equal(c.want, got), "%s is %s %v", c.layout, got.Kind(), got)
	}
}

// Hive takes any column with a type_length for fixed bytes.
func TestOnlyFixedBytesHaveALength(t *testing.T) {
	content, err := writeValue(t, "{a:int,b:long,c:bool,d:double,e:date,f:timestamp,g:decimal(4,1)}",
		`{"a":1,"b":1,"c":true,"d":1,"e":"2020-01-01","f":"2020-01-01","g":1}`, toParquet)
	require.NoError(t, err)
	withFooter(t, content, func(footer *format.FileMetaData) {
		for _, element := range footer.Schema {
			assert.Equal(t, element.Name == "g", element.TypeLength.Valid, element.Name)
		}
	})
}

func TestTimesUUIDsAndNullsAreAnnotated(t *testing.T) {
	content, err := writeValue(t, "{a:time(micros),b:uuid,c:null}", `{"a":"00:00:01","b":"30313233-3435-3637-3839-616263646566","c":null}`, toParquet)
	require.NoError(t, err)
	withFooter(t, content, func(footer *format.FileMetaData) {
		require.Len(t, footer.Schema, 4)
		assert.Equal(t, &format.TimeType{Unit: pq.Microsecond.TimeUnit()}, footer.Schema[1].LogicalType.Value)
		assert.Equal(t, &format.UUIDType{}, footer.Schema[2].LogicalType.Value)
		assert.Equal(t, &format.NullType{}, footer.Schema[3].LogicalType.Value)
	})
}

func TestInt96HasNanosecondsAndTheJulianDay(t *testing.T) {
	file, err := writeValue(t, "timestamp", `"1969-12-31 00:00:01.000000002"`, records.WriteOptions{Format: &parquet.Format{Timestamps: parquet.Int96}})
	require.NoError(t, err)
	got, _ := firstValue(t, file)
	assert.EqualValues(t, [3]uint32{1_000_000_002, 0, 2440587}, got.Int96())
}

func TestNanosecondsCountOnlySomeYears(t *testing.T) {
	nanos := records.WriteOptions{Format: &parquet.Format{Timestamps: parquet.Nanos}}
	for _, json := range []string{`"1678-01-01 00:00:00"`, `"2261-12-31 23:59:59.999999999"`} {
		file, err := writeValue(t, "timestamp", json, nanos)
		require.NoError(t, err)
		assert.Contains(t, mustConvert(t, file, asParquet, toJSON), json)
	}
	for _, json := range []string{`"1677-09-21 00:12:43"`, `"2262-04-11 23:47:17"`} {
		_, err := writeValue(t, "timestamp", json, nanos)
		assert.ErrorContains(t, err, "1678 to 2261")
	}
}

func TestAMapsKeyCannotBeNull(t *testing.T) {
	_, err := writeValue(t, "[optional(int):int]", `[{"key":null,"value":1}]`, toParquet)
	require.ErrorContains(t, err, `column "value": it is null`)
}

func TestLongRowsAmongShortOnesGiveTheSameBytesOnAnyWorkers(t *testing.T) {
	var text strings.Builder
	for i := range 600 {
		length := 10
		switch {
		case i%150 == 20 && i < 300:
			length = 5 << 20
		case i%5 == 0:
			length = 400<<10 + i
		}
		fmt.Fprintf(&text, "%d\t%s\n", i, strings.Repeat(string(rune('a'+i%26)), length))
	}
	var files []string
	for _, workers := range []int{1, 7} {
		out := toParquet
		out.Concurrency = workers
		files = append(files, mustConvert(t, text.String(), records.ReadOptions{Concurrency: workers}, out))
	}
	require.Equal(t, sha256.Sum256([]byte(files[0])), sha256.Sum256([]byte(files[1])))
	in := asParquet
	in.Concurrency = 7
	back := mustConvert(t, files[1], in, records.WriteOptions{})
	assert.Equal(t, sha256.Sum256([]byte(text.String())), sha256.Sum256([]byte(back)))
}
