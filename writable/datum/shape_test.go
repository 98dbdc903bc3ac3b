package datum_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/seqtool/seqtool/writable/datum"
)

func TestAUnitedShapeHoldsTheValuesOfBoth(t *testing.T) {
	signed := func(bits int) *datum.Shape { return &datum.Shape{Kind: datum.Int, Bits: bits} }
	unsigned := func(bits int) *datum.Shape { return &datum.Shape{Kind: datum.Int, Bits: bits, Unsigned: true} }
	record := func(name string, s *datum.Shape) *datum.Shape {
		return &datum.Shape{Kind: datum.Record, Fields: []datum.Field{{Name: name, Shape: s}}}
	}
	for i, c := range []struct{ a, b, want *datum.Shape }{
		{signed(8), signed(32), signed(32)},
		{unsigned(8), unsigned(64), unsigned(64)},
		{unsigned(16), signed(32), signed(32)},
		{unsigned(32), signed(32), &datum.Shape{Kind: datum.Int, Name: "long", Bits: 64}},
		{unsigned(64), signed(8), datum.Any},
		{unsigned(64), signed(64), datum.Any},
		{signed(8).OrNull(), signed(16), signed(16).OrNull()},
		{datum.DateShape, datum.TimestampShape, datum.Any},
		{record("a", signed(8)), record("a", signed(16)), record("a", signed(16))},
		{record("a", signed(8)), record("b", signed(8)), datum.Any},
	} {
		assert.Equal(t, c.want, datum.Unite(c.a, c.b), "case %d", i)
		assert.Equal(t, c.want, datum.Unite(c.b, c.a), "case %d, reversed", i)
	}
}
