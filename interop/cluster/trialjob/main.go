// Trialjob is a job with a secondary sort that fails on request, for the cluster tests.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/seqtool/seqtool/jobmain"
	"github.com/seqtool/seqtool/runner"
)

var (
	mode = flag.String("mode", "", "die-once, fail or hang")
	note = flag.String("note", "", "any text; its bytes name a counter")
)

type reading struct{ Year, Temp int32 }

// trouble strikes in the middle of a task, after it has emitted records.
func trouble() error {
	switch {
	case *mode == "die-once" && strings.HasSuffix(os.Getenv("mapreduce_task_attempt_id"), "_000000_0"):
		os.Exit(9)
	case *mode == "fail":
		return errors.New("the thermometer is broken")
	case *mode == "hang":
		time.Sleep(10 * time.Minute)
	}
	return nil
}

func main() {
	fmt.Println("a stray print must not reach Hadoop's pipe")
	jobmain.Main(runner.Job[reading, int32]{
		SortBy: "Year,-Temp", GroupBy: "Year", Reducers: 2,
		Map: runner.Map(func(out *runner.Out[reading, int32], year, temp int32) error {
			out.Count("note", fmt.Sprintf("%x", *note), 1)
			for range 10 { // enough to pass the pipe's buffer
				out.Emit(reading{year, temp}, temp)
			}
			if year == 2069 && temp > 60 {
				return trouble()
			}
			return nil
		}),
		Reduce: runner.Reduce(func(out *runner.Out[int32, []int32], first reading, temps *runner.Values[reading, int32]) error {
			out.Emit(first.Year, slices.Collect(temps.All()))
			if first.Year > 2060 {
				return trouble()
			}
			return nil
		}),
	})
}
