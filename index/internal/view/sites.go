package view

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"revenant/index/internal/captures"
	"revenant/index/urlkey"
	"revenant/internal/seq"
)

// A Site is a host, or one member's folder on a host such as GeoCities.
type Site struct {
	URL         string // its home, which need not have been captured
	Key         string // the home's URL key
	Captures    int64
	Pages       int64 // successful HTML captures
	First, Last time.Time
}

// Sites yields the sites by key, starting past the key after. An empty collection is all of them.
// Sites and their counts include only public captures, even in the owner's view.
func (v *View) Sites(ctx context.Context, collection, after string) iter.Seq2[Site, error] {
	laterKeys := urlkey.Span{From: spanOfKey(after).To, To: EveryKey.To}
	return v.sumSites(ctx, collection, v.store.Sites(after), laterKeys)
}

// sumSites adds up the stored counts of the sites in a span of keys, and corrects them for blocks and shares.
func (v *View) sumSites(ctx context.Context, collection string, stored iter.Seq2[captures.SiteCounts, error], keys urlkey.Span) iter.Seq2[Site, error] {
	return seq.Of(func(emit func(Site) error) error {
		corrections, err := v.siteCorrections(ctx, keys)
		if err != nil {
			return err
		}
		sum := siteSum{view: v, collection: collection, emit: emit}
		for counts, err := range stored {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			for ; len(corrections) > 0 && corrections[0].Key < counts.Key; corrections = corrections[1:] {
				if err := sum.add(corrections[0], true); err != nil {
					return err
				}
			}
			if err := sum.add(counts, false); err != nil {
				return err
			}
		}
		for _, correction := range corrections {
			if err := sum.add(correction, true); err != nil {
				return err
			}
		}
		return sum.finish()
	})
}

func (v *View) siteCorrections(ctx context.Context, keys urlkey.Span) ([]captures.SiteCounts, error) {
	if p := v.gate.policy.Load(); len(p.blocked)+len(p.shared) == 0 {
		return nil, nil
	}
	counts, err := v.PublicCounts(ctx)
	if err != nil {
		return nil, err
	}
	byKey := func(counts captures.SiteCounts, key string) int { return cmp.Compare(counts.Key, key) }
	from, _ := slices.BinarySearchFunc(counts.sites, keys.From, byKey)
	to, _ := slices.BinarySearchFunc(counts.sites, keys.To, byKey)
	return counts.sites[from:max(from, to)], nil
}

// A siteSum takes counts in order of key, and emits each site once all of its counts have come.
type siteSum struct {
	view       *View
	collection string
	emit       func(Site) error
	sum        captures.SiteCounts
}

func (s *siteSum) add(counts captures.SiteCounts, isCorrection bool) error {
	if counts.Key != s.sum.Key {
		if err := s.finish(); err != nil {
			return err
		}
		s.sum = captures.SiteCounts{Key: counts.Key}
	}
	source, served := s.view.served(counts.Source)
	isCounted := isCorrection || (counts.Captures > 0 && !source.Withheld)
	if served && isCounted && (s.collection == "" || s.collection == source.Collection) {
		s.sum.Add(counts)
	}
	return nil
}

func (s *siteSum) finish() error {
	sum := &s.sum
	if sum.Captures <= 0 || s.view.policy().blocked.covers(sum.Key) {
		return nil
	}
	return s.emit(Site{URL: sum.Home, Key: sum.Key, Captures: sum.Captures, Pages: sum.Pages, First: sum.First, Last: sum.Last})
}
