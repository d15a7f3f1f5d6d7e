// Package progress tracks long work, so that a command can show how far it has come and the
// archive's status can list it.
package progress

import (
	"slices"
	"sync"
	"time"
)

// A Phase is a kind of long work. Other packages may define their own.
type Phase string

// The phases of the work on an archive, with what their Progress counts.
const (
	Surveying  Phase = "surveying"  // files seen; there is no total
	Reading    Phase = "reading"    // bytes of sources
	Indexing   Phase = "indexing"   // captures whose text is done
	Verifying  Phase = "verifying"  // captures
	Removing   Phase = "removing"   // captures
	Compacting Phase = "compacting" // nothing: the index is being merged
)

// Progress says how far a piece of long work has come.
type Progress struct {
	Phase       Phase
	Done, Total int64
	Paused      string // why the work is waiting; empty while it runs
}

// reportInterval is the least time between two reports of the same phase.
const reportInterval = 100 * time.Millisecond

// A Tracker lists the tasks that are under way. Its zero value is ready.
type Tracker struct {
	lock    sync.Mutex
	running []*Task
}

// A Task is one piece of work. Several goroutines may advance it.
type Task struct {
	tracker *Tracker
	report  func(Progress) // may be nil; never called concurrently

	reportLock sync.Mutex // held across report, which may be slow; taken before tracker.lock
	reported   time.Time
	progress   Progress // guarded by tracker.lock
}

// Begin lists a new task until its End is called. The report function may be nil.
func (t *Tracker) Begin(phase Phase, total int64, report func(Progress)) *Task {
	task := &Task{tracker: t, report: report, progress: Progress{Phase: phase, Total: total}}
	t.lock.Lock()
	defer t.lock.Unlock()
	t.running = append(t.running, task)
	return task
}

// Unlisted returns a task that nobody is told of. It need not be ended.
func Unlisted() *Task {
	return new(Tracker).Begin(Surveying, 0, nil)
}

// Running returns how far each task has come.
func (t *Tracker) Running() []Progress {
	t.lock.Lock()
	defer t.lock.Unlock()
	var all []Progress
	for _, task := range t.running {
		all = append(all, task.progress)
	}
	return all
}

// Advance counts n more as done.
func (t *Task) Advance(n int64) {
	t.update(false, func(p *Progress) { p.Done += n })
}

// Next turns the task into the following phase of the same work.
func (t *Task) Next(phase Phase, total int64) {
	t.update(true, func(p *Progress) { *p = Progress{Phase: phase, Total: total} })
}

// update changes the progress, and reports it if that is urgent or due.
func (t *Task) update(urgent bool, change func(*Progress)) {
	t.reportLock.Lock()
	defer t.reportLock.Unlock()
	t.tracker.lock.Lock()
	change(&t.progress)
	if t.progress.Total > 0 {
		t.progress.Total = max(t.progress.Total, t.progress.Done)
	}
	now := t.progress
	t.tracker.lock.Unlock()
	if t.report != nil && (urgent || time.Since(t.reported) >= reportInterval) {
		t.reported = time.Now()
		t.report(now)
	}
}

// End reports the task one last time, and takes it off the list.
func (t *Task) End() {
	t.update(true, func(*Progress) {})
	t.tracker.lock.Lock()
	defer t.tracker.lock.Unlock()
	t.tracker.running = slices.DeleteFunc(t.tracker.running, func(other *Task) bool { return other == t })
}
