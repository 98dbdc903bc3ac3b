package records

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/row"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/textkv"
	"github.com/seqtool/seqtool/writable"
	"github.com/seqtool/seqtool/writable/datum"
)

// Create implements [OutputFormat].
func (f *TextFormat) Create(dst io.Writer, key, value *writable.Type, _ WriteOptions) (Encoder, error) {
	separator := cmp.Or(f.Separator, "\t")
	return newLineEncoder(&startGuard{dst: dst, separator: separator}, key, value, func(key, value *writable.Type) Printer {
		styled := datumops.Settings{Text: datumops.TextStyle{Separator: f.FieldSeparator, BlankNulls: f.BlankNulls}}
		p := &textPrinter{key: key.With(styled), value: value.With(styled), separator: separator, style: styled.Text, forLines: f.ForLines}
		if f.Exact {
			p.splitter = row.NewSplitter(separator, row.NoQuotes)
		}
		return p.print
	}), nil
}

// A textPrinter is TextOutputFormat, less the records that it would garble.
type textPrinter struct {
	key, value *writable.Type
	separator  string
	style      datumops.TextStyle
	forLines   bool

	splitter *row.Splitter // nil unless exact
	source   datumops.TextSource
	scratch  []byte
}

func (p *textPrinter) print(dst, key, value []byte) (_ []byte, err error) {
	start := len(dst)
	hasKey, hasValue := !p.key.IsNull(), !p.value.IsNull()
	if hasKey {
		dst, err = p.key.AppendText(dst, key)
		if err != nil {
			return nil, table.SideError("key", err)
		}
	}
	keyEnd := len(dst)
	if hasKey && hasValue {
		dst = append(dst, p.separator...)
	}
	valueStart := len(dst)
	if hasValue {
		dst, err = p.value.AppendText(dst, value)
		if err != nil {
			return nil, table.SideError("value", err)
		}
	}
	line, keyText := dst[start:], dst[start:keyEnd]
	if p.splitter != nil {
		if reason := p.loss(key, value, keyText, dst[valueStart:], line); reason != "" {
			return nil, p.lossy(keyText, reason)
		}
	}
	switch {
	case bytes.IndexByte(line, '\n') >= 0 || bytes.IndexByte(line, '\r') >= 0:
		return nil, p.lossy(keyText, textkv.ErrLineBreak.Error())
	case !hasKey && !hasValue:
		return dst, nil
	}
	return append(dst, '\n'), nil
}

func (p *textPrinter) lossy(keyText []byte, reason string) error {
	if p.key.IsNull() {
		return fmt.Errorf("a record %w: %s", causes.ErrLossyText, reason)
	}
	return fmt.Errorf("the record with the key %.60q %w: %s", keyText, causes.ErrLossyText, reason)
}

// loss says why a printed record would not read back, if it would not.
func (p *textPrinter) loss(key, value, keyText, valueText, line []byte) string {
	keyIsLine := p.forLines && p.value.IsNull()
	switch {
	case !p.readsBack(p.key, key, keyText, keyIsLine):
		return "the key's text form is ambiguous"
	case !p.readsBack(p.value, value, valueText, true):
		return "the value's text form is ambiguous"
	case p.key.IsNull() && p.value.IsNull():
		return "both sides are null"
	case p.key.IsNull() || p.value.IsNull():
		return p.lossOfOneSide(line)
	}
	got, _, _ := p.splitter.Split(line) // only quotes can fail it
	switch {
	case len(got) != len(keyText):
		return "the key holds the separator"
	case p.splitter.Blank(line):
		return "the line is blank"
	}
	return ""
}

// lossOfOneSide judges the line of a record whose other side is null.
func (p *textPrinter) lossOfOneSide(line []byte) string {
	if p.forLines {
		return ""
	}
	key, value, _ := p.splitter.Split(line)
	if p.key.IsNull() {
		switch {
		case string(key) == datumops.NullText && value != nil:
			return "the value starts as a null key is printed"
		case p.splitter.Blank(line) && !mayBeBlank(p.value):
			return "the line is blank"
		}
		return ""
	}
	_, notNull := writable.NullType.AppendFromText(nil, value)
	switch {
	case p.splitter.Blank(line):
		return "the line is blank"
	case value != nil && notNull == nil:
		return "the key ends as a null value is printed"
	}
	return ""
}

// readsBack parses a side again. One that ends the line may have its fields between separators.
func (p *textPrinter) readsBack(t *writable.Type, wire, text []byte, endsLine bool) bool {
	if t == writable.TextType || t.IsNull() || t.Shape().Kind == datum.Int {
		return true
	}
	if isTaggedScalar(t, wire) {
		return true
	}
	fields := cmp.Or(p.style.Separator, ",")
	// A reader takes the separator for the fields' own, unless it is told the one that was written.
	if endsLine && hasFields(t) && fields == "," && fieldSeparator(p.separator, text) != "," {
		fields = p.separator
		if row.Holds(text, fields) {
			return false
		}
	}
	p.source.Separator = fields
	p.source.Reset(text)
	var err error
	p.scratch, err = t.Encode(p.scratch[:0], &p.source)
	return err == nil && bytes.Equal(p.scratch, wire)
}

// isTaggedScalar reports whether a value is a string or a number that carries its type, as typed bytes do.
// Like any other, it reads back as the type that is named for it.
func isTaggedScalar(t *writable.Type, wire []byte) bool {
	if t.Shape().Kind != datum.Dynamic {
		return false
	}
	value, _ := t.Value(wire) // it has been printed
	switch value.(type) {
	case string, int64, float64, bool:
		return true
	}
	return false
}

// A startGuard puts a byte-order mark, which Hadoop skips too, before a text
// whose first bytes would be taken for a mark or for another format.
type startGuard struct {
	dst       io.Writer
	separator string
	started   bool
}

func (g *startGuard) Write(p []byte) (int, error) {
	if !g.started && misleads(p, g.separator) {
		if _, err := io.WriteString(g.dst, byteOrderMark); err != nil {
			return 0, err
		}
	}
	g.started = true
	return g.dst.Write(p)
}
