package cli

import (
	"context"
	"slices"

	"github.com/seqtool/seqtool/dataset"
	"github.com/seqtool/seqtool/internal/cmdline/inout"
	"github.com/seqtool/seqtool/internal/listing"
	"github.com/seqtool/seqtool/internal/pipeline"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/vfs"
)

// A check is one file to verify.
type check struct {
	file    vfs.Info
	read    records.ReadOptions
	verdict dataset.Verdict
}

func (c *check) isSmall() bool { return c.file.Size >= 0 && c.file.Size < 1<<20 }

func (c *check) run(p *pass) {
	c.verdict.Err = c.file.Err
	if c.isSmall() {
		c.read.Concurrency = 1
	}
	if c.file.Err == nil {
		c.verdict = dataset.Verify(p.ctx, p.fsys, c.file.Path, c.read)
	}
}

// verifyAll reports each file's verdict, in order, and complains of each bad one.
// Small files share the cores, and a large one has them all.
func verifyAll(label string, in *inout.Input, paths []string, withIndexes bool, report func(path string, v dataset.Verdict) error) error {
	if err := in.Apply(paths); err != nil {
		return err
	}
	in.KV.Verbatim, in.Lines.Verbatim, in.JSONL.Verbatim = true, true, true
	in.KV.CheckAll = true
	p := startPass(label, in.FS())
	defer p.close()
	checks := listChecks(p, in.ReadOptions, paths, withIndexes)
	queue := pipeline.New(in.Workers, func(group *[]check) {
		for i := range *group {
			(*group)[i].run(p)
		}
	})
	defer queue.Drain()
	for len(checks) > 0 {
		group := checks[:groupSize(checks)]
		checks = checks[len(group):]
		*queue.Next() = group
		queue.Submit()
		drain := !group[0].isSmall() || len(checks) == 0 || in.Rejects != nil // rejects come in order
		for queue.Full() || drain && queue.Len() > 0 {
			if err := reportAll(p.ctx, *queue.Take(), report); err != nil {
				return err
			}
		}
	}
	return nil
}

func listChecks(p *pass, read records.ReadOptions, paths []string, withIndexes bool) (checks []check) {
	readIndex := read
	readIndex.Value = nil // an index holds offsets
	total := int64(0)
	files := slices.Collect(listing.List(p.ctx, p.fsys, paths...))
	if declared := read.Partitions.Declared; len(declared) > 0 || !withIndexes { // a count is of rows, and not of files
		listing.MarkStrays(files, declared)
	}
	for _, file := range files {
		checks = append(checks, check{file: file.Info, read: read})
		total += max(file.Size, 0)
		if withIndexes && file.Index != nil {
			checks = append(checks, check{file: *file.Index, read: readIndex})
		}
	}
	p.progress.Set(p.label, 0, total)
	return checks
}

// groupSize returns how many of the first checks one worker takes.
func groupSize(checks []check) int {
	const most = 32
	size := 1
	for checks[0].isSmall() && size < min(len(checks), most) && checks[size].isSmall() {
		size++
	}
	return size
}

func reportAll(ctx context.Context, group []check, report func(path string, v dataset.Verdict) error) error {
	for i, c := range group {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if c.verdict.Err != nil {
			complain(c.verdict.Err)
		}
		if err := report(c.file.Path, c.verdict); err != nil {
			return err
		}
		group[i] = check{}
	}
	return nil
}
