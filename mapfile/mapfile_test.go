package mapfile_test

import (
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/mapfile"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/vfs"
)

func get(dir string, key int) (values []string, _ error) {
	r, err := mapfile.Open(vfs.Local{}, dir, mapfile.Options{})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	_, err = r.Get(binary.BigEndian.AppendUint32(nil, uint32(key)), func(value []byte) error {
		values = append(values, string(value[1:]))
		return nil
	})
	return values, err
}

func TestEveryKey(t *testing.T) {
	for _, name := range fixture.Glob(t, "maps/*") {
		for key := -2; key < 905; key++ {
			var want []string
			if key >= 0 && key < 900 && key%3 == 0 {
				want = []string{fmt.Sprint("v", key/3)}
			}
			if key == 300 {
				want = slices.Repeat(want, 20)
			}
			got, err := get(fixture.Path(name), key)
			require.NoError(t, err)
			require.Equal(t, want, got, "%s, key %d", name, key)
		}
	}
}

func TestLookupGoesThroughTheIndex(t *testing.T) {
	dir, data := t.TempDir(), fixture.Read(t, "maps/none/data")
	fixture.Write(t, dir, "index", fixture.Read(t, "maps/none/index"))
	clear(data[500:2000])
	fixture.Write(t, dir, "data", data[:5000])
	got, err := get(dir, 600)
	require.NoError(t, err)
	assert.Equal(t, []string{"v200"}, got, "the hole before it is never read")
	_, err = get(dir, 897)
	require.ErrorIs(t, err, seqfile.ErrCut)
}

func TestDataOutOfOrderIsNotTakenForAMissingKey(t *testing.T) {
	dir := t.TempDir() + "/map"
	require.NoError(t, mapfile.Create(dir, maps.All(map[int32]string{1: "a"})))
	require.NoError(t, os.Remove(dir+"/data"))
	require.NoError(t, seqfile.WriteFile(dir+"/data", func(yield func(int32, string) bool) {
		_ = yield(1, "a") && yield(9, "b") && yield(5, "c")
	}, seqfile.WriterOptions{}))
	_, err := get(dir, 5)
	require.ErrorContains(t, err, "order")
}

func TestACutInTheDataIsNotTakenForAMissingKey(t *testing.T) {
	dir, data := t.TempDir(), fixture.Read(t, "maps/none/data")
	fixture.Write(t, dir, "index", fixture.Read(t, "maps/none/index"))
	fixture.Write(t, dir, "data", data[:len(data)-1])
	_, err := get(dir, 897)
	require.ErrorIs(t, err, seqfile.ErrCut)
}

func TestAWrongIndexIsRefused(t *testing.T) {
	dir, o := t.TempDir(), seqfile.WriterOptions{}
	fixture.Write(t, dir, "data", fixture.Read(t, "maps/none/data"))
	refusal := func() error {
		_, err := get(dir, 6)
		require.NoError(t, os.Remove(dir+"/index"))
		return err
	}
	require.NoError(t, seqfile.WriteFile(dir+"/index", maps.All(map[int32]float64{0: 0}), o))
	require.ErrorContains(t, refusal(), "LongWritable offsets")

	require.NoError(t, seqfile.WriteFile(dir+"/index", maps.All(map[int32]int64{0: 4}), o))
	require.ErrorContains(t, refusal(), "inside the header")

	descending := func(yield func(int32, int64) bool) {
		_ = yield(90, 900) && yield(30, 300)
	}
	require.NoError(t, seqfile.WriteFile(dir+"/index", descending, o))
	require.ErrorContains(t, refusal(), "order")
}

func Example() {
	r, err := mapfile.Open(vfs.Local{}, "../testdata/maps/block", mapfile.Options{})
	if err != nil {
		panic(err)
	}
	defer r.Close()
	keys, values := r.Types()
	key, _ := keys.AppendFromText(nil, []byte("42"))
	_, _ = r.Get(key, func(value []byte) error {
		text, err := values.AppendText(nil, value)
		fmt.Println(string(text))
		return err
	})
	// Output: v14
}
