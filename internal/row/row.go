// Package row is the one tokenizer of delimited text. It cuts a line into a key
// and a value, or into cells, with or without CSV's quotes.
package row

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
)

// Whitespace is the separator that stands for any run of spaces and tabs.
const Whitespace = "whitespace"

const blanks = " \t"

// Quotes says what a double quote at the start of a field means. Package textkv describes the rules.
type Quotes uint8

// The rules for quotes.
const (
	RefuseQuotes Quotes = iota
	CSVQuotes
	NoQuotes
)

var (
	// ErrQuoted reports a line that could be read with CSV quoting or without.
	ErrQuoted = errors.New("a field is in quotes, as in CSV")
	// ErrOpenQuote reports a quoted field that has no closing quote.
	ErrOpenQuote = errors.New("a quoted field is never closed")
)

// index returns the bounds of the first separator in b. The start is -1 if there is none.
func index(b []byte, separator string) (start, end int) {
	switch {
	case len(separator) == 1:
		start = bytes.IndexByte(b, separator[0])
	case separator == Whitespace:
		start = bytes.IndexAny(b, blanks)
		return start, len(b) - len(bytes.TrimLeft(b[max(start, 0):], blanks))
	default:
		start = bytes.Index(b, []byte(separator))
	}
	return start, start + len(separator)
}

// Split appends all the cells of a line that has no quotes. It looks at eight bytes at
// a time, since most cells are too short to pay for a call of bytes.IndexByte.
func Split(cells [][]byte, line []byte, separator byte) [][]byte {
	const ones, lows = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	start, at, separators := 0, 0, ones*uint64(separator)
	for ; at+8 <= len(line); at += 8 {
		differing := binary.LittleEndian.Uint64(line[at:]) ^ separators
		// Only the bytes that do not differ keep their highest bit.
		for found := ^(differing&lows + lows | differing | lows); found != 0; found &= found - 1 {
			end := at + bits.TrailingZeros64(found)/8
			cells, start = append(cells, line[start:end]), end+1
		}
	}
	for ; at < len(line); at++ {
		if line[at] == separator {
			cells, start = append(cells, line[start:at]), at+1
		}
	}
	return append(cells, line[start:])
}

// Holds reports whether a text holds a separator.
func Holds(text []byte, separator string) bool {
	start, _ := index(text, separator)
	return start >= 0
}

func quoted(field []byte) bool { return len(field) > 0 && field[0] == '"' }

// closingQuote returns the offset just past the quote that closes b's first, or -1.
func closingQuote(b []byte) int {
	for end := 0; ; {
		i := bytes.IndexByte(b[end+1:], '"')
		if i < 0 {
			return -1
		}
		end += i + 2
		if !quoted(b[end:]) {
			return end
		}
	}
}

func appendUnquoted(dst, field []byte) []byte {
	if dst == nil {
		dst = []byte{} // nil would mean that there is no value
	}
	dst = slices.Grow(dst, len(field))
	for i := 1; i < len(field)-1; i++ {
		dst = append(dst, field[i])
		if field[i] == '"' {
			i++
		}
	}
	return dst
}

// AppendQuoted appends a field in CSV's quotes.
func AppendQuoted(dst, field []byte) []byte {
	dst = append(slices.Grow(dst, len(field)+bytes.Count(field, []byte(`"`))+2), '"')
	for _, b := range field {
		dst = append(dst, b)
		if b == '"' {
			dst = append(dst, b)
		}
	}
	return append(dst, '"')
}

// Cells hands out the fields of one line.
type Cells struct {
	Separator string
	// KeepQuotes takes quotes for ordinary bytes.
	KeepQuotes bool

	rest     []byte
	done     bool
	unquoted []byte
}

// Reset starts on a line.
func (c *Cells) Reset(line []byte) {
	if c.Separator == Whitespace {
		line = bytes.Trim(line, blanks)
	}
	c.rest, c.done = line, false
}

// More reports whether a cell is left.
func (c *Cells) More() bool { return !c.done }

// Next returns a cell, which lasts until the next call if a quote in it was doubled, and otherwise is
// a view of the line. One that goes on after its closing quote keeps its quotes, unless they span lines.
func (c *Cells) Next() (cell []byte, wasQuoted bool, _ error) {
	text, quotesEnd := c.rest, 0
	if quoted(text) && !c.KeepQuotes {
		quotesEnd = closingQuote(text)
		if quotesEnd < 0 {
			return text, false, ErrOpenQuote
		}
	}
	start, end := index(text[quotesEnd:], c.Separator)
	c.done = start < 0
	if !c.done {
		c.rest = text[quotesEnd+end:]
		text = text[:quotesEnd+start]
	}
	if quotesEnd > 0 && quotesEnd < len(text) && spansLines(text[:quotesEnd]) {
		return text, false, ErrOpenQuote
	}
	if quotesEnd == 0 || quotesEnd < len(text) {
		return text, false, nil
	}
	if inside := text[1 : len(text)-1]; bytes.IndexByte(inside, '"') < 0 {
		return inside, true, nil
	}
	c.unquoted = appendUnquoted(c.unquoted[:0], text)
	return c.unquoted, true, nil
}

// spansLines is for quotes that end in the middle of a cell. If it is true, the second one opens a cell of a later row.
func spansLines(quotes []byte) bool { return bytes.ContainsAny(quotes, "\r\n") }
