package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	defaultGCPercent = 100
	// hostedGCPercent is the garbage collector's setting on a server for others. A crowd fills every cache,
	// and the collector would otherwise double them.
	hostedGCPercent = 50
	// leastGarbage is how much a server may allocate between two collections, however small its heap is. One
	// that only replays keeps a few megabytes, and would otherwise collect after every few hundred requests.
	leastGarbage = 32 << 20
	// smallestHeap is the size that the runtime takes any smaller heap to have.
	smallestHeap = 4 << 20
)

// gcPercentFor returns the usual setting, or a higher one if that allows less than leastGarbage.
func gcPercentFor(liveHeap uint64, usual int) int {
	return max(usual, int(100*leastGarbage/max(liveHeap, smallestHeap)))
}

// A collectorPacer fits the garbage collector's setting to the heap after each collection.
type collectorPacer struct {
	usual int

	lock    sync.Mutex
	current int
	stopped bool
}

// paceCollector sets the garbage collector for a server until stop is called, unless GOGC gives a setting.
func paceCollector(isHosted bool) (stop func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	p := &collectorPacer{usual: defaultGCPercent}
	if isHosted {
		p.usual = hostedGCPercent
	}
	before := debug.SetGCPercent(p.usual)
	p.adjust()
	return func() {
		p.lock.Lock()
		defer p.lock.Unlock()
		p.stopped = true
		debug.SetGCPercent(before)
	}
}

func (p *collectorPacer) adjust() {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.stopped {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	if percent := gcPercentFor(live[0].Value.Uint64(), p.usual); percent != p.current {
		debug.SetGCPercent(percent)
		p.current = percent
	}
	// Nothing refers to this object, so the next collection frees it and calls adjust again. It holds a
	// pointer, since the runtime may pack a tiny object that has none together with others that live on.
	runtime.AddCleanup(new(*byte), (*collectorPacer).adjust, p)
}
