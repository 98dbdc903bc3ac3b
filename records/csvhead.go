package records

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/lazyregexp"
	"github.com/seqtool/seqtool/internal/row"
	"github.com/seqtool/seqtool/internal/shapes"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/textkv"
)

// A Header says whether the first row of a CSV file names its columns.
type Header uint8

const (
	// UsualHeader takes the first row for a header. It is an error if that row
	// holds a number or a date, and none of the columns that were asked for.
	UsualHeader Header = iota
	// WithHeader takes it for a header whatever it holds.
	WithHeader
	// NoHeader names the columns c1, c2 and so on, and a layout's fields match by position.
	NoHeader
)

// numberOrDate matches those as people write them, in any country.
var numberOrDate = lazyregexp.New(`(?i)^(` +
	`[-+(]?\pS? ?[-+]?[.,]?\d[\d.,' \x{a0}]*(e[-+]?\d+)? ?[%\pS]?\)?` +
	`|(\d{1,4}[-/. ](\d\d?|[a-z]{3,9})[-/. ]\d{1,4}|[a-z]{3,9} \d\d?, \d{4}|\d{4}-\d\d)([ T]\d\d?:.*)?` +
	`|.*\d:\d\d:\d\d.*|\d{8}T\d{6}Z?)$`)

// maxTitleRows bounds the search for a header.
const maxTitleRows = 100

// A headerRow is a row that may be a file's header, cut at one separator.
type headerRow struct {
	heldRow
	separator string
	names     []string
	asked     int // how many of them were asked for
}

// errNoneAsked reports a file that starts with a plain header, which has none of the columns that were asked for.
var errNoneAsked = errors.New("the header has none of the columns")

// openAtHeader returns a decoder that has read the header, which is nil for a text with no row.
func openAtHeader(in *Input, header Header) (*lineDecoder, *headerRow, error) {
	start := &replay{src: in.Reader}
	in.Reader = start
	defer start.stop()
	d, row, err := tryHeader(in, header, true)
	if errors.Is(err, errNoneAsked) { // other files of its table may have them
		in.Reader = io.MultiReader(bytes.NewReader(start.kept), start.src)
		return tryHeader(in, header, false)
	}
	return d, row, err
}

func tryHeader(in *Input, header Header, looksForNames bool) (*lineDecoder, *headerRow, error) {
	d, err := newLineDecoder(in, textkv.CSVQuotes)
	if err != nil {
		return nil, nil, err
	}
	d.joiner = nil // it needs the separator
	row, err := findHeader(d, header, looksForNames)
	return d, row, err
}

// A replay keeps what has been read, until it is stopped.
type replay struct {
	src       io.Reader
	kept      []byte
	isStopped bool
}

func (r *replay) Read(p []byte) (int, error) {
	n, err := r.src.Read(p)
	if !r.isStopped {
		r.kept = append(r.kept, p[:n]...)
	}
	return n, err
}

func (r *replay) stop() { r.kept, r.isStopped = nil, true }

// findHeader returns nil for a text with no row. If it looks for names, rows above one that has any are a title.
func findHeader(d *lineDecoder, header Header, looksForNames bool) (*headerRow, error) {
	o := d.in.Options
	separator, request := o.Text.Separator, o.request(d.in.Split.Path)
	names := append(request.Names(), table.SourceNames(o.selected())...)
	asked := askedOf(names, request)
	if !looksForNames {
		clear(asked)
	}
	var first, widest *headerRow
	for tried := 0; tried < maxTitleRows && d.readRow(); {
		line, joint := readQuotedRow(d, separator)
		if declared, ok := declaredSeparator(line.text); ok && tried == 0 {
			separator = cmp.Or(separator, declared)
			continue
		}
		if len(bytes.Trim(line.text, ",;\t \"")) == 0 {
			continue
		}
		tried++
		row, err := cutHeader(line, joint, separator, asked)
		switch {
		case row == nil, err != nil && (len(asked) == 0 || header == NoHeader || row.asked > 0):
			return nil, d.lines.LocateLine(line.number, err)
		case header == NoHeader:
			return row, nil
		case row.asked > 0 && (row.filled() > 1 || len(request.KeyColumns) == 0 || len(request.ValueColumns) == 0):
			// A word in the data may be the name of a column, and then the rows above it are no title.
			if first != nil && first.filled() >= row.filled() && row.filled() > 1 {
				return row, first.doubt(header)
			}
			return row, nil
		case len(asked) == 0:
			return row, row.doubt(header)
		}
		first = cmp.Or(first, row)
		if widest == nil || len(row.names) > len(widest.names) {
			widest = row
		}
	}
	if err := d.lines.Err(); err != nil || widest == nil {
		return nil, err
	}
	if first == widest && first.doubt(header) == nil && d.in.Split.isWhole() {
		return nil, errNoneAsked
	}
	// Asking for its columns names one that it lacks.
	_, missing := table.Map(&table.Heading{Columns: widest.columns()}, request)
	if len(o.Columns) > 0 {
		_, missing = table.Select(&table.Heading{Columns: widest.columns()}, request, o.selected(), table.Request{})
	}
	missing = cmp.Or(missing, table.NoColumn(names[0], widest.columns()))
	if doubt := first.doubt(header); doubt != nil {
		return nil, fmt.Errorf("%w; as a header, %w", doubt, missing)
	}
	return nil, missing
}

// askedOf returns the folded names by which a header is known. Partitions are in none.
func askedOf(names []string, request table.Request) map[string]bool {
	asked := map[string]bool{}
	for _, name := range names {
		asked[table.Fold(name)] = true
	}
	for _, partition := range request.Partitions {
		delete(asked, table.Fold(partition.Name))
		delete(asked, table.Fold("value_"+partition.Name))
	}
	isRecord := request.Value != nil && hasFields(request.Value)
	if len(asked) == 1 && isRecord && len(request.ValueColumns) == 0 { // it is the name for the whole of a record of partitions
		delete(asked, "value")
	}
	return asked
}

// readQuotedRow returns the decoder's row, with the lines that an open quote takes in. The joint is a line ending between those, or "".
func readQuotedRow(d *lineDecoder, separator string) (_ heldRow, joint string) {
	row, ending := heldRow{bytes.Clone(d.row), d.number, d.offset}, string(d.lines.Ending())
	for more := maxTitleRows; more > 0 && opensQuote(row.text, separator) && d.readRow(); more-- {
		joint = ending
		row.text = append(append(row.text, ending...), d.row...)
		ending = string(d.lines.Ending())
	}
	return row, joint
}

// cutHeader takes the separator that gives the most names that were asked for, and then the most names.
// One that leaves a joint outside quotes would take rows for a part of a name.
func cutHeader(line heldRow, joint, separator string, asked map[string]bool) (best *headerRow, err error) {
	for _, separator := range separatorsToTry(separator) {
		cut := &headerRow{heldRow: line, separator: separator, names: cutNames(line.text, separator)}
		for _, name := range cut.names {
			if asked[table.Fold(name)] {
				cut.asked++
			}
		}
		switch {
		case cut.names == nil, joint != "" && holdsUnquoted(line.text, separator, joint):
		case best == nil || cut.asked > best.asked || cut.asked == best.asked && len(cut.names) > len(best.names):
			best, err = cut, nil
		case cut.asked == best.asked && len(cut.names) == len(best.names) && len(cut.names) > 1:
			err = fmt.Errorf("the header could be cut at more than one separator: %w", causes.ErrTwoSeparators)
		}
	}
	if best == nil {
		return nil, row.ErrOpenQuote
	}
	return best, err
}

func holdsUnquoted(line []byte, separator, text string) bool {
	cells := row.Cells{Separator: separator}
	cells.Reset(line)
	for cells.More() {
		cell, quoted, err := cells.Next()
		if err != nil || !quoted && bytes.Contains(cell, []byte(text)) {
			return true
		}
	}
	return false
}

// cutNames returns nil if a quote is never closed.
func cutNames(line []byte, separator string) (names []string) {
	cells := row.Cells{Separator: separator}
	cells.Reset(line)
	for cells.More() {
		name, _, err := cells.Next()
		if err != nil {
			return nil
		}
		if len(name) > 0 && name[0] == '\'' && isFormula(name) {
			name = name[1:]
		}
		names = append(names, strings.TrimSpace(string(name)))
	}
	return names
}

func (h *headerRow) filled() int {
	return len(slices.DeleteFunc(slices.Clone(h.names), func(name string) bool { return name == "" }))
}

func (h *headerRow) columns() (columns []table.Column) {
	for _, name := range h.names {
		columns = append(columns, table.Column{Name: name, Shape: optionalText, Nulls: table.UnseenNulls, Typing: table.Untyped})
	}
	return columns
}

var optionalText = shapes.Text.OrNull()

// doubt returns an error if the row looks like data, and nobody has said that it is not.
func (h *headerRow) doubt(header Header) error {
	if header != UsualHeader {
		return nil
	}
	cells := h.names
	if len(cells) == 1 { // its separator may be another
		cells = append(strings.FieldsFunc(cells[0], func(r rune) bool { return strings.ContainsRune("|\x01 ", r) }), cells[0])
	}
	held := ""
	if i := slices.IndexFunc(cells, numberOrDate.MatchString); i >= 0 {
		held = fmt.Sprintf("%.40q", cells[i])
	}
	seen := map[string]bool{}
	for _, name := range h.names {
		if held == "" && name != "" && seen[name] {
			held = fmt.Sprintf("%.40q twice", name)
		}
		seen[name] = true
	}
	if held == "" {
		return nil
	}
	return &textkv.LineError{Line: h.number, Err: fmt.Errorf("the first row holds %s, %w", held, causes.ErrUnsureHeader)}
}

func separatorsToTry(given string) []string {
	if given != "" {
		return []string{given}
	}
	return []string{",", ";", "\t"}
}

// opensQuote reports whether a row goes on in the next line, under the given separator or else under any.
func opensQuote(line []byte, given string) bool {
	return bytes.Count(line, []byte(`"`))%2 == 1 && slices.ContainsFunc(separatorsToTry(given), func(separator string) bool {
		return cutNames(line, separator) == nil
	})
}

func declaredSeparator(line []byte) (string, bool) {
	rest, found := bytes.CutPrefix(bytes.Trim(line, `"`), []byte("sep="))
	if !found || len(rest) == 0 {
		return "", false
	}
	return string(rest[:1]), len(bytes.Trim(rest[1:], ",; ")) == 0
}
