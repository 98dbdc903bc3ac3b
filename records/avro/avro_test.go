package avro_test

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/golang/snappy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/records/avro"
	"github.com/seqtool/seqtool/vfs/vfstest"
)

const marker = "0123456789abcdef"

func long(v int64) string  { return string(binary.AppendVarint(nil, v)) }
func text(s string) string { return long(int64(len(s))) + s }

// header takes more metadata as keys and values.
func header(schema string, more ...string) string {
	h := "Obj\x01" + long(int64(1+len(more)/2)) + text("avro.schema") + text(schema)
	for _, s := range more {
		h += text(s)
	}
	return h + long(0) + marker
}

func block(rows int, stored string) string { return long(int64(rows)) + text(stored) + marker }

var codecs = []string{"null", "deflate", "snappy", "bzip2", "zstandard"}

func compress(t testing.TB, name, content string) string {
	t.Helper()
	out, err := []byte(content), error(nil)
	switch name {
	case "deflate":
		var b bytes.Buffer
		w, _ := flate.NewWriter(&b, flate.BestSpeed)
		_, err = w.Write(out)
		require.NoError(t, w.Close())
		out = b.Bytes()
	case "snappy":
		out = binary.BigEndian.AppendUint32(snappy.Encode(nil, out), crc32.ChecksumIEEE(out))
	case "bzip2":
		out, err = codec.Bzip2.Encode(nil, out)
	case "zstandard":
		out, err = codec.Zstd.Encode(nil, out)
	}
	require.NoError(t, err)
	return string(out)
}

// readSplit returns the JSON of each value, on a line.
func readSplit(t testing.TB, file string, split records.Split, o records.ReadOptions) (string, error) {
	t.Helper()
	var store vfstest.Memory
	split.Path, o.Formats = "file", []records.InputFormat{avro.Format{}}
	store.Put(split.Path, []byte(file))
	r, err := records.OpenSplit(t.Context(), &store, split, o)
	if err != nil {
		return "", err
	}
	defer r.Close()
	var out strings.Builder
	w, err := records.NewWriter(&out, r.Schema().Key, r.Schema().Value, records.WriteOptions{Format: records.JSONL})
	if err != nil {
		return "", err
	}
	err = errors.Join(w.CopyFrom(r), w.Close())
	return strings.NewReplacer(`{"key":null,"value":`, "", "}\n", "\n").Replace(out.String()), err
}

func read(t testing.TB, file string, o records.ReadOptions) (string, error) {
	t.Helper()
	return readSplit(t, file, records.Split{Last: true}, o)
}

func logical(stored, name string) string {
	return fmt.Sprintf(`{"type":%q,"logicalType":%q}`, stored, name)
}

const (
	longs  = `{"type":"array","items":"long"}`
	nulls  = `{"type":"array","items":"null"}`
	linked = `{"type":"record","name":"L","fields":[{"name":"n","type":"int"},{"name":"next","type":["null","L"]}]}`
)

// The bytes are spelled as the specification has them.
var values = []struct{ schema, data, want string }{
	{`"null"`, "", "null"},
	{`"boolean"`, "\x01", "true"},
	{`"int"`, "\x7f", "-64"},
	{`"long"`, "\x80\x01", "64"},
	{`"float"`, "\x00\x00\xc0\x3f", "1.5"},
	{`"double"`, "\x00\x00\x00\x00\x00\x00\x04\xc0", "-2.5"},
	{`"string"`, "\x06foo", `"foo"`},
	{`"bytes"`, "\x06\x00\x01\xff", `"AAH/"`},
	{`{"type":"fixed","name":"F","size":3}`, "\x00\x01\xff", `"AAH/"`},
	{`{"type":"enum","name":"E","symbols":["A","B"]}`, "\x02", `"B"`},
	{longs, "\x04\x06\x36\x00", "[3,27]"},
	{longs, "\x03\x04\x06\x36\x02\x01\x00", "[3,27,-1]"},
	{nulls, "\x04\x00", "[null,null]"},
	{`{"type":"map","values":"int"}`, "\x01\x06\x02a\x02\x02\x02b\x04\x00", `[{"key":"a","value":1},{"key":"b","value":2}]`},
	{`["null","string"]`, "\x02\x02a", `"a"`},
	{`["string","null"]`, "\x02", "null"},
	{`["int","null","string"]`, "\x04\x02a", `"a"`},
	{`["string","bytes"]`, "\x00\x08YWJj", `"YWJj"`},
	{`["string","bytes"]`, "\x02\x06abc", `{"base64":"YWJj"}`},
	{`["int","bytes"]`, "\x02\x06abc", `"YWJj"`},
	{
		`{"type":"record","name":"R","fields":[{"name":"x","type":["string",{"type":"fixed","name":"F","size":1}]},{"name":"y","type":"F"}]}`,
		"\x02ab", `{"x":{"base64":"YQ=="},"y":"Yg=="}`,
	},
	{`["int","long"]`, "\x02\x04", "2"},
	{`["int",` + longs + `]`, "\x02\x02\x04\x00", "[2]"},
	{`["int","null","string"]`, "\x02", "null"},
	{`["int"]`, "\x00\x02", "1"},
	{`["null",{"type":"record","name":"A","fields":[{"name":"x","type":"int"}]},{"type":"record","name":"B","fields":[{"name":"x","type":"string"}]}]`, "\x04\x02a", `{"x":"a"}`},
	{`{"type":"record","name":"R","fields":[]}`, "", "{}"},
	{linked, "\x02\x02\x04\x02\x06\x00", `{"n":1,"next":{"n":2,"next":{"n":3,"next":null}}}`},
	{
		`{"type":"record","name":"a.R","fields":[{"name":"x","type":{"type":"fixed","name":"F","size":1}},{"name":"y","type":"F"},{"name":"z","type":"a.F"}]}`,
		"abc", `{"x":"YQ==","y":"Yg==","z":"Yw=="}`,
	},
	{`{"type":"record","name":"R","fields":[{"name":"a-b","type":"int","default":null},{"name":"c","type":"int"}]}`, "\x02\x04", `{"a-b":1,"c":2}`},
	{`{"type":"bytes","logicalType":"decimal","precision":4,"scale":2}`, "\x04\xff\x38", `"-2.00"`},
	{`{"type":"fixed","name":"D","size":9,"logicalType":"decimal","precision":20,"scale":1}`, "\x01" + strings.Repeat("\x00", 8), `"1844674407370955161.6"`},
	{logical("int", "date"), long(-1), `"1969-12-31"`},
	{logical("int", "time-millis"), long(3_600_001), `"01:00:00.001"`},
	{logical("long", "time-micros"), long(1), `"00:00:00.000001"`},
	{logical("long", "timestamp-millis"), long(946720800000), `"2000-01-01 10:00:00"`},
	{logical("long", "timestamp-micros"), long(-1), `"1969-12-31 23:59:59.999999"`},
	{logical("long", "timestamp-nanos"), long(1), `"1970-01-01 00:00:00.000000001"`},
	{logical("long", "local-timestamp-millis"), long(946728000000), `"2000-01-01 12:00:00"`},
	{logical("long", "local-timestamp-micros"), long(1), `"1970-01-01 00:00:00.000001"`},
	{logical("long", "local-timestamp-nanos"), long(1), `"1970-01-01 00:00:00.000000001"`},
	{logical("long", "date"), long(5), "5"},
	{logical("string", "uuid"), text("00010203-0405-0607-0809-0a0b0c0d0e0f"), `"00010203-0405-0607-0809-0a0b0c0d0e0f"`},
	{`{"type":"fixed","name":"U","size":16,"logicalType":"uuid"}`, marker, `"30313233-3435-3637-3839-616263646566"`},
	{`{"type":"fixed","name":"D","size":12,"logicalType":"duration"}`, "\x01\x00\x00\x00\x02\x00\x00\x00\xff\xff\xff\xff", `{"months":1,"days":2,"millis":4294967295}`},
	{`{"type":"string","logicalType":"varchar","maxLength":3}`, "\x02a", `"a"`},
}

func TestEveryTypeIsReadOrSkipped(t *testing.T) {
	for _, c := range values {
		got, err := read(t, header(c.schema)+block(2, c.data+c.data), records.ReadOptions{})
		require.NoError(t, err, c.schema)
		assert.Equal(t, c.want+"\n"+c.want+"\n", got, c.schema)

		row := `{"type":"record","name":"Row","fields":[{"name":"first","type":"int"},{"name":"v","type":` + c.schema + `},{"name":"last","type":"int"}]}`
		got, err = read(t, header(row)+block(1, long(1)+c.data+long(2)), records.ReadOptions{ValueColumns: []string{"last", "first", "last"}})
		require.NoError(t, err, c.schema)
		assert.Equal(t, `{"last":2,"first":1,"last_2":2}`+"\n", got, c.schema)
	}
}

func TestHivesTagHoldsAnyBranch(t *testing.T) {
	var branches []string
	for i := range 129 {
		branches = append(branches, fmt.Sprintf(`{"type":"fixed","name":"F%d","size":1}`, i))
	}
	file := header("["+strings.Join(branches, ",")+"]", "writer.proleptic", "true") + block(1, long(128)+"a")
	got, err := read(t, file, records.ReadOptions{})
	require.NoError(t, err)
	assert.Contains(t, got, `{"tag":128,`)
}

func TestOldTimesAreAsTheirWriterShowsThem(t *testing.T) {
	const julianFirstDay = -719164 // java.sql.Date.valueOf("0001-01-01")
	date, instant := logical("int", "date"), logical("long", "timestamp-millis")
	for _, c := range []struct {
		schema   string
		stored   int64
		metadata []string
		want     string
	}{
		{date, julianFirstDay, nil, "0000-12-30"},
		{date, julianFirstDay, []string{"org.apache.spark.version", "3.5.0"}, "0000-12-30"},
		{date, julianFirstDay, []string{"org.apache.spark.version", "2.4.8"}, "0001-01-01"},
		{date, julianFirstDay, []string{"writer.proleptic", "false"}, "0001-01-01"},
		{instant, 0, []string{"writer.time.zone", "Asia/Tokyo"}, "1970-01-01 09:00:00"},
		{instant, julianFirstDay * 86400_000, []string{"org.apache.spark.legacyDateTime", "", "org.apache.spark.timeZone", "UTC"}, "0001-01-01 00:00:00"},
	} {
		got, err := read(t, header(c.schema, c.metadata...)+block(1, long(c.stored)), records.ReadOptions{})
		require.NoError(t, err)
		assert.Equal(t, `"`+c.want+"\"\n", got, c.metadata)
	}
}

// counting returns a file of the numbers from 0 on, in blocks of some sizes, and their lines.
func counting(t *testing.T, codecName string, sizes ...int) (file, lines string) {
	t.Helper()
	file = header(`"long"`, "avro.codec", codecName)
	var want strings.Builder
	next := int64(0)
	for _, size := range sizes {
		var content []byte
		for range size {
			content = binary.AppendVarint(content, next)
			fmt.Fprintln(&want, next)
			next++
		}
		file += block(size, compress(t, codecName, string(content)))
	}
	return file, want.String()
}

func TestBlocksComeInOrderInEveryCodec(t *testing.T) {
	for _, name := range codecs {
		file, want := counting(t, name, 3, 0, 100_000, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 5000)
		got, err := read(t, file, records.ReadOptions{Concurrency: 3})
		require.NoError(t, err, name)
		assert.True(t, want == got, name)
	}
}

func TestLargeBlocksAreReadUpToTheLimit(t *testing.T) {
	large := strings.Repeat("x", 3<<20)
	for _, name := range codecs {
		small := block(1, compress(t, name, text("a")))
		file := header(`"string"`, "avro.codec", name) + small + block(1, compress(t, name, text(large))) + small
		got, err := read(t, file, records.ReadOptions{})
		require.NoError(t, err, name)
		assert.True(t, got == "\"a\"\n\""+large+"\"\n\"a\"\n", name)

		got, err = read(t, file, records.ReadOptions{MaxRecordBytes: 1 << 20})
		require.ErrorIs(t, err, codec.ErrTooLarge, name)
		assert.Equal(t, "\"a\"\n", got, name)
	}
}

func TestABlockThatStaysLargeKeepsItsPlace(t *testing.T) {
	noise := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	const schema = `{"type":"record","name":"R","fields":[{"name":"n","type":"int"},{"name":"noise","type":"bytes"}]}`
	file := header(schema, "avro.codec", "snappy")
	for i, size := range []int{1, len(noise), len(noise), 1} {
		file += block(1, compress(t, "snappy", long(int64(i))+text(string(noise[:size]))))
	}
	got, err := read(t, file, records.ReadOptions{ValueColumns: []string{"n"}, Concurrency: 3})
	require.NoError(t, err)
	assert.Equal(t, "0\n1\n2\n3\n", got)
}

// The metadata is a map, whose blocks may state their sizes.
func TestMetadataMayHaveANegativeCount(t *testing.T) {
	file := "Obj\x01" + long(-1) + text(text("avro.schema")+text(`"int"`)) + long(0) + marker + block(1, long(7))
	got, err := read(t, file, records.ReadOptions{})
	require.NoError(t, err)
	assert.Equal(t, "7\n", got)
}

func TestSplitsHaveEachRowOnce(t *testing.T) {
	for _, name := range []string{"null", "snappy"} {
		file, want := counting(t, name, 2, 0, 30, 1, 5)
		for cut := int64(1); cut <= int64(len(file)); cut++ {
			var got string
			for _, split := range []records.Split{{End: cut}, {Start: cut, End: cut + 7}, {Start: cut + 7, Last: true}} {
				part, err := readSplit(t, file, split, records.ReadOptions{})
				require.NoError(t, err)
				got += part
			}
			require.Equal(t, want, got, cut)
		}
	}
}

func TestACutFileIsAnErrorWithItsOffset(t *testing.T) {
	file, _ := counting(t, "deflate", 200, 3)
	for size := 1; size < len(file); size++ {
		if strings.HasSuffix(file[:size], marker) {
			continue
		}
		_, err := read(t, file[:size], records.ReadOptions{})
		require.ErrorIs(t, err, io.ErrUnexpectedEOF, size)
		require.ErrorContains(t, err, fmt.Sprintf("cut short at offset %d", size))
	}
}

func TestDamageIsRefused(t *testing.T) {
	doubling := `{"type":"fixed","name":"T0","size":0}`
	for i := 1; i < 40; i++ {
		doubling = fmt.Sprintf(`{"type":"record","name":"T%d","fields":[{"name":"a","type":%s},{"name":"b","type":"T%d"}]}`, i, doubling, i-1)
	}
	deep := strings.Repeat(`{"type":"array","items":`, 100) + `"int"` + strings.Repeat("}", 100)
	ints := header(`"int"`)
	for _, c := range []struct{ file, want string }{
		{header(`"int"`, "avro.codec", "xz"), `the codec "xz"`},
		{header(`"nothing"`), "schema cannot be read"},
		{header(`{"type":"bytes","logicalType":"decimal","precision":1,"scale":2}`), "exceeds precision"},
		{header(doubling), "fields in all"},
		{header(deep), "nested too deeply"},
		{"Obj\x01" + long(1) + long(1<<40), "an entry has a length"},
		{ints + block(1, "\x02") + block(2, "\x02"), "row 3, in the block at offset 59"},
		{ints + block(1, "\x02\x02"), "1 bytes follow"},
		{ints + block(0, "\x02"), "1 bytes follow"},
		{ints + block(-1, ""), "-1 rows"},
		{ints + long(1) + text("\x02") + strings.ToUpper(marker), "sync marker"},
		{ints + long(1) + long(1<<40), "over the size limit"},
		{ints + block(1, long(1<<31)), "does not fit an int"},
		{ints + block(1, strings.Repeat("\xff", 11)), "more than 64 bits"},
		{header(`"boolean"`) + block(1, "\x02"), "no boolean"},
		{header(`"string"`) + block(1, long(-1)), "length of -1"},
		{header(`["null","int"]`) + block(1, long(2)), "no branch 2"},
		{header(`{"type":"enum","name":"E","symbols":["A"]}`) + block(1, long(1)), "no symbol 1"},
		{header(longs) + block(1, long(1<<40)), "items do not fit"},
		{header(longs) + block(1, "\x01\x04\x02\x00"), "said to take 2"},
		{header(nulls) + block(1, long(1<<60)+long(0)), "over the size limit"},
		{header(`"null"`) + block(1<<30, ""), "over the size limit"},
		{header(linked) + block(1, strings.Repeat("\x02\x02", 1000)), "inside itself"},
		{header(logical("int", "time-millis")) + block(1, long(-1)), "out of range"},
		{header(`{"type":"bytes","logicalType":"decimal","precision":2}`) + block(1, text("\x64")), "more digits"},
		{header(`"int"`, "avro.codec", "snappy") + block(1, "\x01\x00\x02crc!"), "checksum"},
		{header(`"int"`, "avro.codec", "deflate") + block(1, "\xff"), "damaged"},
		{header(`"int"`, "avro.codec", "snappy") + block(1, ""), "snappy data is damaged"},
		{header(`"int"`, "avro.codec", "snappy") + block(1, "\x80\x80\x80\x01crc!"), "snappy data is damaged"},
		{header(`"int"`, "avro.codec", "snappy") + block(1, "\x01\xff\x00\x00\x00\x00"), "snappy data is damaged"},
		{header(longs) + block(1, "\x01\x01\x02\x00"), "a size of -1"},
		{header(`"boolean"`) + block(2, "\x01"), "0 bytes are left"},
		{ints + strings.Repeat("\xff", 11), "more than 64 bits"},
		{"Obj\x01" + long(1<<16+1), "more than 65536 entries"},
		{header(`"int"` + strings.Repeat(" ", 4<<20)), "longer than 4 MiB"},
	} {
		_, err := read(t, c.file, records.ReadOptions{MaxRecordBytes: 1 << 20})
		assert.ErrorContains(t, err, c.want)
	}
}

func TestAReaderThatDoesNotListTheFormatNamesIt(t *testing.T) {
	var store vfstest.Memory
	store.Put("file", []byte(header(`"int"`)))
	_, err := records.Open(&store, "file", records.ReadOptions{})
	assert.ErrorContains(t, err, "an Avro file")
}

func TestAFileMustStartWithTheMagicBytes(t *testing.T) {
	file := "Obj\x02" + header(`"int"`)[4:]
	_, err := read(t, file, records.ReadOptions{Format: avro.Format{}})
	assert.ErrorContains(t, err, "does not start as an Avro container file does")
}

var fuzzOptions = records.ReadOptions{MaxRecordBytes: 1 << 20, Concurrency: 1}

// Whatever is read whole has the same rows in two splits.
func FuzzFile(f *testing.F) {
	for _, path := range fixture.Glob(f, "avro/*.avro") {
		f.Add(string(fixture.Read(f, path)))
	}
	for _, name := range codecs {
		f.Add(header(longs, "avro.codec", name) + block(1, compress(f, name, "\x04\x06\x36\x00")))
	}
	f.Fuzz(func(t *testing.T, file string) {
		whole, err := read(t, file, fuzzOptions)
		if err == nil {
			first, _ := readSplit(t, file, records.Split{End: 1}, fuzzOptions)
			rest, _ := readSplit(t, file, records.Split{Start: 1, Last: true}, fuzzOptions)
			assert.Equal(t, whole, first+rest)
		}
	})
}

// A value that is read once is read twice in a row.
func FuzzValue(f *testing.F) {
	for _, c := range values {
		f.Add(c.schema, c.data)
	}
	f.Fuzz(func(t *testing.T, schema, data string) {
		once, err := read(t, header(schema)+block(1, data), fuzzOptions)
		if err == nil {
			twice, err := read(t, header(schema)+block(2, data+data), records.ReadOptions{})
			require.NoError(t, err)
			assert.Equal(t, once+once, twice)
		}
	})
}
