package shards

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strconv"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/segments"
)

// A recounter is the sweeper of a recount. The strings of its matches are borrowed, so it must keep none of them.
type recounter struct {
	*recount
	segment segments.Scanner
	wanted  []uint64 // a bit for each of the segment's documents

	// These are the shares that are counted again, and have documents in the segment.
	presentSites  []*siteShare
	presentKinds  []*share
	presentYears  []int
	sharesOfYears []*share // in the order of presentYears

	found []sharedURL
}

// A sharedURL is the hash of a URL that belongs to a share.
type sharedURL struct {
	share *share
	url   uint64
}

// foundAtOnce is how many URLs a recounter gathers before it takes the lock.
const foundAtOnce = 256

func (r *recounter) enter(segment segments.Scanner) error {
	r.segment = segment
	end := uint32(segment.Count())
	r.wanted = zeroed(r.wanted, uint64(end+63)/64)
	if r.commonLots > 0 {
		segment.MarkLots(r.commonLots, r.wanted)
	}
	if err := r.findYears(); err != nil {
		return err
	}
	if err := r.findKinds(); err != nil {
		return err
	}
	return r.findSites()
}

func (r *recounter) findYears() error {
	r.presentYears = r.presentYears[:0]
	r.sharesOfYears = r.sharesOfYears[:0]
	return r.visitTags(engine.YearTag, func(name []byte, postings segments.Postings) {
		year, _ := strconv.Atoi(string(name)) // The indexer wrote it from a number.
		if len(r.request.YearsOf(&engine.Attributes{Years: []int{year}})) == 0 {
			return
		}
		if s := r.yearShare(year); s.lots > 0 {
			r.presentYears = append(r.presentYears, year)
			r.sharesOfYears = append(r.sharesOfYears, s)
			r.want(s, postings)
		}
	})
}

func (r *recounter) findKinds() error {
	r.presentKinds = r.presentKinds[:0]
	return r.visitTags(engine.TypeTag, func(name []byte, postings segments.Postings) {
		if s := r.kinds[extract.Kind(name)]; s != nil && s.lots > 0 {
			r.presentKinds = append(r.presentKinds, s)
			r.want(s, postings)
		}
	})
}

func (r *recounter) findSites() error {
	r.presentSites = r.presentSites[:0]
	for _, site := range r.sites {
		if site.lots == 0 {
			continue
		}
		isPresent := false
		err := r.segment.VisitTerms(segments.IDField, site.keys.From, site.keys.To, func(_ []byte, postings segments.Postings) {
			isPresent = true
			r.want(&site.share, postings)
		})
		if err != nil {
			return err
		}
		if isPresent {
			r.presentSites = append(r.presentSites, site)
		}
	}
	return nil
}

// visitTags visits the segment's tags that have a prefix, and passes each without it.
func (r *recounter) visitTags(prefix string, visit func(name []byte, postings segments.Postings)) error {
	return r.segment.VisitTerms(segments.TagField, prefix, prefix+"\xff", func(tag []byte, postings segments.Postings) {
		visit(tag[len(prefix):], postings)
	})
}

// want marks those of a share's documents that are in its lots.
func (r *recounter) want(s *share, postings segments.Postings) {
	if s.lots <= r.commonLots {
		return
	}
	for document := range postings.Documents {
		if int(r.segment.Values(document).Lot) < s.lots {
			r.wanted[document/64] |= 1 << (document % 64)
		}
	}
}

func (r *recounter) next(from, to uint32) uint32 {
	for from < to {
		if later := r.wanted[from/64] >> (from % 64); later != 0 {
			return min(from+uint32(bits.TrailingZeros64(later)), to)
		}
		from += 64 - from%64
	}
	return to
}

func (r *recounter) take(document uint32, m *engine.Match) {
	lot := int(r.segment.Values(document).Lot)
	url := maphash.String(r.seed, m.Key)
	if r.tally.IsFolded(m.Family) {
		// A folded family is one URL in an exact count, and too little to matter in an estimate.
		url = uint64(m.Family)
		lot = engine.Lots - 1
	}
	count := func(s *share) {
		if lot < s.lots {
			r.found = append(r.found, sharedURL{s, url})
		}
	}
	for _, year := range m.Years {
		if i := slices.Index(r.presentYears, year); i >= 0 {
			count(r.sharesOfYears[i])
		}
	}
	for _, kind := range r.presentKinds {
		if kind.value == string(m.Kind) {
			count(kind)
		}
	}
	for _, site := range r.presentSites {
		if site.keys.Contains(m.Key) && engine.FoldSite(m.Site) == site.folded {
			count(&site.share)
		}
	}
	if len(r.found) >= foundAtOnce {
		r.flush()
	}
}

func (r *recounter) flush() {
	r.lock.Lock()
	defer r.lock.Unlock()
	for _, f := range r.found {
		r.add(f.share, f.url)
	}
	r.found = r.found[:0]
}
