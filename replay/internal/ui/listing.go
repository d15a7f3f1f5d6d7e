package ui

import (
	"net/http"

	"revenant/index/period"
	"revenant/index/urlkey"
)

const urlsPerPage = 100

type listingView struct {
	frame
	Prefix string
	Within period.Period
	URLs   []summary
	Pager  pager
}

// Listing shows the URLs that start with prefix and were captured within a period.
func (u *UI) Listing(w http.ResponseWriter, r *http.Request, prefix, collection string, within period.Period) {
	u.serve(w, r, func(w http.ResponseWriter, r *http.Request) error {
		return u.listing(w, r, links{collection}, prefix, within, "")
	})
}

// listingPage serves the later pages, since the query of a wayback path belongs to its URL.
func (u *UI) listingPage(w http.ResponseWriter, r *http.Request) error {
	prefix, within, err := urlAndPeriod(r)
	if err != nil {
		return err
	}
	return u.listing(w, r, linksOf(r), prefix, within, r.URL.Query().Get("from"))
}

func (u *UI) listing(w http.ResponseWriter, r *http.Request, l links, prefix string, within period.Period, from string) error {
	v := &listingView{frame: frame{links: l, Title: "URLs that start with " + readable(prefix)}, Prefix: prefix, Within: within}
	q := u.query(l.Collection)
	q.URL, q.Match, q.Period, q.FromKey = prefix, urlkey.Prefix, within, from
	next := ""
	for s, err := range u.urls(r.Context(), q) {
		if err != nil {
			return err
		}
		if len(v.URLs) == urlsPerPage {
			next = s.Key
			break
		}
		v.URLs = append(v.URLs, s)
	}
	v.Pager = keyedPager(from, next, func(key string) string {
		return l.Page("/_/urls", "url", prefix, "date", within.Digits(), "from", key)
	})
	u.render(w, statusOfList(len(v.URLs)), "listing", v)
	return nil
}

// statusOfList is 404 for a page about a URL of which nothing is here.
func statusOfList(length int) int {
	if length == 0 {
		return http.StatusNotFound
	}
	return http.StatusOK
}
