package textkv_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/textkv"
)

func lines(r *textkv.LineReader, err error) (got []string, _ error) {
	if err != nil {
		return nil, err
	}
	for r.Next() {
		got = append(got, fmt.Sprintf("%d:%s", r.Offset(), r.Line()))
	}
	return got, r.Err()
}

func pairs(text string, o textkv.Options) (got []string, _ error) {
	lines, err := textkv.NewLineReader(iotest.OneByteReader(strings.NewReader(text)), o)
	if err != nil {
		return nil, err
	}
	r := textkv.NewReader(lines)
	for r.Next() {
		got = append(got, fmt.Sprintf("%s=%s", r.Key(), r.Value()))
	}
	return got, r.Err()
}

func TestLinesAndSplitsAgreeWithHadoop(t *testing.T) {
	data := fixture.Read(t, "text/endings.txt")
	want := []string{"0:a\tb", "7:c", "10:d", "12:", "14:e", "16:", "17:", "18:longer line", "31:", "32:last"}
	got, err := lines(textkv.NewLineReader(iotest.OneByteReader(bytes.NewReader(data)), textkv.Options{}))
	require.NoError(t, err)
	assert.Equal(t, want, got)
	for _, row := range fixture.Rows(t, fixture.Read(t, "text/endings.splits.tsv")) {
		cut := int64(fixture.Int(t, row[0]))
		before, _ := lines(textkv.NewSplitLineReader(bytes.NewReader(data), 0, cut, textkv.Options{}))
		after, _ := lines(textkv.NewSplitLineReader(bytes.NewReader(data), cut, int64(len(data)), textkv.Options{}))
		assert.Len(t, before, fixture.Int(t, row[1]), "cut at %d", cut)
		assert.Equal(t, want, append(before, after...), "cut at %d", cut)
	}
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	csv := textkv.Options{Separator: ",", Quotes: textkv.CSVQuotes}
	for text, o := range map[string]textkv.Options{
		"a\t1\n数\t2":                                        {},
		"\ufeffa\t1\r\n\r\n \t\r\n数\t2\r\n":                 {},
		"\xff\xfea\x00\t\x001\x00\n\x00\x70\x65\t\x002\x00": {},
		"\xfe\xff\x00a\x00\t\x001\x00\r\x65\x70\x00\t\x002": {Encoding: "gbk"},
		"a\t1\n\xca\xfd\t2":                                 {Encoding: "GBK"},
		"title\n\nkey\tvalue\na\t1\n数\t2":                   {SkipLines: 3},
		"a::1\n数::2":                                        {Separator: "::"},
		"  a \t 1 \n数 2":                                    {Separator: textkv.Whitespace},
		"a;1\n;\n数;2\n;;":                                   {Separator: ";"},
		`"a","1"` + "\n数,2":                                 csv,
	} {
		got, err := pairs(text, o)
		require.NoError(t, err, text)
		assert.Equal(t, []string{"a=1", "数=2"}, got, text)
	}
}

func TestPairs(t *testing.T) {
	comma := textkv.Options{Separator: ","}
	csv, literal := textkv.Options{Separator: ",", Quotes: textkv.CSVQuotes}, textkv.Options{Separator: ",", Quotes: textkv.NoQuotes}
	for _, c := range []struct {
		text string
		o    textkv.Options
		want string
	}{
		{"a\tb\tc", textkv.Options{}, "a=b\tc"}, {"alone", textkv.Options{}, "alone="}, {"\tv", textkv.Options{}, "=v"},
		{"\xff\t\x00", textkv.Options{}, "\xff=\x00"}, {"\"Hello\t3", textkv.Options{}, "\"Hello=3"}, {"\"hi\"\t3", textkv.Options{}, `"hi"=3`},
		{`5" nail,2`, comma, `5" nail=2`}, {`"a,b",c`, literal, `"a=b",c`},
		{`"a,""b""",c`, csv, `a,"b"=c`}, {"\"a\r\n\nb\",\"c\nd\"", csv, "a\r\n\nb=c\nd"}, {`k,"a,b",c`, csv, `k="a,b",c`},
		{"\xff\xfe\xfd\xff", textkv.Options{}, "\ufffd="},
	} {
		got, err := pairs(c.text, c.o)
		require.NoError(t, err, c.text)
		assert.Equal(t, []string{c.want}, got)
	}
	for _, c := range []struct {
		text string
		o    textkv.Options
		want error
	}{
		{"k,v\n\"Smith, J\",5", comma, textkv.ErrQuoted}, {"k\n\"a\tb\"\t5", textkv.Options{}, textkv.ErrQuoted},
		{"k\n\x81 \t1", textkv.Options{Encoding: "gbk"}, textkv.ErrEncoding}, {"\xff\xfek\x00\n\x00k", textkv.Options{}, textkv.ErrEncoding},
		{"k\t\"two\nlines\"", textkv.Options{}, textkv.ErrQuoted}, {"k\n\"two\nlines\"\tv", textkv.Options{}, textkv.ErrQuoted},
		{"k\n1,a,\"two\nlines\",b", comma, textkv.ErrQuoted},
		{"four\nfive!", textkv.Options{MaxLineBytes: 4}, codec.ErrTooLarge},
	} {
		_, err := pairs(c.text, c.o)
		require.ErrorIs(t, err, c.want, c.text)
		require.ErrorContains(t, err, "line 2: ")
	}
	_, err := pairs("k,v\n\"open,1\nk,v\n", csv)
	require.EqualError(t, err, "line 2: a quoted field is never closed")
}

func TestWriter(t *testing.T) {
	var out bytes.Buffer
	w := textkv.NewWriter(&out, "::")
	for _, r := range [][2][]byte{{{'k'}, {'v'}}, {{'k'}, {}}, {{'k'}, nil}, {nil, {'v'}}, {nil, nil}} {
		require.NoError(t, w.Write(r[0], r[1]))
	}
	require.ErrorIs(t, w.Write([]byte("k"), []byte("a\rb")), textkv.ErrLineBreak)
	require.NoError(t, w.Flush())
	assert.Equal(t, "k::v\nk::\nk\nv\n", out.String())
}

func FuzzSplits(f *testing.F) {
	f.Add(fixture.Read(f, "text/endings.txt"), uint8(3), uint8(1), ",")
	f.Add([]byte("\"a\n\"\"b\",c\n\xff\xfe"), uint8(1), uint8(0), "whitespace")
	f.Fuzz(func(t *testing.T, data []byte, size, skip uint8, separator string) {
		o := textkv.Options{SkipLines: int(skip % 4), Separator: separator, Quotes: textkv.Quotes(skip / 4 % 3)}
		_, _ = pairs(string(data), o)
		want, err := lines(textkv.NewLineReader(bytes.NewReader(data), o))
		var got []string
		for start := int64(0); err == nil && start < int64(len(data)); start += int64(size) + 1 {
			part, err := lines(textkv.NewSplitLineReader(bytes.NewReader(data), start, start+int64(size)+1, o))
			require.NoError(t, err)
			got = append(got, part...)
		}
		require.True(t, err != nil || slices.Equal(want, got), "%q is not %q", got, want)

		var words []string
		for word := range textkv.Tokens(data) {
			words = append(words, string(word))
		}
		require.True(t, slices.Equal(strings.FieldsFunc(string(data), func(r rune) bool { return strings.ContainsRune(" \t\n\r\f", r) }), words))
	})
}

func ExampleReader() {
	lines, _ := textkv.NewLineReader(strings.NewReader("city;rain\r\nOslo;763\r\n"), textkv.Options{Separator: ";", SkipLines: 1})
	in, out := textkv.NewReader(lines), textkv.NewWriter(os.Stdout, " has ")
	for in.Next() {
		_ = out.Write(in.Key(), in.Value())
	}
	fmt.Println(in.Err(), out.Flush())
	// Output:
	// Oslo has 763
	// <nil> <nil>
}

func ExampleTokens() {
	for word := range textkv.Tokens([]byte(" one\ftwo\vstill\u3000two  ")) {
		fmt.Printf("%q\n", word)
	}
	// Output:
	// "one"
	// "two\vstill\u3000two"
}
