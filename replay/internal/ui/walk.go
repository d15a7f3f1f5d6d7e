package ui

import (
	"cmp"
	"context"
	"iter"
	"path"
	"slices"
	"strings"

	"revenant/index"
	"revenant/index/urlkey"
)

// maxCounted is how many captures of one URL a list counts before it skips to the next URL.
const maxCounted = 500

// A summary stands for the captures of one URL key.
type summary struct {
	index.Capture // the latest good one, else the latest
	First, Last   index.Capture
	Count         int
	More          bool // there are more than Count
}

func (s *summary) add(c index.Capture) {
	if s.Count == 0 {
		s.First = c
	}
	if isGood(c) || !isGood(s.Capture) {
		if c.MIME == "" && c.Revisit {
			c.MIME = s.MIME
		}
		s.Capture = c
	}
	s.Last = c
	s.Count++
}

// pastKey returns the least key that sorts after key.
func pastKey(key string) string { return key + "!" }

// first returns the first capture of a query.
func (u *UI) first(ctx context.Context, q index.Query) (c index.Capture, found bool, err error) {
	for c, err := range u.archive.Lookup(ctx, q) {
		return c, err == nil, err
	}
	return c, false, nil
}

// firstURL sums up the first URL of a query, at a cost that does not grow with its captures.
func (u *UI) firstURL(ctx context.Context, q index.Query) (s summary, found bool, err error) {
	for c, err := range u.archive.Lookup(ctx, q) {
		if err != nil {
			return s, false, err
		}
		if s.Count > 0 && c.Key != s.Key {
			break
		}
		if s.Count == maxCounted {
			latest := index.Query{Key: s.Key, Period: q.Period, Collection: q.Collection, Private: q.Private, Reverse: true}
			if c, found, err = u.first(ctx, latest); !found {
				return s, false, err
			}
			s.add(c)
			s.Count, s.More = maxCounted, true
			break
		}
		s.add(c)
	}
	return s, s.Count > 0, nil
}

// urls sums up each URL of a query in turn.
func (u *UI) urls(ctx context.Context, q index.Query) iter.Seq2[summary, error] {
	return func(yield func(summary, error) bool) {
		for {
			s, found, err := u.firstURL(ctx, q)
			if !found && err == nil || !yield(s, err) || err != nil {
				return
			}
			q.FromKey = pastKey(s.Key)
		}
	}
}

// maxEntriesWeighed bounds the URLs that are looked at to find the way into a directory.
const maxEntriesWeighed = 150

// entryPages returns the pages under a directory that are likeliest to be its way in, best first.
// None of them is private.
func (u *UI) entryPages(ctx context.Context, collection, directory string, limit int) ([]index.Capture, error) {
	home := urlkey.Key(directory)
	var pages []index.Capture
	for _, prefix := range []string{directory + "index.", directory} {
		weighed := 0
		for s, err := range u.urls(ctx, index.Query{URL: prefix, Match: urlkey.Prefix, Collection: collection}) {
			if err != nil {
				return nil, err
			}
			if isGood(s.Capture) && isHTML(s.Capture) && !s.NotGET && !slices.ContainsFunc(pages, func(c index.Capture) bool { return c.Key == s.Key }) {
				pages = append(pages, s.Capture)
			}
			if weighed++; weighed == maxEntriesWeighed || limit == 1 && len(pages) > 0 && entryRank(pages[len(pages)-1], home) == 0 {
				break
			}
		}
	}
	slices.SortStableFunc(pages, func(a, b index.Capture) int {
		return cmp.Or(cmp.Compare(entryRank(a, home), entryRank(b, home)), cmp.Compare(a.Key, b.Key))
	})
	return pages[:min(len(pages), limit)], nil
}

var entryNames = []string{"index", "default", "home", "main", "top", "welcome", "menu", "frame"}

// entryRank is 0 for the home page of the directory whose key is home, and grows as a page gets
// less likely to be the way in.
func entryRank(c index.Capture, home string) int {
	rest := strings.TrimPrefix(strings.TrimPrefix(c.Key, home), "/")
	if rest == "" {
		return 0
	}
	name := path.Base(rest)
	rank := slices.Index(entryNames, strings.TrimSuffix(name, path.Ext(name)))
	if rank < 0 {
		rank = len(entryNames)
	}
	return rank + (len(entryNames)+1)*(strings.Count(rest, "/")+2*strings.Count(rest, "?"))
}
