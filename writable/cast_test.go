package writable_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/writable"
)

// apply runs a cast's Converter or Back, after some bytes that it must keep.
func apply(t *testing.T, converter func() writable.Converter, digits string) ([]byte, error) {
	wire := fixture.Hex(t, digits)
	if converter == nil {
		return wire, nil
	}
	out, err := converter()([]byte("kept"), wire)
	require.Equal(t, "kept", string(out[:4]))
	return out[4:], err
}

func TestACastGoesBackOnlyWithoutLoss(t *testing.T) {
	for _, c := range []struct{ from, to, wire, want string }{
		{"int", "long", "ffffffffffffffff", "ffffffff"},
		{"text", "int", "00000007", "0137"},
		{"bytes", "a.B{x:short}", "0007", "00000002 0007"},
	} {
		cast := must[writable.Cast](t)(parse(t, c.from).As(parse(t, c.to)))
		assert.Equal(t, fixture.Hex(t, c.want), must[[]byte](t)(apply(t, cast.Back, c.wire)), c)
	}
	assert.Nil(t, must[writable.Cast](t)(writable.IntType.Convert(writable.DoubleType)).Back)
	for _, c := range [][2]string{{"bool", "int"}, {"double", "long"}, {"md5", "text"}, {"text", "md5"}, {"raw", "text"}, {"[int]", "text"}} {
		_, err := parse(t, c[0]).Convert(parse(t, c[1]))
		assert.ErrorContains(t, err, "without loss", c)
	}
}

func TestIntegersKeepTheirSignOrAreRefused(t *testing.T) {
	for _, c := range [][2]string{{"long", "ulong"}, {"ulong", "long"}} {
		cast := must[writable.Cast](t)(parse(t, c[0]).Convert(parse(t, c[1])))
		assert.Equal(t, fixture.Hex(t, "7fffffffffffffff"), must[[]byte](t)(apply(t, cast.Converter, "7fffffffffffffff")))
		_, err := apply(t, cast.Converter, "8000000000000000")
		assert.ErrorContains(t, err, "out of range")
		_, err = apply(t, cast.Converter, "00")
		assert.ErrorContains(t, err, "takes 8 bytes")
	}
}

func TestANumberIsConvertedToADecimal(t *testing.T) {
	cast := must[writable.Cast](t)(writable.IntType.Convert(parse(t, "decimal(4,2)")))
	assert.Equal(t, fixture.Hex(t, "02 01 64"), must[[]byte](t)(apply(t, cast.Converter, "00000001")))
}

func TestIntoAGoType(t *testing.T) {
	for _, c := range []struct{ stored, goType, wire, want string }{
		{"int", "int", "00000007", "00000007"},
		{"int", "long", "ffffffff", "ffffffffffffffff"},
		{"bytes({x:byte})", "bytes", "00000001 07", "00000001 07"},
		{"text({x:byte})", "bytes", "01 07", "00000001 07"},
		{"a.B", "int", "00000007", "00000007"},
		{"short", "{x:short}", "0007", "0007"},
		{"text", "{x:text}", "0161", "0161"},
		{"bytes", "{x:short}", "00000002 0007", "0007"},
		{"bytes({x:short})", "{y:short}", "00000002 0007", "0007"},
		{"a.B{x:[text:byte]}", "{y:[text:byte]}", "00000001 0161 07", "00000001 0161 07"},
	} {
		cast, err := parse(t, c.stored).Into(parse(t, c.goType))
		require.NoError(t, err, c)
		assert.Equal(t, c.goType, cast.Type.Layout(), c)
		assert.Equal(t, fixture.Hex(t, c.want), must[[]byte](t)(apply(t, cast.Converter, c.wire)), c)
	}
	for _, c := range [][2]string{
		{"a.B{x:long}", "int"},
		{"int", "{x:long}"},
		{"bytes({x:short})", "{x:int}"},
		{"a.B{x:[int]}", "{x:vint[int]}"},
		{"a.B{x:[int]}", "{x:[long]}"},
		{"a.B{x:[text:int]}", "{x:[utf:int]}"},
		{"a.B{x:[{a:int,b:int}]}", "{x:[{a:int}],b:int}"},
	} {
		_, err := parse(t, c[0]).Into(parse(t, c[1]))
		assert.ErrorContains(t, err, "and the Go type has", c)
	}
}

func TestANumberIsConvertedToOneThatHadoopHasNoClassFor(t *testing.T) {
	for _, c := range []struct{ from, to, wire, want string }{
		{"int", "decimal(10,2)", "00020102", "131330.00"},
		{"double", "decimal(10,2)", "3ff8000000000000", "1.50"},
		{"int", "ulong", "00000007", "7"},
		{"vint", "svarint", "07", "7"},
		{"int", "utf", "00020102", "131330"},
		{"vint", "date", "01", "1970-01-02"},
		{"long", "ulong", "ffffffffffffffff", "18446744073709551615"}, // the same width names the bytes
	} {
		cast := must[writable.Cast](t)(parse(t, c.from).As(parse(t, c.to)))
		wire := must[[]byte](t)(apply(t, cast.Converter, c.wire))
		assert.Equal(t, c.want, string(must[[]byte](t)(cast.Type.AppendText(nil, wire))), c)
	}
	cast := must[writable.Cast](t)(writable.IntType.As(parse(t, "ulong")))
	_, err := apply(t, cast.Converter, "ffffffff")
	require.Error(t, err, "-1 is no unsigned number")
	_, err = writable.DoubleType.As(parse(t, "ulong"))
	assert.ErrorContains(t, err, "without loss")
}
