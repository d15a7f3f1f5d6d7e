// Package admission bounds the costly work that visitors can make a server do. A Gate has a few
// slots and a short queue that is fair between clients, and it refuses the rest quickly.
package admission

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// minSlots leaves a slot for a client that returns to the work that it has in the background.
	minSlots = 3
	// maxSlots bounds the memory of costly work on a machine with many cores.
	maxSlots = 16
	// maxWaiting is the length of the queue. It takes a page of thumbnails from one client.
	maxWaiting = 128
	// maxWait is how long a request may wait for a slot.
	maxWait = 2 * time.Second
	// crowdedFor is how long the server counts as crowded after it has had no room for a request.
	crowdedFor = 5 * time.Second
)

// Load says what a Gate is doing now, and what it has done since it was made.
type Load struct {
	Slots     int // how many costly requests may be at work at once
	Running   int // how many are
	Waiting   int // requests that are waiting for a slot
	Downloads int // long responses that are being sent

	Admitted uint64 // requests that got a slot
	Busy     uint64 // requests that were refused with 503
	TooMany  uint64 // requests that were refused with 429
	Stopped  uint64 // admitted requests that were stopped to make room for others
}

// A Gate shares slots between clients. It is safe for concurrent use.
type Gate struct {
	lock      sync.Mutex // No other lock is taken while this one is held.
	load      Load
	clients   map[string]*client // those that hold a slot or wait for one
	line      []*client          // those that wait, in the order of their turns
	lastFull  time.Time          // when there last was no room for a request
	downloads []*ticket
	longJobs  int // the slots whose work may go on although it is overdue
}

type client struct {
	name    string
	running int
	waiters []*waiter
}

type waiter struct {
	isAdmitted bool       // it has had a slot before, so it is never refused
	answer     chan error // receives nil with a slot, or else a Refusal
}

// NewGate returns a Gate for a machine with some cores. It has one slot more than that, since costly
// work also waits for the disk, and since no client may have them all.
func NewGate(cores int) *Gate {
	return &Gate{load: Load{Slots: min(max(cores+1, minSlots), maxSlots)}, clients: map[string]*client{}}
}

// Load returns the gate's counters.
func (g *Gate) Load() Load {
	g.lock.Lock()
	defer g.lock.Unlock()
	load := g.load
	load.Downloads = len(g.downloads)
	return load
}

// admit waits for a new request's slot. It fails with a Refusal, or if the client has gone.
func (g *Gate) admit(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, maxWait, Busy)
	defer cancel()
	return g.await(ctx, name, false)
}

// readmit waits, for as long as it takes, for the slot of a request that has given its own up.
func (g *Gate) readmit(ctx context.Context, name string) error {
	return g.await(ctx, name, true)
}

// admitIfFree takes a slot if that needs no waiting.
func (g *Gate) admitIfFree(name string) bool {
	g.lock.Lock()
	defer g.lock.Unlock()
	c := g.client(name)
	defer g.forgetIfIdle(c)
	if !g.hasSlotFor(c) {
		return false
	}
	g.grant(c, false)
	return true
}

func (g *Gate) await(ctx context.Context, name string, isAdmitted bool) error {
	w := &waiter{isAdmitted: isAdmitted, answer: make(chan error, 1)}
	g.enqueue(name, w)
	select {
	case err := <-w.answer:
		return err
	case <-ctx.Done():
	}
	g.lock.Lock()
	defer g.lock.Unlock()
	if len(w.answer) > 0 {
		return <-w.answer
	}
	g.dequeue(g.clients[name], w)
	return context.Cause(ctx)
}

func (g *Gate) enqueue(name string, w *waiter) {
	g.lock.Lock()
	defer g.lock.Unlock()
	c := g.client(name)
	if len(c.waiters) == 0 {
		g.line = append(g.line, c)
	}
	c.waiters = append(c.waiters, w)
	g.load.Waiting++
	g.dispatch()
	if g.load.Waiting > maxWaiting {
		g.shed()
	}
}

// shed refuses the newest request of the client that has the most waiting, so that no client can
// keep another out of the queue.
func (g *Gate) shed() {
	var greediest *client
	var newest *waiter
	for _, c := range g.line {
		if greediest != nil && len(c.waiters) < len(greediest.waiters) {
			continue
		}
		for _, w := range c.waiters {
			if !w.isAdmitted {
				greediest = c
				newest = w
			}
		}
	}
	if newest == nil {
		return
	}
	refusal := Busy
	if len(greediest.waiters) > 1 {
		refusal = TooMany
	}
	g.dequeue(greediest, newest)
	newest.answer <- refusal
}

// release gives up one of a client's slots.
func (g *Gate) release(name string) {
	g.lock.Lock()
	defer g.lock.Unlock()
	c := g.clients[name]
	c.running--
	g.load.Running--
	g.dispatch()
	g.forgetIfIdle(c)
}

// dispatch hands out the free slots. Each goes to the client that holds the fewest, and among equals to
// the one whose turn it is.
func (g *Gate) dispatch() {
	for len(g.line) > 0 {
		next := slices.MinFunc(g.line, func(a, b *client) int { return a.running - b.running })
		if !g.hasSlotFor(next) {
			return
		}
		w := next.waiters[0]
		g.grant(next, w.isAdmitted)
		g.dequeue(next, w)
		if len(next.waiters) > 0 {
			g.line = append(without(g.line, next), next)
		}
		w.answer <- nil
	}
}

func (g *Gate) hasSlotFor(c *client) bool {
	return g.load.Running < g.load.Slots && c.running < g.load.Slots-1
}

func (g *Gate) grant(c *client, isAdmitted bool) {
	c.running++
	g.load.Running++
	if !isAdmitted {
		g.load.Admitted++
	}
}

func (g *Gate) dequeue(c *client, w *waiter) {
	c.waiters = without(c.waiters, w)
	g.load.Waiting--
	if len(c.waiters) == 0 {
		g.line = without(g.line, c)
	}
	g.forgetIfIdle(c)
}

func (g *Gate) client(name string) *client {
	if g.clients[name] == nil {
		g.clients[name] = &client{name: name}
	}
	return g.clients[name]
}

func (g *Gate) forgetIfIdle(c *client) {
	if c.running == 0 && len(c.waiters) == 0 {
		delete(g.clients, c.name)
	}
}

// isCrowded reports whether a request has lately been refused for want of a slot.
func (g *Gate) isCrowded() bool {
	g.lock.Lock()
	defer g.lock.Unlock()
	return time.Since(g.lastFull) < crowdedFor
}

// beginLongJob lets the work in one slot go on although it is overdue, unless half of the slots have such work.
func (g *Gate) beginLongJob() bool {
	g.lock.Lock()
	defer g.lock.Unlock()
	hasRoom := g.longJobs < g.load.Slots/2
	if hasRoom {
		g.longJobs++
	}
	return hasRoom
}

func (g *Gate) endLongJob() {
	g.lock.Lock()
	defer g.lock.Unlock()
	g.longJobs--
}

// count notes a refusal. One that came at the queue also marks the server as crowded.
func (g *Gate) count(refusal Refusal, atQueue bool) {
	g.lock.Lock()
	defer g.lock.Unlock()
	if refusal == TooMany {
		g.load.TooMany++
	} else {
		g.load.Busy++
	}
	if atQueue {
		g.lastFull = time.Now()
	}
}

func (g *Gate) countStopped() {
	g.lock.Lock()
	defer g.lock.Unlock()
	g.load.Stopped++
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}
