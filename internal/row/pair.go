package row

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
)

// A Splitter cuts lines into keys and values.
type Splitter struct {
	separator  string
	quotes     Quotes
	likelyCSV  bool
	joined     []byte
	key, value []byte // unquoted
	rest       []byte // the value with any quotes still on
}

// NewSplitter cuts at a separator, by default a tab.
func NewSplitter(separator string, quotes Quotes) *Splitter {
	likelyCSV := separator == "," || separator == ";" || separator == "|"
	return &Splitter{separator: cmp.Or(separator, "\t"), quotes: quotes, likelyCSV: likelyCSV}
}

// Rest returns what follows the separator in the latest line, with any quotes still on.
func (s *Splitter) Rest() []byte { return s.rest }

// Blank reports whether a line is no record: it holds only blanks or, like an
// empty row of a spreadsheet, commas or semicolons that are the separator.
func (s *Splitter) Blank(line []byte) bool {
	for _, b := range line {
		if b != ' ' && b != '\t' && (!s.likelyCSV || b != s.separator[0]) {
			return false
		}
	}
	return true
}

// Split cuts a line at its first separator. Without one the line is the key,
// and the value is nil. The results last until the next call.
func (s *Splitter) Split(line []byte) (key, value []byte, err error) {
	if s.separator == Whitespace {
		line = bytes.Trim(line, blanks)
	}
	key = line
	if start, end := index(line, s.separator); start >= 0 {
		key, value = line[:start:start], line[end:]
	}
	s.rest = value
	if s.quotes == RefuseQuotes && (value == nil && isPieceOfQuotedField(line) || s.likelyCSV && s.endsOpen(line, false)) {
		return nil, nil, ErrQuoted
	}
	if s.quotes == NoQuotes || !quoted(line) && !quoted(value) {
		return key, value, nil
	}
	if s.quotes == CSVQuotes {
		return s.splitCSV(line)
	}
	if end := s.fieldEnd(line); s.likelyCSV || quoted(line) && end > len(key) {
		return nil, nil, ErrQuoted
	}
	return key, value, nil
}

// isPieceOfQuotedField recognises the first or last line of a field that holds a line break.
func isPieceOfQuotedField(line []byte) bool {
	return (quoted(line) || bytes.HasSuffix(line, []byte(`"`))) && bytes.Count(line, []byte(`"`))%2 == 1
}

// fieldEnd returns the length of the well-formed quoted field that b starts with, or -1.
func (s *Splitter) fieldEnd(b []byte) int {
	if !quoted(b) {
		return -1
	}
	end := closingQuote(b)
	if end < 0 || end == len(b) {
		return end
	}
	if start, _ := index(b[end:], s.separator); start != 0 {
		return -1
	}
	return end
}

// splitCSV unquotes the key, and the value if that is one field.
func (s *Splitter) splitCSV(line []byte) (key, value []byte, err error) {
	from := 0
	if quoted(line) {
		from = s.fieldEnd(line)
		if from < 0 {
			return nil, nil, errors.New("the key's quotes do not end at a separator")
		}
	}
	key = line
	if start, end := index(line[from:], s.separator); start >= 0 {
		key, value = line[:from+start], line[from+end:]
	}
	s.rest = value
	if quoted(key) {
		s.key = appendUnquoted(s.key[:0], key)
		key = s.key
	}
	if !quoted(value) {
		return key, value, nil
	}
	switch end := closingQuote(value); {
	case end == len(value):
		s.value = appendUnquoted(s.value[:0], value)
		value = s.value
	case end > 0 && s.fieldEnd(value) < 0 && spansLines(value[:end]):
		return nil, nil, ErrOpenQuote
	}
	return key, value, nil
}

// endsOpen reports whether a line ends inside a quoted field.
func (s *Splitter) endsOpen(line []byte, startsOpen bool) bool {
	for open := startsOpen; ; {
		if !open && quoted(line) {
			open, line = true, line[1:]
		}
		for open {
			i := bytes.IndexByte(line, '"')
			if i < 0 {
				return true
			}
			line, open = bytes.CutPrefix(line[i+1:], []byte(`"`))
		}
		start, end := index(line, s.separator)
		if start < 0 {
			return false
		}
		line = line[end:]
	}
}

// Lines is where [Splitter.Join] gets more lines from.
type Lines interface {
	Next() bool
	Line() []byte
	Ending() []byte
}

// Join returns the current line, with the lines that an open quote takes in
// under [CSVQuotes]. The result lasts until the next call.
func (s *Splitter) Join(lines Lines, limit int, errTooLarge error) ([]byte, error) {
	if s.quotes != CSVQuotes || bytes.IndexByte(lines.Line(), '"') < 0 || !s.endsOpen(lines.Line(), false) {
		return lines.Line(), nil
	}
	s.joined = append(s.joined[:0], lines.Line()...)
	for open := true; open; open = s.endsOpen(lines.Line(), true) {
		s.joined = append(s.joined, lines.Ending()...)
		if len(s.joined) > limit {
			return nil, fmt.Errorf("a quoted field is %w", errTooLarge)
		}
		if !lines.Next() {
			return nil, ErrOpenQuote
		}
		s.joined = append(s.joined, lines.Line()...)
	}
	return s.joined, nil
}
