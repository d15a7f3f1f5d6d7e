package ui

import (
	"context"
	"net/http"
	"strings"

	"revenant/index"
	"revenant/index/urlkey"
)

const (
	sitesPerPage = 60
	maxTitle     = 120 // characters
	// maxTitledSize is the largest page that is read only to name it in a list.
	maxTitledSize = 512 << 10
)

// A siteCard shows a site in a list, and links to the best page at which to enter it.
type siteCard struct {
	index.Site
	Title, Href, Tree string
	NoHome            bool // its home page was not saved
}

type sitesView struct {
	layout
	Sites []siteCard
	Pager pager
}

func (u *UI) sites(w http.ResponseWriter, r *http.Request) error {
	v := &sitesView{layout: layout{links: linksOf(r), Title: "Sites"}}
	after := r.URL.Query().Get("after")
	next := ""
	var sites []index.Site
	for site, err := range u.archive.Sites(r.Context(), v.Collection, after) {
		if err != nil {
			return err
		}
		if len(sites) == sitesPerPage {
			next = sites[len(sites)-1].Key
			break
		}
		sites = append(sites, site)
	}
	var err error
	if v.Sites, err = u.siteCards(r.Context(), v.links, sites); err != nil {
		return err
	}
	v.Pager = keyedPager(after, next, func(key string) string { return v.Page("/_/sites", "after", key) })
	u.render(w, r, http.StatusOK, "sites", v)
	return nil
}

func (u *UI) siteCards(ctx context.Context, l links, sites []index.Site) ([]siteCard, error) {
	cards := make([]siteCard, 0, len(sites))
	for _, site := range sites {
		card := siteCard{Site: site, Tree: l.Tree(site.URL)}
		home, err := u.indexPage(ctx, index.Query{Collection: l.Collection}, site.Key)
		if err != nil {
			return nil, err
		}
		entries := []index.Capture{home.Capture}
		card.NoHome = home.Count == 0
		if card.NoHome {
			if entries, err = u.archive.Entries(ctx, site.URL, l.Collection); err != nil {
				return nil, err
			}
		}
		if len(entries) == 0 && u.allWithheld(ctx, site) {
			continue
		}
		card.Href = card.Tree
		if len(entries) > 0 {
			card.Title = u.title(ctx, entries[0])
			card.Href = l.Replay(entries[0])
		}
		if card.Title == "" {
			card.Title = strings.TrimSuffix(readable(strings.TrimPrefix(site.URL, "https://")), "/")
		}
		cards = append(cards, card)
	}
	return cards, nil
}

// allWithheld reports whether blocks inside a site leave nothing of it.
func (u *UI) allWithheld(ctx context.Context, site index.Site) bool {
	for range u.archive.Lookup(ctx, index.Query{URL: site.URL, Match: urlkey.Prefix}) {
		return false
	}
	return true
}

// title returns a page's title, or "" if the page cannot be read. A list is still useful without
// the title, and opening the page shows the cause.
func (u *UI) title(ctx context.Context, c index.Capture) string {
	mayBePage := isHTML(c) || c.MIME == ""
	if !c.HasContent() || !mayBePage || c.Size > maxTitledSize {
		return ""
	}
	original, err := u.archive.Original(ctx, c) // The original may have been blocked since the title was cached.
	if err != nil {
		return ""
	}
	version := c.Cursor() + original.Digest
	if title, known := u.titles.Get(version); known {
		return title
	}
	title, _, err := u.archive.Text(ctx, c)
	title = shorten(title, maxTitle)
	if err == nil {
		u.titles.Add(version, title)
	}
	return title
}

// directoryOf returns url as a directory: without its query, and ending in a slash.
func directoryOf(url string) string {
	url = urlkey.Normalize(url)
	parts := urlkey.Split(url)
	url = strings.TrimSuffix(url, parts.Query+parts.Fragment)
	return strings.TrimSuffix(url, "/") + "/"
}
