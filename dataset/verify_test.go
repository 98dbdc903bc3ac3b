package dataset_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/dataset"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/vfs/vfstest"
	"github.com/seqtool/seqtool/writable"
)

func TestVerifyNamesTheDamageThatAFormHides(t *testing.T) {
	seq := func(compression seqfile.Compression, c *codec.Codec) records.WriteOptions {
		return records.WriteOptions{Format: &records.SeqFormat{Options: seqfile.WriterOptions{Compression: compression, Codec: c}}}
	}
	for want, o := range map[string]records.WriteOptions{
		"no compression.*between records":          seq(seqfile.None, nil),
		"in a key or the header.*between records":  seq(seqfile.Record, codec.Zlib),
		"header's class names.*between blocks":     seq(seqfile.Block, codec.Zlib),
		"snappy needs no checksum.*between blocks": seq(seqfile.Block, codec.Snappy),
		"no compression.*anywhere in plain text":   {},
		"^a cut exactly between compressed stream": {Codec: codec.Gzip},
	} {
		var file bytes.Buffer
		w, err := records.NewWriter(&file, writable.TextType, writable.TextType, o)
		require.NoError(t, err)
		require.NoError(t, w.Write([]byte("\x01k"), []byte("\x01v")))
		require.NoError(t, w.Close())
		var store vfstest.Memory
		store.Put("f"+o.Ext(), file.Bytes())

		verdict := dataset.Verify(t.Context(), &store, "f"+o.Ext(), records.ReadOptions{})
		require.NoError(t, verdict.Err)
		assert.Regexp(t, want, strings.Join(verdict.Undetectable, "; "))
	}
}
