package writable_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/seqtool/seqtool/internal/fixture"
)

func TestAnyValueAsPlainGo(t *testing.T) {
	for _, c := range []struct {
		layout, wire string
		want         any
	}{
		{"bool", "01", true},
		{"uint", "ffffffff", int64(math.MaxUint32)},
		{"ulong", "ffffffffffffffff", uint64(math.MaxUint64)},
		{"bytes", "00000001 ff", []byte{0xff}},
		{"decimal(4,2)", "02 02 04e2", "12.50"},
		{"text(json)", "03 5b315d", []any{json.Number("1")}},
		{"byte[bytes:byte]", "01 0000000161 07", map[string]any{"a": int64(7)}},
		{"byte[byte:bool]", "01 07 00", map[any]any{int64(7): false}},
		{"byte[2[byte]:bool]", "01 0102 00", map[string]any{"[1 2]": false}},
	} {
		assert.Equal(t, c.want, must[any](t)(parse(t, c.layout).Value(fixture.Hex(t, c.wire))), c.layout)
	}
	_, err := parse(t, "byte[byte:bool]").Value(fixture.Hex(t, "02 0700 0701"))
	assert.ErrorContains(t, err, "holds the key 7 twice")
}
