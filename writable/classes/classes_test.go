package classes_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/vfs"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/classes"
)

func values(t testing.TB, name string) (typ *writable.Type, all [][]byte) {
	r, err := records.Open(vfs.Local{}, fixture.Path(name), records.ReadOptions{Catalog: classes.Catalog()})
	require.NoError(t, err)
	for r.Next() {
		all = append(all, bytes.Clone(r.Value()))
	}
	require.NoError(t, r.Close())
	return r.Schema().Value, all
}

func parseJSON(t *testing.T, text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&value))
	return value
}

// narrow drops the members of ours that the model does not have.
func narrow(ours, model any) any {
	switch model := model.(type) {
	case map[string]any:
		all, _ := ours.(map[string]any)
		kept := map[string]any{}
		for name, member := range model {
			kept[name] = narrow(all[name], member)
		}
		return kept
	case []any:
		all, _ := ours.([]any)
		for i := range min(len(all), len(model)) {
			all[i] = narrow(all[i], model[i])
		}
	}
	return ours
}

func TestValuesAreWhatTheJavaClassesSay(t *testing.T) {
	for _, name := range fixture.Glob(t, "classes/*.seq") {
		typ, all := values(t, name)
		described := bytes.Split(bytes.TrimSpace(fixture.Read(t, strings.TrimSuffix(name, "seq")+"jsonl")), []byte("\n"))
		require.Len(t, all, len(described), name)
		for i, wire := range all {
			text, err := typ.AppendJSON(nil, wire)
			require.NoError(t, err, name)
			want := parseJSON(t, described[i])
			assert.Equal(t, want, narrow(parseJSON(t, text), want), name)
		}
	}
}

func TestEachPrintedLayoutReadsItsClass(t *testing.T) {
	for _, name := range fixture.Glob(t, "classes/*.seq") {
		typ, all := values(t, name)
		if layout := classes.Layouts()[typ.Class()]; layout != "" {
			own, err := classes.Catalog().ParseType(layout)
			require.NoError(t, err, name)
			assert.NoError(t, own.Check(all[0]), name)
		}
	}
}

func TestTheResultOfHBase094(t *testing.T) {
	// The size of all, and of the cell; those of its key and value; row, family, qualifier, time and type; value.
	wire := fixture.Hex(t, "0000001c 00000018 0000000f 00000001 000172 0166 71 0000000000000009 04 76")
	text, err := classes.Catalog().Lookup("org.apache.hadoop.hbase.client.Result").AppendJSON(nil, wire)
	require.NoError(t, err)
	assert.Contains(t, string(text), `{"row":"r","family":"f","qualifier":"q","timestamp":9,"type":"Put","value":"v"`)
}

func TestAJavaStringThatIsNotUnicodeIsCarriedWhole(t *testing.T) {
	for _, c := range []struct{ layout, wire, json string }{
		{"java.lang.String", "7974 0002 c3a9", `{"value":"é"}`},
		{"java.lang.String", "7974 0002 c330", `{"base64":"eXQAAsMw"}`},
		{"java.lang.String", "7974 0003 eda080", `{"base64":"eXQAA+2ggA=="}`},
		{"int(java.lang.String)", "00000006 7974 0002 c330", `{"base64":"eXQAAsMw"}`},
	} {
		typ, err := classes.Catalog().ParseType(c.layout)
		require.NoError(t, err)
		json, err := typ.AppendJSON(nil, fixture.Hex(t, c.wire))
		require.NoError(t, err)
		assert.Equal(t, c.json, string(json))
		wire, err := typ.AppendFromJSON(nil, json)
		require.NoError(t, err)
		assert.Equal(t, fixture.Hex(t, c.wire), wire)
	}
}

// Any bytes under a known class's name come back from JSON as they were.
func FuzzJSONIsLossless(f *testing.F) {
	for _, name := range fixture.Glob(f, "classes/*.seq") {
		typ, all := values(f, name)
		for _, wire := range all {
			f.Add(typ.Class(), wire)
			f.Add(typ.Class(), wire[:len(wire)-1])
			f.Add(typ.Class(), append(wire, 0))
		}
	}
	f.Fuzz(func(t *testing.T, class string, wire []byte) {
		typ := classes.Catalog().Lookup(class)
		if !typ.Traits().IsKnown {
			return
		}
		text, err := typ.AppendJSON(nil, wire)
		require.NoError(t, err)
		back, err := typ.AppendFromJSON([]byte{}, text)
		require.NoError(t, err, string(text))
		require.Equal(t, string(wire), string(back), string(text))
	})
}
