package textlines_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/internal/textlines"
)

func TestASplitKnowsItsLineNumbers(t *testing.T) {
	for _, text := range []string{"1\r\n2\n3\r4\n5", "\ufeff1\n2\n3\n4\n"} {
		for start := range int64(len(text)) {
			r, err := textlines.NewSplitReader(strings.NewReader(text), start, 100, textlines.Config{})
			require.NoError(t, err)
			if r.Next() {
				line := string(r.Line())
				require.EqualError(t, r.Locate(io.ErrNoProgress), "line "+line+": "+io.ErrNoProgress.Error())
			}
		}
	}
}
