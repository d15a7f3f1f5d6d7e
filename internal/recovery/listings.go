package recovery

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"revenant/index/urlkey"
	"revenant/internal/period"
	"revenant/internal/recovery/internal/repo"
	"revenant/internal/recovery/internal/statedb"
)

// listings keeps the copies that the repositories have listed, and how far each query has been read.
type listings struct {
	state    *statedb.DB
	dates    period.Period
	copies   statedb.Table[repo.Copy]  // by copyKey
	queries  statedb.Table[queryState] // by queryKey
	verdicts statedb.Table[verdict]    // by copyKey
}

// A queryState says how far the listing for one query has been read.
type queryState struct {
	Cursor string // leads to the next page
	Pages  int
	Done   bool
}

// A verdict is the grade of a copy that has been fetched. It is saved if it is worse than the listing
// suggested, so that a resumed run does not fetch the copy again.
type verdict struct {
	Useless string // the reason, if Grade is useless
	Grade   grade
}

func newListings(state *statedb.DB, dates period.Period) *listings {
	return &listings{
		state:    state,
		dates:    dates,
		copies:   statedb.TableOf[repo.Copy](state, 'c'),
		queries:  statedb.TableOf[queryState](state, 'l'),
		verdicts: statedb.TableOf[verdict](state, 'v'),
	}
}

// copyKey identifies a copy, and sorts copies by URL key and then by time.
func copyKey(c *repo.Copy) string {
	parts := []string{urlkey.Key(c.URL), period.Timestamp(c.Time), c.Repository, c.URL, c.Memento, fmt.Sprint(c.Status)}
	return strings.Join(parts, " ")
}

// within yields the copies whose URL keys are in the spans and whose dates are wanted. They come in
// the order of their keys, and then oldest first.
func (ls *listings) within(spans []urlkey.Span) iter.Seq2[repo.Copy, error] {
	return func(yield func(repo.Copy, error) bool) {
		for _, span := range spans {
			for found, err := range ls.copies.Between(span.From, span.To) {
				if err == nil && !ls.dates.Contains(found.Time) {
					continue
				}
				if !yield(found, err) {
					return
				}
			}
		}
	}
}

func (ls *listings) putVerdict(found *repo.Copy, v verdict) error {
	return errors.Join(ls.verdicts.Put(copyKey(found), v), ls.state.Sync())
}

func (ls *listings) queryKey(client *repo.Client, q repo.Query) string {
	return fmt.Sprint(client.Name, " ", urlkey.Key(q.URL), " ", q.Prefix, ls.dates.Start.Unix(), ls.dates.End.Unix())
}

const (
	allPages = 1 << 30
	// maxEmptyPages is how many pages in a row may be empty before a listing counts as endless.
	maxEmptyPages = 100
)

// list reads a listing on from where it was left, until maxPages of it have been read in all. It
// reports whether the listing is complete.
func (ls *listings) list(ctx context.Context, client *repo.Client, q repo.Query, maxPages int) (bool, error) {
	key := ls.queryKey(client, q)
	progress, _, err := ls.queries.Get(key)
	if err != nil {
		return false, err
	}
	q.Dates = ls.dates
	seenCursors := map[string]bool{progress.Cursor: true}
	emptyPages := 0
	for !progress.Done && progress.Pages < maxPages {
		emptyPages++
		progress.Cursor, err = client.List(ctx, q, progress.Cursor, func(found repo.Copy) error {
			emptyPages = 0
			return ls.copies.Put(copyKey(&found), found)
		})
		if err != nil {
			return false, err
		}
		progress.Done = progress.Cursor == ""
		isEndless := seenCursors[progress.Cursor] || emptyPages > maxEmptyPages
		if !progress.Done && isEndless {
			return false, &repo.Failure{Cause: repo.Failed, Detail: "its listing never ends"}
		}
		seenCursors[progress.Cursor] = true
		progress.Pages++
		if err := errors.Join(ls.queries.Put(key, progress), ls.state.Sync()); err != nil {
			return false, err
		}
	}
	return progress.Done, nil
}

// prefixQuery returns the query for all that lies in a folder. It drops the final slash, since the
// key of the folder's own page has none.
func prefixQuery(folder string) repo.Query {
	if urlkey.Split(folder).Path != "/" {
		folder = strings.TrimSuffix(folder, "/")
	}
	return repo.Query{URL: folder, Prefix: true}
}

// ensureListed has a repository list a URL that the site's own listing does not cover, such as a
// picture on another host. The first such URL of a host is asked for alone. For later ones, the whole
// host or else the URL's folder is listed if one page holds it, which saves requests.
func (ls *listings) ensureListed(ctx context.Context, client *repo.Client, url string) error {
	alone := repo.Query{URL: url}
	if l, _, err := ls.queries.Get(ls.queryKey(client, alone)); l.Done || err != nil {
		return err
	}
	site := urlkey.Site(url)
	visit := "visited " + client.Name + " " + urlkey.Key(site)
	_, visited, err := ls.queries.Get(visit)
	if err != nil {
		return err
	}
	for _, folder := range []string{site, urlkey.Resolve(url, "./")} {
		q := prefixQuery(folder)
		if client.TimeMap || !visited || !strings.HasPrefix(urlkey.Key(url), urlkey.Key(q.URL)) {
			continue
		}
		whole, err := ls.list(ctx, client, q, 1)
		if f, isFailure := errors.AsType[*repo.Failure](err); isFailure && f.Cause != repo.Paused {
			// The listing may be too large for the repository, so it is not asked for again.
			err = ls.queries.Put(ls.queryKey(client, q), queryState{Pages: 1})
		}
		if whole || err != nil {
			return err
		}
	}
	if _, err := ls.list(ctx, client, alone, allPages); err != nil {
		return err
	}
	return ls.queries.Put(visit, queryState{})
}
