package engine

import (
	"cmp"
	"hash/crc32"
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
	urls     map[string]*talliedURL // by key
	families map[uint32]*talliedFamily
	doubtful bool
	key      []byte // a buffer that Add reuses
}

// A talliedURL sums up the matches of one URL.
type talliedURL struct {
	site      string
	years     []int
	firstYear [1]int // holds years while there is only one, which saves an allocation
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
	return &Tally{
		request: request, capacity: capacity, lots: lots,
		urls: map[string]*talliedURL{}, families: map[uint32]*talliedFamily{},
	}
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
	tallied := t.urls[m.Key]
	if tallied == nil {
		if m.Family != 0 && t.foldsAway(m) {
			return
		}
		tallied = &talliedURL{site: m.Site, family: m.Family, lot: lot}
		t.urls[m.Key] = tallied
	}
	tallied.add(m.Kind, t.request.YearsOf(&m.Attributes))
	for len(t.urls) > t.capacity && t.lots > 1 {
		t.lots /= 2
		maps.DeleteFunc(t.urls, func(_ string, u *talliedURL) bool { return int(u.lot) >= t.lots })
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

func (u *talliedURL) add(kind extract.Kind, years []int) {
	if i := slices.Index(extract.Kinds, kind); i >= 0 {
		u.kinds |= 1 << i
	}
	if u.years == nil {
		u.years = append(u.firstYear[:0], years...)
	} else if !slices.Equal(u.years, years) {
		u.years = slices.Compact(slices.Sorted(slices.Values(slices.Concat(u.years, years))))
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
	folded := map[uint32]string{} // the least key of each folded family, which stands for it
	for key, u := range t.urls {
		if t.IsFolded(u.family) {
			folded[u.family] = min(key, cmp.Or(folded[u.family], key))
			continue
		}
		count(u, scale)
		if u.family != 0 {
			counts.Families[u.family] += scale
		}
	}
	for _, key := range folded {
		count(t.urls[key], 1)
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
