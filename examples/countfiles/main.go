// Countfiles counts words, and writes each to a file named after its count:
// part-00000_1 holds the words that occur once.
//
//	go run ./examples/countfiles examples/countfiles/input.txt -o by-count
package main

import (
	"github.com/seqtool/seqtool/jobmain"
	"github.com/seqtool/seqtool/runner"
	"github.com/seqtool/seqtool/textkv"
	"github.com/seqtool/seqtool/writable"
)

func main() {
	jobmain.Main(runner.Job[writable.Text, int64]{
		Map: runner.MapLines(func(out *runner.Out[writable.Text, int64], _ int64, line writable.Text) error {
			for word := range textkv.Tokens(line) {
				out.Emit(word, 1)
			}
			return nil
		}),
		Combine: func(a, b int64) int64 { return a + b },
		Output:  runner.Output{Name: "part-{part}_{value}"},
	})
}
