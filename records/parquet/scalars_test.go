package parquet_test

import (
	"encoding/binary"
	"errors"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/vfs/vfstest"
)

// withFooter returns a file whose metadata has been changed.
func withFooter(t *testing.T, file string, change func(*format.FileMetaData)) string {
	end := len(file) - 8
	start := end - int(binary.LittleEndian.Uint32([]byte(file[end:])))
	var footer format.FileMetaData
	require.NoError(t, thrift.Unmarshal(new(thrift.CompactProtocol), []byte(file[start:end]), &footer))
	change(&footer)
	changed, err := thrift.Marshal(new(thrift.CompactProtocol), &footer)
	require.NoError(t, err)
	return file[:start] + string(binary.LittleEndian.AppendUint32(changed, uint32(len(changed)))) + "PAR1"
}

// column returns a column's layout, and the JSON of its values between spaces, without the nulls.
func column(t *testing.T, file, name string) (layout, values string, _ error) {
	var store vfstest.Memory
	store.Put("f", []byte(file))
	o := asParquet
	o.ValueColumns = []string{name}
	r, err := records.Open(&store, "f", o)
	require.NoError(t, err)
	var all []string
	for r.Next() {
		text, err := r.Schema().Value.AppendJSON(nil, r.Value())
		require.NoError(t, err)
		if string(text) != "null" {
			all = append(all, string(text))
		}
	}
	return r.Schema().Value.Layout(), strings.Join(all, " "), errors.Join(r.Err(), r.Close())
}

// The values are those in testdata/write.py.
func TestEveryScalarWithNewAndOldAnnotations(t *testing.T) {
	file := string(fixture.ReadFile(t, "testdata/scalars.parquet"))
	// pyarrow gives times of day no old annotation.
	oldTimes := map[string]deprecated.ConvertedType{"time millis": deprecated.TimeMillis, "time micros": deprecated.TimeMicros}
	oldFile := withFooter(t, file, func(footer *format.FileMetaData) {
		for i := range footer.Schema {
			element := &footer.Schema[i]
			if converted, ok := oldTimes[element.Name]; ok {
				element.ConvertedType.V = converted
				element.ConvertedType.Valid = true
			}
			if element.ConvertedType.Valid {
				element.LogicalType = format.LogicalType{}
			}
		}
	})
	for _, c := range []struct{ name, layout, values string }{
		{"i8", "byte", "-128 127"},
		{"i16", "short", "-32768 32767"},
		{"u8", "ubyte", "255"},
		{"u16", "ushort", "65535"},
		{"u32", "uint", "4294967295"},
		{"u64", "ulong", "18446744073709551615"},
		{"half", "float", `-1.5 65504.0 6.1035156E-5 5.9604645E-8 0.0 -0.0 "-Infinity" "NaN"`},
		{"text", "text", `"é"`},
		{"json", "text(json)", `{"a":[1]}`},
		{"uuid", "uuid", `"00112233-4455-6677-8899-aabbccddeeff"`},
		{"decimal32", "decimal(9,2)", `"-9999999.99" "0.01"`},
		{"decimal64", "decimal(18,0)", `"-999999999999999999"`},
		{"date", "date", `"1969-12-31" "9999-12-31"`},
		{"millis", "millis", `"1969-12-31 23:59:59.999"`},
		{"micros", "micros", `"1969-12-31 23:59:59.999999"`},
		{"nanos", "timestamp(nanos)", `"1969-12-31 23:59:59.999999999"`},
		{"time millis", "time(millis)", `"00:00:00" "23:59:59.999" "24:00:00"`},
		{"time micros", "time(micros)", `"00:00:00.000001"`},
		{"time nanos", "time(nanos)", `"23:59:59.999999999"`},
	} {
		for _, file := range []string{file, oldFile} {
			layout, values, err := column(t, file, c.name)
			assert.NoError(t, err, c.name)
			assert.Contains(t, []string{c.layout, "optional(" + c.layout + ")"}, layout, c.name)
			assert.Equal(t, c.values, values, c.name)
		}
	}
}

func TestScalarsThatTheirTypeForbids(t *testing.T) {
	file := string(fixture.ReadFile(t, "testdata/scalars.parquet"))
	for name, says := range map[string]string{
		"bad json":   `"{" is not JSON`,
		"early time": "a time is out of range",
		"late time":  "a time is out of range",
	} {
		_, _, err := column(t, file, name)
		assert.ErrorContains(t, err, `row 1: column "`+name+`": `+says)
	}
}

func TestADecimalInAnIntegerMayBeDeclaredWider(t *testing.T) {
	file := withFooter(t, string(fixture.ReadFile(t, "testdata/scalars.parquet")), func(footer *format.FileMetaData) {
		for i, element := range footer.Schema {
			if element.Name == "decimal64" {
				require.Equal(t, format.Int64, element.Type.V)
				footer.Schema[i].LogicalType.Value = &format.DecimalType{Precision: 19}
			}
		}
	})
	assertValues(t, `"-999999999999999999"`, file, "decimal64")
}
