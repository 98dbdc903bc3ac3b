package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/seqtool/seqtool/dataset"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/vfs"
)

// A target makes a file of the tree with what write produces, unless that fails.
type target func(name string, write func(io.Writer) error) error

// A conversion is one try at a unit.
type conversion struct {
	*migration
	unit *unit
	read records.ReadOptions

	taken, written Totals
	rejects        rejectsOf
	partial        []string
}

// convert writes a unit's files. Its rejects wait in a directory for their commit.
func (m *migration) convert(u *unit, to target, rejectsDir string) (*conversion, error) {
	if err := m.checkPartitions(u); err != nil {
		return nil, err
	}
	c := &conversion{migration: m, unit: u, read: m.model.Read, taken: totalsOf(u.inputs)}
	c.read.Concurrency, c.read.Rejects = u.concurrency, nil
	if m.Rejects != nil {
		c.rejects = rejectsOf{migration: m, path: vfs.Join(rejectsDir, rejectsName(u.name))}
		c.read.Rejects = c.rejects.add
	}
	if m.Read.Changes != nil { // those of a try that fails do not count
		c.read.Changes = &records.Changes{}
	}
	if err := c.eachPart(to, c.copyAll); err != nil {
		c.rejects.abort()
		return nil, err
	}
	c.taken.Records = c.written.Records + c.rejects.count
	return c, nil
}

var errAbandoned = errors.New("the file was abandoned")

// eachPart lets write ask for one file after another, from a target that would rather call it for each.
func (c *conversion) eachPart(to target, write func(next func() (io.Writer, error)) error) error {
	var writeErr, targetErr error
	pull, stop := iter.Pull(func(yield func(io.Writer) bool) {
		for wantsMore := true; wantsMore && targetErr == nil; c.written.Files++ {
			targetErr = to(c.partName(c.unit, int(c.written.Files)), func(dst io.Writer) error {
				wantsMore = yield(counter{dst, &c.written.Bytes})
				if writeErr != nil {
					return errAbandoned
				}
				return nil
			})
		}
	})
	writeErr = write(func() (io.Writer, error) {
		dst, _ := pull()
		return dst, targetErr
	})
	stop()
	if errors.Is(targetErr, errAbandoned) {
		return writeErr
	}
	return cmp.Or(targetErr, writeErr)
}

type counter struct {
	io.Writer
	bytes *int64
}

func (c counter) Write(p []byte) (int, error) {
	*c.bytes += int64(len(p))
	return c.Writer.Write(p)
}

func (c *conversion) copyAll(next func() (io.Writer, error)) error {
	dst, err := next() // the wait for a store takes no core
	if err != nil {
		return err
	}
	if err := c.converting.Acquire(c.ctx, c.unit.weight); err != nil {
		return err
	}
	defer c.converting.Release(c.unit.weight)
	data := c.own(c.model)
	if c.FileBytes == 0 {
		return c.copyOne(data, dst)
	}
	return c.join(data, func() (io.Writer, error) {
		if first := dst; first != nil {
			dst = nil
			return first, nil
		}
		return next()
	})
}

// own returns the same dataset under this conversion's options.
func (c *conversion) own(shared *dataset.Dataset) *dataset.Dataset {
	data := *shared
	data.Read = c.read
	data.Read.Union = shared.Read.Union
	return &data
}

// orUnited returns the dataset of all files if that may cure an error, and otherwise the error.
func (c *conversion) orUnited(err error) (*dataset.Dataset, error) {
	if !c.othersMayHave(err) {
		return nil, err
	}
	united, unitedErr := c.united()
	if unitedErr != nil {
		return nil, err
	}
	return c.own(united), nil
}

func (c *conversion) copyOne(data *dataset.Dataset, dst io.Writer) error {
	input := c.unit.inputs[0]
	return c.open(data, input, func(r *records.Reader) error {
		schema, o, err := c.optionsFor(r.Schema(), input.Size)
		if err != nil {
			return err
		}
		w, err := records.NewWriter(dst, schema.Key, schema.Value, o)
		if err != nil {
			return &records.Error{Path: input.Path, Err: err}
		}
		return cmp.Or(w.CopyFrom(r), w.Close())
	})
}

func (c *conversion) join(data *dataset.Dataset, next func() (io.Writer, error)) (err error) {
	if !c.isShared {
		data, err = c.files.Subset(c.unit.inputs).Resolve(c.ctx, c.read)
		if err != nil {
			data, err = c.orUnited(err)
		}
		if err != nil {
			return err
		}
		c.partial = data.Partial
	}
	schema, o, err := c.optionsFor(data.Schema, c.taken.Bytes)
	if err != nil {
		return err
	}
	w, err := records.NewCutWriter(next, c.FileBytes, schema.Key, schema.Value, o)
	if err != nil {
		return err
	}
	for _, input := range c.unit.inputs {
		if err == nil {
			err = c.open(data, input, w.CopyFrom)
		}
	}
	return cmp.Or(err, w.Close())
}

func (c *conversion) open(data *dataset.Dataset, input vfs.Info, use func(*records.Reader) error) error {
	whole := records.Split{Path: input.Path, Last: true}
	r, err := data.Open(c.ctx, whole, 0)
	if err != nil && c.FileBytes == 0 {
		data, err = c.orUnited(err)
		if err == nil {
			r, err = data.Open(c.ctx, whole, 0)
		}
	}
	if err != nil {
		return err
	}
	err = use(r)
	c.written.Records += r.Count()
	return cmp.Or(err, r.Close())
}

// optionsFor gives files without records the types of the first that has some.
func (c *conversion) optionsFor(schema records.Schema, size int64) (records.Schema, records.WriteOptions, error) {
	if schema.Format == nil {
		schema = c.model.Schema
	}
	o, err := c.writeOptions(schema)
	o.Seed, o.Unchecked, o.Concurrency = fmt.Sprint(size, schema.Mark), true, c.unit.concurrency
	return schema, o, err
}
