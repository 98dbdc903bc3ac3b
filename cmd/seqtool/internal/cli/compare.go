package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/compare"
	"github.com/seqtool/seqtool/dataset"
	"github.com/seqtool/seqtool/internal/cmdline/console"
	"github.com/seqtool/seqtool/internal/cmdline/inout"
	"github.com/seqtool/seqtool/internal/cmdline/jobs"
	"github.com/seqtool/seqtool/internal/formats"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/vfs"
)

type comparison struct {
	input  inout.Input
	memory jobs.Memory
	asJSON bool
}

func newCompare() *cobra.Command {
	c := &comparison{}
	cmd := &cobra.Command{
		Use:   "compare A B",
		Short: "Say whether two files or trees hold the same records",
		Long: `Say whether two files or trees hold the same records, whatever their formats, files
and order. Columns match by name, values compare by meaning, and duplicates count.
The exit status is 0 if they are the same, and otherwise 1.

The input flags describe A. B has its own types, or where it has none takes A's.`,
		Example: `  seqtool compare s3://old/orders s3://lake/orders --hive @orders.sql
  seqtool compare scores.seq scores.csv --json`,
		Args: wantArgs(2, 2),
		RunE: func(_ *cobra.Command, paths []string) error {
			return c.run(paths[0], paths[1])
		},
	}
	cmd.Flags().BoolVar(&c.asJSON, "json", false, "print the report as JSON")
	c.memory.Bind(cmd.Flags())
	bindInput(cmd.Flags(), &c.input)
	return cmd
}

func (c *comparison) run(a, b string) error {
	if a == vfs.Stdio && b == vfs.Stdio {
		return console.Usagef("only one side can be standard input")
	}
	if err := c.input.Apply([]string{a}); err != nil {
		return err
	}
	other := inout.Input{Input: formats.Input{CSVByName: true, Workers: c.input.Workers, MoreTypes: c.input.MoreTypes}}
	other.MaxRecordBytes = c.input.MaxRecordBytes
	other.CSV.KeepFormulas = c.input.CSV.KeepFormulas // it governs writing too
	if err := other.Apply([]string{b}); err != nil {
		return err
	}
	c.memory.Apply()
	report, err := c.compare(a, b, other.ReadOptions)
	if err != nil {
		return err
	}
	if c.asJSON {
		err = printJSON(report)
	} else {
		_, err = fmt.Fprint(console.Report, spellReport(report))
	}
	if !report.Same {
		console.FailAtEnd()
	}
	return err
}

func (c *comparison) compare(a, b string, readB records.ReadOptions) (report compare.Report, _ error) {
	p := startPass("compare", c.input.FS())
	defer p.close()
	if err := p.find([]string{a}, ""); err != nil {
		return report, err
	}
	filesB, err := dataset.Find(p.ctx, p.fsys, b)
	if err != nil {
		return report, err
	}
	defer filesB.Close()
	size := p.files.Size() + filesB.Size()
	if min(p.files.Size(), filesB.Size()) < 0 {
		size = 0
	}
	p.progress.Set("compare", 0, size)
	// The readers need the other half of the memory.
	o := compare.Options{Memory: c.memory.Bytes / 2, TempDir: c.memory.TempDir}
	o.OnDiffer = func() { p.progress.Set("find the differences", 0, size) }
	if !c.asJSON {
		o.Samples = 5
	}
	report, err = compare.Inputs(p.ctx, compare.Input{Files: p.files, Read: c.input.ReadOptions}, compare.Input{Files: filesB, Read: readB}, o)
	input, isInInput := errors.AsType[*records.Error](err)
	if isInInput && !slices.Contains(p.files.Paths(), input.Path) && advisesInputFlags(err) {
		err = errors.New(err.Error() + ". The input flags describe only A; to use them on this side, name it first.")
	}
	return report, err
}

// advisesInputFlags reports whether the usual advice on an error would not reach B.
func advisesInputFlags(err error) bool {
	_, isChecksum := errors.AsType[*vfs.ChecksumError](err)
	_, isDamage := errors.AsType[*seqfile.CorruptError](err)
	return !isChecksum && !isDamage && !errors.Is(err, codec.ErrTooLarge) && console.Explain(err) != err.Error()
}

func spellReport(r compare.Report) string {
	if r.Same {
		return fmt.Sprintf("same: %s on each side\n", console.Plural(r.Rows[0], "row"))
	}
	var text strings.Builder
	line := func(format string, args ...any) {
		text.WriteString(console.Safe(console.Clip(fmt.Sprintf(format, args...), 4000)) + "\n")
	}
	line("different: %s in A, and %s in B", console.Plural(r.Rows[0], "row"), console.Plural(r.Rows[1], "row"))
	differing := r.Columns[:len(r.Columns)-len(r.Unmatched[0])-len(r.Unmatched[1])]
	if len(differing) > 0 && min(r.Only[0], r.Only[1]) > 0 { // a row that is just missing changes every column
		line("columns whose values differ: %s", strings.Join(differing, ", "))
		for _, name := range differing {
			if types, differ := r.Types[name]; differ {
				line("  %s is %s in A, and %s in B", name, types[0], types[1])
			}
		}
	}
	for i, side := range "AB" {
		if len(r.Unmatched[i]) > 0 {
			line("columns only in %c: %s", side, strings.Join(r.Unmatched[i], ", "))
		}
	}
	for i, side := range "AB" {
		if r.Only[i] > 0 {
			line("%s only in %c:", console.Plural(r.Only[i], "row"), side)
		}
		for _, sample := range r.Samples[i] {
			line("  %s, row %d: %s", sample.Path, sample.Row, sample.JSON)
		}
	}
	return text.String()
}
