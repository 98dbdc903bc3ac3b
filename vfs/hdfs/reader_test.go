package hdfs

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A choppedFile ends each range early, with no error.
type choppedFile struct {
	content string
	listed  int64
}

func (f choppedFile) size() int64 { return f.listed }

func (f choppedFile) from(offset int64) (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(strings.NewReader(f.content), offset, 3)), nil
}

func TestAnEarlyEndIsNotTheEndOfTheFile(t *testing.T) {
	const content = "0123456789"
	got, err := io.ReadAll(&reader{ctx: t.Context(), file: choppedFile{content, 10}})
	require.NoError(t, err)
	assert.Equal(t, content, string(got))

	_, err = io.ReadAll(&reader{ctx: t.Context(), file: choppedFile{content, 11}})
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
}
