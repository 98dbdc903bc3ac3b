package fastsnappy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/golang/snappy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
)

// requireDecodes uses golang/snappy, which refuses all that the format does not allow.
func requireDecodes(t *testing.T, block, want []byte) {
	t.Helper()
	got, err := snappy.Decode(nil, block)
	require.NoError(t, err, "%d bytes", len(want))
	require.True(t, bytes.Equal(want, got), "%d bytes", len(want))
	require.LessOrEqual(t, len(block), snappy.MaxEncodedLen(len(want)))
}

func noise(random *rand.Rand, size int, alphabet string) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(random.Uint32())
		if alphabet != "" {
			data[i] = alphabet[random.IntN(len(alphabet))]
		}
	}
	return data
}

func TestSizesAreCloseToSnappysOwn(t *testing.T) {
	const size = 200_000
	random := rand.New(rand.NewPCG(3, 3))
	var times, numbers, keys []byte
	for i := range uint64(size / 8) {
		numbers = fmt.Appendf(numbers, "%d,%d\n", random.IntN(1000), random.IntN(1000))
		keys = fmt.Appendf(keys, "\x0duser%09d", 3*i)
		times = binary.LittleEndian.AppendUint64(times, 1_700_000_000_000+1000*i+random.Uint64N(1000))
	}
	words := fixture.Words(size)
	for name, src := range map[string][]byte{
		"words":             words,
		"words, then zeros": slices.Concat(words, make([]byte, size/8)),
		"words and times":   slices.Concat(times[:size/2], words[:size/10], times[size/2:]),
		"times":             times,
		"numbers":           numbers,
		"keys":              keys,
		"bases":             noise(random, size, "ACGT"),
		"noise":             noise(random, size, ""),
	} {
		block := Append(nil, src)
		requireDecodes(t, block, src)
		assert.LessOrEqual(t, len(block), len(snappy.Encode(nil, src))*105/100, name)
	}
}

func TestAppendKeepsItsPrefix(t *testing.T) {
	words := fixture.Words(100_000)
	want := append([]byte("prefix"), Append(nil, words)...)
	roomy := append(make([]byte, 0, 1<<20), "prefix"...)
	assert.True(t, bytes.Equal(want, Append(roomy, words)))
}

func BenchmarkWords(b *testing.B) {
	const chunk = 200_000
	words := fixture.Words(20 * chunk)
	run := func(name string, encode func(dst, src []byte) []byte) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(words)))
			var block []byte
			for b.Loop() {
				for src := range slices.Chunk(words, chunk) {
					block = encode(block[:0], src)
				}
			}
		})
	}
	run("chosen", Append)
	run("general", appendGeneral)
}
