package vfs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/internal/storepath"
)

func content(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

func TestAFileAppearsWholeOrNotAtAll(t *testing.T) {
	defer func() { unnamedFiles = true }()
	for _, unnamedFiles = range []bool{true, false} {
		dir, broken := t.TempDir(), errors.New("broken")
		path, fail := filepath.Join(dir, "a", "b", strings.Repeat("f", 255)), func(w io.Writer) error {
			return errors.Join(content("half")(w), broken)
		}
		require.ErrorIs(t, WriteFile(Local{}, path, CreateOptions{}, fail), broken)
		assert.Empty(t, fixture.Entries(t, dir), "not even the parents are left")

		require.NoError(t, WriteFile(Local{}, path, CreateOptions{}, content("old")))
		require.ErrorIs(t, WriteFile(Local{}, path, CreateOptions{}, content("new")), fs.ErrExist)
		require.ErrorIs(t, WriteFile(Local{}, path, CreateOptions{Replace: true}, fail), broken)
		require.ErrorContains(t, WriteFile(Local{}, dir+"/a", CreateOptions{Replace: true}, content("new")), "is a directory")
		assert.Equal(t, "old", string(fixture.ReadFile(t, path)))

		require.NoError(t, WriteFile(Local{}, path, CreateOptions{Replace: true}, content("new")))
		assert.Equal(t, "new", string(fixture.ReadFile(t, path)))
		assert.Len(t, fixture.Entries(t, filepath.Dir(path)), 1)

		require.Error(t, WriteFile(Local{}, dir+"/"+strings.Repeat("c", 252), CreateOptions{Checksum: true}, content("")))
		assert.Equal(t, []string{"a"}, fixture.Entries(t, dir), "no name is left for the checksums")

		late, err := Local{}.Create(t.Context(), dir+"/raced", CreateOptions{})
		require.NoError(t, err)
		fixture.Write(t, dir, "raced", "theirs")
		require.ErrorIs(t, late.Commit(), fs.ErrExist)
	}
}

func TestOneWriterOfAFolderAtATime(t *testing.T) {
	dir := t.TempDir()
	stage, err := Local{}.Stage(dir+"/out/", CreateOptions{})
	require.NoError(t, err)
	_, err = Local{}.Stage(dir+"/out", CreateOptions{Replace: true})
	require.ErrorContains(t, err, "another process is writing")
	require.NoError(t, errors.Join(stage.Mkdir("sub"), CommitJob(stage)))

	t.Chdir(dir + "/out/sub")
	_, err = Local{}.Stage("..", CreateOptions{Replace: true})
	require.ErrorContains(t, err, "holds the current directory")
}

func TestWritersThatRaceNeverMix(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	var owners atomic.Int32
	for range 4 {
		writers.Go(func() {
			for range 1500 {
				if stage, err := (Local{}).Stage(dir+"/out", CreateOptions{}); err == nil {
					assert.EqualValues(t, 1, owners.Add(1))
					assert.NoError(t, os.Mkdir(stage.Scratch()+"/mine", 0o700))
					assert.DirExists(t, stage.Scratch()+"/mine")
					owners.Add(-1)
					stage.Abort()
				}
			}
		})
	}
	writers.Wait()
}

func TestAnOldFolderSurvivesAKillBetweenTheRenames(t *testing.T) {
	dir := t.TempDir()
	fixture.Write(t, dir, ".out.seqtool-tmp/old/part", "precious")
	fixture.Write(t, dir, ".out.seqtool-tmp/new/part", "half")
	_, err := Local{}.Stage(dir+"/out", CreateOptions{})
	require.ErrorIs(t, err, fs.ErrExist)
	assert.Equal(t, map[string]string{"out/part": "precious"}, fixture.Tree(t, dir))
}

func readFrom(path string, offset int64) ([]byte, error) {
	file, err := Local{}.Open(context.Background(), path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return nil, err
	}
	return io.ReadAll(file)
}

func TestChecksumFiles(t *testing.T) {
	dir, data := t.TempDir(), fixture.Read(t, "crc/numbers.txt")
	path := filepath.Join(dir, "numbers.txt")
	require.NoError(t, WriteFile(Local{}, path, CreateOptions{Checksum: true}, content(string(data))))
	require.Equal(t, fixture.Tree(t, fixture.Path("crc")), fixture.Tree(t, dir), "Hadoop's bytes")
	for _, offset := range []int64{0, 700, 1024, int64(len(data))} {
		got, err := readFrom(path, offset)
		require.NoError(t, err)
		assert.Equal(t, data[offset:], got)
	}
	flipped := bytes.Clone(data)
	flipped[1500]++
	for at, changed := range map[int64][]byte{1024: flipped, 512: data[:512], 0: {}, 2560: append(bytes.Clone(data), 'x'), 1536: data[:2000]} {
		fixture.Write(t, dir, "numbers.txt", changed)
		got, err := readFrom(path, 0)
		var mismatch *ChecksumError
		require.ErrorAs(t, err, &mismatch)
		assert.Equal(t, at, mismatch.Start)
		assert.Equal(t, data[:at], got, "what precedes the damage")
	}
	fixture.Write(t, dir, "numbers.txt", flipped)
	file, err := Local{}.Open(t.Context(), path)
	require.NoError(t, err)
	defer file.Close()
	part := make([]byte, 600)
	_, err = file.ReadAt(part, 100)
	require.NoError(t, err)
	assert.Equal(t, data[100:700], part)
	_, err = file.ReadAt(part, 700)
	assert.Equal(t, &ChecksumError{checksumPath(path), 1024, 1536}, err)

	require.NoError(t, WriteFile(Local{}, path, CreateOptions{Replace: true}, content("new")))
	assert.Equal(t, []string{"numbers.txt"}, fixture.Entries(t, dir), "the stale checksums are gone")
}

func TestACheckedFileSeeksAndEndsAsAPlainOneDoes(t *testing.T) {
	path := t.TempDir() + "/f"
	require.NoError(t, WriteFile(Local{}, path, CreateOptions{Checksum: true}, content("abcdef")))
	file, err := Local{}.Open(t.Context(), path)
	require.NoError(t, err)
	defer file.Close()
	_, err = io.ReadFull(file, make([]byte, 2))
	require.NoError(t, err)
	at, err := file.Seek(1, io.SeekCurrent)
	require.NoError(t, err)
	assert.EqualValues(t, 3, at)

	n, err := file.ReadAt(make([]byte, 4), 4)
	assert.Equal(t, 2, n)
	assert.Equal(t, io.EOF, err)
}

func TestAChecksumFileWithAnImpossibleChunkIsRefused(t *testing.T) {
	for _, chunk := range []string{"\x00\x00\x00\x00", "\x7f\xff\xff\xff"} {
		dir := t.TempDir()
		fixture.Write(t, dir, ".f.crc", "crc\x00"+chunk)
		_, err := Local{}.Open(t.Context(), fixture.Write(t, dir, "f", "data"))
		require.ErrorContains(t, err, "is damaged")
	}
}

func TestAnOutputKeepsToItsKind(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	fixture.Write(t, dir, "file", "precious")
	for path, says := range map[string]string{"file": "is a file", Stdio: "standard output"} {
		_, err := Local{}.Stage(path, CreateOptions{Replace: true})
		require.ErrorContains(t, err, says)
	}
	for path, says := range map[string]string{"new/": "is a directory", "": "no name"} {
		require.ErrorContains(t, WriteFile(Local{}, path, CreateOptions{}, content("new")), says)
	}
	assert.Equal(t, map[string]string{"file": "precious"}, fixture.Tree(t, dir))
}

func TestAContextEndsAReadThatWaits(t *testing.T) {
	r, w, err := os.Pipe()
	require.NoError(t, err)
	defer w.Close()
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = r
	ctx, cancel := context.WithCancel(t.Context())
	file, err := Local{}.Open(ctx, Stdio)
	require.NoError(t, err)
	time.AfterFunc(10*time.Millisecond, cancel)
	_, err = io.ReadAll(file)
	require.ErrorIs(t, err, context.Canceled)
}

func ExampleWriteFile() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	err := WriteFile(Local{}, dir+"/report", CreateOptions{}, func(w io.Writer) error {
		_, _ = fmt.Fprintln(w, "the first half")
		return errors.New("no second half")
	})
	left, _ := os.ReadDir(dir)
	fmt.Println(err, left)
	// Output: no second half []
}

func TestSplitURL(t *testing.T) {
	for url, want := range map[string][3]string{
		"hdfs://nn:8020/p/q": {"hdfs", "nn:8020", "/p/q"},
		"HDFS:///p":          {"hdfs", "", "/p"},
		"hdfs:/p":            {"hdfs", "", "/p"},
		"file:/tmp/p":        {"file", "", "/tmp/p"},
		"s3a:/bucket":        {"s3a", "", "/bucket"},
		"notes:/p":           {"", "", "notes:/p"},
		"./hdfs:/p":          {"", "", "./hdfs:/p"},
		"C:/p":               {"", "", "C:/p"},
	} {
		scheme, authority, path := storepath.SplitURL(url)
		assert.Equal(t, want, [3]string{scheme, authority, path}, url)
	}
}
