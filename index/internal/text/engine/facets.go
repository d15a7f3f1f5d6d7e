package engine

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"revenant/index/internal/text/extract"
)

// A facetCounter counts URLs by site, year and kind.
type facetCounter struct {
	sites map[string]Facet // by FoldSite
	years map[int]int
	kinds []int
}

// FoldSite returns a name that the spellings of a site share, such as /Taro/ and /taro/.
func FoldSite(site string) string {
	if strings.Contains(site, "%") {
		unescaped, _ := url.PathUnescape(site) // It is empty after an error.
		site = cmp.Or(unescaped, site)
	}
	return strings.ToLower(site)
}

func (c *facetCounter) add(u *talliedURL, weight int) {
	if u.site != "" {
		folded := FoldSite(u.site)
		site := c.sites[folded]
		c.sites[folded] = Facet{max(site.Value, u.site), site.Count + weight}
	}
	for _, year := range u.years {
		c.years[year] += weight
	}
	for i := range c.kinds {
		if u.kinds&(1<<i) != 0 {
			c.kinds[i] += weight
		}
	}
}

func (c *facetCounter) facets() Facets {
	var f Facets
	for _, site := range c.sites {
		// There are thousands, so only the largest so far are kept in order.
		if len(f.Sites) < MaxSites || largestFirst(site, f.Sites[MaxSites-1]) < 0 {
			place, _ := slices.BinarySearchFunc(f.Sites, site, largestFirst)
			f.Sites = slices.Insert(f.Sites[:min(len(f.Sites), MaxSites-1)], place, site)
		}
	}
	for year, count := range c.years {
		f.Years = append(f.Years, Facet{strconv.Itoa(year), count})
	}
	for i, count := range c.kinds {
		f.Kinds = append(f.Kinds, Facet{string(extract.Kinds[i]), count})
	}
	f.Tidy()
	return f
}

func largestFirst(a, b Facet) int {
	if a.Count != b.Count {
		return b.Count - a.Count
	}
	return strings.Compare(a.Value, b.Value)
}

// Tidy puts the facets in order, and drops those that are empty and all but the largest sites.
func (f *Facets) Tidy() {
	for _, list := range []*[]Facet{&f.Sites, &f.Years, &f.Kinds} {
		*list = slices.DeleteFunc(*list, func(facet Facet) bool { return facet.Count == 0 })
	}
	slices.SortFunc(f.Sites, largestFirst)
	slices.SortFunc(f.Kinds, largestFirst)
	slices.SortFunc(f.Years, func(a, b Facet) int { return strings.Compare(a.Value, b.Value) })
	f.Sites = slices.Clone(f.Sites[:min(len(f.Sites), MaxSites)])
}
