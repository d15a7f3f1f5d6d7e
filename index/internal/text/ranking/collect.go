package ranking

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/shards"
	"revenant/internal/period"
)

// MaxCandidates is how many matches are held in memory. When there are more, the worse half is dropped,
// and only counts towards the total.
const MaxCandidates = 100_000

// Order says which candidates come first.
type Order int

// The orders.
const (
	Relevant Order = iota
	Newest
	Oldest
)

// A Candidate is a document that the index matched.
type Candidate struct {
	ID, Key string
	// Doubtful is set if the document was captured before and after the period that was asked for, and
	// only its captures can tell whether it was also captured within it.
	Doubtful bool

	first, last int64 // the Unix times of its first and last capture, clamped to the period
	score       float32
	family      uint32 // the hash of its URL's shape, or 0
	siteKind    *siteKind
	years       *yearSet
}

// Kind returns the kind of the document.
func (c *Candidate) Kind() extract.Kind { return c.siteKind.kind }

// Period returns the part of the period that was asked for in which the document's captures lie.
func (c *Candidate) Period() period.Period {
	return period.Period{Start: time.Unix(c.first, 0).UTC(), End: time.Unix(c.last+1, 0).UTC()}
}

// A Collector gathers the matches of one search. Set its exported fields, then call Add.
type Collector struct {
	Order  Order
	Period period.Period
	// Allows reports whether the pages with a URL key may be hits.
	Allows func(key string) bool
	// Admits, unless it is nil, makes the final decision on a match that has passed the other tests. For a
	// revisit that has its text from another URL, originalKey is that URL's key.
	Admits func(c *Candidate, match *shards.Match, originalKey string) bool
	// Capacity is MaxCandidates, except in tests.
	Capacity int

	candidates []*Candidate
	spare      []Candidate          // allocated in bulk, and not yet used
	cutoff     *Candidate           // the worst candidate that was kept when others were dropped, or nil
	matches    int                  // the number of matches, dropped ones included
	siteKinds  map[string]*siteKind // by encoded form, as yearSets is
	yearSets   map[string]*yearSet
}

// Add records a match, and reports whether it is allowed and certainly lies in the period.
func (c *Collector) Add(match *shards.Match) (certain bool) {
	if c.siteKinds == nil {
		c.siteKinds = map[string]*siteKind{}
		c.yearSets = map[string]*yearSet{}
	}
	if len(c.spare) == 0 {
		c.spare = make([]Candidate, 16+len(c.candidates)/16)
	}
	stored := decodeAttributes(match.Attributes)
	candidate := &c.spare[0]
	*candidate = Candidate{ID: string(match.ID), family: stored.family, years: c.yearSetOf(stored.years)}
	candidate.Key, _, _ = strings.Cut(candidate.ID, "\x00")
	if !c.clampDates(candidate, &stored) || !c.Allows(candidate.Key) {
		return false
	}
	candidate.siteKind = c.siteKindOf(stored.siteKind)
	if c.Admits != nil && !c.Admits(candidate, match, string(stored.originalKey)) {
		return false
	}
	candidate.score = (match.Score + 0.01) * prominence(candidate)
	c.matches++
	candidate.siteKind.matches++
	candidate.years.matches++
	if c.cutoff != nil && c.compare(candidate, c.cutoff) > 0 {
		return !candidate.Doubtful
	}
	c.candidates = append(c.candidates, candidate)
	c.spare = c.spare[1:]
	if len(c.candidates) > c.Capacity {
		c.sort()
		c.candidates = slices.Delete(c.candidates, c.Capacity/2, len(c.candidates))
		c.cutoff = c.candidates[len(c.candidates)-1]
	}
	return !candidate.Doubtful
}

func (c *Collector) yearSetOf(encoded []byte) *yearSet {
	set := c.yearSets[string(encoded)]
	if set == nil {
		key := string(encoded)
		set = parseYearSet(key, c.Period)
		c.yearSets[key] = set
	}
	return set
}

func (c *Collector) siteKindOf(encoded []byte) *siteKind {
	group := c.siteKinds[string(encoded)]
	if group == nil {
		key := string(encoded)
		group = parseSiteKind(key)
		c.siteKinds[key] = group
	}
	return group
}

// clampDates sets a candidate's dates, and reports whether it may have a capture in the period.
func (c *Collector) clampDates(candidate *Candidate, stored *attributes) bool {
	candidate.first, candidate.last = stored.first, stored.last
	if c.Period.IsZero() {
		return true
	}
	if start := c.Period.Start; !start.IsZero() {
		candidate.first = max(stored.first, start.Unix())
	}
	if end := c.Period.End; !end.IsZero() {
		candidate.last = min(stored.last, end.Unix()-1)
	}
	spansPeriod := candidate.first != stored.first && candidate.last != stored.last
	candidate.Doubtful = spansPeriod && !candidate.years.hasWholeYear
	return candidate.first <= candidate.last && len(candidate.years.years) > 0
}

// prominence returns a factor for a candidate's score. It favours pages with text over files that have
// only a name, and a site's home page and short URLs over deep ones.
func prominence(c *Candidate) float32 {
	weight := float32(1)
	if !c.Kind().HasText() {
		weight = 0.4
	}
	path, onSite := strings.CutPrefix(c.Key, c.siteKind.home)
	isHomePath := path == "" || path == "/" || path == "/index.html" || path == "/index.htm"
	if onSite && isHomePath {
		weight *= 1.25
	}
	depth := strings.Count(strings.TrimSuffix(c.Key, "/"), "/") + strings.Count(c.Key, "?")
	return weight * (1 + 0.15/float32(1+depth))
}

// sort orders the candidates. It copies their sort keys into one array, so that most comparisons need not
// follow a pointer.
func (c *Collector) sort() {
	type entry struct {
		sortKey   float64
		candidate *Candidate
	}
	entries := make([]entry, len(c.candidates))
	for i, candidate := range c.candidates {
		entries[i] = entry{c.sortKey(candidate), candidate}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		switch {
		case a.sortKey < b.sortKey:
			return -1
		case a.sortKey > b.sortKey:
			return 1
		}
		return c.compare(a.candidate, b.candidate)
	})
	for i := range entries {
		c.candidates[i] = entries[i].candidate
	}
}

// sortKey returns the value by which candidates are ordered, the lowest first. compare breaks ties.
func (c *Collector) sortKey(candidate *Candidate) float64 {
	switch c.Order {
	case Newest:
		return -float64(candidate.last)
	case Oldest:
		return float64(candidate.first)
	}
	return -float64(candidate.score)
}

// compare is a total order, so that pages of results never overlap.
func (c *Collector) compare(a, b *Candidate) int {
	switch {
	case c.sortKey(a) != c.sortKey(b):
		return cmp.Compare(c.sortKey(a), c.sortKey(b))
	case a.score != b.score:
		return cmp.Compare(b.score, a.score)
	case a.Key != b.Key:
		return strings.Compare(a.Key, b.Key)
	case a.last != b.last:
		return cmp.Compare(b.last, a.last)
	}
	return strings.Compare(a.ID, b.ID)
}
