package records_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/records/avro"
	"github.com/seqtool/seqtool/records/hive"
	"github.com/seqtool/seqtool/records/parquet"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/textkv"
	"github.com/seqtool/seqtool/vfs/vfstest"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/datum"
	"github.com/seqtool/seqtool/writable/payload"
)

func ExampleReject() {
	var store vfstest.Memory
	store.Put("scores.tsv", []byte("ann\t7\nbob\tmany\ncy\t9\n"))
	r, err := records.Open(&store, "scores.tsv", records.ReadOptions{
		Value: writable.IntType,
		Rejects: func(reject records.Reject) error {
			_, err := fmt.Printf("%s\n", reject.AppendJSON(nil))
			return err
		},
	})
	if err != nil {
		panic(err)
	}
	defer r.Close()
	w, err := records.NewWriter(os.Stdout, r.Schema().Key, r.Schema().Value, records.WriteOptions{Format: records.JSONL})
	if err != nil {
		panic(err)
	}
	if err := errors.Join(w.CopyFrom(r), w.Close()); err != nil {
		panic(err)
	}
	// Output:
	// {"path":"scores.tsv","record":2,"reason":"value: \"many\" is not an integer","text":"bob\tmany"}
	// {"key":"ann","value":7}
	// {"key":"cy","value":9}
}

// A dirtyRow has a number that may be none, and a name that an output may refuse.
type dirtyRow struct{ number, name string }

const (
	notNumber = "x"
	longName  = "too long for the limit of the output by far and then a good deal more than that so as to be quite sure"
	cutName   = "caf\xc3"
	lineLimit = 90
)

func dirtyRows(random *rand.Rand, count int, badShare float64) []dirtyRow {
	rows := make([]dirtyRow, count)
	for i := range rows {
		rows[i] = dirtyRow{fmt.Sprint(i), "name"}
		if random.Float64() < badShare || i == 0 {
			rows[i] = []dirtyRow{{notNumber, "name"}, {notNumber, cutName}, {fmt.Sprint(i), longName}, {fmt.Sprint(i), cutName}}[random.IntN(4)]
		}
		if badShare == 1 {
			rows[i].number = notNumber
		}
	}
	return rows
}

// A dirtyInput is one way to store the rows.
type dirtyInput struct {
	options records.ReadOptions
	// row gives the bytes that a reject must have, and file puts those together.
	row  func(dirtyRow) string
	file func(rows []string) string
}

func asLines(header string) func([]string) string {
	return func(rows []string) string { return header + strings.Join(rows, "\n") + "\n" }
}

func spelled(format string) func(dirtyRow) string {
	return func(r dirtyRow) string { return fmt.Sprintf(format, r.number, r.name) }
}

func asSeq(t *testing.T, value *writable.Type, wire func(row string) []byte) func([]string) string {
	return func(rows []string) string {
		var file strings.Builder
		w, err := seqfile.NewRawWriter(&file, writable.NullType, value, seqfile.WriterOptions{Compression: seqfile.Block, BlockBytes: 50_000})
		require.NoError(t, err)
		for _, row := range rows {
			require.NoError(t, w.Write(nil, wire(row)))
		}
		require.NoError(t, w.Close())
		return file.String()
	}
}

func withVInt(text string) []byte {
	return append(writable.AppendVLong(nil, int64(len(text))), text...)
}

func avroString(text string) string { return string(binary.AppendVarint(nil, int64(len(text)))) + text }

func asAvro(rows []string) string {
	const marker = "0123456789abcdef"
	const schema = `{"type":"record","name":"R","fields":[{"name":"n","type":"string"},{"name":"name","type":"string"}]}`
	block := string(binary.AppendVarint(nil, int64(len(rows)))) + avroString(strings.Join(rows, ""))
	return "Obj\x01\x02" + avroString("avro.schema") + avroString(schema) + "\x00" + marker + block + marker
}

func dirtyInputs(t *testing.T) map[string]dirtyInput {
	fields := layout(t, "com.example.Row{n:int,name:text}")
	inHive := func(clauses string) records.ReadOptions {
		statement, err := hive.Parse("CREATE TABLE t (n int, name string) " + clauses)
		require.NoError(t, err)
		return records.ReadOptions{Format: &hive.Input{Table: statement}, Value: fields}
	}
	as := func(format records.InputFormat) records.ReadOptions {
		return records.ReadOptions{Format: format, Key: writable.NullType, Value: fields}
	}
	object := func(r dirtyRow) string {
		return fmt.Sprintf(`{"n":%s,"name":%s}`, r.number, datum.AppendJSONString(nil, []byte(r.name)))
	}
	wire := func(r dirtyRow) string {
		var n uint32
		if _, err := fmt.Sscan(r.number, &n); err != nil {
			return r.number
		}
		return string(binary.BigEndian.AppendUint32(nil, n)) + string(withVInt(r.name))
	}
	return map[string]dirtyInput{
		"text":     {as(records.Text), spelled("%s\t%s"), asLines("")},
		"lines":    {as(records.Lines), spelled("%s,%s"), asLines("")},
		"csv":      {as(records.CSV), spelled(`%s,"%s"`), asLines("n,name\n\n")},
		"jsonl":    {as(records.JSONL), object, asLines("")},
		"avro":     {as(avro.Format{}), func(r dirtyRow) string { return avroString(r.number) + avroString(r.name) }, asAvro},
		"layout":   {as(records.Seq), wire, asSeq(t, layout(t, "com.example.Row"), func(row string) []byte { return []byte(row) })},
		"hive":     {inHive(""), spelled("%s\x01%s"), asLines("")},
		"hive seq": {inHive("STORED AS SEQUENCEFILE"), spelled("%s\x01%s"), asSeq(t, writable.TextType, withVInt)},
		"opencsv":  {inHive("ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"), spelled(`"%s","%s"`), asLines("")},
		"regex": {
			inHive("ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe' WITH SERDEPROPERTIES ('input.regex'='([0-9]+) (.*)')"),
			spelled("%s %s"), asLines(""),
		},
	}
}

func TestWrittenAndRejectedAddUpToRead(t *testing.T) {
	outputs := map[string]records.WriteOptions{
		"parquet": {Format: &parquet.Format{}},
		"seq":     {Format: records.Seq, MaxRecordBytes: lineLimit},
		"csv":     {Format: records.CSV, MaxRecordBytes: lineLimit},
		"jsonl":   {Format: records.JSONL, MaxRecordBytes: lineLimit},
	}
	for inName, in := range dirtyInputs(t) {
		for outName, out := range outputs {
			t.Run(inName+" to "+outName, func(t *testing.T) {
				random := rand.New(rand.NewPCG(1, uint64(len(t.Name()))))
				for _, share := range []float64{0.001, 0.5, 1} {
					rows := dirtyRows(random, int(500+9_000*(1-share)), share)
					checkAccounts(t, rows, in, out, 1+random.IntN(4))
				}
			})
		}
	}
}

func checkAccounts(t *testing.T, rows []dirtyRow, in dirtyInput, out records.WriteOptions, workers int) {
	t.Helper()
	var stored, wantNumbers, wantRejects, rejects []string
	for i, row := range rows {
		stored = append(stored, in.row(row))
		isRefused := row.name == longName && out.MaxRecordBytes > 0 || row.name == cutName && out.MaxRecordBytes == 0
		if row.number == notNumber || isRefused {
			wantRejects = append(wantRejects, fmt.Sprint(i+1, " ", stored[i]))
		} else {
			wantNumbers = append(wantNumbers, row.number)
		}
	}
	read := in.options
	read.Concurrency = workers
	read.Rejects = func(r records.Reject) error {
		rejects = append(rejects, fmt.Sprint(r.Record, " ", string(r.Bytes)))
		return nil
	}
	written, err := convert("in", in.file(stored), read, out)
	require.NoError(t, err)
	require.Equal(t, wantRejects, rejects)

	back := records.ReadOptions{Format: out.Format.(records.InputFormat), Key: writable.NullType, Value: in.options.Value}
	var numbers []string
	for line := range strings.Lines(mustConvert(t, "out", written, back, records.Listing)) {
		number, _, _ := strings.Cut(strings.TrimPrefix(line, "(null)\t"), ",")
		numbers = append(numbers, number)
	}
	require.Equal(t, wantNumbers, numbers)
}

// collecting returns options that note each reject's number, column and bytes.
func collecting(o records.ReadOptions, rejects *[]string) records.ReadOptions {
	o.Rejects = func(r records.Reject) error {
		*rejects = append(*rejects, fmt.Sprintf("%d %s %s", r.Record, r.Column, r.Bytes))
		return nil
	}
	return o
}

func TestNestedRowsOfParquetAreSetAsideAsJSON(t *testing.T) {
	objects := `{"id":1,"tags":[1,2]}` + "\n" + `{"id":2,"tags":[3,300,4]}` + "\n" + `{"id":3,"tags":[]}` + "\n" + `{"id":4,"tags":[5]}` + "\n"
	file := mustConvert(t, "in.jsonl", objects, records.ReadOptions{ToTable: true}, &parquet.Format{})
	var rejects []string
	read := collecting(records.ReadOptions{Format: &parquet.Format{}, Value: layout(t, "{id:long,tags:vint[byte]}")}, &rejects)
	assert.Equal(t, "id,tags\n1,\"[1,2]\"\n3,[]\n4,[5]\n", mustConvert(t, "in", file, read, records.CSV))
	assert.Equal(t, []string{`2 tags {"id":2,"tags":[3,300,4]}`}, rejects)
}

func TestLenientChangesCountOnceBesideRejects(t *testing.T) {
	var rejects []string
	read := records.ReadOptions{Format: records.CSV, Value: layout(t, "{id:int,n:optional(int)}"), Changes: &records.Changes{}}
	assert.Equal(t, "id,n\n1,\n3,\n", mustConvert(t, "in", "id,n\n1,a\nx,2\n3,b\n", collecting(read, &rejects), records.CSV))
	assert.Equal(t, []string{"2 id x,2"}, rejects)
	assert.Equal(t, map[string]int64{"n": 2}, read.Changes.Counts())
}

func TestRecordsThatTheirEncodingLacksAreSetAside(t *testing.T) {
	rows := []string{"\xb0\xa1", "a\x81", "b"}
	for name, file := range map[string]string{"text": asLines("")(rows), "seq": asSeq(t, writable.TextType, withVInt)(rows)} {
		var rejects []string
		read := collecting(records.ReadOptions{Key: writable.NullType, Text: textkv.Options{Encoding: "gbk"}}, &rejects)
		assert.Equal(t, "啊\nb\n", mustConvert(t, name, file, read, records.Text))
		require.Len(t, rejects, 1)
		assert.True(t, strings.HasPrefix(rejects[0], "2 ") && strings.HasSuffix(rejects[0], " a\x81"), "%q", rejects)
	}
}

func TestDamageIsNoReject(t *testing.T) {
	file := asAvro([]string{avroString("1") + avroString("a"), avroString("2") + "\x7e"})
	var rejects []string
	for _, read := range []records.ReadOptions{{Format: avro.Format{}}, collecting(records.ReadOptions{Format: avro.Format{}}, &rejects)} {
		_, err := convert("in", file, read, records.WriteOptions{Format: records.CSV})
		located, ok := errors.AsType[*records.Error](err)
		require.True(t, ok, "%v", err)
		assert.False(t, located.Rejectable)
	}
	assert.Empty(t, rejects)
}

func TestAFailureToSetAsideEndsReading(t *testing.T) {
	full := errors.New("the disk is full")
	read := records.ReadOptions{Value: writable.IntType, Rejects: func(records.Reject) error { return full }}
	_, err := convert("in", "a\t1\nb\tx\n", read, records.WriteOptions{})
	assert.ErrorIs(t, err, full)
}

func TestCopiedBlocksKeepTheLimitOfTheOutput(t *testing.T) {
	var rejects []string
	file := asSeq(t, writable.TextType, withVInt)([]string{"a", longName, "b"})
	out, err := convert("in", file, collecting(records.ReadOptions{}, &rejects), records.WriteOptions{Format: records.Seq, MaxRecordBytes: lineLimit})
	require.NoError(t, err)
	assert.Equal(t, []string{"2  " + longName}, rejects)
	assert.Equal(t, "a\nb\n", mustConvert(t, "out", out, records.ReadOptions{}, records.Text))
}

func TestElementsOfABatchAreRecords(t *testing.T) {
	sized := func(data string) []byte {
		return append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), data...)
	}
	// As Spark has it, a Java array of one byte array.
	const arrays = "\xac\xed\x00\x05ur\x00\x03[[BK\xfd\x19\x15gg\xdb7\x02\x00\x00xp\x00\x00\x00\x01" + "ur\x00\x02[B\xac\xf3\x17\xf8\x06\x08T\xe0\x02\x00\x00xp"
	var batches []string
	for _, pickle := range []string{"(lp0\nI1\naVlong\naI2\na.", "(lp0\nI3\na", "(lp0\nI4\na."} {
		batches = append(batches, arrays+string(sized(pickle)))
	}
	var rejects []string
	read := collecting(records.ReadOptions{Value: payload.Pickle}, &rejects)
	out, err := convert("in", asSeq(t, writable.BytesType, sized)(batches), read, records.WriteOptions{Format: records.JSONL, OmitKey: true, MaxRecordBytes: 12})
	require.NoError(t, err)
	assert.Equal(t, "{\"value\":1}\n{\"value\":2}\n{\"value\":4}\n", out)
	assert.Equal(t, []string{`2  "long"`, "4  " + batches[1]}, rejects)
}

func TestARowThatMakesNoRecordLeavesTheNextOnesWhole(t *testing.T) {
	var store vfstest.Memory
	store.Put("a.csv", []byte("a,b\nx,1\n"+strings.Repeat("y", 1<<16)+",2\nz,3\n")) // writeUTF takes one byte less
	var rejected []int64
	setAside := func(r records.Reject) error {
		rejected = append(rejected, r.Record)
		return nil
	}
	value := layout(t, "{a:utf,b:int}")
	r, err := records.Open(&store, "a.csv", records.ReadOptions{Format: records.CSV, Value: value, Rejects: setAside})
	require.NoError(t, err)
	var got []string
	for r.Next() {
		text, err := value.AppendText(nil, r.Value())
		require.NoError(t, err)
		got = append(got, string(text))
	}
	require.NoError(t, r.Close())
	assert.Equal(t, []string{"x,1", "z,3"}, got)
	assert.Equal(t, []int64{2}, rejected)
}

// openScores opens five lines, of which the second and the fourth are no records.
func openScores(t *testing.T, rejects *[]string) *records.Reader {
	t.Helper()
	var store vfstest.Memory
	store.Put("f", []byte("a\t1\nb\tx\nc\t3\nd\ty\ne\t5\n"))
	r, err := records.Open(&store, "f", collecting(records.ReadOptions{Value: writable.IntType}, rejects))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, r.Close()) })
	return r
}

func TestARefusedRecordIsSetAsideInItsTurn(t *testing.T) {
	var rejects []string
	r := openScores(t, &rejects)
	require.True(t, r.Next())
	require.True(t, r.Next())
	require.NoError(t, r.Refuse(&table.ColumnError{Name: "value", Err: codec.ErrTooLarge}))
	require.NoError(t, r.Discard())
	assert.Equal(t, []string{"2  b\tx", "3 value c\t3", "4  d\ty"}, rejects)
	assert.EqualValues(t, 2, r.Count())
}

func TestEachGoesOnWhereNextHasStopped(t *testing.T) {
	var rejects, keys []string
	r := openScores(t, &rejects)
	require.True(t, r.Next())
	require.NoError(t, r.Each(func(key, _ []byte) error {
		keys = append(keys, string(key))
		return nil
	}))
	assert.Equal(t, []string{"\x01c", "\x01e"}, keys)
	assert.Len(t, rejects, 2)
}

func TestNextStopsAtAFailureToSetAside(t *testing.T) {
	full := errors.New("the disk is full")
	var store vfstest.Memory
	store.Put("f", []byte("a\tx\nb\t2\n"))
	r, err := records.Open(&store, "f", records.ReadOptions{Value: writable.IntType, Rejects: func(records.Reject) error { return full }})
	require.NoError(t, err)
	assert.False(t, r.Next())
	assert.ErrorIs(t, r.Close(), full)
}

func TestAFieldThatItsEncodingLacksEndsReadingAtItsRecord(t *testing.T) {
	value := layout(t, "com.example.Row{name:text}")
	file := asSeq(t, value, withVInt)([]string{"\xb0\xa1", "a\x81", "b\x81"})
	out, err := convert("f", file, records.ReadOptions{Text: textkv.Options{Encoding: "gbk"}}, records.WriteOptions{})
	assert.ErrorContains(t, err, "record 2")
	assert.Equal(t, "啊\n", out)
}

func TestBlankLinesOfJSONAreNoRejects(t *testing.T) {
	var rejects []string
	const pair = `{"key":"a","value":"b"}` + "\n"
	assert.Equal(t, pair+pair, mustConvert(t, "f.jsonl", pair+" \n"+pair, collecting(records.ReadOptions{}, &rejects), records.JSONL))
	assert.Empty(t, rejects)
}
