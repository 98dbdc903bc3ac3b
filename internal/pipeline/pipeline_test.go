package pipeline

import (
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestJobsComeBackInOrder(t *testing.T) {
	for _, workers := range []int{1, 3} {
		var running, over atomic.Int32
		q := New(workers, func(n *int) {
			if running.Add(1) > int32(workers) {
				over.Add(1)
			}
			for range *n % 7 * 20 {
				runtime.Gosched()
			}
			*n *= 2
			running.Add(-1)
		})
		for submitted, taken := 0, 0; taken < 200; taken++ {
			for ; submitted < 200 && !q.Full(); submitted++ {
				*q.Next() = submitted
				q.Submit()
			}
			assert.Equal(t, 2*taken, *q.Take())
		}
		assert.Zero(t, over.Load(), "more jobs ran at once than there are workers")
	}
}
