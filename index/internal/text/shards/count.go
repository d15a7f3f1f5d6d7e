package shards

import (
	"sync"
	"sync/atomic"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/segments"
)

// A urlSample is the matches whose URLs are in the lots that a tally takes.
type urlSample struct {
	byDate bool
	lots   atomic.Int32 // the tally's, to be read without the lock

	lock  sync.Mutex
	tally *engine.Tally
	// best has the newest or the oldest of them, without scores. Documents lie roughly in the order of their
	// dates, so without that start each could be the best so far when findBest reaches it.
	best *engine.Best
}

func (e *evaluation) count() (*urlSample, error) {
	s := &urlSample{
		byDate: e.request.Order != engine.Relevant,
		tally:  engine.NewTally(e.request, engine.ExactCounts), best: engine.NewBest(e.request),
	}
	s.lots.Store(engine.Lots)
	return s, e.sweep(func() sweeper { return &sampler{urlSample: s} })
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

func (s *sampler) next(from uint32) uint32 {
	lots := s.lots.Load()
	end := uint32(s.segment.Count())
	for from < end && int32(s.segment.Values(from).Lot) >= lots {
		from++
	}
	return from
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
