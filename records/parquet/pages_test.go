package parquet_test

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"runtime"
	"slices"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/vfs/vfstest"
)

func marshal(t *testing.T, v any) string {
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), v)
	require.NoError(t, err)
	return string(encoded)
}

// rawPage returns a page whose content has a size once it is inflated.
func rawPage(t *testing.T, header format.PageHeader, size int, stored string) string {
	header.UncompressedPageSize = int32(size)
	header.CompressedPageSize = int32(len(stored))
	return marshal(t, &header) + stored
}

func dataHeader(entries int32, how format.Encoding) format.PageHeader {
	header := format.DataPageHeader{NumValues: entries, Encoding: how, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE}
	return format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(header)}
}

// rawFile returns a file whose one column, "n", is an INT32 with these pages.
func rawFile(t *testing.T, repetition format.FieldRepetitionType, compression format.CompressionCodec, rows int64, pages string) string {
	chunk := format.ColumnMetaData{
		Type: format.Int32, PathInSchema: []string{"n"}, Codec: compression, NumValues: rows, DataPageOffset: 4, TotalCompressedSize: int64(len(pages)),
		Statistics: format.Statistics{NullCount: -1}, // unknown
	}
	footer := marshal(t, &format.FileMetaData{
		Schema: []format.SchemaElement{
			{Name: "schema", NumChildren: thrift.New[int32](1)},
			{Name: "n", Type: thrift.New(format.Int32), RepetitionType: thrift.New(repetition)},
		},
		NumRows:   rows,
		RowGroups: []format.RowGroup{{NumRows: rows, Columns: []format.ColumnChunk{{MetaData: chunk}}}},
	})
	return "PAR1" + pages + string(binary.LittleEndian.AppendUint32([]byte(footer), uint32(len(footer)))) + "PAR1"
}

func assertValues(t *testing.T, want, file, name string) {
	t.Helper()
	_, values, err := column(t, file, name)
	assert.NoError(t, err, name)
	assert.Equal(t, want, values, name)
}

// parquet-mr 1.13 stores no bytes for the values, which is not valid Snappy, and yet calls them compressed.
func TestAPageOfOnlyNullsMayHaveNoBody(t *testing.T) {
	const threeNulls = "\x06\x00"
	header := format.DataPageHeaderV2{NumValues: 3, NumNulls: 3, NumRows: 3, DefinitionLevelsByteLength: int32(len(threeNulls))}
	for _, isCompressed := range []thrift.Null[bool]{{}, thrift.New(true), thrift.New(false)} {
		header.IsCompressed = isCompressed
		page := rawPage(t, format.PageHeader{Type: format.DataPageV2, DataPageHeaderV2: thrift.New(header)}, len(threeNulls), threeNulls)
		file := rawFile(t, format.Optional, format.Snappy, 3, page)
		assert.Equal(t, strings.Repeat(`{"key":null,"value":null}`+"\n", 3), mustConvert(t, file, asParquet, toJSON))
	}
}

// indexedFile has a dictionary of 10, 11, 12 and 13, and then a page of indexes, which starts with their width.
func indexedFile(t *testing.T, rows int32, indexes string) (file string, dictionaryHeaderBytes int) {
	const entries = "\x0a\x00\x00\x00\x0b\x00\x00\x00\x0c\x00\x00\x00\x0d\x00\x00\x00"
	header := format.DictionaryPageHeader{NumValues: 4, Encoding: format.Plain}
	dictionary := rawPage(t, format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(header)}, len(entries), entries)
	pages := dictionary + rawPage(t, dataHeader(rows, format.RLEDictionary), len(indexes), indexes)
	return rawFile(t, format.Required, format.Uncompressed, int64(rows), pages), len(dictionary) - len(entries)
}

// parquet-mr wrote such sizes up to 1.2.8.
func TestAChunksSizeMayLackItsDictionarysHeader(t *testing.T) {
	file, headerBytes := indexedFile(t, 4, "\x02\x03\x1b\x00")
	file = withFooter(t, file, func(footer *format.FileMetaData) {
		footer.RowGroups[0].Columns[0].MetaData.TotalCompressedSize -= int64(headerBytes)
	})
	assertValues(t, "13 12 11 10", file, "n")
}

// Polars 0.19 does not fill the last group of eight, and both parquet-mr and Arrow read that.
func TestPackedIndexesMayEndWithTheLastValue(t *testing.T) {
	file, _ := indexedFile(t, 4, "\x02\x03\x1b")
	assertValues(t, "13 12 11 10", file, "n")

	file, _ = indexedFile(t, 5, "\x02\x03\x1b")
	_, _, err := column(t, file, "n")
	assert.ErrorContains(t, err, "as many values as it says")
}

// parquet-mr puts Hadoop's two lengths before a block, and fastparquet does not.
func TestBothFormsOfTheOlderLZ4(t *testing.T) {
	const block = "\x80\x01\x00\x00\x00\x02\x00\x00\x00"
	for _, stored := range []string{"\x00\x00\x00\x08\x00\x00\x00\x09" + block, block} {
		assertValues(t, "1 2", rawFile(t, format.Required, format.Lz4, 2, rawPage(t, dataHeader(2, format.Plain), 8, stored)), "n")
	}
}

func TestBrotliIsRead(t *testing.T) {
	const stored = "\x30\x00\x10" + "\x07\x00\x00\x00" + "\x03" // four plain bytes, and an empty last block
	assertValues(t, "7", rawFile(t, format.Required, format.Brotli, 1, rawPage(t, dataHeader(1, format.Plain), 4, stored)), "n")
}

// The deprecated encoding packs from the highest bit down, and has no length in front.
func TestBitPackedLevelsStartAtTheHighestBit(t *testing.T) {
	const content = "\xc0" + "\x01\x00\x00\x00\x02\x00\x00\x00"
	header := dataHeader(3, format.Plain)
	header.DataPageHeader.V.DefinitionLevelEncoding = format.BitPacked
	file := rawFile(t, format.Optional, format.Uncompressed, 3, rawPage(t, header, len(content), content))
	got := mustConvert(t, file, asParquet, records.WriteOptions{Format: records.JSONL, OmitKey: true})
	assert.Equal(t, []string{`{"value":1}`, `{"value":2}`, `{"value":null}`}, strings.Fields(got))
}

func TestAPageMustMatchItsChecksum(t *testing.T) {
	const seven, eight = "\x07\x00\x00\x00", "\x08\x00\x00\x00"
	header := dataHeader(1, format.Plain)
	header.CRC = int32(crc32.ChecksumIEEE([]byte(seven)))
	assertValues(t, "7", rawFile(t, format.Required, format.Uncompressed, 1, rawPage(t, header, 4, seven)), "n")

	_, _, err := column(t, rawFile(t, format.Required, format.Uncompressed, 1, rawPage(t, header, 4, eight)), "n")
	assert.ErrorContains(t, err, "checksum")
}

func TestDeltasMustCountThePagesValues(t *testing.T) {
	const deltas = "\x80\x01\x04\x02\x0e" + "\x02\x00\x00\x00\x00" // two values: 7, and a step of 1
	file := func(rows int32) string {
		return rawFile(t, format.Required, format.Uncompressed, int64(rows), rawPage(t, dataHeader(rows, format.DeltaBinaryPacked), len(deltas), deltas))
	}
	assertValues(t, "7 8", file(2), "n")

	_, _, err := column(t, file(1), "n")
	assert.ErrorContains(t, err, "as many values as it says")
}

func TestAColumnOfTheUnknownTypeHoldsOnlyNulls(t *testing.T) {
	const content = "\x02\x00\x00\x00\x02\x01" + "\x07\x00\x00\x00"
	file := rawFile(t, format.Optional, format.Uncompressed, 1, rawPage(t, dataHeader(1, format.Plain), len(content), content))
	file = withFooter(t, file, func(footer *format.FileMetaData) {
		footer.Schema[1].LogicalType.Value = &format.NullType{}
	})
	_, err := convert(file, asParquet, toJSON)
	assert.ErrorContains(t, err, "its type does not fit")
}

func TestJoinedFilesAreRefusedFarFromTheFooter(t *testing.T) {
	file := rawFile(t, format.Required, format.Uncompressed, 1, rawPage(t, dataHeader(1, format.Plain), 4, "\x07\x00\x00\x00"))
	_, want := convert(file+file, asParquet, toJSON)
	require.Error(t, want)
	for padding := 64<<10 - len(file); padding < 64<<10+len(file); padding++ {
		_, err := convert(file[:len(file)-4]+strings.Repeat("x", padding)+"PAR1"+file, asParquet, toJSON)
		require.EqualError(t, err, want.Error(), padding)
	}
}

func TestAPageFarPastTheLimitIsNotInflated(t *testing.T) {
	const size = 64 << 20
	stored, err := codec.Zstd.Encode(nil, make([]byte, size))
	require.NoError(t, err)
	limited := asParquet
	limited.MaxRecordBytes = 1 << 20
	for stated, says := range map[int]string{size: codec.ErrTooLarge.Error(), 4: "the size that its header says"} {
		file := rawFile(t, format.Required, format.Zstd, 1, rawPage(t, dataHeader(1, format.Plain), stated, string(stored)))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := convert(file, limited, toJSON)
		runtime.ReadMemStats(&after)
		assert.ErrorContains(t, err, says)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(size/2))
	}
}

// The values are those in testdata/write_encodings.py.
func TestEveryEncodingOfArrows(t *testing.T) {
	want := map[string][]string{}
	for i := range 200 {
		if i%7 == 0 {
			continue
		}
		n := i * i * (1 - i%2*2)
		word := fmt.Sprintf("w%06d", n)
		for kind, text := range map[string]string{
			"int32": fmt.Sprint(n), "int64": fmt.Sprint(n), "float": fmt.Sprintf("%d.0", n), "double": fmt.Sprintf("%d.0", n),
			"string": `"` + word + `"`, "fixed": `"` + base64.StdEncoding.EncodeToString([]byte(word)) + `"`, "bool": fmt.Sprint(n > 0),
		} {
			want[kind] = append(want[kind], text)
		}
	}
	file := string(fixture.ReadFile(t, "testdata/encodings.parquet"))
	withFooter(t, file, func(footer *format.FileMetaData) {
		require.Len(t, footer.RowGroups[0].Columns, 18)
		for _, chunk := range footer.RowGroups[0].Columns {
			name := chunk.MetaData.PathInSchema[0]
			how, kind, _ := strings.Cut(name, " ")
			assert.True(t, slices.ContainsFunc(chunk.MetaData.Encoding, func(e format.Encoding) bool { return e.String() == how }), name)
			assertValues(t, strings.Join(want[kind], " "), file, name)
		}
	})
}

func TestDuckDBsDeltasMayBeWiderThanTheirValues(t *testing.T) {
	file := string(fixture.ReadFile(t, "testdata/deltas.parquet"))
	var want []string
	for i := range int64(100) {
		want = append(want, fmt.Sprint(i*i*2654435761%(1<<32)-1<<31))
	}
	assertValues(t, strings.Join(want, " "), file, "n")
}

func TestEncryptedFilesAreNamedAsSuch(t *testing.T) {
	for _, name := range []string{"encrypted.parquet", "encrypted-columns.parquet"} {
		file := fixture.ReadFile(t, "testdata/"+name)
		assert.True(t, asParquet.Format.Recognize(file), name)
		var store vfstest.Memory
		store.Put("f", file)
		_, err := records.Open(&store, "f", asParquet)
		assert.ErrorIs(t, err, causes.ErrUnread, name)
		assert.ErrorContains(t, err, "encrypted", name)
	}
}

func TestALevelThatIsWiderThanItsBitsIsDamage(t *testing.T) {
	const levels = "\x02\x00\x00\x00\x02\x7f"
	file := rawFile(t, format.Optional, format.Uncompressed, 1, rawPage(t, dataHeader(1, format.Plain), len(levels), levels))
	_, err := convert(file, asParquet, toParquet)
	assert.ErrorContains(t, err, "damaged")
}

func TestLevelsThatContradictEachOtherAreNotCopied(t *testing.T) {
	item := pq.Repeated(pq.Group{"a": pq.Leaf(pq.Int32Type), "b": pq.Leaf(pq.Int32Type)})
	one, none := pq.Int32Value(1), pq.NullValue()
	for name, row := range map[string]pq.Row{
		"lengths differ":  {one.Level(0, 1, 0), one.Level(1, 1, 0), one.Level(0, 1, 1)},
		"one is empty":    {one.Level(0, 1, 0), none.Level(0, 0, 1)},
		"empty, with one": {none.Level(0, 0, 0), one.Level(1, 1, 0), none.Level(0, 0, 1), one.Level(1, 1, 1)},
	} {
		var file strings.Builder
		w := pq.NewWriter(&file, pq.NewSchema("schema", pq.Group{"items": item}))
		_, err := w.WriteRows([]pq.Row{row})
		require.NoError(t, err)
		require.NoError(t, w.Close())
		_, err = convert(file.String(), asParquet, toParquet)
		assert.ErrorIs(t, err, table.ErrLevels, name)
	}
}

func TestAColumnCannotStartInsideARow(t *testing.T) {
	const levels = "\x02\x00\x00\x00\x02\x01" // one level of 1
	const content = levels + levels + "\x07\x00\x00\x00"
	file := rawFile(t, format.Repeated, format.Uncompressed, 1, rawPage(t, dataHeader(1, format.Plain), len(content), content))
	_, err := convert(file, asParquet, toParquet)
	assert.ErrorIs(t, err, table.ErrLevels)
}

func TestAFileWithNoColumnsIsNotCalledDamaged(t *testing.T) {
	file := withFooter(t, rawFile(t, format.Required, format.Uncompressed, 0, ""), func(footer *format.FileMetaData) {
		footer.Schema = []format.SchemaElement{{Name: "schema"}}
		footer.RowGroups = nil
	})
	_, err := convert(file, asParquet, toJSON)
	assert.ErrorContains(t, err, "has no columns")
}
