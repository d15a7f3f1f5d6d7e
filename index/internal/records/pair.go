package records

import (
	"net/http"
	"slices"

	"revenant/index/internal/captures"
)

// pairWindow is how many records apart a request and its response may lie.
const pairWindow = 64

// A pairer joins responses to their requests, which decide the key of a POST. It holds a window
// of entries, and hands each to the sink as it leaves.
type pairer struct {
	sink       Sink
	window     []*entry
	checkpoint int64 // the last one
	spanned    int64 // no checkpoint may come before this: it would part a pair
}

func (p *pairer) add(e *entry) error {
	if e.isMessage() {
		for _, earlier := range slices.Backward(p.window) {
			if canPair(e, earlier) && (names(e, earlier) || names(earlier, e)) {
				e.partner, earlier.partner = earlier, e
				break
			}
		}
	}
	if p.window = append(p.window, e); len(p.window) > pairWindow {
		return p.release()
	}
	return nil
}

func (e *entry) isMessage() bool { return e.row != nil || e.request != nil }

func canPair(a, b *entry) bool {
	return a.partner == nil && b.partner == nil && (a.row != nil && b.request != nil || a.request != nil && b.row != nil)
}

func names(a, b *entry) bool { return b.id != "" && slices.Contains(a.concurrent, b.id) }

// release delivers the oldest entry. One that no id has paired by now belongs with the next,
// if that has the same URL.
func (p *pairer) release() error {
	e := p.window[0]
	p.window[0], p.window = nil, p.window[1:]
	if i := slices.IndexFunc(p.window, (*entry).isMessage); i >= 0 && e.isMessage() {
		next := p.window[i]
		if canPair(e, next) && e.url == next.url {
			e.partner, next.partner = next, e
		}
		// A resumed scan can do without a distant GET request, so those do not hold checkpoints back.
		if e.partner == next || e.partner != nil && (e.changesRow() || e.partner.changesRow()) {
			p.spanned = max(p.spanned, e.partner.next)
		}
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
	if e.next < p.spanned || e.next <= p.checkpoint {
		return nil
	}
	p.checkpoint = e.next
	return p.sink.Checkpoint(e.next)
}

// changesRow reports whether e is a request that its response's row depends on.
func (e *entry) changesRow() bool {
	return e.request != nil && (e.request.key != "" || e.request.method == http.MethodHead)
}

func (r *request) apply(row *captures.Row) {
	switch {
	case r.key != "":
		row.Key = r.key
		row.Flags |= captures.NotGET
	case r.method == http.MethodHead:
		row.Flags |= captures.Fragment // it shares the key of a GET, and has none of the file
	}
}

// finish delivers the rest. If the file ends with a POST that has no answer, the answer may be
// yet to come, so the last checkpoint stays before the request.
func (p *pairer) finish() error {
	for len(p.window) > 0 {
		if e := p.window[0]; e.changesRow() && e.partner == nil && !slices.ContainsFunc(p.window, (*entry).delivers) {
			p.spanned = noCheckpoint
		}
		if err := p.release(); err != nil {
			return err
		}
	}
	return nil
}

const noCheckpoint = 1<<63 - 1

// delivers reports whether scanning e again would repeat something.
func (e *entry) delivers() bool { return e.row != nil || len(e.problems) > 0 && !e.isTail() }
