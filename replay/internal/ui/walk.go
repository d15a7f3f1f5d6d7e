package ui

import (
	"context"
	"iter"
	"strings"

	"revenant/index"
	"revenant/index/urlkey"
	"revenant/internal/seq"
)

// maxCounted is how many captures of one URL a list counts before it skips to the next URL.
const maxCounted = 500

// A urlSummary describes all the captures of one URL key, for a row in a list.
type urlSummary struct {
	index.Capture // the latest capture with content, or else the latest of all
	First, Last   index.Capture
	Count         int
	More          bool // there are more than Count
}

func (s *urlSummary) add(c index.Capture) {
	if s.Count == 0 {
		s.First = c
	}
	if c.HasContent() || !s.HasContent() {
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

// firstURL summarises the first URL that a query finds. It reads at most maxCounted of that URL's
// captures, and then its latest.
func (u *UI) firstURL(ctx context.Context, q index.Query) (s urlSummary, found bool, err error) {
	for c, err := range u.archive.Lookup(ctx, q) {
		if err != nil {
			return s, false, err
		}
		if s.Count > 0 && c.Key != s.Key {
			break
		}
		if s.Count == maxCounted {
			latest := index.Query{Key: s.Key, Period: q.Period, Collection: q.Collection, Reverse: true}
			c, found, err = seq.First(u.archive.Lookup(ctx, latest))
			if !found {
				return s, false, err
			}
			s.add(c)
			s.Count = maxCounted
			s.More = true
			break
		}
		s.add(c)
	}
	return s, s.Count > 0, nil
}

// urls yields a summary of each URL that a query finds.
func (u *UI) urls(ctx context.Context, q index.Query) iter.Seq2[urlSummary, error] {
	return func(yield func(urlSummary, error) bool) {
		for {
			s, found, err := u.firstURL(ctx, q)
			if err != nil {
				yield(s, err)
				return
			}
			if !found || !yield(s, nil) {
				return
			}
			q.FromKey = pastKey(s.Key)
		}
	}
}

// indexPage summarises the page that is shown for the directory with the given key: the capture of
// the directory itself, or of an index file in it. The summary is zero if there is none.
func (u *UI) indexPage(ctx context.Context, q index.Query, key string) (urlSummary, error) {
	file := strings.TrimSuffix(key, "/") + "/index"
	q.Spans = []urlkey.Span{{From: key, To: pastKey(key)}, {From: file + ".", To: file + "/"}}
	const maxTried = 8
	tried := 0
	for s, err := range u.urls(ctx, q) {
		if err != nil {
			return s, err
		}
		if s.HasContent() && (s.Key == key || isHTML(s.Capture)) {
			return s, nil
		}
		tried++
		if tried == maxTried {
			break
		}
	}
	return urlSummary{}, nil
}
