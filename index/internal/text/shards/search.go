package shards

import (
	"context"

	"github.com/blevesearch/bleve/v2/index/scorch"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/segments"
)

// Search returns the best matches of a request, and counts them all. A panic or a memory fault is the error
// of this search alone.
//
// bleve's searchers find the matches. Its collectors would take every one, and could not keep one for each
// URL. So a search sweeps the shards, and uses the doc values to advance the searchers past the documents that
// it has no use for:
//
//   - A sampler takes a sample of the URLs, which is all of them if they are few.
//   - A ranker takes the matches that rank before the worst that it keeps. By relevance, it shares the sampler's sweep.
//   - A recounter takes more of those facets of which the sample had too few.
func (s *Set) Search(ctx context.Context, request *engine.Request) (*engine.Result, error) {
	var result *engine.Result
	err := s.evaluate(ctx, request, func(e *evaluation) (err error) {
		result, err = e.run()
		return err
	})
	return result, err
}

// evaluate calls a function with a snapshot of every shard. Any damage that it meets becomes the set's Failure.
func (s *Set) evaluate(ctx context.Context, request *engine.Request, run func(*evaluation) error) error {
	s.replacing.RLock()
	defer s.replacing.RUnlock()
	e := &evaluation{ctx: ctx, dir: string(s.dir), request: request}
	for _, shard := range s.all() {
		snapshot, err := shard.snapshot()
		if err != nil {
			return err
		}
		defer snapshot.Close()
		if len(snapshot.Segments()) > 0 {
			e.snapshots = append(e.snapshots, snapshot)
		}
	}
	return s.failure.SetIfDamage(segments.Guard(e.dir, func() error { return run(e) }))
}

// An evaluation is one search.
type evaluation struct {
	ctx       context.Context
	dir       string
	request   *engine.Request
	snapshots []*scorch.IndexSnapshot
}

func (e *evaluation) run() (*engine.Result, error) {
	weighed, err := e.weighTerms()
	if err != nil {
		return nil, err
	}
	best := newContest(e.request, weighed.terms)
	if e.request.OnlyBest {
		err = e.sweep(best.newRanker)
		return best.result(), err
	}
	tally, err := e.countAndRank(best, e.guessMatches(weighed))
	if err != nil {
		return nil, err
	}
	result := best.result()
	result.Counts = tally.Counts()
	if e.request.OnlyCounted && !result.Counts.Exact {
		result.More = true
	}
	if e.request.Facets && !result.Counts.Exact {
		result.Counts.Facets, err = e.recount(tally, &result.Counts)
	}
	return result, err
}

// countAndRank takes the sample, and enters the matches in a contest. That needs a sweep of its own if the sample
// decides whether it is wanted, or gives it a start.
func (e *evaluation) countAndRank(best *contest, guess int) (*engine.Tally, error) {
	sharesSweep := e.request.Order == engine.Relevant && !e.request.OnlyCounted
	if sharesSweep {
		sample, err := e.count(guess, best.newRanker)
		return sample.tally, err
	}
	sample, err := e.count(guess, nil)
	if err != nil {
		return nil, err
	}
	isEstimate := sample.tally.Lots() < engine.Lots
	if isEstimate && e.request.OnlyCounted || !isEstimate && sample.tally.URLs() == 0 {
		return sample.tally, nil
	}
	if floor := sample.best.Floor(); floor != nil {
		best.leastDate = floor.Date
	}
	return sample.tally, e.sweep(best.newRanker)
}
