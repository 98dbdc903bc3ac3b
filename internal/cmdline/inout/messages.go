package inout

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/seqtool/seqtool/internal/cmdline/console"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/records/avro"
	"github.com/seqtool/seqtool/writable"
)

func (f *Input) bindSchemas(set *pflag.FlagSet) {
	set.StringVar(&f.schema, "schema", "", "the `FILE` with the Avro schema for --value avro or --key avro")
	set.StringVar(&f.keySchema, "key-schema", "", "the `FILE` with the Avro schema for --key avro, if the values have another")
}

// catalogFor returns the catalogue in which "avro" has the schema of the "key" or the "value".
func (f *Input) catalogFor(side string) (*writable.Catalog, error) {
	path := f.schema
	if side == "key" {
		path = cmp.Or(f.keySchema, path)
	}
	if path == "" {
		return f.Catalog, nil
	}
	schema, err := readText(f.LocalFile(path))
	if err != nil {
		return nil, console.Usagef("the Avro schema: %w", err)
	}
	if schema == "" {
		return nil, console.Usagef("the Avro schema %s is empty", path)
	}
	return avro.Catalog(f.Catalog, schema), nil
}

// applyMessages refuses a schema that nothing uses, and has the reserved fields counted.
func (f *Input) applyMessages() error {
	isAvro := func(t *writable.Type) bool {
		return t.Traits().HasMessages && strings.Contains(t.Layout(), "avro")
	}
	switch {
	case f.keySchema != "" && !isAvro(f.Key):
		return console.Usagef("--key-schema needs --key avro")
	case f.schema != "" && !isAvro(f.Value) && (!isAvro(f.Key) || f.keySchema != ""):
		return console.Usagef("--schema needs --value avro or --key avro")
	}
	if len(f.MoreTypes) > 0 {
		f.Dropped = &records.Changes{}
		console.AfterSuccess(f.sayDropped)
	}
	return nil
}

func (f *Input) sayDropped() {
	const mostShown = 50
	counts := f.Dropped.Counts()
	for i, field := range slices.Sorted(maps.Keys(counts)) {
		if i == mostShown {
			console.Say("note: and those of %s", console.Plural(int64(len(counts)-i), "other reserved field"))
			return
		}
		console.Say("note: dropped %s of the reserved %s", console.Plural(counts[field], "value"), cmp.Or(field, "fields"))
	}
}
