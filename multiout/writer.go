// Package multiout sends each record to a file named after its key, its value,
// its part or its input, as Hadoop's MultipleTextOutputFormat and
// MultipleOutputs do.
//
//	type Sale struct {
//		City  string
//		Total int
//	}
//	sales := []Sale{{"Oslo", 12}, {"Lima", 5}, {"Oslo", 3}}
//	totals, err := multiout.WriteDir("sales", slices.All(sales), multiout.Options{Template: "{value.city}.txt"})
//
// For the records of a reader use [WriteDirFrom], and for wire bytes or several tasks a [Writer].
//
// Records are first sorted by name, spilling to a temporary file as needed. Then
// each file is written once, from start to end. So any number of names takes a few
// descriptors and bounded memory, and tasks that choose one name share its file.
package multiout

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/extsort"
	"github.com/seqtool/seqtool/internal/filetree"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/writable"
)

// Options say how files are named and written. The zero value gives text files named by key.
type Options struct {
	// Template names the files, over {key}, {value}, a field such as {value.city},
	// {part} (five digits) and {input}. A slash makes a directory. What it inserts is escaped; see [Escape].
	// "{key}-r-{part}" names files as MultipleOutputs does.
	Template string
	// Namer replaces the template.
	Namer Namer
	// Files says what is in the files. Their names get its extension.
	Files records.WriteOptions
	// MemoryBytes is 64 MiB by default, and allows for Concurrency open Parts, by default one.
	MemoryBytes int64
	Concurrency int
	TempDir     string
}

// A Writer gathers records through its Parts, and then writes the files.
type Writer struct {
	key, value *writable.Type
	files      records.WriteOptions
	naming     *naming
	fields     []fieldPath
	sorter     *extsort.Sorter

	keyInName, valueInName *writable.Type // which print the parts of a value so that they stay distinct

	mu   sync.Mutex
	open map[*Part]bool
}

var errNoInput = errors.New("{input} has no meaning here: these records come from no one input file")

// NewWriter takes records of the given types. Close it to free its temporary file.
func NewWriter(key, value *writable.Type, o Options) (*Writer, error) {
	n, err := newNaming(o)
	if err != nil {
		return nil, err
	}
	n.pickNullable(key, value)
	fields := make([]fieldPath, len(n.fields))
	for i, placeholder := range n.fields {
		fields[i], err = findField(placeholder, table.Side{Type: key, Column: o.Files.KeyColumn}, table.Side{Type: value, Column: o.Files.ValueColumn})
		if err != nil {
			return nil, fmt.Errorf("name template %q: %w", o.Template, err)
		}
	}
	sorter := extsort.New(extsort.Options{
		Memory: cmp.Or(o.MemoryBytes, 64<<20), Workers: max(o.Concurrency, 1), Buckets: 1, TempDir: o.TempDir,
	})
	distinct := datumops.Settings{Text: datumops.TextStyle{Distinct: true}}
	return &Writer{
		key: key, value: value, keyInName: key.With(distinct), valueInName: value.With(distinct),
		files: o.Files, naming: n, fields: fields, sorter: sorter, open: map[*Part]bool{},
	}, nil
}

// Close drops all records.
func (w *Writer) Close() { w.sorter.Close() }

// A Part takes the records of one task. Each Part may have its own goroutine.
type Part struct {
	writer     *Writer
	spool      *extsort.Writer
	record     Record
	name, pair []byte
	picker     fieldPicker
}

// Part starts the part with a number that no other has. In a file that several
// parts share, records stand in the order of these numbers.
func (w *Writer) Part(number int) *Part {
	p := &Part{writer: w, spool: w.sorter.NewWriter(number), record: Record{Part: number, fields: make([][]byte, len(w.fields))}}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.open[p] = true
	return p
}

// SetInput gives the name of the input that the next records come from, which {input} stands for.
func (p *Part) SetInput(name string) { p.record.Input = name }

// Write adds a record in wire form.
func (p *Part) Write(key, value []byte) (err error) {
	w, r := p.writer, &p.record
	if w.naming.usesInput && r.Input == "" {
		return errNoInput
	}
	if p.spool == nil {
		return fs.ErrClosed
	}
	if w.naming.usesKey {
		r.Key, err = w.keyInName.AppendText(r.Key[:0], key)
		if err != nil {
			return fmt.Errorf("the key %w", err)
		}
	}
	if w.naming.usesValue {
		r.Value, err = w.valueInName.AppendText(r.Value[:0], value)
		if err != nil {
			return fmt.Errorf("the value %w", err)
		}
	}
	for i, field := range w.fields {
		t, wire := w.value, value
		if field.inKey {
			t, wire = w.key, key
		}
		r.fields[i], err = p.picker.pick(r.fields[i][:0], t, wire, field.names)
		if err != nil {
			return fmt.Errorf("the record %w", err)
		}
	}
	const bucket = 0
	p.name, err = w.naming.appendPath(append(p.name[:0], bucket), *r)
	if err != nil {
		return err
	}
	for i, b := range p.name {
		if b == '/' {
			p.name[i] = filetree.Slash[0]
		}
	}
	if w.files.OmitKey {
		key = nil
	}
	if w.files.OmitValue {
		value = nil
	}
	p.pair = append(append(binary.AppendUvarint(p.pair[:0], uint64(len(key))), key...), value...)
	return p.spool.Add(p.name, p.pair)
}

// Close ends the part, and frees its memory for others.
func (p *Part) Close() error {
	if p.spool == nil {
		return nil
	}
	p.writer.mu.Lock()
	delete(p.writer.open, p)
	p.writer.mu.Unlock()
	spool := p.spool
	p.spool = nil
	return spool.Close()
}

func (w *Writer) closeParts() error {
	for _, p := range slices.Collect(maps.Keys(w.open)) {
		if err := p.Close(); err != nil {
			return err
		}
	}
	return nil
}
