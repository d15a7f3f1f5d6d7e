package export

import (
	"cmp"
	"fmt"
	"strings"

	"revenant/index"
	"revenant/index/urlkey"
	"revenant/index/warc"
	"revenant/internal/period"
	"revenant/internal/source/records"
)

// No walk of links finds a URL that a script puts together. But a crawler that ran the script has recorded what the
// page loaded: by page ids (warc_page_ids.go), or in the Referer of its requests (warc_referers.go).

// cachedRequests is how many requests are kept in memory, since the pages of a crawl share their neighbours.
const cachedRequests = 4096

// A requestSigns is what a capture's request record says about why it was fetched.
type requestSigns struct {
	isRecorded  bool
	referer     string
	destination string // its Sec-Fetch-Dest, which browsers send only over HTTPS
	navigates   bool   // a browser asked for it, to show it in a window or a frame
}

// signsOf reads a capture's request. One that cannot be read counts as not recorded; the export reports the
// source when it writes a capture from it.
func (w *warcWriter) signsOf(c *index.Capture) requestSigns {
	cursor := c.Cursor()
	signs, known := w.signs.Get(cursor)
	if known {
		return signs
	}
	if request, _ := w.archive.RecordedRequest(w.ctx, *c); request != nil {
		signs = requestSigns{
			isRecorded:  true,
			referer:     warc.Get(request.Fields, "Referer"),
			destination: warc.Get(request.Fields, "Sec-Fetch-Dest"),
			navigates:   cmp.Or(warc.Get(request.Fields, "Upgrade-Insecure-Requests"), warc.Get(request.Fields, "Sec-Fetch-Dest")) != "",
		}
	}
	w.signs.Add(cursor, signs)
	return signs
}

// pageIDOf returns the id of the visit in which a capture was recorded, or "".
func (w *warcWriter) pageIDOf(c *index.Capture) string {
	fields, _ := w.archive.RecordHeader(w.ctx, *c) // A record that cannot be read is no evidence.
	return warc.Get(fields, records.PageIDField)
}

// isPage reports whether a capture is a document that can load others.
func isPage(c *index.Capture) bool {
	return (c.MIME == htmlType || c.MIME == xhtmlType) && c.HasContent()
}

// queuePage remembers a written page, so that what it loaded is looked for once all its links have been followed.
func (w *warcWriter) queuePage(c *answer) error {
	if !isPage(&c.Capture) || c.Recovered || w.Query != "" {
		return nil
	}
	w.queuedPages++
	entry := fmt.Sprintf("%s %s %s", period.Timestamp(c.Time), c.stored.Cursor(), c.Key)
	return fatal(w.tables.Put(numbered(visitTable, w.queuedPages), []byte(entry)))
}

// writeNeeded writes what the written captures link to or loaded, and then what those need in their turn.
func (w *warcWriter) writeNeeded() (err error) {
	for err == nil {
		switch {
		case w.followed < w.queued:
			err = w.eachLink(w.writeTarget)
		case w.tracedPages < w.queuedPages:
			err = w.traceNextPage()
		case len(w.visited) > 0:
			err = w.writeVisits()
		default:
			return nil
		}
	}
	return err
}

// traceNextPage takes a page from the queue, unless it has been removed or blocked meanwhile.
func (w *warcWriter) traceNextPage() error {
	w.tracedPages++
	w.progress(w.tracedPages, w.queuedPages)
	entry, _, err := w.tables.Get(numbered(visitTable, w.tracedPages))
	if err != nil {
		return err
	}
	parts := strings.SplitN(entry, " ", 3)
	timestamp, cursor, key := parts[0], parts[1], parts[2]
	date, err := period.Parse(timestamp)
	if err != nil {
		return err
	}
	for c, err := range w.archive.Lookup(w.ctx, index.Query{Key: key, Period: date}) {
		if err != nil {
			return err
		}
		if c.Cursor() == cursor {
			return w.trace(&c)
		}
	}
	return nil
}

// trace chooses the evidence of what a page loaded. A frame has the page id of the window around it, so that id
// counts only if the window is exported too.
func (w *warcWriter) trace(page *index.Capture) error {
	id := w.pageIDOf(page)
	if id == "" {
		return w.writeReferred(page, "")
	}
	if w.scope.contains(page.Key) && !w.mayBeInForeignWindow(page) {
		return w.noteVisit(page, id)
	}
	if isNoted, err := w.isVisitNoted(id); isNoted || err != nil {
		return err
	}
	return w.writeReferred(page, id)
}

func (w *warcWriter) mayBeInForeignWindow(page *index.Capture) bool {
	signs := w.signsOf(page)
	if signs.destination != "" {
		return signs.destination != "document"
	}
	return signs.referer != "" && !w.scope.contains(urlkey.Key(signs.referer))
}

// isForBlocked reports whether a capture was fetched for something that is blocked, such as a frame.
func (w *warcWriter) isForBlocked(c *index.Capture) bool {
	referer := w.signsOf(c).referer
	return referer != "" && w.archive.Blocked(referer)
}

// writeLoaded writes a capture that an exported page loaded. With a date, an export has one capture of each URL,
// which may then be another one.
func (w *warcWriter) writeLoaded(c *index.Capture) error {
	if !w.Date.IsZero() {
		// Writing the capture reports a failure.
		if whole, _ := w.archive.Inspect(w.ctx, *c); !whole.NotGET {
			return w.writeTarget(target{url: c.URL, embedded: true}, w.Date)
		}
	}
	found, err := w.describe(*c)
	if err != nil {
		return err
	}
	if next := found.target(); next != "" {
		if err := w.queueLink(found, target{url: next, embedded: true}); err != nil {
			return err
		}
	}
	return w.writeWithLinks(found)
}

// isWalked reports whether a capture has been written, with its links.
func (w *warcWriter) isWalked(c *index.Capture) (bool, error) {
	_, found, err := w.tables.Get(walkedTable + identity(c))
	return found, err
}
