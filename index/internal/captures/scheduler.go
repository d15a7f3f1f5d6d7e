package captures

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// quietStart is how long after opening no compaction begins, unless a caller waits for it. Pebble's Open and Close wait
// for one, which after an interrupted add can take seconds.
const quietStart = time.Second

// A compactionScheduler tells Pebble when it may compact. Compactions get half of the cores, none just
// after opening, and all while a caller waits for them. Pebble's plain options cannot give them none, and
// with those the first command after an interrupted add takes twice as long.
type compactionScheduler struct {
	cores int32
	// awake is set once the quiet start is over.
	awake     atomic.Bool
	hurried   atomic.Int32
	postponed atomic.Int32
	running   atomic.Int32

	changed, stop chan struct{}
	granter       sync.WaitGroup
}

func newCompactionScheduler(options *pebble.Options) *compactionScheduler {
	cores := min(runtime.GOMAXPROCS(0), 8)
	p := &compactionScheduler{cores: int32(cores), changed: make(chan struct{}, 1), stop: make(chan struct{})}
	options.CompactionConcurrencyRange = func() (int, int) { return cores, cores }
	options.Experimental.CompactionScheduler = p
	return p
}

// opened starts the timer that ends the quiet start.
func (p *compactionScheduler) opened() {
	time.AfterFunc(quietStart, func() {
		p.awake.Store(true)
		p.UpdateGetAllowedWithoutPermission()
	})
}

// hurry gives compactions every core until the result is called.
func (p *compactionScheduler) hurry() (done func()) {
	p.hurried.Add(1)
	p.UpdateGetAllowedWithoutPermission()
	return func() { p.hurried.Add(-1) }
}

// postpone lets no compaction begin until the result is called, unless a caller waits for it.
func (p *compactionScheduler) postpone() (done func()) {
	p.postponed.Add(1)
	return func() {
		p.postponed.Add(-1)
		p.UpdateGetAllowedWithoutPermission()
	}
}

func (p *compactionScheduler) allowed() int32 {
	switch {
	case p.hurried.Load() > 0:
		return p.cores
	case p.postponed.Load() > 0:
		return 0
	case p.awake.Load():
		return max(1, p.cores/2)
	}
	return 0
}

// reserve takes a slot for one compaction, if one is free.
func (p *compactionScheduler) reserve() bool {
	running := p.running.Load()
	for running < p.allowed() {
		if p.running.CompareAndSwap(running, running+1) {
			return true
		}
		running = p.running.Load()
	}
	return false
}

// Register starts granting the compactions that TrySchedule refused.
func (p *compactionScheduler) Register(_ int, db pebble.DBForCompaction) {
	p.granter.Go(func() {
		// Pebble may be refused a compaction while grant holds the last slot and finds no work. Nothing
		// signals that, so it is also tried once a second.
		ticks := time.Tick(time.Second)
		for {
			select {
			case <-p.stop:
				return
			case <-p.changed:
			case <-ticks:
			}
			p.grant(db)
		}
	})
}

func (p *compactionScheduler) grant(db pebble.DBForCompaction) {
	for p.reserve() {
		if waiting, _ := db.GetWaitingCompaction(); !waiting || !db.Schedule(p) {
			p.running.Add(-1)
			return
		}
	}
}

func (p *compactionScheduler) Unregister() {
	close(p.stop)
	p.granter.Wait()
}

func (p *compactionScheduler) TrySchedule() (bool, pebble.CompactionGrantHandle) {
	return p.reserve(), p
}

func (p *compactionScheduler) UpdateGetAllowedWithoutPermission() {
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// Done ends one compaction. With the three methods below it makes the scheduler a pebble.CompactionGrantHandle.
func (p *compactionScheduler) Done() {
	p.running.Add(-1)
	p.UpdateGetAllowedWithoutPermission()
}

func (*compactionScheduler) Started()                                          {}
func (*compactionScheduler) MeasureCPU(pebble.CompactionGoroutineKind)         {}
func (*compactionScheduler) CumulativeStats(pebble.CompactionGrantHandleStats) {}
