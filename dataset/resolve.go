package dataset

import (
	"cmp"
	"context"
	"errors"

	"github.com/seqtool/seqtool/internal/listing"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/vfs"
)

// Resolve gives the files one schema. The columns of tables unite by name, and so do those of any records
// that go to a table. Streams that had to be opened for that are left open for [Dataset.Each].
func (f *Files) Resolve(ctx context.Context, o records.ReadOptions) (*Dataset, error) {
	d, err := f.resolve(ctx, o, func(d *Dataset, first *records.Reader) error {
		s := first.Schema()
		d.Read.Like = cmp.Or(o.Like, s.Header)
		if s.Heading == nil && !o.ToTable && len(o.Columns) == 0 {
			return nil
		}
		if s.Heading == nil || s.Heading.Declared == nil {
			if err := d.unite(ctx, first); err != nil {
				return err
			}
		}
		return d.checkPartitionNames()
	})
	// The first file may lack a layout that a later one stores for the same class.
	if mixed, ok := errors.AsType[*mixedError](err); ok && o.Like == nil && mixed.other.Header != nil && f.Size() >= 0 {
		o.Like = mixed.other.Header
		return f.Resolve(ctx, o)
	}
	return d, err
}

// ResolveApart lets each file have its own schema.
func (f *Files) ResolveApart(ctx context.Context, o records.ReadOptions) (*Dataset, error) {
	return f.resolve(ctx, o, func(d *Dataset, first *records.Reader) error {
		d.mixed, d.Read.Like = true, first.Schema().Header
		return nil
	})
}

// ResolveLoosely unites the files if they are tables that go together, and otherwise reads each on its own.
func (f *Files) ResolveLoosely(ctx context.Context, o records.ReadOptions) (*Dataset, error) {
	return f.resolve(ctx, o, func(d *Dataset, first *records.Reader) error {
		d.mixed = true
		if heading := first.Schema().Heading; heading != nil && heading.Declared == nil && f.Size() >= 0 {
			_ = d.unite(ctx, first) // a bad file fails again when its turn comes
		}
		return nil
	})
}

// As returns the same dataset under other options. Only its witnesses are opened again.
func (d *Dataset) As(ctx context.Context, o records.ReadOptions) (*Dataset, error) {
	witnesses := &Files{All: d.Witnesses, fsys: d.fsys}
	other, err := witnesses.Resolve(ctx, o)
	if err != nil {
		return nil, err
	}
	other.Files, other.first, other.Partial = d.Files, d.first, d.Partial
	return other, nil
}

// resolve finds the first file that has records, and lets relate decide what the others mean for it.
func (f *Files) resolve(ctx context.Context, o records.ReadOptions, relate func(*Dataset, *records.Reader) error) (*Dataset, error) {
	o.Union = nil
	d := &Dataset{Files: f, Schema: records.EmptySchema(o), Read: o, fsys: f.fsys, streams: map[int]*records.Reader{}}
	if o.Partitions != nil {
		if err := listing.CheckStrays(f.Listed, o.Partitions.Declared); err != nil {
			return nil, err
		}
	}
	first, err := d.surveyFirst(ctx)
	if err != nil {
		return nil, err
	}
	if first == nil {
		d.settleEmpty(ctx)
		return d, nil
	}
	d.streams[d.first], d.Witnesses = first, []vfs.Info{d.All[d.first]}
	err = relate(d, first)
	for _, r := range d.streams {
		if err == nil {
			err = r.Settle(d.Read.Union)
		}
	}
	if err != nil {
		d.closeStreams()
		return nil, err
	}
	d.Schema = first.Schema()
	if d.All[d.first].Size < 0 {
		return d, nil
	}
	delete(d.streams, d.first)
	return d, first.Close()
}

// surveyFirst returns nil if no file has records.
func (d *Dataset) surveyFirst(ctx context.Context) (*records.Reader, error) {
	for ; d.first < len(d.All); d.first++ {
		r, err := records.Survey(ctx, d.fsys, whole(d.All[d.first]), d.Read)
		if err != nil || r.Schema().Format != nil {
			return r, err
		}
		if err := r.Close(); err != nil {
			return nil, err
		}
	}
	return nil, nil
}
