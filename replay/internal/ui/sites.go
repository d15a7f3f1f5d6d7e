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

// A siteCard is a site with its best way in.
type siteCard struct {
	index.Site
	Title, Href, Tree string
	NoHome            bool // its home page was not saved
}

type sitesView struct {
	frame
	Sites []siteCard
	Pager pager
}

func (u *UI) sites(w http.ResponseWriter, r *http.Request) error {
	v := &sitesView{frame: frame{links: linksOf(r), Title: "Sites"}}
	after, next := r.URL.Query().Get("after"), ""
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
	u.render(w, http.StatusOK, "sites", v)
	return nil
}

func (u *UI) siteCards(ctx context.Context, l links, sites []index.Site) ([]siteCard, error) {
	cards := make([]siteCard, 0, len(sites))
	for _, site := range sites {
		card := siteCard{Site: site, Tree: l.Tree(site.URL)}
		home, err := u.indexPage(ctx, index.Query{Collection: l.Collection}, site.Key)
		entries := []index.Capture{home.Capture}
		if card.NoHome = home.Count == 0; card.NoHome && err == nil {
			entries, err = u.archive.Entries(ctx, site.URL, l.Collection)
		}
		if err != nil {
			return nil, err
		}
		if len(entries) == 0 && u.allWithheld(ctx, site) {
			continue
		}
		card.Href = card.Tree
		if len(entries) > 0 {
			card.Title, card.Href = u.title(ctx, entries[0]), l.Replay(entries[0])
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

// title returns a page's title. A list is still of use without it, so a page that cannot be read
// has none; opening that page gives the cause.
func (u *UI) title(ctx context.Context, c index.Capture) string {
	if !isGood(c) || !isHTML(c) && c.MIME != "" || c.Size > maxTitledSize {
		return ""
	}
	original, err := u.archive.Original(ctx, c) // It may have been blocked since the title was kept.
	if err != nil {
		return ""
	}
	version := c.Cursor() + original.Digest
	if title, known := u.titles.Get(version); known {
		return title
	}
	title, _, err := u.archive.Text(ctx, c)
	if title = shorten(title, maxTitle); err == nil {
		u.titles.Add(version, title)
	}
	return title
}

// directoryOf returns url as a directory: without its query, and ending in a slash.
func directoryOf(url string) string {
	url = urlkey.Normalize(url)
	if end := strings.IndexAny(url, "?#"); end >= 0 {
		url = url[:end]
	}
	return strings.TrimSuffix(url, "/") + "/"
}
