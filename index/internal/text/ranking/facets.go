package ranking

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// maxFacets is how many of the largest sites are listed. There are never more kinds than that.
const maxFacets = 10

// Facets divide the hits. A URL counts once under each value that any of its documents has.
type Facets struct{ Sites, Years, Kinds []Facet }

// A Facet is a value and its number of hits.
type Facet struct {
	Value string
	Count int
}

// A facetCounter counts the hits by site, kind and year.
type facetCounter struct {
	first        map[string]*Candidate   // the first document of each URL, by URL key
	others       map[string][]*Candidate // the further documents of a URL that brought it a new kind or year
	sites, kinds map[string]int
	years        map[int]int
}

func newFacetCounter(size int) *facetCounter {
	return &facetCounter{
		first: make(map[string]*Candidate, size), others: map[string][]*Candidate{},
		sites: map[string]int{}, kinds: map[string]int{}, years: map[int]int{},
	}
}

func (n *facetCounter) has(key string) bool { return n.first[key] != nil }
func (n *facetCounter) urls() int           { return len(n.first) }

// add counts a document. The first one of a URL is counted in its groups, for addGroupCounts to sum up
// later. A further one adds only a kind or the years that its URL does not have yet.
func (n *facetCounter) add(c *Candidate) {
	first := n.first[c.Key]
	if first == nil {
		n.first[c.Key] = c
		c.siteKind.hits++
		c.years.hits++
		return
	}
	earlier := append([]*Candidate{first}, n.others[c.Key]...)
	added := false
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

// addGroupCounts adds the counts of the collector's groups. The function picks their matches or their
// hits.
func (n *facetCounter) addGroupCounts(c *Collector, count func(counts) int) {
	names := map[string]string{} // One name is chosen for each key, because /Taro/ and /taro/ are one site.
	for _, group := range c.siteKinds {
		if count(group.counts) > 0 {
			names[group.home] = max(names[group.home], group.site)
		}
	}
	for _, group := range c.siteKinds {
		if count(group.counts) > 0 {
			n.sites[names[group.home]] += count(group.counts)
			n.kinds[string(group.kind)] += count(group.counts)
		}
	}
	for _, set := range c.yearSets {
		for _, year := range set.years {
			if count(set.counts) > 0 {
				n.years[year] += count(set.counts)
			}
		}
	}
}

// facets returns the counts multiplied by scale.
func (n *facetCounter) facets(scale float64) Facets {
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
