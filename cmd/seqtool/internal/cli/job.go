package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/pflag"

	"github.com/seqtool/seqtool/dataset"
	"github.com/seqtool/seqtool/internal/cmdline/console"
	"github.com/seqtool/seqtool/internal/cmdline/inout"
	"github.com/seqtool/seqtool/internal/cmdline/jobs"
	"github.com/seqtool/seqtool/internal/listing"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/runner"
	"github.com/seqtool/seqtool/vfs"
)

// A job is what run and sort share.
type job struct {
	jobs.Flags
	form                inout.Form
	name, partitionFile string
	totalOrder          bool
	// Only for Streaming's own command line.
	cached   []runner.CachedFile
	oldNames bool

	ctx  context.Context
	data *dataset.Dataset
}

func (j *job) bind(set *pflag.FlagSet, defaultFormat string) {
	set.BoolVar(&j.totalOrder, "total-order", false, "keep each part's keys below the next part's, by sampling")
	set.StringVar(&j.partitionFile, "partition-file", "", "take the split points from this partition `LIST`, as sample writes it")
	set.StringVar(&j.name, "name", "", inout.NameUsage)
	j.form.BindForJob(set, defaultFormat)
	linkMore(set, &j.Input)
	j.Input.BindTypes(set)
	j.Bind(set)
	inout.RefuseRejects(set)
}

// start resolves the input, and then calls run. With asLines, text is read as lines.
func (j *job) start(paths []string, asLines bool, run func() error) error {
	if j.totalOrder && j.partitionFile != "" {
		return console.Usagef("use --total-order or --partition-file, not both")
	}
	ctx, stop := console.Interruptible()
	defer stop()
	j.ctx = ctx
	read := j.Input.ReadOptions
	asLines = asLines && len(read.Columns) == 0
	if asLines && j.Input.CSV.Header != records.UsualHeader && read.Format == nil {
		return console.Usagef("this job reads lines; skip a header with --skip-lines, or add --from csv")
	}
	if asLines {
		read = read.WithTextAs(records.Lines)
	}
	files, err := j.find(paths, read)
	if err != nil {
		return err
	}
	defer files.Close()
	if err := j.spool(files); err != nil {
		return err
	}
	if asLines {
		j.data, err = files.ResolveApart(ctx, read)
	} else {
		j.data, err = files.Resolve(ctx, read)
	}
	if err != nil {
		return err
	}
	sayPartial(j.data.Partial)
	return run()
}

// needKey is for a job that is all about keys. The rows of a CSV file that has none are their own, as lines are.
func (j *job) needKey() error {
	read := j.data.Read
	key := slices.IndexFunc(read.Columns, func(c records.Selected) bool { return c.Name == "key" })
	switch {
	case key > 0 && len(read.KeyColumns) == 0: // a table has it as its key only in front
		read.Columns = slices.Concat(read.Columns[key:key+1], read.Columns[:key], read.Columns[key+1:])
	case !lacksKey(j.data):
		return nil
	case j.data.Schema.Format != &j.Input.CSV || len(read.ValueColumns) > 0 || read.Key != nil || read.Value != nil:
		sayKeyless()
		return nil
	case len(read.Columns) > 0:
		for _, column := range read.Columns {
			read.KeyColumns = append(read.KeyColumns, column.Name)
		}
	default:
		for _, column := range cmp.Or(read.Union, j.data.Schema.Heading).Columns {
			read.KeyColumns = append(read.KeyColumns, column.Name)
		}
	}
	return j.readAs(read)
}

// readAs is for options that only the input's schema has shown to be needed.
func (j *job) readAs(read records.ReadOptions) (err error) {
	j.data, err = j.data.As(j.ctx, read)
	return err
}

func (j *job) find(paths []string, read records.ReadOptions) (*dataset.Files, error) {
	if runner.InTask() { // it is told its splits
		return findFirst(j.ctx, j.Input.FS(), read, paths...)
	}
	return dataset.Find(j.ctx, j.Input.FS(), paths...)
}

// spool copies pipes, which a job must read twice. What would be refused anyway is refused while they still have their data.
func (j *job) spool(files *dataset.Files) error {
	pipe := slices.IndexFunc(files.All, func(file vfs.Info) bool { return file.Size < 0 })
	if pipe < 0 {
		return nil
	}
	if j.OnHadoop() {
		return console.Usagef("Hadoop's tasks cannot read the pipe %s; copy it to HDFS first, with seqtool convert", files.All[pipe].Path)
	}
	output := vfs.Output{Path: j.Output.Path, Dir: true, Replace: j.Output.Replace, NamesToCome: true}
	if err := cmp.Or(files.CheckOutput(j.ctx, output.Path), vfs.CheckReplace(j.ctx, j.Input.FS(), output)); err != nil {
		return err
	}
	return files.Spool(j.ctx, j.Memory.TempDir)
}

// A jobKind says how faithful a job's text output must be.
type jobKind uint8

const (
	asHadoop   jobKind = iota // only a line break is refused
	exact                     // each record reads back as itself
	rearranges                // and lines of fields keep their separator
)

// launch gives a job the output and the order that the flags ask for, and runs it.
func launch[K, V any](j *job, defaultFormat records.OutputFormat, kind jobKind, r runner.Job[K, V]) (err error) {
	r.Output.Name, r.Output.OldNames, r.Output.MapFiles = j.name, j.oldNames, j.form.MapFiles()
	r.Output.WriteOptions, err = j.form.ForFolder(j.name, defaultFormat, &j.Input, j.data.Schema)
	if err != nil {
		return err
	}
	r.Output.Unchecked = true // these jobs make no bytes of their own
	if text, ok := r.Output.Format.(*records.TextFormat); ok {
		text.Exact = kind != asHadoop
	}
	if kind == rearranges {
		inout.KeepSpelling(&r.Output.WriteOptions, j.data.Schema)
	} else {
		r.Output.WriteOptions = r.Output.Keeping(records.Schema{})
	}
	if j.totalOrder || j.partitionFile != "" {
		r.TotalOrder = &runner.TotalOrder{Load: j.partitionFile}
	}
	result, err := jobs.RunJob(j.ctx, r, &j.Flags, runner.Config{Dataset: j.data, Cached: j.cached})
	if err != nil {
		return err
	}
	return j.form.SayAfterJob(result, r.Output.WriteOptions, j.Output.Path)
}

// findFirst is [dataset.Find] up to the first file that has records, if that is all that a schema takes.
func findFirst(ctx context.Context, fsys vfs.FS, o records.ReadOptions, paths ...string) (*dataset.Files, error) {
	for file := range listing.List(ctx, fsys, paths...) {
		if file.Err != nil {
			return nil, file.Err
		}
		files := dataset.Of(ctx, fsys, []vfs.Info{file.Info})
		d, err := files.Resolve(ctx, o)
		switch {
		case err == nil && d.Schema.Heading != nil && d.Schema.Heading.Declared == nil:
			return dataset.Find(ctx, fsys, paths...)
		case err != nil || d.Schema.Format != nil:
			return files, err
		}
	}
	return dataset.Of(ctx, fsys, nil), nil
}
