package search

import (
	"slices"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/ranking"
)

const (
	// A search first asks the engine for this many matches, and for more only if they do not fill its page.
	firstMatches = 256
	maxMatches   = 50_000
	// maxDatedMatches is about how many matches are looked up to find the dates by which they are sorted.
	maxDatedMatches = 4000
)

// list gets the best matches from the engine, and checks them until the page is full.
func (s *search) list() (ranking.Listing, error) {
	end := s.asked.Offset + s.asked.Limit
	s.request.Limit = min(max(firstMatches, 2*end), maxMatches)
	if s.asked.DistinctPictures {
		// Identical pictures are told apart only among the matches that are returned.
		s.request.Limit = min(4*s.request.Limit, maxMatches)
	}
	s.request.PerGroup = ranking.LargeFamily
	if s.asked.Sort != ByRelevance {
		s.request.PerGroup += end // The URLs of a large family keep their places.
	}
	for {
		result, err := s.bestMatches()
		if err != nil {
			return ranking.Listing{}, err
		}
		s.sortByShownDates(result)
		s.beginListing()
		listing := ranking.List(s.request, result, s.judgeDistinct, s.needsText || s.hasRemovals || s.asked.DistinctPictures)
		if s.err != nil || listing.Listed >= end || s.pageCutShort || !s.widen(result, &listing) {
			return listing, s.err
		}
	}
}

// bestMatches passes the request to the engine. The matches are counted only the first time.
func (s *search) bestMatches() (*engine.Result, error) {
	request := *s.request
	request.OnlyBest = s.counts != nil
	request.Facets = request.Facets && !request.OnlyBest
	result, err := s.text.Search(s.ctx, &request)
	if err != nil {
		return nil, err
	}
	if s.counts == nil {
		s.counts = &result.Counts
	}
	result.Counts = *s.counts
	return result, nil
}

// widen changes the request so that it returns more matches, and reports whether that can give more hits.
func (s *search) widen(result *engine.Result, listing *ranking.Listing) bool {
	r := s.request
	switch {
	case result.More && s.canWiden():
		r.Limit = min(4*r.Limit, maxMatches)
		return true
	case !result.More && result.Thinned && (listing.Deferred || s.rejected > 0 || s.asked.DistinctPictures) && r.PerGroup < maxMatches:
		// The page lies among the URLs of large families, which come last.
		r.PerGroup = min(max(4*r.PerGroup, r.Limit), maxMatches)
		return true
	}
	return false
}

func (s *search) canWiden() bool {
	return s.request.Limit < maxMatches && len(s.shownDates) < maxDatedMatches
}

// sortByShownDates orders a result by the captures that its hits will show. If a document was also captured
// outside the period, the engine knows only a date that the capture inside cannot rank before.
func (s *search) sortByShownDates(result *engine.Result) {
	if s.asked.Sort == ByRelevance || s.query.Period.IsZero() || len(result.Matches) == 0 {
		return
	}
	last := *result.Matches[len(result.Matches)-1]
	for _, m := range result.Matches {
		if m.Date != s.request.SortDate(m.First, m.Last) {
			m.Date = s.shownDate(m)
		}
	}
	slices.SortFunc(result.Matches, engine.Compare)
	// A match that has fallen behind the last one may also belong behind some that the engine left out.
	certain, isLast := slices.BinarySearchFunc(result.Matches, &last, engine.Compare)
	if isLast {
		certain++
	}
	if result.More && s.canWiden() {
		result.Matches = result.Matches[:certain]
	} else {
		s.orderCutShort = result.More && certain < s.asked.Offset+s.asked.Limit
	}
}

// shownDate returns the Rank.Date of the capture that is shown for a match.
func (s *search) shownDate(m *engine.Match) int64 {
	if date, known := s.shownDates[m.ID]; known || s.err != nil {
		return date
	}
	date := m.Date
	c, _, err := s.captureOf(m)
	if c == nil {
		s.err = err
		s.rejectedIDs[m.ID] = true
	} else {
		date = s.request.SortDate(c.Time.Unix(), c.Time.Unix())
	}
	s.shownDates[m.ID] = date
	return date
}
