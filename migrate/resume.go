package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/seqtool/seqtool/internal/store"
	"github.com/seqtool/seqtool/internal/storepath"
	"github.com/seqtool/seqtool/vfs"
)

// A resumption is a run that commits unit by unit.
type resumption struct {
	*migration
	journal     *journal
	workingDir  string
	writeErrors atomic.Int64
}

// mostWriteErrors is the count at which the store is taken to be at fault, and not some files.
const mostWriteErrors = 20

func (m *migration) resume(paths []string) error {
	r := &resumption{migration: m, journal: newJournal(m.ctx, m.fsys, m.output), workingDir: store.Absolute(".")}
	var loading sync.WaitGroup
	loading.Go(func() { _ = r.journal.load() }) // refresh meets any error again
	units, err := m.prepare(paths)
	loading.Wait()
	if err != nil {
		return err
	}
	if info, err := m.fsys.Stat(m.ctx, m.output); err == nil && !info.Dir {
		return fmt.Errorf("%s is a file, and the output is a directory", m.output)
	}
	r.journal.settings = m.settings()
	if err := r.journal.refresh(); err != nil {
		return err
	}
	if !m.hasColumns() {
		r.refuseEmptied(units)
		units = nil // files with made-up columns would not go with those of later runs
	}
	todo, entries, err := r.survey(units)
	if err != nil {
		return err
	}
	if len(todo)+len(m.result.Failures) > 0 {
		err = r.unmark()
	}
	if err == nil {
		err = r.journal.add(entries...)
	}
	if err == nil {
		err = m.runAll(todo, r.try)
	}
	if err != nil {
		return err
	}
	return r.finish()
}

// hasColumns reports whether a file or a statement tells them.
func (m *migration) hasColumns() bool { return m.model.Schema.Format != nil || m.Unite }

// refuseEmptied is for a run that has no records. It fails each unit whose output still holds some.
func (r *resumption) refuseEmptied(units []*unit) {
	for _, u := range units {
		latest := r.journal.latest(u.name)
		for _, output := range latest.Outputs {
			if latest.Records+latest.Rejects == 0 || r.unitOf(string(output.Path)) != u.name { // such as its rejects
				continue
			}
			old := vfs.Join(r.output, string(output.Path))
			_, err := r.fsys.Stat(r.ctx, old)
			if !errors.Is(err, fs.ErrNotExist) {
				r.result.Failures = append(r.result.Failures, errEmptied(u.inputs[0].Path, old))
			}
		}
	}
}

func errEmptied(input, output string) error {
	return fmt.Errorf("%s has become empty, and no file of this run tells its columns; remove %s, or name a partition with records too", input, output)
}

// settings adds what the options themselves show to the caller's.
func (m *migration) settings() map[string]string {
	settings := map[string]string{"format": m.Write.Traits().Name}
	if m.Write.Codec != nil {
		settings["codec"] = m.Write.Codec.Name()
	}
	if m.FileBytes > 0 {
		settings["file size"] = fmt.Sprint(m.FileBytes)
	}
	if m.Write.Traits().Positional && m.hasColumns() { // a column that a new file adds would move the others
		settings[columnsSetting] = fmt.Sprint(m.model.Schema.Key, " ", m.model.Schema.Value)
	}
	maps.Copy(settings, m.Settings)
	return settings
}

// try passes over a unit that fails, unless the run cannot go on.
func (r *resumption) try(u *unit) error {
	if r.keep(u) {
		return nil
	}
	err := r.commit(u, false)
	if _, isWrite := errors.AsType[*vfs.WriteError](err); err != nil && !isWrite && len(u.inputs) > 1 && r.ctx.Err() == nil {
		err = r.commitWithoutBadFiles(u, err)
	}
	if err == nil || r.ctx.Err() != nil {
		return err
	}
	_, isWrite := errors.AsType[*vfs.WriteError](err)
	if isWrite && r.writeErrors.Add(1) >= mostWriteErrors {
		return err
	}
	if journalErr := r.journal.add(); journalErr != nil {
		return journalErr
	}
	r.fail(err)
	return nil
}

// keep records the files that a killed run left, if they have the right bytes. A loader that watches
// the output would take them again if they were replaced.
func (r *resumption) keep(u *unit) bool {
	if !u.isUnrecorded || r.Checksum { // the kill may have come before a file's .crc
		return false
	}
	found := *u
	found.isOurs = false
	return r.commit(&found, false) == nil
}

// commitWithoutBadFiles tries each file of a directory on its own. It never drops the records of one that was converted before.
func (r *resumption) commitWithoutBadFiles(u *unit, cause error) error {
	rest := *u
	rest.inputs = nil
	for _, input := range u.inputs {
		alone := unit{name: u.name, inputs: []vfs.Info{input}, weight: u.weight, concurrency: u.concurrency}
		trial, err := r.convert(&alone, func(_ string, write func(io.Writer) error) error { return write(io.Discard) }, r.journal.dir)
		switch {
		case r.ctx.Err() != nil:
			return cause
		case err != nil:
			r.fail(err)
		default:
			trial.rejects.abort()
			rest.inputs = append(rest.inputs, input)
		}
	}
	if len(rest.inputs) == len(u.inputs) {
		return cause
	}
	latest := r.journal.latest(u.name)
	if r.isDone(&rest, latest) {
		r.update(func(result *Result) { result.Skipped.add(skipped(&rest, latest)) })
		return nil
	}
	if len(rest.inputs) == 0 || len(latest.Outputs) > 0 && r.lostInput(&rest, latest) != "" {
		return nil
	}
	return r.commit(&rest, true)
}

// commit converts a unit, and then lets its files replace the old ones. isPartial says that some of its inputs are missing.
func (r *resumption) commit(u *unit, isPartial bool) error {
	files := &delivery{migration: r.migration, unit: u}
	defer files.abort()
	done, err := r.convert(u, files.write, r.journal.dir)
	if err != nil {
		return err
	}
	defer done.rejects.abort()
	if err := r.files.Subset(u.inputs).Outcome(r.ctx, nil); err != nil {
		return err
	}
	if err := files.commit(); err != nil {
		return err
	}
	e := r.journal.latest(u.name)
	dropped, hadRejects := r.missingInputs(u, e), e.Rejects > 0
	written, rejects := files.names, path.Join(storepath.Journal, rejectsName(u.name))
	if done.rejects.count > 0 {
		written, err = append(written, rejects), done.rejects.commit()
	}
	e = entry{
		Unit: e.Unit, Turn: e.Turn, Open: isPartial, Inputs: r.stampsOf(u.inputs),
		Records: done.written.Records, Rejects: done.rejects.count, Changes: done.read.Changes.Counts(),
	}
	for _, place := range written {
		info, statErr := r.fsys.Stat(r.ctx, vfs.Join(r.output, place))
		e.Outputs, err = append(e.Outputs, stampOf(place, info)), cmp.Or(err, statErr)
	}
	if err == nil {
		err = r.journal.add(e)
	}
	if err != nil {
		return err
	}
	r.count(done)
	for _, input := range dropped {
		if len(u.existing) > 0 {
			r.update(func(result *Result) { result.Dropped = append(result.Dropped, string(input.Path)) })
		}
	}
	if hadRejects && e.Rejects == 0 {
		return vfs.Remove(r.ctx, r.fsys, vfs.Join(r.output, rejects))
	}
	return nil
}

func (r *resumption) exists(input stamp) bool {
	isUnlisted := func(path string) bool { return store.Absolute(path) == store.Absolute(string(input.Path)) }
	if slices.ContainsFunc(r.unlisted, isUnlisted) { // such as a link that leads nowhere
		return true
	}
	_, err := r.fsys.Stat(r.ctx, string(input.Path))
	return !errors.Is(err, fs.ErrNotExist)
}
