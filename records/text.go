package records

import (
	"bytes"
	"fmt"

	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/row"
	"github.com/seqtool/seqtool/textkv"
	"github.com/seqtool/seqtool/writable"
)

// TextFormat is KeyValueTextInputFormat and TextOutputFormat. For reading, see also [ReadOptions.Text].
type TextFormat struct {
	// Verbatim reads each line that is a record as it stands: as a Text value with
	// a null key. Types and CSV quotes override it.
	Verbatim bool
	// NeedSeparator refuses to read a file in which no line has the separator.
	NeedSeparator bool
	// CheckAll looks for binary data in every line of a file that is taken for text, not only at its start.
	CheckAll bool

	// Separator is written between key and value, by default a tab, and
	// FieldSeparator between a layout's fields, by default a comma.
	Separator, FieldSeparator string
	// BlankNulls writes a layout's null numbers and times as nothing, where Java prints "(null)".
	BlankNulls bool
	// Exact refuses to write a record that would not read back as itself.
	// Without it, only a line break is refused.
	Exact bool
	// ForLines tells Exact that the file will be read back as [Lines].
	ForLines bool
}

// Traits implements [Format].
func (*TextFormat) Traits() Traits { return Traits{Name: "text", Extensions: []string{".txt", ".tsv"}} }

// Recognize implements [InputFormat].
func (*TextFormat) Recognize([]byte) bool { return false }

// Open implements [InputFormat].
func (f *TextFormat) Open(in *Input) (Decoder, error) {
	o := in.Options.Text
	key, value := in.Options.textTypes()
	verbatim := f.Verbatim && in.Options.allowsVerbatim()
	quotes := o.Quotes
	if quotes != textkv.CSVQuotes && (verbatim || key.IsNull() || value.IsNull() && o.Separator == "") {
		quotes = textkv.NoQuotes // the line is not cut in two
	}
	d, err := newLineDecoder(in, quotes)
	if err != nil {
		return nil, err
	}
	if verbatim {
		d.beVerbatim()
	}
	newParser := func() *pairParser {
		return &pairParser{
			splitter: row.NewSplitter(o.Separator, quotes), separator: o.Separator, csv: quotes == textkv.CSVQuotes,
			key: newSideParser(d.schema.Key, "", in.Options), value: newSideParser(d.schema.Value, d.schema.FieldSeparator, in.Options),
			verbatim: verbatim, keepsBlanks: key.IsNull() && !verbatim && quotes != textkv.CSVQuotes && mayBeBlank(value) && !in.Options.Value.Traits().HasView,
			checkAll: f.CheckAll && in.Guessed, needsValue: in.Options.Value.Traits().HasView,
		}
	}
	d.newParser = func() lineParser { return newParser().parse }
	scout := newParser()
	if hasFields(value) {
		err := d.findFieldSeparator(value, scout.splitter.Blank, func(line []byte) []byte {
			_, text, _ := scout.cut(line) // the parser reports what is wrong
			return text
		})
		if err != nil {
			return nil, err
		}
	}
	if f.NeedSeparator && !verbatim && !key.IsNull() && !value.IsNull() {
		needSeparator(d, scout.splitter)
	}
	return d, nil
}

func needSeparator(d *lineDecoder, splitter *row.Splitter) {
	hasRecords := false
	d.watch = func(line []byte) bool {
		if splitter.Blank(line) {
			return false
		}
		hasRecords = true
		_, value, _ := splitter.Split(line)
		return value != nil
	}
	d.unsatisfied = func() error {
		if !hasRecords {
			return nil
		}
		return fmt.Errorf("%w %s on any line", causes.ErrNoSeparator, spellSeparator(d.options.Separator))
	}
}

// mayBeBlank reports whether a blank line is a value of a type.
func mayBeBlank(t *writable.Type) bool {
	_, err := t.AppendFromText(nil, nil)
	return err == nil && !hasFields(t) && !t.IsNull()
}

// A pairParser reads lines as keys and values.
type pairParser struct {
	splitter   *row.Splitter
	separator  string
	key, value sideParser

	csv, verbatim, keepsBlanks, checkAll, needsValue bool
}

// cut returns the text of a line's key and value. The value is nil if the separator is missing.
func (p *pairParser) cut(line []byte) (key, value []byte, err error) {
	if p.verbatim {
		return nil, line, nil
	}
	key, value, err = p.splitter.Split(line)
	keepsQuotes := hasFields(p.value.typ) // each field may have its own
	if keepsQuotes {
		value = p.splitter.Rest()
	}
	// TextOutputFormat leaves a null key out, and a listing prints it.
	switch {
	case !p.key.typ.IsNull():
		return key, value, err
	case value == nil && p.csv && !keepsQuotes:
		return nil, key, err
	case value != nil && string(key) == datumops.NullText:
		return nil, value, err
	}
	return nil, line, err
}

func (p *pairParser) parse(dst *Batch, line []byte, offset int64) error {
	if !p.keepsBlanks && p.splitter.Blank(line) {
		return nil
	}
	if p.checkAll && bytes.IndexByte(line, 0) >= 0 && isBinary(line, p.separator) {
		return fmt.Errorf("%w: it goes on with %w", causes.ErrNotText, causes.ErrBinary)
	}
	key, value, err := p.cut(line)
	if err != nil {
		return err
	}
	keyErr, valueErr := p.key.parse(key), p.value.parse(value)
	switch {
	case keyErr == nil && valueErr == nil && (value != nil || !p.needsValue):
		dst.Add(p.key.wire, p.value.wire, offset)
		return nil
	case value == nil && (valueErr != nil || !p.value.typ.IsNull()):
		return fmt.Errorf("%w %s in %.60q", causes.ErrNoSeparator, spellSeparator(p.separator), key)
	}
	return pairError(keyErr, valueErr)
}
