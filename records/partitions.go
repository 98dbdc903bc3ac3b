package records

import (
	"slices"
	"strings"

	"github.com/seqtool/seqtool/internal/store"
	"github.com/seqtool/seqtool/internal/table"
	"github.com/seqtool/seqtool/writable"
)

// Partitions turns the directories named name=value on a file's path into its last columns.
type Partitions struct {
	// Below holds the paths or globs that led to the files. The directories below them become text.
	Below []string
	// Declared holds columns that are looked for on the whole path. A file that lacks one does not get it.
	// Those of one of Hive's tables come from hive.Table.Partitions.
	Declared []table.Column
	// Last adds them to the records that the other options have made, so that none of those can name one.
	Last bool
	// OnlyFields adds none, but for those that [ReadOptions.Value] has as fields and a table's file lacks.
	OnlyFields bool
}

// Of returns those of a file. A nil Partitions gives none.
func (p *Partitions) Of(path string) []table.Partition {
	if p == nil || p.OnlyFields {
		return nil
	}
	return p.on(path)
}

// fieldsOf returns those that OnlyFields adds to the columns of a file.
func (p *Partitions) fieldsOf(path string, own *table.Heading, value *writable.Type) []table.Partition {
	if value == nil || own.Declared != nil || !strings.Contains(path, "=") {
		return nil
	}
	return slices.DeleteFunc(p.on(path), func(partition table.Partition) bool {
		isOwn := func(c table.Column) bool { return table.Fold(c.Name) == table.Fold(partition.Name) }
		return !hasField(value.Shape(), partition.Name) || slices.ContainsFunc(own.Columns, isOwn)
	})
}

func (p *Partitions) on(path string) (all []table.Partition) {
	isNamed := func(name string) func(table.Partition) bool {
		return func(other table.Partition) bool { return strings.EqualFold(other.Name, name) }
	}
	var whole []table.Partition
	if len(p.Declared) > 0 {
		whole = table.PartitionsOn(store.Absolute(path))
		slices.Reverse(whole)
	}
	for _, column := range p.Declared {
		if i := slices.IndexFunc(whole, isNamed(column.Name)); i >= 0 {
			all = append(all, table.Partition{Column: column, Value: whole[i].Value})
		}
	}
	declared := len(all)
	for _, dir := range table.PartitionsOn(store.Below(p.Below, path)) {
		if !slices.ContainsFunc(all[:declared], isNamed(dir.Name)) {
			all = append(all, dir)
		}
	}
	return all
}
