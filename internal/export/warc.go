package export

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"revenant/index"
	"revenant/index/urlkey"
	"revenant/index/warc"
	"revenant/internal/links"
	"revenant/internal/period"
	"revenant/internal/watched"
)

// A warcWriter writes a selection of captures as one WARC.
type warcWriter struct {
	*exporter
	out     *watched.Writer
	records *warc.Writer
	// listed, if set, is called after each capture's record has been written.
	listed func(entry listing, record warc.Written) error

	queued, followed int64                        // how many links have been put into queueTable, and taken from it
	recent           *lru.Cache[string, struct{}] // the latest entries of the queue, so that few are queued twice

	queuedPages, tracedPages int64                            // the same counts for visitTable
	signs                    *lru.Cache[string, requestSigns] // by a capture's cursor
	visited                  map[string]*visitedSource        // by path: the sources that writeVisits has yet to go through
}

// writeContainer writes a WARC or a WACZ.
func (e *exporter) writeContainer(to *destination) error {
	file, err := to.stageFile()
	if err != nil {
		return err
	}
	defer file.Close()
	out := &watched.Writer{To: file}
	if e.Format == WACZ {
		err = e.writeWACZ(out)
	} else {
		err = (&warcWriter{exporter: e}).write(out, filepath.Base(to.path))
	}
	if err != nil {
		return err
	}
	if err := e.conclude(); err != nil {
		return err
	}
	if e.report.Messages > 0 {
		if err := restrictToOwner(file); err != nil {
			return err
		}
	}
	e.report.Bytes = out.Count
	return to.publishFile(file)
}

// description says in a line what was exported.
func (e *exporter) description() string {
	text := asciiURL(e.scope.url)
	if e.Query != "" {
		text = "Search for " + strings.Join(strings.Fields(e.Query), " ")
	}
	if date := e.Date.Digits(); date != "" {
		text += " as of " + date
	}
	return text
}

// write writes the whole WARC to out. The name goes into its warcinfo record.
func (w *warcWriter) write(out io.Writer, name string) error {
	w.out = &watched.Writer{To: out}
	w.records = warc.NewWriter(w.out)
	w.recent, _ = lru.New[string, struct{}](cachedLinks) // Only a size below one is refused.
	w.signs, _ = lru.New[string, requestSigns](cachedRequests)
	w.visited = map[string]*visitedSource{}
	info := fmt.Sprintf("software: %s\r\nformat: WARC File Format 1.1\r\ndescription: %s\r\n",
		cmp.Or(w.Software, "Revenant"), w.description())
	fields := []warc.Field{{Name: "WARC-Filename", Value: name}}
	_, err := w.records.Write(warc.Record{Type: "warcinfo", Fields: fields, Block: strings.NewReader(info)})
	switch {
	case err != nil:
		return err
	case w.Query != "":
		return w.writeSelection()
	}
	return w.writeScope()
}

// writeScope writes the captures under the URL, and then what they link to, embed or loaded.
func (w *warcWriter) writeScope() error {
	var done, total int64
	for _, err := range w.archive.Lookup(w.ctx, w.inScope()) {
		if err != nil {
			return err
		}
		total++
	}
	step := func() {
		done++
		w.progress(done, total)
	}
	each := w.eachURL
	if w.Date.IsZero() {
		each = w.eachCapture
	}
	if err := each(w.writeWithLinks, step); err != nil {
		return err
	}
	if err := w.writeTarget(target{url: w.scope.url}, w.Date); err != nil {
		return err
	}
	if err := w.writeNeeded(); err != nil {
		return err
	}
	return w.writeSpellings()
}

// eachCapture is like eachURL, but visits every capture in the scope.
func (w *warcWriter) eachCapture(visit func(*answer) error, step func()) error {
	for c, err := range w.archive.Lookup(w.ctx, w.inScope()) {
		if err != nil {
			return err
		}
		step()
		found, err := w.describe(c)
		if err != nil {
			return err
		}
		if err := visit(found); err != nil {
			return err
		}
	}
	return nil
}

// writeWithLinks writes a capture unless that has been done, and queues what it needs.
func (w *warcWriter) writeWithLinks(c *answer) error {
	c, err := w.startWalk(c)
	if c == nil {
		return err
	}
	if _, err := w.writeOnce(c.stored); err != nil {
		return w.leaveOut(&c.Capture, err)
	}
	if next := c.target(); next != "" {
		return w.queueLink(c, target{url: next})
	}
	if !c.hasContent() {
		return nil
	}
	if err := w.queuePage(c); err != nil {
		return err
	}
	// Each link may lead to something not yet written, or spell the URL of something written in another way.
	err = w.walkLinks(c, func(t target) error { return w.queueLink(c, t) })
	if err != nil && !errors.As(err, new(fatalError)) {
		w.reportNote(c.URL, "what it embeds may be missing, since its links could not be read: %v", err)
		return w.ctx.Err()
	}
	return err
}

// startWalk marks a capture as walked, and returns it as its record shows it, since another tool's index may not say
// that it answers a POST. It returns nil if the capture has been walked before, or proves to be private.
func (w *warcWriter) startWalk(c *answer) (*answer, error) {
	if done, err := w.isWalked(&c.stored); done || err != nil {
		return nil, err
	}
	whole, err := w.archive.Inspect(w.ctx, c.stored) // Reading the capture reports any other failure.
	if errors.Is(err, index.ErrWithheld) {
		w.report.PrivateFiles++
		return nil, w.tables.Put(walkedTable+identity(&c.stored), nil)
	}
	if whole.NotGET != c.NotGET {
		posted, err := w.describe(whole)
		if err != nil {
			return nil, err
		}
		return w.startWalk(posted)
	}
	if err := w.tables.Put(walkedTable+identity(&c.stored), nil); err != nil {
		return nil, err
	}
	return c, nil
}

// walkLinks passes each link of a capture to use.
func (w *warcWriter) walkLinks(c *answer, use func(target) error) error {
	walk := walks[w.typeOf(c)]
	if walk == nil {
		return nil
	}
	d, err := w.open(c)
	if err != nil {
		return err
	}
	defer d.Close()
	var failure error
	visit := func(link links.Link) (string, bool) {
		url, _, _ := strings.Cut(link.URL, "#")
		failure = cmp.Or(failure, use(target{url: url, embedded: link.Kind.Embedded()}))
		return "", false
	}
	err = walk(links.Walker{Base: c.URL, Charset: d.charset(), Visit: visit}, io.Discard, d)
	return cmp.Or(failure, err)
}

// queueLink queues a link of a capture, unless it was queued recently. Without a date, what is embedded is
// resolved as of the capture, and so is any link in a selection. All else that belongs in the export is in it already,
// at all its times.
func (w *warcWriter) queueLink(from *answer, t target) error {
	// A miss is costly, and only an alias or a recovered mirror leads from another site into the scope.
	if w.Query == "" && !t.embedded && !w.hasAliases && !from.Recovered && !w.scope.contains(urlkey.Key(t.url)) {
		return nil
	}
	timestamp := ""
	if (t.embedded || w.Query != "") && w.Date.IsZero() {
		timestamp = period.Timestamp(from.Time)
	}
	entry := fmt.Sprintf("%t %s %s", t.embedded, timestamp, t.url)
	if known, _ := w.recent.ContainsOrAdd(entry, struct{}{}); known {
		return nil
	}
	w.queued++
	return fatal(w.tables.Put(numbered(queueTable, w.queued), []byte(entry)))
}

// eachLink takes the links from the queue, which may grow meanwhile, and passes each to use with its date.
func (w *warcWriter) eachLink(use func(target, period.Period) error) error {
	for w.followed < w.queued {
		w.followed++
		entry, _, err := w.tables.Get(numbered(queueTable, w.followed))
		if err != nil {
			return err
		}
		parts := strings.SplitN(entry, " ", 3)
		embedded, timestamp, url := parts[0] == "true", parts[1], parts[2]
		date := w.Date
		if timestamp != "" {
			if date, err = period.Parse(timestamp); err != nil {
				return err
			}
		}
		if err := use(target{url: url, embedded: embedded}, date); err != nil {
			return err
		}
		w.progress(w.followed, w.queued)
	}
	return nil
}

// writeTarget writes a link's target and its redirects. Only what is embedded, or what an alias puts
// in the scope, is followed out of it.
func (w *warcWriter) writeTarget(t target, date period.Period) error {
	chain, err := w.follow(t.url, date)
	if err != nil {
		return err
	}
	for _, c := range chain {
		isAliasedIn := c.isAliased() && w.scope.contains(urlkey.Key(c.asked))
		if !t.embedded && !w.scope.contains(c.Key) && !isAliasedIn {
			break
		}
		if isAliasedIn {
			if err := w.tables.Put(aliasedTable+c.Key, nil); err != nil {
				return err
			}
		}
		if err := w.writeWithLinks(c); err != nil {
			return err
		}
		if err := w.noteSpelling(c); err != nil {
			return err
		}
	}
	return nil
}
