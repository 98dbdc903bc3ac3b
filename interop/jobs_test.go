//go:build interop

package interop

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
)

var update = flag.Bool("update", false, "write testdata/ anew")

func run(t *testing.T, dir, program string, args ...string) []byte {
	t.Helper()
	cmd, stderr := exec.Command(program, args...), new(strings.Builder)
	cmd.Dir, cmd.Stderr = dir, stderr
	stdout, err := cmd.Output()
	require.NoError(t, err, "%s", stderr)
	return stdout
}

func TestPartitionLists(t *testing.T) {
	seqtool, dir := filepath.Join(fixture.Build(t, "./cmd/seqtool"), "seqtool"), t.TempDir()
	for _, name := range []string{"temperatures", "words", "tera"} {
		run(t, dir, seqtool, "gen", name, "-o", name)
	}
	var skewed strings.Builder
	for i := range 4000 {
		fmt.Fprintf(&skewed, "%d\t1\n", []int{500, i}[i%2])
	}
	run(t, dir, seqtool, "convert", fixture.Write(t, dir, "skewed.txt", skewed.String()), "--key", "int", "-o", "skewed")

	for _, name := range []string{"temperatures", "words", "tera", "skewed"} {
		for _, sampler := range []string{"random", "split", "interval"} {
			for _, partitions := range []int{1, 3, 16} {
				data, list := filepath.Join(dir, name), filepath.Join(dir, "list")
				run(t, dir, seqtool, "sample", data, "--partitions", fmt.Sprint(partitions), "--sampler", sampler, "-o", list, "--force")
				var checked struct{ Partitions []struct{ Records int } }
				require.NoError(t, json.Unmarshal(run(t, dir, seqtool, "sample", data, "--check", list, "--json"), &checked))
				ours := strings.NewReplacer("{", "", "}", "", " ", ", ").Replace(fmt.Sprint(checked.Partitions))
				assert.Equal(t, call(t, "partition", data, list, partitions), ours, "%s by %s", name, sampler)
			}
		}
	}

	t.Run("the points are Hadoop's", func(t *testing.T) {
		for _, c := range [][]string{{"split", "--samples", "777"}, {"interval", "--freq", "0.03"}} {
			for _, partitions := range []int{2, 7, 31} {
				call(t, "sample", dir+"/tera", dir+"/theirs", c[0], c[2], partitions)
				run(t, dir, seqtool, "sample", "tera", "--partitions", fmt.Sprint(partitions), "--sampler", c[0], c[1], c[2], "-o", "ours", "--force")
				assert.Equal(t, string(ourHex(t, dir+"/theirs")), string(ourHex(t, dir+"/ours")))
			}
		}
	})
	t.Run("Hadoop rejects its own list for skewed keys", func(t *testing.T) {
		call(t, "sample", dir+"/skewed", dir+"/theirs", "interval", 0.3, 16)
		_, err := harness.Call("partition", dir+"/skewed", dir+"/theirs", 16)
		require.ErrorContains(t, err, "Split points are out of order")
	})
}

func TestExamplesMatchHadoop(t *testing.T) {
	programs := fixture.Build(t, "./examples/...")
	for _, e := range fixture.Examples {
		t.Run(e.Name, func(t *testing.T) {
			dir, list := t.TempDir(), ""
			ourCounters := run(t, dir, filepath.Join(programs, e.Program), append(e.Flags, e.InputPath(), "-o", "ours", "--json")...)
			if e.Name == "maxtemp-sample" {
				list = filepath.Join(dir, "par.lst")
			}
			theirCounters := call(t, "job", e.Name, e.InputPath(), dir+"/theirs", e.Reducers, list)
			theirs := fixture.Tree(t, dir+"/theirs")
			assert.Equal(t, fixture.ValuesSorted(theirs), fixture.ValuesSorted(fixture.Tree(t, dir+"/ours")))

			var want, got map[string]int64
			require.NoError(t, json.Unmarshal([]byte(theirCounters), &want))
			require.NoError(t, json.Unmarshal(ourCounters, &got))
			assert.Subset(t, got, want)

			stored := fixture.Path("jobs/" + e.Name)
			if *update {
				require.NoError(t, os.RemoveAll(stored))
				require.NoError(t, os.CopyFS(stored, os.DirFS(dir+"/theirs")))
			}
			assert.Equal(t, fixture.ValuesSorted(theirs), fixture.ValuesSorted(fixture.Tree(t, stored)), "testdata/ is stale")
		})
	}
}

// TestFixtures has Hadoop write the fixtures again. Sync markers differ each
// time, so SequenceFiles are compared by their size and records.
func TestFixtures(t *testing.T) {
	dir := t.TempDir()
	call(t, "fixtures", dir, fixture.Root("examples", "maxtemp", "input.seq"))
	for name, content := range fixture.Tree(t, dir) {
		if *update {
			fixture.Write(t, fixture.Path("."), name, content)
		}
		stored := string(fixture.Read(t, name))
		switch {
		case strings.HasPrefix(content, "SEQ"):
			assert.Len(t, stored, len(content), name)
			assert.Equal(t, string(ourHex(t, filepath.Join(dir, name))), string(ourHex(t, fixture.Path(name))), name)
		case strings.HasSuffix(name, ".lzo"): // its header holds the time
			assert.Len(t, stored, len(content), name)
		default:
			assert.Equal(t, content, stored, name)
		}
	}
}
