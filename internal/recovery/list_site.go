package recovery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"revenant/index/urlkey"
	"revenant/internal/recovery/internal/repo"
)

// siteQuery returns the query that a recovery starts with.
func (r *run) siteQuery(client *repo.Client) repo.Query {
	if client.TimeMap || r.isSinglePage() {
		return repo.Query{URL: r.start()}
	}
	return prefixQuery(r.scope.folder)
}

// isSinglePage reports whether only one page is wanted, with what it embeds.
func (r *run) isSinglePage() bool { return !r.Recursive && r.FindMissing == nil }

// listSite lists the site in every repository, and reports what they have by year. A repository that
// fails before its first page is left out of the recovery.
func (r *run) listSite(ctx context.Context) error {
	answered := false
	for _, client := range r.clients {
		if client.TimeMap && r.Complete {
			r.Notify("Note: " + client.Name + " cannot list a whole site, so it is asked only about URLs that are known.")
		}
		q := r.siteQuery(client)
		_, err := r.listings.list(ctx, client, q, allPages)
		f, isFailure := errors.AsType[*repo.Failure](err)
		if !isFailure {
			if err != nil {
				return err
			}
			answered = true
			continue
		}
		r.result.RepositoryFailed = true
		l, _, err := r.listings.queries.Get(r.listings.queryKey(client, q))
		if err != nil {
			return err
		}
		if l.Pages == 0 {
			client.Drop(f.Detail)
			continue
		}
		answered = true
		r.Notify(fmt.Sprintf("Warning: the listing of %s breaks off after page %d: %s.", client.Name, l.Pages, f.Detail))
	}
	if !answered {
		return errNoRepository
	}
	return r.countYears()
}

func (r *run) countYears() error {
	if r.Listed == nil {
		return nil
	}
	spans := r.scope.spans
	if r.isSinglePage() {
		spans = urlkey.Spans(r.start(), urlkey.Exact)
	}
	years := map[int]Year{}
	lastKey := map[int]string{} // by year
	for c, err := range r.listings.within(spans) {
		if err != nil {
			return err
		}
		if r.client(c.Repository) == nil {
			continue
		}
		y := years[c.Time.Year()]
		y.Year = c.Time.Year()
		y.Captures++
		if key := urlkey.Key(c.URL); key != lastKey[y.Year] {
			y.URLs++
			lastKey[y.Year] = key
		}
		years[y.Year] = y
	}
	r.Listed(slices.SortedFunc(maps.Values(years), func(a, b Year) int { return a.Year - b.Year }))
	return nil
}
