package index

import (
	"context"
	"errors"
	"sync"
)

// errWithdrawn ends the reading of a source that is being removed or relocated.
var errWithdrawn = errors.New("the source was withdrawn")

// claims lets one goroutine at a time work on the source at a path.
type claims struct {
	lock sync.Mutex
	held map[string]*claim
}

type claim struct {
	interrupt context.CancelCauseFunc // nil if the holder cannot be interrupted
	released  chan struct{}
}

// take waits for a path. With urgent it interrupts a holder that was not urgent itself, whose
// context then ends with errWithdrawn.
func (c *claims) take(ctx context.Context, path string, urgent bool) (_ context.Context, release func(), err error) {
	for {
		c.lock.Lock()
		holder := c.held[path]
		if holder == nil {
			break
		}
		c.lock.Unlock()
		if urgent && holder.interrupt != nil {
			holder.interrupt(errWithdrawn)
		}
		select {
		case <-holder.released:
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	}
	defer c.lock.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	mine := &claim{released: make(chan struct{})}
	if !urgent {
		mine.interrupt = cancel
	}
	if c.held == nil {
		c.held = map[string]*claim{}
	}
	c.held[path] = mine
	return ctx, func() {
		c.lock.Lock()
		defer c.lock.Unlock()
		delete(c.held, path)
		close(mine.released)
		cancel(nil)
	}, nil
}
