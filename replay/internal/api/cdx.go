package api

import (
	"bufio"
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"

	"revenant/index"
	"revenant/replay/internal/incoming"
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
	format, err := formatFor(q, incoming.Base(r))
	if err != nil {
		a.fail(w, r, err)
		return
	}
	a.stream(w, r, format.contentType(), func(out *bufio.Writer) error {
		resumeKey, err := a.eachResult(r.Context(), q, func(found *result) { format.row(out, found) })
		if !q.isPastLastPage() {
			format.end(out, resumeKey)
		}
		return err
	})
}

func (a *API) servePageCount(w http.ResponseWriter, r *http.Request, q *cdxQuery) {
	whole := cdxQuery{Query: q.Query, filters: q.filters, collapses: q.collapses, resolveRevisits: q.resolveRevisits, page: -1}
	if q.collapses != nil {
		whole.closest = q.closest // What is collapsed depends on the order.
	}
	results, err := a.resultCounts.Get(r.Context(), a.Archive, r.URL.RequestURI(), func(ctx context.Context) (results int, err error) {
		_, err = a.eachResult(ctx, &whole, func(*result) { results++ })
		return results, err
	})
	if err != nil {
		a.fail(w, r, err)
		return
	}
	blocks := (results + blockSize - 1) / blockSize
	pages := (blocks + q.pageSize - 1) / q.pageSize
	if q.dialect == Pywb {
		writeJSON(w, http.StatusOK, map[string]int{"pages": pages, "pageSize": q.pageSize, "blocks": blocks})
		return
	}
	w.Header().Set("Content-Type", plainText)
	fmt.Fprintln(w, pages)
}

// eachResult calls emit for each capture that q selects. If the limit left some out and q asks for it, it
// returns the key from which the next request can resume.
//
// Pages are cut after filtering, since clients take an empty page for the end.
func (a *API) eachResult(ctx context.Context, q *cdxQuery, emit func(*result)) (resumeKey string, err error) {
	if q.limit < 0 {
		return "", a.lastResults(ctx, q, emit)
	}
	var previous index.Capture
	var dupes dupeCounter
	var found result
	selected, onPage := 0, 0
	for c, err := range a.ordered(ctx, q) {
		if err != nil {
			return "", err
		}
		q.reads++
		found = result{Capture: c}
		if !q.selects(&found.Capture) {
			previous = c
			continue
		}
		if q.showDupeCount {
			if found.dupeCount, err = dupes.count(c.Digest); err != nil {
				return "", err
			}
		}
		page := q.pageOf(selected)
		selected++
		if page < q.page {
			continue
		}
		if page > q.page {
			break
		}
		onPage++
		// The next request starts at a capture that will be shown, so a collapsed run is never split.
		if q.limit > 0 && onPage > q.offset+q.limit {
			return q.resumeKey(&previous), nil
		}
		if onPage > q.offset {
			emit(&found)
		}
		if q.limit > 0 && onPage == q.offset+q.limit && !q.showResumeKey {
			break
		}
		previous = c
	}
	return "", nil
}

// pageOf returns the page of the result at a position, or q.page if no page was asked for.
func (q *cdxQuery) pageOf(position int) int {
	if q.page < 0 {
		return q.page
	}
	return position / blockSize / q.pageSize
}

// isPastLastPage reports, after eachResult, whether q's page would be empty even without its filters. Such a
// page has no body in any format, which is the only end that all clients understand.
func (q *cdxQuery) isPastLastPage() bool {
	return q.page > 0 && q.pageOf(q.reads-1) < q.page
}

// selects reports whether a capture passes the filters and is not collapsed. It must be called for
// the captures in order, since each collapse remembers the last value that it saw.
func (q *cdxQuery) selects(c *index.Capture) bool {
	if !q.passesFilters(c) {
		return false
	}
	repeated := false
	for i := range q.collapses {
		if q.collapses[i].repeats(c) {
			repeated = true // The other collapses must still see this capture.
		}
	}
	return !repeated
}

func (q *cdxQuery) passesFilters(c *index.Capture) bool {
	for i := range q.filters {
		if !q.filters[i].accepts(c) {
			return false
		}
	}
	return true
}

// lastResults serves a negative limit, which asks for the last results. So that it need keep none, it first finds
// where they begin: by reading backwards or, if the results depend on what comes before them, by counting them all.
func (a *API) lastResults(ctx context.Context, q *cdxQuery, emit func(*result)) error {
	q.limit = -max(q.limit, -math.MaxInt32)
	q.showResumeKey = false
	probe := *q
	probe.collapses = slices.Clone(q.collapses)
	var err error
	if q.collapses == nil && q.closest.IsZero() && q.page < 0 && q.offset == 0 && q.After == "" && !q.showDupeCount {
		probe.Reverse = !q.Reverse
		probe.offset = q.limit
		probe.limit = 1
		_, err = a.eachResult(ctx, &probe, func(before *result) { q.After = before.Cursor() })
	} else {
		probe.limit = 0
		total := 0
		_, err = a.eachResult(ctx, &probe, func(*result) { total++ })
		q.offset += max(0, total-q.limit)
	}
	if err == nil {
		_, err = a.eachResult(ctx, q, emit)
	}
	return err
}
