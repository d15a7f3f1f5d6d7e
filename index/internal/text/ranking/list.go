// Package ranking turns the best matches of a search into a list with one hit for each URL. It folds
// crawler traps, and corrects the engine's counts by what the checks of the matches find.
package ranking

import (
	"math"

	"revenant/index/internal/text/engine"
	"revenant/internal/trap"
)

const (
	// LargeFamily is the number of matching URLs from which all but a family's first few go to the end.
	LargeFamily = 20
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
	Listed int // how many of the hits are among the result's matches
	// Deferred is set if a large family has URLs that come after all the other hits.
	Deferred bool
	Total    int
	Exact    bool // false if Total and Facets are estimates
	Facets   engine.Facets
	// Similar counts, by a hit's key, the URLs that were folded into it.
	Similar map[string]int
}

// A Judge decides whether left[0] is a hit. The rest of left are the candidates that follow it. Position
// is the place, from 0, that the hit would have in the results, or -1 if its URL is already a hit through
// another document.
type Judge func(left []*engine.Match, position int) Verdict

// List passes a result's matches to a judge, best first, and counts the hits. NeedsChecks says that any
// match might be rejected, so that those which the result lacks make the total an estimate.
func List(request *engine.Request, result *engine.Result, judge Judge, needsChecks bool) Listing {
	families := familiesOf(request, result)
	candidates, deferred := families.arrange(request, result)
	listing := Listing{Exact: true, Deferred: deferred, Similar: map[string]int{}}
	tally := engine.NewTally(request, len(candidates))
	isHit := map[string]bool{}
	rejected := 0
	for i, candidate := range candidates {
		family := families[candidate.Family]
		position := listing.Listed
		if isHit[candidate.Key] {
			position = -1
		} else if family != nil && family.folded && family.shown != "" {
			continue
		}
		verdict := judge(candidates[i:], position)
		if position < 0 && verdict != Confirmed {
			continue
		}
		if verdict == Rejected {
			rejected++
			continue
		}
		isHit[candidate.Key] = true
		tally.Add(candidate)
		listing.Exact = listing.Exact && verdict == Confirmed
		if position >= 0 && verdict != Unchecked {
			listing.Listed++
		}
		if family != nil && family.folded && family.shown == "" {
			family.shown = candidate.Key
			listing.Similar[candidate.Key] = family.size - 1
		}
	}
	counts := result.Counts
	if result.More || result.Thinned {
		listing.Exact = listing.Exact && counts.Exact && !counts.Doubtful && !needsChecks && rejected == 0
		listing.estimate(counts, counts.Total-rejected, rejected)
	} else {
		counts = tally.Counts()
		listing.estimate(counts, counts.Total, rejected)
	}
	return listing
}

// estimate sets the total and the facets, given how many URLs were not rejected. It assumes that unchecked
// candidates pass as often as checked ones.
func (l *Listing) estimate(counts engine.Counts, remaining, rejected int) {
	unchecked := max(0, remaining-l.Listed)
	total := float64(l.Listed) + float64(unchecked)*float64(l.Listed+1)/float64(l.Listed+rejected+1)
	l.Total = int(math.Round(total))
	scale := total / float64(max(counts.Total, 1))
	scaled := func(facets []engine.Facet) (all []engine.Facet) {
		for _, f := range facets {
			all = append(all, engine.Facet{Value: f.Value, Count: max(1, int(math.Round(float64(f.Count)*scale)))})
		}
		return all
	}
	if l.Total > 0 {
		l.Facets = engine.Facets{Sites: scaled(counts.Facets.Sites), Years: scaled(counts.Facets.Years), Kinds: scaled(counts.Facets.Kinds)}
	}
}

// A family is the matching URLs that have one shape, such as the pages of a calendar. See package trap.
type family struct {
	ranks  map[string]int // each URL's place among the family's URLs, by URL key
	size   int            // its number of URLs, with those that the result lacks
	folded bool           // it is a crawler trap, and is shown as one hit
	shown  string         // the key of that hit
}

type families map[uint32]*family

// familiesOf groups a result's matches by family, and marks the crawler traps to be folded.
func familiesOf(request *engine.Request, result *engine.Result) families {
	all := families{}
	for _, candidate := range result.Matches {
		if candidate.Family == 0 {
			continue
		}
		f := all[candidate.Family]
		if f == nil {
			f = &family{ranks: map[string]int{}, size: result.Counts.Families[candidate.Family]}
			all[candidate.Family] = f
		}
		if _, seen := f.ranks[candidate.Key]; seen {
			continue
		}
		f.ranks[candidate.Key] = len(f.ranks)
		f.size = max(f.size, len(f.ranks))
		f.folded = f.size >= engine.FoldedFamily && request.Folds != nil && request.Folds(candidate.Key)
	}
	return all
}

// arrange returns the matches in the order of the hits. By relevance, all but the first few URLs of each large
// family come last. It reports whether any such URL would be a hit.
func (all families) arrange(request *engine.Request, result *engine.Result) (candidates []*engine.Match, deferred bool) {
	if request.Order != engine.Relevant {
		return result.Matches, false
	}
	var later []*engine.Match
	for _, candidate := range result.Matches {
		f := all[candidate.Family]
		if f != nil && f.size >= LargeFamily && f.ranks[candidate.Key] >= firstFew {
			later = append(later, candidate)
			deferred = deferred || !f.folded
		} else {
			candidates = append(candidates, candidate)
		}
	}
	// They must wait for a result that lacks no other match, and for a request that asks for more of them.
	if result.More || result.Thinned && request.PerGroup <= LargeFamily {
		return candidates, deferred
	}
	return append(candidates, later...), deferred
}

// FamilySite returns the value of a site: operator that lists the family of a URL.
func FamilySite(url, key string) string { return engine.SiteName(trap.Of(key).RootURL(url)) }
