package recovery

import (
	"errors"
	"fmt"
	"time"

	"revenant/index/internal/trap"
	"revenant/index/recovery/internal/notebook"
	"revenant/index/urlkey"
)

// A target is a URL that is wanted.
type target struct {
	URL      string
	Near     time.Time `json:",omitzero"`
	Start    bool      `json:",omitzero"` // the user named it, or it is where that leads
	Embedded bool      `json:",omitzero"`
	Unlinked bool      `json:",omitzero"` // only a listing names it
	Hops     int       `json:",omitzero"` // embeddings and redirects since the last link
	Lane     lane      `json:",omitzero"`
}

// A lane is a queue. Each is served only while those before it are empty.
type lane int

const (
	fresh     lane = iota
	postponed      // its repository was paused
	retried        // it met a fault; last, lest it set off the next pause
	lanes
)

// A frontier is the targets that wait, each of which enters once.
type frontier struct {
	seen       notebook.Table[bool]
	queue      notebook.Table[target]
	head, tail [lanes]int
	recent     map[string]bool // URLs that are known to be seen
	families   map[string]int  // how many URLs of each trap were met
}

func newFrontier(book *notebook.Notebook) (*frontier, error) {
	f := &frontier{
		seen: notebook.TableOf[bool](book, 's'), queue: notebook.TableOf[target](book, 'q'),
		recent: map[string]bool{}, families: map[string]int{},
	}
	return f, errors.Join(f.seen.Clear(), f.queue.Clear())
}

func place(l lane, n int) string { return fmt.Sprintf("%d%012d", l, n) }

func (f *frontier) push(t target) error {
	f.tail[t.Lane]++
	return f.queue.Put(place(t.Lane, f.tail[t.Lane]), t)
}

func (f *frontier) pop(last lane) (target, bool, error) {
	for l := range last + 1 {
		if f.head[l] < f.tail[l] {
			f.head[l]++
			return f.queue.Get(place(l, f.head[l]))
		}
	}
	return target{}, false, nil
}

func (f *frontier) length() (n int) {
	for l := range lanes {
		n += f.tail[l] - f.head[l]
	}
	return n
}

const (
	mostHops   = 10
	mostRecent = 20_000
	// trapSample is how many URLs are taken of a family that may yet be finite, as a diary's months are.
	trapSample = 10
)

// want queues a target, unless it has been queued or lies in a trap.
func (r *run) want(t target) error {
	f := r.frontier
	if t.URL = requested(t.URL); f.recent[t.URL] || !isFetchable(t.URL) || t.Hops > mostHops {
		return nil
	}
	if len(f.recent) >= mostRecent {
		clear(f.recent)
	}
	f.recent[t.URL] = true
	id := r.identity(t.URL)
	if _, seen, err := f.seen.Get(id); seen || err != nil {
		return err
	}
	if err := f.seen.Put(id, true); err != nil {
		return err
	}
	if r.isTrapped(t) {
		r.result.Trapped++
		return nil
	}
	return f.push(t)
}

// trapOf gives no reason for a URL that may be followed.
func (r *run) trapOf(url string) (shape trap.Shape) {
	if !r.FollowTraps {
		shape = trap.Of(urlkey.Key(url))
	}
	return shape
}

func (r *run) isTrapped(t target) bool {
	shape := r.trapOf(t.URL)
	if shape.Reason == "" || t.Start || t.Embedded && shape.Reason != trap.Nesting {
		return false
	}
	allowed := trapSample
	if shape.Reason == trap.Sorting || shape.Reason == trap.Nesting {
		allowed = 0
	}
	r.frontier.families[shape.Pattern]++
	met := r.frontier.families[shape.Pattern]
	if met == allowed+1 {
		r.Note(fmt.Sprintf("Note: not following %s, a crawler trap (%s); --follow-traps would.", shape.Spelled(t.URL), shape.Reason))
	}
	return met > allowed
}
