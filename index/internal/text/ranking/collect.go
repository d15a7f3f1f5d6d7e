package ranking

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/shards"
	"revenant/index/period"
)

// MaxCandidates is how many matches are held. With more, the worse half is only counted.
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
	// Doubtful is set if only the captures can tell whether it lies in the period.
	Doubtful bool

	first, last int64 // limited to the period
	score       float32
	family      uint32
	label       *label
	years       *yearSet
}

// Kind returns the kind of the document.
func (c *Candidate) Kind() extract.Kind { return c.label.kind }

// Period returns when its captures lie, within the period that was asked for.
func (c *Candidate) Period() period.Period {
	return period.Period{Start: time.Unix(c.first, 0).UTC(), End: time.Unix(c.last+1, 0).UTC()}
}

// A Collector gathers the matches of one search. Set its exported fields, then call Add.
type Collector struct {
	Order  Order
	Period period.Period
	// Allows reports whether the pages with a URL key may be hits.
	Allows func(key string) bool
	// AllowsBorrowed reports whether a document that has its text from another URL key may be a hit.
	AllowsBorrowed func(c *Candidate, lender string) bool
	// Capacity is MaxCandidates, except in tests.
	Capacity int

	candidates []*Candidate
	spare      []Candidate
	cutoff     *Candidate // once some were dropped, the worst that was not
	matches    int
	labels     map[string]*label
	yearSets   map[string]*yearSet
}

// Add takes a match, and reports whether it is allowed and certainly lies in the period.
func (c *Collector) Add(match *shards.Match) (certain bool) {
	if c.labels == nil {
		c.labels, c.yearSets = map[string]*label{}, map[string]*yearSet{}
	}
	if len(c.spare) == 0 {
		c.spare = make([]Candidate, 16+len(c.candidates)/16)
	}
	n, candidate := readNote(match.Note), &c.spare[0]
	*candidate = Candidate{ID: string(match.ID), family: n.family, years: c.yearSets[string(n.years)]}
	candidate.Key, _, _ = strings.Cut(candidate.ID, "\x00")
	if candidate.years == nil {
		candidate.years = readYears(string(n.years), c.Period)
		c.yearSets[string(n.years)] = candidate.years
	}
	if !c.date(candidate, &n) || !c.Allows(candidate.Key) {
		return false
	}
	if candidate.label = c.labels[string(n.label)]; candidate.label == nil {
		stored := string(n.label)
		candidate.label = readLabel(stored)
		c.labels[stored] = candidate.label
	}
	if len(n.lender) > 0 && !c.AllowsBorrowed(candidate, string(n.lender)) {
		return false
	}
	candidate.score = (match.Score + 0.01) * prominence(candidate)
	c.matches++
	candidate.label.matches++
	candidate.years.matches++
	if c.cutoff != nil && c.compare(candidate, c.cutoff) > 0 {
		return !candidate.Doubtful
	}
	c.candidates, c.spare = append(c.candidates, candidate), c.spare[1:]
	if len(c.candidates) > c.Capacity {
		c.sort()
		c.candidates = slices.Delete(c.candidates, c.Capacity/2, len(c.candidates))
		c.cutoff = c.candidates[len(c.candidates)-1]
	}
	return !candidate.Doubtful
}

// date sets a candidate's dates, and reports whether it may have a capture in the period.
func (c *Collector) date(candidate *Candidate, n *note) bool {
	candidate.first, candidate.last = n.first, n.last
	if c.Period.IsZero() {
		return true
	}
	if start := c.Period.Start; !start.IsZero() {
		candidate.first = max(n.first, start.Unix())
	}
	if end := c.Period.End; !end.IsZero() {
		candidate.last = min(n.last, end.Unix()-1)
	}
	candidate.Doubtful = candidate.first != n.first && candidate.last != n.last && !candidate.years.inside
	return candidate.first <= candidate.last && len(candidate.years.years) > 0
}

// prominence favours pages over files that have only a name, and a site's front over its depths.
func prominence(c *Candidate) float32 {
	weight := float32(1)
	if !c.Kind().HasText() {
		weight = 0.4
	}
	if path, inside := strings.CutPrefix(c.Key, c.label.home); inside && (path == "" || path == "/" || path == "/index.html" || path == "/index.htm") {
		weight *= 1.25
	}
	depth := strings.Count(strings.TrimSuffix(c.Key, "/"), "/") + strings.Count(c.Key, "?")
	return weight * (1 + 0.15/float32(1+depth))
}

// sort orders the candidates. Most comparisons are settled without a visit to either.
func (c *Collector) sort() {
	type entry struct {
		lead      float64
		candidate *Candidate
	}
	entries := make([]entry, len(c.candidates))
	for i, candidate := range c.candidates {
		entries[i] = entry{c.lead(candidate), candidate}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		switch {
		case a.lead < b.lead:
			return -1
		case a.lead > b.lead:
			return 1
		}
		return c.compare(a.candidate, b.candidate)
	})
	for i := range entries {
		c.candidates[i] = entries[i].candidate
	}
}

// lead is what candidates are first ordered by, the lowest first.
func (c *Collector) lead(candidate *Candidate) float64 {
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
	case c.lead(a) != c.lead(b):
		return cmp.Compare(c.lead(a), c.lead(b))
	case a.score != b.score:
		return cmp.Compare(b.score, a.score)
	case a.Key != b.Key:
		return strings.Compare(a.Key, b.Key)
	case a.last != b.last:
		return cmp.Compare(b.last, a.last)
	}
	return strings.Compare(a.ID, b.ID)
}
