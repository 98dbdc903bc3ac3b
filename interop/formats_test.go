//go:build interop

package interop

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/textkv"
	"github.com/seqtool/seqtool/vfs"
	"github.com/seqtool/seqtool/writable"
)

// Hadoop's zstd needs a native library that Maven lacks, so the harness has
// zstd-jni behind that class name. All else on the Java side is Hadoop's own.
var codecs = []*codec.Codec{codec.Zlib, codec.Deflate, codec.Gzip, codec.Bzip2, codec.Snappy, codec.LZ4, codec.Zstd}

func eachForm(t *testing.T, test func(t *testing.T, o seqfile.WriterOptions)) {
	t.Run("none", func(t *testing.T) { test(t, seqfile.WriterOptions{Compression: seqfile.None, Codec: codec.Zlib}) })
	for _, form := range []seqfile.Compression{seqfile.Record, seqfile.Block} {
		for _, c := range codecs {
			t.Run(fmt.Sprint(form, "-", c.Name()), func(t *testing.T) { test(t, seqfile.WriterOptions{Compression: form, Codec: c}) })
		}
	}
}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

type dataset struct {
	key, value *writable.Type
	records    [][2][]byte
}

func datasets() map[string]dataset {
	bytesOf := func(payload []byte) []byte {
		return append([]byte{byte(len(payload) >> 24), byte(len(payload) >> 16), byte(len(payload) >> 8), byte(len(payload))}, payload...)
	}
	mixed, nulls := dataset{key: writable.VLongType, value: writable.BytesType}, dataset{key: writable.VLongType, value: writable.NullType}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 1500 {
		payload := bytes.Repeat(noise(byte(i), random.IntN(20)), random.IntN(30))
		switch i {
		case 100, 1499:
			payload = noise(1, 1_000_000)
		case 700:
			payload = bytes.Repeat([]byte("ab"), 300_000)
		}
		key := writable.AppendVLong(nil, random.Int64()>>random.IntN(64)-200)
		mixed.records = append(mixed.records, [2][]byte{key, bytesOf(payload)})
		if i < 40 {
			nulls.records = append(nulls.records, [2][]byte{key, nil})
		}
	}
	words := dataset{key: writable.NullType, value: writable.BytesType}
	for line := range slices.Chunk(fixture.Words(500_000), 100_000) {
		words.records = append(words.records, [2][]byte{nil, bytesOf(line)})
	}
	return map[string]dataset{"mixed": mixed, "nulls": nulls, "words": words, "empty": {key: writable.TextType, value: writable.TextType}}
}

func (d dataset) hex() (lines []byte) {
	for _, r := range d.records {
		lines = fmt.Appendf(lines, "%x\t%x\n", r[0], r[1])
	}
	return lines
}

func (d dataset) write(t *testing.T, dir string, o seqfile.WriterOptions) string {
	var file bytes.Buffer
	w, err := seqfile.NewRawWriter(&file, d.key, d.value, o)
	require.NoError(t, err)
	for _, r := range d.records {
		require.NoError(t, w.Write(r[0], r[1]))
	}
	require.NoError(t, w.Close())
	return fixture.Write(t, dir, "ours.seq", file.Bytes())
}

func ourHex(t *testing.T, path string) (lines []byte) {
	r, err := records.Open(vfs.Local{}, path, records.ReadOptions{})
	require.NoError(t, err)
	defer r.Close()
	for r.Next() {
		lines = fmt.Appendf(lines, "%x\t%x\n", r.Key(), r.Value())
	}
	require.NoError(t, r.Err())
	return lines
}

func hadoopHex(t *testing.T, path string) []byte {
	call(t, "hex", path, path+".hex")
	return fixture.ReadFile(t, path+".hex")
}

func TestSequenceFilesBothWays(t *testing.T) {
	sets := datasets()
	eachForm(t, func(t *testing.T, o seqfile.WriterOptions) {
		for name, d := range sets {
			dir := t.TempDir()
			assert.True(t, bytes.Equal(d.hex(), hadoopHex(t, d.write(t, dir, o))), "Hadoop reads our %s", name)

			theirs := filepath.Join(dir, "theirs.seq")
			call(t, "write", fixture.Write(t, dir, "in.hex", d.hex()), theirs, o.Compression, o.Codec.Class(), d.key.Class(), d.value.Class())
			assert.True(t, bytes.Equal(d.hex(), ourHex(t, theirs)), "we read Hadoop's %s", name)
		}
	})
}

func TestUncompressedBytesAreHadoops(t *testing.T) {
	d, dir := datasets()["mixed"], t.TempDir()
	call(t, "write", fixture.Write(t, dir, "in.hex", d.hex()), dir+"/theirs", "none", "", d.key.Class(), d.value.Class())
	theirs := fixture.ReadFile(t, dir+"/theirs")
	header, err := seqfile.ReadHeader(bytes.NewReader(theirs))
	require.NoError(t, err)
	ours := d.write(t, dir, seqfile.WriterOptions{Compression: seqfile.None, Sync: header.Sync})
	assert.True(t, bytes.Equal(theirs, fixture.ReadFile(t, ours)))
}

func TestAppendInTurns(t *testing.T) {
	eachForm(t, func(t *testing.T, o seqfile.WriterOptions) {
		dir := t.TempDir()
		path := filepath.Join(dir, "f.seq")
		theirTurn := func(lines string) {
			call(t, "append", fixture.Write(t, dir, "in.hex", lines), path, o.Compression, o.Codec.Class(), writable.IntType.Class(), writable.TextType.Class())
		}
		require.NoError(t, seqfile.WriteFile(path, maps.All(map[int32]string{1: "a"}), o))
		theirTurn("00000002\t0162\n")
		theirTurn("") // this leaves a sync at the end, and a second one would hide what follows from Hadoop
		require.NoError(t, seqfile.AppendFile(path, maps.All(map[int32]string{3: "c"}), seqfile.WriterOptions{}))
		const want = "00000001\t0161\n00000002\t0162\n00000003\t0163\n"
		assert.Equal(t, want, string(hadoopHex(t, path)))
		assert.Equal(t, want, string(ourHex(t, path)))
	})
}

func TestCompressedTextBothWays(t *testing.T) {
	lzo := map[*codec.Codec]string{codec.LZO: "io.airlift.compress.lzo.LzoCodec", codec.Lzop: "io.airlift.compress.lzo.LzopCodec"}
	for _, c := range append([]*codec.Codec{codec.LZO, codec.Lzop}, codecs...) {
		for i, content := range [][]byte{{}, []byte("a\tb\n"), noise(2, 1_000_000), bytes.Repeat([]byte("line\n"), 200_000)} {
			t.Run(fmt.Sprint(c.Name(), "-", i), func(t *testing.T) {
				dir, class := t.TempDir(), c.Class()
				if c.CanWrite() {
					var ours bytes.Buffer
					w := c.NewWriter(&ours)
					_, err := w.Write(content)
					require.NoError(t, err)
					require.NoError(t, w.Close())
					call(t, "decompress", class, fixture.Write(t, dir, "ours", ours.Bytes()), dir+"/back")
					assert.True(t, bytes.Equal(content, fixture.ReadFile(t, dir+"/back")), "Hadoop reads ours")
				} else {
					class = lzo[c]
				}
				call(t, "compress", class, fixture.Write(t, dir, "plain", content), dir+"/theirs")
				back, err := io.ReadAll(c.NewReader(bytes.NewReader(fixture.ReadFile(t, dir+"/theirs"))))
				require.NoError(t, err)
				assert.True(t, bytes.Equal(content, back), "we read Hadoop's")
			})
		}
	}
}

// checkCuts compares each cut's two counts with Hadoop's.
func checkCuts(t *testing.T, command, path string, count func(file io.ReadSeeker, start, end int64) int) {
	call(t, command, path, path+".splits")
	data := fixture.ReadFile(t, path)
	rows := fixture.Rows(t, fixture.ReadFile(t, path+".splits"))
	require.Len(t, rows, len(data)-1)
	for _, row := range rows {
		cut := int64(fixture.Int(t, row[0]))
		ours := fmt.Sprint(count(bytes.NewReader(data), 0, cut), count(bytes.NewReader(data), cut, int64(len(data))))
		require.Equal(t, row[1]+" "+row[2], ours, "cut at %d", cut)
	}
}

func TestSequenceFileSplitsAtEveryCut(t *testing.T) {
	for _, form := range []seqfile.Compression{seqfile.None, seqfile.Record, seqfile.Block} {
		path := filepath.Join(t.TempDir(), "f.seq")
		some := func(yield func(int32, string) bool) {
			for i := range int32(7) {
				if !yield(i, strings.Repeat("v", int(i))) {
					return
				}
			}
		}
		o := seqfile.WriterOptions{Compression: form, BlockBytes: 20}
		require.NoError(t, seqfile.WriteFile(path, some, o))
		for range 3 { // each append starts with a sync
			require.NoError(t, seqfile.AppendFile(path, some, o))
		}
		checkCuts(t, "seq-splits", path, func(file io.ReadSeeker, start, end int64) (n int) {
			r, err := seqfile.NewSplitReader(file, start, end, seqfile.ReaderOptions{Concurrency: 1})
			require.NoError(t, err)
			for r.Next() {
				n++
			}
			require.NoError(t, r.Err())
			return n
		})
	}
}

func TestLineSplitsAtEveryCut(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, text := range []string{"", "\ufeff", "\n", "\ufeff\r\n"} {
		for range 200 {
			text += []string{"a", "bcd", "\t", "\n", "\r", "\r\n"}[random.IntN(6)]
		}
		checkCuts(t, "line-splits", fixture.Write(t, t.TempDir(), "f.txt", text), func(file io.ReadSeeker, start, end int64) (n int) {
			r, err := textkv.NewSplitLineReader(file, start, end, textkv.Options{})
			require.NoError(t, err)
			for r.Next() {
				n++
			}
			require.NoError(t, r.Err())
			return n
		})
	}
}

func TestHadoopAcceptsOurChecksumFiles(t *testing.T) {
	for _, size := range []int{0, 1, 512, 100_001} {
		path := filepath.Join(t.TempDir(), "f")
		require.NoError(t, vfs.WriteFile(vfs.Local{}, path, vfs.CreateOptions{Checksum: true}, func(w io.Writer) error {
			_, err := w.Write(noise(1, size))
			return err
		}))
		call(t, "check-crc", path)
	}
}
