package api

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"slices"

	"revenant/index"
)

// CDX serves the CDX API for one collection, or for all of them if collection is empty.
func (a *API) CDX(w http.ResponseWriter, r *http.Request, dialect Dialect, collection string) {
	a.serveCDX(w, r, parseParameters(r.URL.RawQuery), dialect, collection)
}

func (a *API) serveCDX(w http.ResponseWriter, r *http.Request, p *parameters, dialect Dialect, collection string) {
	q, err := parseCDXQuery(p, dialect)
	if err != nil {
		a.fail(w, r, err)
		return
	}
	q.Collection = collection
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

// eachResult calls emit for each capture that q selects. If the limit left some out, it returns the
// key from which the next request can resume.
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
		if a.Archive.IsPublic() {
			c.Filename = ""
		}
		if q.selects(&c) {
			selected++
			// The next page starts at a capture that will be shown, so a collapsed run is never split.
			if q.limit > 0 && selected > q.offset+q.limit {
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

// selects reports whether a capture passes the filters and is not collapsed. It must be called for
// the captures in order, since each collapse remembers the last value that it saw.
func (q *cdxQuery) selects(c *index.Capture) bool {
	for i := range q.filters {
		if !q.filters[i].accepts(c) {
			return false
		}
	}
	repeated := false
	for i := range q.collapses {
		if q.collapses[i].repeats(c) {
			repeated = true // The other collapses must still see this capture.
		}
	}
	return !repeated
}

// lastResults serves a negative limit, which asks for the last results. It reads the index
// backwards, unless the results depend on what comes before them.
func (a *API) lastResults(ctx context.Context, q cdxQuery, emit func(*index.Capture)) error {
	count := -q.limit
	backwards := q.collapses == nil && q.closest.IsZero() && q.page < 0 && q.offset == 0 && q.After == ""
	q.limit = 0
	if backwards {
		q.limit = count
		q.Reverse = !q.Reverse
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
