package writable_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/seqtool/seqtool/internal/fixture"
	"github.com/seqtool/seqtool/writable"
)

func TestNullInText(t *testing.T) {
	for _, c := range []struct{ layout, text, wire string }{
		{"{a:null,b:byte}", ",7", "07"},
		{"optional(byte)", "7", "01 07"},
		{"optional(byte)", " ", "00"},
		{"optional(byte)", " (null) ", "00"},
		{"nullable(byte)", "", "01"},
		{"optional(date)", "", "00"},
		{"optional(text)", "", "01 00"}, // an empty string is a value
		{"text?", "(null)", "ff"},
		{"bytes?", "(null)", "ffffffff"},
		{"short[byte]?", "(null)", "ffff"},
		{"optional({a:byte,b:byte})", "1,2", "01 01 02"},
		{"{a:optional(byte),b:optional(byte),c:byte}", ",2,3", "00 0102 03"},
		{"{a:optional(text),b:optional(text)}", `(null),"(null)"`, "00 01 06286e756c6c29"},
		{"{a:byte,b:optional({c:text}),d:byte}", `1,"x,y",2`, "01 01 03782c79 02"},
		{"{a:byte,b:optional({c:byte})}", "1,2", "01 01 02"},
	} {
		wire, err := parse(t, c.layout).AppendFromText(nil, []byte(c.text))
		assert.NoError(t, err, c)
		assert.Equal(t, fixture.Hex(t, c.wire), wire, c)
	}
}

func TestWhatCannotBeOptional(t *testing.T) {
	for layout, says := range map[string]string{
		"int?":            "a length that could be -1",
		"ubyte[int]?":     "a length that could be -1",
		"2(raw)?":         "a length that could be -1",
		"optional(null)":  "can be null already",
		"optional(json)":  "can be null already",
		"nullable(text?)": "can be null already",
	} {
		_, err := writable.ParseType(layout)
		assert.ErrorContains(t, err, says, layout)
	}
}

func TestOnlyTheMarksOfNullAndPresenceAreRead(t *testing.T) {
	for _, c := range []struct{ layout, wire, says string }{
		{"optional(byte)", "02 07", "a Boolean that is 0 or 1"},
		{"nullable(byte)", "", "a Boolean that is 0 or 1"},
		{"optional(int)", "01 07", "at byte 1"},
		{"byte(chars)?", "fe", "a length of -2"},
	} {
		assert.ErrorContains(t, parse(t, c.layout).Check(fixture.Hex(t, c.wire)), c.says, c)
	}
}
