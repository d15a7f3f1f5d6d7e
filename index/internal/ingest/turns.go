package ingest

import (
	"context"
	"sync"
)

// A turn is a bundle's place among those of one add. Bundles are read at the same time, but each gives its sites
// their addresses only after those before it have, so that no address depends on which is faster.
// A nil turn never waits.
type turn struct {
	previous *turn

	started, ended     chan struct{}
	startOnce, endOnce sync.Once

	hasWaited bool // All earlier turns have ended. Others read this only after ended is closed.
}

func newTurn(previous *turn) *turn {
	return &turn{previous: previous, started: make(chan struct{}), ended: make(chan struct{})}
}

// start says that the bundle has claimed its path.
func (t *turn) start() {
	if t != nil {
		t.startOnce.Do(func() { close(t.started) })
	}
}

// end says that the bundle has stored its crawls and settled its sites, or never will.
func (t *turn) end() {
	if t != nil {
		t.start()
		t.endOnce.Do(func() { close(t.ended) })
	}
}

// wait returns when all earlier turns have ended.
func (t *turn) wait(ctx context.Context) error {
	if t == nil || t.hasWaited {
		return nil
	}
	for earlier := t.previous; earlier != nil; earlier = earlier.previous {
		select {
		case <-earlier.ended:
		case <-ctx.Done():
			return ctx.Err()
		}
		if earlier.hasWaited {
			break
		}
	}
	t.hasWaited = true
	return nil
}
