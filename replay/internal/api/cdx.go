package api

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"slices"

	"revenant/index"
)

// CDX serves the CDX API for a collection, or for all if it is empty.
func (a *API) CDX(w http.ResponseWriter, r *http.Request, dialect Dialect, collection string) {
	a.serveCDX(w, r, parseParameters(r.URL.RawQuery), dialect, collection)
}

func (a *API) serveCDX(w http.ResponseWriter, r *http.Request, p *parameters, dialect Dialect, collection string) {
	q, err := parseCDXQuery(p, dialect)
	if err != nil {
		a.fail(w, r, err)
		return
	}
	q.Collection, q.Private = collection, !a.Public
	if q.showNumPages {
		a.servePageCount(w, r, q)
		return
	}
	format, err := formatFor(q, Base(r))
	if err != nil {
		a.fail(w, r, err)
		return
	}
	a.stream(w, r, format.contentType(), func(out *bufio.Writer) error {
		resumeKey, err := a.eachResult(r.Context(), q, func(c *index.Capture) { format.row(out, c) })
		if !q.showResumeKey {
			resumeKey = ""
		}
		format.end(out, resumeKey)
		return err
	})
}

func (a *API) servePageCount(w http.ResponseWriter, r *http.Request, q *cdxQuery) {
	captures := 0
	for _, err := range a.Archive.Lookup(r.Context(), q.Query) {
		if err != nil {
			a.fail(w, r, err)
			return
		}
		captures++
	}
	blocks := (captures + blockSize - 1) / blockSize
	pages := (blocks + q.pageSize - 1) / q.pageSize
	if q.dialect == Pywb {
		writeJSON(w, http.StatusOK, map[string]int{"pages": pages, "pageSize": q.pageSize, "blocks": blocks})
		return
	}
	w.Header().Set("Content-Type", plainText)
	fmt.Fprintln(w, pages)
}

// eachResult gives emit the captures that q selects. If the limit left some out, it returns the
// key to resume from.
func (a *API) eachResult(ctx context.Context, q *cdxQuery, emit func(*index.Capture)) (resumeKey string, err error) {
	if q.limit < 0 {
		return "", a.lastResults(ctx, *q, emit)
	}
	var previous index.Capture
	selected := 0
	for c, err := range q.onPage(a.ordered(ctx, q)) {
		if err != nil {
			return "", err
		}
		if a.Public {
			c.Filename = ""
		}
		if q.selects(&c) {
			// Resuming just before a capture that is shown keeps collapsed runs whole across pages.
			if selected++; q.limit > 0 && selected > q.offset+q.limit {
				return previous.Cursor(), nil
			}
			if selected > q.offset {
				emit(&c)
			}
			if q.limit > 0 && selected == q.offset+q.limit && !q.showResumeKey {
				break
			}
		}
		previous = c
	}
	return "", nil
}

func (q *cdxQuery) selects(c *index.Capture) bool {
	for i := range q.filters {
		if !q.filters[i].accepts(c) {
			return false
		}
	}
	repeated := false
	for i := range q.collapses {
		repeated = q.collapses[i].repeats(c) || repeated
	}
	return !repeated
}

// lastResults serves a negative limit. It reads from the end unless the results depend on what
// comes before them.
func (a *API) lastResults(ctx context.Context, q cdxQuery, emit func(*index.Capture)) error {
	count := -q.limit
	backwards := q.collapses == nil && q.closest.IsZero() && q.page < 0 && q.offset == 0 && q.After == ""
	if q.limit = 0; backwards {
		q.limit, q.Reverse = count, !q.Reverse
	}
	var last []index.Capture
	_, err := a.eachResult(ctx, &q, func(c *index.Capture) {
		last = append(last[max(0, len(last)+1-count):], *c)
	})
	if backwards {
		slices.Reverse(last)
	}
	for i := range last {
		emit(&last[i])
	}
	return err
}
