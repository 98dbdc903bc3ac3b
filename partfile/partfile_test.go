package partfile_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/partfile"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/vfs"
	"github.com/seqtool/seqtool/writable"
)

var ints, _ = writable.NewOrder(writable.IntType, "", "")

func wire(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }

func source(count int, key func(i int) int) partfile.Source {
	return func(yield func([]byte) bool) error {
		var sortKey []byte
		for i := range count {
			sortKey, _ = ints.AppendSortKey(sortKey[:0], wire(key(i)))
			if !yield(sortKey) {
				break
			}
		}
		return nil
	}
}

func trueShares(t *testing.T, s partfile.Sampler, splits []partfile.Source, partitions int) (*partfile.Plan, []float64) {
	plan, err := s.Plan(ints, splits, partitions)
	require.NoError(t, err)
	require.Equal(t, partitions, plan.List.Partitions())
	checked, err := plan.List.Check(splits)
	require.NoError(t, err)
	return plan, checked.Shares
}

func TestAFewSplitsComeFromTheMiddlesOfEqualStretches(t *testing.T) {
	var splits []partfile.Source
	for split := range 10 {
		splits = append(splits, source(100, func(i int) int { return 100*split + i }))
	}
	_, shares := trueShares(t, partfile.Sampler{MaxSplits: 2}, splits, 2)
	assert.InDelta(t, 0.7, shares[0], 0.002, "splits 2 and 7 are read, so the point is the first key of 7")
}

func TestSamplersChooseHadoopsPoints(t *testing.T) {
	r, err := seqfile.Open[int32, int32](fixture.Root("examples", "maxtemp", "input.seq"), seqfile.ReaderOptions{})
	require.NoError(t, err)
	defer r.Close()
	var years []int
	for year := range r.All() {
		years = append(years, int(year))
	}
	for name, sampler := range map[string]partfile.Sampler{
		"split-500-4": {Method: partfile.Split, Samples: 500}, "interval-0.1-7": {Method: partfile.Interval, Freq: 0.1},
	} {
		want, err := partfile.Load(t.Context(), vfs.Local{}, fixture.Path("lists/"+name+".lst"), ints)
		require.NoError(t, err)
		plan, _ := trueShares(t, sampler, []partfile.Source{source(len(years), func(i int) int { return years[i] })}, want.Partitions())
		assert.Equal(t, want.Points(), plan.List.Points(), name)
	}
}

func TestTheDefaultBalancesSortedFiles(t *testing.T) {
	var splits []partfile.Source
	for file := range 64 {
		splits = append(splits, source(8000, func(i int) int { return file*8000 + i }))
	}
	for seed := range uint64(2) {
		plan, shares := trueShares(t, partfile.Sampler{Seed: seed, Concurrency: 4}, splits, 16)
		assert.LessOrEqual(t, slices.Max(shares)*16, 1.05)
		assert.EqualValues(t, 200_000, plan.Sampled)
		alone, _ := trueShares(t, partfile.Sampler{Seed: seed, Concurrency: 1}, splits, 16)
		assert.Equal(t, plan.List.Points(), alone.List.Points())
	}
}

func TestAFrequentKey(t *testing.T) {
	for _, frequent := range []int{-1, 500, 9999} {
		splits := []partfile.Source{source(4000, func(i int) int { return []int{frequent, i}[i%2] })}
		for _, s := range []partfile.Sampler{{}, {Method: partfile.Split}, {Method: partfile.Interval, Freq: 1}} {
			plan, shares := trueShares(t, s, splits, 8)
			slices.Sort(shares)
			assert.InDelta(t, 0.5, shares[7], 1e-9, "it has a partition of its own")
			assert.Less(t, shares[6], 0.09, "the other half is spread evenly")
			assert.Equal(t, []partfile.Frequent{{Key: wire(frequent), Share: 0.5}}, plan.Frequent)
		}
	}
}

func TestFewKeys(t *testing.T) {
	three := []partfile.Source{source(150, func(i int) int { return i % 3 })}
	_, err := partfile.Sampler{}.Plan(ints, three, 8)
	assert.Equal(t, &partfile.TooFewKeysError{Keys: 3, Partitions: 8}, err)
	plan, err := partfile.Sampler{AllowFewer: true}.Plan(ints, three, 8)
	require.NoError(t, err)
	assert.Equal(t, [][]byte{wire(1), wire(2)}, plan.List.Points())

	// The sample misses the rare keys, but they are there.
	rare := []partfile.Source{source(10_000, func(i int) int { return max(i-9996, 0) })}
	plan, _ = trueShares(t, partfile.Sampler{Samples: 10}, rare, 4)
	assert.Equal(t, [][]byte{wire(1), wire(2), wire(3)}, plan.List.Points())
	trueShares(t, partfile.Sampler{}, nil, 1)
}

func TestARandomSampleKeepsItsShareOfTheKeys(t *testing.T) {
	plan, _ := trueShares(t, partfile.Sampler{Freq: 0.25}, []partfile.Source{source(10_000, func(i int) int { return i })}, 2)
	assert.InEpsilon(t, 2500, plan.Sampled, 0.1)
}

func TestSamplerRefusals(t *testing.T) {
	splits := []partfile.Source{source(1000, func(i int) int { return i })}
	for _, c := range []struct {
		sampler    partfile.Sampler
		partitions int
		says       string
	}{
		{partfile.Sampler{}, 0, "number of partitions"},
		{partfile.Sampler{}, partfile.MaxPartitions + 1, "number of partitions"},
		{partfile.Sampler{Freq: 1.5}, 2, "frequency"},
		{partfile.Sampler{Samples: -1}, 2, "out of range"},
		{partfile.Sampler{Method: partfile.Split, MaxBytes: 1000}, 2, "take fewer keys"},
	} {
		_, err := c.sampler.Plan(ints, splits, c.partitions)
		assert.ErrorContains(t, err, c.says, c)
	}
}

func TestLists(t *testing.T) {
	list, err := partfile.New(ints, [][]byte{wire(-5), wire(10)})
	require.NoError(t, err)
	var file bytes.Buffer
	require.NoError(t, list.Write(&file))
	list, err = partfile.Read(bytes.NewReader(file.Bytes()), ints)
	require.NoError(t, err)
	for key, want := range map[int]int{-6: 0, -5: 1, 9: 1, 10: 2} {
		sortKey, _ := ints.AppendSortKey(nil, wire(key))
		assert.Equal(t, want, list.Find(sortKey), key)
	}
	_, err = partfile.Read(bytes.NewReader(file.Bytes()[:file.Len()-1]), ints)
	require.ErrorIs(t, err, seqfile.ErrCut)
	texts, _ := writable.NewOrder(writable.TextType, "", "")
	_, err = partfile.Read(&file, texts)
	require.ErrorIs(t, err, causes.ErrKeyClass)
	_, err = partfile.New(ints, [][]byte{wire(1), wire(1)})
	require.ErrorContains(t, err, "must rise")
	assert.Equal(t, [2]int{1, 0}, [2]int{partfile.HashPartition(-1, 3), partfile.HashPartition(math.MinInt32, 3)})
}

func FuzzRead(f *testing.F) {
	f.Add(fixture.Read(f, "lists/split-500-4.lst"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if list, err := partfile.Read(bytes.NewReader(data), ints); err == nil {
			for i, point := range list.Points() {
				sortKey, _ := ints.AppendSortKey(nil, point)
				require.Equal(t, i+1, list.Find(sortKey))
			}
		}
	})
}

func ExampleSampler_Plan() {
	order, _ := writable.NewOrder(writable.TextType, "", "")
	letters := func(yield func(sortKey []byte) bool) error {
		for _, letter := range []byte("thequickbrownfxjmpsvlazydg") {
			if !yield([]byte{letter}) { // a Text's sort key is its bytes
				break
			}
		}
		return nil
	}
	plan, _ := partfile.Sampler{}.Plan(order, []partfile.Source{letters}, 2)
	fmt.Println(plan.Shares, plan.List.Find([]byte("mole")), plan.List.Find([]byte("newt")))
	// Output: [0.5 0.5] 0 1
}

func TestKeysInWireForm(t *testing.T) {
	order, err := writable.NewOrder(writable.IntType, "", "")
	require.NoError(t, err)
	wire := func(n int32) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }
	keys := func(yield func(writable.Raw) bool) error {
		for _, n := range []int32{-2, -1, 1, 2} {
			if !yield(wire(n)) {
				break
			}
		}
		return nil
	}
	plan, err := partfile.Sampler{}.Plan(order, []partfile.Source{partfile.FromKeys(order, keys)}, 2)
	require.NoError(t, err)
	assert.Equal(t, [][]byte{wire(1)}, plan.List.Points())
	for key, want := range map[int32]int{-1: 0, 1: 1} {
		part, err := plan.List.Partition(wire(key))
		require.NoError(t, err)
		assert.Equal(t, want, part)
	}
	_, err = plan.List.Partition([]byte{1})
	require.Error(t, err)
}
