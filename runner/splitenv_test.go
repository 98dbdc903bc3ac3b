//go:build unix

package runner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/runner"
)

func TestAScriptIsToldItsSplit(t *testing.T) {
	line := strings.Repeat("x", 999) + "\n"
	job := runner.Commands{Mapper: "cat >/dev/null; echo $mapreduce_map_input_start $mapreduce_map_input_length"}.Job()
	files, _, err := runOn(t, job, runner.Config{}, strings.Repeat(line, 40_000))
	require.NoError(t, err)
	// Hadoop cuts a local file into splits of 32 MiB.
	assert.Equal(t, []string{"0", "33554432", "33554432", "6445568"}, strings.Fields(files["part-r-00000"]))
}
