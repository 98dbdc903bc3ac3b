// Package hivesql spells the statements that let Hive read a table's files.
package hivesql

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/writable/datum"
)

const (
	// EscapeByte is so rare in text that most files are the same as without an escape.
	EscapeByte = 0x1b
	// MaxLevel is the last separator. Unless a table asks for more, they are the bytes from 1 to this.
	MaxLevel = 8
)

// ForRows returns the CREATE TABLE for the delimited rows of a table, in directories with some partitions.
// It names the SerDe, since Spark allows ROW FORMAT DELIMITED only for text.
func ForRows(name string, t *table.Table, partitions ...table.Column) (string, error) {
	head, err := spellTable(name, t, partitions, 1)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("CREATE TABLE %sROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'\n"+
		"WITH SERDEPROPERTIES ('escape.delim'='\\%03o')\nSTORED AS SEQUENCEFILE;", head, EscapeByte), nil
}

// ForParquet returns the CREATE EXTERNAL TABLE for a table's Parquet files. Their location is a URL as Hadoop takes it, without percent escapes.
func ForParquet(name, location string, t *table.Table, partitions ...table.Column) (string, error) {
	const noSeparators = math.MinInt
	head, err := spellTable(name, t, partitions, noSeparators)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("CREATE EXTERNAL TABLE %sSTORED AS PARQUET\nLOCATION %s;", head, quoteString(location)), nil
}

// spellTable returns the lines of a name, columns and partitions. It takes a level as spellType does.
func spellTable(name string, t *table.Table, partitions []table.Column, level int) (string, error) {
	fields := slices.Clone(t.Fields)
	for _, p := range partitions {
		fields = append(fields, datum.Field{Name: p.Name, Shape: p.Shape})
	}
	columns, err := spellFields(fields, " ", level)
	if err != nil {
		return "", err
	}
	own := len(t.Fields)
	lines := fmt.Sprintf("%s (\n  %s)\n", quote(name), strings.Join(columns[:own], ",\n  "))
	if len(partitions) > 0 {
		lines += fmt.Sprintf("PARTITIONED BY (%s)\n", strings.Join(columns[own:], ", "))
	}
	return lines, nil
}

// quoteString also escapes what Hive's clients act on inside quotes: a semicolon, and the start of a ${variable}.
func quoteString(text string) string {
	quoted := []byte{'\''}
	for _, r := range text {
		switch {
		case r == '\'' || r == '\\':
			quoted = append(quoted, '\\', byte(r))
		case r == ';' || r == '$' || !unicode.IsPrint(r) && r <= math.MaxUint16:
			quoted = fmt.Appendf(quoted, `\u%04x`, r)
		default:
			quoted = utf8.AppendRune(quoted, r)
		}
	}
	return string(quoted) + "'"
}

func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func spellFields(fields []datum.Field, joint string, level int) (spelled []string, _ error) {
	seen := map[string]bool{}
	for _, f := range fields {
		typ, err := spellType(f.Shape.Required(), level)
		switch {
		case seen[strings.ToLower(f.Name)]:
			err = errors.New("another column or a partition has that name, since Hive ignores letter case")
		case strings.ContainsFunc(f.Name, unicode.IsControl) || strings.Contains(f.Name, "${"):
			err = errors.New("Hive would not take that name as it is") //nolint:staticcheck // a name
		}
		if err != nil {
			return nil, fmt.Errorf("column %.60q: %w", f.Name, err)
		}
		spelled, seen[strings.ToLower(f.Name)] = append(spelled, quote(f.Name)+joint+typ), true
	}
	return spelled, nil
}

// spellType takes the level of the separator that the value's parts would have.
func spellType(s *datum.Shape, level int) (string, error) {
	if s.IsScalar() || !datumops.IsFixed(s) {
		return spellScalar(s)
	}
	if s.Kind == datum.Map {
		level++
	}
	if level >= MaxLevel {
		return "", fmt.Errorf("it is nested deeper than Hive's %d separators allow", MaxLevel)
	}
	if s.Kind == datum.Record {
		fields, err := spellFields(s.Fields, ":", level+1)
		return "STRUCT<" + strings.Join(fields, ",") + ">", err
	}
	elem, err := spellType(s.Elem.Required(), level+1)
	if s.Kind == datum.List || err != nil {
		return "ARRAY<" + elem + ">", err
	}
	if key := s.Key.Required(); !key.IsScalar() && datumops.IsFixed(key) {
		return "", errors.New("the keys of a map must be plain values")
	}
	key, err := spellScalar(s.Key.Required())
	return "MAP<" + key + "," + elem + ">", err
}

func spellScalar(s *datum.Shape) (string, error) {
	const maxPrecision = 38
	bits := s.Bits
	if s.Unsigned {
		bits *= 2
	}
	switch {
	case s.Kind == datum.Int:
		return map[int]string{8: "TINYINT", 16: "SMALLINT", 32: "INT", 64: "BIGINT", 128: "DECIMAL(20,0)"}[bits], nil
	case s.Kind == datum.Float:
		return map[int]string{32: "FLOAT", 64: "DOUBLE"}[bits], nil
	case s.Kind == datum.Bool:
		return "BOOLEAN", nil
	case s.Kind == datum.Bytes && s.Style != datum.UUID:
		return "BINARY", nil
	case s.Precision > maxPrecision:
		return "", fmt.Errorf("a decimal in Hive has at most %d digits", maxPrecision)
	case s.Kind == datum.Timestamp:
		return "TIMESTAMP", nil
	case s.Kind == datum.Decimal || s.Kind == datum.Date:
		return strings.ToUpper(s.Name), nil
	}
	return "STRING", nil
}
