package runner_test

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/runner"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/vfs/vfstest"
)

// firstSeen emits each line once, and at the end how many it dropped.
type firstSeen struct {
	seen    map[string]bool
	dropped int64
	closed  *atomic.Int32
}

func (m *firstSeen) Setup(*runner.Out[string, int64]) error {
	m.seen = map[string]bool{}
	return nil
}

func (m *firstSeen) Map(out *runner.Out[string, int64], _ int64, line text) error {
	switch {
	case string(line) == "bad":
		return errors.New("a bad line")
	case m.seen[string(line)]:
		m.dropped++
	default:
		m.seen[string(line)] = true
		out.Emit(string(line), 1)
	}
	return nil
}

func (m *firstSeen) Cleanup(out *runner.Out[string, int64]) error {
	out.Emit("~dropped", m.dropped)
	return nil
}

func (m *firstSeen) Close() error {
	m.closed.Add(1)
	return nil
}

// ranker numbers the groups of its part.
type ranker struct{ rank int32 }

func (r *ranker) Reduce(out *runner.Out[int32, string], key string, _ *runner.Values[string, int64]) error {
	r.rank++
	out.Emit(r.rank, key)
	return nil
}

func TestEachTaskHasItsOwnState(t *testing.T) {
	var closed atomic.Int32
	job := runner.Job[string, int64]{
		Map:      runner.MapLinesWith(func() *firstSeen { return &firstSeen{closed: &closed} }),
		Reducers: 2, TotalOrder: &runner.TotalOrder{},
	}
	const input = "b\na\nb\nc\na\n"
	assert.Equal(t, "a\t1\nb\t1\nc\t1\n~dropped\t2\n", joined(mustRun(t, job, input)))
	assert.EqualValues(t, 2, closed.Load(), "once for the sample, and once for the job")

	job.Reduce = runner.ReduceWith(func() *ranker { return &ranker{} })
	assert.Equal(t, "1\ta\n2\tb\n1\tc\n2\t~dropped\n", joined(mustRun(t, job, input)))

	closed.Store(0)
	_, _, err := runOn(t, job, runner.Config{}, "a\nbad\n")
	require.ErrorContains(t, err, "line 2: a bad line")
	assert.EqualValues(t, 1, closed.Load())
}

func TestAMapperWithStateSeesHadoopsSplits(t *testing.T) {
	job := runner.Job[string, int64]{Map: runner.MapLinesWith(func() *firstSeen { return &firstSeen{closed: new(atomic.Int32)} })}
	files, _, err := runOn(t, job, runner.Config{SplitBytes: 10}, strings.Repeat("a\n", 50))
	require.NoError(t, err)
	assert.Equal(t, "a\t1\n~dropped\t49\n", joined(files))
}

type misspelt struct{ ranker }

func (*misspelt) Cleanup() {}

func TestAHookOfAnotherSignatureIsRefused(t *testing.T) {
	_, _, err := runOn(t, runner.Job[string, int64]{Reduce: runner.ReduceWith(func() *misspelt { return nil })}, runner.Config{}, "")
	require.ErrorContains(t, err, "the method Cleanup of *runner_test.misspelt")
}

func TestAMapperThatTheSampleHasSpentIsAnError(t *testing.T) {
	seen := map[string]bool{}
	job := runner.Job[string, int64]{Reducers: 2, TotalOrder: &runner.TotalOrder{}}
	job.Map = runner.MapLines(func(out *runner.Out[string, int64], _ int64, line text) error {
		if !seen[string(line)] {
			out.Emit(string(line), 1)
		}
		seen[string(line)] = true
		return nil
	})
	_, _, err := runOn(t, job, runner.Config{}, "a\nb\n")
	require.ErrorContains(t, err, "MapWith")
}

func TestEachInputHasItsOwnMapper(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, seqfile.WriteFile(dir+"/names", maps.All(map[int32]string{1: "one", 2: "two"}), seqfile.WriterOptions{}))
	job := runner.Job[int32, string]{Inputs: []runner.Input[int32, string]{
		{Paths: []string{dir + "/names"}},
		{Paths: []string{fixture.Write(t, dir, "other", "zwei\t2\n")}, Map: runner.Map(func(out *runner.Out[int32, string], word string, n int32) error {
			out.Emit(n, word)
			return nil
		})},
	}}
	files, _, err := runOn(t, job, runner.Config{Inputs: []string{}}, "")
	require.NoError(t, err)
	assert.Equal(t, "1\tone\n2\ttwo\n2\tzwei\n", joined(files))
}

func TestAKeyPlanNeedNotBeReversible(t *testing.T) {
	job := runner.Job[string, string]{
		Keys: &runner.KeyPlan{
			SortKey: func(dst, key []byte) ([]byte, error) { return append(dst, bytes.ToLower(key[1:])...), nil },
			Group:   func(sortKey []byte) []byte { return sortKey[:1] },
		},
		Reduce: runner.Reduce(func(out *runner.Out[string, string], first string, values *runner.Values[string, string]) error {
			var keys []string
			for value := range values.All() {
				keys = append(keys, values.Key()+value)
			}
			out.Emit(first, strings.Join(keys, " "))
			return nil
		}),
	}
	const input = "b\t1\nAy\t2\nax\t3\nB\t4\nAX\t5\n"
	want := []string{"ax\tax3 AX5 Ay2\n", "b\tb1 B4\n"}
	assert.Equal(t, strings.Join(want, ""), joined(mustRun(t, job, input)))
	job.Reducers = 7
	assert.ElementsMatch(t, want, slices.Collect(strings.Lines(joined(mustRun(t, job, input)))))
}

type (
	span    struct{ From, To int32 }
	swapped struct{ To, From int32 }
)

func (span) JavaClass() string    { return "x.Span" }
func (swapped) JavaClass() string { return "x.Span" }

func TestAStructMustMatchTheStoredLayout(t *testing.T) {
	path := t.TempDir() + "/in"
	require.NoError(t, seqfile.WriteFile(path, maps.All(map[int32]span{1: {2, 3}}), seqfile.WriterOptions{}))
	_, _, err := runOn(t, runner.Job[int32, swapped]{}, runner.Config{Inputs: []string{path}}, "")
	require.ErrorContains(t, err, "{From:int,To:int}")
	require.ErrorContains(t, err, "{To:int,From:int}")
}

func TestAJobNeedsNoRename(t *testing.T) {
	store := &vfstest.Memory{}
	store.Put("in/a", []byte("b a b\n"))
	job := runner.Job[text, int64]{Map: runner.MapLines(words), Combine: add}
	_, err := job.Run(t.Context(), runner.Config{Inputs: []string{"in"}, Output: "out", FS: store})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"_SUCCESS": "", "part-r-00000": "a\t1\nb\t2\n"}, vfstest.Tree(t, store, "out"))
}
