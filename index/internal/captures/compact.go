package captures

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"revenant/internal/diskguard"
	"revenant/internal/interrupt"
)

// FinishWriting moves what was committed out of the log, which the next Open would have to replay. It
// then spends up to limit on the compactions that fast writing left undone, since until they are
// done a lookup must search dozens of files. It gives up on those once anything else is committed.
// It calls waiting every few milliseconds meanwhile.
func (s *Store) FinishWriting(ctx context.Context, limit time.Duration, waiting func()) error {
	commits := s.commits.Load()
	flushed, err := s.db.AsyncFlush()
	if err != nil {
		return err
	}
	select {
	case <-flushed:
	case <-s.guard.Failed():
		return s.Failure()
	}
	defer s.scheduler.hurry()()
	var left backlog
	deadline := time.After(limit)
	for s.commits.Load() == commits && left.remains(s.db.Metrics()) {
		select {
		case <-time.After(10 * time.Millisecond):
			waiting()
		case <-deadline:
			return nil
		case <-ctx.Done():
			return nil // All is stored, and the next process goes on compacting.
		case <-s.guard.Failed():
			return s.Failure()
		}
	}
	return s.Failure()
}

// While compactions are gathered, they begin at gatheredSublevels layers of unmerged tables, a little before writers
// would have to wait, and go on until fewSublevels are left.
const (
	gatheredSublevels = diskguard.MaxBacklog - 10
	fewSublevels      = 4
)

// GatherCompactions makes compactions few and large until the result is called. That suits millions of rows which
// come faster than they can be compacted: each is rewritten less often, but a lookup meanwhile searches more files.
func (s *Store) GatherCompactions() (done func()) {
	ctx, stop := context.WithCancel(context.Background())
	await := func(isReached func(sublevels int32) bool) {
		for ctx.Err() == nil && !isReached(s.db.Metrics().Levels[0].Sublevels) {
			_ = interrupt.Sleep(ctx, 50*time.Millisecond) // The loop ends with the context.
		}
	}
	forbid := s.guard.AllowBacklog()
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for ctx.Err() == nil {
			resume := s.scheduler.postpone()
			await(func(sublevels int32) bool { return sublevels >= gatheredSublevels })
			resume()
			calm := s.scheduler.hurry()
			await(func(sublevels int32) bool { return sublevels <= fewSublevels })
			calm()
		}
	})
	return func() {
		stop()
		watcher.Wait()
		forbid()
	}
}

// Scrub rewrites the whole index, so that nothing that was deleted remains in its files.
func (s *Store) Scrub(ctx context.Context) error {
	defer s.scheduler.hurry()()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-s.guard.Failed():
			stop()
		case <-ctx.Done():
		}
	}()
	err := s.db.Compact(ctx, []byte{0}, []byte{0xff}, true)
	return cmp.Or(s.Failure(), err)
}

// A backlog is shown Pebble's metrics again and again, and tells whether compactions are still to come.
type backlog struct {
	idle int // times in a row that none was running
}

func (b *backlog) remains(metrics *pebble.Metrics) bool {
	if metrics.Compact.NumInProgress > 0 {
		b.idle = 0
		return true
	}
	// A level's score says only that it is full. Pebble never compacts the last level for that, and may
	// leave another as it is, so the wait ends once no compaction has run for a while.
	const patience = 10
	upper := metrics.Levels[:len(metrics.Levels)-1]
	b.idle++
	return b.idle <= patience && slices.ContainsFunc(upper, func(level pebble.LevelMetrics) bool { return level.Score > 0 })
}
