package index

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"

	"revenant/index/internal/text/extract"
	"revenant/index/urlkey"
)

// A HiddenSite has pages, but none at its home address.
type HiddenSite struct {
	Site
	Entries []Capture // as from Entries
}

// HiddenSites yields, by key, those beneath a URL, or all if it is empty.
func (a *Archive) HiddenSites(ctx context.Context, url string) iter.Seq2[HiddenSite, error] {
	return findings(func(emit func(HiddenSite) error) error {
		for site, err := range a.sitesIn(ctx, url) {
			hasHome := site.Pages == 0
			if err == nil && !hasHome {
				hasHome, err = a.isServed(ctx, site.URL)
			}
			hidden := HiddenSite{Site: site}
			if err == nil && !hasHome {
				hidden.Entries, err = a.Entries(ctx, site.URL, "")
			}
			if err == nil && len(hidden.Entries) > 0 {
				err = emit(hidden)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

const (
	maxEntries = 5
	// entryCaptures is how many captures of a directory are looked at, in key order.
	entryCaptures = 5000
	// entryPages is how many of its pages, the most promising by their names, have their links read.
	entryPages = 100
)

// entryNames begin the names that authors gave their front pages.
var entryNames = strings.Fields("index top home main default welcome start enter front menu frame mokuji")

// An entry is a page that may be a directory's way in.
type entry struct {
	capture         Capture
	linksTo, linked int     // other pages of the directory
	score           float64 // its promise, when last ranked
}

// Entries returns up to five pages under a directory that are most likely its way in, best first:
// those near the top, with a name like top.html, and that lead to many of the others. An empty
// collection is all of them.
func (a *Archive) Entries(ctx context.Context, directory, collection string) ([]Capture, error) {
	directory, _, _ = strings.Cut(urlkey.Normalize(directory), "?")
	spans := urlkey.Spans(strings.TrimSuffix(directory, "/")+"/", urlkey.Prefix)
	pages, seen := map[string]*entry{}, 0
	for c, err := range a.Lookup(ctx, Query{Spans: spans, Collection: collection}) {
		if err != nil {
			return nil, err
		}
		if mayBeHit(&c.row) && extract.Classify(c.MIME, c.URL) == extract.HTML {
			pages[c.Key] = &entry{capture: c}
		}
		if seen++; seen == entryCaptures {
			break
		}
	}
	ranked := slices.Collect(maps.Values(pages))
	rank := func() {
		for _, page := range ranked {
			page.score = page.promise(len(pages))
		}
		slices.SortFunc(ranked, func(x, y *entry) int {
			return cmp.Or(cmp.Compare(y.score, x.score), cmp.Compare(x.capture.Key, y.capture.Key))
		})
	}
	rank()
	for _, page := range ranked[:min(len(ranked), entryPages)] {
		if err := a.countLinks(ctx, page, pages); err != nil {
			return nil, err
		}
	}
	rank()
	var best []Capture
	for _, page := range ranked[:min(len(ranked), maxEntries)] {
		best = append(best, page.capture)
	}
	return best, nil
}

func (a *Archive) countLinks(ctx context.Context, page *entry, pages map[string]*entry) error {
	links, err := a.linksOf(ctx, &page.capture)
	for _, link := range links {
		if target := pages[urlkey.Key(link.URL)]; target != nil && target != page {
			page.linksTo++
			target.linked++
		}
	}
	return err
}

func (a *Archive) linksOf(ctx context.Context, c *Capture) ([]extract.Link, error) {
	if withheld, err := a.isWithheld(ctx, c); withheld || err != nil {
		return nil, err
	}
	return a.text.ledger.Links(payloadID(&c.row, c.Collection))
}

func (e *entry) promise(pages int) float64 {
	key := e.capture.Key
	score := (4*float64(e.linksTo)+2*float64(e.linked))/float64(pages) - float64(strings.Count(key, "/")+strings.Count(key, "?"))
	name := key[strings.LastIndexByte(key, '/')+1:]
	if i := slices.IndexFunc(entryNames, func(start string) bool { return strings.HasPrefix(name, start) }); i >= 0 {
		score += 2 - float64(i)/float64(len(entryNames))
	}
	return score
}
