package classes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/writable/classes"
)

// The bytes and hashes are what write and hashCode give in Mahout 0.13.0 and Hive 4.1.0.
func TestHashesAreJavas(t *testing.T) {
	const mahout, hive = "org.apache.mahout.", "org.apache.hadoop.hive.serde2.io."
	for _, c := range []struct {
		class, wire string
		hash        int32
	}{
		{mahout + "math.VarIntWritable", "d704", -300},
		{mahout + "math.VarLongWritable", "ffc7afa025", 705032702},
		{mahout + "common.StringTuple", "00000003 026162 00 06c3a9f09f9880", 5010508},
		{mahout + "common.StringTuple", "00000000", 1},
		{hive + "ByteWritable", "fe", -2},
		{hive + "ShortWritable", "fed4", -300},
		{hive + "DoubleWritable", "3fb999999999999a", -1717986918},
		{hive + "DateWritable", "8e4d46", 19782},
		{hive + "DateWritableV2", "8e4d46", 19782},
	} {
		typ, wire := classes.Catalog().Lookup(c.class), fixture.Hex(t, c.wire)
		hash, err := typ.Hash(wire)
		require.NoError(t, err, c.class)
		assert.Equal(t, c.hash, hash, c.class)
		_, err = typ.Hash(wire[:len(wire)-1])
		assert.Error(t, err, c.class)
	}
}
