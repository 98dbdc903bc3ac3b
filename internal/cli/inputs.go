package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"

	"github.com/seqtool/seqtool/internal/console"
	"github.com/seqtool/seqtool/internal/flags"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/vfs"
	"github.com/seqtool/seqtool/writable"
)

// A pass is one command's way through its input files. It ends at Ctrl-C, and
// shows a progress bar until it is closed.
type pass struct {
	ctx      context.Context
	stop     context.CancelFunc
	files    []vfs.Info
	fsys     vfs.FS
	progress *console.Progress
}

func startPass(label string, fsys vfs.FS, files []vfs.Info) *pass {
	total := int64(0)
	for _, file := range files {
		total += file.Size
	}
	if slices.ContainsFunc(files, func(f vfs.Info) bool { return f.Size < 0 }) {
		total = 0
	}
	p := &pass{files: files, progress: console.StartProgress(label, total)}
	p.ctx, p.stop = console.Interruptible()
	p.fsys = vfs.Watch(p.ctx, fsys, p.progress.Add)
	return p
}

// listAndStart starts a pass whose output may replace none of its inputs.
func listAndStart(label string, in *flags.Input, paths []string, output string) (*pass, error) {
	in.Apply()
	files, err := records.Files(in.FS(), paths...)
	if err == nil && output != "" {
		err = records.CheckOutput(in.FS(), output, paths, files)
	}
	if err != nil {
		return nil, err
	}
	return startPass(label, in.FS(), files), nil
}

func (p *pass) close() {
	p.progress.Stop()
	p.stop()
}

// read passes a reader of each file to each. It first calls wrap with the schema
// that all files must share; wrap sets up the output and then calls the function
// that it is given. So a pipe is opened only once.
func (p *pass) read(o records.ReadOptions, wrap func(schema records.Schema, readAll func(each func(*records.Reader) error) error) error) error {
	files := p.files
	var first *records.Reader
	for ; len(files) > 0 && first == nil; files = files[1:] {
		r, err := records.Open(p.fsys, files[0].Path, o)
		if err != nil {
			return err
		}
		if first = r; r.Schema().Format == records.Auto {
			first, _ = nil, r.Close()
		}
	}
	if first == nil {
		schema, _ := records.Describe(p.fsys, slices.Values(files), o) // it opens nothing
		return wrap(schema, func(func(*records.Reader) error) error { return nil })
	}
	defer first.Close()
	schema := first.Schema()
	o.Expect = &schema
	return wrap(schema, func(each func(*records.Reader) error) error {
		err := each(first)
		for i := 0; i < len(files) && err == nil; i++ {
			var r *records.Reader
			if r, err = records.Open(p.fsys, files[i].Path, o); err == nil {
				err = each(r)
				_ = r.Close()
			}
		}
		return err
	})
}

// writeFile commits a file, unless the pass was interrupted: a pipe's writer
// dies of the same Ctrl-C, and its end would look like the end of the data.
func (p *pass) writeFile(output flags.Output, write func(io.Writer) error) error {
	if output.Path == vfs.Stdio && console.IsTerminal(os.Stdout) {
		p.progress.Stop()
		return write(os.Stdout)
	}
	return vfs.WriteFile(p.fsys, output.Path, output.CreateOptions, func(dst io.Writer) error {
		err := write(dst)
		return cmp.Or(context.Cause(p.ctx), err)
	})
}

// writeFolder is writeFile for a folder. commit is [vfs.CommitJob] or the stage's own.
func (p *pass) writeFolder(output flags.Output, commit func(vfs.Stage) error, write func(vfs.Stage) error) error {
	stage, err := p.fsys.Stage(output.Path, output.CreateOptions)
	if err != nil {
		return err
	}
	defer stage.Abort()
	if err := write(stage); err != nil || p.ctx.Err() != nil {
		return cmp.Or(context.Cause(p.ctx), err)
	}
	return commit(stage)
}

// linesAsKeys makes the line, and not its offset, the key of --from lines.
func linesAsKeys(in *flags.Input) {
	if in.Format == records.Lines && in.Value == nil {
		in.Value = writable.NullType
	}
}

// ownFormat returns the format that an input's records are written back in.
func ownFormat(schema records.Schema) records.Format {
	if schema.Format == records.Seq || schema.Format == records.JSONL {
		return schema.Format
	}
	return records.Text
}
