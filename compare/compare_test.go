package compare_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/compare"
	"github.com/seqtool/seqtool/dataset"
	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/internal/fixture/s3server"
	"github.com/seqtool/seqtool/internal/store"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/records/parquet"
	"github.com/seqtool/seqtool/vfs"
	"github.com/seqtool/seqtool/vfs/s3"
	"github.com/seqtool/seqtool/writable"
)

func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "")
	defer os.RemoveAll(dir)
	_ = os.WriteFile(dir+"/a.txt", []byte("Lima\t12.5\nOslo\t3\n"), 0o666)
	_ = os.WriteFile(dir+"/b.txt", []byte("Oslo\t4\nLima\t12.50\n"), 0o666)

	a, _ := dataset.Find(ctx, vfs.Local{}, dir+"/a.txt")
	b, _ := dataset.Find(ctx, vfs.Local{}, dir+"/b.txt")
	typed := records.ReadOptions{Value: writable.DoubleType}
	report, err := compare.Inputs(ctx, compare.Input{Files: a, Read: typed}, compare.Input{Files: b}, compare.Options{Samples: 1})
	if err != nil {
		panic(err)
	}
	fmt.Println(report.Same, report.Only, report.Columns, report.Samples[1][0].JSON)
	// Output: false [1 1] [value] {"key":"Oslo","value":4.0}
}

func input(t *testing.T, fsys vfs.FS, path string) compare.Input {
	files, err := dataset.Find(t.Context(), fsys, path)
	require.NoError(t, err)
	formats := []records.InputFormat{&parquet.Format{}, records.Seq, records.JSONL, records.CSV, records.Text}
	return compare.Input{Files: files, Read: records.ReadOptions{Formats: formats}}
}

// A modelColumn has a type for each side, and some values that all differ. Each is spelled for A and then for B, or once for both.
type modelColumn struct {
	name   string
	types  [2]string
	values [][]string
}

var model = []modelColumn{
	{"id", [2]string{"int", "long"}, [][]string{{"0"}, {"1"}, {"10"}, {"-1"}, {"100"}}},
	{"left", [2]string{"optional(text)", "optional(text)"}, [][]string{{"null"}, {`""`}, {`"a"`}, {`"ab"`}, {`"\u0000"`}}},
	{"right", [2]string{"optional(text)", "optional(text)"}, [][]string{{"null"}, {`""`}, {`"b"`}, {`"ab"`}, {`"longer than one block of a cipher"`}}},
	{"price", [2]string{"decimal(20,1)", "decimal(38,6)"}, [][]string{
		{"12.5", "12.50"}, {"125"}, {"0"}, {"-12.5"}, {"1000000000000000001"}, {"1000000000000000000"}, {"100000000000000000.1"},
	}},
	{"mixed", [2]string{"double", "decimal(30,9)"}, [][]string{
		{"0.1", "0.100"}, {"1"}, {"1152921504606846976"}, {"-0.0", "0"}, {"1e20"}, {"0.123456789"}, {"0.12345679"},
	}},
	{"ratio", [2]string{"float", "double"}, [][]string{{`"NaN"`}, {`"Infinity"`}, {`"-Infinity"`}, {"0.5"}, {"0"}}},
	{"at", [2]string{"millis", "micros"}, [][]string{{"1", "1000"}, {"1000", "1000000"}, {"0"}, {"-1", "-1000"}}},
	{"lists", [2]string{"optional([[optional(text)]])", "optional([[optional(text)]])"}, [][]string{
		{"null"}, {"[]"}, {"[[]]"}, {"[[],[]]"}, {"[[null]]"}, {`[[""]]`}, {`[["a","b"]]`}, {`[["b","a"]]`}, {`[["a"],["b"]]`}, {`[["ab"]]`},
	}},
	{"counts", [2]string{"[text:int]", "[text:long]"}, [][]string{
		{"[]"},
		{`[{"key":"a","value":1},{"key":"b","value":2}]`, `[{"key":"b","value":2},{"key":"a","value":1}]`},
		{`[{"key":"a","value":2},{"key":"b","value":1}]`},
		{`[{"key":"a","value":1}]`},
	}},
	{"point", [2]string{"optional({x:optional(int),y:optional(int)})", "optional({y:optional(long),x:optional(long)})"}, [][]string{
		{"null"}, {"{}"}, {`{"x":1}`}, {`{"y":1}`}, {`{"x":1,"y":2}`}, {`{"x":2,"y":1}`},
	}},
	{"extra", [2]string{"text(json)", "text(json)"}, [][]string{
		{`{"a":1,"b":[2]}`, `{"b":[2.0],"a":10e-1}`}, {`{"a":[2],"b":1}`}, {`"1"`}, {"1"}, {"[1,2]"}, {"[2,1]"}, {"{}"}, {"[]"}, {`"A"`, `"\u0041"`},
		{`{"entries":[{"key":1,"value":2},{"key":3,"value":4}]}`, `{"entries":[{"key":3,"value":4},{"key":1,"value":2}]}`},
	}},
}

// A modelRow has the index of each column's value.
type modelRow [11]int

// writeSide spreads rows over two files. B has its columns in reverse.
func writeSide(t *testing.T, side int, rows []modelRow, format records.OutputFormat) string {
	var fields []string
	for _, c := range model {
		fields = append(fields, c.name+":"+c.types[side])
	}
	if side == 1 {
		slices.Reverse(fields)
	}
	layout, err := writable.ParseType("{" + strings.Join(fields, ",") + "}")
	require.NoError(t, err)
	dir, o := t.TempDir(), records.WriteOptions{Format: format}
	for file, some := range [][]modelRow{rows[:len(rows)/2], rows[len(rows)/2:]} {
		var content bytes.Buffer
		w, err := records.NewWriter(&content, writable.NullType, layout, o)
		require.NoError(t, err)
		for _, row := range some {
			var members []string
			for i, c := range model {
				spellings := c.values[row[i]]
				members = append(members, fmt.Sprintf("%q:%s", c.name, spellings[side%len(spellings)]))
			}
			wire, err := layout.AppendFromJSON(nil, []byte("{"+strings.Join(members, ",")+"}"))
			require.NoError(t, err)
			require.NoError(t, w.Write(nil, wire))
		}
		require.NoError(t, w.Close())
		fixture.Write(t, dir, fmt.Sprint(file, format.Traits().Extensions[0]), content.String())
	}
	return dir
}

// judge counts with maps.
func judge(a, b []modelRow) compare.Report {
	want := compare.Report{Rows: [2]int64{int64(len(a)), int64(len(b))}, Columns: []string{}}
	surplus := map[modelRow]int64{}
	var values [len(modelRow{})][2]map[int]int
	for side, rows := range [][]modelRow{a, b} {
		for i := range values {
			values[i][side] = map[int]int{}
		}
		for _, row := range rows {
			surplus[row] += int64(1 - 2*side)
			for i, value := range row {
				values[i][side][value]++
			}
		}
	}
	for _, n := range surplus {
		want.Only[0] += max(n, 0)
		want.Only[1] += max(-n, 0)
	}
	for i, c := range model {
		if !maps.Equal(values[i][0], values[i][1]) {
			want.Columns = append(want.Columns, c.name)
		}
	}
	want.Same = want.Only == [2]int64{}
	return want
}

func TestAgreesWithAModel(t *testing.T) {
	formats := []records.OutputFormat{&parquet.Format{}, records.CSV, records.JSONL}
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		var a []modelRow
		for range 2 + random.IntN(12) {
			var row modelRow
			for i, c := range model {
				row[i] = random.IntN(len(c.values))
			}
			a = append(a, slices.Repeat([]modelRow{row}, 1+random.IntN(2))...)
		}
		b := slices.Clone(a)
		for range random.IntN(3) {
			i, j, column := random.IntN(len(b)), random.IntN(len(b)), random.IntN(len(model))
			switch random.IntN(5) {
			case 0:
				b = append(b, b[i], b[i])
			case 1:
				b[i][column], b[j][column] = b[j][column], b[i][column]
			default:
				b[i][column] = random.IntN(len(model[column].values))
			}
		}
		random.Shuffle(len(b), func(i, j int) { b[i], b[j] = b[j], b[i] })
		inA := input(t, vfs.Local{}, writeSide(t, 0, a, formats[0]))
		inB := input(t, vfs.Local{}, writeSide(t, 1, b, formats[seed%3]))
		got, err := compare.Inputs(t.Context(), inA, inB, compare.Options{})
		require.NoError(t, err, "seed %d", seed)
		want := judge(a, b)
		if formats[seed%3] == formats[0] && slices.Contains(want.Columns, "mixed") { // text takes A's types
			want.Types = map[string][2]string{"mixed": {"double", "decimal(30,9)"}}
		}
		require.Equal(t, want, got, "seed %d", seed)
	}
}

func TestNoTwoValuesOfTheModelAreTheSame(t *testing.T) {
	for column, c := range model {
		var dirs [2][]string
		for value := range c.values {
			var row modelRow
			row[column] = value
			for side := range dirs {
				dirs[side] = append(dirs[side], writeSide(t, side, []modelRow{row}, &parquet.Format{}))
			}
		}
		for i, a := range dirs[0] {
			for j, b := range dirs[1] {
				got, err := compare.Inputs(t.Context(), input(t, vfs.Local{}, a), input(t, vfs.Local{}, b), compare.Options{})
				require.NoError(t, err)
				assert.Equal(t, i == j, got.Same, "%v and %v", c.values[i], c.values[j])
			}
		}
	}
}

func TestSingleValues(t *testing.T) {
	write := func(layout, json string) compare.Input {
		typ, err := writable.ParseType("a.Row{v:" + layout + "}")
		require.NoError(t, err)
		wire, err := typ.AppendFromJSON(nil, []byte(`{"v":`+json+`}`))
		require.NoError(t, err)
		var content bytes.Buffer
		w, err := records.NewWriter(&content, writable.NullType, typ, records.WriteOptions{Format: records.Seq})
		require.NoError(t, err)
		require.NoError(t, w.Write(nil, wire))
		require.NoError(t, w.Close())
		return input(t, vfs.Local{}, fixture.Write(t, t.TempDir(), "f.seq", content.String()))
	}
	const uuid = `"00000000-0000-0000-0000-00000000000%d"`
	for _, c := range []struct {
		layoutA, a, layoutB, b string
		same                   bool
	}{
		{"ulong", "18446744073709551615", "decimal(20,0)", "18446744073709551615", true},
		{"ulong", "18446744073709551615", "long", "-1", false},
		{"uuid", fmt.Sprintf(uuid, 1), "uuid", fmt.Sprintf(uuid, 2), false},
		{"{x:int,X:int}", `{"x":1,"X":2}`, "{x:int,X:int}", `{"x":2,"X":1}`, false},
		{"json", "[0]", "json", "[-0.0e5]", true},
		{"json", "[true]", "json", "[false]", false},
		{"json", "[null]", "json", "[false]", false},
		{"json", `{"a":null}`, "json", "{}", false},
		{"json", "1e9999999999", "json", "1e9999999998", false},
		{"json", `{"entries":[{"key":1},{"key":2}]}`, "json", `{"entries":[{"key":2},{"key":1}]}`, false},
	} {
		got, err := compare.Inputs(t.Context(), write(c.layoutA, c.a), write(c.layoutB, c.b), compare.Options{})
		require.NoError(t, err, c)
		assert.Equal(t, c.same, got.Same, c)
	}
}

func numbered(from, to int) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&text, "%d\tv%d\n", i, i%7)
	}
	return text.String()
}

func TestCountsBeyondItsMemory(t *testing.T) {
	dir := t.TempDir()
	a := fixture.Write(t, dir, "a.txt", numbered(0, 200_000))
	b := fixture.Write(t, dir, "b.txt", numbered(7, 200_000)+numbered(50, 53))
	run := func(tempDir string) (compare.Report, error) {
		o := compare.Options{Memory: 1 << 20, TempDir: tempDir, Samples: 2}
		return compare.Inputs(t.Context(), input(t, vfs.Local{}, a), input(t, vfs.Local{}, b), o)
	}
	got, err := run(dir)
	require.NoError(t, err)
	assert.Equal(t, [2]int64{7, 3}, got.Only)
	assert.Equal(t, []compare.Sample{{a, 1, `{"key":"0","value":"v0"}`}, {a, 2, `{"key":"1","value":"v1"}`}}, got.Samples[0])
	assert.Equal(t, compare.Sample{Path: b, Row: 199_994, JSON: `{"key":"50","value":"v1"}`}, got.Samples[1][0])

	got, err = run(filepath.Join(dir, "missing"))
	require.Error(t, err, "the sort spills")
	assert.Zero(t, got)
}

func TestSidesThatAgreeAreReadOnceAndNothingIsWritten(t *testing.T) {
	dir, text := t.TempDir(), numbered(0, 400_000)
	var read atomic.Int64
	fsys := store.Counted(vfs.Local{}, func(n int) { read.Add(int64(n)) })
	a, b := input(t, fsys, fixture.Write(t, dir, "a.txt", text)), input(t, fsys, fixture.Write(t, dir, "b.txt", text))
	got, err := compare.Inputs(t.Context(), a, b, compare.Options{Memory: 1 << 20, TempDir: filepath.Join(dir, "missing")})
	require.NoError(t, err)
	assert.True(t, got.Same)
	assert.InEpsilon(t, 2*len(text), read.Load(), 0.25, "only the starts of files are read again")
}

func TestATreeOnS3EqualsALocalFile(t *testing.T) {
	s3server.New(t, map[string]string{"t/0": numbered(500, 900), "t/1": numbered(0, 500)})
	local := input(t, vfs.Local{}, fixture.Write(t, t.TempDir(), "a.txt", numbered(0, 900)))
	got, err := compare.Inputs(t.Context(), local, input(t, s3.New(), "s3://bucket/t"), compare.Options{})
	require.NoError(t, err)
	assert.Equal(t, compare.Report{Same: true, Rows: [2]int64{900, 900}, Columns: []string{}}, got)
}
