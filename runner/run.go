package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/seqtool/seqtool/dataset"
	"github.com/seqtool/seqtool/internal/storepath"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/vfs"
	"github.com/seqtool/seqtool/writable"
)

// Config says where and with what a job runs. Only Inputs and Output are needed.
type Config struct {
	Inputs []string // see [dataset.Find]
	// Read knows the classes of package classes, unless it has a Catalog of its own.
	Read records.ReadOptions
	// Dataset takes the place of those two, for files that the caller has resolved already. If it
	// was not read for the mapper's Go types, the few files that gave it its schema are opened again.
	// It keeps its own Catalog, even a nil one.
	Dataset *dataset.Dataset
	// Output is a directory. It appears whole, with _SUCCESS in it, or not at all.
	Output string
	Create vfs.CreateOptions
	// FS is [vfs.Local] by default.
	FS vfs.FS

	// MemoryBytes bounds the live data, by default to 256 MiB. To bound the
	// process too, see [runtime/debug.SetMemoryLimit].
	MemoryBytes int64
	TempDir     string
	// Concurrency is the most tasks that run at once: by default one for each core.
	Concurrency int
	// SplitBytes is the input of one map task. The default suits the input and the cores.
	SplitBytes int64

	// Files are put in the working directory of each of a [Commands] job's commands,
	// beside the files that those commands name. On Hadoop every job's tasks get them.
	Files []string
	// Cached are more of those, from any store.
	Cached []CachedFile

	// Progress, if set, hears how far each phase is, perhaps from several
	// goroutines at once. A total below 0 is unknown.
	Progress func(phase string, done, total int64)
	// Log, if set, takes the standard error of a [Commands] job's commands, likewise.
	// Otherwise the error of a failed command shows the end of it.
	Log func(line string)
	// Hadoop, if set, hands the job to Hadoop.
	Hadoop *Hadoop

	sliceNames map[string]string // by path; nil except in RunSlices
}

// A CachedFile is a file or a directory as Hadoop's -files and -archives give it to tasks.
type CachedFile struct {
	Path string
	// Name is what tasks see, by default the path's last name.
	Name string
	// Unpack turns a zip, jar or tar archive into a directory.
	Unpack bool
}

// A Result tells what a job did.
type Result struct {
	// Counters has Hadoop's, such as MAP_INPUT_RECORDS, and those of [Out.Count].
	Counters map[string]int64
	Parts    []Part
	// Key and Value are the types of the output's records. They are nil in one of Hadoop's tasks.
	Key, Value *writable.Type
}

// A Part is the output of one task. With named outputs it has no size of its own.
type Part struct {
	Name           string
	Records, Bytes int64
}

// An engine runs the tasks of a plan that has been settled, and leaves their files in a stage.
type engine interface {
	run(ctx context.Context, stage vfs.Stage) (*Result, error)
}

// Run runs the job. An error or a panic in a job function ends it, and the error
// names the input file and the line or offset.
func (j Job[K, V]) Run(ctx context.Context, c Config) (*Result, error) {
	turn := ledger.begin(c.Output)
	if InTask() {
		return runInTask(ctx, j, c, turn)
	}
	result, err := j.drive(ctx, c, turn)
	ledger.end(turn, result, err)
	return result, err
}

func (j Job[K, V]) drive(ctx context.Context, c Config, turn int) (*Result, error) {
	p, err := newPlan(j, c)
	if err != nil {
		return nil, err
	}
	defer p.close()
	if c.Hadoop != nil {
		return p.runOnHadoop(ctx, turn)
	}
	return p.runLocally(ctx)
}

// prepare finds the job's files, and checks that the output replaces none of them nor of the engine's own.
func (p *plan[K, V]) prepare(ctx context.Context, enginesFiles ...string) error {
	for _, file := range p.config.Files {
		if _, err := os.Stat(file); err != nil {
			return fmt.Errorf("a file for the tasks: %w", err)
		}
	}
	if err := p.findFiles(ctx); err != nil {
		return err
	}
	if err := p.checkDestination(ctx, enginesFiles); err != nil {
		return err
	}
	return p.localize(ctx)
}

func (p *plan[K, V]) runOn(ctx context.Context, e engine) (*Result, error) {
	stage, err := p.config.FS.NewStage(ctx, p.config.Output, p.config.Create)
	if err != nil {
		return nil, err
	}
	defer stage.Abort()
	if err := p.openSite(stage.Scratch(), stage.Scratch(), p.config.Output); err != nil {
		return nil, err
	}
	if err := p.settle(ctx); err != nil {
		return nil, err
	}
	for _, in := range p.inputs {
		in.Read.Changes.Reset() // sampling has counted some
		in.Read.Dropped.Reset()
	}
	result, err := e.run(ctx, stage)
	for _, in := range p.inputs {
		err = in.files.Outcome(ctx, err)
	}
	if err != nil {
		return nil, err
	}
	if p.sampledKeys > 0 && result.Counters[mapOutputRecords] == 0 {
		return nil, errSpentMapper
	}
	result.Counters[bytesRead] = p.size()
	result.Key, result.Value = p.outKey, p.outValue
	return result, p.commit(ctx, stage)
}

// checkDestination refuses, before any work is done, an output that may not replace what is there.
func (p *plan[K, V]) checkDestination(ctx context.Context, enginesFiles []string) error {
	c := &p.config
	read := slices.Concat(c.Files, enginesFiles)
	for _, file := range c.Cached {
		read = append(read, file.Path)
	}
	for _, word := range p.commandWords() {
		if strings.Contains(word, "/") { // a bare word may be anything, such as a program's name
			read = append(read, word)
		}
	}
	if p.TotalOrder != nil && p.TotalOrder.Load != "" {
		read = append(read, p.TotalOrder.Load)
	}
	if p.TotalOrder != nil && p.TotalOrder.Save != "" {
		// The list is saved after the commit, which is too late to find that no store serves it.
		if _, err := c.FS.Stat(ctx, p.TotalOrder.Save); errors.Is(err, vfs.ErrScheme) {
			return err
		}
	}
	for _, in := range p.inputs {
		if err := in.files.CheckOutput(ctx, c.Output, read...); err != nil {
			return err
		}
	}
	// Commands may write files of any name, and a list may be saved among the parts.
	anyNames := p.named() || (p.hasSideFiles() || p.savedName() != "") && p.hasSucceededBefore(ctx)
	return vfs.CheckReplace(ctx, c.FS, vfs.Output{Path: c.Output, Dir: true, Replace: c.Create.Replace, NamesToCome: anyNames})
}

func (p *plan[K, V]) hasSucceededBefore(ctx context.Context) bool {
	_, err := p.config.FS.Stat(ctx, vfs.Join(p.config.Output, storepath.SuccessMark))
	return err == nil
}

func (p *plan[K, V]) commit(ctx context.Context, stage vfs.Stage) error {
	if p.hasSideFiles() {
		if err := p.keepSideFiles(ctx, stage); err != nil {
			return err
		}
	}
	if name := p.savedName(); name != "" {
		if err := stage.Write(name, p.list.Write); err != nil {
			return err
		}
		return vfs.CommitJob(stage)
	}
	if err := vfs.CommitJob(stage); err != nil || p.TotalOrder == nil || p.TotalOrder.Save == "" {
		return err
	}
	return vfs.WriteFile(p.config.FS, p.TotalOrder.Save, vfs.CreateOptions{Replace: true}, p.list.Write)
}

// savedName returns the name of the partition list, if it is to be saved at the top of the output.
func (p *plan[K, V]) savedName() string {
	if p.TotalOrder == nil || p.TotalOrder.Save == "" {
		return ""
	}
	name := storepath.Base(p.TotalOrder.Save)
	if p.TotalOrder.Save != vfs.Join(p.config.Output, name) {
		return ""
	}
	return name
}
