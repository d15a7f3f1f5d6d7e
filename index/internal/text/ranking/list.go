package ranking

import (
	"slices"

	"revenant/internal/trap"
)

const (
	// foldedFamily is the number of matching URLs from which a crawler trap is shown as one hit.
	foldedFamily = 5
	// Of any other family with largeFamily matching URLs, all but the first few go to the end.
	largeFamily = 20
	firstFew    = 3
)

// A Verdict is what checking a candidate against its captures found.
type Verdict int

// The verdicts.
const (
	Rejected  Verdict = iota // it is not a hit
	Confirmed                // it is a hit, or needed no check
	Unknown                  // it is listed, although its text could not be read
	Unchecked                // it was not checked, so it is not listed, and only counts towards an estimate
)

// A Listing is what List found about all the hits together.
type Listing struct {
	Total  int
	Exact  bool // false if Total and Facets are estimates
	Facets Facets
	// Similar counts, by a hit's key, the URLs that were folded into it.
	Similar map[string]int
}

// A Judge decides whether left[0] is a hit. The rest of left are the candidates that follow it. Position
// is the place, from 0, that the hit would have in the results, or -1 if its URL is already a hit through
// another document.
type Judge func(left []*Candidate, position int) Verdict

// List passes the candidates to a judge, best first, and counts the hits. The URLs of a crawler trap are
// folded into one hit, unless unfolded returns true for the key prefix that they share.
func (c *Collector) List(judge Judge, unfolded func(root string) bool) Listing {
	c.sort()
	families := c.families(unfolded)
	listing := Listing{Exact: c.cutoff == nil, Similar: map[string]int{}}
	counter := newFacetCounter(len(c.candidates))
	var listed, rejected int
	for i, candidate := range c.candidates {
		family := families[candidate.family]
		position := listed
		if counter.has(candidate.Key) {
			position = -1
		} else if family != nil && family.folded && family.shown != "" {
			listing.Similar[family.shown] = len(family.ranks) - 1
			continue
		}
		verdict := judge(c.candidates[i:], position)
		if position < 0 && verdict != Confirmed {
			continue
		}
		if verdict == Rejected {
			rejected++
			continue
		}
		counter.add(candidate)
		listing.Exact = listing.Exact && verdict == Confirmed
		if position >= 0 && verdict != Unchecked {
			listed++
		}
		if family != nil && family.shown == "" {
			family.shown = candidate.Key
		}
	}

	// The estimate assumes that unchecked candidates pass as often as checked ones, and that dropped
	// matches are like those that were kept.
	counted := counter.urls()
	estimate := float64(listed) + float64(counted-listed)*float64(listed+1)/float64(listed+rejected+1)
	if c.cutoff != nil {
		estimate *= float64(c.matches) / float64(len(c.candidates))
		// The dropped candidates' URLs are unknown, so the facets count documents in their place.
		counter = newFacetCounter(0)
		counted = c.matches
		counter.addGroupCounts(c, func(t counts) int { return t.matches })
	} else {
		counter.addGroupCounts(c, func(t counts) int { return t.hits })
	}
	listing.Total = int(estimate + 0.5)
	listing.Facets = counter.facets(estimate / float64(max(counted, 1)))
	return listing
}

// A family is the matching URLs that have one shape, such as the pages of a calendar. See package trap.
type family struct {
	ranks  map[string]int // each URL's place among the family's URLs, by URL key
	folded bool           // it is a crawler trap, and is shown as one hit
	shown  string         // the key of its first hit
}

// families groups the candidates by family, and marks the crawler traps to be folded. When the order is by
// relevance, it also moves all but the first few URLs of a large family to the end.
func (c *Collector) families(unfolded func(root string) bool) map[uint32]*family {
	all := map[uint32]*family{}
	for _, candidate := range c.candidates {
		if candidate.family == 0 {
			continue
		}
		f := all[candidate.family]
		if f == nil {
			f = &family{ranks: map[string]int{}}
			all[candidate.family] = f
		}
		if _, seen := f.ranks[candidate.Key]; seen {
			continue
		}
		f.ranks[candidate.Key] = len(f.ranks)
		if len(f.ranks) == foldedFamily {
			shape := trap.Of(candidate.Key)
			f.folded = shape.Reason != "" && !unfolded(shape.Root())
		}
	}
	if c.Order == Relevant && len(all) > 0 {
		var later []*Candidate
		c.candidates = slices.DeleteFunc(c.candidates, func(candidate *Candidate) bool {
			f := all[candidate.family]
			crowds := f != nil && len(f.ranks) >= largeFamily && f.ranks[candidate.Key] >= firstFew
			if crowds {
				later = append(later, candidate)
			}
			return crowds
		})
		c.candidates = append(c.candidates, later...)
	}
	return all
}

// FamilySite returns the value of a site: operator that lists the family of a URL.
func FamilySite(url, key string) string { return siteName(trap.Of(key).RootURL(url)) }
