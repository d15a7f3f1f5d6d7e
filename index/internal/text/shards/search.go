package shards

import (
	"context"
	"math"

	"github.com/blevesearch/bleve/v2/index/scorch"

	"revenant/index/internal/text/query"
	"revenant/index/internal/text/segments"
	"revenant/index/urlkey"
)

// A Request selects documents. A phrase is matched by its terms and pair hashes, so a few documents match
// without having the phrase.
type Request struct {
	Required [][]query.Phrase
	Excluded []query.Phrase // a phrase for which NeedsText is true is ignored, and the caller must check it
	AnyOrder bool           // a phrase's terms may stand anywhere, so its pair hashes are ignored
	// Tags holds groups of alternatives. A document has a tag of every group, and none of NotTags.
	Tags    [][]string
	NotTags []string
	// IDs, if not empty, says that only ids in these spans are wanted. Others may still be visited.
	IDs []urlkey.Span
	// Marked, if not empty, is a tag that sets Match.Marked. It does not change what matches.
	Marked string
}

// A Match is a document that a request selects. Its bytes are valid during the visit.
type Match struct {
	ID, Attributes []byte
	Score          float32
	Marked         bool // it has the tag that Request.Marked names
}

// Search visits every match, in no order. It reports whether a prefix had too many words for
// all of them to be tried. A panic or a memory fault is the error of this search alone. The visit
// function must not use the set.
//
// bleve's own search keeps the best few matches of each shard. Folding matches by URL and
// counting them needs all, scored alike across shards, so this reads its segments directly.
func (s *Set) Search(ctx context.Context, request *Request, visit func(*Match)) (partial bool, err error) {
	e := evaluation{ctx: ctx, request: request, rarity: map[string]float32{}}
	s.replacing.RLock()
	defer s.replacing.RUnlock()
	for _, shard := range s.all() {
		snapshot, err := shard.snapshot()
		if err != nil {
			return false, err
		}
		defer snapshot.Close()
		e.segments = append(e.segments, snapshot.Segments()...)
	}
	err = segments.Guard(string(s.dir), func() error { return e.run(visit) })
	return e.partial, s.failure.SetIfDamage(err)
}

// An evaluation is the state of one search. It works through one segment at a time, and keeps the first
// error.
type evaluation struct {
	ctx      context.Context
	request  *Request
	segments []*scorch.SegmentSnapshot
	rarity   map[string]float32 // each term's inverse document frequency, by its first form

	segment *scorch.SegmentSnapshot // the one that is being searched
	partial bool                    // a prefix had too many words for all to be tried
	err     error
}

func (e *evaluation) run(visit func(*Match)) error {
	e.weighTerms()
	for _, segment := range e.segments {
		e.fail(e.ctx.Err())
		if e.err != nil {
			break
		}
		e.segment = segment
		e.visit(e.matches(), visit)
	}
	return e.err
}

func (e *evaluation) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// weighTerms computes each term's inverse document frequency over all segments. The forms of a term count
// as one word.
func (e *evaluation) weighTerms() {
	var documents float64
	for _, segment := range e.segments {
		documents += float64(segment.Count())
	}
	for _, group := range e.request.Required {
		for _, phrase := range group {
			for _, term := range phrase.Terms {
				var holders float64
				for _, segment := range e.segments {
					e.segment = segment
					for _, form := range term.Forms {
						holders += float64(e.count(textField, form))
					}
				}
				holders = min(holders, documents)
				e.rarity[term.Forms[0]] = float32(math.Log(1.2 + (documents-holders+0.5)/(holders+0.5)))
			}
		}
	}
}

// visit reads the id and the attributes of each document found in the current segment, and passes them to
// a function.
func (e *evaluation) visit(found scoredDocs, visit func(*Match)) {
	var match Match
	read := func(field string, _ byte, value []byte, _ []uint64) bool {
		if field == idField {
			match.ID = value
			return true
		}
		match.Attributes = value
		visit(&match)
		return false
	}
	var marked scoredDocs
	if e.request.Marked != "" && len(found) > 0 {
		marked = e.postings(tagField, e.request.Marked, found, nil)
	}
	if e.err != nil {
		// A list that could not be read may be the one that excludes or marks these documents.
		return
	}
	for _, h := range found {
		marked = marked.from(h.number)
		match.Marked = len(marked) > 0 && marked[0].number == h.number
		match.Score = h.score
		e.fail(e.segment.VisitDocument(uint64(h.number), read))
	}
}
