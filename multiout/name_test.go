package multiout_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/seqtool/seqtool/multiout"
)

func TestOnlyNamesThatWindowsRefusesAreEscaped(t *testing.T) {
	for name, want := range map[string]string{
		"con": "%63on", "PRN.txt": "%50RN.txt", "aux .a": "%61ux .a", "nul": "%6Eul", "com1": "%63om1", "LPT9": "%4CPT9",
		"cone": "cone", "com10": "com10", "lpt": "lpt", "a.nul": "a.nul",
		`\:*?"<>|`: "%5C%3A%2A%3F%22%3C%3E%7C", "a. ": "a.%20", "a .": "a %2E",
	} {
		assert.Equal(t, want, multiout.Escape([]byte(name)))
	}
}
