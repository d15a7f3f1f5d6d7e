package shards

import (
	"hash/maphash"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/segments"
	"revenant/index/urlkey"
)

// A share is a facet of which the sample has too few URLs for an estimate within 5%. It is counted again,
// from as many lots as it needs, which for a small one is all of them.
type share struct {
	value string
	list  *[]engine.Facet // where its count goes
	// The documents that may belong to it have a term of a field in some ranges, and has tells if one does.
	field  string
	ranges []urlkey.Span
	has    func(*engine.Match) bool

	lots int
	urls []uint64 // the hashes of its URLs' keys
}

// A recount counts some shares.
type recount struct {
	tally  *engine.Tally
	seed   maphash.Seed
	lock   sync.Mutex // guards the shares' urls
	shares []*share
}

// recount corrects the facets that were estimated from a tally's sample, and adds the years and the kinds
// that it missed.
func (e *evaluation) recount(tally *engine.Tally, sampled engine.Facets) (engine.Facets, error) {
	years, err := e.years()
	if err != nil {
		return engine.Facets{}, err
	}
	var facets engine.Facets
	r := &recount{tally: tally, seed: maphash.MakeSeed()}
	for _, site := range sampled.Sites {
		folded := engine.FoldSite(site.Value)
		r.plan(sampled.Sites, &share{
			value: site.Value, list: &facets.Sites, field: segments.IDField, ranges: urlkey.Beneath(site.Value),
			has: func(m *engine.Match) bool { return engine.FoldSite(m.Site) == folded },
		})
	}
	for _, year := range years {
		name := strconv.Itoa(year)
		r.plan(sampled.Years, &share{
			value: name, list: &facets.Years, field: segments.TagField, ranges: onlyTerm(engine.YearTag + name),
			has: func(m *engine.Match) bool { return slices.Contains(m.Years, year) },
		})
	}
	for _, kind := range extract.Kinds {
		r.plan(sampled.Kinds, &share{
			value: string(kind), list: &facets.Kinds, field: segments.TagField, ranges: onlyTerm(engine.TypeTag + string(kind)),
			has: func(m *engine.Match) bool { return m.Kind == kind },
		})
	}
	err = e.sweep(func() sweeper { return &recounter{recount: r} })
	for _, s := range r.shares {
		slices.Sort(s.urls)
		count := math.Round(float64(len(slices.Compact(s.urls))) * engine.Lots / float64(s.lots))
		*s.list = append(*s.list, engine.Facet{Value: s.value, Count: int(count)})
	}
	facets.Tidy()
	return facets, err
}

func onlyTerm(term string) []urlkey.Span { return []urlkey.Span{{From: term, To: term + "\x00"}} }

// years returns the years that any document has, and that overlap the request's period.
func (e *evaluation) years() ([]int, error) {
	var all engine.Attributes
	for _, snapshot := range e.snapshots {
		tags, err := snapshot.FieldDictPrefix(segments.TagField, []byte(engine.YearTag))
		if err != nil {
			return nil, err
		}
		entry, err := tags.Next()
		for ; entry != nil && err == nil; entry, err = tags.Next() {
			year, _ := strconv.Atoi(strings.TrimPrefix(entry.Term, engine.YearTag))
			all.Years = append(all.Years, year)
		}
		_ = tags.Close() // It holds nothing.
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(all.Years)
	all.Years = slices.Compact(all.Years)
	return e.request.YearsOf(&all), nil
}

// plan keeps a facet's estimate if enough URLs are behind it, and otherwise has the share counted.
func (r *recount) plan(sampled []engine.Facet, s *share) {
	// With 4,000 URLs, the standard error is 1.6% at most.
	const enough = 4000
	estimate := 0
	if i := slices.IndexFunc(sampled, func(f engine.Facet) bool { return f.Value == s.value }); i >= 0 {
		estimate = sampled[i].Count
	}
	seen := estimate * r.tally.Lots() / engine.Lots
	if seen >= enough {
		*s.list = append(*s.list, engine.Facet{Value: s.value, Count: estimate})
		return
	}
	s.lots = min(engine.Lots, r.tally.Lots()*enough/max(seen, 1))
	r.shares = append(r.shares, s)
}

// A recounter is the sweeper of a recount.
type recounter struct {
	*recount
	wanted roaring.IntPeekable
	end    uint32
}

func (r *recounter) enter(segment segments.Scanner) error {
	r.end = uint32(segment.Count())
	wanted := make([]uint64, (r.end+63)/64)
	batch := make([]uint32, 512)
	for _, s := range r.shares {
		for _, span := range s.ranges {
			holders, err := segment.Holders(s.field, span.From, span.To)
			if err != nil {
				return err
			}
			rest := holders.ManyIterator()
			for n := rest.NextMany(batch); n > 0; n = rest.NextMany(batch) {
				for _, document := range batch[:n] {
					if int(segment.Values(document).Lot) < s.lots {
						wanted[document/64] |= 1 << (document % 64)
					}
				}
			}
		}
	}
	r.wanted = roaring.FromDense(wanted, false).Iterator()
	return nil
}

func (r *recounter) next(from uint32) uint32 {
	r.wanted.AdvanceIfNeeded(from)
	if !r.wanted.HasNext() {
		return r.end
	}
	return r.wanted.PeekNext()
}

func (r *recounter) take(_ uint32, m *engine.Match) {
	lot := int(engine.LotOf(m.Key))
	url := maphash.String(r.seed, m.Key)
	isFolded := r.tally.IsFolded(m.Family)
	if isFolded {
		url = uint64(m.Family)
	}
	for _, s := range r.shares {
		// A folded family is one URL in an exact count, and too little to matter in an estimate.
		if lot < s.lots && (!isFolded || s.lots == engine.Lots) && s.has(m) {
			r.add(s, url)
		}
	}
}

func (r *recount) add(s *share, url uint64) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if len(s.urls) == cap(s.urls) { // A URL may have many documents, and the list must not grow with those.
		slices.Sort(s.urls)
		s.urls = slices.Compact(s.urls)
		s.urls = slices.Grow(s.urls, len(s.urls)/2)
	}
	s.urls = append(s.urls, url)
}
