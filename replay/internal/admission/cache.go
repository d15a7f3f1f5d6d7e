package admission

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"revenant/index"
)

const (
	// cachedValues is how many values one Cache keeps.
	cachedValues = 32
	// returnWithin is how long work goes on in the background after a client last asked for it.
	returnWithin = 15 * time.Second
)

// A Cache keeps values that are slow to derive from a view, such as pages of a report, until the archive
// or its rules change. Its zero value is ready, and it is safe for concurrent use.
type Cache[T any] struct {
	lock    sync.Mutex
	running map[cacheKey]*job[T]
	// finished favours the values that are asked for again, so that a crawler does not push them out.
	finished *lru.TwoQueueCache[cacheKey, *job[T]]
}

// A View is the part of an index.View that a Cache needs.
type View interface {
	Access() index.Access
	Changes() uint64
	Go(work func(context.Context)) context.CancelFunc
}

type cacheKey struct {
	name   string
	access index.Access
}

// A job makes one value. The Cache's lock guards its fields.
type job[T any] struct {
	key     cacheKey
	changes uint64 // of the archive when the job began
	cancel  context.CancelFunc
	done    chan struct{}
	value   T
	err     error

	waiters    int
	background *Gate       // set if the job is one of that gate's long jobs
	abandon    *time.Timer // ends the job unless a client returns
	// heldUntil is how long the result is given even if it is an error, or if more has been added since. Without
	// that, a client that returns for a slow report would never get it while an add is running.
	heldUntil time.Time
}

// Get returns the value with a name, and calls compute if it has none. Requests for the same value share one
// call, which runs in the slot of the first and stops when the last has gone. The caller must not change
// the value.
//
// On a quiet server a request that is not Prompt waits for as long as the call takes. Any other is refused as
// Preparing when it is overdue, and the call goes on in the background for as long as a client keeps returning.
// The call also goes on if an overdue request is broken off, as a reverse proxy does at its timeout. Either
// needs room for a long job at the gate.
func (c *Cache[T]) Get(ctx context.Context, v View, name string, compute func(context.Context) (T, error)) (value T, err error) {
	t, _ := ctx.Value(ticketKey{}).(*ticket)
	var recheck <-chan time.Time
	if t != nil {
		recheck = time.After(time.Until(t.dueTime()))
	}
	var overdueAt *Gate // the request's gate, once the request is overdue
	j := c.join(v, name, compute, t)
	for {
		select {
		case <-j.done:
			c.leave(j, nil)
			if overdueAt != nil {
				t.postpone()
			}
			if t != nil && !t.resumeInTime() {
				return value, context.Cause(t.ctx)
			}
			return j.value, j.err
		case <-ctx.Done():
			c.leave(j, overdueAt)
			return value, ctx.Err()
		case <-recheck:
			overdueAt = t.gate
			if t.isPrompt || t.gate.isCrowded() {
				refusal := Busy
				if c.leave(j, t.gate) {
					refusal = Preparing
				}
				t.cancel(refusal)
				return value, refusal
			}
			recheck = time.After(recheckEvery)
		}
	}
}

// join returns the job for a value, which may be finished, and starts one if there is none. The ticket, which
// may be nil, lends its slot to a job that it starts, and needs none to wait for another's.
func (c *Cache[T]) join(v View, name string, compute func(context.Context) (T, error), t *ticket) *job[T] {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.running == nil {
		c.running = map[cacheKey]*job[T]{}
		c.finished, _ = lru.New2Q[cacheKey, *job[T]](cachedValues) // It fails only for a size below 1.
	}
	key := cacheKey{name, v.Access()}
	changes := v.Changes()
	j, found := c.running[key]
	if found && t != nil {
		t.pause()
	} else if !found {
		j, found = c.finished.Get(key)
		found = found && (j.err == nil && j.changes == changes || time.Now().Before(j.heldUntil))
	}
	if !found {
		giveBack := func() {}
		if t != nil {
			giveBack = t.lend()
		}
		j = &job[T]{key: key, changes: changes, done: make(chan struct{})}
		c.running[key] = j
		j.cancel = v.Go(func(ctx context.Context) {
			value, err := contain(ctx, compute)
			giveBack()
			c.finish(j, value, err)
		})
	}
	j.waiters++
	return j
}

// contain turns a panic into an error, since nothing above a job's goroutine could recover from it.
func contain[T any](ctx context.Context, compute func(context.Context) (T, error)) (value T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
		}
	}()
	return compute(ctx)
}

func (c *Cache[T]) finish(j *job[T], value T, err error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	j.value = value
	j.err = err
	close(j.done)
	if j.background != nil {
		j.background.endLongJob()
		j.abandon.Stop()
		j.heldUntil = time.Now().Add(returnWithin)
	}
	if c.running[j.key] == j {
		delete(c.running, j.key)
		c.finished.Add(j.key, j)
	}
}

// leave ends the wait of a request. The gate is nil unless the request is overdue and its client may return.
// The job then moves to the background if the gate has room there. leave reports whether such a client would
// find the value, or the work still going on.
func (c *Cache[T]) leave(j *job[T], gate *Gate) (isKept bool) {
	c.lock.Lock()
	defer c.lock.Unlock()
	j.waiters--
	switch {
	case c.running[j.key] != j:
		if gate == nil {
			j.heldUntil = time.Time{}
		}
		return true
	case j.background != nil:
		j.abandon.Reset(returnWithin)
		return true
	case gate != nil && gate.beginLongJob():
		j.background = gate
		j.abandon = time.AfterFunc(returnWithin, func() {
			c.lock.Lock()
			defer c.lock.Unlock()
			c.stopIfUnwanted(j)
		})
		return true
	default:
		c.stopIfUnwanted(j)
		return false
	}
}

func (c *Cache[T]) stopIfUnwanted(j *job[T]) {
	if j.waiters == 0 && c.running[j.key] == j {
		delete(c.running, j.key)
		j.cancel()
	}
}
