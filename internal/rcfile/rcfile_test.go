package rcfile_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/internal/rcfile"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/vfs/vfstest"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/datum"
)

type cellSink struct {
	datum.Discard
	cells []string
}

func (s *cellSink) Bytes(_ *datum.Shape, cell []byte) { s.cells = append(s.cells, string(cell)) }

var whole = records.Split{Last: true}

// read returns each row as its cells, with Hive's separator between them.
func read(t *testing.T, file []byte, split records.Split, o records.ReadOptions) (rows []string, _ error) {
	t.Helper()
	var store vfstest.Memory
	split.Path, o.Format = "000000_0", rcfile.Format{}
	store.Put(split.Path, file)
	r, err := records.OpenSplit(t.Context(), &store, split, o)
	if err != nil {
		return nil, err
	}
	for len(rows) < 1<<20 && r.Next() {
		var row cellSink
		require.NoError(t, r.Schema().Value.Decode(r.Value(), &row))
		rows = append(rows, strings.Join(row.cells, "\x01"))
	}
	return rows, r.Close()
}

func TestTextCellsAreThoseThatHiveWasGiven(t *testing.T) {
	want := strings.Split(strings.TrimSuffix(string(fixture.Read(t, "rcfile/rows.txt")), "\n"), "\n")
	for _, name := range fixture.Glob(t, "rcfile/text-*.rc") {
		rows, err := read(t, fixture.Read(t, name), whole, records.ReadOptions{})
		require.NoError(t, err, name)
		assert.Equal(t, want, rows, name)
	}
}

func TestSplitsGiveEachRowOnce(t *testing.T) {
	file := fixture.Read(t, "rcfile/text-none-new.rc")
	ids := records.ReadOptions{ValueColumns: []string{"c1"}}
	var want []string
	for i := range 60 {
		want = append(want, fmt.Sprint(i))
	}
	firstSizes := map[int]bool{}
	sync := file[bytes.LastIndex(file, []byte("\xff\xff\xff\xff")):][:20]
	for cut := range len(file) {
		isNearSync := bytes.Contains(file[max(cut-24, 0):min(cut+24, len(file))], sync[4:])
		if !isNearSync && cut%500 != 0 {
			continue
		}
		first, err := read(t, file, records.Split{End: int64(cut)}, ids)
		require.NoError(t, err)
		second, err := read(t, file, records.Split{Start: int64(cut), Last: true}, ids)
		require.NoError(t, err)
		require.Equal(t, want, append(first, second...), "cut at %d", cut)
		firstSizes[len(first)] = true
	}
	assert.Equal(t, map[int]bool{0: true, 25: true, 50: true, 60: true}, firstSizes)
}

func TestACutIsAnErrorUnlessItIsBetweenGroups(t *testing.T) {
	for _, name := range []string{"rcfile/binary-default-new.rc", "rcfile/text-gzip-old.rc"} {
		file := fixture.Read(t, name)
		var unnoticed []int
		for size := 1; size < len(file); size++ {
			rows, err := read(t, file[:size], whole, records.ReadOptions{ValueColumns: []string{"c1"}})
			if err == nil {
				unnoticed = append(unnoticed, len(rows))
				continue
			}
			corrupt, isCorrupt := errors.AsType[*seqfile.CorruptError](err)
			require.True(t, isCorrupt, "%d: %v", size, err)
			require.ErrorIs(t, err, seqfile.ErrCut)
			require.LessOrEqual(t, corrupt.Offset, int64(size))
		}
		assert.Equal(t, []int{0, 25, 50}, unnoticed, name)
	}
}

// A storedColumn has the lengths of its cells, as a key holds them.
type storedColumn struct {
	data    string
	lengths []int64
}

// build makes a file of one group.
func build(t *testing.T, c *codec.Codec, rows int64, columns ...storedColumn) []byte {
	t.Helper()
	text := func(s string) string { return string(writable.AppendVLong(nil, int64(len(s)))) + s }
	compress := func(plain []byte) []byte {
		stored, err := c.Encode(nil, plain)
		require.NoError(t, err)
		return stored
	}
	key, data := writable.AppendVLong(nil, rows), []byte{}
	for _, column := range columns {
		var lengths []byte
		for _, n := range column.lengths {
			lengths = writable.AppendVLong(lengths, n)
		}
		stored := compress([]byte(column.data))
		key = writable.AppendVLong(writable.AppendVLong(key, int64(len(stored))), int64(len(column.data)))
		key, data = append(key, text(string(lengths))...), append(data, stored...)
	}
	file := []byte("RCF\x01\x01" + text(c.Class()) + "\x00\x00\x00\x01" + text("hive.io.rcfile.column.number") + text(fmt.Sprint(len(columns))) + "0123456789abcdef")
	for _, size := range []int{len(key) + len(data), len(key), len(compress(key))} {
		file = binary.BigEndian.AppendUint32(file, uint32(size))
	}
	return slices.Concat(file, compress(key), data)
}

func TestEveryCodecIsRead(t *testing.T) {
	for _, c := range []*codec.Codec{codec.Zlib, codec.Deflate, codec.Gzip, codec.Bzip2, codec.Zstd, codec.Snappy, codec.LZ4} {
		file := build(t, c, 3, storedColumn{"abcde", []int64{2, ^1, 1}}, storedColumn{"", []int64{0, ^2}})
		rows, err := read(t, file, whole, records.ReadOptions{})
		require.NoError(t, err, c.Name())
		assert.Equal(t, []string{"ab\x01", "cd\x01", "e\x01"}, rows, c.Name())
	}
}

func TestAGroupThatInflatesIsCutIntoBatches(t *testing.T) {
	const pairs = 100_000
	file := build(t, codec.Zlib, 2*pairs, storedColumn{strings.Repeat("ab", pairs), []int64{1, ^(2*pairs - 1)}})
	rows, err := read(t, file, whole, records.ReadOptions{})
	require.NoError(t, err)
	assert.True(t, slices.Equal(slices.Repeat([]string{"a", "b"}, pairs), rows))

	_, err = read(t, file, whole, records.ReadOptions{MaxRecordBytes: pairs})
	assert.ErrorIs(t, err, codec.ErrTooLarge)
}

func TestLengthsMustCutAllOfAColumn(t *testing.T) {
	for _, lengths := range [][]int64{{}, {4}, {2, 1}, {2, 3}, {^2}, {2, ^0, 2}, {2, 2, 0}, {2, ^(1 << 62)}, {1 << 62, ^1}} {
		rows, err := read(t, build(t, codec.Zlib, 2, storedColumn{"abcd", lengths}), whole, records.ReadOptions{})
		assert.ErrorIs(t, err, rcfile.ErrDamaged, lengths)
		assert.Empty(t, rows)
	}
}

func TestStatedSizesMustBeTrue(t *testing.T) {
	const header = "RCF\x01\x00" + "\x00\x00\x00\x01\x1chive.io.rcfile.column.number\x011" + "0123456789abcdef"
	const sound = "00000006 00000005 00000005 01 01010101 61"
	readGroup := func(group string) ([]string, error) {
		return read(t, append([]byte(header), fixture.Hex(t, group)...), whole, records.ReadOptions{MaxRecordBytes: 1000})
	}
	rows, err := readGroup(sound)
	require.NoError(t, err)
	require.Equal(t, []string{"a"}, rows)
	for name, c := range map[string]struct {
		group string
		want  error
	}{
		"no key":            {"00000006 00000000 00000000", rcfile.ErrDamaged},
		"key over all":      {"00000004 00000005 00000005 01 01010101", rcfile.ErrDamaged},
		"two key sizes":     {"00000007 00000006 00000005 01 01010101 61", rcfile.ErrDamaged},
		"negative rows":     {"00000006 00000005 00000005 ff 01010101 61", rcfile.ErrDamaged},
		"negative column":   {"00000006 00000005 00000005 01 ff010101 61", rcfile.ErrDamaged},
		"long column":       {"00000006 00000005 00000005 01 7f010101 61", rcfile.ErrDamaged},
		"long lengths":      {"00000006 00000005 00000005 01 01017f01 61", rcfile.ErrDamaged},
		"spare data":        {"00000007 00000005 00000005 01 01010101 6162", rcfile.ErrDamaged},
		"spare key":         {"00000007 00000006 00000006 01 01010101 00 61", rcfile.ErrDamaged},
		"another sync mark": {"ffffffff" + strings.Repeat("00", 16) + sound, rcfile.ErrDamaged},
		"over the limit":    {"000003e9 00000005 00000005", codec.ErrTooLarge},
	} {
		rows, err := readGroup(c.group)
		assert.ErrorIs(t, err, c.want, name)
		assert.NotErrorIs(t, err, seqfile.ErrCut, name)
		assert.Empty(t, rows, name)
	}
}

func TestAKeyMustInflateToItsSize(t *testing.T) {
	for _, change := range []uint32{1, math.MaxUint32} { // one more, and one less
		file := build(t, codec.Zlib, 1, storedColumn{"a", []int64{1}})
		_, sizes, _ := bytes.Cut(file, []byte("0123456789abcdef"))
		for _, size := range [][]byte{sizes, sizes[4:]} {
			binary.BigEndian.PutUint32(size, binary.BigEndian.Uint32(size)+change)
		}
		_, err := read(t, file, whole, records.ReadOptions{})
		assert.ErrorIs(t, err, rcfile.ErrDamaged)
		assert.NotErrorIs(t, err, codec.ErrTooLarge)
	}
}

func TestAHeaderMustHaveColumns(t *testing.T) {
	_, err := read(t, build(t, codec.Zlib, 1), whole, records.ReadOptions{})
	assert.ErrorContains(t, err, `number of columns is "0"`)
}

func TestOnlyPickedColumnsAreDecompressed(t *testing.T) {
	file := build(t, codec.Zlib, 1, storedColumn{"a", []int64{1}}, storedColumn{"b", []int64{1}})
	file[len(file)-1]++ // the second column's checksum
	rows, err := read(t, file, whole, records.ReadOptions{ValueColumns: []string{"c1"}})
	require.NoError(t, err)
	assert.Equal(t, []string{"a"}, rows)
	_, err = read(t, file, whole, records.ReadOptions{})
	assert.ErrorIs(t, err, rcfile.ErrDamaged)
}

func TestEachFormatNamesTheOther(t *testing.T) {
	for _, name := range fixture.Glob(t, "rcfile/text-*.rc") {
		var store vfstest.Memory
		store.Put("000000_0", fixture.Read(t, name))
		_, err := records.Open(&store, "000000_0", records.ReadOptions{})
		assert.ErrorIs(t, err, causes.ErrRCFile, name)
	}
	_, err := read(t, fixture.Read(t, "seq/none.seq"), whole, records.ReadOptions{})
	assert.ErrorContains(t, err, "not an RCFile")
}

func FuzzRead(f *testing.F) {
	for _, name := range fixture.Glob(f, "rcfile/*.rc") {
		f.Add(fixture.Read(f, name))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		o := records.ReadOptions{MaxRecordBytes: 1 << 20}
		all, err := read(t, file, whole, o)
		if err != nil || len(all) == 1<<20 {
			return
		}
		first, err := read(t, file, records.Split{End: int64(len(file) / 2)}, o)
		require.NoError(t, err)
		assert.True(t, slices.Equal(all[:len(first)], first))
	})
}
