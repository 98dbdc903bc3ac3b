package migrate

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"github.com/seqtool/seqtool/internal/storepath"
	"github.com/seqtool/seqtool/vfs"
)

// A journal is the record of finished work, in the output's [storepath.Journal]. docs/migration.md gives its format.
//
// Its segments never change, and have random names, so any number of runs can add to it without a lock.
// An entry counts only while the files on both sides are as it says, so a lost one costs only work.
type journal struct {
	ctx      context.Context
	fsys     vfs.FS
	dir      string
	settings map[string]string

	mu       sync.Mutex
	entries  map[name]*entry     // the latest of each unit
	segments map[string]bool     // the paths of those that have been read or written
	earlier  []map[string]string // the settings of those that record finished work
	others   map[string]vfs.Info
	waiting  []*entry

	writing sync.Mutex
	err     error
}

const (
	journalVersion = 1
	segmentPrefix  = "_journal-"
	// mostSegments is how many a run leaves as they are.
	mostSegments = 8
	// requestsAtOnce hides the time that a store takes to answer.
	requestsAtOnce = 16
)

// lineOptions allow for a column's name that is not UTF-8, and for two that are then written alike.
var lineOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// A header is a segment's first line.
type header struct {
	Version  int               `json:"version"`
	Settings map[string]string `json:"settings"`
}

// An entry is one of the other lines.
type entry struct {
	Unit name `json:"unit"`
	// Turn rises with each entry of a unit.
	Turn int64 `json:"turn"`
	// Open is set while some of the unit's work remains. It claims the names of the unit's files.
	Open    bool    `json:"open,omitzero"`
	Inputs  []stamp `json:"inputs"`
	Outputs []stamp `json:"outputs,omitempty"`
	Records int64   `json:"records,omitzero"`
	Rejects int64   `json:"rejects,omitzero"`
	// Changes has the counts of lenient reading.
	Changes map[string]int64 `json:"changes,omitempty"`
}

// A name is stored with the escapes of a URL, since JSON holds only UTF-8.
type name string

func (n name) MarshalText() ([]byte, error) {
	return []byte((&url.URL{Path: string(n)}).EscapedPath()), nil
}

func (n *name) UnmarshalText(text []byte) error {
	plain, err := url.PathUnescape(string(text))
	*n = name(plain)
	return err
}

func newJournal(ctx context.Context, fsys vfs.FS, output string) *journal {
	return &journal{ctx: ctx, fsys: fsys, dir: vfs.Join(output, storepath.Journal), entries: map[name]*entry{}, segments: map[string]bool{}}
}

// refresh reads the segments that are new, and refuses any that was written with other settings.
func (j *journal) refresh() error {
	if err := j.load(); err != nil {
		return err
	}
	for _, earlier := range j.earlier {
		if j.settings[columnsSetting] == "" && earlier[columnsSetting] != "" { // a run without records keeps those of the others
			j.settings[columnsSetting] = earlier[columnsSetting]
		}
		if err := compareSettings(earlier, j.settings); err != nil {
			return fmt.Errorf("%s: %w", strings.TrimSuffix(j.dir, "/"+storepath.Journal), err)
		}
	}
	j.earlier = nil
	return nil
}

// load needs no settings. It lists the segments again if another run has merged some meanwhile.
func (j *journal) load() (err error) {
	const tries = 20
	for range tries {
		err = j.readNew()
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return err
}

func (j *journal) readNew() error {
	files, err := j.fsys.List(j.ctx, j.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	j.others = map[string]vfs.Info{}
	files = slices.DeleteFunc(files, func(file vfs.Info) bool { return j.segments[file.Path] })
	var group errgroup.Group
	group.SetLimit(requestsAtOnce)
	for _, file := range files {
		if strings.HasPrefix(storepath.Base(file.Path), segmentPrefix) {
			group.Go(func() error { return j.read(file.Path) })
		} else {
			j.others[storepath.Base(file.Path)] = file
		}
	}
	return group.Wait()
}

func (j *journal) read(path string) error {
	file, err := j.fsys.Open(j.ctx, path)
	if err != nil {
		return err
	}
	defer file.Close()
	head, entries, err := decodeSegment(file)
	if err != nil {
		return fmt.Errorf("the journal's file %s: %w", path, err)
	}
	// A run that has finished nothing binds nobody.
	if slices.ContainsFunc(entries, func(e *entry) bool { return len(e.Outputs) > 0 }) {
		j.mu.Lock()
		j.earlier = append(j.earlier, head.Settings)
		j.mu.Unlock()
	}
	j.note(path, entries)
	return nil
}

func decodeSegment(src io.Reader) (head header, entries []*entry, _ error) {
	lines := jsontext.NewDecoder(src, lineOptions)
	if err := json.UnmarshalDecode(lines, &head); err != nil {
		return head, nil, err
	}
	if head.Version != journalVersion {
		return head, nil, fmt.Errorf("it has version %d, and this release reads version %d", head.Version, journalVersion)
	}
	for {
		e := &entry{}
		err := json.UnmarshalDecode(lines, e)
		if errors.Is(err, io.EOF) {
			return head, entries, nil
		}
		if err != nil {
			return head, nil, err
		}
		entries = append(entries, e)
	}
}

const columnsSetting = "columns"

func compareSettings(first, now map[string]string) error {
	all := slices.AppendSeq(slices.Collect(maps.Keys(first)), maps.Keys(now))
	slices.Sort(all)
	// The columns follow from the other settings, which say better what has changed.
	all = append(slices.DeleteFunc(all, func(setting string) bool { return setting == columnsSetting }), columnsSetting)
	for _, setting := range all {
		if first[setting] != now[setting] {
			const advice = "give the same options, or name another output"
			return fmt.Errorf("an earlier run had %s, and this one has %s; %s", describe(first, setting), describe(now, setting), advice)
		}
	}
	return nil
}

func describe(settings map[string]string, setting string) string {
	value, isSet := settings[setting]
	if !isSet {
		return "no " + setting
	}
	return fmt.Sprintf("%s %.300q", setting, value)
}

func (j *journal) note(segment string, entries []*entry) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.segments[segment] = true
	for _, e := range entries {
		old := j.entries[e.Unit]
		if old == nil || e.Turn > old.Turn {
			j.entries[e.Unit] = e
		}
	}
}

// latest returns a copy of a unit's entry, or one with no turn.
func (j *journal) latest(unit string) entry {
	j.mu.Lock()
	defer j.mu.Unlock()
	if e := j.entries[name(unit)]; e != nil {
		return *e
	}
	return entry{Unit: name(unit)}
}

// add gives entries their next turns, and returns once they are durable. Those that arrive during one write share the next.
func (j *journal) add(entries ...entry) error {
	j.mu.Lock()
	for _, e := range entries {
		e.Turn++
		j.waiting = append(j.waiting, &e)
	}
	j.mu.Unlock()

	j.writing.Lock()
	defer j.writing.Unlock()
	j.mu.Lock()
	batch := j.waiting
	j.waiting = nil
	j.mu.Unlock()
	if len(batch) > 0 && j.err == nil {
		j.err = j.write(batch)
	}
	return j.err
}

// write goes on after Ctrl-C, so that finished work is kept.
func (j *journal) write(entries []*entry) error {
	path := vfs.Join(j.dir, segmentPrefix+rand.Text())
	err := vfs.WriteFile(j.fsys, path, vfs.CreateOptions{}, func(dst io.Writer) error {
		buffer := bufio.NewWriter(dst)
		lines := jsontext.NewEncoder(buffer, lineOptions)
		err := json.MarshalEncode(lines, header{journalVersion, j.settings})
		for _, e := range entries {
			if err == nil {
				err = json.MarshalEncode(lines, e)
			}
		}
		if err != nil {
			return err
		}
		return buffer.Flush()
	})
	if err == nil {
		j.note(path, entries)
	}
	return err
}

// merge replaces the segments that it knows with one, if they are many.
func (j *journal) merge() error {
	old := slices.Collect(maps.Keys(j.segments))
	if len(old) <= mostSegments {
		return nil
	}
	byUnit := func(a, b *entry) int { return strings.Compare(string(a.Unit), string(b.Unit)) }
	if err := j.write(slices.SortedFunc(maps.Values(j.entries), byUnit)); err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(requestsAtOnce)
	for _, path := range old {
		group.Go(func() error { return vfs.Remove(j.ctx, j.fsys, path) })
	}
	_ = group.Wait() // one that stays does no harm, and a role may lack the right to remove
	return nil
}
