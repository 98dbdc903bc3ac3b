//go:build unix

package project

import (
	"cmp"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
)

var update = flag.Bool("update", false, "rewrite the output shown in the docs")

// anchors returns those of a page's headings, as GitHub spells them.
func anchors(t *testing.T, page string) (names []string) {
	heading, punctuation := regexp.MustCompile(`(?m)^#+ (.*)$`), regexp.MustCompile(`[^\w -]`)
	for _, match := range heading.FindAllStringSubmatch(string(fixture.ReadFile(t, page)), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestDocs(t *testing.T) {
	programs := fixture.Build(t, "./cmd/seqtool", "./examples/...")
	t.Setenv("PATH", programs+":"+os.Getenv("PATH"))
	t.Setenv("LC_ALL", "C")
	run := func(dir, command string) string {
		cmd := exec.Command("sh", "-c", command)
		cmd.Dir = dir
		output, _ := cmd.CombinedOutput() // some commands are shown failing
		return string(output)
	}

	goBlock := regexp.MustCompile("(?s)```go\n(.*?)```")
	session, command := regexp.MustCompile("(?s)```console\n.*?```"), regexp.MustCompile(`(?m)^\$ (.*)$`)
	for _, page := range []string{"README.md", "docs/tour.md", "docs/partitioning.md", "docs/migration.md", "docs/classes.md", "docs/commands.md", "docs/compare.md", "docs/layouts.md", "docs/tables.md"} {
		t.Run(page, func(t *testing.T) {
			dir, shown := t.TempDir(), string(fixture.ReadFile(t, fixture.Root(page)))
			require.NoError(t, os.Symlink(fixture.Root("examples"), dir+"/examples"))
			require.Regexp(t, session, shown)
			actual := session.ReplaceAllStringFunc(shown, func(block string) string {
				rerun := "```console\n"
				for _, line := range command.FindAllStringSubmatch(block, -1) {
					rerun += line[0] + "\n" + run(dir, line[1])
				}
				return rerun + "```"
			})
			if *update {
				shown = string(fixture.ReadFile(t, fixture.Write(t, fixture.Root(), page, actual)))
			}
			assert.Equal(t, shown, actual)
		})
	}

	t.Run("the demo is the README's opening", func(t *testing.T) {
		t.Setenv("TMPDIR", t.TempDir())
		opening := session.FindString(string(fixture.ReadFile(t, fixture.Root("README.md"))))
		assert.Equal(t, opening, "```console\n"+run(fixture.Root(), "go run ./tools/demo 2> /dev/null")+"```")
	})

	t.Run("the README's Go", func(t *testing.T) {
		const program = `package main
			import ("context"; "fmt"; "time"; "github.com/seqtool/seqtool"; "github.com/seqtool/seqtool/writable")
			func main() { fmt.Println(read(context.Background())) }
			func read(ctx context.Context) error {
		`
		body := goBlock.FindStringSubmatch(string(fixture.ReadFile(t, fixture.Root("README.md"))))
		require.NotNil(t, body)
		dir := t.TempDir()
		built := fixture.Build(t, fixture.Write(t, dir, "read.go", program+body[1]+"}"))
		fixture.Write(t, dir, "lake/a.csv", "id,city,placed\n7,Oslo,2020-01-31 08:30:00\n")
		assert.Equal(t, "7 2020-01-31 08:30:00 +0000 UTC\n<nil>\n", run(dir, built+"/read"))
	})

	t.Run("the library guide's programs", func(t *testing.T) {
		sources := goBlock.FindAllStringSubmatch(string(fixture.ReadFile(t, fixture.Root("docs/library.md"))), -1)
		require.Len(t, sources, 5)
		dir := t.TempDir()
		files, job := fixture.Build(t, fixture.Write(t, dir, "files.go", sources[1][1])), fixture.Build(t, fixture.Write(t, dir, "job.go", sources[4][1]))
		fixture.Write(t, dir, "orders.csv", "order_id,customer,created_at,note\n7,Ada,2020-01-31 08:30:00,\n")
		orders := fixture.Build(t, fixture.Write(t, dir, "orders.go", sources[0][1]))
		assert.Equal(t, "7 2020\n7,2020-01-31 08:30:00,(null)\n", run(dir, orders+"/orders && seqtool cat --values orders.parquet"))
		assert.Equal(t, "10 SMITH\n", run(dir, files+"/files"))
		fixture.Write(t, dir, "in", "1999\t1\n1999\t4\n2000\t0\n1999\t-2\n1999\t3\n")
		assert.Equal(t, "1999\t4\n1999\t3\n1999\t1\n2000\t0\n", run(dir, job+"/job in -o top 2>/dev/null && cat top/part-*"))

		export, rain := fixture.Build(t, fixture.Write(t, dir, "cells.go", sources[2][1])), fixture.Build(t, fixture.Write(t, dir, "rain.go", sources[3][1]))
		fixture.Write(t, dir, "rows.jsonl", `{"key":"cg==","value":{"cells":[{"row":"r","family":"f","qualifier":"q","timestamp":9,"value":"v"}]}}`)
		run(dir, "seqtool convert rows.jsonl --key immutablebytes --value org.apache.hadoop.hbase.client.Result -o export/part-m-00000")
		assert.Equal(t, "r f:q v\n", run(dir, export+"/cells"))
		fixture.Write(t, dir, "rain.txt", "city;rain\nOslo;763\n")
		assert.Equal(t, "Oslo\t763\n", run(dir, rain+"/rain && seqtool cat rain.tsv.gz"))
	})

	t.Run("every command has an example and a place in the reference", func(t *testing.T) {
		reference := string(fixture.ReadFile(t, fixture.Root("docs/commands.md")))
		commands := regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`).FindAllStringSubmatch(run("", "seqtool --help"), -1)
		require.Len(t, commands, 20)
		for _, name := range commands {
			assert.Regexp(t, "Examples:\n.*seqtool "+name[1], run("", "seqtool "+name[1]+" --help"))
			assert.Contains(t, reference, "`"+name[1])
		}
	})

	t.Run("links", func(t *testing.T) {
		pages, err := filepath.Glob(fixture.Root("docs", "*.md"))
		require.NoError(t, err)
		for _, page := range append(pages, fixture.Root("README.md")) {
			for _, link := range regexp.MustCompile(`\]\(([^)" ]+)\)`).FindAllStringSubmatch(string(fixture.ReadFile(t, page)), -1) {
				name, anchor, hasAnchor := strings.Cut(link[1], "#")
				target := filepath.Join(filepath.Dir(page), cmp.Or(name, filepath.Base(page)))
				assert.Regexp(t, `^$|\.md$|examples/`, name, "%s links to a file that a release archive lacks", page)
				if assert.FileExists(t, target) && hasAnchor {
					assert.Contains(t, anchors(t, target), anchor, "%s links to %s", page, link[1])
				}
			}
		}
	})
}
