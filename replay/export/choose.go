package export

import (
	"cmp"
	"errors"
	"net/http"

	"revenant/index"
	"revenant/index/period"
	"revenant/index/urlkey"
	"revenant/replay"
)

const (
	longestChain = 20 // of redirects; browsers give up there too
	// mostSpellings bounds the URLs remembered of one key. Past it, some are resolved twice.
	mostSpellings = 10_000
)

// An answer is the capture for a URL. A revisit has the status, type and redirect that it
// borrows. One without an original has no status.
type answer struct {
	index.Capture
	stored  index.Capture // as the index gave it, for reading
	asked   string
	renamed bool // asked is only the name that a tool saved it under
}

func (c *answer) hasContent() bool {
	return c.Status/100 == 2 && (!c.Fragment || c.Size > 0 || c.Revisit)
}

// target returns where a redirect leads, or "".
func (c *answer) target() string {
	if c.Status/100 != 3 || c.Redirect == "" {
		return ""
	}
	return urlkey.Resolve(c.URL, c.Redirect)
}

func (e *exporter) describe(c index.Capture) (*answer, error) {
	found := &answer{Capture: c, stored: c, asked: c.URL}
	original, err := e.archive.Original(e.ctx, c)
	switch {
	case errors.Is(err, index.ErrNoOriginal):
		found.Status = 0
		return found, nil
	case err != nil:
		return nil, fatal(err)
	case c.Status == 0 || c.Status == http.StatusNotModified:
		found.Status, found.Redirect = original.Status, original.Redirect
	}
	found.MIME, found.Digest = cmp.Or(c.MIME, original.MIME), original.Digest
	return found, nil
}

// resolve returns what replay would answer, or nil if the URL is missing or blocked.
func (e *exporter) resolve(url string, date period.Period) (*answer, error) {
	result, err := e.resolver.Resolve(e.ctx, replay.Request{URL: url, Date: date, Collection: e.Collection})
	if errors.Is(err, replay.ErrNotArchived) || errors.Is(err, replay.ErrBlocked) {
		return nil, nil
	}
	if err != nil {
		return nil, fatal(err)
	}
	found, err := e.describe(result.Capture)
	if err == nil {
		found.asked, found.renamed = url, result.Matched == "name"
	}
	return found, err
}

// follow returns the answer to a URL, and to each redirect from there.
func (e *exporter) follow(url string, date period.Period) (chain []*answer, err error) {
	for url != "" && len(chain) < longestChain {
		next, err := e.resolve(url, date)
		if next == nil {
			return chain, err
		}
		chain, url = append(chain, next), next.target()
	}
	return chain, nil
}

func (e *exporter) inScope() index.Query {
	return index.Query{Spans: e.scope.spans, Collection: e.Collection}
}

// isLater reports whether a capture is known to have been made after the date.
func (e *exporter) isLater(c *index.Capture) bool {
	return !e.Date.End.IsZero() && !c.GuessedTime && !c.Time.Before(e.Date.End)
}

// eachURL visits the answer to each URL in the scope that had been captured by the date. Since
// the resolver is not asked for a form's answers, it visits all of those.
func (e *exporter) eachURL(visit func(*answer) error, step func()) error {
	key, seen := "", map[string]bool{}
	for c, err := range e.archive.Lookup(e.ctx, e.inScope()) {
		if err != nil {
			return err
		}
		step()
		isFirst := c.Key != key
		if isFirst || len(seen) == mostSpellings {
			key, seen = c.Key, map[string]bool{}
		}
		var found *answer
		switch {
		case e.isLater(&c) && isFirst:
			err = e.markLater(key)
		case e.isLater(&c):
		case c.NotGET:
			found, err = e.describe(c)
		case !seen[c.URL]:
			seen[c.URL] = true
			found, err = e.resolve(c.URL, e.Date)
		}
		if found != nil {
			err = visit(found)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *exporter) markLater(key string) error {
	if _, found, err := e.tables.Get(laterTable + key); found || err != nil {
		return err
	}
	return e.tables.Put(laterTable+key, nil)
}

// count notes a capture that has been written.
func (e *exporter) count(c *index.Capture) error {
	if e.report.Written++; e.Date.IsZero() {
		return nil
	}
	return fatal(e.tables.Put(laterTable+c.Key, []byte{1}))
}
