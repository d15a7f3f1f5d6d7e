package index

import (
	"slices"
	"sync"
	"time"
)

// A Phase is a kind of long work.
type Phase string

// The phases, with what their Progress counts.
const (
	Surveying Phase = "surveying" // files seen; there is no total
	Reading   Phase = "reading"   // bytes of sources
	Indexing  Phase = "indexing"  // captures whose text is done
	Verifying Phase = "verifying" // captures
	Removing  Phase = "removing"  // captures
	Exporting Phase = "exporting" // captures

	Compacting Phase = "compacting" // nothing: the index is being merged after a large add

	Registering Phase = "registering" // captures of one file, entering a dedup database
	Resolving   Phase = "resolving"   // captures of a dedup database, read or changed
	Releasing   Phase = "releasing"   // bytes of sources
)

// Progress says how far a piece of long work has come.
type Progress struct {
	Phase       Phase
	Done, Total int64
	Paused      string // why the work is waiting; empty while it runs
}

const progressInterval = 100 * time.Millisecond

// activities are the pieces of long work under way, for Status.
type activities struct {
	lock    sync.Mutex
	running []*activity
}

// An activity tracks one piece of work. Several goroutines may advance it.
type activity struct {
	all    *activities
	report func(Progress) // may be nil; never called concurrently

	reportLock sync.Mutex // held across report, which may be slow
	reported   time.Time
	progress   Progress // guarded by all.lock
}

// begin shows work in Status until end is called.
func (s *activities) begin(phase Phase, total int64, report func(Progress)) *activity {
	work := &activity{all: s, report: report, progress: Progress{Phase: phase, Total: total}}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.running = append(s.running, work)
	return work
}

func (s *activities) snapshot() []Progress {
	s.lock.Lock()
	defer s.lock.Unlock()
	var all []Progress
	for _, work := range s.running {
		all = append(all, work.progress)
	}
	return all
}

func (w *activity) advance(n int64) {
	w.update(false, func(p *Progress) { p.Done += n })
}

// next turns the activity into the following phase of the same work.
func (w *activity) next(phase Phase, total int64) {
	w.update(true, func(p *Progress) { *p = Progress{Phase: phase, Total: total} })
}

// update changes the progress, and reports it if that is urgent or due.
func (w *activity) update(urgent bool, change func(*Progress)) {
	w.reportLock.Lock()
	defer w.reportLock.Unlock()
	w.all.lock.Lock()
	change(&w.progress)
	if w.progress.Total > 0 {
		w.progress.Total = max(w.progress.Total, w.progress.Done)
	}
	progress := w.progress
	w.all.lock.Unlock()
	if w.report != nil && (urgent || time.Since(w.reported) >= progressInterval) {
		w.reported = time.Now()
		w.report(progress)
	}
}

func (w *activity) end() {
	w.update(true, func(*Progress) {})
	w.all.lock.Lock()
	defer w.all.lock.Unlock()
	w.all.running = slices.DeleteFunc(w.all.running, func(other *activity) bool { return other == w })
}
