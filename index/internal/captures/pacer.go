package captures

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// quietStart is how long after opening no compaction begins unasked. Pebble's Open and Close wait
// for one, which after an interrupted add can take seconds.
const quietStart = time.Second

// A pacer is Pebble's CompactionScheduler. It lets compactions have half of the cores, none of
// them just after opening, and all of them while the store settles.
type pacer struct {
	cores    int32
	awake    atomic.Bool
	settling atomic.Int32
	running  atomic.Int32

	changed, stop chan struct{}
	granter       sync.WaitGroup
}

func newPacer(options *pebble.Options) *pacer {
	cores := min(runtime.GOMAXPROCS(0), 8)
	p := &pacer{cores: int32(cores), changed: make(chan struct{}, 1), stop: make(chan struct{})}
	options.CompactionConcurrencyRange = func() (int, int) { return cores, cores }
	options.Experimental.CompactionScheduler = p
	return p
}

// opened ends the quiet start in due time.
func (p *pacer) opened() {
	time.AfterFunc(quietStart, func() {
		p.awake.Store(true)
		p.UpdateGetAllowedWithoutPermission()
	})
}

// hurry gives compactions every core until the result is called.
func (p *pacer) hurry() (done func()) {
	p.settling.Add(1)
	p.UpdateGetAllowedWithoutPermission()
	return func() { p.settling.Add(-1) }
}

func (p *pacer) allowed() int32 {
	switch {
	case p.settling.Load() > 0:
		return p.cores
	case p.awake.Load():
		return max(1, p.cores/2)
	}
	return 0
}

func (p *pacer) reserve() bool {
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
func (p *pacer) Register(_ int, db pebble.DBForCompaction) {
	p.granter.Go(func() {
		// The ticks catch a refusal that fell just while a grant was being offered and declined.
		for ticks := time.Tick(time.Second); ; {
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

func (p *pacer) grant(db pebble.DBForCompaction) {
	for p.reserve() {
		if waiting, _ := db.GetWaitingCompaction(); !waiting || !db.Schedule(p) {
			p.running.Add(-1)
			return
		}
	}
}

func (p *pacer) Unregister() {
	close(p.stop)
	p.granter.Wait()
}

func (p *pacer) TrySchedule() (bool, pebble.CompactionGrantHandle) { return p.reserve(), p }

func (p *pacer) UpdateGetAllowedWithoutPermission() {
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// Done ends one compaction. With the three methods below it makes the pacer its own grant.
func (p *pacer) Done() {
	p.running.Add(-1)
	p.UpdateGetAllowedWithoutPermission()
}

func (*pacer) Started()                                          {}
func (*pacer) MeasureCPU(pebble.CompactionGoroutineKind)         {}
func (*pacer) CumulativeStats(pebble.CompactionGrantHandleStats) {}
