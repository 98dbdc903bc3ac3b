package codec_test

import (
	"bytes"
	"compress/bzip2"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/golang/snappy"
	"github.com/pierrec/lz4/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/fixture"
)

var writers = []*codec.Codec{codec.Zlib, codec.Gzip, codec.Bzip2, codec.Snappy, codec.LZ4, codec.Zstd}

func encode(t testing.TB, c *codec.Codec, content []byte) []byte {
	encoded, err := c.Encode(nil, content)
	require.NoError(t, err)
	return encoded
}

func readAll(c *codec.Codec, src io.Reader) ([]byte, error) {
	r := c.NewReader(src)
	defer r.Close()
	return io.ReadAll(r)
}

func TestHadoopsFiles(t *testing.T) {
	want := fixture.Read(t, "text/lines.txt")
	for _, name := range fixture.Glob(t, "text/lines.txt.*") {
		c, data := codec.ForFile(name), fixture.Read(t, name)
		got, err := readAll(c, iotest.OneByteReader(bytes.NewReader(slices.Concat(data, data))))
		require.NoError(t, err, name)
		assert.Equal(t, slices.Concat(want, want), got, "%s twice over", name)

		got, err = c.Decode([]byte("kept"), data, len(want))
		require.NoError(t, err, name)
		assert.Equal(t, "kept"+string(want), string(got), name)
		_, err = c.Decode(nil, data, len(want)-1)
		require.ErrorIs(t, err, codec.ErrTooLarge, name)

		for cut := 1; cut < len(data); cut++ {
			_, streamErr := readAll(c, bytes.NewReader(data[:cut]))
			_, err := c.Decode(nil, data[:cut], 1<<20)
			require.True(t, err != nil && streamErr != nil, "%s cut at %d", name, cut)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range writers {
		for i := range 150 {
			content, symbols := make([]byte, []int{0, 1, 4, 5, 218_423, 300_000, random.IntN(700)}[min(i, 6)]), 1<<random.IntN(9)
			for j := range content {
				content[j] = byte(random.IntN(symbols))
				if j > 8 && i%3 == 0 && random.IntN(20) > 0 {
					content[j] = content[j-7]
				}
			}
			got, err := c.Decode([]byte{}, encode(t, c, content), len(content))
			require.NoError(t, err)
			require.True(t, bytes.Equal(content, got), "%s of %d bytes", c.Name(), len(content))

			var file bytes.Buffer
			w := c.NewWriter(&file)
			for piece := range slices.Chunk(content, 70_001) {
				_, err = w.Write(piece)
				require.NoError(t, err)
			}
			require.NoError(t, w.Close())
			got, err = readAll(c, &file)
			require.NoError(t, err)
			require.True(t, bytes.Equal(content, got), "%s stream of %d bytes", c.Name(), len(content))
		}
	}
}

func TestAClosedWriterTakesNoBytes(t *testing.T) {
	for _, c := range writers {
		w := c.NewWriter(io.Discard)
		require.NoError(t, w.Close())
		_, err := w.Write([]byte("late"))
		require.ErrorIs(t, err, fs.ErrClosed, c.Name())
		require.NoError(t, w.Close(), c.Name())
	}
}

// In RFC 1952, the flag 2 adds the low half of the header's CRC-32.
func TestAGzipHeaderMayHaveAChecksum(t *testing.T) {
	header := fixture.Hex(t, "1f8b 08 02 00000000 00 ff")
	header = binary.LittleEndian.AppendUint16(header, uint16(crc32.ChecksumIEEE(header)))
	got, err := readAll(codec.Gzip, bytes.NewReader(append(header, encode(t, codec.Gzip, []byte("content"))[10:]...)))
	require.NoError(t, err)
	assert.Equal(t, "content", string(got))
}

func TestALargeValueIsOneTotalAndThenChunks(t *testing.T) {
	const hadoopsBuffer = 256 << 10
	content := make([]byte, 600_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content) // which grows, and never fails
	for c, decompress := range map[*codec.Codec]func(room, chunk []byte) ([]byte, error){
		codec.Snappy: snappy.Decode,
		codec.LZ4: func(room, chunk []byte) ([]byte, error) {
			n, err := lz4.UncompressBlock(chunk, room)
			return room[:n], err
		},
	} {
		encoded := encode(t, c, content)
		require.EqualValues(t, len(content), binary.BigEndian.Uint32(encoded), c.Name())
		var got []byte
		for rest := encoded[4:]; len(rest) > 0; {
			length := int(binary.BigEndian.Uint32(rest))
			require.LessOrEqual(t, length, hadoopsBuffer, c.Name())
			piece, err := decompress(make([]byte, hadoopsBuffer), rest[4:][:length])
			require.NoError(t, err, c.Name())
			got = append(got, piece...)
			rest = rest[4+length:]
		}
		assert.True(t, bytes.Equal(content, got), c.Name())
	}
}

func TestShortValuesAreAsSmallAsZlibMakesThem(t *testing.T) {
	// What zlib 1.2 writes at its default level.
	for content, digits := range map[string]string{
		"": "789c030000000001", "hello, world": "789ccb48cdc9c9d75128cf2fca4901001d540489", "é": "789c3bbc12000231016d",
	} {
		assert.Equal(t, fixture.Hex(t, digits), encode(t, codec.Zlib, []byte(content)))
	}
}

func TestGosOwnDecodersReadUs(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	small, err := codec.Bzip2.WithLevel(1)
	require.NoError(t, err)
	for i := range 300 {
		var content []byte
		for size := []int{250_000, random.IntN(600)}[min(i/3, 1)]; len(content) < size; {
			piece := []byte{byte(random.IntN(1 + i*7%256)), byte(i)}[:1+random.IntN(2)]
			content = append(content, bytes.Repeat(piece, 1+random.IntN(1<<random.IntN(1+i%3*4)))...)
		}
		inflated, err := zlib.NewReader(bytes.NewReader(encode(t, codec.Zlib, content)))
		require.NoError(t, err)
		for _, r := range []io.Reader{inflated, bzip2.NewReader(bytes.NewReader(encode(t, small, content)))} {
			got, err := io.ReadAll(r)
			require.NoError(t, err)
			require.True(t, bytes.Equal(content, got))
		}
	}
	assert.Equal(t, "BZh9\x17\x72\x45\x38\x50\x90\x00\x00\x00\x00", string(encode(t, codec.Bzip2, nil)))
}

func TestOddStreams(t *testing.T) {
	bz, block := encode(t, codec.Bzip2, []byte("x")), encode(t, codec.Snappy, []byte("x"))
	for name, c := range map[string]struct {
		codec *codec.Codec
		data  []byte
	}{
		"bzip2 without BZ":                  {codec.Bzip2, bz[2:]},
		"bzip2 with zeros after it":         {codec.Bzip2, append(bz, 0, 0)},
		"an empty part before a Snappy one": {codec.Snappy, append([]byte{0, 0, 0, 0}, block...)},
	} {
		got, err := readAll(c.codec, bytes.NewReader(c.data))
		require.NoError(t, err, name)
		assert.Equal(t, "x", string(got), name)
	}
	_, err := readAll(codec.LZ4, bytes.NewReader([]byte("\x04\x22\x4d\x18\x64\x40")))
	require.ErrorContains(t, err, "lz4 command")
	_, err = codec.LZO.Encode(nil, nil)
	require.ErrorContains(t, err, "not written")
}

func TestAFailedReadIsNotDamage(t *testing.T) {
	broken := errors.New("disk on fire")
	for _, c := range writers {
		_, err := readAll(c, io.MultiReader(bytes.NewReader(encode(t, c, []byte("some text"))[:9]), iotest.ErrReader(broken)))
		assert.Equal(t, broken, err, c.Name())
	}
}

func TestABombCostsLittleMemory(t *testing.T) {
	for _, c := range []*codec.Codec{codec.Zlib, codec.Zstd} {
		bomb := bytes.Repeat(encode(t, c, make([]byte, 1<<20)), 2000)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := c.Decode(nil, bomb, 150<<20)
		runtime.ReadMemStats(&after)
		require.ErrorIs(t, err, codec.ErrTooLarge)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(120<<20), c.Name())

		large, err := c.Decode(nil, bomb[:len(bomb)/100], 20<<20)
		require.NoError(t, err)
		assert.Len(t, large, 20<<20)
	}
}

func TestLevels(t *testing.T) {
	content := bytes.Repeat(fixture.Read(t, "types/keys.tsv"), 2)
	fast, err := codec.Zlib.WithLevel(1)
	require.NoError(t, err)
	small, err := codec.Zlib.WithLevel(9)
	require.NoError(t, err)
	assert.Less(t, len(encode(t, small, content)), len(encode(t, fast, content)))
	_, err = codec.Zlib.WithLevel(10)
	require.ErrorContains(t, err, "1 to 9")
	_, err = codec.Snappy.WithLevel(1)
	require.ErrorContains(t, err, "no levels")
}

func FuzzDecode(f *testing.F) {
	names := fixture.Glob(f, "text/lines.txt.*")
	for i, name := range names {
		f.Add(uint8(i), fixture.Read(f, name))
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		c := codec.ForFile(names[int(which)%len(names)])
		r := c.NewReader(bytes.NewReader(data))
		defer r.Close()
		streamed, streamErr := io.ReadAll(io.LimitReader(r, 1<<20))
		if whole, err := c.Decode(nil, data, 1<<19); err == nil {
			require.NoError(t, streamErr)
			require.True(t, bytes.Equal(whole, streamed))
		}
	})
}

func Example() {
	var file bytes.Buffer
	w := codec.Snappy.NewWriter(&file)
	_, _ = fmt.Fprintln(w, "hello")
	_ = w.Close()

	text, err := io.ReadAll(codec.ForFile("part-r-00000.snappy").NewReader(&file))
	fmt.Printf("%q %v\n", text, err)
	// Output: "hello\n" <nil>
}

func TestABlockCannotClaimMoreThanItsBytesHold(t *testing.T) {
	_, err := codec.Snappy.Decode(nil, []byte("\x00\x10\x00\x00\x00\x00\x00\x03\x01\x00a"), codec.DefaultLimit)
	require.ErrorContains(t, err, "claims 1048576 bytes")
}

func TestFlushWritesABlockAndKeepsTheStreamWhole(t *testing.T) {
	text := fixture.Read(t, "text/lines.txt")
	for _, c := range writers {
		var file bytes.Buffer
		w := c.NewConcurrentWriter(&file, 4)
		for _, part := range [][]byte{text[:100], text[100:]} {
			before := file.Len()
			_, err := w.Write(part)
			require.NoError(t, err)
			require.NoError(t, w.(interface{ Flush() error }).Flush())
			assert.Greater(t, file.Len(), before+20, c.Name())
		}
		require.NoError(t, w.Close())
		content, err := readAll(c, &file)
		require.NoError(t, err, c.Name())
		assert.Equal(t, text, content, c.Name())
	}
}
