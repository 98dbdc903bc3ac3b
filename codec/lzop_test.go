package codec_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/adler32"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/fixture"
)

const rawAdler, storedAdler, rawCRC, storedCRC = 0x1, 0x2, 0x100, 0x200

// lzop frames one block. As in the lzop command, one that is not compressed has no sums of its stored bytes.
func lzop(t *testing.T, flags uint32, raw, stored []byte) []byte {
	word := binary.BigEndian.AppendUint32
	header := fixture.Hex(t, fmt.Sprintf("1040 20a0 0940 01 05 %08x 000081a4 0000000000000000 00", flags))
	file := word(append([]byte("\x89LZO\x00\r\n\x1a\n"), header...), adler32.Checksum(header))
	file = word(word(file, uint32(len(raw))), uint32(len(stored)))
	sums := [][2]uint32{{rawAdler, adler32.Checksum(raw)}, {rawCRC, crc32.ChecksumIEEE(raw)}}
	if len(stored) < len(raw) {
		sums = append(sums, [2]uint32{storedAdler, adler32.Checksum(stored)}, [2]uint32{storedCRC, crc32.ChecksumIEEE(stored)})
	}
	for _, sum := range sums {
		if flags&sum[0] != 0 {
			file = word(file, sum[1])
		}
	}
	return word(append(file, stored...), 0)
}

func TestEachOfLzopsChecksums(t *testing.T) {
	raw := bytes.Repeat([]byte("abcd"), 9)
	// Four literals, a match of 32 bytes at a distance of 4, and the end.
	compressed := slices.Concat([]byte("\x15abcd"), fixture.Hex(t, "3e0c00 110000"))
	c := codec.ForFile("f.lzo")
	for _, flags := range []uint32{rawAdler, rawCRC, rawAdler | storedAdler, rawCRC | storedCRC} {
		for _, stored := range [][]byte{raw, compressed} {
			file := lzop(t, flags, raw, stored)
			got, err := readAll(c, bytes.NewReader(file))
			require.NoError(t, err, "flags %#x", flags)
			assert.Equal(t, raw, got)

			_, err = readAll(c, bytes.NewReader(bytes.Replace(file, []byte("abcd"), []byte("abce"), 1)))
			require.ErrorContains(t, err, "checksum", "flags %#x", flags)
		}
	}
}

func TestLzopsHeaderIsChecked(t *testing.T) {
	const filter, headerCRC, sumAt = 0x800, 0x1000, 34
	c, raw := codec.ForFile("f.lzo"), []byte("abcd")
	_, err := readAll(c, bytes.NewReader(lzop(t, filter, raw, raw)))
	require.ErrorContains(t, err, "unsupported")

	file := lzop(t, headerCRC, raw, raw)
	_, err = readAll(c, bytes.NewReader(file))
	require.ErrorContains(t, err, "header's checksum", "it is an Adler-32")

	binary.BigEndian.PutUint32(file[sumAt:], crc32.ChecksumIEEE(file[9:sumAt]))
	got, err := readAll(c, bytes.NewReader(file))
	require.NoError(t, err)
	assert.Equal(t, raw, got)
}

func TestAnLzopBlockIsNeverLongerThanItsContent(t *testing.T) {
	_, err := readAll(codec.ForFile("f.lzo"), bytes.NewReader(lzop(t, 0, []byte("abc"), []byte("abcd"))))
	require.ErrorContains(t, err, "claims 3 bytes, stored in 4")
}
