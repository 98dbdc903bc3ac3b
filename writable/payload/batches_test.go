package payload_test

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/payload"
)

// sparkBatch returns a serialized byte[][], as saveAsPickleFile writes it.
func sparkBatch(pickles ...string) string {
	const classEnd = "\x02\x00\x00\x78\x70"
	b := []byte(javaMagic + "\x75\x72\x00\x03[[B\x4b\xfd\x19\x15\x67\x67\xdb\x37" + classEnd)
	b = binary.BigEndian.AppendUint32(b, uint32(len(pickles)))
	class := "\x72\x00\x02[B\xac\xf3\x17\xf8\x06\x08\x54\xe0" + classEnd
	for _, pickle := range pickles {
		b = append(b, "\x75"+class...)
		b = binary.BigEndian.AppendUint32(b, uint32(len(pickle)))
		b = append(b, pickle...)
		class = "\x71\x00\x7e\x00\x02" // a reference to the first
	}
	return string(b)
}

func unbatch(t *testing.T, typ *writable.Type, data string) (elements []string, _ error) {
	element, newUnbatcher := typ.Unbatch()
	err := newUnbatcher()([]byte(data), func(wire []byte) {
		json, err := element.AppendJSON(nil, wire)
		require.NoError(t, err)
		elements = append(elements, string(json))
	})
	return elements, err
}

func TestOnlySparksBatchesAreTakenApart(t *testing.T) {
	const oneAndTwo, empty, three = "](K\x01K\x02e.", "].", "]K\x03a."
	for _, c := range []struct {
		typ  *writable.Type
		data string
		want []string
	}{
		{payload.Pickle, sparkBatch(oneAndTwo, empty, three), []string{"1", "2", "3"}},
		{payload.Pickle, sparkBatch(), nil},
		{payload.Pickle, oneAndTwo, []string{"[1,2]"}},
		{payload.Java, sparkBatch("a", "b"), []string{`{"base64":"YQ=="}`, `{"base64":"Yg=="}`}},
		{payload.Java, javaMagic + "\x74\x00\x01a", []string{`"a"`}},
	} {
		got, err := unbatch(t, c.typ, c.data)
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}
	whole, err := payload.Pickle.AppendJSON(nil, []byte(sparkBatch(oneAndTwo, three)))
	require.NoError(t, err)
	assert.Equal(t, "[1,2,3]", string(whole))
}

func TestADamagedBatchIsRefused(t *testing.T) {
	for data, says := range map[string]string{
		sparkBatch("].", "N."):      "is not a list",
		sparkBatch("}."):            "is not a list",
		sparkBatch("]K"):            "ends inside a value",
		sparkBatch("].") + "xy":     "2 bytes are left over",
		sparkBatch("]q\x00h\x00a."): "holds itself",
	} {
		got, err := unbatch(t, payload.Pickle, data)
		assert.ErrorContains(t, err, says)
		assert.Empty(t, got, says)
	}
}
