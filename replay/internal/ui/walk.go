package ui

import (
	"context"
	"iter"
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

// indexPage sums up the page that answers for the directory with the given key: its own, or an
// index file. The summary is zero if there is none.
func (u *UI) indexPage(ctx context.Context, q index.Query, key string) (summary, error) {
	file := strings.TrimSuffix(key, "/") + "/index"
	q.Spans = []urlkey.Span{{From: key, To: pastKey(key)}, {From: file + ".", To: file + "/"}}
	const mostTried = 8
	tried := 0
	for s, err := range u.urls(ctx, q) {
		if err != nil || isGood(s.Capture) && (s.Key == key || isHTML(s.Capture)) {
			return s, err
		}
		if tried++; tried == mostTried {
			break
		}
	}
	return summary{}, nil
}
