package jar

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestComparisonsAreJavas(t *testing.T) {
	for a := range int64(3) {
		const b = 1
		for operator, holds := range map[string]bool{"=": a == b, "!=": a != b, "<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b} {
			assert.Equal(t, holds, satisfying(operator, b).has(a), "%d %s %d", a, operator, b)
			assert.Equal(t, holds, satisfying(mirrored[operator], a).has(b), "%d %s %d, mirrored", a, operator, b)
			assert.Equal(t, !holds, satisfying(opposite[operator], b).has(a), "%d %s %d, negated", a, operator, b)
		}
	}
}

// The results are those of section 5.1.3 of the Java Language Specification.
func TestNarrowingCastsAreJavas(t *testing.T) {
	for _, c := range []struct {
		to       string
		of, want int64
	}{
		{"B", 128, -128},
		{"S", 65535, -1},
		{"C", -1, 65535},
		{"I", 1<<32 + 1<<31, -1 << 31},
		{"J", 1 << 32, 1 << 32},
	} {
		assert.Equal(t, constant(c.want), new(state).convert(constant(c.of), c.to), c)
	}
}

func TestACountIsScaledFromEitherSideAndByAShift(t *testing.T) {
	count := number{selector: selector{&read{}, -1}, scale: 1}
	want := number{selector: count.selector, scale: 8}
	assert.Equal(t, want, calculate("*", false, constant(8), count))
	assert.Equal(t, want, calculate("<<", false, count, constant(3)))
}
