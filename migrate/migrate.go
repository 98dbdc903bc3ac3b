// Package migrate converts a tree of files into another, several files at once.
//
//	o := migrate.Options{Write: records.WriteOptions{Format: &parquet.Format{}}, Resume: true}
//	result, err := migrate.Run(ctx, vfs.Local{}, []string{"rain"}, "lake", o)
//
// By default the new tree appears whole or not at all. With [Options.Resume] each file is
// committed on its own, and a later run converts only what is missing, new or changed.
// Directories named name=value stay directories, and add no columns.
package migrate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/seqtool/seqtool/dataset"
	"github.com/seqtool/seqtool/internal/pipeline"
	"github.com/seqtool/seqtool/internal/store"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/vfs"
)

// ErrIncomplete reports a run that has passed over some files. [Result.Failures] has their errors.
var ErrIncomplete = errors.New("the migration is not complete")

// Options say how a tree is converted. The zero value writes text.
type Options struct {
	Read records.ReadOptions
	// Write gives the format and the codec, which name the files.
	Write records.WriteOptions
	// WriteFor, if it is set, gives the options for each input's records, in that format. Calls do not overlap.
	WriteFor func(records.Schema) (records.WriteOptions, error)
	// Formats are those whose extensions an input's name loses, besides those of package records and of the output.
	Formats []records.OutputFormat
	vfs.CreateOptions

	// Unite gives all files the same columns, so that one statement can describe them.
	// Otherwise only those that are joined get that, unless the format stores no names.
	Unite bool
	// FileBytes, if it is set, joins the files of each directory, and cuts them at about that size.
	FileBytes int64
	// Rejects, if it is set, gets a line of JSON for each record that is set aside, and is then closed; see [records.Reject].
	// Under Resume it gets those of all runs, and so do the counts of Read.Changes.
	Rejects io.WriteCloser

	// Resume needs a store that is a [vfs.Remover]. Replace then lets it overwrite files that it did not make from the same inputs.
	Resume bool
	// Settings describe whatever shapes the output beyond its format, codec and size. Resume refuses others than the first run's.
	Settings map[string]string

	// Progress, if it is set, is called once the work is known, and whenever some ends. Calls do not overlap.
	Progress func(Result)
}

// Totals count files.
type Totals struct{ Files, Records, Bytes int64 }

func (t *Totals) add(other Totals) {
	t.Files += other.Files
	t.Records += other.Records
	t.Bytes += other.Bytes
}

// A Result is what a run has done.
type Result struct {
	// Planned has the inputs that needed work, and Skipped those that earlier runs had finished.
	Planned, Skipped Totals
	// Read counts the records that were set aside too.
	Read, Written Totals
	// Rejected counts the records that this run and earlier ones have set aside.
	Rejected int64
	// Failures has an error for each file that was passed over.
	Failures []error
	// Dropped has the inputs that have left a directory which was redone, and whose records have gone with its old parts.
	Dropped []string
	// Others has the files in the output's format that lie beside this run's, and that none of its inputs makes.
	Others []string
	// Marked reports that the output has its _SUCCESS. A run over some of a table's partitions leaves none.
	Marked bool

	// Schema is that of the first file with records, and Partitions are the directories above that file.
	Schema     records.Schema
	Partitions []table.Column
	// Partial has the columns that only some of the files which were joined have.
	Partial []string
}

type migration struct {
	Options
	naming
	ctx    context.Context
	fsys   vfs.FS
	output string
	files  *dataset.Files
	places []string // of the files, in the output
	// unlisted has the paths that could not be listed.
	unlisted []string
	// model opens files. If isShared is set they all have its schema, and otherwise it serves the empty ones.
	model    *dataset.Dataset
	isShared bool
	// united opens a file that lacks a column which others have. It reads the start of every file, so it waits for that need.
	united func() (*dataset.Dataset, error)

	workers    int
	converting *semaphore.Weighted

	mu     sync.Mutex
	result Result
}

// Run converts the files that some paths lead to into a directory, each at its place below those paths.
// The result is valid after an error too.
func Run(ctx context.Context, fsys vfs.FS, paths []string, output string, o Options) (Result, error) {
	m := &migration{Options: o, naming: namingOf(o), ctx: ctx, fsys: fsys, output: output, workers: pipeline.Workers(o.Read.Concurrency)}
	m.isShared = o.Unite || o.Write.Traits().Positional
	m.converting = semaphore.NewWeighted(allBytes)
	err := m.run(paths)
	if ctx.Err() != nil && err != nil {
		err = context.Cause(ctx)
	}
	if failures := m.result.Failures; err == nil && len(failures) > 0 {
		err = fmt.Errorf("%w: %w", ErrIncomplete, errors.Join(failures...))
	}
	return m.result, err
}

func (m *migration) run(paths []string) error {
	if m.Resume {
		return m.resume(paths)
	}
	units, err := m.prepare(paths)
	if err != nil {
		return err
	}
	return m.runStaged(units)
}

// prepare finds the inputs, their units and their schema. It does not change the output.
func (m *migration) prepare(paths []string) ([]*unit, error) {
	if err := m.find(paths); err != nil {
		return nil, err
	}
	units, err := m.plan()
	if err != nil {
		return nil, err
	}
	return units, m.settleSchema()
}

// runStaged commits all units at once.
func (m *migration) runStaged(units []*unit) error {
	isUnit := map[string]bool{}
	for _, u := range units {
		isUnit[u.name] = true
	}
	mayWrite := func(name string) bool { return isUnit[m.unitOf(name)] }
	fill := func(tree *store.Tree) error {
		err := m.runAll(units, func(u *unit) error {
			done, err := m.convert(u, tree.Write, tree.Scratch())
			if err == nil {
				err = done.rejects.commit()
			}
			if err == nil {
				u.hasRejects = done.rejects.count > 0
				m.count(done)
			}
			return err
		})
		if err != nil {
			return err
		}
		var withRejects []string
		for _, u := range units {
			if u.hasRejects {
				withRejects = append(withRejects, u.name)
			}
		}
		return m.gatherRejects(tree.Scratch(), withRejects)
	}
	err := store.WriteTree(m.ctx, m.fsys, m.output, m.CreateOptions, mayWrite, func(tree *store.Tree) error {
		return m.files.Outcome(m.ctx, fill(tree))
	})
	m.result.Marked = err == nil
	return err
}

// update changes the result, and reports it.
func (m *migration) update(change func(*Result)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.result)
	if m.Progress != nil {
		m.Progress(m.result)
	}
}

// count adds a unit that has been committed.
func (m *migration) count(done *conversion) {
	(*table.Changes)(m.Read.Changes).Add(done.read.Changes.Counts())
	m.update(func(r *Result) {
		r.Read.add(done.taken)
		r.Written.add(done.written)
		r.Rejected += done.rejects.count
		for _, column := range done.partial {
			if !slices.Contains(r.Partial, column) {
				r.Partial = append(r.Partial, column)
			}
		}
	})
}

func (m *migration) fail(err error) {
	m.update(func(r *Result) { r.Failures = append(r.Failures, err) })
}
