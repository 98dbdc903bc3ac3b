package migrate

import (
	"path"
	"slices"
	"strings"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/records"
)

// A naming gives outputs their names.
type naming struct {
	// extension ends each output's name, and dropped has the extensions of formats, which an input's name loses.
	extension string
	dropped   []string
}

func namingOf(o Options) naming {
	traits := o.Write.Traits()
	n := naming{extension: o.Write.Ext(), dropped: slices.Clone(traits.Extensions)}
	if !traits.NeedsExtension && len(traits.Extensions) > 0 {
		n.extension = traits.Extensions[0] + n.extension
	}
	for _, format := range append(slices.Clip(o.Formats), records.Seq, records.Text, records.JSONL, records.CSV) {
		n.dropped = append(n.dropped, format.Traits().Extensions...)
	}
	return n
}

// rename puts the output's extensions in the place of those that an input has for its format and codec.
func (n *naming) rename(name string) string {
	if codec.ForFile(name) != nil {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	if slices.Contains(n.dropped, strings.ToLower(path.Ext(name))) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return name + n.extension
}
