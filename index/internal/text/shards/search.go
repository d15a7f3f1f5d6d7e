package shards

import (
	"context"
	"errors"
	"math"

	"github.com/blevesearch/bleve/v2/index/scorch"

	"revenant/index/internal/text/query"
	"revenant/index/urlkey"
)

// A Request selects documents. A phrase matches by its terms and seams, which a few documents have
// without having the phrase.
type Request struct {
	Required [][]query.Phrase
	Excluded []query.Phrase // those that need the text are left to the caller
	AnyOrder bool           // of a phrase's terms: its seams are not asked for
	// Tags holds groups of alternatives. A document has a tag of every group, and none of NotTags.
	Tags    [][]string
	NotTags []string
	// IDs, if not empty, says that only ids in these spans are wanted. Others may still be visited.
	IDs []urlkey.Span
}

// A Match is a document that a request selects. Its bytes are valid during the visit.
type Match struct {
	ID, Note []byte
	Score    float32
}

// Search visits every match, in no order. It reports whether a prefix had too many words for
// all of them to be tried.
//
// bleve's own search keeps the best few matches of each shard. Folding matches by URL and
// counting them needs all, scored alike across shards, so this reads its segments directly.
func (s *Set) Search(ctx context.Context, request *Request, visit func(*Match)) (partial bool, err error) {
	e := evaluation{ctx: ctx, request: request, rarity: map[string]float32{}}
	for _, shard := range s.all() {
		reader, err := shard.Reader()
		if err != nil {
			return false, err
		}
		defer reader.Close()
		snapshot, ok := reader.(*scorch.IndexSnapshot)
		if !ok {
			return false, errors.New("the text index is of an unknown type")
		}
		e.segments = append(e.segments, snapshot.Segments()...)
	}
	e.weighTerms()
	for _, segment := range e.segments {
		if e.fail(ctx.Err()); e.err != nil {
			break
		}
		e.segment = segment
		e.visit(e.matches(), visit)
	}
	return e.partial, e.err
}

// An evaluation is one search. It works through one segment at a time, and keeps the first error.
type evaluation struct {
	ctx      context.Context
	request  *Request
	segments []*scorch.SegmentSnapshot
	rarity   map[string]float32 // by a term's first form

	segment *scorch.SegmentSnapshot
	partial bool
	err     error
}

func (e *evaluation) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// weighTerms finds each term's inverse document frequency, which its forms share.
func (e *evaluation) weighTerms() {
	var documents float64
	for _, segment := range e.segments {
		documents += float64(segment.Count())
	}
	for _, group := range e.request.Required {
		for _, phrase := range group {
			for _, term := range phrase.Terms {
				var holders float64
				for _, e.segment = range e.segments {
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

func (e *evaluation) visit(found hits, visit func(*Match)) {
	var match Match
	read := func(field string, _ byte, value []byte, _ []uint64) bool {
		if field == idField {
			match.ID = value
			return true
		}
		match.Note = value
		visit(&match)
		return false
	}
	for _, h := range found {
		match.Score = h.score
		e.fail(e.segment.VisitDocument(uint64(h.number), read))
	}
}
