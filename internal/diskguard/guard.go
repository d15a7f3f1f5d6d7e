// Package diskguard stands between Pebble and a disk that fails or is full.
//
// Left to itself, Pebble ends the process when it cannot write its log, and retries a failed flush
// for ever. A Guard keeps the first failure and from then on leaves the disk as a crash at that
// moment would have left it. Pebble goes on in memory, so the database can still be read and closed.
// Its user must ask for the Failure before and after each write.
package diskguard

import (
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// maxSublevels is how many layers of unmerged tables may pile up before writers wait.
const maxSublevels = 36

// MaxBacklog takes the place of maxSublevels while a backlog is allowed.
const MaxBacklog = 240

// A Guard watches over one opening of one database.
type Guard struct {
	failure atomic.Pointer[error]
	failed  chan struct{}

	// flushed is set when a flush may have raised the number of sublevels.
	flushed atomic.Bool
	// backlogUsers counts the callers of AllowBacklog. hasBacklog stays set after them until the backlog is worked off.
	backlogUsers atomic.Int32
	hasBacklog   atomic.Bool

	released chan struct{}
	release  func()
}

// Attach makes a database that is opened with the options use a new Guard. It sets their file
// system, logger and listener. A nil FS in the options stands for the real disk.
func Attach(options *pebble.Options) *Guard {
	g := &Guard{failed: make(chan struct{}), released: make(chan struct{})}
	g.release = sync.OnceFunc(func() { close(g.released) })
	g.flushed.Store(true)
	g.hasBacklog.Store(true) // An interrupted process may have left one.

	disk := options.FS
	if disk == nil {
		disk = vfs.Default
	}
	options.FS = &guardedFS{FS: disk, memory: vfs.NewMem(), guard: g}
	options.Logger = logger{g}
	options.EventListener = &pebble.EventListener{
		BackgroundError: g.fail,
		// The read that met the damage returns it. Without a listener, Pebble would end the process.
		DataCorruption: func(pebble.DataCorruptionInfo) {},
		FlushEnd:       func(pebble.FlushInfo) { g.flushed.Store(true) },
	}
	// A write that Pebble holds back cannot be woken by a failure, so AwaitRoom does the waiting.
	options.L0StopWritesThreshold = math.MaxInt32
	return g
}

// Failure returns the first write, flush or compaction that failed, or nil.
func (g *Guard) Failure() error {
	if failure := g.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// Failed returns a channel that is closed at the first failure.
func (g *Guard) Failed() <-chan struct{} {
	return g.failed
}

// AwaitRoom waits until compactions have caught up enough for another write. It returns the
// Failure if there is one.
func (g *Guard) AwaitRoom(db *pebble.DB) error {
	for g.Failure() == nil && g.flushed.Swap(false) {
		sublevels := db.Metrics().Levels[0].Sublevels
		if sublevels < maxSublevels || g.backlogUsers.Load() > 0 {
			g.hasBacklog.Store(g.backlogUsers.Load() > 0)
		}
		if sublevels >= MaxBacklog || sublevels >= maxSublevels && !g.hasBacklog.Load() {
			g.flushed.Store(true)
			time.Sleep(10 * time.Millisecond)
		}
	}
	return g.Failure()
}

// AllowBacklog lets writers go on up to MaxBacklog sublevels, until the result is called and compactions have caught up.
func (g *Guard) AllowBacklog() (done func()) {
	g.backlogUsers.Add(1)
	g.hasBacklog.Store(true)
	return func() { g.backlogUsers.Add(-1) }
}

// Close closes the database, which must not be closed in any other way.
func (g *Guard) Close(db *pebble.DB) error {
	g.release()
	return db.Close()
}

// fail keeps err if it is the first failure. It does nothing for nil.
func (g *Guard) fail(err error) {
	if err == nil || errors.Is(err, errReleased) {
		return
	}
	if g.failure.CompareAndSwap(nil, &err) {
		close(g.failed)
	}
}

// logger keeps Pebble's notes on its own work off the terminal.
type logger struct{ guard *Guard }

func (logger) Infof(string, ...any)  {}
func (logger) Errorf(string, ...any) {}

// Fatalf can return, since nothing that Pebble does afterwards reaches the disk.
func (l logger) Fatalf(format string, args ...any) {
	l.guard.fail(fmt.Errorf(format, args...))
}
