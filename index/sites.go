package index

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"sync"
	"time"

	"revenant/index/internal/captures"
)

// A Site is a host, or one member's folder on a host such as GeoCities.
type Site struct {
	URL         string // its home, which need not have been captured
	Key         string // the home's URL key
	Captures    int64
	Pages       int64 // successful HTML captures
	First, Last time.Time
}

// Sites yields the sites by key, starting past the key after. Private captures and blocked sites
// are left out. An empty collection is all of them.
func (a *Archive) Sites(ctx context.Context, collection, after string) iter.Seq2[Site, error] {
	return func(yield func(Site, error) bool) {
		var sum captures.SiteTally
		flush := func() bool {
			if sum.Captures <= 0 || a.blocked.Load().covers(sum.Key) {
				return true
			}
			return yield(Site{URL: sum.Home, Key: sum.Key, Captures: sum.Captures, Pages: sum.Pages, First: sum.First, Last: sum.Last}, nil)
		}
		for tally, err := range a.store.Sites(after) {
			if err := errors.Join(err, ctx.Err()); err != nil {
				yield(Site{}, err)
				return
			}
			if tally.Key != sum.Key {
				if !flush() {
					return
				}
				sum = captures.SiteTally{Key: tally.Key}
			}
			source, found := a.store.Source(tally.Source)
			if found && source.Visible() && tally.Captures > 0 && (collection == "" || collection == source.Collection) {
				sum.Add(tally)
			}
		}
		flush()
	}
}

// maxRankedSites is the most that LargestSites returns.
const maxRankedSites = 200

// LargestSites returns up to 200 sites, those with the most pages first, and how many sites there
// are. While a very large archive is growing, the answer may be some seconds old.
func (a *Archive) LargestSites(ctx context.Context, collection string) (largest []Site, total int, err error) {
	r := &a.ranking
	r.lock.Lock()
	defer r.lock.Unlock()
	version, blocks := a.store.Version(), a.blocked.Load()
	if r.blocks != blocks || r.collection != collection || r.version != version && time.Now().After(r.goodUntil) {
		start := time.Now()
		if largest, total, err = rankSites(a.Sites(ctx, collection, "")); err != nil {
			return nil, 0, err
		}
		r.largest, r.total, r.version, r.blocks, r.collection, r.goodUntil = largest, total, version, blocks, collection, start
		if took := time.Since(start); took > 50*time.Millisecond && total > 10_000 {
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
