package fastsnappy

import (
	"math/rand/v2"
	"os"
	"testing"

	"github.com/golang/snappy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// fenced returns memory between two pages that fault when touched.
func fenced(t *testing.T, pages int) []byte {
	page := os.Getpagesize()
	all, err := unix.Mmap(-1, 0, (pages+2)*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, unix.Munmap(all)) })
	inside := all[page : len(all)-page : len(all)-page]
	require.NoError(t, unix.Mprotect(inside, unix.PROT_READ|unix.PROT_WRITE))
	return inside
}

func TestTheAssemblyStaysWithinItsBuffers(t *testing.T) {
	needAnchors(t)
	random := rand.New(rand.NewPCG(5, 5))
	in, out := fenced(t, 4), fenced(t, 5)
	for i := range 3000 {
		size := random.IntN(len(in) >> random.IntN(7))
		data := patchwork(random, size)
		if i%3 == 0 {
			data = noise(random, size, "\x00\x00\x00\x01")
		}
		dst := out[len(out)-snappy.MaxEncodedLen(size)-overrun:][:0]
		for _, src := range [][]byte{in[:size], in[len(in)-size:]} {
			copy(src, data)
			requireDecodes(t, appendAnchored(dst, src), data)
		}
	}
}
