// Sums adds up each key's numbers from KeyValue text, with two reducers. Keys go
// to a reducer by Hadoop's hash, or with --numbers-first by a partitioner.
//
//	go run ./examples/sums examples/sums/input.txt -o by-hash
//	go run ./examples/sums examples/sums/input.txt --numbers-first -o by-kind
package main

import (
	"flag"
	"fmt"
	"strconv"

	"github.com/seqtool/seqtool/jobmain"
	"github.com/seqtool/seqtool/runner"
	"github.com/seqtool/seqtool/writable"
)

var numbersFirst = flag.Bool("numbers-first", false, "send keys that are integers to part 0, and the rest to part 1")

func byKind(key writable.Text, _ int32, _ int) int {
	if _, err := strconv.ParseInt(string(key), 10, 32); err == nil {
		return 0
	}
	return 1
}

func sum(out *runner.Out[writable.Text, int32], key writable.Text, values *runner.Values[writable.Text, int32]) error {
	total := int64(0)
	for v := range values.All() {
		total += int64(v)
	}
	if total != int64(int32(total)) {
		return fmt.Errorf("the sum %d is too large for an IntWritable", total)
	}
	out.Emit(key, int32(total))
	return nil
}

func main() {
	jobmain.MainFunc(func() (runner.Job[writable.Text, int32], error) {
		// With no Map, each line is parsed as the job's own key and value.
		job := runner.Job[writable.Text, int32]{Reduce: runner.Reduce(sum), Reducers: 2}
		if *numbersFirst {
			job.Partition = byKind
		}
		return job, nil
	})
}
