package ingest

import (
	"context"
	"runtime"
	"sync"
)

// mostWaiting is how many bundles may wait for the crawls of later ones. Each keeps its list of members in memory.
const mostWaiting = 32

// A round is the bundles of one stage of an add. They are read at the same time, but each gives its sites their
// addresses only after those before it have, so that no address depends on which is faster. In a round with crawls,
// the first does so only when all have stored their crawls.
type round struct {
	cores chan struct{} // has a token for each bundle that is being read, and is not waiting for crawls
	last  *turn

	crawlsStored chan struct{}
	openOnce     sync.Once

	lock             sync.Mutex // guards the two counts
	reading, waiting int        // the bundles that may yet store a crawl, and those that wait for them
}

// newRound returns a round that waits for the crawls of some bundles, which are either all of its own or none.
func newRound(withCrawls int) *round {
	r := &round{cores: make(chan struct{}, runtime.GOMAXPROCS(0)), crawlsStored: make(chan struct{}), reading: withCrawls}
	if withCrawls == 0 {
		r.open()
	}
	return r
}

// open lets sites take their addresses, whether or not all crawls are stored.
func (r *round) open() {
	r.openOnce.Do(func() { close(r.crawlsStored) })
}

// A turn is a bundle's place in its round. A nil turn never waits.
type turn struct {
	round    *round
	previous *turn

	started, ended                 chan struct{}
	startOnce, arriveOnce, endOnce sync.Once

	hasCore   bool
	hasWaited bool // All earlier turns have ended. Others read this only after ended is closed.
}

// nextTurn waits until a core is free.
func (r *round) nextTurn() *turn {
	r.cores <- struct{}{}
	r.last = &turn{round: r, previous: r.last, started: make(chan struct{}), ended: make(chan struct{}), hasCore: true}
	return r.last
}

// start says that the bundle has claimed its path.
func (t *turn) start() {
	if t != nil {
		t.startOnce.Do(func() { close(t.started) })
	}
}

// delay says that someone else has the bundle's path. That may be an add which needs the path of an earlier bundle,
// so none may go on waiting for this one.
func (t *turn) delay() {
	if t != nil {
		t.round.open()
	}
}

// arrive says that the bundle has stored its crawls.
func (t *turn) arrive(willWait bool) {
	t.arriveOnce.Do(func() {
		r := t.round
		r.lock.Lock()
		defer r.lock.Unlock()
		r.reading--
		if willWait {
			r.waiting++
		}
		if r.reading == 0 || r.waiting == mostWaiting {
			r.open()
		}
	})
}

// end says that the bundle has stored its crawls and settled its sites, or never will.
func (t *turn) end() {
	if t != nil {
		t.start()
		t.arrive(false)
		t.endOnce.Do(func() { close(t.ended) })
	}
}

// leave says that the bundle's job is over.
func (t *turn) leave() {
	if t != nil {
		t.end()
		t.releaseCore()
	}
}

func (t *turn) releaseCore() {
	if t.hasCore {
		t.hasCore = false
		<-t.round.cores
	}
}

// wait returns when the crawls are stored and all earlier turns have ended.
func (t *turn) wait(ctx context.Context) error {
	if t == nil || t.hasWaited {
		return nil
	}
	t.arrive(true)
	select {
	case <-t.round.crawlsStored:
	default:
		t.releaseCore() // The later bundles need it. It is not taken again, since they may hold all while they wait for this one.
	}
	select {
	case <-t.round.crawlsStored:
	case <-ctx.Done():
		return ctx.Err()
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
