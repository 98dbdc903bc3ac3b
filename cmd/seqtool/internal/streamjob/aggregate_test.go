package streamjob

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAggregators(t *testing.T) {
	for _, c := range []struct{ name, values, want string }{
		{"longvaluesum", "9223372036854775806 -1 2", "9223372036854775807"},
		{"longvaluemax", "-7 -4 -9", "-4"},
		{"longvaluemin", "7 4 9", "4"},
		{"stringvaluemax", "a \uffff 😀", "\uffff"}, // in UTF-16, the emoji starts with a lower unit
		{"stringvaluemin", "b a ab", "a"},
		{"doublevaluesum", "5e6 5000000", "1.0E7"},
		{"uniqvaluecount", "a b a", "2"},
		// The number of values, and their counts' minimum, upper median, maximum, mean and standard deviation.
		{"valuehistogram", "a b b c\t5 d\t7 d", "4\t1\t5\t8\t4.0\t2.7386127875258306"},
	} {
		got, err := aggregators[c.name](slices.Values(strings.Split(c.values, " ")))
		require.NoError(t, err, c.name)
		assert.Equal(t, c.want, got, c.name)
	}
}

func TestAggregatorsRefuseWhatDoesNotFit(t *testing.T) {
	for _, c := range []struct{ name, values, says string }{
		{"longvaluesum", "9223372036854775807 1", "does not fit a long"},
		{"longvaluesum", "-9223372036854775808 -1", "does not fit a long"},
		{"longvaluemax", "1 1.5", "1.5"},
		{"doublevaluesum", "1 one", "one"},
		{"valuehistogram", "a\tmany", "many"},
	} {
		_, err := aggregators[c.name](slices.Values(strings.Split(c.values, " ")))
		assert.ErrorContains(t, err, c.says, c.name)
	}
}
