package writable_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/seqtool/seqtool/internal/fixture"
)

func TestTimesAndDecimalsAtTheirLimits(t *testing.T) {
	for _, c := range []struct{ layout, wire, text string }{
		{"date", "850afaa7", "0000-01-01"}, // day -719,528
		{"date", "8d2cc0a0", "9999-12-31"}, // day 2,932,896
		{"timestamp", "fffffff1868b8400 00000000", "0000-01-01 00:00:00"},
		{"timestamp", "0000003afff4417f 3b9ac9ff", "9999-12-31 23:59:59.999999999"},
		{"decimal", "00 01 80", "-128"},
		{"decimal", "00 02 0080", "128"},
		{"decimal", "4c 01 01", "0." + strings.Repeat("0", 75) + "1"},
		{"decimal(4,2)", "02 02 270f", "99.99"},
	} {
		typ, wire, ok := parse(t, c.layout), fixture.Hex(t, c.wire), must[[]byte](t)
		assert.Equal(t, c.text, string(ok(typ.AppendText(nil, wire))))
		assert.Equal(t, wire, ok(typ.AppendFromText(nil, []byte(c.text))), c.text)
	}
}

func TestTimesAndDecimalsPastTheirLimits(t *testing.T) {
	for _, c := range []struct{ layout, wire, says string }{
		{"date", "850afaa8", "the year -1 is not"},
		{"date", "8d2cc0a1", "the year 10000 is not"},
		{"timestamp", "fffffff1868b83ff 3b9ac9ff", "the year -1 is not"},
		{"timestamp", "0000003afff44180 00000000", "the year 10000 is not"},
		{"timestamp", "0000000000000000 3b9aca00", "out of range"},
		{"timestamp", "7fffffffffffffff 00000000", "out of range"},
		{"timestamp", "0000000000000000 000000", "takes 12 bytes"},
		{"decimal", "ff 01 01", "a scale of -1"},
		{"decimal", "4d 01 01", "a scale of 77"},
		{"decimal", "00 00", "and 0 bytes"},
		{"decimal", "00 21" + strings.Repeat("01", 33), "and 33 bytes"},
		{"decimal(4,2)", "02 02 2710", "not exact"},
	} {
		assert.ErrorContains(t, parse(t, c.layout).Check(fixture.Hex(t, c.wire)), c.says, c)
	}
}

func TestDecimalsInEverySpelling(t *testing.T) {
	typ := parse(t, "decimal(4,2)")
	for _, text := range []string{"12.5", " +012.500 ", "1.25e1", "1250E-2", ".125e+2"} {
		assert.Equal(t, fixture.Hex(t, "02 02 04e2"), must[[]byte](t)(typ.AppendFromText(nil, []byte(text))), text)
	}
	for text, says := range map[string]string{
		"": "not a number", ".": "not a number", "1e": "not a number", "-+1": "not a number", "1/2": "not a number", "1:2": "not a number",
		"1e2": "not exact", "1e-3": "not exact",
	} {
		_, err := typ.AppendFromText(nil, []byte(text))
		assert.ErrorContains(t, err, says, text)
	}
}

func TestAGoTimeIsADayInItsZoneOrAnInstant(t *testing.T) {
	type times struct {
		Day     time.Time `writable:"date"`
		Instant time.Time `writable:"timestamp"`
	}
	coder := coderOf[times](t)
	moment := time.Date(1970, 1, 2, 0, 0, 0, 5, time.FixedZone("", 3600))
	wire := must[[]byte](t)(coder.Append(nil, &times{moment, moment}))
	assert.Equal(t, fixture.Hex(t, "01 0000000000014370 00000005"), wire) // 23 hours

	var back times
	assert.NoError(t, coder.Decode(wire, &back))
	assert.Equal(t, times{time.Date(1970, 1, 2, 0, 0, 0, 0, time.UTC), moment.UTC()}, back)
}
