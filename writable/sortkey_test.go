package writable_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/seqtool/seqtool/writable"
)

var ascendingStrings = []string{`""`, `"\u0000"`, `"\u0000a"`, `"a"`, `"a\u0000"`, `"aa"`, `"b"`}

// ascending has the JSON of some values of each layout, in their order.
var ascending = map[string][]string{
	"bool":            {"false", "true"},
	"ushort":          {"0", "32767", "32768", "65535"},
	"ulong":           {"0", "9223372036854775807", "9223372036854775808", "18446744073709551615"},
	"svarlong":        {"-300", "-1", "0", "1", "300"},
	"float":           {`"-Infinity"`, "-1.5", "0.0", "1.5", `"Infinity"`},
	"md5":             {`"7f` + strings.Repeat("ff", 15) + `"`, `"80` + strings.Repeat("00", 15) + `"`},
	"date":            {`"0000-01-01"`, `"1969-12-31"`, `"1970-01-01"`, `"9999-12-31"`},
	"timestamp":       {`"1969-12-31 23:59:59.5"`, `"1970-01-01 00:00:00"`, `"1970-01-01 00:00:00.000000001"`},
	"text":            ascendingStrings,
	"short(chars)":    ascendingStrings,
	"vint(chars)":     ascendingStrings,
	"2(chars)":        {`"\u0000b"`, `"a\u0000"`, `"ab"`},
	"optional(int)":   {"null", "-2147483648", "0", "2147483647"},
	"nullable(text)":  append([]string{"null"}, ascendingStrings...),
	"int(chars)?":     append([]string{"null"}, ascendingStrings...),
	"text?":           append([]string{"null"}, ascendingStrings...),
	"decimal(4,2)":    {`"-99.99"`, `"-0.01"`, `"0.00"`, `"1.28"`, `"99.99"`},
	"bytes(int)":      {"-1", "0", "1"},
	"{x:byte,y:text}": {`{"x":-1,"y":"b"}`, `{"x":0,"y":""}`, `{"x":0,"y":"a"}`},
}

// sortKey also checks that the key gives the value back.
func sortKey(t *testing.T, order *writable.Order, json string) writable.SortKey {
	t.Helper()
	wire := must[[]byte](t)(order.Type().AppendFromJSON(nil, []byte(json)))
	key := must[writable.SortKey](t)(order.AppendSortKey(nil, wire))
	assert.Equal(t, wire, order.AppendWire(nil, key), json)
	return key
}

func TestValuesSortInBothDirections(t *testing.T) {
	for layout, values := range ascending {
		for sortBy, want := range map[string]int{"": -1, "-": 1} {
			order := must[*writable.Order](t)(writable.NewOrder(parse(t, layout), sortBy, ""))
			for i := 1; i < len(values); i++ {
				got := bytes.Compare(sortKey(t, order, values[i-1]), sortKey(t, order, values[i]))
				assert.Equal(t, want, got, "%s%s at %s", sortBy, layout, values[i])
			}
		}
	}
}

func TestAFieldSortsAndGroupsWhateverFollowsIt(t *testing.T) {
	for layout, values := range ascending {
		for sortBy, want := range map[string]int{"a": -1, "-a": 1} {
			order := must[*writable.Order](t)(writable.NewOrder(parse(t, "{a:"+layout+",b:byte}"), sortBy, "a"))
			key := func(i, b int) writable.SortKey {
				return sortKey(t, order, fmt.Sprintf(`{"a":%s,"b":%d}`, values[i], b))
			}
			for i, value := range values {
				name := fmt.Sprintf("%s:%s at %s", sortBy, layout, value)
				low, high := key(i, -128), key(i, 127)
				assert.Negative(t, bytes.Compare(low, high), name)
				assert.Equal(t, order.Group(low), order.Group(high), name)
				assert.Len(t, order.Group(low), len(low)-1, name)
				if i > 0 {
					assert.Equal(t, want, bytes.Compare(key(i-1, 127), low), name)
					assert.Equal(t, want, bytes.Compare(key(i-1, -128), high), name)
				}
			}
		}
	}
}
