package ingest

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// errWithdrawn ends the reading of a source that is being removed or relocated.
var errWithdrawn = errors.New("the source was withdrawn")

// claims lets one goroutine at a time work on the source at a path. Unlike a lock, a claim may be
// held for hours: the wait for one ends with its context, and readers of the archive never take any.
//
// A goroutine that needs several claims takes them in the order of their paths, so an outer folder
// comes before the folders in it. That rules out deadlocks.
type claims struct {
	lock sync.Mutex // guards held, and is never held while waiting
	held map[string]*claim
}

type claim struct {
	interrupt context.CancelCauseFunc // nil if the holder cannot be interrupted
	released  chan struct{}
}

// takeForReading waits for a path. The context that it returns ends with errWithdrawn if
// takeUrgently asks for the same path. It calls isHeld before it waits.
func (c *claims) takeForReading(ctx context.Context, path string, isHeld func()) (_ context.Context, release func(), err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	releasePath, err := c.await(ctx, path, cancel, func(*claim) { isHeld() })
	if err != nil {
		cancel(nil)
		return nil, nil, err
	}
	release = func() {
		releasePath()
		cancel(nil)
	}
	return ctx, release, nil
}

// takeUrgently waits for a path, and first interrupts whoever is reading it.
func (c *claims) takeUrgently(ctx context.Context, path string) (release func(), err error) {
	return c.await(ctx, path, nil, func(holder *claim) {
		if holder.interrupt != nil {
			holder.interrupt(errWithdrawn)
		}
	})
}

// takeAll waits for each of the paths in turn. It interrupts nobody, and cannot be interrupted.
func (c *claims) takeAll(ctx context.Context, paths ...string) (release func(), err error) {
	var releases []func()
	release = func() {
		for _, releasePath := range releases {
			releasePath()
		}
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		releasePath, err := c.await(ctx, path, nil, func(*claim) {})
		if err != nil {
			release()
			return nil, err
		}
		releases = append(releases, releasePath)
	}
	return release, nil
}

func (c *claims) await(ctx context.Context, path string, interrupt context.CancelCauseFunc, beforeWaiting func(holder *claim)) (release func(), err error) {
	mine := &claim{interrupt: interrupt, released: make(chan struct{})}
	for ctx.Err() == nil {
		holder := c.tryTake(path, mine)
		if holder == mine {
			return func() { c.release(path, mine) }, nil
		}
		beforeWaiting(holder)
		select {
		case <-holder.released:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// tryTake returns the claim that holds the path afterwards, which is mine if the path was free.
func (c *claims) tryTake(path string, mine *claim) *claim {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.held == nil {
		c.held = map[string]*claim{}
	}
	if c.held[path] == nil {
		c.held[path] = mine
	}
	return c.held[path]
}

func (c *claims) release(path string, mine *claim) {
	c.lock.Lock()
	defer c.lock.Unlock()
	delete(c.held, path)
	close(mine.released)
}
