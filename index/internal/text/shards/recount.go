package shards

import (
	"hash/maphash"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"sync"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/extract"
	"revenant/index/urlkey"
)

// A share is a facet's value. If the sample has too few of its URLs for an estimate within 5%, it is counted
// again, from as many lots as it needs, which for a small one is all of them.
type share struct {
	value    string
	estimate int      // from the sample
	lots     int      // 0 if the estimate is good enough
	urls     []uint64 // the hashes of the keys that were found in those lots, some perhaps repeated
}

// A siteShare is the share of a site.
type siteShare struct {
	share
	folded string
	keys   urlkey.Span // all its URLs lie in this, and perhaps others
}

// A recount counts some shares.
type recount struct {
	request *engine.Request
	tally   *engine.Tally
	seed    maphash.Seed
	// The matches in this many lots are all read. Only a share that needs more is found through its postings.
	commonLots int
	sites      []*siteShare
	kinds      map[extract.Kind]*share

	lock  sync.Mutex // guards years, slots, and the urls of all shares
	years map[int]*share
	slots []uint64 // the hash table that dropRepeats reuses
}

// recount corrects the facets that were estimated from a tally's sample, and adds the years and the kinds
// that it missed.
func (e *evaluation) recount(tally *engine.Tally, sampled *engine.Counts) (engine.Facets, error) {
	r := newRecount(e.request, tally, sampled)
	var recounters []*recounter
	err := e.sweep(func() sweeper {
		recounters = append(recounters, &recounter{recount: r})
		return recounters[len(recounters)-1]
	})
	for _, own := range recounters {
		own.flush()
	}
	return r.facets(), err
}

func newRecount(request *engine.Request, tally *engine.Tally, sampled *engine.Counts) *recount {
	r := &recount{
		request: request, tally: tally, seed: maphash.MakeSeed(),
		kinds: map[extract.Kind]*share{}, years: map[int]*share{},
	}
	for _, site := range sampled.Facets.Sites {
		spans := urlkey.Spans(site.Value, urlkey.Prefix)
		keys := urlkey.Span{From: spans[0].From, To: spans[len(spans)-1].To}
		r.sites = append(r.sites, &siteShare{share: *r.newShare(site), folded: engine.FoldSite(site.Value), keys: keys})
	}
	for _, kind := range extract.Kinds {
		r.kinds[kind] = r.newShare(engine.Facet{Value: string(kind)})
	}
	for _, kind := range sampled.Facets.Kinds {
		r.kinds[extract.Kind(kind.Value)] = r.newShare(kind)
	}
	var lotsOfYears []int
	for _, facet := range sampled.Facets.Years {
		year, _ := strconv.Atoi(facet.Value) // The tally wrote it from a number.
		r.years[year] = r.newShare(facet)
		lotsOfYears = append(lotsOfYears, r.years[year].lots)
	}
	r.commonLots = commonLots(lotsOfYears, sampled.Total)
	return r
}

func (r *recount) newShare(sampled engine.Facet) *share {
	s := &share{value: sampled.Value, estimate: sampled.Count}
	seen := sampled.Count * r.tally.Lots() / engine.Lots
	if seen < engine.EnoughURLs {
		s.lots = lotsNeeded(sampled.Count, seen)
		s.urls = make([]uint64, 0, min(sampled.Count, engine.EnoughURLs*5/4))
	}
	return s
}

// lotsNeeded returns the lots from which to count a share, given its estimate and the number of sampled URLs
// behind that.
func lotsNeeded(estimate, seen int) int {
	const reliable = 100
	switch {
	case estimate <= engine.EnoughURLs:
		return engine.Lots
	case seen < reliable:
		return engine.Lots * engine.EnoughURLs / estimate
	}
	// A sample that is a good part of the whole has the same standard error with fewer URLs.
	return engine.Lots * engine.EnoughURLs / (estimate + engine.EnoughURLs)
}

// commonLots returns the number of lots whose matches are all worth reading, given the lots that each year needs.
// Reading them saves decoding those years' postings, and pays while three of every four count towards a year.
func commonLots(lotsOfYears []int, total int) (common int) {
	lotsOfYears = slices.DeleteFunc(lotsOfYears, func(lots int) bool { return lots == 0 })
	slices.Sort(lotsOfYears)
	for i, lots := range lotsOfYears {
		read := total * lots / engine.Lots
		needed := (i + 1) * engine.EnoughURLs
		if 3*read <= 4*needed {
			common = lots
		}
	}
	return common
}

// yearShare returns the share of a year, which the sample may have missed.
func (r *recount) yearShare(year int) *share {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.years[year] == nil {
		r.years[year] = r.newShare(engine.Facet{Value: strconv.Itoa(year)})
	}
	return r.years[year]
}

// add gives a share a URL. The caller holds the lock.
func (r *recount) add(s *share, url uint64) {
	if len(s.urls) == cap(s.urls) { // A URL may have many documents, and the list must not grow with those.
		r.dropRepeats(s)
		s.urls = slices.Grow(s.urls, len(s.urls)/2+foundAtOnce)
	}
	s.urls = append(s.urls, url)
}

// dropRepeats leaves each of a share's URLs once. They are hashes already, so it uses a plain table, which
// is quicker than a map.
func (r *recount) dropRepeats(s *share) {
	size := uint64(2) << bits.Len(uint(len(s.urls)))
	r.slots = zeroed(r.slots, size)
	kept := s.urls[:0]
	for _, url := range s.urls {
		slot := url & (size - 1)
		for r.slots[slot] != 0 && r.slots[slot] != url {
			slot = (slot + 1) & (size - 1)
		}
		if r.slots[slot] == 0 {
			r.slots[slot] = url
			kept = append(kept, url)
		}
	}
	s.urls = kept
}

func (r *recount) facets() (facets engine.Facets) {
	for _, site := range r.sites {
		facets.Sites = append(facets.Sites, r.facetOf(&site.share))
	}
	for _, year := range r.years {
		facets.Years = append(facets.Years, r.facetOf(year))
	}
	for _, kind := range r.kinds {
		facets.Kinds = append(facets.Kinds, r.facetOf(kind))
	}
	facets.Tidy()
	return facets
}

func (r *recount) facetOf(s *share) engine.Facet {
	if s.lots == 0 {
		return engine.Facet{Value: s.value, Count: s.estimate}
	}
	r.dropRepeats(s)
	count := math.Round(float64(len(s.urls)) * engine.Lots / float64(s.lots))
	return engine.Facet{Value: s.value, Count: int(count)}
}
