//go:build interop

package interop

import (
	"log"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/interop/internal/hadoop"
)

var harness *hadoop.Harness

func TestMain(m *testing.M) {
	classPath, err := hadoop.Build(".")
	if err != nil {
		log.Fatal(err)
	}
	temp, err := os.MkdirTemp("", "seqtool-interop")
	if err == nil {
		harness, err = hadoop.Start(classPath, temp)
	}
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(temp)
	defer harness.Close()
	m.Run()
}

func call(t *testing.T, words ...any) string {
	t.Helper()
	answer, err := harness.Call(words...)
	require.NoError(t, err)
	return answer
}
