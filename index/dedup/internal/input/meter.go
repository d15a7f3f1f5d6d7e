package input

import (
	"sync"

	"revenant/index"
)

// Meter returns a function that adds to the work done in a phase. Goroutines may share it.
func Meter(report func(index.Progress), phase index.Phase, total int64) func(int64) {
	var lock sync.Mutex
	var done int64
	return func(more int64) {
		lock.Lock()
		defer lock.Unlock()
		done += more
		report(index.Progress{Phase: phase, Done: done, Total: total})
	}
}
