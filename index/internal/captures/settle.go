package captures

import (
	"context"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// Settle moves what was committed out of the log, which the next Open would have to replay. It
// then spends up to limit on the compactions that fast writing left undone, since until they are
// done a lookup must search dozens of files. It gives up on those once anything else is committed.
// It calls waiting often while it waits for them.
func (s *Store) Settle(ctx context.Context, limit time.Duration, waiting func()) error {
	commits := s.commits.Load()
	flushed, err := s.db.AsyncFlush()
	if err != nil {
		return err
	}
	select {
	case <-flushed:
	case err := <-s.guard.background:
		return s.guard.describe(err)
	}
	defer s.pacer.hurry()()
	var left backlog
	for deadline := time.After(limit); s.commits.Load() == commits && left.remains(s.db.Metrics()); {
		select {
		case <-time.After(10 * time.Millisecond):
			waiting()
		case <-deadline:
			return nil
		case <-ctx.Done():
			return nil // All is stored, and the next process goes on compacting.
		case err := <-s.guard.background:
			return s.guard.describe(err)
		}
	}
	return nil
}

// A backlog tells from Pebble's metrics, seen again and again, whether compactions are left to wait for.
type backlog struct {
	idle int // times in a row that none was running
}

func (b *backlog) remains(metrics *pebble.Metrics) bool {
	if metrics.Compact.NumInProgress > 0 {
		b.idle = 0
		return true
	}
	// A score says only that a level is full. The last has nowhere to go, and Pebble may leave another as it is.
	const patience = 10
	upper := metrics.Levels[:len(metrics.Levels)-1]
	b.idle++
	return b.idle <= patience && slices.ContainsFunc(upper, func(level pebble.LevelMetrics) bool { return level.Score > 0 })
}
