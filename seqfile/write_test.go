package seqfile_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/internal/seqmark"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/writable"
)

var (
	forms  = []seqfile.Compression{seqfile.None, seqfile.Record, seqfile.Block}
	custom = writable.Lookup("x.Custom")
)

func write(t testing.TB, o seqfile.WriterOptions, key, value *writable.Type, records [][2][]byte) []byte {
	var file bytes.Buffer
	w, err := seqfile.NewRawWriter(&file, key, value, o)
	require.NoError(t, err)
	for _, r := range records {
		require.NoError(t, w.Write(r[0], r[1]))
	}
	require.NoError(t, w.Close())
	return file.Bytes()
}

func inHex(records [][2][]byte) (lines []string) {
	for _, r := range records {
		lines = append(lines, fmt.Sprintf("%x\t%x\n", r[0], r[1]))
	}
	return lines
}

// numbered returns IntWritable/Text records with values of 20 to 60 random letters.
func numbered(count int) (records [][2][]byte) {
	random := rand.New(rand.NewPCG(5, 5))
	for i := range count {
		value := []byte{byte(20 + random.IntN(41))}
		for range value[0] {
			value = append(value, byte('a'+random.IntN(26)))
		}
		records = append(records, [2][]byte{{0, byte(i >> 16), byte(i >> 8), byte(i)}, value})
	}
	return records
}

func TestRoundTripIsTheSameForAnyConcurrency(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	codecs := []*codec.Codec{codec.Zlib, codec.Gzip, codec.Snappy, codec.LZ4, codec.Zstd, codec.Bzip2}
	for i := range 36 {
		records := make([][2][]byte, random.IntN(60))
		for j := range records {
			for side := range 2 {
				records[j][side] = bytes.Repeat([]byte{byte(j), byte(random.Int())}, random.IntN(1<<random.IntN(13)))
			}
		}
		o := seqfile.WriterOptions{
			Compression: forms[i%3], Codec: codecs[i/3%6], BlockBytes: 1 << random.IntN(16), Sync: seqmark.SyncFrom("x"), Concurrency: 1,
		}
		data := write(t, o, custom, custom, records)
		o.Concurrency = 4
		require.Equal(t, data, write(t, o, custom, custom, records))

		var got []string
		for start, end := 0, 0; start < len(data); start = end {
			end = start + 1 + random.IntN(len(data))
			part, err := drain(seqfile.NewSplitReader(bytes.NewReader(data), int64(start), int64(end), seqfile.ReaderOptions{Concurrency: i % 4}))
			require.NoError(t, err)
			got = append(got, part...)
		}
		require.Equal(t, inHex(records), got)
	}
}

func TestHadoopsLayout(t *testing.T) {
	// Hadoop puts syncs at these offsets, given a header of 85 bytes and records of 100.
	record := [2][]byte{{0, 0, 0, 1}, append([]byte{87}, make([]byte, 87)...)}
	data := write(t, seqfile.WriterOptions{Compression: seqfile.None}, writable.IntType, writable.TextType, slices.Repeat([][2][]byte{record}, 2100))
	sync := append([]byte("\xff\xff\xff\xff"), data[69:85]...)
	assert.Equal(t, [3]int{102485, 204905, 2}, [3]int{bytes.Index(data, sync), bytes.LastIndex(data, sync), bytes.Count(data, sync)})

	theirs := fixture.Read(t, "seq/block-gzip.seq")
	h, err := seqfile.ReadHeader(bytes.NewReader(theirs))
	require.NoError(t, err)
	o := h.WriterOptions()
	o.Sync = h.Sync
	assert.True(t, bytes.HasPrefix(theirs, write(t, o, writable.IntType, writable.TextType, nil)), "the header")
}

func TestLimits(t *testing.T) {
	for _, form := range forms {
		large := [][2][]byte{{{1}, {2}}, {nil, make([]byte, 20<<20)}, {{3}, {4}}}
		data := write(t, seqfile.WriterOptions{Compression: form, Codec: codec.Snappy}, custom, custom, large)
		r, err := seqfile.NewRawReader(bytes.NewReader(data), seqfile.ReaderOptions{})
		require.NoError(t, err)
		for _, want := range large {
			require.True(t, r.Next() && bytes.Equal(want[1], r.Value()), form)
		}
		_, err = drain(seqfile.NewRawReader(bytes.NewReader(data), seqfile.ReaderOptions{MaxRecordBytes: 19 << 20}))
		require.ErrorIs(t, err, codec.ErrTooLarge, form)

		// What a writer accepts under a limit, a reader does too.
		o := seqfile.WriterOptions{Compression: form, MaxRecordBytes: 70}
		got, err := drain(seqfile.NewRawReader(bytes.NewReader(write(t, o, custom, custom, numbered(50))), seqfile.ReaderOptions{MaxRecordBytes: 70}))
		require.NoError(t, err)
		assert.Len(t, got, 50)
		w, err := seqfile.NewRawWriter(io.Discard, custom, custom, o)
		require.NoError(t, err)
		require.ErrorIs(t, w.Write(nil, make([]byte, 71)), codec.ErrTooLarge)
	}
}

func TestWriterRefusals(t *testing.T) {
	_, err := seqfile.NewWriter[int32, struct{ A int32 }](io.Discard, seqfile.WriterOptions{})
	require.ErrorIs(t, err, causes.ErrNoClass)

	marker := seqmark.SyncFrom("x")
	w, err := seqfile.NewRawWriter(io.Discard, writable.IntType, custom, seqfile.WriterOptions{Compression: seqfile.None, Sync: marker})
	require.NoError(t, err)
	require.ErrorContains(t, w.Write([]byte{1}, nil), "does not fit IntWritable")
	require.NoError(t, w.Write(make([]byte, 4), marker[:]))
	require.ErrorContains(t, w.Close(), "own sync marker")

	for says, o := range map[string]seqfile.WriterOptions{
		"unknown Compression": {Compression: seqfile.None + 1},
		"not written":         {Codec: codec.ForFile("f.lzo")},
		"metadata is over":    {Metadata: map[string]string{"a": strings.Repeat("x", 16<<20)}},
	} {
		_, err := seqfile.NewRawWriter(io.Discard, custom, custom, o)
		require.ErrorContains(t, err, says)
	}
}

func TestAClosedWriterTakesNoRecord(t *testing.T) {
	w, err := seqfile.NewRawWriter(io.Discard, custom, custom, seqfile.WriterOptions{Compression: seqfile.None})
	require.NoError(t, err)
	require.NoError(t, w.Close())
	require.ErrorIs(t, w.Write(nil, []byte{1}), os.ErrClosed)
	require.NoError(t, w.Close())
}

// A wholeFile checks after every write that it is a complete SequenceFile.
type wholeFile struct {
	t      *testing.T
	data   []byte
	writes int
}

func (f *wholeFile) Write(p []byte) (int, error) {
	f.data = append(f.data, p...)
	f.writes++
	r, err := seqfile.NewRawReader(bytes.NewReader(f.data), seqfile.ReaderOptions{})
	require.NoError(f.t, err)
	for r.Next() {
	}
	require.NoError(f.t, r.Close())
	return len(p), nil
}

func TestNoWriteEndsInsideABlock(t *testing.T) {
	file := &wholeFile{t: t}
	w, err := seqfile.NewRawWriter(file, custom, custom, seqfile.WriterOptions{Codec: codec.Snappy, BlockBytes: 1})
	require.NoError(t, err)
	for _, size := range []int{10, 500_000, 500_000, 10} {
		require.NoError(t, w.Write(nil, fixture.Words(size)))
	}
	require.NoError(t, w.Close())
	assert.Greater(t, file.writes, 2)
}

func TestALargeBlockMayNotHoldTheMarker(t *testing.T) {
	marker := seqmark.SyncFrom("x")
	value := make([]byte, 500_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(value) // it never fails
	copy(value[1000:], marker[:])
	w, err := seqfile.NewRawWriter(io.Discard, custom, custom, seqfile.WriterOptions{Codec: codec.Snappy, Sync: marker})
	require.NoError(t, err)
	require.NoError(t, w.Write(nil, value))
	require.ErrorContains(t, w.Close(), "own sync marker")
}

func TestCopyKeepsCompressedBytes(t *testing.T) {
	fast, err := codec.Zlib.WithLevel(1)
	require.NoError(t, err)
	records, marker := numbered(4000), seqmark.SyncFrom("x")
	for _, form := range forms {
		source := write(t, seqfile.WriterOptions{Compression: form, Codec: fast, BlockBytes: 100_000, Sync: marker}, writable.IntType, writable.TextType, records)
		copyOf := func(data []byte, skip int) ([]byte, error) {
			var file bytes.Buffer
			w, err := seqfile.NewRawWriter(&file, writable.IntType, writable.TextType, seqfile.WriterOptions{Compression: form, Sync: marker})
			require.NoError(t, err)
			r, err := seqfile.NewRawReader(bytes.NewReader(data), seqfile.ReaderOptions{})
			require.NoError(t, err)
			for range skip {
				r.Next()
			}
			count, err := w.CopyFrom(r)
			assert.True(t, err != nil || int(count) == len(records)-skip)
			err = errors.Join(err, w.Close())
			return file.Bytes(), err
		}
		copied, err := copyOf(source, 0)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(source, copied), form)

		copied, err = copyOf(source, 3)
		require.NoError(t, err)
		got, err := read(copied)
		require.NoError(t, err)
		assert.Equal(t, inHex(records[3:]), got)

		_, err = copyOf(source[:len(source)-3], 0)
		require.ErrorIs(t, err, seqfile.ErrCut)
	}
}

func TestCopyRecompressesForAnotherCodec(t *testing.T) {
	records := numbered(4000)
	for _, form := range []seqfile.Compression{seqfile.Block, seqfile.Record} {
		source := write(t, seqfile.WriterOptions{Compression: form}, writable.IntType, writable.TextType, records)
		r, err := seqfile.NewRawReader(bytes.NewReader(source), seqfile.ReaderOptions{})
		require.NoError(t, err)
		var file bytes.Buffer
		w, err := seqfile.NewRawWriter(&file, writable.IntType, writable.TextType, seqfile.WriterOptions{Compression: form, Codec: codec.Snappy})
		require.NoError(t, err)
		_, err = w.CopyFrom(r)
		require.NoError(t, errors.Join(err, w.Close()))
		got, err := read(file.Bytes())
		require.NoError(t, err)
		assert.Equal(t, inHex(records), got)
	}
}

func TestCopyRefusesOtherClasses(t *testing.T) {
	for _, types := range [][2]*writable.Type{{writable.FloatType, writable.TextType}, {writable.IntType, custom}} {
		r, err := seqfile.NewRawReader(bytes.NewReader(fixture.Read(t, "seq/none.seq")), seqfile.ReaderOptions{})
		require.NoError(t, err)
		w, err := seqfile.NewRawWriter(io.Discard, types[0], types[1], seqfile.WriterOptions{Compression: seqfile.None})
		require.NoError(t, err)
		_, err = w.CopyFrom(r)
		require.ErrorContains(t, err, "cannot copy")
	}
}

func TestAppendFile(t *testing.T) {
	for _, name := range []string{"none", "record-lz4", "block-zlib"} {
		old := fixture.Read(t, "seq/"+name+".seq")
		dir := t.TempDir()
		path, one := fixture.Write(t, dir, "f", old), maps.All(map[int32]string{1: "a"})

		require.ErrorContains(t, seqfile.AppendFile(path, maps.All(map[int64]string{}), seqfile.WriterOptions{}), "cannot append: keys: the data has IntWritable, and the Go type has LongWritable")
		failing := func(yield func(int32, string) bool) {
			_ = yield(1, strings.Repeat("x", 2<<20)) && yield(2, strings.Repeat("x", 4<<20))
		}
		require.ErrorIs(t, seqfile.AppendFile(path, failing, seqfile.WriterOptions{MaxRecordBytes: 3 << 20}), codec.ErrTooLarge)
		require.Equal(t, old, fixture.ReadFile(t, path))

		fixture.Write(t, dir, ".f.crc", "crc\x00\x00\x00\x02\x00stal")
		require.NoError(t, seqfile.AppendFile(path, one, seqfile.WriterOptions{Codec: codec.Zstd}), "the file keeps its own codec")
		got, err := read(fixture.ReadFile(t, path))
		require.NoError(t, err)
		assert.Equal(t, append(fixtureRecords(t), "00000001\t0161\n"), got)
		assert.Equal(t, []string{"f"}, fixture.Entries(t, dir))

		require.ErrorIs(t, seqfile.AppendFile(fixture.Write(t, dir, "cut", old[:len(old)-2]), one, seqfile.WriterOptions{}), seqfile.ErrCut)
	}
}

type employee struct {
	Empno           int32
	Ename           string `writable:"utf"`
	Job             string `writable:"utf"`
	Mgr             int32
	Hired           string `writable:"utf"`
	Sal, Comm, Dept int32
}

func (employee) JavaClass() string { return "com.example.Employee" }

func TestTypedRecords(t *testing.T) {
	r, err := seqfile.Open[int32, employee](fixture.Path("types/employee.seq"), seqfile.ReaderOptions{})
	require.NoError(t, err)
	staff := maps.Collect(r.All())
	require.NoError(t, errors.Join(r.Err(), r.Close()))
	assert.Equal(t, map[int32]employee{
		0: {7001, "été😀", "CLERK", 7000, "1981/2/17", 800, 0, 20}, 1: {7002, "n\x00l", "经理", -1, "1982/1/1", 2450, 300, 10},
	}, staff)

	var file bytes.Buffer
	w, err := seqfile.NewWriter[int32, employee](&file, seqfile.WriterOptions{})
	require.NoError(t, err)
	require.NoError(t, errors.Join(w.Write(0, staff[0]), w.Write(1, staff[1]), w.Close()))
	ours, _ := read(file.Bytes())
	theirs, _ := read(fixture.Read(t, "types/employee.seq"))
	assert.Equal(t, theirs, ours)
	h, err := seqfile.ReadHeader(&file)
	require.NoError(t, err)
	_, stored := h.Types()
	assert.Equal(t, "com.example.Employee{Empno:int,Ename:utf,Job:utf,Mgr:int,Hired:utf,Sal:int,Comm:int,Dept:int}", stored.String())

	_, err = seqfile.Open[int64, string](fixture.Path("seq/none.seq"), seqfile.ReaderOptions{})
	require.ErrorContains(t, err, "keys: the data has IntWritable, and the Go type has LongWritable")
}

type (
	span    struct{ From, To int32 }
	swapped struct{ To, From int32 }
)

func (span) JavaClass() string    { return "x.Span" }
func (swapped) JavaClass() string { return "x.Span" }

func TestAStructWithSwappedFieldsIsRefused(t *testing.T) {
	const says = "the data has x.Span{From:int,To:int}, and the Go type has x.Span{To:int,From:int}"
	path := t.TempDir() + "/f"
	require.NoError(t, seqfile.WriteFile(path, maps.All(map[int32]span{1: {2, 3}}), seqfile.WriterOptions{}))
	_, err := seqfile.Open[int32, swapped](path, seqfile.ReaderOptions{})
	require.ErrorContains(t, err, says)
	require.ErrorContains(t, seqfile.AppendFile(path, maps.All(map[int32]swapped{}), seqfile.WriterOptions{}), says)
}

func TestARecordThatTheGoTypeCannotHoldEndsReading(t *testing.T) {
	for says, pair := range map[string]map[int32]int32{"a key": {-1: 1}, "a value": {1: -1}} {
		path := t.TempDir() + "/f"
		require.NoError(t, seqfile.WriteFile(path, maps.All(pair), seqfile.WriterOptions{}))
		r, err := seqfile.Open[uint32, uint32](path, seqfile.ReaderOptions{})
		require.NoError(t, err)
		assert.Empty(t, maps.Collect(r.All()))
		require.ErrorContains(t, r.Close(), says)
	}
}

func TestACopyOfACutFileIsNotCommitted(t *testing.T) {
	dir := t.TempDir()
	r, err := seqfile.Open[int32, string](fixture.Write(t, dir, "cut", fixture.Read(t, "seq/none.seq")[:200]), seqfile.ReaderOptions{})
	require.NoError(t, err)
	require.ErrorIs(t, seqfile.WriteFileFrom(dir+"/copy", r.All(), r.Err, seqfile.WriterOptions{}), seqfile.ErrCut)
	require.ErrorIs(t, r.Close(), seqfile.ErrCut)
	assert.Equal(t, []string{"cut"}, fixture.Entries(t, dir))
}

func TestCollectedBytesStayAsTheyWere(t *testing.T) {
	want := map[int32][]byte{}
	for i := range int32(100_000) {
		want[i] = fmt.Append(nil, i)
	}
	path := t.TempDir() + "/f"
	require.NoError(t, seqfile.WriteFile(path, maps.All(want), seqfile.WriterOptions{Compression: seqfile.None}))
	r, err := seqfile.Open[int32, []byte](path, seqfile.ReaderOptions{})
	require.NoError(t, err)
	assert.True(t, maps.EqualFunc(want, maps.Collect(r.All()), bytes.Equal))
	require.NoError(t, r.Close())
}

func TestTypedViews(t *testing.T) {
	r, err := seqfile.Open[int32, writable.Text](fixture.Path("seq/none.seq"), seqfile.ReaderOptions{})
	require.NoError(t, err)
	var listing []byte
	for key, value := range r.All() {
		listing = fmt.Appendf(listing, "%d\t%s\n", key, value)
	}
	require.NoError(t, errors.Join(r.Err(), r.Close()))
	assert.Equal(t, string(fixture.Read(t, "seq/records.txt")), string(listing))
}

func Example() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "highs.seq")

	highs := map[int32]string{1976: "35.9"}
	if err := seqfile.WriteFile(path, maps.All(highs), seqfile.WriterOptions{Codec: codec.Snappy}); err != nil {
		panic(err)
	}

	r, err := seqfile.Open[int32, string](path, seqfile.ReaderOptions{})
	if err != nil {
		panic(err)
	}
	defer r.Close()
	for year, high := range r.All() {
		fmt.Println(year, high)
	}
	fmt.Println(r.Err())
	// Output:
	// 1976 35.9
	// <nil>
}

func ExampleRawReader() {
	file, _ := os.Open("../testdata/types/employee.seq")
	defer file.Close()
	r, err := seqfile.NewRawReader(file, seqfile.ReaderOptions{})
	if err != nil {
		panic(err)
	}
	defer r.Close()
	for r.Next() {
		fmt.Println(r.Header().ValueClass, len(r.Value()), "bytes")
	}
	fmt.Println(r.Err())
	// Output:
	// com.example.Employee 51 bytes
	// com.example.Employee 44 bytes
	// <nil>
}

func TestAWriterTakesNoMemoryForABlockThatNeverComes(t *testing.T) {
	value := make([]byte, 2_000_000)
	w, err := seqfile.NewRawWriter(io.Discard, custom, custom, seqfile.WriterOptions{Codec: codec.Snappy, Concurrency: 2})
	require.NoError(t, err)
	var before, after runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&before)
	require.NoError(t, w.Write(nil, value))
	require.NoError(t, w.Flush())
	runtime.GC()
	runtime.ReadMemStats(&after)
	assert.Less(t, int(after.HeapAlloc)-int(before.HeapAlloc), 2*len(value))
	require.NoError(t, w.Close())
	runtime.KeepAlive(value)
}
