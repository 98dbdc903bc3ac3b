package writable_test

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/datumops"
	"github.com/seqtool/seqtool/writable"
)

func TestAKnownValueThatWouldBeWrittenOtherwiseIsCarried(t *testing.T) {
	for _, c := range []struct{ layout, usual, other string }{
		{"vint", "\x8f\x80", "\x8f\x7f"},
		{"vlong", "\x8e\x01\x00", "\x8e\x00\xff"},
		{"vlong", "\x87\x70", "\x87\x6f"},
		{"uvarint", "\x80\x01", "\x81\x00"},
		{"svarlong", "\x80\x01", "\x80\x00"},
		{"bool", "\x01", "\x02"},
		{"decimal", "\x00\x01\x07", "\x00\x02\x00\x07"},
		{"float", "\x7f\xc0\x00\x00", "\x7f\xc0\x00\x01"},
		{"double", "\x7f\xf8\x00\x00\x00\x00\x00\x00", "\xff\xf8\x00\x00\x00\x00\x00\x00"},
	} {
		layout, err := writable.ParseType("{first:byte,second:" + c.layout + "}")
		require.NoError(t, err)
		known, usual, other := writable.Known("X", layout, nil), []byte("\x07"+c.usual), []byte("\x07"+c.other)
		assert.NoError(t, known.With(datumops.Settings{NeverCarry: true}).Check(usual), "%q", usual)
		assert.Error(t, known.With(datumops.Settings{NeverCarry: true}).Check(other), "%q", other)

		json, err := known.AppendJSON([]byte("kept "), other)
		require.NoError(t, err)
		assert.Equal(t, `kept {"base64":"`+base64.StdEncoding.EncodeToString(other)+`"}`, string(json))
	}
}
