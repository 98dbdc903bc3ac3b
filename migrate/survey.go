package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/store"
	"github.com/seqtool/seqtool/internal/storepath"
	"github.com/seqtool/seqtool/vfs"
)

// survey compares the units with the journal and the output. It returns those that need work, and the entries to add before that starts.
func (r *resumption) survey(units []*unit) (todo []*unit, entries []entry, _ error) {
	listed, err := r.listOutput(units)
	if err != nil {
		return nil, nil, err
	}
	for _, place := range slices.Sorted(maps.Keys(listed)) {
		r.result.Others = append(r.result.Others, vfs.Join(r.output, place))
	}
	var unfinished []*unit
	for _, u := range units {
		if u.done == nil {
			unfinished = append(unfinished, u)
			continue
		}
		r.result.Skipped.add(skipped(u, *u.done))
		if u.done.Open {
			closed := *u.done
			closed.Open = false
			entries = append(entries, closed)
		}
	}
	elsewhere := r.findElsewhere(unfinished)
	for _, u := range unfinished {
		latest := r.journal.latest(u.name)
		if err := cmp.Or(elsewhere[u], r.checkClaim(u, latest, listed)); err != nil {
			r.result.Failures = append(r.result.Failures, err)
			continue
		}
		todo = append(todo, u)
		u.isOurs = latest.Turn > 0 || len(u.existing) == 0 || r.Replace
		u.isUnrecorded = latest.Open && len(latest.Outputs) == 0 && len(u.existing) > 0
		if len(latest.Outputs) == 0 || len(u.existing) == 0 {
			latest.Inputs = r.stampsOf(u.inputs)
		}
		if u.isOurs {
			latest.Open = true
			entries = append(entries, latest)
		}
	}
	return todo, entries, nil
}

// findElsewhere returns an error for each unit with an input that the output holds under another name, as after a rename.
func (r *resumption) findElsewhere(units []*unit) map[*unit]error {
	if len(units) == 0 {
		return nil
	}
	type use struct {
		unit  *unit
		input stamp
	}
	isRedone, uses := map[name]bool{}, map[stamp]use{}
	for _, u := range units {
		isRedone[name(u.name)] = true
		for _, input := range r.stampsOf(u.inputs) {
			if input.ID != 0 && input.Size > 0 {
				uses[input.version()] = use{u, input}
			}
		}
	}
	errs := map[*unit]error{}
	for _, e := range r.journal.entries {
		for _, old := range e.Inputs {
			now, isUsed := uses[old.version()]
			if !isUsed || isRedone[e.Unit] || len(e.Outputs) == 0 || old.Path != now.input.Path && r.exists(old) { // a link is another input
				continue
			}
			holder := vfs.Join(r.output, string(e.Outputs[0].Path))
			if _, err := r.fsys.Stat(r.ctx, holder); err == nil {
				errs[now.unit] = errHeld(holder, string(now.input.Path))
			}
		}
	}
	return errs
}

func errHeld(output, input string) error {
	return fmt.Errorf("%s seems to hold the records of %s already; remove it, or name another output", output, input)
}

func skipped(u *unit, done entry) Totals {
	totals := totalsOf(u.inputs)
	totals.Records = done.Records + done.Rejects
	return totals
}

// listOutput gives each unit its existing files, and finds those that are done. It returns the places of the others in the same directories and format.
func (r *resumption) listOutput(units []*unit) (others map[string]bool, _ error) {
	byDir := map[string][]*unit{}
	for _, u := range units {
		dir := path.Dir(u.name)
		byDir[dir] = append(byDir[dir], u)
	}
	others = map[string]bool{}
	var group errgroup.Group
	group.SetLimit(requestsAtOnce)
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		group.Go(func() error {
			places, err := r.listDirectory(dir, byDir[dir])
			r.mu.Lock()
			defer r.mu.Unlock()
			for _, place := range places {
				others[place] = true
			}
			return err
		})
	}
	return others, group.Wait()
}

func (r *resumption) listDirectory(dir string, units []*unit) (others []string, _ error) {
	files, err := r.fsys.List(r.ctx, strings.TrimSuffix(vfs.Join(r.output, dir), "/."))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	byName := make(map[string]*unit, len(units))
	for _, u := range units {
		byName[u.name] = u
	}
	for _, file := range files {
		place := path.Join(dir, storepath.Base(file.Path))
		u := byName[r.unitOf(place)]
		switch {
		case u != nil:
			u.existing = append(u.existing, stampOf(place, file))
		case !file.Dir && !store.Hidden(file) && strings.HasSuffix(place, r.extension):
			others = append(others, place)
		}
	}
	for _, u := range units {
		latest := r.journal.entries[name(u.name)] // nothing adds to the journal yet
		if latest != nil && r.isDone(u, *latest) {
			u.done = latest
		}
	}
	return others, nil
}

// isDone reports whether a unit's files on both sides are those of its entry.
func (r *resumption) isDone(u *unit, e entry) bool {
	if len(e.Outputs) == 0 || !slices.EqualFunc(e.Inputs, r.stampsOf(u.inputs), stamp.isSame) {
		return false
	}
	parts := 0
	for _, output := range e.Outputs {
		place := string(output.Path)
		file, exists := u.find(place)
		if exists {
			parts++
		} else if rejects, isKept := strings.CutPrefix(place, storepath.Journal+"/"); isKept {
			var info vfs.Info
			info, exists = r.journal.others[rejects]
			file = stampOf(place, info)
		}
		if !exists || !output.isSame(file) {
			return false
		}
	}
	return parts == len(u.existing)
}

// checkClaim refuses work that would lose or double the records which the output has from elsewhere.
func (r *resumption) checkClaim(u *unit, e entry, others map[string]bool) error {
	for _, input := range u.inputs {
		whole := path.Join(path.Dir(u.name), r.rename(storepath.Base(input.Path)))
		if r.FileBytes > 0 && others[whole] {
			return errHeld(vfs.Join(r.output, whole), input.Path)
		}
	}
	if len(u.existing) == 0 || r.Replace {
		return nil
	}
	if lost := r.lostInput(u, e); lost != "" {
		return fmt.Errorf("%s holds the records of %s, which is not among this run's paths, so %w", vfs.Join(r.output, u.name), lost, causes.ErrNotOurs)
	}
	return nil
}

// lostInput returns an input of an entry that the unit lacks, or "". One that has left a directory which the unit reads does not count.
func (r *resumption) lostInput(u *unit, e entry) name {
	dirs := map[string]bool{}
	for _, input := range r.stampsOf(u.inputs) {
		dirs[path.Dir(string(input.Path))] = true
	}
	for _, old := range r.missingInputs(u, e) {
		if !dirs[path.Dir(string(old.Path))] || r.exists(old) {
			return old.Path
		}
	}
	return ""
}

// missingInputs returns those of an entry that the unit lacks.
func (r *resumption) missingInputs(u *unit, e entry) []stamp {
	paths, versions := map[name]bool{}, map[stamp]bool{}
	for _, input := range r.stampsOf(u.inputs) {
		paths[input.Path], versions[input.version()] = true, input.ID != 0
	}
	return slices.DeleteFunc(slices.Clone(e.Inputs), func(old stamp) bool { return paths[old.Path] || versions[old.version()] })
}
