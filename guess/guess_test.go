package guess_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/guess"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/writable"
)

func encode(t *testing.T, layout string, row func(r *rand.Rand, i int) string) (values [][]byte) {
	typ, err := writable.ParseType(layout)
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 400 {
		wire, err := typ.AppendFromJSON(nil, []byte(row(random, i)))
		require.NoError(t, err)
		values = append(values, wire)
	}
	return values
}

func some(r *rand.Rand, most int, item func() string) string {
	items := make([]string, r.IntN(most+1))
	for i := range items {
		items[i] = item()
	}
	return "[" + strings.Join(items, ",") + "]"
}

func orNull(r *rand.Rand, value any) any {
	if r.IntN(3) == 0 {
		return "null"
	}
	return value
}

func TestLayoutsAreRecovered(t *testing.T) {
	for layout, row := range map[string]func(r *rand.Rand, i int) string{
		"{f1:int,f2:utf,f3:double,f4:long}": func(r *rand.Rand, i int) string {
			return fmt.Sprintf(`{"f1":%d,"f2":"n%x","f3":%v,"f4":%d}`, r.IntN(100_000), r.Uint32()>>r.IntN(20), r.NormFloat64(), 1.6e12+int64(i)*977)
		},
		"{f1:optional(long),f2:text,f3:bool,f4:nullable(float)}": func(r *rand.Rand, _ int) string {
			return fmt.Sprintf(`{"f1":%v,"f2":"城市%d","f3":%v,"f4":%v}`, orNull(r, r.IntN(900)), r.IntN(500), r.IntN(2) == 0, orNull(r, r.Float32()))
		},
		"{f1:vlong,f2:[{f1:text,f2:double}],f3:vint[int],f4:short}": func(r *rand.Rand, _ int) string {
			pairs := some(r, 4, func() string { return fmt.Sprintf(`{"f1":"tag%d","f2":%v}`, r.IntN(200), r.Float64()) })
			numbers := some(r, 6, func() string { return fmt.Sprint(r.IntN(5000)) })
			return fmt.Sprintf(`{"f1":%d,"f2":%s,"f3":%s,"f4":%d}`, r.Int64()>>(20+r.IntN(40)), pairs, numbers, r.IntN(3000))
		},
		"{f1:text,f2:vint[text:text]}": func(r *rand.Rand, _ int) string {
			return fmt.Sprintf(`{"f1":"Df","f2":[{"key":"used","value":"%d"},{"key":"free","value":"%d"}]}`, r.IntN(9999), r.IntN(9999))
		},
	} {
		values := encode(t, layout, row)
		found := guess.Layout(values)
		assert.Equal(t, layout, found.Layout)
		assert.Equal(t, len(values), found.Fits)
	}
}

func TestFieldsAreFoundInALostClassAndInBytes(t *testing.T) {
	const layout = "{f1:text,f2:double}"
	row := func(r *rand.Rand, i int) string { return fmt.Sprintf(`{"f1":"row%d","f2":%v}`, i, r.Float64()) }
	keys := make([][]byte, 400)
	lost := guess.Sample{Schema: records.Schema{Key: writable.NullType, Value: writable.Lookup("x.Lost")}, Keys: keys, Values: encode(t, layout, row)}
	found := guess.Records(&lost).Value
	assert.Equal(t, "the custom class x.Lost", found.What)
	assert.Equal(t, layout, found.Type)

	carried := guess.Sample{Schema: records.Schema{Key: writable.NullType, Value: writable.BytesType}, Keys: keys, Values: encode(t, "int("+layout+")", row)}
	found = guess.Records(&carried).Value
	assert.Equal(t, "binary fields, in a BytesWritable", found.What)
	assert.Equal(t, layout, found.Type)
}

func TestAFieldThatReadsTwoWaysIsNamed(t *testing.T) {
	values := encode(t, "{a:text,b:vint}", func(r *rand.Rand, _ int) string {
		return fmt.Sprintf(`{"a":"row%d","b":%d}`, r.IntN(999), r.IntN(100))
	})
	assert.Equal(t, []string{"f2 could be vint"}, guess.Layout(values).Doubts)
}

func TestNoiseStaysRaw(t *testing.T) {
	noise := rand.NewChaCha8([32]byte{1})
	values := make([][]byte, 300)
	for i := range values {
		values[i] = make([]byte, 40+noise.Uint64()%200)
		_, _ = noise.Read(values[i])
	}
	assert.Equal(t, "raw", guess.Layout(values).Layout)
	assert.Empty(t, guessValues(writable.Lookup("x.Lost"), values).Type)
}

func FuzzLayout(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x01\x03abc"), []byte("\x00\x00\x00\x00"), []byte{})
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		_, err := writable.ParseType(guess.Layout([][]byte{a, b, c}).Layout)
		require.NoError(t, err)
	})
}
