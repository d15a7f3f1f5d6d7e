package shards

import (
	"slices"
	"sync"
	"sync/atomic"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/query"
	"revenant/index/internal/text/segments"
)

// A urlSample is the matches whose URLs are in the lots that a tally takes.
type urlSample struct {
	byDate bool
	lots   atomic.Int32 // the tally's, to be read without the lock

	lock  sync.Mutex
	tally *engine.Tally
	// best has the newest or the oldest of them, without scores. Documents lie roughly in the order of their
	// dates, so without that start each could be the best so far when a ranker reaches it.
	best *engine.Best
}

// count takes the sample. A guess at the number of matches lets it start with fewer lots, which saves work. If
// the tally then drops no more lots, the guess was too high and the sweep is repeated with a lower one. So the
// result does not depend on the guess. Unless newPartner is nil, its sweepers share the first sweep.
func (e *evaluation) count(guess int, newPartner func() sweeper) (*urlSample, error) {
	for {
		lots := lotsFor(guess)
		s := &urlSample{
			byDate: e.request.Order != engine.Relevant,
			tally:  engine.NewTallyOfLots(e.request, engine.ExactCounts, lots), best: engine.NewBest(e.request),
		}
		s.lots.Store(int32(lots))
		err := e.sweep(func() sweeper {
			if newPartner == nil {
				return &sampler{urlSample: s}
			}
			return &sweeperPair{first: &sampler{urlSample: s}, second: newPartner()}
		})
		if err != nil || lots == engine.Lots || s.tally.Lots() < lots {
			return s, err
		}
		newPartner = nil
		guess = min(guess/2, s.tally.URLs()*(engine.Lots/lots))
	}
}

// lotsFor returns the fewest lots that would still hold more of the matches than a tally keeps.
func lotsFor(matches int) int {
	const overflowing = engine.ExactCounts * 11 / 10
	lots := engine.Lots
	for ; matches/2 >= overflowing && lots > 2; matches /= 2 {
		lots /= 2
	}
	return lots
}

// guessMatches estimates the number of matches from the terms. It returns 0 for a request that is confined to
// some sites or to titles, or has a phrase, since the terms then say too little.
func (e *evaluation) guessMatches(weighed *weighing) int {
	isNarrow := func(p query.Phrase) bool { return p.InTitle || p.Field != "" || len(p.PairHashes) > 0 }
	if len(e.request.Keys) > 0 || slices.ContainsFunc(slices.Concat(e.request.Required...), isNarrow) {
		return 0
	}
	return int(weighed.withAll)
}

// A sampler is the sweeper that takes a sample.
type sampler struct {
	*urlSample
	segment segments.Scanner
}

func (s *sampler) enter(segment segments.Scanner) error {
	s.segment = segment
	return nil
}

func (s *sampler) next(from, to uint32) uint32 {
	return s.segment.FirstInLots(int(s.lots.Load()), from, to)
}

func (s *sampler) take(_ uint32, m *engine.Match) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.tally.Add(m)
	if lots := int32(s.tally.Lots()); lots != s.lots.Load() {
		s.lots.Store(lots)
	}
	if s.byDate {
		s.best.Add(copyOf(m))
	}
}
