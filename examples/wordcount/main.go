// Wordcount counts the words of text lines, with a combiner.
//
//	go run ./examples/wordcount examples/wordcount/input.txt -o counts
package main

import (
	"github.com/seqtool/seqtool/jobmain"
	"github.com/seqtool/seqtool/runner"
	"github.com/seqtool/seqtool/textkv"
	"github.com/seqtool/seqtool/writable"
)

func words(out *runner.Out[writable.Text, int64], _ int64, line writable.Text) error {
	for word := range textkv.Tokens(line) {
		out.Emit(word, 1)
	}
	return nil
}

func main() {
	jobmain.Main(runner.Job[writable.Text, int64]{
		Map:     runner.MapLines(words),
		Combine: func(a, b int64) int64 { return a + b },
	})
}
