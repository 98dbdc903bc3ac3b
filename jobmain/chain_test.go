package jobmain

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/runner"
)

func TestTheSizeLimitReachesEveryStep(t *testing.T) {
	dir, c := t.TempDir(), &Chain{ctx: t.Context()}
	set := c.newFlagSet()
	require.NoError(t, set.Parse([]string{fixture.Write(t, dir, "in", "k\tv\n"), "-o", dir + "/out", "--max-record-size", "1KiB"}))
	require.NoError(t, c.flags.Apply(set.Args()))
	c.input = runner.Config{Inputs: set.Args(), Read: c.flags.Input.ReadOptions}
	defer c.removeSteps()

	grow := runner.Job[string, string]{Map: runner.Map(func(out *runner.Out[string, string], key, value string) error {
		out.Emit(key, strings.Repeat(value, 100))
		return nil
	})}
	_, err := Step(c, grow)
	require.NoError(t, err)
	_, err = Step(c, grow)
	require.ErrorIs(t, err, codec.ErrTooLarge)
}

func TestMapFilesStayUnlessAFlagNamesAFormat(t *testing.T) {
	for flag, want := range map[string]bool{"--codec=zlib": true, "--to=seq": false, "--to=mapfile": true} {
		c := &Chain{ctx: t.Context()}
		require.NoError(t, c.newFlagSet().Parse([]string{flag}))
		output := runner.Output{MapFiles: true}
		output.Format = &records.SeqFormat{}
		require.NoError(t, c.applyOutputFlags(&output))
		require.Equal(t, want, output.MapFiles, flag)
	}
}
