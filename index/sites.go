package index

import (
	"context"
	"errors"
	"iter"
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
	return a.sumSites(ctx, collection, a.store.Sites(after))
}

func (a *Archive) sumSites(ctx context.Context, collection string, tallies iter.Seq2[captures.SiteTally, error]) iter.Seq2[Site, error] {
	return func(yield func(Site, error) bool) {
		var sum captures.SiteTally
		flush := func() bool {
			if sum.Captures <= 0 || a.blocked.Load().covers(sum.Key) {
				return true
			}
			return yield(Site{URL: sum.Home, Key: sum.Key, Captures: sum.Captures, Pages: sum.Pages, First: sum.First, Last: sum.Last}, nil)
		}
		for tally, err := range tallies {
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
