package mapfile_test

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/mapfile"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/textkv"
	"github.com/seqtool/seqtool/vfs"
)

func TestEveryKeyThatWasWrittenIsFound(t *testing.T) {
	dir := t.TempDir() + "/map"
	require.NoError(t, mapfile.Create(dir, func(yield func(int32, int) bool) {
		for i := 0; i < 40_000 && yield(int32(2*i), i); {
			i++
		}
	}))
	m, err := mapfile.OpenMap[int32, int](dir)
	require.NoError(t, err)
	defer m.Close()
	for key := -1; key < 80_000; key += 997 {
		value, found, err := m.Get(int32(key))
		require.NoError(t, err)
		assert.Equal(t, key%2 == 0, found, key)
		assert.True(t, !found || value == key/2, key)
	}
	_, err = mapfile.OpenMap[int32, string](dir)
	assert.ErrorContains(t, err, "LongWritable")
}

func TestKeysOutOfOrderLeaveNothing(t *testing.T) {
	dir := t.TempDir()
	require.ErrorContains(t, mapfile.Create(dir+"/map", slices.Backward([]string{"a", "b"})), "ascending order")
	assert.Empty(t, fixture.Entries(t, dir))
}

func ExampleCreate() {
	temp, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(temp)
	dir := filepath.Join(temp, "planets")

	if err := mapfile.Create(dir, slices.All([]string{"Mercury", "Venus", "Earth"})); err != nil {
		log.Panic(err)
	}
	planets, err := mapfile.OpenMap[int, string](dir)
	if err != nil {
		log.Panic(err)
	}
	defer planets.Close()
	fmt.Println(planets.Get(2))
	// Output: Earth true <nil>
}

// The source ends in a line that does not fit, so no MapFile appears.
func ExampleCreateFrom() {
	temp, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(temp)
	source, dir := filepath.Join(temp, "moons.tsv"), filepath.Join(temp, "moons")
	_ = os.WriteFile(source, []byte("Earth\t1\nMars\t2\nNep"), 0o666)

	r, err := textkv.Open[string, int](source, textkv.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer r.Close()
	err = mapfile.CreateFrom(dir, r.All(), r.Err)
	fmt.Println(errors.Unwrap(err))
	fmt.Println(fs.Glob(os.DirFS(temp), "*"))
	// Output:
	// line 3: there is no separator in "Nep"
	// [moons.tsv] <nil>
}

func TestAKeyInCutDataIsAnErrorAndNotMissing(t *testing.T) {
	dir := t.TempDir() + "/map"
	require.NoError(t, mapfile.Create(dir, slices.All([]string{"a"})))
	data := fixture.ReadFile(t, dir+"/data")
	fixture.Write(t, dir, "data", data[:len(data)-3])
	m, err := mapfile.OpenMap[int, string](dir)
	require.NoError(t, err)
	defer m.Close()
	_, _, err = m.Get(0)
	assert.ErrorIs(t, err, seqfile.ErrCut)
}

func TestACutAmongAKeysValuesIsAnError(t *testing.T) {
	dir := t.TempDir() + "/map"
	require.NoError(t, mapfile.Create(dir, func(yield func(int32, int) bool) {
		for i := 0; i < 40_000 && yield(7, i); {
			i++
		}
	}))
	data := fixture.ReadFile(t, dir+"/data")
	fixture.Write(t, dir, "data", data[:len(data)-3])
	r, err := mapfile.Open(vfs.Local{}, dir, mapfile.Options{})
	require.NoError(t, err)
	defer r.Close()
	count, err := r.Get([]byte{0, 0, 0, 7}, func([]byte) error { return nil })
	require.ErrorIs(t, err, seqfile.ErrCut)
	assert.Positive(t, count)
}
