package index

import (
	"golang.org/x/sync/errgroup"

	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/ranking"
)

// Each check reads from several places on disk, so candidates are checked several at once. There
// are more readers than cores, since most may be waiting.
const (
	aheadReaders = 10
	aheadMost    = 64
)

// An earlyCheck is what a check found before its turn, and what it would have cost.
type earlyCheck struct {
	forPage bool // it was made as for a hit of the page
	verdict ranking.Verdict
	hits    []Hit
	err     error
	bytes   int64
}

// checkInTurn gives what check would. The candidates are the one in question and those after it.
func (s *search) checkInTurn(candidates []*ranking.Candidate, position int) (ranking.Verdict, error) {
	candidate, onPage := candidates[0], s.isOnPage(position)
	if _, done := s.early[candidate]; !done && candidate.Kind() != extract.Mail {
		s.checkAhead(candidates, position)
	}
	early, done := s.early[candidate]
	if !done || onPage != early.forPage && early.verdict != ranking.Rejected {
		return s.check(candidate, onPage)
	}
	s.bytes, s.hits = s.bytes+early.bytes, append(s.hits, early.hits...)
	return early.verdict, early.err
}

// checkAhead checks the candidates that are likely to be wanted next, as if each would pass.
func (s *search) checkAhead(candidates []*ranking.Candidate, position int) {
	candidates = candidates[:min(len(candidates), aheadMost, s.likelyWanted(len(candidates), position))]
	s.early = make(map[*ranking.Candidate]*earlyCheck, len(candidates))
	var readers errgroup.Group
	readers.SetLimit(aheadReaders)
	for i, candidate := range candidates {
		if candidate.Kind() == extract.Mail { // Its check depends on the messages before it.
			continue
		}
		early := &earlyCheck{forPage: position >= 0 && s.isOnPage(position+i)}
		s.early[candidate] = early
		readers.Go(func() error {
			own := search{archive: s.archive, ctx: s.ctx, asked: s.asked, query: s.query, needsText: s.needsText}
			early.verdict, early.err = own.check(candidate, early.forPage)
			early.hits, early.bytes = own.hits, own.bytes
			return nil
		})
	}
	_ = readers.Wait() // Each keeps its own error.
}

// likelyWanted returns how many of the candidates that are left to check at once. Those beyond the
// page's own are no more than have been checked so far, nor than the bytes left allow.
func (s *search) likelyWanted(left, position int) int {
	ownPage, others := 0, s.failed
	if s.isOnPage(position) {
		ownPage = s.asked.Offset + s.asked.Limit - position
	}
	if ownPage == 0 || s.canCheckAll(left) {
		others = s.checks
	}
	affordable := (maxCheckedBytes - s.bytes) / (1 + s.bytes/int64(1+s.checks))
	return max(1, ownPage) + min(others, int(max(0, affordable)))
}
