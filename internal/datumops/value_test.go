package datumops_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/shapes"
	"github.com/seqtool/seqtool/writable/datum"
)

// The answers are those of BigDecimal.setScale(2, HALF_UP), for a double after BigDecimal.valueOf.
func TestRoundedGoesHalfAwayFromZero(t *testing.T) {
	shape, err := datumops.NewDecimal(4, 2)
	require.NoError(t, err)
	var v datumops.Value
	for text, want := range map[string]int64{"1.005": 101, "-1.005": -101, "1.0049": 100, "-0.004": 0, "5e-3": 1, "1e1": 1000, "99.994": 9999} {
		v.Sink().String([]byte(text))
		got, fits := v.Rounded(shape)
		assert.True(t, fits, text)
		assert.Equal(t, datum.Unscaled{Small: want}, got, text)
	}
	v.Sink().Float(shapes.Double, 1.005) // in binary it is a little less
	got, _ := v.Rounded(shape)
	assert.Equal(t, datum.Unscaled{Small: 101}, got)
	for _, unfit := range []float64{99.995, math.NaN(), math.Inf(1)} {
		v.Sink().Float(shapes.Double, unfit)
		_, fits := v.Rounded(shape)
		assert.False(t, fits, unfit)
	}
}

func TestNearestSaysWhetherDigitsAreLost(t *testing.T) {
	float := &datum.Shape{Kind: datum.Float, Bits: 32}
	for _, c := range []struct {
		double  float64
		nearest float32
		isSame  bool
	}{{0.1, 0.1, true}, {1e30, 1e30, true}, {16777217, 16777216, false}, {1e-60, 0, false}, {1e60, float32(math.Inf(1)), false}} {
		var v datumops.Value
		v.Sink().Float(shapes.Double, c.double)
		nearest, isSame := v.Nearest(float)
		assert.Equal(t, math.Float64bits(float64(c.nearest)), math.Float64bits(nearest), c.double)
		assert.Equal(t, c.isSame, isSame, c.double)
	}
}

func TestAValueConvertsOnlyWithoutLoss(t *testing.T) {
	const id = "00112233-4455-6677-8899-aabbccddeeff"
	whole, err := datumops.NewDecimal(20, 0)
	require.NoError(t, err)
	ulong := &datum.Shape{Kind: datum.Int, Name: "ulong", Bits: 64, Unsigned: true}
	clock := datumops.NewTimeOfDay(time.Millisecond)
	for _, c := range []struct {
		from, to   *datum.Shape
		text, want string // nothing is wanted of a value that is refused
	}{
		{shapes.Text, shapes.Bool, "true", "true"},
		{shapes.Text, shapes.UUID, id, id},
		{shapes.Text, whole, "12", "12"},
		{shapes.UUID, shapes.Text, id, id},
		{whole, ulong, "18446744073709551615", "18446744073709551615"},
		{whole, ulong, "18446744073709551616", ""},
		{whole, shapes.Long, "18446744073709551615", ""},
		{shapes.Long, shapes.Bool, "1", ""},
		{shapes.Long, shapes.UUID, "1", ""},
		{shapes.Bool, shapes.Double, "true", ""},
		{shapes.Bool, whole, "true", ""},
		{shapes.Bool, shapes.Date, "true", ""},
		{clock, shapes.Timestamp, "01:00:00", ""},
		{shapes.Timestamp, clock, "1970-01-01 01:00:00", ""},
	} {
		var source datumops.TextSource
		source.Reset([]byte(c.text))
		var v datumops.Value
		require.NoError(t, datumops.CopyScalar(v.Sink(), &source, c.from), c.text)
		var sink datumops.TextSink
		err := datumops.CopyScalar(&sink, v.Source(), c.to)
		if c.want == "" {
			assert.Error(t, err, "%s as %s", c.text, c.to.Name)
			continue
		}
		assert.NoError(t, err, "%s as %s", c.text, c.to.Name)
		assert.Equal(t, c.want, string(sink.Out))
	}
}

func TestBytesThatDoNotFitTheirClassHaveNoValue(t *testing.T) {
	var v datumops.Value
	v.Sink().Opaque([]byte("stored"), nil)
	_, _, err := v.Source().String(shapes.Text)
	assert.ErrorContains(t, err, "does not fit its class")
}

func TestAScalarIsNeitherNullNorAList(t *testing.T) {
	var v datumops.Value
	v.Sink().Int(shapes.Long, 1)
	for _, shape := range []*datum.Shape{shapes.Null, {Kind: datum.List, Name: "list", Elem: shapes.Long}} {
		assert.Error(t, datumops.Copy(datum.Discard{}, v.Source(), shape), shape.Name)
	}
}
