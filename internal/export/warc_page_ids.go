package export

import (
	"maps"
	"slices"
	"strings"
	"time"

	"revenant/index"
	"revenant/index/urlkey"
	"revenant/internal/period"
)

// longestVisit is how long before or after a page the records with its page id are looked for. Some tools sort
// their records by URL, so where a record lies says nothing.
const longestVisit = time.Hour

// A visitedSource is a source that has exported pages with page ids.
type visitedSource struct {
	page        index.Capture // any of them
	first, last time.Time
}

// noteVisit remembers that all the records with a page's id belong in the export.
func (w *warcWriter) noteVisit(page *index.Capture, id string) error {
	source := w.visited[page.Source]
	if source == nil {
		source = &visitedSource{page: *page, first: page.Time, last: page.Time}
		w.visited[page.Source] = source
	}
	if page.Time.Before(source.first) {
		source.first = page.Time
	}
	if page.Time.After(source.last) {
		source.last = page.Time
	}
	return w.tables.Put(pageIDTable+id, nil)
}

func (w *warcWriter) isVisitNoted(id string) (bool, error) {
	_, found, err := w.tables.Get(pageIDTable + id)
	return found, err
}

// writeVisits writes what was loaded in the visits that have been noted. It goes through each source once.
func (w *warcWriter) writeVisits() error {
	for _, path := range slices.Sorted(maps.Keys(w.visited)) {
		if err := w.writeVisitsIn(w.visited[path]); err != nil {
			return err
		}
	}
	clear(w.visited)
	return nil
}

func (w *warcWriter) writeVisitsIn(source *visitedSource) error {
	within := period.Period{Start: source.first.Add(-longestVisit), End: source.last.Add(longestVisit)}
	withheld, err := w.withheldOrigins(source, within)
	if err != nil {
		return err
	}
	lastOf := map[string]index.Capture{} // by page id
	for c, err := range w.archive.InSourceOf(w.ctx, source.page) {
		if err != nil {
			return err
		}
		if !within.Contains(c.Time) {
			continue
		}
		id := w.pageIDOf(&c)
		isNoted, err := w.isVisitNoted(id)
		if err != nil {
			return err
		}
		if !isNoted {
			continue
		}
		lastOf[id] = c
		if err := w.writeVisited(&c, withheld); err != nil {
			return err
		}
	}
	for _, id := range slices.Sorted(maps.Keys(lastOf)) {
		if err := w.writePageInfo(id, lastOf[id]); err != nil {
			return err
		}
	}
	return nil
}

// withheldOrigins returns the origins that have a withheld page in a source, and nothing in the noted visits that
// could have loaded a file instead. A frame gives another origin only its own origin as Referer.
func (w *warcWriter) withheldOrigins(source *visitedSource, within period.Period) (map[string]bool, error) {
	origins, err := w.archive.WithheldOrigins(w.ctx, source.page)
	if len(origins) == 0 || err != nil {
		return nil, err
	}
	for c, err := range w.archive.InSourceOf(w.ctx, source.page) {
		if err != nil {
			return nil, err
		}
		origin := urlkey.Split(c.URL).Origin()
		if !origins[origin] || !within.Contains(c.Time) {
			continue
		}
		isNoted, err := w.isVisitNoted(w.pageIDOf(&c))
		if err != nil {
			return nil, err
		}
		if isNoted && !w.isForBlocked(&c) {
			delete(origins, origin)
		}
	}
	return origins, nil
}

// writeVisited writes a capture from a noted visit, unless it is another window's page or was for a blocked frame.
func (w *warcWriter) writeVisited(c *index.Capture, withheldOrigins map[string]bool) error {
	if isWalked, err := w.isWalked(c); isWalked || err != nil {
		return err
	}
	signs := w.signsOf(c)
	if signs.destination == "document" || w.isForBlocked(c) || withheldOrigins[strings.TrimSuffix(signs.referer, "/")] {
		return nil
	}
	return w.writeLoaded(c)
}

// writePageInfo writes what a visit loaded but did not record, because the crawl had it from an earlier page. last
// is the visit's last capture.
func (w *warcWriter) writePageInfo(id string, last index.Capture) error {
	urls, _ := w.archive.RecordedPageURLs(w.ctx, last, id) // A record that cannot be read is no evidence.
	date := w.Date
	if date.IsZero() {
		date = period.At(last.Time)
	}
	for _, url := range urls {
		// The answer to a POST is recorded each time.
		if strings.Contains(url, "__wb_method=") {
			continue
		}
		found, err := w.resolve(url, date)
		if err != nil {
			return err
		}
		if found == nil {
			continue
		}
		isWalked, err := w.isWalked(&found.stored)
		if err != nil {
			return err
		}
		// A capture from this very visit has been written or refused already.
		if isWalked || w.pageIDOf(&found.stored) == id {
			continue
		}
		if err := w.writeTarget(target{url: url, embedded: true}, date); err != nil {
			return err
		}
	}
	return nil
}
