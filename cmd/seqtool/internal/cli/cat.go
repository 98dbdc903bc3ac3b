package cli

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/seqtool/seqtool/dataset"
	"github.com/seqtool/seqtool/internal/cmdline/console"
	"github.com/seqtool/seqtool/internal/cmdline/flags"
	"github.com/seqtool/seqtool/internal/cmdline/inout"
	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/formats"
	"github.com/seqtool/seqtool/internal/listing"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/vfs"
	"github.com/seqtool/seqtool/writable"
)

var printFormats = []flags.Option[records.OutputFormat]{
	{Name: "text", Value: records.Listing}, {Name: "jsonl", Value: records.JSONL}, {Name: "csv", Value: records.CSV}, {Name: "hex", Value: records.Hex},
}

type cat struct {
	input   inout.Input
	form    inout.Form
	left    int
	hint    string
	carried atomic.Pointer[error]
}

// errLimit ends the printing of a table.
var errLimit = errors.New("the limit is reached")

func newCat() *cobra.Command {
	c := &cat{left: math.MaxInt, form: inout.Form{Output: formats.Output{Format: records.Listing}}}
	cmd := &cobra.Command{
		Use:   "cat PATH...",
		Short: "Print records as text, JSON Lines, CSV or hex",
		Long: `Print the records of files, directories or globs; - is standard input.

text is what 'hadoop fs -text' prints, with an unknown class in hex. jsonl loses
nothing, and convert reads it back. csv is a table with a header. hex is the serialized bytes.`,
		Example: `  seqtool cat part-r-00000 --limit 10
  seqtool cat warehouse/ --to jsonl > all.jsonl
  seqtool cat staff.seq --value '{empno:int,ename:utf}' --to csv`,
		Args: wantArgs(1, -1),
		RunE: func(_ *cobra.Command, paths []string) error { return c.run(paths) },
	}
	flags.Choice(cmd.Flags(), &c.form.Format, "to", "output `FORMAT`: %s (default text)", printFormats...)
	flags.Count(cmd.Flags(), &c.left, "limit", "stop after `N` records", 0, math.MaxInt)
	c.form.BindSides(cmd.Flags())
	bindInput(cmd.Flags(), &c.input)
	return cmd
}

func (c *cat) run(paths []string) error {
	in, f := &c.input, &c.form
	if err := in.Apply(paths); err != nil {
		return err
	}
	f.Prepare(in, "")
	in.Unchecked = f.Format == records.Hex
	in.JSONL.StringsOnly = f.Format == records.JSONL
	// Text that is printed in its own format is not taken apart.
	if !f.OnlyKeys && !f.OnlyValues && f.Separator == "" {
		in.KV.Verbatim, in.Lines.Verbatim = f.Format == records.Listing, f.Format == records.Listing
		in.JSONL.Verbatim = f.Format == records.Listing || f.Format == records.JSONL
	}
	if err := c.printAll(context.Background(), paths); err != nil && !errors.Is(err, errLimit) {
		return err
	}
	if why := c.carried.Load(); why != nil {
		console.Say("note: a value is shown as its bytes, because it %s", *why)
	}
	if c.hint != "" {
		console.Say("hint: %s", c.hint)
	}
	return f.SayAfter(nil, "")
}

func (c *cat) printAll(ctx context.Context, paths []string) error {
	if c.left == math.MaxInt || c.needsOneSchema() {
		files, err := dataset.Find(ctx, c.input.FS(), paths...)
		if err != nil {
			return err
		}
		return c.print(ctx, files)
	}
	for file := range listing.List(ctx, c.input.FS(), paths...) { // the first files may be enough
		if file.Err != nil {
			return file.Err
		}
		if err := c.print(ctx, dataset.Of(ctx, c.input.FS(), []vfs.Info{file.Info})); err != nil {
			return err
		}
	}
	return nil
}

func (c *cat) needsOneSchema() bool {
	return c.input.ToTable || len(c.input.Partitions.Declared) > 0 || len(c.input.Columns) > 0
}

func (c *cat) print(ctx context.Context, files *dataset.Files) error {
	resolve := files.ResolveLoosely
	if c.needsOneSchema() {
		resolve = files.Resolve
	}
	data, err := resolve(ctx, c.input.ReadOptions)
	if err != nil {
		return err
	}
	defer data.Close()
	sayPartial(data.Partial)
	if !c.needsOneSchema() {
		return data.Each(ctx, func(r *records.Reader) error {
			return c.write(r.Schema(), func(w *records.Writer) error { return c.copy(w, r) })
		})
	}
	return c.write(data.Schema, func(w *records.Writer) error {
		return data.Each(ctx, func(r *records.Reader) error { return c.copy(w, r) })
	})
}

func (c *cat) write(schema records.Schema, write func(*records.Writer) error) error {
	o, err := c.form.Options(c.form.Format, nil, &c.input, schema)
	if err != nil {
		return err
	}
	if schema.Verbatim {
		o.Format, o.OmitKey = records.Listing, true
	}
	note := func(why error) { c.carried.CompareAndSwap(nil, &why) }
	noting := datumops.Settings{OnCarry: note}
	schema.Key, schema.Value = schema.Key.With(noting), schema.Value.With(noting)
	reached := false
	err = inout.WriteRecords(os.Stdout, schema, o, func(w *records.Writer) error {
		err := write(w)
		reached = errors.Is(err, errLimit)
		if reached {
			return nil
		}
		return err
	})
	if reached {
		return cmp.Or(err, errLimit)
	}
	return err
}

func (c *cat) copy(w *records.Writer, r *records.Reader) error {
	onTerminal := console.IsTerminal(os.Stdout)
	if c.left == math.MaxInt && !onTerminal {
		return w.CopyFrom(r)
	}
	left := c.left
	for c.left > 0 && r.Next() {
		if onTerminal && c.hint == "" && r.Count() == 1 && c.form.Format != records.Hex {
			c.hint = cmp.Or(hintFor("value", r.Schema().Value, c.input.Value, r.Value()), hintFor("key", r.Schema().Key, c.input.Key, r.Key()))
		}
		if err := r.Refuse(w.Write(r.Key(), r.Value())); err != nil {
			return err
		}
		c.left = left - int(r.Count())
	}
	if c.left == 0 {
		return errLimit
	}
	return r.Err()
}

// hintFor says how to make a side readable, unless the user has chosen its type.
func hintFor(side string, t, chosen *writable.Type, wire []byte) string {
	switch {
	case chosen != nil:
		return ""
	case t.IsOpaque():
		return "the class " + console.Clip(t.Class(), 80) + " is unknown; 'seqtool guess' works out its fields"
	case t == writable.BytesType && len(wire) > 4:
		return "each " + side + " is shown as its bytes; 'seqtool guess' tells what they hold"
	}
	return ""
}
