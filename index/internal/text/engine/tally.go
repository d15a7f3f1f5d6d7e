package engine

import (
	"hash/crc32"
	"hash/maphash"
	"maps"
	"math"
	"slices"

	"revenant/index/internal/text/extract"
)

// Lots is the number of lots into which URLs are divided for sampling.
const Lots = 1 << 16

// EnoughURLs is how many sampled URLs an estimate should rest on. Its standard error is then 1.6% at most.
const EnoughURLs = 4000

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// LotOf returns the lot of a URL key, which is as good as random. It is stored. All documents of a URL are
// in one lot, so a sample of lots is a fair sample of URLs.
func LotOf(key string) uint16 { return lotOf([]byte(key)) }

func lotOf(key []byte) uint16 {
	mixed := uint64(crc32.Checksum(key, castagnoli)) * 0x9e3779b97f4a7c15
	return uint16((mixed ^ mixed>>32) * 0xbf58476d1ce4e5b9 >> 48)
}

// A Tally counts matches by URL. Whenever it holds more URLs than its capacity, it halves the number of
// lots that it takes. So its sample depends only on the matches that it is given, and not on their order.
type Tally struct {
	request  *Request
	capacity int
	lots     int
	urls     []talliedURL
	places   map[uint64]int32 // the index in urls, by hash
	seed     maphash.Seed
	families map[uint32]*talliedFamily
	doubtful bool
	key      []byte        // a buffer that Add reuses
	oneYear  map[int][]int // the years of the URLs that have only one, which saves an allocation for each
}

// A talliedURL sums up the matches of one URL.
type talliedURL struct {
	key, site string
	hash      uint64 // of the key, and too long for two URLs to share by chance
	years     []int  // may be shared with other URLs, so it is never changed in place
	family    uint32
	kinds     uint16 // a bit for each of extract.Kinds
	lot       uint16
}

// A talliedFamily counts the URLs of a family that may be folded. Only its first few enter the sample, so
// that a trap cannot crowd the other URLs out.
type talliedFamily struct {
	keys map[string]bool
	size int // an estimate, once lots are left out or it exceeds maxFamilyKeys
}

// maxFamilyKeys is how many URLs of a trap are told apart. Each further match counts as another URL.
const maxFamilyKeys = 1000

// NewTally returns a Tally that is exact up to a number of URLs.
func NewTally(request *Request, capacity int) *Tally { return NewTallyOfLots(request, capacity, Lots) }

// NewTallyOfLots returns a Tally that starts with a number of lots, which must be a power of two.
func NewTallyOfLots(request *Request, capacity, lots int) *Tally {
	t := &Tally{
		request: request, capacity: capacity, lots: lots,
		places: map[uint64]int32{}, seed: maphash.MakeSeed(),
		families: map[uint32]*talliedFamily{}, oneYear: map[int][]int{},
	}
	if lots < Lots && capacity <= ExactCounts { // It is expected to fill.
		t.urls = make([]talliedURL, 0, capacity+1)
		t.places = make(map[uint64]int32, capacity+1)
	}
	return t
}

// NewSample returns a Tally that takes a fixed number of lots, which must be a power of two.
func NewSample(request *Request, lots int) *Tally { return NewTallyOfLots(request, math.MaxInt, lots) }

// URLs returns how many URLs are in the sample.
func (t *Tally) URLs() int { return len(t.urls) }

// Lots returns how many lots are in the sample. Add ignores a match whose lot is not below that number.
func (t *Tally) Lots() int { return t.lots }

// IsFolded reports whether a family counts as one URL.
func (t *Tally) IsFolded(family uint32) bool {
	if family == 0 {
		return false
	}
	f := t.families[family]
	return f != nil && len(f.keys) >= FoldedFamily
}

// Add counts a match.
func (t *Tally) Add(m *Match) {
	t.key = append(t.key[:0], m.Key...)
	lot := lotOf(t.key)
	if int(lot) >= t.lots {
		return
	}
	t.doubtful = t.doubtful || t.request.IsDoubtful(&m.Attributes)
	hash := maphash.String(t.seed, m.Key)
	place, isKnown := t.places[hash]
	if !isKnown {
		if m.Family != 0 && t.foldsAway(m) {
			return
		}
		place = int32(len(t.urls))
		t.places[hash] = place
		t.urls = append(t.urls, talliedURL{key: m.Key, site: m.Site, hash: hash, family: m.Family, lot: lot})
	}
	t.addTo(&t.urls[place], m.Kind, t.request.YearsOf(&m.Attributes))
	for len(t.urls) > t.capacity && t.lots > 1 {
		t.halve()
	}
}

func (t *Tally) halve() {
	t.lots /= 2
	t.urls = slices.DeleteFunc(t.urls, func(u talliedURL) bool { return int(u.lot) >= t.lots })
	clear(t.places)
	for place := range t.urls {
		t.places[t.urls[place].hash] = int32(place)
	}
}

// foldsAway counts a match in its family, and reports whether that family is already folded.
func (t *Tally) foldsAway(m *Match) bool {
	f := t.families[m.Family]
	if f == nil {
		if t.request.Folds == nil || !t.request.Folds(m.Key) {
			return false
		}
		f = &talliedFamily{keys: map[string]bool{}}
		t.families[m.Family] = f
	}
	wasFolded := len(f.keys) >= FoldedFamily
	if !f.keys[m.Key] {
		f.size += Lots / t.lots
		if len(f.keys) < maxFamilyKeys {
			f.keys[m.Key] = true
		}
	}
	return wasFolded
}

func (t *Tally) addTo(u *talliedURL, kind extract.Kind, years []int) {
	if i := slices.Index(extract.Kinds, kind); i >= 0 {
		u.kinds |= 1 << i
	}
	switch {
	case slices.Equal(u.years, years):
	case u.years == nil && len(years) == 1:
		if t.oneYear[years[0]] == nil {
			t.oneYear[years[0]] = []int{years[0]}
		}
		u.years = t.oneYear[years[0]]
	default:
		u.years = slices.Concat(u.years, years)
		slices.Sort(u.years)
		u.years = slices.Compact(u.years)
	}
}

// Counts returns the counts of the sample, scaled to all the lots.
func (t *Tally) Counts() Counts {
	scale := Lots / t.lots
	counts := Counts{Exact: scale == 1, Doubtful: t.doubtful, Families: map[uint32]int{}}
	facets := facetCounter{years: map[int]int{}, kinds: make([]int, len(extract.Kinds))}
	if t.request.Facets {
		facets.sites = make(map[string]Facet, len(t.urls))
	}
	count := func(u *talliedURL, weight int) {
		counts.Total += weight
		if t.request.Facets {
			facets.add(u, weight)
		}
	}
	folded := map[uint32]*talliedURL{} // the URL with the least key in each folded family, which stands for it
	for place := range t.urls {
		u := &t.urls[place]
		if t.IsFolded(u.family) {
			if least := folded[u.family]; least == nil || u.key < least.key {
				folded[u.family] = u
			}
			continue
		}
		count(u, scale)
		if u.family != 0 {
			counts.Families[u.family] += scale
		}
	}
	for _, u := range folded {
		count(u, 1)
	}
	// One sampled URL says nothing of the size of its family.
	maps.DeleteFunc(counts.Families, func(_ uint32, size int) bool { return size < FoldedFamily*scale })
	for family, f := range t.families {
		if t.IsFolded(family) {
			counts.Families[family] = f.size
		}
	}
	counts.Facets = facets.facets()
	return counts
}
