package records_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/textkv"
	"github.com/seqtool/seqtool/vfs"
	"github.com/seqtool/seqtool/vfs/vfstest"
	"github.com/seqtool/seqtool/writable"
)

func convert(name, content string, in records.ReadOptions, out records.WriteOptions) (string, error) {
	var store vfstest.Memory
	store.Put(name, []byte(content))
	r, err := records.Open(&store, name, in)
	if err != nil {
		return "", err
	}
	defer r.Close()
	var file strings.Builder
	w, err := records.NewWriter(&file, r.Schema().Key, r.Schema().Value, out)
	if err != nil {
		return "", err
	}
	err = errors.Join(w.CopyFrom(r), w.Close())
	return file.String(), err
}

var exactText = &records.TextFormat{Exact: true}

func mustConvert(t *testing.T, name, content string, in records.ReadOptions, format records.OutputFormat) string {
	t.Helper()
	out, err := convert(name, content, in, records.WriteOptions{Format: format})
	require.NoError(t, err, name)
	return out
}

func layout(t testing.TB, spec string) *writable.Type {
	typ, err := writable.ParseType(spec)
	require.NoError(t, err)
	return typ
}

func TestEveryTypeSurvivesJSONLines(t *testing.T) {
	for _, name := range fixture.Glob(t, "types/*.seq") {
		file := string(fixture.Read(t, name))
		r, err := records.Open(vfs.Local{}, fixture.Path(name), records.ReadOptions{})
		require.NoError(t, err)
		require.NoError(t, r.Close())
		schema := r.Schema()
		jsonl := mustConvert(t, name, file, records.ReadOptions{}, records.JSONL)
		back := mustConvert(t, "f.jsonl", jsonl, records.ReadOptions{Key: schema.Key, Value: schema.Value}, records.Seq)
		assert.Equal(t, mustConvert(t, name, file, records.ReadOptions{}, records.Hex), mustConvert(t, "f", back, records.ReadOptions{}, records.Hex))
	}
}

func TestContainers(t *testing.T) {
	show := func(name string, o records.ReadOptions, format records.OutputFormat) []string {
		return strings.SplitAfter(mustConvert(t, name, string(fixture.Read(t, "types/"+name+".seq")), o, format), "\n")
	}
	hadoops := func(name string) []string {
		return strings.SplitAfter(string(fixture.Read(t, "types/"+name+".txt")), "\n")
	}
	employee := records.ReadOptions{Value: layout(t, "{a:int,b:utf,c:utf,d:int,e:utf,f:int,g:int,h:int}")}
	assert.Equal(t, hadoops("employee"), show("employee", employee, records.Listing))
	assert.Equal(t, hadoops("typedbytes"), show("typedbytes", records.ReadOptions{}, records.Listing))
	assert.Equal(t, hadoops("map")[:3], show("map", records.ReadOptions{}, records.Listing)[:3], "the fourth holds an unknown class")

	assert.Equal(t, `{"key":1,"value":{"classes":[],"entries":[{"key":{"text":"a"},"value":{"int":1}}]}}`+"\n", show("map", records.ReadOptions{}, records.JSONL)[1])
	assert.Contains(t, show("map", records.ReadOptions{}, records.JSONL)[3], `"value":{"base64":"`)
	assert.Equal(t, `{"key":2,"value":{"char":[97,65535]}}`+"\n", show("array", records.ReadOptions{}, records.JSONL)[2])
	assert.Equal(t, `{"key":8,"value":{"vector":[{"int":1},{"string":"a"}]}}`+"\n", show("typedbytes", records.ReadOptions{}, records.JSONL)[8])
}

func TestTextBecomesTypedRecords(t *testing.T) {
	type o = records.ReadOptions
	null, row := writable.NullType, layout(t, "{a:text,b:int}")
	for _, c := range []struct {
		name, content string
		o             o
		want          string
	}{
		{"f", "k\t 1 \n", o{Value: writable.IntType}, `{"key":"k","value":1}`},
		{"f", "k\n", o{}, `{"key":"k","value":""}`},
		{"f", "k\t(null)\n", o{Value: null}, `{"key":"k","value":null}`},
		{"f", "a\tb\n", o{Key: null}, `{"key":null,"value":"a\tb"}`},
		{"f", "(null)\tb\n", o{Key: null}, `{"key":null,"value":"b"}`},
		{"f", "k\tx,2\n", o{Value: row}, `{"key":"k","value":{"a":"x","b":2}}`},
		{"f", "k;x,y;2\n", o{Value: row, Text: textkv.Options{Separator: ";"}}, `{"key":"k","value":{"a":"x,y","b":2}}`},
		{"f", `k,"x,y"`, o{Value: layout(t, "{a:text}"), Text: textkv.Options{Separator: ",", Quotes: textkv.CSVQuotes}}, `{"key":"k","value":{"a":"x,y"}}`},
		{"f", "\ufeffa\tb\n", o{Format: records.Lines}, `{"key":0,"value":"a\tb"}`},
		{"f", "a\tb\n", o{Format: records.Lines, Value: null}, `{"key":"a\tb","value":null}`},
		{"f", "SEQ\t1\n", o{}, `{"key":"SEQ","value":"1"}`},
		{"f.jsonl", "\r\n{\"value\": [1], \"key\": 2}\r\n", o{}, `{"key":"2","value":"[1]"}`},
		{"f", "a\nb\n", o{Format: records.Lines, Key: writable.IntType}, `{"key":0,"value":"a"}` + "\n" + `{"key":2,"value":"b"}`},
		{"f", `"x,y"`, o{Key: null, Text: textkv.Options{Separator: ",", Quotes: textkv.CSVQuotes}}, `{"key":null,"value":"x,y"}`},
		{"f", "k\x00\t\x00v\x00\n\x00", o{Text: textkv.Options{Encoding: "utf-16le"}}, `{"key":"k","value":"v"}`},
		{"f.jsonl", `{"key":"a"}`, o{Key: writable.TextType, Value: layout(t, "optional(int)")}, `{"key":"a","value":null}`},
	} {
		assert.Equal(t, c.want+"\n", mustConvert(t, c.name, c.content, c.o, records.JSONL), c.content)
	}
	for _, c := range []struct {
		name, content string
		o             o
		says          string
	}{
		{"f", "a\t1\nb 2\n", o{Value: writable.IntType}, `f: line 2: no separator (a tab) in "b 2"`},
		{"f", "a,1\nb,2\n", o{Format: &records.TextFormat{NeedSeparator: true}}, "f: no separator (a tab) on any line"},
		{"f", "a\t1\n\nb\tmany\n", o{Value: writable.IntType}, `f: line 3: value: "many" is not an integer`},
		{"f", "a\x00b\x00\t\x001\x00", o{}, "UTF-16"},
		{"f", string(make([]byte, 100)) + "rest", o{}, "zeros at the start"},
		{"f", "SxQ" + string(fixture.Read(t, "seq/none.seq")[3:]), o{}, "not a SequenceFile"},
		{"f", "b;7,50\n", o{Value: layout(t, "{a:text,b:int}"), Text: textkv.Options{Separator: ";"}}, "line 1: value: field b is missing"},
		{"f", "a\t7\t2\nb\t7,50\n", o{Value: row}, "line 2: value: field b is missing"},
		{"f", "b\t7,50\na\t7\t2\n", o{Value: row}, "line 2: value: it holds the separator (a tab), but the file's first record has commas"},
		{"f", "a\t1\nb\t\xff\n", o{Text: textkv.Options{Encoding: "utf-8"}}, "line 2: the bytes are not valid"},
		{"f", strings.Repeat("a\t1\n", 9000) + "\x00\x00\x00\n", o{Formats: []records.InputFormat{&records.TextFormat{CheckAll: true}}}, "line 9001: not a"},
		{"f", "SE", o{}, "cut short inside its header"},
		{"f", " \t \na,1\n", o{Format: &records.TextFormat{NeedSeparator: true}}, "no separator (a tab) on any line"},
		{"f", "a\tb\n", o{ValueColumns: []string{"b"}}, causes.ErrNotTable.Error()},
		{"f", "a,\xff\nx,y\n", o{Format: records.CSV, Text: textkv.Options{Encoding: "utf-8"}}, "line 1: the bytes are not valid"},
		{"f", "title\na,b\n1,2\n", o{Format: records.CSV, Columns: []records.Selected{{Name: "c", Source: []string{"c"}}}}, `nothing is named "c"`},
		{"f.seq", "damaged", o{}, "not a SequenceFile"},
		{"f.gz", "plain text, not gzip", o{}, "gzip data is damaged"},
		{"f.jsonl", `{"key":"a","value":"b"}` + "\n" + `{"key":"a","value":"b","more":1}`, o{}, `line 2: expected only "key" and "value"`},
		{"f.jsonl", `{"key":"a","value":"b"} {}`, o{}, "follows the end"},
		{"f.jsonl", `{"key":"a","value":1}`, o{Format: &records.JSONLFormat{StringsOnly: true}}, "would turn into one"},
		{"f", string(fixture.Read(t, "types/employee.seq")), o{Value: layout(t, "{a:int,b:text,c:bytes}")}, "f: record 1, offset 80: the value does not fit com.example.Employee{a:int,b:text,c:bytes} at field c, byte 5"},
	} {
		_, err := convert(c.name, c.content, c.o, records.WriteOptions{Format: records.Hex})
		require.ErrorContains(t, err, c.says)
	}
}

func TestTextReadsBackOrIsRefused(t *testing.T) {
	for _, pair := range []string{`"a\tb","value":"c"`, `"a","value":"b\nc"`, `" ","value":""`} {
		_, err := convert("f.jsonl", `{"key":`+pair+"}", records.ReadOptions{}, records.WriteOptions{Format: exactText})
		require.ErrorIs(t, err, causes.ErrLossyText, pair)
	}
	_, err := convert("f.jsonl", `{"key":"k","value":{"a":"x,y"}}`, records.ReadOptions{Value: layout(t, "{a:text}")}, records.WriteOptions{Format: exactText})
	require.ErrorIs(t, err, causes.ErrLossyText)

	for _, key := range []string{"\"\ufeffk\"", `"SEQ\u0006"`, `{"base64":"//4="}`, `"PK\u0003\u0004"`} {
		want := `{"key":` + key + `,"value":"v"}` + "\n"
		text := mustConvert(t, "f.jsonl", want, records.ReadOptions{}, exactText)
		assert.Equal(t, want, mustConvert(t, "f", text, records.ReadOptions{}, records.JSONL))
	}
}

func TestTypedTextThatWouldNotReadBackIsRefused(t *testing.T) {
	for _, c := range []struct{ key, value, record, says string }{
		{"{a:text,b:text}", "int", `{"key":{"a":"x,y","b":"z"},"value":1}`, "the key's text form is ambiguous"},
		{"null", "null", `{"key":null,"value":null}`, "both sides are null"},
		{"null", "{a:text}", `{"key":null,"value":{"a":" "}}`, "the line is blank"},
		{"text", "{a:text,b:text}", `{"key":"k","value":{"a":"x\ty","b":"z"}}`, "the value's text form is ambiguous"},
	} {
		o := records.ReadOptions{Key: layout(t, c.key), Value: layout(t, c.value)}
		_, err := convert("f.jsonl", c.record, o, records.WriteOptions{Format: exactText})
		assert.ErrorIs(t, err, causes.ErrLossyText, c.record)
		assert.ErrorContains(t, err, c.says)
	}
}

func TestBlankLinesNeedNoSeparator(t *testing.T) {
	o := records.ReadOptions{Format: &records.TextFormat{NeedSeparator: true}}
	assert.Empty(t, mustConvert(t, "f", "\n\n", o, records.JSONL))
}

func TestTwoNullSidesMakeNoLine(t *testing.T) {
	o := records.ReadOptions{Key: writable.NullType, Value: writable.NullType}
	assert.Empty(t, mustConvert(t, "f.jsonl", `{"key":null,"value":null}`, o, records.Text))
}

func TestAListingEscapesEachSide(t *testing.T) {
	bracket := func(dst, text []byte) []byte { return fmt.Appendf(dst, "<%s>", text) }
	got := mustConvert(t, "f", "a\tb\nc\td\n", records.ReadOptions{}, &records.ListingFormat{Escape: bracket})
	assert.Equal(t, "<a>\t<b>\n<c>\t<d>\n", got)
}

func FuzzText(f *testing.F) {
	f.Add("f.jsonl", `{"key":"a","value":{"base64":"/w=="}}`, "text")
	f.Add("f", "k\t\"a\",1\r\n", "{a:utf,b:vint}")
	f.Add("f", "\xef\xbb\xbf\xff\xfe\t1.5", "double")
	f.Fuzz(func(t *testing.T, name, content, spec string) {
		typ, err := writable.ParseType(spec)
		if err != nil || typ.IsNull() || strings.HasPrefix(content, "SEQ") || codec.ForFile(name) != nil {
			return
		}
		o := records.ReadOptions{Value: typ, Text: textkv.Options{Quotes: textkv.NoQuotes}}
		want, err := convert(name, content, o, records.WriteOptions{Format: records.Hex})
		if err != nil {
			return
		}
		assert.Equal(t, want, mustConvert(t, "f.jsonl", mustConvert(t, name, content, o, records.JSONL), o, records.Hex))
		if text, err := convert(name, content, o, records.WriteOptions{Format: exactText}); err == nil {
			assert.Equal(t, want, mustConvert(t, "f", text, o, records.Hex))
		}
	})
}

func Example() {
	layout, _ := writable.ParseType("{empno:int,ename:utf,rest:raw}")
	r, err := records.Open(vfs.Local{}, "../testdata/types/employee.seq", records.ReadOptions{Value: layout})
	if err != nil {
		panic(err)
	}
	defer r.Close()
	w, _ := records.NewWriter(os.Stdout, r.Schema().Key, r.Schema().Value, records.WriteOptions{Format: records.JSONL, OmitKey: true})
	if r.Next() {
		_ = w.Write(r.Key(), r.Value())
	}
	fmt.Println(r.Err(), w.Close())
	// Output:
	// {"value":{"empno":7001,"ename":"été😀","rest":"AAVDTEVSSwAAG1gACTE5ODEvMi8xNwAAAyAAAAAAAAAAFA=="}}
	// <nil> <nil>
}

func TestTextWithANullSideReadsBack(t *testing.T) {
	nullKey := records.ReadOptions{Key: writable.NullType}
	var values string
	for _, value := range []string{"a", "", " ", `a\tb`, "(null)"} {
		values += `{"key":null,"value":"` + value + `"}` + "\n"
	}
	text := mustConvert(t, "f.jsonl", values, nullKey, exactText)
	assert.Equal(t, "a\n\n \na\tb\n(null)\n", text)
	assert.Equal(t, values, mustConvert(t, "f", text, nullKey, records.JSONL))

	_, err := convert("f.jsonl", `{"value":"(null)\tx"}`, nullKey, records.WriteOptions{Format: exactText})
	require.ErrorIs(t, err, causes.ErrLossyText)
	for _, key := range []string{"", " ", `a\t`, `a\t(null)`} {
		nullValue := records.ReadOptions{Value: writable.NullType}
		_, err := convert("f.jsonl", `{"key":"`+key+`"}`, nullValue, records.WriteOptions{Format: exactText})
		require.ErrorIs(t, err, causes.ErrLossyText, key)
	}
	lines := records.ReadOptions{Format: records.Lines, Value: writable.NullType}
	assert.Equal(t, "\na\t\n", mustConvert(t, "f", "\na\t\n", lines, &records.TextFormat{Exact: true, ForLines: true}))
}

func TestTheCodecAppliesToASequenceFile(t *testing.T) {
	file, err := convert("f", "k\tv\n", records.ReadOptions{}, records.WriteOptions{Format: records.Seq, Codec: codec.Snappy})
	require.NoError(t, err)
	header, err := seqfile.ReadHeader(strings.NewReader(file))
	require.NoError(t, err)
	assert.Equal(t, "org.apache.hadoop.io.compress.SnappyCodec", header.CodecClass)
}

// FuzzTables reads CSV and JSON Lines as tables. The CSV that they give must be read back with all its lines.
func FuzzTables(f *testing.F) {
	f.Add(true, "sep=;\nid;day;n\n1;31 Jan 2020;1 234.5\n2;;\n", "{id:int,day:optional(date),n:optional(decimal(9,2))}")
	f.Add(true, "a,b\r\n\"x\"\"\ny\",'=1\n\"\",\n", "")
	f.Add(true, "at,l\n2020/1/31 9:05 PM,\"[1,2]\"\n", "{at:timestamp,l:[long]}")
	f.Add(false, `{"a":1,"b":{"c":[1.5,null]}}`+"\n"+`{"a":NaN,"d":"x"}`+"\n", "")
	f.Add(false, `{"a":"2020-01-31","m":[{"key":"k","value":"/w=="}]}`+"\n", "{a:date,m:[text:bytes]}")
	f.Fuzz(func(t *testing.T, isCSV bool, content, spec string) {
		o := records.ReadOptions{Format: records.JSONL, ToTable: true, MaxRecordBytes: 1 << 20}
		if isCSV {
			o.Format = records.CSV
		}
		o.Value, _ = writable.ParseType(spec)
		want, err := convert("f", content, o, records.WriteOptions{Format: records.CSV})
		if err != nil || strings.Count(want, "\n") < 2 || !utf8.ValidString(want) {
			return
		}
		again := records.ReadOptions{Format: &records.CSVFormat{Header: records.WithHeader, Separator: ","}, ToTable: true}
		assert.Equal(t, strings.Count(want, "\n"), strings.Count(mustConvert(t, "f", want, again, records.CSV), "\n"))
	})
}
