package multiout_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/internal/listing"
	"github.com/seqtool/seqtool/multiout"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/vfs"
	"github.com/seqtool/seqtool/vfs/vfstest"
	"github.com/seqtool/seqtool/writable"
)

func text(s string) []byte { return append(writable.AppendVLong(nil, int64(len(s))), s...) }

// A caseless stage stands for a disk that ignores case, and watches the open files.
type caseless struct {
	vfs.Stage
	t     *testing.T
	taken map[string]bool
	open  int
}

func (c *caseless) take(name string) error {
	if c.taken[strings.ToLower(name)] {
		return fs.ErrExist
	}
	c.taken[strings.ToLower(name)] = true
	return nil
}

func (c *caseless) Mkdir(name string) error {
	if err := c.take(name); err != nil {
		return err
	}
	return c.Stage.Mkdir(name)
}

func (c *caseless) Write(name string, write func(io.Writer) error) error {
	if err := c.take(name); err != nil {
		return err
	}
	c.open++
	defer func() { c.open-- }()
	require.Equal(c.t, 1, c.open, "files open at once")
	return c.Stage.Write(name, write)
}

// write gives each part its "key=value" records, the last part first.
func write(t *testing.T, o multiout.Options, parts ...[]string) (dir string, _ error) {
	dir = t.TempDir() + "/out"
	w, err := multiout.NewWriter(writable.TextType, writable.TextType, o)
	if err != nil {
		return dir, err
	}
	defer w.Close()
	for number, pairs := range slices.Backward(parts) {
		part := w.Part(number)
		part.SetInput("in.txt")
		for _, pair := range pairs {
			key, value, _ := strings.Cut(pair, "=")
			if err := part.Write(text(key), text(value)); err != nil {
				return dir, err
			}
		}
		require.NoError(t, part.Close())
	}
	stage, err := vfs.Local{}.Stage(dir, vfs.CreateOptions{Checksum: true})
	require.NoError(t, err)
	defer stage.Abort()
	_, err = w.WriteFiles(t.Context(), &caseless{Stage: stage, t: t, taken: map[string]bool{}})
	return dir, errors.Join(err, stage.Commit())
}

func visible(t *testing.T, dir string) map[string]string {
	files := fixture.Tree(t, dir)
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, ".crc") })
	return files
}

// readBack reads a directory as a later job would.
func readBack(t *testing.T, dir string) (pairs []string, files int) {
	for file := range listing.List(t.Context(), vfs.Local{}, dir) {
		r, err := records.Open(vfs.Local{}, file.Path, records.ReadOptions{})
		require.NoError(t, err)
		files++
		for r.Next() {
			key, _ := writable.TextType.AppendText(nil, r.Key())
			pairs = append(pairs, string(key)+"="+string(r.Value()[1:]))
		}
		require.NoError(t, errors.Join(r.Err(), r.Close()))
	}
	return pairs, files
}

func TestNoKeyIsLostOrMisread(t *testing.T) {
	var pairs []string
	for i, key := range []string{
		"plain", "Plain", "PLAIN", "../x", "/abs", "a/b", "a%2Fb", `a\b`, "_SUCCESS", ".x", ".", "..", "", "%", "12:30", "x", "x.gz", "x.GZ",
		"x.jsonl", "x.seq", "nul", "COM1.txt", "dot.", "space ", "\x00", "\xff", "\ufeffmark", "SEQ\x06", "数据", "data", "index",
		strings.Repeat("x", 300), strings.Repeat("x", 301), strings.Repeat("数", 83), strings.Repeat("/", 100),
	} {
		pairs = append(pairs, fmt.Sprint(key, "=", i))
	}
	for _, files := range []records.WriteOptions{{}, {Codec: codec.Gzip}, {Format: records.Seq}, {Format: records.JSONL, Codec: codec.Zlib}} {
		for _, template := range []string{"{key}", "{key}/part-{part}"} {
			dir, err := write(t, multiout.Options{Template: template, Files: files}, pairs)
			require.NoError(t, err)
			got, count := readBack(t, dir)
			assert.ElementsMatch(t, pairs, got)
			assert.Len(t, pairs, count)
		}
	}
}

func TestEscape(t *testing.T) {
	for key, want := range map[string]string{
		"New York, NY": "New York, NY", "数据.txt": "数据.txt", "../x": "%2E.%2Fx", "_SUCCESS": "%5FSUCCESS", "": "%", "100%": "100%25",
		"12:30": "12%3A30", "x.gz": "x%2Egz", "aux": "%61ux", "a\x1b[0m": "a%1B[0m",
	} {
		assert.Equal(t, want, multiout.Escape([]byte(key)))
	}
}

func TestNames(t *testing.T) {
	first, second := []string{"a=1", "b=2", "a=3"}, []string{"a=4"}
	for template, want := range map[string]map[string]string{
		"":               {"a": "a\t1\na\t3\na\t4\n", "b": "b\t2\n"},
		"{key}-r-{part}": {"a-r-00000": "a\t1\na\t3\n", "a-r-00001": "a\t4\n", "b-r-00000": "b\t2\n"},
		"x/{input}":      {"x/in.txt": "a\t1\nb\t2\na\t3\na\t4\n"},
	} {
		dir, err := write(t, multiout.Options{Template: template}, first, second)
		require.NoError(t, err)
		assert.Equal(t, want, visible(t, dir))
	}

	dir, err := write(t, multiout.Options{Template: "{key}-{value}", Files: records.WriteOptions{OmitKey: true}}, []string{"a-b=c", "a=b-c"})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"a%2Db-c": "c\n", "a-b-c": "b-c\n"}, visible(t, dir))

	for _, template := range []string{"../{key}", "/{key}", "{key}/", "_{key}", "{name}", "{key", "{key}.gz", "a:{key}"} {
		_, err := write(t, multiout.Options{Template: template})
		require.ErrorContains(t, err, "name template", template)
	}
}

func TestANamer(t *testing.T) {
	o := multiout.Options{Namer: func(dst []byte, r multiout.Record) []byte { return append(dst, r.Key...) }}
	dir, err := write(t, o, []string{"a/b=1", "a=2"})
	require.NoError(t, err)
	got, _ := readBack(t, dir)
	assert.ElementsMatch(t, []string{"a/b=1", "a=2"}, got, "a file and a directory of one name")
	for _, name := range []string{"../x", "_SUCCESS", "", "a//b", "x.gz", "a\x00b"} {
		_, err := write(t, o, []string{name + "=1"})
		require.ErrorContains(t, err, "output name", name)
	}
	o.Template = "{key}"
	_, err = write(t, o)
	require.ErrorContains(t, err, "not both")
}

func TestManyNamesInLittleMemory(t *testing.T) {
	var parts [2][]string
	for i := range 1500 {
		parts[0], parts[1] = append(parts[0], fmt.Sprint(i, "=a")), append(parts[1], fmt.Sprint(i, "=b"))
	}
	dir, err := write(t, multiout.Options{MemoryBytes: 1}, parts[:]...)
	require.NoError(t, err)
	files := visible(t, dir)
	assert.Len(t, files, 1500)
	assert.Equal(t, "1234\ta\n1234\tb\n", files["1234"])
}

func TestALargeFileBetweenSmallOnesHasAllItsRecords(t *testing.T) {
	pairs := []string{"a=1", "c=3"}
	var large strings.Builder
	for i := range 600 {
		value := fmt.Sprintf("%01000d", i)
		pairs = append(pairs, "b="+value)
		large.WriteString("b\t" + value + "\n")
	}
	dir, err := write(t, multiout.Options{}, pairs)
	require.NoError(t, err)
	assert.True(t, maps.Equal(map[string]string{"a": "a\t1\n", "b": large.String(), "c": "c\t3\n"}, visible(t, dir)))
}

func TestAKeyThatSpellsHivesNullIsNotTakenForIt(t *testing.T) {
	o := multiout.Options{Template: "day={key}/a", Files: records.WriteOptions{OmitKey: true}}
	dir, err := write(t, o, []string{"=1", "__HIVE_DEFAULT_PARTITION__=2"})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"day=__HIVE_DEFAULT_PARTITION__/a": "1\n", "day=%5F_HIVE_DEFAULT_PARTITION__/a": "2\n"}, visible(t, dir))
}

func TestAPartThatIsLeftOpenIsWritten(t *testing.T) {
	w, err := multiout.NewWriter(writable.TextType, writable.TextType, multiout.Options{})
	require.NoError(t, err)
	defer w.Close()
	part := w.Part(0)
	require.NoError(t, part.Write(text("k"), text("v")))
	store := &vfstest.Memory{}
	stage, err := store.NewStage(t.Context(), "out", vfs.CreateOptions{})
	require.NoError(t, err)
	_, err = w.WriteFiles(t.Context(), stage)
	require.NoError(t, errors.Join(err, stage.Commit()))
	assert.Equal(t, map[string]string{"k": "k\tv\n"}, vfstest.Tree(t, store, "out"))
	require.ErrorIs(t, part.Write(text("k"), text("late")), fs.ErrClosed)
}

func ExampleWriter() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)

	w, _ := multiout.NewWriter(writable.TextType, writable.TextType, multiout.Options{Template: "{key}-r-{part}"})
	defer w.Close()
	part := w.Part(0)
	for _, city := range []string{"Oslo", "../Lima", "Oslo"} {
		key, _ := writable.TextType.AppendFromText(nil, []byte(city))
		_ = part.Write(key, key)
	}
	_ = part.Close()

	stage, _ := vfs.Local{}.Stage(dir+"/out", vfs.CreateOptions{})
	defer stage.Abort()
	if _, err := w.WriteFiles(context.Background(), stage); err == nil {
		_ = vfs.CommitJob(stage)
	}
	fmt.Println(fs.Glob(os.DirFS(dir+"/out"), "*"))
	// Output: [%2E.%2FLima-r-00000 Oslo-r-00000 _SUCCESS] <nil>
}
