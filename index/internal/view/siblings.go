package view

import (
	"context"

	"revenant/index/internal/fuzzy"
	"revenant/index/urlkey"
)

const (
	// fewSiblings is the number of captures that are read anew for each request.
	fewSiblings = 200
	// mostSiblingCaptures bounds the work of indexing one span.
	mostSiblingCaptures = 1_000_000
	// cachedSpans is how many larger spans keep their index in memory.
	cachedSpans = 8
)

type siblingsID struct {
	span     urlkey.Span
	audience Audience
}

// Siblings returns the keys that the view shows in a span, indexed for fuzzy matching. The result for a
// large span is cached, and may lag some seconds behind what is being added.
func (v *View) Siblings(ctx context.Context, span urlkey.Span) (*fuzzy.Siblings, error) {
	id := siblingsID{span: span, audience: v.audience}
	cached, isLarge := v.gate.siblings.Get(id)
	if !isLarge {
		siblings, isWhole, err := v.readSiblings(ctx, span, fewSiblings)
		if isWhole || err != nil {
			return siblings, err
		}
		cached = &Cached[*fuzzy.Siblings]{MayLag: true}
		if earlier, raced, _ := v.gate.siblings.PeekOrAdd(id, cached); raced {
			cached = earlier
		}
	}
	return cached.Get(v, "", func() (*fuzzy.Siblings, error) {
		siblings, _, err := v.readSiblings(ctx, span, mostSiblingCaptures)
		return siblings, err
	})
}

func (v *View) readSiblings(ctx context.Context, span urlkey.Span, limit int) (siblings *fuzzy.Siblings, isWhole bool, err error) {
	siblings = &fuzzy.Siblings{}
	defer siblings.Finish()
	lastKey := ""
	for c, err := range v.Lookup(ctx, Query{Spans: []urlkey.Span{span}}) {
		if err != nil {
			return nil, false, err
		}
		limit--
		if limit < 0 || c.Key != lastKey && !siblings.Add(c.Key) {
			return siblings, false, nil
		}
		lastKey = c.Key
	}
	return siblings, true, nil
}
