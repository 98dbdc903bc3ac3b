package fastsnappy

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/seqtool/seqtool/internal/fixture"
)

func needAnchors(t testing.TB) {
	if !canUseAnchors {
		t.Skip("this processor lacks AVX2 or BMI, so the encoder with anchors is never used on it")
	}
}

// patchwork is literals and repeats, with lengths and offsets around those at which Snappy's elements change.
func patchwork(random *rand.Rand, size int) []byte {
	near := func(edges ...int) int { return max(edges[random.IntN(len(edges))]+random.IntN(5)-2, 0) }
	var data []byte
	for len(data) < size {
		data = append(data, noise(random, near(0, 0, 5, 32, 60, 256), "")...)
		offset := near(3, 40, 2048, 30_000, 65536)
		if offset == 0 || offset > len(data) {
			continue
		}
		for range near(5, 11, 24, 32, 64, 68, 130) {
			data = append(data, data[len(data)-offset])
		}
	}
	return data[:size]
}

func TestAnchorsRoundTrip(t *testing.T) {
	needAnchors(t)
	random := rand.New(rand.NewPCG(1, 1))
	for size := range 400 {
		for _, src := range [][]byte{make([]byte, size), noise(random, size, "ab"), patchwork(random, size)} {
			requireDecodes(t, appendAnchored(nil, src), src)
		}
	}
	for range 100 {
		src := patchwork(random, random.IntN(200_000))
		requireDecodes(t, appendAnchored(nil, src), src)
	}
	for _, literal := range []int{1<<16 - 1, 1 << 16, 1<<16 + 1, 1<<24 + 1} {
		src := noise(random, literal, "")
		requireDecodes(t, appendAnchored(nil, src), src)
	}
}

func TestAnchorsFindRepeatsAsFarAsACopyReaches(t *testing.T) {
	needAnchors(t)
	random := rand.New(rand.NewPCG(2, 2))
	for _, offset := range []int{2047, 2048, 65535, 65536} {
		repeat := noise(random, 1000, "")
		src := slices.Concat(repeat, make([]byte, offset-len(repeat)), repeat)
		block := appendAnchored(nil, src)
		requireDecodes(t, block, src)
		if offset <= 65535 {
			// A copy of 64 bytes takes three.
			assert.Less(t, len(block), len(repeat)+offset*3/64+50, "offset %d", offset)
		}
	}
}

func FuzzAnchors(f *testing.F) {
	needAnchors(f)
	f.Add(fixture.Words(600), uint16(0))
	f.Add(patchwork(rand.New(rand.NewPCG(4, 4)), 600), uint16(65000))
	f.Fuzz(func(t *testing.T, data []byte, gap uint16) {
		src := slices.Concat(data, make([]byte, gap), data)
		requireDecodes(t, appendAnchored(nil, src), src)
	})
}

func TestAnchorsForgetEarlierInput(t *testing.T) {
	needAnchors(t)
	filler := noise(rand.New(rand.NewPCG(6, 6)), 600, "")
	earlier := slices.Concat(filler[:50], []byte("\x00abcde"), filler[50:])
	// Only an entry that is left from the earlier input could lead to these four equal bytes.
	src := slices.Concat(filler[:50], []byte("\x00abc??"), filler[50:80], []byte("\x00abcde"), filler[80:])
	appendAnchored(nil, earlier)
	assert.True(t, bytes.HasSuffix(appendAnchored(nil, src), src), "it is one literal")
}

func TestOnlyWordsSuitAnchors(t *testing.T) {
	needAnchors(t)
	const size = 200_000
	random := rand.New(rand.NewPCG(3, 3))
	vocabulary := bytes.Fields(fixture.Words(size))
	pick := func(among int) []byte { return vocabulary[random.IntN(among)] }
	var prices, spaced, links []byte
	for i := range size / 8 {
		links = fmt.Appendf(links, "http://www.%s.com/%s/%s\n", pick(300), pick(len(vocabulary)), pick(len(vocabulary)))
		prices = fmt.Appendf(prices, "%d,%.2f\n", i, 100*random.Float64())
		spaced = fmt.Appendf(spaced, "%s ", noise(random, 3+random.IntN(7), "acgt"))
	}
	words := fixture.Words(size)
	assert.True(t, suitsAnchors(nil, words))
	for name, src := range map[string][]byte{
		"a few words":    words[:minAnchoredBytes-1],
		"links":          links,
		"prices":         prices,
		"spaced bases":   spaced,
		"one word":       bytes.Repeat([]byte("again "), size/6),
		"random letters": noise(random, size, "abcdefghijklmnopqrstuvwxyz"),
	} {
		assert.False(t, suitsAnchors(nil, src), name)
	}
}
