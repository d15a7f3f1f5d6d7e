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
	// leastGCPercent bounds the setting of a large heap that has few pointers.
	leastGCPercent = 10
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

// hostedGCPercentFor applies hostedGCPercent only to the part of a heap that must be scanned for pointers, since
// the rest costs a collection next to nothing. Without cgo, the rest is mostly Pebble's cache and memtables.
func hostedGCPercentFor(liveHeap, scanned uint64) int {
	return max(leastGCPercent, int(hostedGCPercent*min(scanned, liveHeap)/max(liveHeap, 1)))
}

// A collectorPacer fits the garbage collector's setting to the heap after each collection.
type collectorPacer struct {
	isHosted bool

	lock    sync.Mutex
	current int
	stopped bool
}

// paceCollector sets the garbage collector for a server until stop is called, unless GOGC gives a setting.
func paceCollector(isHosted bool) (stop func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	p := &collectorPacer{isHosted: isHosted}
	before := debug.SetGCPercent(defaultGCPercent)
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
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(heap)
	live := heap[0].Value.Uint64()
	usual := defaultGCPercent
	if p.isHosted {
		usual = hostedGCPercentFor(live, heap[1].Value.Uint64())
	}
	if percent := gcPercentFor(live, usual); percent != p.current {
		debug.SetGCPercent(percent)
		p.current = percent
	}
	// Nothing refers to this object, so the next collection frees it and calls adjust again. It holds a
	// pointer, since the runtime may pack a tiny object that has none together with others that live on.
	runtime.AddCleanup(new(*byte), (*collectorPacer).adjust, p)
}
