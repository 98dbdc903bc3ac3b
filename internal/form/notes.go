package form

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/seqtool/seqtool/internal/console"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/records/hive"
	"github.com/seqtool/seqtool/writable"
)

// A notedHive notes the types that are written, which for a job only its runner knows.
type notedHive struct {
	hive.Output
	types *atomic.Pointer[[2]*writable.Type]
}

func (f *notedHive) Create(dst io.Writer, key, value *writable.Type, o records.WriteOptions) (records.Encoder, error) {
	f.types.Store(&[2]*writable.Type{key, value})
	return f.Output.Create(dst, key, value, o)
}

// SayAfter says what a user must hear about a table that was written, unless the command
// has failed with err, which it returns. dir holds the table's files.
func (f *Form) SayAfter(err error, dir string) error {
	if err != nil {
		return err
	}
	if count := f.guarded.Load(); count > 0 {
		console.Say("%s that a spreadsheet would run got an apostrophe in front; --formulas keep turns that off", console.Plural(count, "cell"))
	}
	if count := f.filled.Load(); count > 0 {
		console.Say(`%s with only nulls got "" in the first cell, because readers of CSV skip empty rows`, console.Plural(count, "row"))
	}
	if types := f.hiveTypes.Load(); types != nil {
		statement, err := hive.Statement(tableName(dir), types[0], types[1], f.Folders...)
		if err != nil {
			return fmt.Errorf("the files are written, but no table can describe them: %w", err)
		}
		console.Say("%s", statement)
	}
	return nil
}

var notInName = regexp.MustCompile(`\W+`)

// tableName returns the last name of a directory that is no partition, in the characters that Hive allows.
func tableName(dir string) string {
	for _, name := range slices.Backward(strings.Split(filepath.ToSlash(dir), "/")) {
		if plain := strings.Trim(notInName.ReplaceAllString(name, "_"), "_"); plain != "" && !strings.Contains(name, "=") {
			return plain
		}
	}
	return "imported"
}
