package shards

import (
	"cmp"
	"context"
	"sync"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/segments"
)

// Each passes every match of a request to visit, in one sweep of the shards.
func (s *Set) Each(ctx context.Context, request *engine.Request, visit func(*engine.Match) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	v := &visitor{visit: visit, stop: cancel}
	err := s.evaluate(ctx, request, func(e *evaluation) error {
		weighed, err := e.weighTerms()
		if err != nil {
			return err
		}
		return e.sweep(func() sweeper { return &lister{visitor: v, ranker: ranker{scorer: termScorer{terms: weighed.terms}}} })
	})
	return cmp.Or(v.err, err)
}

// A visitor lets the sweepers of Each call its function one at a time, until that fails.
type visitor struct {
	visit func(*engine.Match) error
	stop  context.CancelFunc

	lock sync.Mutex
	err  error
}

// A lister is the sweeper that takes every match. It scores them as a ranker does.
type lister struct {
	ranker
	visitor  *visitor
	released uint32 // the document at which the segment was last released
}

// documentsInMemory is how many documents a lister passes before it releases their segment. Otherwise the
// ids of all matches would become resident.
const documentsInMemory = 1 << 15

func (l *lister) enter(segment segments.Scanner) error {
	l.segment.Release()
	l.released = 0
	return l.ranker.enter(segment)
}

func (l *lister) next(from, _ uint32) uint32 { return from }

func (l *lister) take(document uint32, m *engine.Match) {
	if document-l.released >= documentsInMemory {
		l.segment.Release()
		l.released = document
	}
	m.Score = l.score(document)
	v := l.visitor
	v.lock.Lock()
	defer v.lock.Unlock()
	if v.err == nil {
		v.err = v.visit(m)
	}
	if v.err != nil {
		v.stop()
	}
}
