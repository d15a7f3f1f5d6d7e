package index

import (
	"golang.org/x/sync/errgroup"

	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/ranking"
)

// A rare phrase of common words is looked for in hundreds of pages, so they are read several at
// once. There are more readers than cores, since most may be waiting for a disk.
const (
	aheadReaders = 8
	aheadMost    = 64
)

// An earlyCheck is what a check found before its turn, and what it would have cost.
type earlyCheck struct {
	verdict  ranking.Verdict
	err      error
	bytes    int64
	unworded int
}

// checkInTurn gives what check would. The candidates are the one in question and those after it.
func (s *search) checkInTurn(candidates []*ranking.Candidate, onPage bool) (ranking.Verdict, error) {
	candidate := candidates[0]
	if _, done := s.early[candidate]; !done && s.needsText && (s.failed > 0 || !onPage) && candidate.Kind() != extract.Mail {
		s.checkAhead(candidates)
	}
	early, done := s.early[candidate]
	if !done || onPage && early.verdict != ranking.Rejected { // A hit needs its snippet too.
		return s.check(candidate, onPage)
	}
	s.bytes += early.bytes
	s.unworded += early.unworded
	return early.verdict, early.err
}

// checkAhead reads no more candidates than have been checked so far, nor than the bytes left allow.
func (s *search) checkAhead(candidates []*ranking.Candidate) {
	affordable := (maxCheckedBytes - s.bytes) / (1 + s.bytes/int64(1+s.checks))
	candidates = candidates[:min(len(candidates), aheadMost, 1+s.checks, 1+int(max(0, affordable)))]
	s.early = make(map[*ranking.Candidate]*earlyCheck, len(candidates))
	var readers errgroup.Group
	readers.SetLimit(aheadReaders)
	for _, candidate := range candidates {
		if candidate.Kind() == extract.Mail { // Its check depends on the messages before it.
			continue
		}
		early := &earlyCheck{}
		s.early[candidate] = early
		readers.Go(func() error {
			own := search{archive: s.archive, ctx: s.ctx, asked: s.asked, query: s.query, needsText: true}
			early.verdict, early.err = own.check(candidate, false)
			early.bytes, early.unworded = own.bytes, own.unworded
			return nil
		})
	}
	_ = readers.Wait() // Each keeps its own error.
}
