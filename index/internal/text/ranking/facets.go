package ranking

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// maxFacets is how many sites are given. There are fewer kinds than that.
const maxFacets = 10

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
		c.label.hits++
		c.years.hits++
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

// addTallies adds one of the two counts of each label and set of years.
func (n *counter) addTallies(c *Collector, count func(tally) int) {
	names := map[string]string{} // by home: /Taro/ and /taro/ are one site
	for _, l := range c.labels {
		if count(l.tally) > 0 {
			names[l.home] = max(names[l.home], l.site)
		}
	}
	for _, l := range c.labels {
		if count(l.tally) > 0 {
			n.sites[names[l.home]] += count(l.tally)
			n.kinds[string(l.kind)] += count(l.tally)
		}
	}
	for _, set := range c.yearSets {
		for _, year := range set.years {
			if count(set.tally) > 0 {
				n.years[year] += count(set.tally)
			}
		}
	}
}

// facets returns the counts multiplied by scale.
func (n *counter) facets(scale float64) Facets {
	facet := func(value string, count int) Facet {
		return Facet{value, max(1, int(math.Round(float64(count)*scale)))}
	}
	largest := func(counts map[string]int) (facets []Facet) {
		for value, count := range counts {
			next := facet(value, count)
			rank, _ := slices.BinarySearchFunc(facets, next, func(a, b Facet) int {
				return cmp.Or(b.Count-a.Count, strings.Compare(a.Value, b.Value))
			})
			if rank < maxFacets {
				facets = slices.Insert(facets[:min(len(facets), maxFacets-1)], rank, next)
			}
		}
		return facets
	}
	f := Facets{Sites: largest(n.sites), Kinds: largest(n.kinds)}
	for _, year := range slices.Sorted(maps.Keys(n.years)) {
		f.Years = append(f.Years, facet(strconv.Itoa(year), n.years[year]))
	}
	return f
}
