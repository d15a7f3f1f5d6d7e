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

// These are the phases of deduplication. The comments say what their Progress counts.
const (
	Registering index.Phase = "registering" // captures of one file, entering the database
	Resolving   index.Phase = "resolving"   // captures of the database, read or changed
	Releasing   index.Phase = "releasing"   // bytes of sources
)
