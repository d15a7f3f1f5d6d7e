package records

import (
	"fmt"
	"net/http"
	"slices"

	"revenant/internal/rows"
)

const (
	// pairWindow is how many records every entry waits for its partner.
	pairWindow = 64
	// An entry that has found none by then waits on, until the window has this many records or bytes.
	longWindow       = 10_000
	longWindowMemory = 16 << 20
)

// A pairer joins responses to their requests, since the key of a POST depends on the request's
// body. It holds a window of recent entries, and passes each to the sink when it leaves the window.
type pairer struct {
	sink          Sink
	window        []*entry
	memory        int              // what the window's entries take
	byID, naming  map[label]*entry // the window's latest entry that has an id, and that names one
	gaveUp        bool             // an entry has left a full window without a partner
	checkpoint    int64            // the last checkpoint that was sent
	minCheckpoint int64            // an earlier checkpoint would separate a request from its response
}

// A label is a record id, with the kind of entry that has or names it.
type label struct {
	id        string
	isRequest bool
}

func newPairer(sink Sink, from int64) *pairer {
	return &pairer{sink: sink, checkpoint: from, byID: map[label]*entry{}, naming: map[label]*entry{}}
}

func (p *pairer) add(e *entry) error {
	if e.isMessage() {
		p.pairByID(e)
	}
	p.window = append(p.window, e)
	p.memory += e.memorySize()
	for len(p.window) > pairWindow {
		isFull := len(p.window) > longWindow || p.memory > longWindowMemory
		if p.oldestWaits() {
			if !isFull {
				break
			}
			p.gaveUp = true
		}
		if err := p.release(); err != nil {
			return err
		}
	}
	return nil
}

// pairByID pairs a new entry with an earlier one, if either names the other in a WARC-Concurrent-To
// field. Otherwise it lists the entry for later ones to find.
func (p *pairer) pairByID(e *entry) {
	isRequest := e.request != nil
	pairWith := func(earlier *entry) {
		if earlier != nil && canPair(e, earlier) {
			e.partner, earlier.partner = earlier, e
		}
	}
	for _, id := range e.concurrent {
		pairWith(p.byID[label{id, !isRequest}])
	}
	if e.id != "" {
		pairWith(p.naming[label{e.id, !isRequest}])
	}
	if e.partner != nil {
		return
	}
	if e.id != "" {
		p.byID[label{e.id, isRequest}] = e
	}
	for _, id := range e.concurrent {
		p.naming[label{id, isRequest}] = e
	}
}

// unlist forgets an entry that leaves the window.
func (p *pairer) unlist(e *entry) {
	isRequest := e.request != nil
	if own := (label{e.id, isRequest}); p.byID[own] == e {
		delete(p.byID, own)
	}
	for _, id := range e.concurrent {
		if named := (label{id, isRequest}); p.naming[named] == e {
			delete(p.naming, named)
		}
	}
}

// oldestWaits reports whether a row may yet depend on a partner of the window's oldest entry.
func (p *pairer) oldestWaits() bool {
	e := p.window[0]
	canBeFound := e.id != "" || len(e.concurrent) > 0
	if e.partner != nil || !canBeFound || e.row == nil && !e.changesRow() {
		return false
	}
	i := slices.IndexFunc(p.window[1:], (*entry).isMessage)
	return i < 0 || !canPair(e, p.window[1+i]) || e.url != p.window[1+i].url
}

func (e *entry) isMessage() bool { return e.row != nil || e.request != nil }

// canPair reports whether a and b are a request and a response that both still lack a partner.
func canPair(a, b *entry) bool {
	if a.partner != nil || b.partner != nil {
		return false
	}
	return a.row != nil && b.request != nil || a.request != nil && b.row != nil
}

// pairWithNext is the last chance for an entry that is leaving the window. If no record id has
// paired it, it is paired with the next message, provided that has the same URL.
func (p *pairer) pairWithNext(e *entry) {
	i := slices.IndexFunc(p.window, (*entry).isMessage)
	if i < 0 || !e.isMessage() {
		return
	}
	next := p.window[i]
	if canPair(e, next) && e.url == next.url {
		e.partner, next.partner = next, e
	}
	if e.partner == nil {
		return
	}
	// A resumed scan does not need a distant GET request, so such a pair does not delay checkpoints.
	if e.partner == next || e.changesRow() || e.partner.changesRow() {
		p.minCheckpoint = max(p.minCheckpoint, e.partner.next)
	}
}

// release delivers the oldest entry to the sink, and then a checkpoint if one is safe there.
func (p *pairer) release() error {
	e := p.window[0]
	p.window[0] = nil
	p.window = p.window[1:]
	p.memory -= e.memorySize()
	p.unlist(e)
	p.pairWithNext(e)
	if p.gaveUp && e.partner == nil && e.request != nil && e.request.key != "" {
		e.problems = append(e.problems, Problem{Offset: e.start, Message: fmt.Sprintf(
			"the %s request for %s has no response near it: if the file has one further away, that is taken for the answer to a GET",
			e.request.method, e.url)})
	}
	if e.row != nil {
		if e.partner != nil {
			e.partner.request.apply(e.row)
		}
		if err := p.sink.Capture(*e.row); err != nil {
			return err
		}
	}
	for _, problem := range e.problems {
		if err := p.sink.Problem(problem); err != nil {
			return err
		}
	}
	if e.next < p.minCheckpoint || e.next <= p.checkpoint {
		return nil
	}
	p.checkpoint = e.next
	return p.sink.Checkpoint(e.next)
}

// changesRow reports whether e is a request that its response's row depends on.
func (e *entry) changesRow() bool {
	return e.request != nil && (e.request.key != "" || e.request.method == http.MethodHead)
}

func (r *request) apply(row *rows.Row) {
	switch {
	case r.key != "":
		row.Key = r.key
		row.Flags |= rows.NotGET
	case r.method == http.MethodHead:
		row.Flags |= rows.Fragment // it has the same key as a GET, but no payload
	}
}

// finish delivers the entries that are still in the window. If the file ends with a POST that has
// no response, the response may yet be appended, so the last checkpoint stays before the request.
func (p *pairer) finish() error {
	for len(p.window) > 0 {
		e := p.window[0]
		unanswered := e.changesRow() && e.partner == nil
		if unanswered && !slices.ContainsFunc(p.window, (*entry).hasOutput) {
			p.minCheckpoint = noCheckpoint
		}
		if err := p.release(); err != nil {
			return err
		}
	}
	return nil
}

const noCheckpoint = 1<<63 - 1

// hasOutput reports whether scanning e again would deliver a row or a problem a second time.
func (e *entry) hasOutput() bool { return e.row != nil || len(e.problems) > 0 && !e.isTail() }
