package shards

import (
	"context"
	"slices"
	"sync"

	"github.com/blevesearch/bleve/v2/index/scorch"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/query"
	"revenant/index/internal/text/segments"
)

// A weightedTerm is a term of the request, with what decides its weight.
type weightedTerm struct {
	query.Term
	inTitle, inText int    // how often the request looks for it in each field
	holders         uint64 // the documents that have it in their text, once for each of its forms
	rarity          float32
}

// A weighing is the required terms, weighed by their rarity in all shards together, so that scores from
// different shards can be compared.
type weighing struct {
	lock  sync.Mutex // guards the counts while they are made
	terms []weightedTerm
	// withAll estimates the documents that have every term, as if the terms were independent within a segment.
	withAll float64
}

func (e *evaluation) weighTerms() (*weighing, error) {
	w := &weighing{}
	for _, phrase := range slices.Concat(e.request.Required...) {
		for _, term := range phrase.Terms {
			if phrase.Field == "" {
				w.terms = addTerm(w.terms, term, !phrase.InTitle)
			}
		}
	}
	err := e.inParallel(func(context.Context) shardWork { return w.addShard })
	documents := e.documents()
	for i := range w.terms {
		w.terms[i].rarity = engine.Rarity(documents, w.terms[i].holders)
	}
	return w, err
}

func (w *weighing) addShard(snapshot *scorch.IndexSnapshot) error {
	holders := make([]uint64, len(w.terms))
	withAll := 0.0
	for _, part := range snapshot.Segments() {
		segment, err := segments.NewScanner(part.Segment())
		if err != nil {
			return err
		}
		share := 1.0
		for i := range w.terms {
			own, err := holdersIn(segment, w.terms[i].Term)
			if err != nil {
				return err
			}
			holders[i] += own
			share *= min(1, float64(own)/float64(max(1, segment.Count())))
		}
		withAll += share * float64(segment.Count())
	}
	w.lock.Lock()
	defer w.lock.Unlock()
	for i := range w.terms {
		w.terms[i].holders += holders[i]
	}
	w.withAll += withAll
	return nil
}

// addTerm counts a term of the request. One that is repeated is listed once, so that it is read once.
func addTerm(terms []weightedTerm, term query.Term, inText bool) []weightedTerm {
	i := slices.IndexFunc(terms, func(other weightedTerm) bool { return other.Equal(term) })
	if i < 0 {
		i = len(terms)
		terms = append(terms, weightedTerm{Term: term})
	}
	terms[i].inTitle++
	if inText {
		terms[i].inText++
	}
	return terms
}

// documents counts those of all shards, deleted ones included.
func (e *evaluation) documents() (count uint64) {
	for _, snapshot := range e.snapshots {
		for _, part := range snapshot.Segments() {
			count += part.Segment().Count()
		}
	}
	return count
}

// holdersIn counts a segment's documents that have a term in their text, once for each of its forms.
func holdersIn(segment segments.Scanner, term query.Term) (holders uint64, err error) {
	for _, form := range term.Forms {
		postings, err := segment.Postings(segments.TextField, form)
		if err != nil {
			return 0, err
		}
		holders += postings.Count
	}
	return holders, nil
}
