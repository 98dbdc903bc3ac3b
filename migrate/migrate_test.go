package migrate_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/internal/storepath"
	"github.com/seqtool/seqtool/migrate"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/vfs"
	"github.com/seqtool/seqtool/vfs/vfstest"
	"github.com/seqtool/seqtool/writable"
)

// A trial moves text whose values are ints into the directory lake.
type trial struct {
	*testing.T
	*vfstest.Memory
	migrate.Options
	rejects lines
}

type lines struct{ bytes.Buffer }

func (*lines) Close() error { return nil }

func newTrial(t *testing.T, files ...string) *trial {
	tr := &trial{T: t, Memory: &vfstest.Memory{}}
	tr.Options = migrate.Options{Read: records.ReadOptions{Value: writable.IntType}, Resume: true}
	tr.put(files...)
	return tr
}

func (t *trial) put(pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		t.Put(pair[0], []byte(pair[1]))
	}
}

func (t *trial) remove(name string) { require.NoError(t, t.Remove(t.Context(), name)) }

func (t *trial) try(paths ...string) (migrate.Result, error) {
	t.rejects.Reset()
	return migrate.Run(t.Context(), t.Memory, paths, "lake", t.Options)
}

func (t *trial) run(paths ...string) migrate.Result {
	t.Helper()
	result, err := t.try(paths...)
	require.NoError(t, err)
	return result
}

// lake returns the output without its journal.
func (t *trial) lake() map[string]string {
	files := vfstest.Tree(t.T, t.Memory, "lake")
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasPrefix(name, storepath.Journal) })
	return files
}

func TestAFileThatIsRewrittenInPlaceIsConvertedAgain(t *testing.T) {
	t.Chdir(t.TempDir())
	for i, content := range []string{"a\t1\n", "a\t2\n"} {
		fixture.Write(t, ".", "t/a", content)
		withinOneSecond := time.Unix(1_600_000_000, int64(i)*1e6)
		require.NoError(t, os.Chtimes("t/a", withinOneSecond, withinOneSecond))
		_, err := migrate.Run(t.Context(), vfs.Local{}, []string{"t"}, "lake", migrate.Options{Resume: true})
		require.NoError(t, err)
		got, err := os.ReadFile("lake/a.txt")
		require.NoError(t, err)
		assert.Equal(t, content, string(got))
	}
}

func TestALaterRunDoesWhatIsMissingNewOrChanged(t *testing.T) {
	tr := newTrial(t, "t/d=1/a", "a\t1\n", "t/d=2/a", "b\tx\n", "t/d=3/a", "c\t3\n", "t/d=4/a", "d\t4\n", "t/d=5/\xff%41", "e\t5\n")
	result, err := tr.try("t")
	require.ErrorIs(t, err, migrate.ErrIncomplete)
	require.Len(t, result.Failures, 1)
	require.ErrorContains(t, result.Failures[0], "t/d=2/a: line 1")
	assert.Equal(t, map[string]string{"d=1/a.txt": "a\t1\n", "d=3/a.txt": "c\t3\n", "d=4/a.txt": "d\t4\n", "d=5/\xff%41.txt": "e\t5\n"}, tr.lake())

	tr.put("t/d=2/a", "b\t2\n", "t/d=3/a", "c\t7\n", "t/d=6/a", "f\t6\n")
	tr.remove("t/d=4/a")
	tr.remove("lake/d=1/a.txt")
	result = tr.run("t")
	assert.Equal(t, migrate.Totals{Files: 4, Records: 4, Bytes: 16}, result.Read)
	assert.Equal(t, migrate.Totals{Files: 1, Records: 1, Bytes: 4}, result.Skipped)
	assert.Equal(t, map[string]string{
		"d=1/a.txt": "a\t1\n", "d=2/a.txt": "b\t2\n", "d=3/a.txt": "c\t7\n", "d=4/a.txt": "d\t4\n", "d=5/\xff%41.txt": "e\t5\n", "d=6/a.txt": "f\t6\n", "_SUCCESS": "",
	}, tr.lake())
	assert.Zero(t, tr.run("t").Planned)

	tr.put("t/d=7/a", "g\tx\n")
	_, err = tr.try("t")
	require.Error(t, err)
	assert.NotContains(t, tr.lake(), "_SUCCESS")
}

func TestAFileThatCannotBeOpenedIsPassedOverEvenIfItIsTheFirst(t *testing.T) {
	tr := newTrial(t, "t/a", "SEQ\x06\xff", "t/b", "b\t2\n")
	result, _ := tr.try("t")
	require.Len(t, result.Failures, 1)
	assert.Equal(t, map[string]string{"b.txt": "b\t2\n"}, tr.lake())
}

func TestOnlyARunOverTheWholeTableMarksIt(t *testing.T) {
	tr := newTrial(t, "t/d=1/a", "a\t1\n", "t/d=2/a", "b\t2\n", "other/x", "x\tx\n")
	assert.False(t, tr.run("t/d=1").Marked)
	assert.False(t, tr.run("t/d=2").Marked)
	assert.True(t, tr.run("t/d=*").Marked)
	assert.True(t, tr.run("t/d=1").Marked, "it has done nothing")

	_, err := tr.try("other")
	require.Error(t, err)
	assert.False(t, tr.run("t").Marked, "another run's file is missing")
	tr.remove("other/x")
	assert.True(t, tr.run("t").Marked)
}

func TestOtherSettingsAreRefusedOnceAFileIsFinished(t *testing.T) {
	tr := newTrial(t, "t/a", "a\tx\n")
	tr.Settings = map[string]string{"--value": "int"}
	_, err := tr.try("t")
	require.ErrorIs(t, err, migrate.ErrIncomplete)
	tr.Read.Value, tr.Settings = nil, nil
	tr.run("t")

	tr.Settings = map[string]string{"--value": "text"}
	_, err = tr.try("t")
	require.ErrorContains(t, err, `an earlier run had no --value, and this one has --value "text"`)
	tr.Settings, tr.Write.Format = nil, records.JSONL
	_, err = tr.try("t")
	require.ErrorContains(t, err, `an earlier run had format "text"`)
}

func TestFilesFromElsewhereAreNotOverwritten(t *testing.T) {
	tr := newTrial(t, "t/a", "a\t1\n", "t/b", "b\t2\n", "u/a", "z\t9\n", "lake/a.txt", "a\t1\n", "lake/b.txt", "notes")
	for range 2 {
		result, err := tr.try("t")
		require.ErrorIs(t, err, causes.ErrNotOurs)
		require.Len(t, result.Failures, 1, "a file with the right bytes is adopted")
	}
	_, err := tr.try("u")
	require.ErrorIs(t, err, causes.ErrNotOurs)
	assert.Equal(t, map[string]string{"a.txt": "a\t1\n", "b.txt": "notes"}, tr.lake())

	tr.Replace = true
	tr.run("t")
	assert.Equal(t, map[string]string{"a.txt": "a\t1\n", "b.txt": "b\t2\n", "_SUCCESS": ""}, tr.lake())
}

func TestADirectoryIsRedoneAsOne(t *testing.T) {
	long := strings.Repeat("a\t1\n", 100_000)
	tr := newTrial(t, "t/d=1/a", long, "t/d=1/b", "b\tx\n", "t/d=1/c", "c\t3\n", "t/d=2/a", "d\t4\n")
	tr.FileBytes = 100 << 10
	joined := func() (parts int, content string) {
		for lake := tr.lake(); lake[fmt.Sprintf("d=1/part-%05d.txt", parts)] != ""; parts++ {
			content += lake[fmt.Sprintf("d=1/part-%05d.txt", parts)]
		}
		return parts, content
	}
	for _, written := range []int64{100_002, 0} {
		result, _ := tr.try("t")
		require.Len(t, result.Failures, 1)
		assert.Equal(t, written, result.Written.Records)
		parts, content := joined()
		assert.Greater(t, parts, 1)
		assert.Equal(t, len(long+"c\t3\n"), len(content))
	}

	tr.put("t/d=1/a", "a\t1\n", "t/d=1/b", "b\t2\n")
	assert.EqualValues(t, 3, tr.run("t").Read.Files)
	want := map[string]string{"d=1/part-00000.txt": "a\t1\nb\t2\nc\t3\n", "d=2/part-00000.txt": "d\t4\n", "_SUCCESS": ""}
	assert.Equal(t, want, tr.lake())

	_, err := tr.try("t/d=1/a")
	require.ErrorIs(t, err, causes.ErrNotOurs, "b and c would be lost")
	tr.put("t/d=1/b", "b\tx\n")
	_, err = tr.try("t")
	require.ErrorIs(t, err, migrate.ErrIncomplete)
	delete(want, "_SUCCESS")
	assert.Equal(t, want, tr.lake(), "a file that has gone bad costs no finished work")
}

func TestPartsDoNotDoubleTheFilesOfAnotherRun(t *testing.T) {
	tr := newTrial(t, "t/a", "a\t1\n")
	tr.Resume = false
	tr.run("t")
	tr.Resume, tr.FileBytes = true, 1<<20
	_, err := tr.try("t")
	require.ErrorContains(t, err, "lake/a.txt seems to hold the records of t/a")
}

func TestAPartFromElsewhereIsNotRemoved(t *testing.T) {
	tr := newTrial(t, "t/a", "a\t1\n", "lake/part-00001.txt", "theirs")
	tr.FileBytes = 1 << 20
	_, err := tr.try("t")
	require.ErrorIs(t, err, causes.ErrNotOurs)
	assert.Equal(t, map[string]string{"part-00001.txt": "theirs"}, tr.lake())
}

func TestAnOutputLosesTheExtensionOfItsInputsCodec(t *testing.T) {
	compressed, err := codec.Gzip.Encode(nil, []byte("a\t1\n"))
	require.NoError(t, err)
	tr := newTrial(t, "t/a.txt.gz", string(compressed))
	tr.run("t")
	assert.Equal(t, map[string]string{"a.txt": "a\t1\n", "_SUCCESS": ""}, tr.lake())
}

func TestAnEmptyPartitionDoesNotMarkItsTable(t *testing.T) {
	tr := newTrial(t, "t/d=1/_SUCCESS", "", "t/d=2/a", "b\t2\n")
	assert.False(t, tr.run("t/d=1").Marked)
}

func TestWrongPathsStopARunAtOnce(t *testing.T) {
	tr := newTrial(t, "t/a", "a\t1\n")
	_, err := tr.try("missing")
	require.ErrorIs(t, err, os.ErrNotExist)
	assert.NotErrorIs(t, err, migrate.ErrIncomplete)

	tr.put("lake", "precious")
	_, err = tr.try("t")
	require.ErrorContains(t, err, "lake is a file")
}

func TestRejectsOfFinishedFilesAreKept(t *testing.T) {
	for _, resume := range []bool{false, true} {
		tr := newTrial(t, "t/a", "a\t1\na\tx\n", "t/b", "b\ty\n")
		tr.Resume, tr.Replace, tr.Rejects = resume, !resume, &tr.rejects
		result := tr.run("t")
		assert.Equal(t, [3]int64{3, 1, 2}, [3]int64{result.Read.Records, result.Written.Records, result.Rejected})
		assert.Regexp(t, `^{"path":"t/a","record":2,.*\n{"path":"t/b","record":1,.*\n$`, tr.rejects.String())

		tr.put("t/b", "b\t2\n")
		assert.EqualValues(t, 1, tr.run("t").Rejected)
		assert.Regexp(t, `^{"path":"t/a","record":2,.*\n$`, tr.rejects.String())
	}
}

// A dying store fails all changes after some, as if its process had been killed.
type dying struct {
	*vfstest.Memory
	changes atomic.Int64
}

func (d *dying) change(do func() error) error {
	if d.changes.Add(-1) < 0 {
		return errors.New("killed")
	}
	return do()
}

func (d *dying) Remove(ctx context.Context, name string) error {
	return d.change(func() error { return d.Memory.Remove(ctx, name) })
}

func (d *dying) Create(ctx context.Context, name string, o vfs.CreateOptions) (vfs.Pending, error) {
	file, err := d.Memory.Create(ctx, name, o)
	return dyingFile{file, d}, err
}

type dyingFile struct {
	vfs.Pending
	store *dying
}

func (f dyingFile) Commit() error { return f.store.change(f.Pending.Commit) }

func TestAfterAnyKillsAndChangesALastRunGivesEveryRecordOnce(t *testing.T) {
	for seed := range uint64(200) {
		random, tr, inputs := rand.New(rand.NewPCG(seed, 0)), newTrial(t), map[string]string{}
		tr.FileBytes, tr.Rejects = int64(seed%2), &tr.rejects // each input then fills a part
		for round := range 4 {
			for i := range 5 {
				name := fmt.Sprintf("t/d=%d/%d", random.IntN(3), random.IntN(4))
				inputs[name] = fmt.Sprintf("%s\t%d\n", name, 10*round+i) + strings.Repeat("bad\tx\n", random.IntN(2))
				tr.put(name, inputs[name])
			}
			store := &dying{Memory: tr.Memory}
			store.changes.Store(random.Int64N(14))
			result, err := migrate.Run(t.Context(), store, []string{"t"}, "lake", tr.Options)
			require.Equal(t, err == nil, result.Marked, "seed %d: %v", seed, err)
		}
		require.True(t, tr.run("t").Marked, "seed %d", seed)
		all := strings.Join(slices.Collect(maps.Values(inputs)), "")
		got := strings.Join(slices.Collect(maps.Values(tr.lake())), "")
		require.ElementsMatch(t, slices.Collect(strings.Lines(strings.ReplaceAll(all, "bad\tx\n", ""))), slices.Collect(strings.Lines(got)), "seed %d", seed)
		require.Equal(t, strings.Count(all, "bad"), strings.Count(tr.rejects.String(), "\n"), "seed %d", seed)
	}
}

// A watched store counts the files that are opened.
type watched struct {
	vfs.Local
	opened atomic.Int64
}

func (w *watched) Open(ctx context.Context, name string) (vfs.File, error) {
	w.opened.Add(1)
	return w.Local.Open(ctx, name)
}

func TestRunsShareAnOutputAndLeaveALastOneNothingToRead(t *testing.T) {
	t.Chdir(t.TempDir())
	const partitions, files = 12, 25
	for i := range partitions * files {
		name := fmt.Sprintf("t/d=%d/%d", i%partitions, i)
		require.NoError(t, os.MkdirAll(path.Dir(name), 0o777))
		require.NoError(t, os.WriteFile(name, []byte("a\t1\n"), 0o666))
	}
	var runs sync.WaitGroup
	for i := range partitions {
		runs.Go(func() {
			_, err := migrate.Run(t.Context(), vfs.Local{}, []string{fmt.Sprint("t/d=", i)}, "lake", migrate.Options{Resume: true})
			assert.NoError(t, err)
		})
	}
	runs.Wait()
	for range 2 {
		store := &watched{}
		result, err := migrate.Run(t.Context(), store, []string{"t"}, "lake", migrate.Options{Resume: true})
		require.NoError(t, err)
		assert.Zero(t, result.Planned)
		assert.EqualValues(t, partitions*files, result.Skipped.Records)
		assert.Less(t, store.opened.Load(), int64(partitions*files/2))
	}
}

// The stored journal names the first and the second file that a store in memory gets.
func TestAStoredJournalIsRead(t *testing.T) {
	tr := newTrial(t, "s/d=1/a b", "a\t1\n", "lake/d=1/a b.txt", "a\t1\n")
	tr.Put("lake/_seqtool/_journal-1", fixture.Read(t, "journal/v1"))
	assert.Equal(t, migrate.Totals{Files: 1, Records: 1, Bytes: 4}, tr.run("s").Skipped)

	tr.put("lake/_seqtool/_journal-2", `{"version":2}`)
	_, err := tr.try("s")
	require.ErrorContains(t, err, "version 2")
}

// Whatever a file of the journal says, a run that succeeds leaves the right output.
func FuzzJournal(f *testing.F) {
	f.Add(`{"version":1,"settings":{}}` + "\n" + `{"unit":"a.txt","turn":7,"open":true,"inputs":[{"path":"t/%61","size":4}]}` + "\n")
	f.Add(`{"version":1,"settings":{"format":"text"}}` + "\n" + `{"unit":"d/","turn":1,"inputs":[],"outputs":[{"path":"a.txt","size":4,"modified":1,"id":"x"}],"rejects":1,"changes":{"a":1}}`)
	f.Fuzz(func(t *testing.T, segment string) {
		tr := newTrial(t, "t/a", "a\t1\n", "lake/"+storepath.Journal+"/_journal-X", segment)
		if _, err := tr.try("t"); err == nil {
			assert.Equal(t, "a\t1\n", tr.lake()["a.txt"])
		}
	})
}

func TestAFileThatAKillLeftUnrecordedStaysIfItIsRight(t *testing.T) {
	tr := newTrial(t, "t/a", "a\t1\n")
	store := &dying{Memory: tr.Memory}
	store.changes.Store(2) // the claim and the file
	_, err := migrate.Run(t.Context(), store, []string{"t"}, "lake", tr.Options)
	require.ErrorContains(t, err, "killed")
	before, err := tr.Stat(t.Context(), "lake/a.txt")
	require.NoError(t, err)

	require.True(t, tr.run("t").Marked)
	after, err := tr.Stat(t.Context(), "lake/a.txt")
	require.NoError(t, err)
	assert.Equal(t, before, after)
	assert.EqualValues(t, 1, tr.run("t").Skipped.Records)

	tr.put("t/b", "b\t2\n")
	store.changes.Store(3) // _SUCCESS goes first
	_, err = migrate.Run(t.Context(), store, []string{"t"}, "lake", tr.Options)
	require.ErrorContains(t, err, "killed")
	require.Equal(t, "b\t2\n", tr.lake()["b.txt"])
	tr.put("t/b", "b\t3\n")
	require.True(t, tr.run("t").Marked)
	assert.Equal(t, "b\t3\n", tr.lake()["b.txt"])
}
