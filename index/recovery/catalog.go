package recovery

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"revenant/index/period"
	"revenant/index/recovery/internal/notebook"
	"revenant/index/recovery/internal/repo"
	"revenant/index/urlkey"
)

// A catalog is what the repositories have listed.
type catalog struct {
	book     *notebook.Notebook
	dates    period.Period
	copies   notebook.Table[repo.Copy] // by key, time, repository and URL
	listings notebook.Table[listing]   // by repository and query
	verdicts notebook.Table[verdict]   // by the same keys as copies
}

// A listing is how far a query has been read.
type listing struct {
	Cursor string
	Pages  int
	Done   bool
}

// A verdict is what fetching a copy showed, if it was not stored at once.
type verdict struct {
	Useless string // why, if it is
	Grade   grade
}

func newCatalog(book *notebook.Notebook, dates period.Period) *catalog {
	return &catalog{
		book: book, dates: dates, copies: notebook.TableOf[repo.Copy](book, 'c'),
		listings: notebook.TableOf[listing](book, 'l'), verdicts: notebook.TableOf[verdict](book, 'v'),
	}
}

func copyKey(c *repo.Copy) string {
	return strings.Join([]string{urlkey.Key(c.URL), period.Timestamp(c.Time), c.Repository, c.URL, c.Memento, fmt.Sprint(c.Status)}, " ")
}

// within yields the copies of the wanted dates, by key and then oldest first.
func (c *catalog) within(spans []urlkey.Span) iter.Seq2[repo.Copy, error] {
	return func(yield func(repo.Copy, error) bool) {
		for _, span := range spans {
			for found, err := range c.copies.Between(span.From, span.To) {
				if (err != nil || c.dates.Contains(found.Time)) && !yield(found, err) {
					return
				}
			}
		}
	}
}

func (c *catalog) judge(found *repo.Copy, v verdict) error {
	return errors.Join(c.verdicts.Put(copyKey(found), v), c.book.Sync())
}

func (c *catalog) listingKey(client *repo.Client, q repo.Query) string {
	return fmt.Sprint(client.Name, " ", urlkey.Key(q.URL), " ", q.Prefix, c.dates.Start.Unix(), c.dates.End.Unix())
}

const (
	allPages = 1 << 30
	// barrenPages is how many pages in a row may be empty before a listing counts as endless.
	barrenPages = 100
)

// list reads a listing on from where it was left, up to a number of pages. It reports whether the
// listing is whole.
func (c *catalog) list(ctx context.Context, client *repo.Client, q repo.Query, pages int) (bool, error) {
	key := c.listingKey(client, q)
	l, _, err := c.listings.Get(key)
	q.Dates = c.dates
	cursors, barren := map[string]bool{l.Cursor: true}, 0
	for err == nil && !l.Done && l.Pages < pages {
		barren++
		l.Cursor, err = client.List(ctx, q, l.Cursor, func(found repo.Copy) error {
			barren = 0
			return c.copies.Put(copyKey(&found), found)
		})
		if err != nil {
			return false, err
		}
		if l.Done = l.Cursor == ""; !l.Done && (cursors[l.Cursor] || barren > barrenPages) {
			return false, &repo.Fault{Cause: repo.Failed, Detail: "its listing never ends"}
		}
		cursors[l.Cursor] = true
		l.Pages++
		err = errors.Join(c.listings.Put(key, l), c.book.Sync())
	}
	return l.Done, err
}

// under asks for a folder without its slash, since the key of the folder's own page has none.
func under(folder string) repo.Query {
	if path, _ := pathAndQuery(folder); path != "" {
		folder = strings.TrimSuffix(folder, "/")
	}
	return repo.Query{URL: folder, Prefix: true}
}

// cover has a repository list a URL that the survey did not. The first such URL of a site is
// asked for alone. After that the site, or else the folder, is listed if one page holds it.
func (c *catalog) cover(ctx context.Context, client *repo.Client, url string) error {
	alone := repo.Query{URL: url}
	if l, _, err := c.listings.Get(c.listingKey(client, alone)); l.Done || err != nil {
		return err
	}
	site := urlkey.Site(url)
	visit := "visited " + client.Name + " " + urlkey.Key(site)
	_, visited, err := c.listings.Get(visit)
	if err != nil {
		return err
	}
	for _, folder := range []string{site, urlkey.Resolve(url, "./")} {
		q := under(folder)
		if client.TimeMap || !visited || !strings.HasPrefix(urlkey.Key(url), urlkey.Key(q.URL)) {
			continue
		}
		whole, err := c.list(ctx, client, q, 1)
		if f, isFault := errors.AsType[*repo.Fault](err); isFault && f.Cause != repo.Paused {
			err = c.listings.Put(c.listingKey(client, q), listing{Pages: 1}) // too much for it, perhaps
		}
		if whole || err != nil {
			return err
		}
	}
	if _, err := c.list(ctx, client, alone, allPages); err != nil {
		return err
	}
	return c.listings.Put(visit, listing{})
}

// surveyed returns the query that a recovery starts with.
func (r *run) surveyed(client *repo.Client) repo.Query {
	if client.TimeMap || !r.Recursive && r.Holes == nil {
		return repo.Query{URL: r.start()}
	}
	return under(r.scope.folder)
}

// survey lists the site in every repository, and tells what they have by year.
func (r *run) survey(ctx context.Context) error {
	answered := false
	for _, client := range r.clients {
		if client.TimeMap && r.Complete {
			r.Note("Note: " + client.Name + " cannot list a whole site, so it is asked only about URLs that are known.")
		}
		q := r.surveyed(client)
		_, err := r.catalog.list(ctx, client, q, allPages)
		f, isFault := errors.AsType[*repo.Fault](err)
		if !isFault {
			if answered = true; err != nil {
				return err
			}
			continue
		}
		r.result.Faults = true
		l, _, err := r.catalog.listings.Get(r.catalog.listingKey(client, q))
		if err != nil {
			return err
		}
		if l.Pages == 0 {
			client.Drop(f.Detail)
			continue
		}
		answered = true
		r.Note(fmt.Sprintf("Warning: the listing of %s breaks off after page %d: %s.", client.Name, l.Pages, f.Detail))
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
	if !r.Recursive && r.Holes == nil {
		spans = urlkey.Spans(r.start(), urlkey.Exact)
	}
	years, lastKey := map[int]Year{}, map[int]string{}
	for c, err := range r.catalog.within(spans) {
		if err != nil {
			return err
		}
		if r.client(c.Repository) == nil {
			continue
		}
		y := years[c.Time.Year()]
		y.Year, y.Captures = c.Time.Year(), y.Captures+1
		if key := urlkey.Key(c.URL); key != lastKey[y.Year] {
			y.URLs, lastKey[y.Year] = y.URLs+1, key
		}
		years[y.Year] = y
	}
	r.Listed(slices.SortedFunc(maps.Values(years), func(a, b Year) int { return a.Year - b.Year }))
	return nil
}
