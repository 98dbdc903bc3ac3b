package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/pipeline"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/vfs"
	"github.com/seqtool/seqtool/writable"
)

// A survey is what the start of one file shows.
type survey struct {
	index   int
	schema  records.Schema
	heading *table.Heading  // nil for an empty file
	stream  *records.Reader // the file, if it cannot be opened again
	err     error
}

// surveysAtOnce hides the time that a store takes to answer.
const surveysAtOnce = 8

// unite gives the dataset the columns of all files, unless it fails.
func (d *Dataset) unite(ctx context.Context, first *records.Reader) error {
	if d.first == len(d.All)-1 {
		return nil
	}
	var union table.Union
	heading, err := first.Heading()
	if err != nil {
		return err
	}
	if _, err := union.Add(first.Schema().Path, heading); err != nil {
		return err
	}
	queue := pipeline.New(surveysAtOnce, func(s *survey) { d.survey(ctx, s) })
	for next := d.first + 1; next < len(d.All) && err == nil || queue.Len() > 0; {
		if next < len(d.All) && err == nil && !queue.Full() {
			*queue.Next() = survey{index: next}
			queue.Submit()
			next++
			continue
		}
		s := queue.Take()
		if s.stream != nil {
			d.streams[s.index] = s.stream
		}
		if err == nil {
			err = d.add(&union, first.Schema(), s)
		}
	}
	if err == nil && (!d.mixed || !union.HasConflict()) {
		d.Read.Union, d.Partial = &union.Heading, union.Partial()
	}
	return err
}

func (d *Dataset) survey(ctx context.Context, s *survey) {
	file, o := d.All[s.index], d.Read
	if file.Size >= 0 {
		o.Concurrency = 1
	}
	r, err := records.Survey(ctx, d.fsys, whole(file), o)
	if err != nil {
		s.err = err
		return
	}
	s.schema = r.Schema()
	if s.schema.Format != nil {
		s.heading, s.err = r.Heading()
	}
	if file.Size < 0 {
		s.stream = r
	} else {
		_ = r.Close() // nothing has been read
	}
}

func (d *Dataset) add(union *table.Union, first records.Schema, s *survey) error {
	switch {
	case s.heading == nil:
		return s.err
	case d.mixed && s.schema.Heading == nil:
		return errors.New("not all files are tables")
	case first.Heading == nil && s.schema.Heading == nil && (!isComparable(first.Key, s.schema.Key) || !isComparable(first.Value, s.schema.Value)):
		return &records.Error{Path: s.schema.Path, Err: &mixedError{first, s.schema}}
	}
	changed, err := union.Add(s.schema.Path, s.heading)
	if changed {
		d.Witnesses = append(d.Witnesses, d.All[s.index])
	}
	return err
}

// isComparable reports whether the columns of two types mean the same, which bytes that nothing describes do not.
func isComparable(first, other *writable.Type) bool {
	return first.Equal(other) || !first.IsOpaque() && !other.IsOpaque() && !first.Equal(other.Carrier())
}

// checkPartitionNames refuses files whose directories do not give them all the same columns.
func (d *Dataset) checkPartitionNames() error {
	var own []table.Column
	if d.Read.Union != nil {
		own = d.Read.Union.Columns
	}
	files := slices.DeleteFunc(slices.Clone(d.All), func(file vfs.Info) bool { return file.Size == 0 })
	giver := map[string]string{}
	var names []string
	for _, file := range files {
		for _, p := range d.Read.Partitions.Of(file.Path) {
			isOwn := func(c table.Column) bool { return strings.EqualFold(c.Name, p.Name) }
			if giver[p.Name] == "" && !slices.ContainsFunc(own, isOwn) {
				names = append(names, p.Name)
			}
			giver[p.Name] = file.Path
		}
	}
	for _, file := range files {
		partitions := d.Read.Partitions.Of(file.Path)
		for _, name := range names {
			if !slices.ContainsFunc(partitions, func(p table.Partition) bool { return p.Name == name }) {
				return fmt.Errorf("%s %w: no directory gives it the column %s, which %s has", file.Path, causes.ErrStray, name, giver[name])
			}
		}
	}
	return nil
}
