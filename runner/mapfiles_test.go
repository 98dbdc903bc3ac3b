package runner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/codec"
	"github.com/seqtool/seqtool/records"
	"github.com/seqtool/seqtool/runner"
	"github.com/seqtool/seqtool/seqfile"
	"github.com/seqtool/seqtool/writable"
)

func TestMapFilesHaveTheOutputsCodec(t *testing.T) {
	write := records.WriteOptions{Format: records.Seq, Codec: codec.Bzip2}
	job := runner.Job[writable.Raw, writable.Raw]{Output: runner.Output{WriteOptions: write, MapFiles: true}}
	files := mustRun(t, job, "b\t2\na\t1\n")
	header, err := seqfile.ReadHeader(strings.NewReader(files["part-r-00000/data"]))
	require.NoError(t, err)
	assert.Equal(t, "org.apache.hadoop.io.compress.BZip2Codec", header.CodecClass)
}
