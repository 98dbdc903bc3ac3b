// Maxtemp finds each year's highest temperature in a SequenceFile, with the
// years in order across all parts. There are three ways to get that order.
//
//	go run ./examples/maxtemp examples/maxtemp/input.seq --order one -o highs-one
//	go run ./examples/maxtemp examples/maxtemp/input.seq --order hand -o highs-hand
//	go run ./examples/maxtemp examples/maxtemp/input.seq --order sample -o highs-sample
package main

import (
	"flag"
	"fmt"

	"github.com/seqtool/seqtool/jobmain"
	"github.com/seqtool/seqtool/partfile"
	"github.com/seqtool/seqtool/runner"
)

var order = flag.String("order", "sample", "the `WAY` to a total order: one, hand or sample")

func byHand(year, _ int32, _ int) int {
	switch {
	case year < 2003:
		return 0
	case year < 2036:
		return 1
	}
	return 2
}

func main() {
	jobmain.MainFunc(func() (runner.Job[int32, int32], error) {
		job := runner.Job[int32, int32]{Combine: func(a, b int32) int32 { return max(a, b) }}
		switch *order {
		case "one":
			job.Reducers = 1
		case "hand":
			job.Reducers, job.Partition = 3, byHand
		case "sample":
			job.Reducers = 3
			job.TotalOrder = &runner.TotalOrder{Sampler: partfile.Sampler{Freq: 0.5, Samples: 3000, MaxSplits: 3}, Save: "par.lst"}
		default:
			return job, fmt.Errorf("--order is one, hand or sample, not %q", *order)
		}
		return job, nil
	})
}
