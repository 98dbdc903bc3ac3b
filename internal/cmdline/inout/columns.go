package inout

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/seqtool/seqtool/internal/cmdline/console"
	"github.com/seqtool/seqtool/internal/lazyregexp"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/writable/datum"
)

func (f *Input) bindColumns(set *pflag.FlagSet) {
	set.StringArrayVar(&f.columnLists, "columns", nil, "pick, order, rename and convert columns: a `LIST` of NAME[:TYPE][=SOURCE], or @FILE")
	set.Func("date-format", "the `PATTERN` of dates in text, in Java's letters, such as MM/dd/yyyy", func(letters string) (err error) {
		f.Notation.Dates, err = datum.NewDatePattern(letters)
		return err
	})
	set.BoolFunc("decimal-comma", "numbers in text look like 1.234,5; with =false, like 1,234.5", func(value string) error {
		isComma, err := strconv.ParseBool(value)
		f.Notation.Mark = datum.PointMark
		if isComma {
			f.Notation.Mark = datum.CommaMark
		}
		return err
	})
}

// parseColumns needs the catalogue.
func (f *Input) parseColumns() error {
	f.Columns = nil
	for _, argument := range f.columnLists {
		list, err := f.expand(argument)
		if err != nil {
			return console.Usagef("--columns: %w", err)
		}
		items := splitOutside(list, ",\n")
		for i, item := range items {
			if len(items) > 1 && (i == len(items)-1 || strings.Contains(list, "\n")) && strings.TrimSpace(item) == "" {
				continue
			}
			column, err := f.parseColumn(item)
			if err != nil {
				return console.Usagef("--columns: in %.80q, %w", strings.TrimSpace(item), err)
			}
			f.Columns = append(f.Columns, column)
		}
	}
	if len(f.columnLists) > 0 && len(f.Columns) == 0 {
		return console.Usagef("--columns names no column")
	}
	return nil
}

func (f *Input) parseColumn(item string) (column records.Selected, err error) {
	target, source, hasSource := cutOutside(item, "=")
	name, spec, hasType := cutOutside(target, ":")
	path, err := parsePath(name)
	if err != nil {
		return column, err
	}
	column.Name, column.Source = strings.Join(path, "."), path
	if hasSource {
		column.Source, err = parsePath(source)
	}
	if hasType && err == nil {
		column.Type, err = f.Catalog.ParseType(spec)
	}
	if column.Type != nil && (column.Type.IsOpaque() || column.Type.IsNull() || !column.Type.Traits().CanEncode) {
		err = fmt.Errorf("%s is no type that a column can be converted to, such as long, text or date", column.Type)
	}
	return column, err
}

// parsePath reads names between points. As in a layout, one in double quotes may hold anything.
func parsePath(text string) (names []string, err error) {
	for _, name := range splitOutside(text, ".") {
		name = strings.TrimSpace(name)
		if strings.HasPrefix(name, `"`) {
			name, err = strconv.Unquote(name)
		} else if strings.ContainsAny(name, `:=",`) {
			err = strconv.ErrSyntax
		}
		if err != nil || name == "" {
			return nil, errors.New(`a name is missing, or needs double quotes around it; an item is NAME[:TYPE][=SOURCE]`)
		}
		names = append(names, name)
	}
	return names, nil
}

// token matches a name in quotes, or else one character.
var token = lazyregexp.New(`(?s)"(\\.|[^"\\])*"|.`)

// cutOutside cuts a text at the first of some signs that stands outside quotes and brackets.
func cutOutside(text, signs string) (before, after string, found bool) {
	depth := 0
	for at := 0; at < len(text); {
		next := token().FindString(text[at:])
		switch {
		case len(next) > 1:
		case strings.ContainsAny(next, "([{"):
			depth++
		case strings.ContainsAny(next, ")]}"):
			depth--
		case depth <= 0 && strings.Contains(signs, next):
			return text[:at], text[at+1:], true
		}
		at += len(next)
	}
	return text, "", false
}

func splitOutside(text, signs string) (parts []string) {
	for more := true; more; {
		var part string
		part, text, more = cutOutside(text, signs)
		parts = append(parts, part)
	}
	return parts
}
