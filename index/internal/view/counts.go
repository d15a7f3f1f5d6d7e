package view

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"revenant/index/internal/captures"
	"revenant/index/urlkey"
	"revenant/internal/rows"
)

// Counts sum up what the public may see. Mail is left out, even if it is shared.
type Counts struct {
	Captures    int64
	Sources     int // that have a capture which was not stored as private
	Years       []captures.YearCount
	Collections map[string]int64 // the captures of each named one that has any

	// sites corrects the stored counts of sites for the rules. It is in order of key.
	sites []captures.SiteCounts
}

// PublicCounts returns the counts, which the caller must not change. While captures are being
// added, they may lag by some seconds.
func (v *View) PublicCounts(ctx context.Context) (*Counts, error) {
	public := v.ForPublic()
	return v.gate.counts.Get(public, "", func() (*Counts, error) { return public.count(ctx) })
}

// A counter starts from the stored counts, which know nothing of the rules, and corrects them for
// each row that a rule covers.
type counter struct {
	total       captures.Counts
	collections map[string]int64
	sites       map[siteOfSource]*captures.SiteCounts
}

type siteOfSource struct {
	key    string
	source uint32
}

func (v *View) count(ctx context.Context) (*Counts, error) {
	counts := &Counts{}
	c := counter{collections: map[string]int64{}, sites: map[siteOfSource]*captures.SiteCounts{}}
	v.store.EachVisible(func(source *captures.Source, stored captures.Counts) {
		if public := stored.Captures - stored.Private; public > 0 && !source.Withheld {
			counts.Sources++
			c.total.Add(captures.Counts{Captures: public, Years: stored.Years})
			c.collections[source.Collection] += public
		}
	})
	for _, span := range v.policy().ruledKeys() {
		for row, err := range v.store.Rows(captures.Range{From: span.From, To: span.To}) {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			c.correct(v, &row)
		}
	}

	counts.Captures = c.total.Captures
	counts.Years = c.total.Years
	maps.DeleteFunc(c.collections, func(name string, captures int64) bool { return name == "" || captures <= 0 })
	counts.Collections = c.collections
	for _, site := range c.sites {
		counts.sites = append(counts.sites, *site)
	}
	slices.SortFunc(counts.sites, func(a, b captures.SiteCounts) int { return cmp.Compare(a.Key, b.Key) })
	return counts, nil
}

// ruledKeys returns the keys for which a rule may change what the public sees.
func (p *policy) ruledKeys() spans {
	all := slices.Concat(p.blocked, p.shared)
	for key := range p.copies.Keys {
		all = append(all, spanOfKey(key))
	}
	return disjoint(all)
}

func (c *counter) correct(public *View, row *rows.Row) {
	source, served := public.served(row.Place.Source)
	if !served || row.Message != "" {
		return
	}
	counted := !row.Flags.Has(rows.Private) && !source.Withheld
	_, shown := public.Capture(row)
	if shown == counted {
		return
	}
	change := int64(1)
	if counted {
		change = -1
	}
	c.total.Captures += change
	c.total.AddYear(row.Time.Year(), change)
	c.collections[source.Collection] += change

	counts := captures.SiteCountsOf(row, change)
	site := siteOfSource{urlkey.Key(counts.Home), source.ID}
	if c.sites[site] == nil {
		c.sites[site] = &captures.SiteCounts{Key: site.key, Source: site.source}
	}
	c.sites[site].Add(counts)
}
