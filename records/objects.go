package records

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/seqtool/seqtool/internal/causes"
	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/jsonwalk"
	"github.com/seqtool/seqtool/internal/shapes"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/writable/datum"
)

// The first rows of plain JSON objects settle the columns and their types.
const (
	sampledObjects = 1000
	sampledBytes   = 8 << 20
	mostBadLines   = 50_000
	nestedBytes    = 1 << 20 // the least that is sampled of a file with objects or arrays
)

// A columnSurvey notes what the members of some objects hold.
type columnSurvey struct {
	columns []table.Column
	counts  []int
	places  map[string]int
	rows    int
	bad     int // the lines that are no objects, where those are set aside
	// side is "key" or "value" if the rows are that member of each line.
	side    string
	invalid error // of the last row that was looked at
}

func (s *columnSurvey) addObject(object []byte) error { return jsonwalk.Object(object, s.add) }

func (s *columnSurvey) add(name, value []byte) error {
	i, known := s.places[string(name)]
	if !known {
		i = len(s.columns)
		s.places[string(name)] = i
		s.columns, s.counts = append(s.columns, table.Column{Name: string(name), Shape: shapes.Null, Typing: table.Inferred}), append(s.counts, 0)
	}
	if column := &s.columns[i]; value[0] != 'n' {
		before := column.Shape
		if s.counts[i] == 0 {
			before = nil
		}
		column.Shape = datumops.WidenByJSON(before, value)
		s.counts[i]++
	}
	return nil
}

// isTable reports whether objects with these members are rows, and not keys and values.
func isTable(members []table.Column) bool {
	return slices.ContainsFunc(members, func(c table.Column) bool { return c.Name != "key" && c.Name != "value" })
}

func (s *columnSurvey) isOpen() bool {
	return slices.ContainsFunc(s.columns, func(c table.Column) bool { return datumops.IsOpen(c.Shape) })
}

// isNested reports whether there are objects or arrays, whose parts vary more than columns do.
func (s *columnSurvey) isNested() bool {
	return slices.ContainsFunc(s.columns, func(c table.Column) bool { return !c.Shape.Required().IsScalar() })
}

// run surveys a file's first rows, or with toEnd all that it takes to settle their shapes.
func (s *columnSurvey) run(d *lineDecoder, toEnd bool) (hasRows bool, _ error) {
	*s = columnSurvey{places: map[string]int{}}
	size := 0
	err := d.lookAhead(toEnd, func(row []byte) (keep, more bool) {
		if isBlank(row) {
			return false, true
		}
		size += len(row)
		if bytes.Contains(row, []byte("NaN")) || bytes.Contains(row, []byte("Infinity")) {
			row = withFiniteNumbers(row)
		}
		if d.in.Options.Rejects != nil && !isWholeObject(row) {
			s.bad++
			return true, toEnd || s.bad < mostBadLines && size < sampledBytes
		}
		if s.rows == 0 {
			s.side = sideWithRow(row, d.in.Options)
		}
		s.rows++
		s.invalid = onSide(row, s.side, s.addObject) // the parser reports it
		hasRows = hasRows || s.side != "" || d.in.Options.namesColumns() || d.in.Options.selectsUntyped() || isTable(s.columns)
		more = s.rows < sampledObjects && size < sampledBytes
		if toEnd {
			more = s.rows%sampledObjects != 0 || s.isOpen() || s.isNested() && size < nestedBytes
		}
		isUndecided := d.in.Options.Rejects != nil && len(s.columns) == 0
		return true, s.invalid == nil && (hasRows || isUndecided) && more
	})
	isAllBad := s.rows == 0 && s.bad > 0 // a table with no columns goes with any other files
	return isAllBad || hasRows && (len(s.columns) > 0 || d.in.Options.namesColumns()), err
}

func isWholeObject(line []byte) bool {
	return jsonwalk.Object(line, func(_, _ []byte) error { return nil }) == nil
}

// sideWithRow returns "key" or "value" if a line has an object there and nothing on the other side, as
// a table without a key is written. It returns "" for any other line, or if the options are about a pair.
func sideWithRow(line []byte, o *ReadOptions) string {
	key, value, err := jsonwalk.Pair(line, "key", "value")
	isSide := func(name string) bool { return table.Fold(name) == "key" || table.Fold(name) == "value" }
	isTyped := cmp.Or(o.Key, o.Value, o.IntoKey, o.IntoValue) != nil && (!o.wantsFields() || !isAbsent(key))
	switch {
	case err != nil || isTyped && !o.namesColumns() || slices.ContainsFunc(slices.Concat(o.KeyColumns, o.ValueColumns), isSide):
	case isAbsent(key) && isObject(value):
		return "value"
	case isAbsent(value) && isObject(key):
		return "key"
	}
	return ""
}

func isAbsent(json []byte) bool { return json == nil || json[0] == 'n' }
func isObject(json []byte) bool { return !isJSONText(json) && json[0] == '{' }

// onSide visits a line, or the object on one of its sides.
func onSide(line []byte, side string, visit func(object []byte) error) error {
	if side == "" {
		return visit(line)
	}
	return jsonwalk.Object(line, func(name, value []byte) error {
		switch {
		case isAbsent(value):
			return nil
		case string(name) == side:
			return visit(value)
		}
		return fmt.Errorf("the first line has only a %s, which holds the columns, so the member %.60q would be dropped", side, name)
	})
}

// withFiniteNumbers puts a double in the place of each bare NaN.
func withFiniteNumbers(row []byte) []byte {
	if finite := jsonwalk.ReplaceNonFinite(row, func(dst, _ []byte) []byte { return append(dst, "0.5"...) }); finite != nil {
		return finite
	}
	return row
}

// errNoObject reports a file that has only blank lines, and so counts as empty.
var errNoObject = errors.New("the file has no object")

// openObjects returns nil unless a decoder's lines are a table.
func openObjects(d *lineDecoder) (*objectDecoder, error) {
	var survey columnSurvey
	hasRows, err := survey.run(d, false)
	if survey.rows+survey.bad == 0 && cmp.Or(err, d.err, d.lines.Err()) == nil {
		return nil, errNoObject
	}
	o := d.in.Options
	isInferred := o.Union == nil && cmp.Or(o.Value, o.IntoValue) == nil
	if hasRows && err == nil && isInferred && (survey.isOpen() || survey.isNested() && survey.rows == sampledObjects) && d.canReadAgain() {
		_, err = survey.run(d, true)
	}
	if len(survey.columns) == 0 && o.selectsUntyped() { // no column could be found, so no parser would run
		err = cmp.Or(err, survey.invalid)
	}
	if err != nil || !hasRows {
		return nil, err
	}
	objects := &objectDecoder{lineDecoder: d, side: survey.side}
	for i, column := range survey.columns {
		objects.members = append(objects.members, column.Name)
		survey.columns[i].Shape = column.Shape.OrNull()
		if survey.counts[i] == survey.rows {
			survey.columns[i].Nulls = table.UnseenNulls
		}
	}
	table.FillNames(survey.columns, func(c *table.Column) *string { return &c.Name })
	d.schema.Heading = &table.Heading{Columns: survey.columns, Open: true, WholeRow: survey.side != ""}
	return objects, nil
}

type objectDecoder struct {
	*lineDecoder
	members []string // the name that each column has in the objects
	side    string   // as in a columnSurvey
}

func (d *objectDecoder) NewRowParser(m *table.Mapping, rows *table.Builder) table.RowParser {
	places := map[string]int{} // of the members that are wanted
	r := &objectRow{walker: jsonwalk.NewMembers(jsonwalk.PlaceIn(places)), takesAll: m.TakesAll, changes: m.Changes}
	texts, cells := &table.Texts{}, make([][]byte, len(m.Picks))
	var spellings []datumops.PlainJSON
	for i, p := range m.Picks {
		shape := p.Shape.Required()
		isGuessedNumber := p.Inferred && datumops.IsNumber(shape)
		inStrings := hasPlainText(shape, &d.in.Options.Notation) && !isGuessedNumber
		texts.CellOf, spellings = append(texts.CellOf, i), append(spellings, datumops.PlainJSONOf(shape, inStrings))
		name := p.Name
		if p.Own >= 0 {
			name = d.members[p.Own]
		}
		if _, picked := places[name]; !picked {
			places[name] = len(places)
		}
		r.placeOfPick = append(r.placeOfPick, places[name])
	}
	r.members = make([][]byte, len(places))
	r.source.Notation = &d.in.Options.Notation
	if m.Changes != nil {
		r.source.Spare = func(why error) error { return m.Changes.Allow(r.column, why) }
	}
	return table.LineParser(d, func(line []byte, offset int64) error {
		if isBlank(line) {
			return nil
		}
		if err := r.reset(line, d.side); err != nil {
			return err
		}
		hasEscapes := bytes.IndexByte(line, '\\') >= 0
		for i, place := range r.placeOfPick {
			cells[i] = spellings[i].Text(r.members[place], hasEscapes)
		}
		err := rows.AddTexts(m, r, texts, cells, offset)
		_, isUnparsed := errors.AsType[*datum.ParseError](err)
		if r.source.KeepsDigits && (isUnparsed || errors.Is(err, datumops.ErrNoField)) { // the column that failed is inferred
			return fmt.Errorf("%w, %w", err, causes.ErrInferred)
		}
		return err
	})
}

type objectRow struct {
	walker      *jsonwalk.Members
	placeOfPick []int
	members     [][]byte
	takesAll    bool
	changes     *table.Changes
	column      string // the current one
	// dropped counts the row's members that changes has let pass, and counted those of an earlier try.
	dropped, counted int
	source           datumops.JSONSource
}

func (r *objectRow) reset(line []byte, side string) error {
	if side == "value" {
		clear(r.members)
		if r.walker.WalkLoneValue(line, r.takeWanted) {
			return nil
		}
	}
	clear(r.members)
	r.dropped, r.counted = 0, 0
	err := onSide(line, side, r.takeObject)
	if err == nil || errors.Is(err, causes.ErrLateMember) {
		return err
	}
	quoted := jsonwalk.QuoteNonFinite(line)
	if quoted == nil {
		return err
	}
	r.counted = r.dropped
	return onSide(quoted, side, r.takeObject)
}

// takeWanted is take that counts nothing, and so can be given up at any point.
func (r *objectRow) takeWanted(place int, _, value []byte) error {
	switch {
	case place >= 0:
		r.members[place] = value
	case r.takesAll:
		return causes.ErrLateMember
	}
	return nil
}

func (r *objectRow) takeObject(object []byte) error { return r.walker.Walk(object, r.take) }

func (r *objectRow) take(place int, name, value []byte) error {
	switch {
	case place >= 0:
		r.members[place] = value
	case r.counted > 0:
		r.counted--
	case r.takesAll:
		r.dropped++
		return r.changes.Allow(string(name), fmt.Errorf("the first %d objects have no member %.60q, so it %w", sampledObjects, name, causes.ErrLateMember))
	}
	return nil
}

func (r *objectRow) Cell(i int, p *table.Pick) (datum.Source, error) {
	member := r.members[r.placeOfPick[i]]
	if member == nil || member[0] == 'n' {
		return nil, nil
	}
	r.source.Exact, r.source.KeepsDigits = true, p.Inferred
	r.column = p.Name
	r.source.Reset(member)
	return &r.source, nil
}
