package seqfile_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/writable"
)

// drain returns a reader's records in hex, one for each line.
func drain(r *seqfile.RawReader, err error) (lines []string, _ error) {
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for r.Next() {
		lines = append(lines, fmt.Sprintf("%x\t%x\n", r.Key(), r.Value()))
	}
	return lines, r.Err()
}

func read(data []byte) ([]string, error) {
	return drain(seqfile.NewRawReader(bytes.NewReader(data), seqfile.ReaderOptions{Concurrency: 1}))
}

func fixtureRecords(t testing.TB) []string {
	return slices.Collect(strings.Lines(string(fixture.Read(t, "seq/records.hex"))))
}

func smallFixtures(t testing.TB) []string {
	return slices.DeleteFunc(fixture.Glob(t, "seq/*.seq"), func(name string) bool { return strings.Contains(name, "large") })
}

func TestHadoopsFiles(t *testing.T) {
	for _, name := range smallFixtures(t) {
		for _, concurrency := range []int{1, 3} {
			src := iotest.DataErrReader(iotest.OneByteReader(bytes.NewReader(fixture.Read(t, name))))
			got, err := drain(seqfile.NewRawReader(src, seqfile.ReaderOptions{Concurrency: concurrency}))
			require.NoError(t, err, name)
			assert.Equal(t, fixtureRecords(t), got, name)
		}
	}
}

// The bzip2 file has randomised blocks, and the others have blocks of several chunks.
func TestLargeRepetitiveValues(t *testing.T) {
	for _, name := range fixture.Glob(t, "seq/large-*.seq") {
		r, err := seqfile.Open[writable.Null, string](fixture.Path(name), seqfile.ReaderOptions{})
		require.NoError(t, err)
		var values []string
		for _, value := range r.All() {
			values = append(values, value)
		}
		require.NoError(t, errors.Join(r.Err(), r.Close()))
		assert.True(t, slices.Equal([]string{strings.Repeat("0123456789", 30_000)}, values), name)
	}
}

func TestHeader(t *testing.T) {
	h, err := seqfile.ReadHeader(bytes.NewReader(fixture.Read(t, "seq/block-lz4.seq")))
	require.NoError(t, err)
	assert.Equal(t, seqfile.Header{
		Version: 6, KeyClass: "org.apache.hadoop.io.IntWritable", ValueClass: "org.apache.hadoop.io.Text", Compression: seqfile.Block,
		CodecClass: "org.apache.hadoop.io.compress.Lz4Codec", Metadata: map[string]string{"Empty": "", "source": "测试"}, Sync: h.Sync,
	}, h)

	const rest = "\x00\x00\x00\x00\x00\x000123456789abcdef"
	for data, says := range map[string]string{
		"hello, world": "not a SequenceFile",
		"SEQ\x07":      "version 7",
		"SEQ\x06\x12x.RCFile$KeyBuffer\x01y" + rest:   "RCFile",
		"SEQ\x06\x8c\x7f\xff\xff\xff":                 "class name",
		"SEQ\x06\x01x\x01y\x00\x00\x7f\xff\xff\xff":   "metadata is over",
		"SEQ\x06\x01x\x01y\x00\x01" + rest[2:]:        "blocks but no compression",
		"SEQ\x06\x01x\x01y\x01\x00\x03a.Z" + rest[2:]: `unknown codec "a.Z"`,
	} {
		_, err := read([]byte(data))
		require.ErrorContains(t, err, says)
	}
}

func TestSplitsAgreeWithHadoop(t *testing.T) {
	for _, table := range fixture.Glob(t, "seq/*.splits.tsv") {
		data := fixture.Read(t, strings.Replace(table, ".splits.tsv", ".seq", 1))
		for _, row := range fixture.Rows(t, fixture.Read(t, table)) {
			cut, o := int64(fixture.Int(t, row[0])), seqfile.ReaderOptions{Concurrency: 1}
			before, err := drain(seqfile.NewSplitReader(bytes.NewReader(data), 0, cut, o))
			require.NoError(t, err)
			after, err := drain(seqfile.NewSplitReader(bytes.NewReader(data), cut, int64(len(data)), o))
			require.NoError(t, err)
			require.Len(t, before, fixture.Int(t, row[1]), "%s cut at %d", table, cut)
			require.Equal(t, fixtureRecords(t), append(before, after...))
		}
	}
}

// wholeEnds walks the framing on its own, and returns the offsets at which a file looks whole.
func wholeEnds(t *testing.T, data []byte) (ends map[int]bool, headerEnd int) {
	h, err := seqfile.ReadHeader(bytes.NewReader(data))
	require.NoError(t, err)
	headerEnd = bytes.Index(data, h.Sync[:]) + 16
	if h.Version == 1 {
		headerEnd = 4 + 2 + len(h.KeyClass) + 2 + len(h.ValueClass)
	}
	ends = map[int]bool{}
	for at := headerEnd; at < len(data); {
		ends[at] = true
		switch {
		case h.Compression == seqfile.Block:
			_, size := writable.ReadVLong(data[at+20:])
			at += 20 + size
			for range 4 {
				length, size := writable.ReadVLong(data[at:])
				at += size + int(length)
			}
		case data[at] == 0xff:
			at += 20
		default:
			at += 8 + int(data[at+2])<<8 + int(data[at+3])
		}
	}
	return ends, headerEnd
}

func TestEveryCutAndFlip(t *testing.T) {
	want := fixtureRecords(t)
	for _, name := range smallFixtures(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			data, random := fixture.Read(t, name), rand.New(rand.NewPCG(7, 7))
			ends, headerEnd := wholeEnds(t, data)
			h, _ := seqfile.ReadHeader(bytes.NewReader(data))
			c, _ := codec.Lookup(h.CodecClass)
			for at := range data {
				got, err := read(data[:at])
				require.True(t, slices.Equal(want[:len(got)], got), "a cut at %d gave a wrong record", at)
				if !ends[at] {
					var corrupt *seqfile.CorruptError
					require.ErrorAs(t, err, &corrupt, "a cut at %d", at)
					require.ErrorIs(t, err, seqfile.ErrCut)
					require.True(t, at < headerEnd || ends[int(corrupt.Offset)], "a cut at %d is reported at %d", at, corrupt.Offset)
				}

				flipped := bytes.Clone(data)
				flipped[at] ^= byte(1 + random.IntN(255))
				got, err = read(flipped)
				require.True(t, err != nil || len(got) == len(want), "a flip at %d lost records silently", at)
				for i := 0; c != nil && c.Checksummed() && at >= headerEnd && i < len(got); i++ {
					keyDigits := map[seqfile.Compression]int{seqfile.Record: 8}[h.Compression] // no checksum covers these
					require.Equal(t, want[i][keyDigits:], got[i][keyDigits:], "a flip at %d passed the checksum", at)
				}
			}
		})
	}
}

func TestOffsetsLeadBackToTheirRecords(t *testing.T) {
	for _, name := range []string{"none", "record-zlib", "block-lz4"} {
		data := fixture.Read(t, "seq/"+name+".seq")
		ends, _ := wholeEnds(t, data)
		r, err := seqfile.NewRawReader(bytes.NewReader(data), seqfile.ReaderOptions{})
		require.NoError(t, err)
		for left, last := 24, int64(0); r.Next(); left, last = left-1, r.Offset() {
			require.True(t, ends[int(r.Offset())])
			again, err := seqfile.NewRawReaderAt(bytes.NewReader(data), r.Offset(), seqfile.ReaderOptions{})
			require.NoError(t, err)
			rest, err := drain(again, nil)
			require.NoError(t, err)
			require.True(t, len(rest) == left || name == "block-lz4" && r.Offset() == last, "%s at %d", name, r.Offset())
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	plain := fixture.Read(t, "seq/none.seq")
	for says, tail := range map[string]string{
		"another SequenceFile starts here": string(plain),
		"lengths are impossible":           string(make([]byte, 64)),
		"over the size limit":              "\x7f\x00\x00\x00\x00\x00\x00\x04",
		"cut short":                        "\x10\x00\x00\x00\x00\x00\x00\x04",
		"a value does not fit Text":        "\x00\x00\x00\x06\x00\x00\x00\x04keys\x05v",
	} {
		got, err := read(append(bytes.Clone(plain), tail...))
		assert.Len(t, got, 24)
		require.ErrorContains(t, err, fmt.Sprintf("offset %d: ", len(plain)))
		require.ErrorContains(t, err, says)
	}
}

func TestTwoSyncsInARowLoseNothing(t *testing.T) {
	data := fixture.Read(t, "seq/none.seq")
	h, _ := seqfile.ReadHeader(bytes.NewReader(data))
	sync := append([]byte("\xff\xff\xff\xff"), h.Sync[:]...)
	got, err := read(append(bytes.ReplaceAll(data, sync, slices.Concat(sync, sync)), sync...))
	require.NoError(t, err)
	assert.Equal(t, fixtureRecords(t), got)
}

func TestAFailedReadIsNotDamage(t *testing.T) {
	broken := errors.New("disk on fire")
	for _, name := range []string{"seq/none.seq", "seq/block-zlib.seq"} {
		data := fixture.Read(t, name)
		for at := range len(data) + 1 {
			_, err := drain(seqfile.NewRawReader(io.MultiReader(bytes.NewReader(data[:at]), iotest.ErrReader(broken)), seqfile.ReaderOptions{}))
			require.Equal(t, broken, err, "at %d", at)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range append(smallFixtures(f), fixture.Glob(f, "types/*.seq")...) {
		f.Add(fixture.Read(f, name), uint16(200))
	}
	f.Fuzz(func(t *testing.T, data []byte, cut uint16) {
		o := seqfile.ReaderOptions{MaxRecordBytes: 1 << 16, Concurrency: 2}
		whole, err := drain(seqfile.NewRawReader(bytes.NewReader(data), o))
		_, _ = drain(seqfile.NewSplitReader(bytes.NewReader(data), int64(cut), int64(len(data)), o))
		if salvager, headerErr := seqfile.NewSalvager(bytes.NewReader(data), o); headerErr == nil {
			kept := 0
			losses, runErr := salvager.Run(nil, func(_, _ []byte) error { kept++; return nil })
			require.NoError(t, runErr)
			require.True(t, err != nil || len(losses) > 0 || kept == len(whole))
		}
	})
}

func TestZerosAreNotRecords(t *testing.T) {
	file := func(sizes ...int) []byte {
		var records [][2][]byte
		for _, size := range sizes {
			records = append(records, [2][]byte{nil, bytes.Repeat([]byte{7}, size)})
		}
		return write(t, seqfile.WriterOptions{Compression: seqfile.None}, writable.NullType, custom, records)
	}
	for _, damaged := range [][]byte{
		append(file(8, 8, 8), make([]byte, 4096)...),
		append(file(8, 8, 8), make([]byte, 64)...),
		file(slices.Concat([]int{8, 8, 8}, make([]int, 64), []int{8})...),
	} {
		got, err := read(damaged)
		require.ErrorIs(t, err, causes.ErrZeros)
		assert.Len(t, got, 3)
		_, err = drain(seqfile.NewRawReader(bytes.NewReader(damaged), seqfile.ReaderOptions{Unchecked: true}))
		require.NoError(t, err)
	}
	for _, sizes := range [][]int{make([]int, 5), make([]int, 30_000), {0, 8, 0, 0, 8, 0}} {
		got, err := read(file(sizes...))
		require.NoError(t, err)
		assert.Len(t, got, len(sizes))
	}
}

// blockOf returns a zlib file with one block, whose last record alone has a value.
func blockOf(t *testing.T, count int, last []byte) []byte {
	file := write(t, seqfile.WriterOptions{}, writable.NullType, custom, nil)
	file = slices.Concat(file, []byte{0xff, 0xff, 0xff, 0xff}, file[len(file)-16:])
	file = writable.AppendVLong(file, int64(count))
	for _, section := range [][]byte{make([]byte, count), nil, writable.AppendVLong(make([]byte, count-1), int64(len(last))), last} {
		stored, err := codec.Zlib.Encode(nil, section)
		require.NoError(t, err)
		file = append(writable.AppendVLong(file, int64(len(stored))), stored...)
	}
	return file
}

func TestABlockOfManyRecordsTakesLittleMemory(t *testing.T) {
	const count = 8_000_000
	file := blockOf(t, count, []byte("last"))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r, err := seqfile.NewRawReader(bytes.NewReader(file), seqfile.ReaderOptions{Concurrency: 1})
	require.NoError(t, err)
	got := 0
	for b := r.NextBatch(); b != nil; b = r.NextBatch() {
		got += b.Len()
	}
	require.NoError(t, r.Err())
	assert.Equal(t, count, got)
	runtime.GC()
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(8*count), "less than the ends alone would take")
}

func TestABlockOfManyRecordsIsReadCopiedAndSalvagedWhole(t *testing.T) {
	const count = 600_000
	for _, last := range []string{"short", strings.Repeat("long", 10_000)} {
		file := blockOf(t, count, []byte(last))
		r, err := seqfile.NewRawReader(bytes.NewReader(file), seqfile.ReaderOptions{})
		require.NoError(t, err)
		var copied bytes.Buffer
		w, err := seqfile.NewRawWriter(&copied, writable.NullType, custom, seqfile.WriterOptions{})
		require.NoError(t, err)
		written, err := w.CopyFrom(r)
		require.NoError(t, errors.Join(err, w.Close()))
		assert.EqualValues(t, count, written)

		kept, _ := salvage(t, copied.Bytes())
		require.Len(t, kept, count)
		assert.Equal(t, fmt.Sprintf("\t%x\n", last), kept[count-1])
	}
}

func TestBatchesHoldWhatNextHandsOut(t *testing.T) {
	for _, name := range smallFixtures(t) {
		open := func() *seqfile.RawReader {
			r, err := seqfile.NewRawReader(bytes.NewReader(fixture.Read(t, name)), seqfile.ReaderOptions{})
			require.NoError(t, err)
			require.True(t, r.Next())
			return r
		}
		one, many := open(), open()
		var copied seqfile.Batch
		for b := many.NextBatch(); b != nil; b = many.NextBatch() {
			copied.Copy(b)
			for i := range copied.Len() {
				require.True(t, one.Next())
				key, value := copied.Record(i)
				assert.Equal(t, []any{one.Key(), one.Value(), one.Offset()}, []any{key, value, copied.Offset(i)}, name)
			}
		}
		assert.False(t, one.Next())
	}
}

func TestAFlushedRecordIsHandedOutAtOnce(t *testing.T) {
	for _, form := range forms {
		src, dst := io.Pipe()
		seen := make(chan struct{})
		go func() {
			w, _ := seqfile.NewRawWriter(dst, writable.IntType, writable.NullType, seqfile.WriterOptions{Compression: form, Codec: codec.Snappy})
			for i := range byte(3) {
				_, _ = w.Write([]byte{0, 0, 0, i}, nil), w.Flush()
				<-seen
			}
			_ = dst.Close()
		}()
		r, err := seqfile.NewRawReader(src, seqfile.ReaderOptions{Concurrency: 4})
		require.NoError(t, err)
		for i := range byte(3) {
			require.True(t, r.Next())
			assert.Equal(t, []byte{0, 0, 0, i}, r.Key())
			seen <- struct{}{}
		}
		assert.False(t, r.Next())
		require.NoError(t, r.Close())
	}
}
