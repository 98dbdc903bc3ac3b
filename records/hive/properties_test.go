package hive_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/records/hive"
	"github.com/seqtool/seqtool/vfs/vfstest"
	"github.com/seqtool/seqtool/writable"
)

func sequenceFileOf(t *testing.T, rows ...string) string {
	t.Helper()
	var file strings.Builder
	w, err := records.NewWriter(&file, writable.NullType, writable.TextType, records.WriteOptions{Format: records.Seq})
	require.NoError(t, err)
	for _, row := range rows {
		require.NoError(t, w.Write(nil, append(writable.AppendVLong(nil, int64(len(row))), row...)))
	}
	require.NoError(t, w.Close())
	return file.String()
}

// stringsIn reads a file of one string column, in some splits.
func stringsIn(t *testing.T, properties, name, content string, splits int) (cells []string) {
	t.Helper()
	table, err := hive.Parse("s string TBLPROPERTIES (" + properties + ")")
	require.NoError(t, err)
	var store vfstest.Memory
	store.Put(name, []byte(content))
	for i := range splits {
		split := records.Split{Path: name, Start: int64(len(content) * i / splits), End: int64(len(content) * (i + 1) / splits), Last: i == splits-1}
		r, err := records.OpenSplit(t.Context(), &store, split, records.ReadOptions{Format: &hive.Input{Table: table}})
		require.NoError(t, err)
		for r.Next() {
			var row struct{ S string }
			object, err := r.Schema().Value.AppendJSON(nil, r.Value())
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal(object, &row))
			cells = append(cells, row.S)
		}
		require.NoError(t, r.Close())
	}
	return cells
}

func TestHeadersAndFootersAreSkipped(t *testing.T) {
	const skips = "'skip.header.line.count'='2', 'skip.footer.line.count'='3'"
	for _, count := range []int{1, 5, 6, 130000} {
		var rows, want []string
		for i := range count {
			rows = append(rows, fmt.Sprint("the row with the number ", i))
		}
		if count > 5 {
			want = rows[2 : count-3]
		}
		text := strings.Join(rows, "\r\n")
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		fmt.Fprintln(w, text)
		require.NoError(t, w.Close())
		assert.Equal(t, want, stringsIn(t, skips, "a.gz", zipped.String(), 1))
		for _, splits := range []int{1, 3} {
			assert.Equal(t, want, stringsIn(t, skips, "a", text, splits))
			assert.Equal(t, want, stringsIn(t, skips, "a", sequenceFileOf(t, rows...), splits))
			assert.Equal(t, want, stringsIn(t, skips+", 'textinputformat.record.delimiter'='||'", "a", strings.Join(rows, "||"), splits))
		}
	}
}

func TestAnErrorCountsTheHeader(t *testing.T) {
	const spec = "a int TBLPROPERTIES ('skip.header.line.count'='1', 'skip.footer.line.count'='1')"
	_, _, err := convert(spec, "a\n1\nx\ntotal\n", records.JSONL)
	require.ErrorContains(t, err, "line 3")
	_, _, err = convert(spec, sequenceFileOf(t, "a", "1", "x", "total"), records.JSONL)
	require.ErrorContains(t, err, "record 3")
}

func TestCharacterSetsHaveJavasMeanings(t *testing.T) {
	for _, c := range []struct{ name, stored, want string }{
		{"ISO-8859-1", "\x80\x93\xe9", "\u0080\u0093é"},
		{"Cp1252", "\x80\x93\xe9", "€“é"},
		{"MS949", "\xb0\xa1\x81\x41", "가갂"},
		{"Cp1047", "\xc8\x89\xad\x15", "Hi[\n"},
		{"GBK", "\xca\xfd\x81\x7c", "数亅"},
		{"SJIS", "\x81\x60", "\u301c"},
		{"MS932", "\x81\x60", "\uff5e"},
		{"utf8", "é", "é"},
	} {
		property := "'serialization.encoding'='" + c.name + "'"
		assert.Equal(t, []string{c.want, c.want}, stringsIn(t, property, "a", c.stored+"\n"+c.stored, 2), c.name)
		assert.Equal(t, []string{c.want}, stringsIn(t, property, "a", sequenceFileOf(t, c.stored), 1), c.name)
	}
	assert.Equal(t, []string{"a", "b"}, stringsIn(t, "'serialization.encoding'='UTF-16LE'", "a", "a\x00\n\x00b\x00", 1))
	assert.Equal(t, []string{"a", "b"}, stringsIn(t, "'serialization.encoding'='UTF-16BE'", "a", "\x00a\x00\n\x00b", 1))
	assert.Equal(t, []string{"a"}, stringsIn(t, "'serialization.encoding'='UTF-16'", "a", sequenceFileOf(t, "\x00a"), 1))
}

func TestARowThatIsNotInTheTablesEncodingIsSetAside(t *testing.T) {
	table, err := hive.Parse("a string tblproperties ('serialization.encoding'='GBK')")
	require.NoError(t, err)
	var store vfstest.Memory
	store.Put("000000_0", []byte("\xca\xfd\nb\xff\nc\n"))
	var rejected []string
	setAside := func(r records.Reject) error {
		rejected = append(rejected, string(r.Bytes))
		return nil
	}
	r, err := records.Open(&store, "000000_0", records.ReadOptions{Format: &hive.Input{Table: table}, Rejects: setAside})
	require.NoError(t, err)
	require.NoError(t, r.Discard())
	assert.Equal(t, int64(2), r.Count())
	assert.Equal(t, []string{"b\xff"}, rejected)
}
