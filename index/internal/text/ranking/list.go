package ranking

import (
	"slices"

	"revenant/index/internal/trap"
)

const (
	// foldedFamily is the number of matching URLs from which a crawler trap is shown as one hit.
	foldedFamily = 5
	// Of any other family with largeFamily matching URLs, all but the first few go to the end.
	largeFamily, firstFew = 20, 3
)

// A Verdict is what checking a candidate against its captures found.
type Verdict int

// The verdicts.
const (
	Rejected  Verdict = iota
	Confirmed         // or not in need of a check
	Unknown           // listed, though it could not be checked
	Unchecked         // the budget is spent, so it is not listed, and only counts towards an estimate
)

// A Listing is the outcome of walking the candidates.
type Listing struct {
	Total  int
	Exact  bool
	Facets Facets
	// Similar counts, by a hit's key, the URLs that were folded into it.
	Similar map[string]int
}

// A Judge decides on the first of the candidates that are left, which would be the hit at a
// position, counted from 0. That is -1 for a further document of a URL that is a hit already.
type Judge func(left []*Candidate, position int) Verdict

// List puts the candidates to a judge, best first. A crawler trap is left unfolded if the
// function says so of the key that its URLs start with.
func (c *Collector) List(judge Judge, unfolded func(root string) bool) Listing {
	c.sort()
	families := c.families(unfolded)
	listing := Listing{Exact: c.cutoff == nil, Similar: map[string]int{}}
	counts := newCounter(len(c.candidates))
	var listed, rejected int
	for i, candidate := range c.candidates {
		family, position := families[candidate.family], listed
		if counts.has(candidate.Key) {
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
		counts.add(candidate)
		listing.Exact = listing.Exact && verdict == Confirmed
		if position >= 0 && verdict != Unchecked {
			listed++
		}
		if family != nil && family.shown == "" {
			family.shown = candidate.Key
		}
	}

	// What was not checked is taken to pass as often as what was, and what was dropped to be like what was kept.
	counted := counts.urls()
	estimate := float64(listed) + float64(counted-listed)*float64(listed+1)/float64(listed+rejected+1)
	if c.cutoff != nil {
		estimate *= float64(c.matches) / float64(len(c.candidates))
		counts, counted = newCounter(0), c.matches // documents rather than URLs, which needs no candidates
		counts.addTallies(c, func(t tally) int { return t.matches })
	} else {
		counts.addTallies(c, func(t tally) int { return t.hits })
	}
	listing.Total = int(estimate + 0.5)
	listing.Facets = counts.facets(estimate / float64(max(counted, 1)))
	return listing
}

// A family is the matching URLs of one shape.
type family struct {
	ranks  map[string]int // by URL key
	folded bool
	shown  string // the key of its first hit
}

// families finds those that would flood the results, and moves most of a finite one to the end.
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
		if f.ranks[candidate.Key] = len(f.ranks); len(f.ranks) == foldedFamily {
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

// FamilySite returns what to put after site: to list the family of a URL.
func FamilySite(url, key string) string { return siteName(trap.Of(key).RootURL(url)) }
