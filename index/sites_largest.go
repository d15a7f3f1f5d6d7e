package index

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	"revenant/index/internal/captures"
)

// maxRankedSites is the most that LargestSites returns.
const maxRankedSites = 200

// LargestSites returns up to 200 sites, those with the most pages first, and how many sites there
// are. With tens of thousands of sites or sources, the choice and the total may lag by some seconds of adding,
// or by a change of 1% in the number of captures.
func (a *Archive) LargestSites(ctx context.Context, collection string) (largest []Site, total int, err error) {
	if stored, fresh, err := a.storedRanking(); err != nil {
		return nil, 0, err
	} else if fresh && collection == "" {
		largest, _, err = rankSites(a.sitesWithKeys(ctx, stored.keys))
		return largest, stored.total, err
	}
	r := &a.ranking
	r.lock.Lock()
	defer r.lock.Unlock()
	version, blocks := a.store.Version(), a.blocked.Load()
	if r.blocks != blocks || r.collection != collection || r.version != version && time.Now().After(r.goodUntil) {
		start := time.Now()
		var slow bool
		if largest, total, slow, err = a.rankAllSites(ctx, collection); err != nil {
			return nil, 0, err
		}
		r.largest, r.total, r.version, r.blocks, r.collection, r.goodUntil = largest, total, version, blocks, collection, start
		if took := time.Since(start); took > 50*time.Millisecond && slow {
			r.goodUntil = time.Now().Add(30 * took)
		}
	}
	return slices.Clone(r.largest), r.total, nil
}

// siteRanking is the last answer of LargestSites, and what it was computed from.
type siteRanking struct {
	lock       sync.Mutex
	largest    []Site
	total      int
	version    uint64
	blocks     *blockList
	collection string
	goodUntil  time.Time // the ranking took so long that it is reused until then
}

func rankSites(sites iter.Seq2[Site, error]) (largest []Site, total int, err error) {
	bySize := func(x, y Site) int {
		return cmp.Or(cmp.Compare(y.Pages, x.Pages), cmp.Compare(y.Captures, x.Captures), cmp.Compare(x.Key, y.Key))
	}
	for site, err := range sites {
		if err != nil {
			return nil, 0, err
		}
		total++
		if rank, _ := slices.BinarySearchFunc(largest, site, bySize); rank < maxRankedSites {
			largest = slices.Insert(largest[:min(len(largest), maxRankedSites-1)], rank, site)
		}
	}
	return largest, total, nil
}

// manyTallies is how many can be ranked while a visitor waits. A site has one for each of its sources.
const manyTallies = 10_000

// rankAllSites also reports whether that took many tallies.
func (a *Archive) rankAllSites(ctx context.Context, collection string) (largest []Site, total int, slow bool, err error) {
	tallies := 0
	largest, total, err = rankSites(a.sumSites(ctx, collection, func(yield func(captures.SiteTally, error) bool) {
		for tally, err := range a.store.Sites("") {
			if tallies++; !yield(tally, err) {
				return
			}
		}
	}))
	return largest, total, tallies > manyTallies, err
}

const rankingKey = "largest-sites"

// A keptRanking spares the first visitor after a start from waiting for many sites to be ranked.
type keptRanking struct {
	captures int64 // in the archive when it was made
	total    int
	keys     []string
}

func (a *Archive) storedRanking() (r keptRanking, fresh bool, err error) {
	value, found, err := a.store.Get(captures.Work, rankingKey)
	if !found || err != nil {
		return r, false, err
	}
	d := captures.Decode(value)
	for r.captures, r.total = d.Int(), int(d.Int()); d.More(); {
		r.keys = append(r.keys, d.Text())
	}
	change := a.Status().Captures - r.captures
	return r, 100*max(change, -change) <= r.captures, d.Err()
}

// keepRanking stores the ranking if it is slow to make and the stored one is out of date.
func (a *Archive) keepRanking(ctx context.Context) error {
	count := a.Status().Captures
	if _, fresh, err := a.storedRanking(); fresh || err != nil || count <= manyTallies {
		return err
	}
	largest, total, slow, err := a.rankAllSites(ctx, "")
	if err != nil || !slow {
		return err
	}
	value := captures.Encoder{}.Int(count).Int(int64(total))
	for _, site := range largest {
		value = value.Text(site.Key)
	}
	batch := a.store.NewBatch()
	batch.Set(captures.Work, rankingKey, value)
	return batch.Commit()
}

// sitesWithKeys yields those of the sites that can still be shown, as they are now.
func (a *Archive) sitesWithKeys(ctx context.Context, keys []string) iter.Seq2[Site, error] {
	return func(yield func(Site, error) bool) {
		for _, key := range keys {
			for site, err := range a.sumSites(ctx, "", a.store.Site(key)) {
				if !yield(site, err) || err != nil {
					return
				}
			}
		}
	}
}
