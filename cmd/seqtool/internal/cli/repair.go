package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/seqtool/seqtool/dataset"
	"github.com/seqtool/seqtool/internal/cmdline/console"
	"github.com/seqtool/seqtool/internal/cmdline/inout"
	"github.com/seqtool/seqtool/internal/formats"
	"github.com/seqtool/seqtool/internal/listing"
	"github.com/seqtool/seqtool/internal/store"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/vfs"
)

type repair struct {
	input  inout.Input
	output inout.Output
	json   bool
	each   bool
}

func newRepair() *cobra.Command {
	var r repair
	cmd := &cobra.Command{
		Use:   "repair FILE -o FILE",
		Short: "Save the records of a damaged SequenceFile",
		Long: `Write every record that can be trusted to a new file, and report each byte range
that was dropped. The exit status is 3 if there was one. The input is never changed.

It resumes at the next sync mark after damage, keeps what precedes a cut, and
untangles files that were joined with cat or -getmerge.`,
		Example: `  seqtool repair broken.seq -o saved.seq
  seqtool repair warehouse/ --each -o saved/`,
		Args: wantArgs(1, -1),
		RunE: func(_ *cobra.Command, paths []string) error {
			return r.run(paths)
		},
	}
	r.output.Bind(cmd.Flags(), "the output `FILE`, or - for standard output")
	cmd.Flags().BoolVar(&r.json, "json", false, "print the report as JSON")
	cmd.Flags().BoolVar(&r.each, "each", false, eachUsage)
	r.input.BindFiles(cmd.Flags())
	return cmd
}

func (r *repair) run(paths []string) error {
	if err := cmp.Or(r.output.Require(), r.input.Apply(paths)); err != nil {
		return err
	}
	if r.output.Path == vfs.Stdio && (r.json || r.each || console.IsTerminal(os.Stdout)) {
		return console.Usagef("the output is binary; name a file with -o")
	}
	unchecked := inout.Input{Input: formats.Input{IgnoreChecksums: true}}
	p := startPass("repair", unchecked.FS())
	defer p.close()
	if err := p.find(paths, r.output.Path); err != nil {
		return err
	}
	results, err := r.repairAll(p)
	p.close()
	if err != nil {
		return err
	}
	for i, result := range results {
		if err := r.report(p.files.All[i].Path, result); err != nil {
			return err
		}
	}
	if r.each && !r.json {
		reportTotals(results)
	}
	if slices.ContainsFunc(results, isDamaged) {
		return console.Dropped
	}
	return nil
}

func isDamaged(result dataset.Repaired) bool { return len(result.Losses) > 0 }

func (r *repair) repairAll(p *pass) (results []dataset.Repaired, err error) {
	o := dataset.RepairOptions{Checked: r.input.FS(), Concurrency: r.input.Workers, MaxRecordBytes: r.input.MaxRecordBytes}
	repairOne := func(dst io.Writer, file vfs.Info) (err error) {
		var result dataset.Repaired
		if file.Size != 0 || !r.each {
			result, err = dataset.Repair(p.ctx, dst, p.fsys, file, o)
		}
		// In a tree, a file without a whole header stays as an empty one.
		if corrupt, ok := errors.AsType[*seqfile.CorruptError](err); ok && corrupt.InHeader && r.each {
			result.Losses, err = []seqfile.Loss{{End: file.Size, Err: corrupt.Err}}, nil
		}
		results = append(results, result)
		return err
	}
	switch files := p.files.All; {
	case r.each:
		err = p.writeTree(r.output, repairOne)
	case len(files) != 1:
		err = console.Usagef("repair takes one file, and there are %d; for a tree, add --each", len(files))
	default:
		err = p.writeFile(r.output, asSeq, func(dst io.Writer) error { return repairOne(dst, files[0]) })
	}
	return results, err
}

func reportTotals(results []dataset.Repaired) {
	var kept, damaged int64
	undetectable := map[string]bool{}
	for _, result := range results {
		kept += result.Records
		if isDamaged(result) {
			damaged++
		}
		for _, damage := range result.Undetectable {
			undetectable[damage] = true
		}
	}
	console.Say("kept %s in %s, and dropped bytes from %d", console.Plural(kept, "record"), console.Plural(int64(len(results)), "file"), damaged)
	for _, damage := range slices.Sorted(maps.Keys(undetectable)) {
		console.Say("undetectable: %s", damage)
	}
}

func (r *repair) report(path string, result dataset.Repaired) error {
	type dropped struct {
		Start  int64  `json:"start"`
		End    int64  `json:"end"`
		Reason string `json:"reason"`
	}
	ranges, lost := []dropped{}, int64(0)
	for _, loss := range result.Losses {
		ranges, lost = append(ranges, dropped{loss.Start, loss.End, loss.Err.Error()}), lost+loss.End-loss.Start
	}
	if r.json {
		return printJSON(map[string]any{"path": path, "records": result.Records, "dropped_bytes": lost, "dropped": ranges, "undetectable": result.Undetectable})
	}
	prefix := ""
	if r.each {
		prefix = path + ": "
	}
	for _, d := range ranges {
		console.Say("%sdropped offsets %d to %d: %s", prefix, d.Start, d.End, d.Reason)
	}
	if r.each {
		return nil
	}
	outcome := "dropped nothing"
	if len(ranges) > 0 {
		outcome = fmt.Sprintf("dropped %s in %s", humanize.IBytes(uint64(lost)), console.Plural(int64(len(ranges)), "range"))
	}
	console.Say("kept %s, %s", console.Plural(result.Records, "record"), outcome)
	for _, damage := range result.Undetectable {
		console.Say("undetectable: %s", damage)
	}
	return nil
}

// writeTree commits a directory with one file for each input, under the same name.
func (p *pass) writeTree(output inout.Output, write func(dst io.Writer, input vfs.Info) error) error {
	names, err := listing.Places(p.files.Roots, p.files.All, p.files.Listed, output.Path)
	if err != nil {
		return explainStream(err)
	}
	if err := store.CheckNames(p.files.All, names); err != nil {
		return err
	}
	sorted := slices.Sorted(slices.Values(names))
	mayWrite := func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return found
	}
	fill := func(tree *store.Tree) error {
		for i, file := range p.files.All {
			if err := tree.Write(names[i], func(dst io.Writer) error { return write(dst, file) }); err != nil {
				return err
			}
		}
		return nil
	}
	return store.WriteTree(p.ctx, p.fsys, output.Path, output.CreateOptions, mayWrite, func(tree *store.Tree) error {
		return p.files.Outcome(p.ctx, fill(tree))
	})
}
