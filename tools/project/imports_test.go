// Package project holds the tests that span the whole project.
package project

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/fixture"
)

const (
	root   = "github.com/seqtool/seqtool"
	module = root + "/"
)

// A package imports only from the rows above its own. docs/architecture.md has the same table.
var rows = [][]string{
	{"internal/lazyregexp"},
	{
		"internal/bigmem", "internal/row", "internal/window", "internal/pipeline", "internal/tempfile", "internal/jsonwalk", "internal/siteconf",
		"internal/storepath", "internal/charset", "internal/seqmark", "internal/causes",
		"internal/shellquote", "internal/keyfield", "internal/timepattern", "internal/confluent", "internal/names", "internal/jobconf",
	},
	{"internal/jar/internal/classfile", "codec/internal/bzip2", "codec/internal/deflate"},
	{"writable/datum", "vfs", "codec"},
	{"internal/shapes", "internal/textlines"},
	{"internal/datumops"},
	{"internal/gosink"},
	{"writable", "internal/extsort", "internal/store", "internal/javatime"},
	{"writable/classes", "internal/jar", "internal/gopairs"},
	{"seqfile", "textkv", "vfs/vfstest", "writable/payload", "writable/payload/protofile"},
	{"internal/table"},
	{"records", "partfile", "mapfile", "internal/gorows", "internal/listing"},
	{"internal/rcfile", "internal/hivesql"},
	{"dataset", "internal/filetree", "records/hive", "records/parquet", "records/avro", "guess"},
	{"multiout", "pack", "migrate", "runner/internal/shell"},
	{"runner/internal/streaming"},
	{"runner", "vfs/hdfs", "vfs/s3"},
	{"internal/formats"},
	{root, "compare"},
	{"internal/cmdline/console"},
	{"internal/cmdline/flags"},
	{"internal/cmdline/inout"},
	{"internal/cmdline/jobs"},
	{"cmd/seqtool/internal/streamjob"},
	{"jobmain", "cmd/seqtool/internal/cli"},
	{"cmd/seqtool"},
}

const formatRows = 15

func rowOf(name string) int {
	return slices.IndexFunc(rows, func(row []string) bool { return slices.Contains(row, name) })
}

func TestImportOrder(t *testing.T) {
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	list.Dir = fixture.Root()
	output, err := list.Output()
	require.NoError(t, err)
	outside := regexp.MustCompile(`^(examples|interop|tools|internal/fixture)`)
	for line := range strings.Lines(strings.ReplaceAll(string(output), module, "")) {
		name, dependencies, _ := strings.Cut(strings.TrimSpace(line), " ")
		if outside.MatchString(name) {
			continue
		}
		require.GreaterOrEqual(t, rowOf(name), 0, "%s has no row", name)
		for dependency := range strings.FieldsSeq(dependencies) {
			assert.Less(t, rowOf(dependency), rowOf(name), "%s imports %s", name, dependency)
			assert.False(t, outside.MatchString(dependency), "%s imports %s", name, dependency)
			if rowOf(name) < rowOf("internal/formats") && name != "records/parquet" {
				assert.NotContains(t, dependency, "parquet-go", name)
			}
			if rowOf(name) < rowOf("internal/formats") && name != "records/avro" {
				assert.NotContains(t, dependency, "twmb/avro", name)
			}
			if !strings.HasPrefix(name, "cmd/") && !strings.HasSuffix(name, "/protofile") {
				assert.NotContains(t, dependency, "protocompile", name)
			}
			if slices.Contains([]string{"seqfile", "textkv", "multiout", "partfile"}, name) {
				assert.NotContains(t, dependency, "protobuf", name)
			}
			if rowOf(name) < formatRows && name != "internal/siteconf" {
				assert.NotRegexp(t, "colinmarc|aws|spf13", dependency, name)
			}
			if name == root {
				assert.NotContains(t, dependency, "spf13", name)
			}
			if name == "runner" {
				assert.NotRegexp(t, "hdfs/v2$|aws|spf13", dependency, name)
			}
		}
	}
}

func TestExamplesUseOnlyThePublicAPI(t *testing.T) {
	for _, e := range fixture.Examples {
		assert.NotContains(t, string(fixture.ReadFile(t, fixture.Root("examples", e.Program, "main.go"))), module+"internal")
	}
}
