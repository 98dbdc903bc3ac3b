package inout

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/writable"
)

func TestControlCharactersDoNotReachATerminal(t *testing.T) {
	const escape, csi = "\x1b", "\u009b"
	for _, format := range []records.OutputFormat{records.Text, &records.ListingFormat{}, records.JSONL, records.CSV} {
		var shown strings.Builder
		o := records.WriteOptions{Format: forTerminal(format, records.Schema{})}
		w, err := records.NewWriter(&shown, writable.TextType, writable.TextType, o)
		require.NoError(t, err)
		require.NoError(t, w.Write([]byte("\x01k"), []byte("\x06red"+escape+csi)))
		require.NoError(t, w.Close())
		assert.Contains(t, shown.String(), "red")
		assert.NotContains(t, shown.String(), escape)
		assert.NotContains(t, shown.String(), csi)
	}
}
