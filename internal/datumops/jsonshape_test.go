package datumops

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/writable/datum"
)

func randomJSON(r *rand.Rand, depth int) string {
	scalars := []string{"null", "1", "1", "1", "1.5", `"a"`, "true", "123456789012345678901"}
	if depth == 0 {
		return scalars[r.IntN(len(scalars))]
	}
	isArray := r.IntN(2) == 0
	var parts []string
	for _, name := range []string{`"a":`, `"b":`} {
		if isArray {
			name = ""
		}
		if r.IntN(4) > 0 {
			parts = append(parts, name+randomJSON(r, r.IntN(depth)))
		}
	}
	if isArray {
		return "[" + strings.Join(parts, ",") + "]"
	}
	return "{" + strings.Join(parts, ",") + "}"
}

func TestAValueThatAShapeCoversWouldNotChangeIt(t *testing.T) {
	r, covered := rand.New(rand.NewPCG(1, 2)), 0
	for range 20_000 {
		depth := r.IntN(3)
		earlier := [][]byte{[]byte(randomJSON(r, depth)), []byte(randomJSON(r, depth))}[r.IntN(2):]
		value := []byte(randomJSON(r, depth))
		if shape := InferJSON(earlier); covers(shape, value) {
			require.Equal(t, InferJSON(append(earlier, value)), shape, "%s after %s", value, earlier)
			covered++
		}
	}
	require.Greater(t, covered, 1000)
}

func TestWhatHasNoSteadyShapeStaysJSON(t *testing.T) {
	for _, value := range []string{`{"":1}`, strings.Repeat("9", 39)} {
		assert.Equal(t, datum.Dynamic, InferJSON([][]byte{[]byte(value)}).Kind, value)
	}

	var objects [][]byte
	for i := range mostLooseMembers + 1 {
		objects = append(objects, fmt.Appendf(nil, `{"user%d":1}`, i))
	}
	assert.Equal(t, datum.Record, InferJSON(objects[1:]).Kind)
	assert.Equal(t, datum.Dynamic, InferJSON(objects).Kind)

	shape := InferJSON([][]byte{[]byte(strings.Repeat("[", 100) + strings.Repeat("]", 100))})
	for range deepestStruct {
		shape = shape.Elem
	}
	assert.Equal(t, datum.Dynamic, shape.Kind)
}
