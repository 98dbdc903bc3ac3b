package guess_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/guess"
	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/vfs"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/classes"
)

func guessValues(class *writable.Type, values [][]byte) guess.Side {
	schema := records.Schema{Format: records.Seq, Header: &seqfile.Header{}, Key: writable.NullType, Value: class}
	return guess.Records(&guess.Sample{Schema: schema, Keys: make([][]byte, len(values)), Values: values}).Value
}

func wires(t *testing.T, class *writable.Type, values ...string) (all [][]byte) {
	for _, json := range values {
		wire, err := class.AppendFromJSON(nil, []byte(json))
		require.NoError(t, err)
		all = append(all, wire)
	}
	return all
}

func TestJSONObjectsGetTypes(t *testing.T) {
	got := guessValues(writable.TextType, wires(t, writable.TextType,
		`{"id":1,"user":{"name":"a"},"size":1,"note":null,"any":1,"sums":[{"x":0.5,"y":0.5}]}`,
		`{"id":2,"size":1.5,"any":[],"sums":[{"x":0.12345678901234567890123,"y":0.5}]}`))
	assert.Equal(t, "json({id:optional(long),user:optional({name:optional(text)}),size:optional(double),note:optional(text),"+
		"any:optional(text(json)),sums:optional([{x:optional(text),y:optional(double)}])})", got.Type)
	assert.Equal(t, 2, got.Fits)
	assert.Regexp(t, "type of note.*would round sums.x", strings.Join(got.Doubts, " "))

	assert.Equal(t, "json", guessValues(writable.TextType, wires(t, writable.TextType, `[1,2]`, `{"a":1,"b":2}`)).Type)
}

func TestHBaseColumnsGetTypes(t *testing.T) {
	r, err := records.Open(vfs.Local{}, fixture.Path("hbase/types.seq"), records.ReadOptions{Catalog: classes.Catalog()})
	require.NoError(t, err)
	var results [][]byte
	for r.Next() {
		results = append(results, bytes.Clone(r.Value()))
	}
	require.NoError(t, r.Close())
	const want = `hbase({"d:active":bool,"d:name":text,"d:photo":bytes,"d:price":decimal(38,2),"d:rank":int,` +
		`"d:ratio":float,"d:score":double,"d:visits":long,"d:year":short})`

	got := guessValues(r.Schema().Value, slices.Repeat(results, 5))
	assert.Equal(t, want, got.Type)
	assert.Equal(t, 10, got.Fits)
	assert.Contains(t, got.Doubts, `a cell of 8 bytes may be a long, a double or text; check "d:score" as double, "d:visits" as long`)

	few := guessValues(r.Schema().Value, results)
	assert.Empty(t, few.Type)
	assert.Contains(t, few.Doubts[0], want)
}

// Bytes.toBytes writes a Boolean as 0 or -1.
func TestAnotherSingleByteIsNoBoolean(t *testing.T) {
	class := classes.Result{}.WritableType()
	results := wires(t, class, `{"cells":[{"row":"r","family":"f","qualifier":"q","timestamp":1,"value":"\u0002"}]}`)
	assert.Equal(t, `hbase({"f:q":byte})`, guessValues(class, slices.Repeat(results, 10)).Type)
}

func TestQualifiersThatAreDataStayCells(t *testing.T) {
	var results []string
	for i := range 100 {
		results = append(results, fmt.Sprintf(`{"cells":[{"row":"r%d","family":"f","qualifier":"t%[1]d","timestamp":1,"value":"v"}]}`, i))
	}
	class := classes.Result{}.WritableType()
	got := guessValues(class, wires(t, class, results...))
	assert.Empty(t, got.Type)
	assert.Contains(t, got.Doubts[0], "100 qualifiers")
}
