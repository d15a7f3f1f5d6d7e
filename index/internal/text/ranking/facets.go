package ranking

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
)

const maxSiteFacets = 10

// Facets divide the hits. A URL counts once under each value that any of its documents has.
type Facets struct{ Sites, Years, Kinds []Facet }

// A Facet is a value and its number of hits.
type Facet struct {
	Value string
	Count int
}

type counter struct {
	first        map[string]*Candidate   // by URL key
	others       map[string][]*Candidate // those of a URL's further documents that added a value
	sites, kinds map[string]int
	years        map[int]int
}

func newCounter(size int) *counter {
	return &counter{
		first: make(map[string]*Candidate, size), others: map[string][]*Candidate{},
		sites: map[string]int{}, kinds: map[string]int{}, years: map[int]int{},
	}
}

func (n *counter) has(key string) bool { return n.first[key] != nil }
func (n *counter) urls() int           { return len(n.first) }

func (n *counter) add(c *Candidate) {
	first := n.first[c.Key]
	if first == nil {
		n.first[c.Key] = c
		n.addLabel(c.label, 1)
		n.addYears(c.years, 1)
		return
	}
	earlier, added := append([]*Candidate{first}, n.others[c.Key]...), false
	if !slices.ContainsFunc(earlier, func(e *Candidate) bool { return e.Kind() == c.Kind() }) {
		n.kinds[string(c.Kind())]++
		added = true
	}
	for _, year := range c.years.years {
		if !slices.ContainsFunc(earlier, func(e *Candidate) bool { return slices.Contains(e.years.years, year) }) {
			n.years[year]++
			added = true
		}
	}
	if added {
		n.others[c.Key] = append(n.others[c.Key], c)
	}
}

func (n *counter) addLabel(l *label, count int) {
	n.sites[l.site] += count
	n.kinds[string(l.kind)] += count
}

func (n *counter) addYears(set *yearSet, count int) {
	for _, year := range set.years {
		n.years[year] += count
	}
}

// countEveryMatch counts documents rather than URLs, which needs no candidates.
func (c *Collector) countEveryMatch() *counter {
	n := newCounter(0)
	for _, l := range c.labels {
		n.addLabel(l, l.matches)
	}
	for _, set := range c.yearSets {
		if set.matches > 0 {
			n.addYears(set, set.matches)
		}
	}
	return n
}

// facets returns the counts multiplied by scale.
func (n *counter) facets(scale float64) Facets {
	facet := func(value string, count int) Facet {
		return Facet{value, max(1, int(math.Round(float64(count)*scale)))}
	}
	largestFirst := func(counts map[string]int) (facets []Facet) {
		for value, count := range counts {
			facets = append(facets, facet(value, count))
		}
		slices.SortFunc(facets, func(a, b Facet) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Value, b.Value)) })
		return facets
	}
	f := Facets{Sites: largestFirst(n.sites), Kinds: largestFirst(n.kinds)}
	f.Sites = f.Sites[:min(len(f.Sites), maxSiteFacets)]
	for _, year := range slices.Sorted(maps.Keys(n.years)) {
		f.Years = append(f.Years, facet(strconv.Itoa(year), n.years[year]))
	}
	return f
}
