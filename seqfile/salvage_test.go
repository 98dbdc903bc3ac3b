package seqfile_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/internal/seqmark"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/writable"
)

func salvage(t *testing.T, data []byte, known ...seqfile.Loss) (kept []string, losses []seqfile.Loss) {
	s, err := seqfile.NewSalvager(bytes.NewReader(data), seqfile.ReaderOptions{})
	require.NoError(t, err)
	losses, err = s.Run(known, func(key, value []byte) error {
		kept = append(kept, fmt.Sprintf("%x\t%x\n", key, value))
		return nil
	})
	require.NoError(t, err)
	return kept, losses
}

func TestSalvageAfterAHole(t *testing.T) {
	records, random := numbered(12_000), rand.New(rand.NewPCG(9, 9))
	want := inHex(records)
	for _, o := range []seqfile.WriterOptions{
		{BlockBytes: 2000}, {BlockBytes: 2000, Codec: codec.Snappy}, {Compression: seqfile.None}, {Compression: seqfile.Record, Codec: codec.LZ4},
	} {
		for _, key := range []*writable.Type{writable.IntType, custom} {
			whole := write(t, o, key, map[bool]*writable.Type{true: custom, false: writable.TextType}[key == custom], records)
			for try := range 4 {
				data, at := bytes.Clone(whole), 200+random.IntN(len(whole)-5000)
				for i := range 4096 {
					data[at+i] = byte(random.IntN(1 + try%2*255))
				}
				kept, losses := salvage(t, data)
				require.Len(t, losses, 1, "%v at %d", o.Compression, at)
				assert.True(t, losses[0].Start <= int64(at) && losses[0].End >= int64(at+4096), "%v covers %d", losses[0], at)
				gap := 0
				for gap < len(kept) && kept[gap] == want[gap] {
					gap++
				}
				require.True(t, slices.Equal(want[len(want)-len(kept)+gap:], kept[gap:]), "only true records, %v at %d", o.Compression, at)
				if undamaged := len(want) * (len(data) - 4096) / len(data); o.Compression == seqfile.Block {
					assert.GreaterOrEqual(t, len(kept), undamaged*98/100)
				}
			}
		}
	}
}

func TestSalvageKeepsWhatPrecedesACut(t *testing.T) {
	for _, name := range []string{"none", "record-snappy", "block-lz4", "block-zlib", "version-1"} {
		data := fixture.Read(t, "seq/"+name+".seq")
		for cut := 200; cut <= len(data); cut++ {
			want, err := read(data[:cut])
			kept, losses := salvage(t, data[:cut])
			require.Equal(t, want, kept, "%s cut at %d", name, cut)
			require.Equal(t, err != nil, len(losses) == 1 && losses[0].End == int64(cut))
		}
	}
}

func TestSalvageUntanglesJoinedFiles(t *testing.T) {
	want, plain, blocks := fixtureRecords(t), fixture.Read(t, "seq/none.seq"), fixture.Read(t, "seq/block-snappy.seq")
	kept, losses := salvage(t, slices.Concat(plain, blocks, fixture.Read(t, "seq/version-3.seq"), plain))
	assert.Equal(t, slices.Repeat(want, 4), kept)
	assert.Empty(t, losses)

	kept, losses = salvage(t, slices.Concat(plain[:len(plain)-5], blocks))
	assert.Equal(t, slices.Concat(want[:23], want), kept)
	assert.Len(t, losses, 1)

	other := fixture.Read(t, "types/map.seq")
	kept, losses = salvage(t, slices.Concat(plain, other, blocks))
	assert.Equal(t, slices.Repeat(want, 2), kept)
	require.Len(t, losses, 1)
	assert.Equal(t, [2]int64{int64(len(plain)), int64(len(plain) + len(other))}, [2]int64{losses[0].Start, losses[0].End})
	require.ErrorContains(t, losses[0].Err, "other classes")
}

func TestSalvageEntersAJoinedFileThatCannotBeAValue(t *testing.T) {
	records := [][2][]byte{{{1}, {0, 0, 0, 2}}, {{3}, {0, 0, 0, 4}}}
	file := func(value *writable.Type, marker string) []byte {
		return write(t, seqfile.WriterOptions{Compression: seqfile.None, Sync: seqmark.SyncFrom(marker)}, custom, value, records)
	}
	damage := bytes.Repeat([]byte{0x80}, 30)
	for name, data := range map[string][]byte{
		"the values are numbers": slices.Concat(file(writable.IntType, "a"), damage, file(writable.IntType, "b")),
		"the marker is the same": slices.Concat(file(custom, "a"), damage, file(custom, "a")),
	} {
		kept, _ := salvage(t, data)
		assert.Equal(t, inHex(slices.Concat(records[:1], records)), kept, name)
	}
}

func TestSalvageLeavesAnEmbeddedFileInItsValue(t *testing.T) {
	o := seqfile.WriterOptions{Compression: seqfile.None}
	record := func(name string, content []byte) [2][]byte {
		return [2][]byte{append([]byte{byte(len(name))}, name...), append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), content...)}
	}
	for _, value := range []*writable.Type{writable.BytesType, custom} {
		inner := write(t, o, writable.TextType, value, [][2][]byte{record("inner", []byte("x"))})
		records := [][2][]byte{record("hit", nil), record("b.seq", inner), record("filler", bytes.Repeat([]byte("x"), 110_000)), record("after", []byte("y"))}
		data := write(t, o, writable.TextType, value, records)
		data[bytes.Index(data, []byte("\x03hit"))-8] = 0x80
		kept, _ := salvage(t, data)
		assert.Equal(t, inHex(records[3:]), kept)
		if value == writable.BytesType {
			cut, _, _ := bytes.Cut(data, []byte("filler"))
			kept, _ = salvage(t, cut)
			assert.Empty(t, kept, "with no later sync mark")
		}
	}
}

func TestSalvageDropsWhatIsKnownToBeBad(t *testing.T) {
	data := fixture.Read(t, "seq/none.seq")
	at := int64(bytes.Index(data, []byte("value 1 ")))
	kept, losses := salvage(t, data, seqfile.Loss{Start: at, End: at + 1, Err: errors.New("bad checksum")})
	require.Len(t, losses, 1)
	assert.Contains(t, kept, fixtureRecords(t)[0])
	assert.NotContains(t, kept, fixtureRecords(t)[1])
	assert.Contains(t, kept, fixtureRecords(t)[23])
}

func TestSalvageNeverEntersAFileThatMayBeAValue(t *testing.T) {
	noise := rand.NewChaCha8([32]byte{1})
	random := func(size int) []byte {
		b := make([]byte, size)
		_, _ = noise.Read(b)
		return b
	}
	for _, value := range []*writable.Type{writable.BytesType, writable.TextType, custom} {
		record := func(content []byte) [2][]byte {
			switch value {
			case writable.BytesType:
				content = append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), content...)
			case writable.TextType:
				content = append(writable.AppendVLong(nil, int64(len(content))), content...)
			}
			return [2][]byte{[]byte("\x01k"), content}
		}
		for _, o := range []seqfile.WriterOptions{{}, {Codec: codec.Snappy}, {Compression: seqfile.Record}, {Compression: seqfile.None}} {
			inner := write(t, o, writable.TextType, value, [][2][]byte{record(random(9000)), record(random(9000))})
			records := [][2][]byte{record(random(20_000)), record(inner), record(random(9000))}
			outer := write(t, o, writable.TextType, value, records)
			for _, missing := range []int{5000, 12_000} {
				kept, losses := salvage(t, outer[:len(outer)-missing])
				assert.Subset(t, inHex(records), kept, "%s, %v", value, o.Compression)
				assert.NotEmpty(t, losses)
			}
		}
	}
}

func TestSalvageDropsZerosInsideCompressedData(t *testing.T) {
	values := make([]byte, 20_000)
	_, _ = rand.NewChaCha8([32]byte{2}).Read(values)
	records := [][2][]byte{{nil, values}, {nil, make([]byte, 300_000)}}
	for _, c := range []*codec.Codec{codec.Snappy, codec.LZ4} {
		data := write(t, seqfile.WriterOptions{Codec: c, BlockBytes: 1}, writable.NullType, custom, records)
		clear(data[5000:][:512])
		_, err := read(data)
		require.NoError(t, err, "decoding does not show the hole")
		kept, losses := salvage(t, data)
		assert.Equal(t, inHex(records[1:]), kept, "true zeros are compressed")
		assert.Len(t, losses, 1)
	}
}

func TestSalvageOutvotesADamagedMarker(t *testing.T) {
	for _, count := range []int{20, 20_000} {
		records := numbered(count)
		for _, o := range []seqfile.WriterOptions{{BlockBytes: 2000}, {Compression: seqfile.None}} {
			o.Sync = seqmark.SyncFrom("marker")
			data := write(t, o, writable.IntType, writable.TextType, records)
			marker := bytes.Index(data, o.Sync[:])
			data[marker+3] ^= 1
			kept, losses := salvage(t, data)
			assert.Equal(t, inHex(records), kept)
			if bytes.Contains(data, o.Sync[:]) {
				require.Len(t, losses, 1)
				assert.EqualValues(t, marker, losses[0].Start)
			}
		}
	}
}

func TestSalvageKeepsTheHeadersMarkerIfItComesAgain(t *testing.T) {
	header := write(t, seqfile.WriterOptions{Compression: seqfile.None}, writable.IntType, writable.TextType, nil)
	sync := slices.Concat(fixture.Hex(t, "ffffffff"), header[len(header)-16:])
	damaged := bytes.Clone(sync)
	damaged[9] ^= 1
	good := fixture.Hex(t, "00000006 00000004 00000001 0161")

	kept, losses := salvage(t, slices.Concat(header, damaged, good, sync, good, good))
	assert.Len(t, kept, 2)
	require.Len(t, losses, 1)
	assert.EqualValues(t, len(header), losses[0].Start)
}

func TestSalvageDropsARecordThatRunsOverASyncMark(t *testing.T) {
	header := write(t, seqfile.WriterOptions{Compression: seqfile.None}, writable.NullType, custom, nil)
	sync := slices.Concat(fixture.Hex(t, "ffffffff"), header[len(header)-16:])
	// The first length was 1, and now takes in the mark and the next record.
	grown := fixture.Hex(t, "0000001e 00000000 01")
	kept, _ := salvage(t, slices.Concat(header, grown, sync, fixture.Hex(t, "00000001 00000000 02")))
	assert.Equal(t, []string{"\t02\n"}, kept)
}

func TestSalvageTakesNoGarbageForTheNextRecord(t *testing.T) {
	records := numbered(12_000)
	whole := write(t, seqfile.WriterOptions{Compression: seqfile.None}, writable.IntType, writable.TextType, records)
	for _, hit := range []int{101, len(records) - 20} {
		for _, lengths := range []string{"\x10\x00\x00\x00\x01\x02\x03\x04", "\x10\x00\x00\x00\x00\x00\x00\x09"} {
			data := bytes.Clone(whole)
			record := slices.Concat(records[hit][0], records[hit][1])
			copy(data[bytes.Index(data, record)+len(record)-1:], "?"+lengths)
			kept, _ := salvage(t, data)
			assert.Equal(t, inHex(records[:hit]), kept[:hit])
			assert.NotContains(t, kept, fmt.Sprintf("%x\t%x3f\n", records[hit][0], records[hit][1][:len(records[hit][1])-1]))
		}
	}
}

func TestSalvageDistrustsARecordThatEndsLikeTheSyncEscapeAfterIt(t *testing.T) {
	header := write(t, seqfile.WriterOptions{Compression: seqfile.None}, writable.IntType, writable.IntType, nil)
	sync := slices.Concat(fixture.Hex(t, "ffffffff"), header[len(header)-16:])
	first := fixture.Hex(t, "00000008 00000004 00000001 0000000a")
	second := fixture.Hex(t, "00000008 00000004 00000002 0000000b")
	third := fixture.Hex(t, "00000008 00000004 00000003 0000000c")
	// Erased flash reads as ff. This run starts in the second value, which still decodes.
	erased := slices.Concat(second[:len(second)-1], bytes.Repeat([]byte{0xff}, 40))

	kept, losses := salvage(t, slices.Concat(header, first, erased, sync, third))
	assert.Equal(t, []string{"00000001\t0000000a\n", "00000003\t0000000c\n"}, kept)
	require.Len(t, losses, 1)
	assert.EqualValues(t, len(header)+len(first), losses[0].Start)
}

func TestDamageOnBothSidesOfASyncIsOneLoss(t *testing.T) {
	header := write(t, seqfile.WriterOptions{Compression: seqfile.None}, writable.IntType, writable.TextType, nil)
	sync := slices.Concat(fixture.Hex(t, "ffffffff"), header[len(header)-16:])
	good, bad := fixture.Hex(t, "00000006 00000004 00000001 0161"), bytes.Repeat([]byte{0x80}, 30)
	before := slices.Concat(header, good, sync)
	damaged := slices.Concat(before, bad, sync, bad)

	kept, losses := salvage(t, slices.Concat(damaged, sync, good))
	assert.Len(t, kept, 2)
	require.Len(t, losses, 1)
	assert.EqualValues(t, len(before), losses[0].Start)
	assert.EqualValues(t, len(damaged), losses[0].End)
}
