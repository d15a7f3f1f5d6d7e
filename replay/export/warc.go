package export

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"revenant/index"
	"revenant/index/links"
	"revenant/index/period"
	"revenant/index/urlkey"
	"revenant/index/warc"
)

// A warcWriter writes a selection of captures as one WARC.
type warcWriter struct {
	*exporter
	out     *output
	records *warc.Writer
	// listed, if set, is told of each capture's record.
	listed func(c index.Capture, record warc.Written) error

	queued, followed int64
	recent           *lru.Cache[string, struct{}] // entries of the queue
}

// writeContainer writes a WARC or a WACZ.
func (e *exporter) writeContainer(to *destination) error {
	file, err := to.stageFile()
	if err != nil {
		return err
	}
	defer file.Close()
	out := &output{Writer: file}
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
	e.report.Bytes = out.size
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

func (w *warcWriter) write(out io.Writer, name string) error {
	w.out = &output{Writer: out}
	w.records = warc.NewWriter(w.out)
	w.recent, _ = lru.New[string, struct{}](cachedLinks) // Only a size below one is refused.
	info := fmt.Sprintf("software: %s\r\nformat: WARC File Format 1.1\r\ndescription: %s\r\n", cmp.Or(w.Software, "Revenant"), w.description())
	_, err := w.records.Write(warc.Record{Type: "warcinfo", Fields: []warc.Field{{Name: "WARC-Filename", Value: name}}, Block: strings.NewReader(info)})
	switch {
	case err != nil:
		return err
	case w.Query != "":
		return w.writeMatches()
	}
	return w.writeScope()
}

func (w *warcWriter) writeScope() error {
	var done, total int64
	for _, err := range w.archive.Lookup(w.ctx, w.inScope()) {
		if err != nil {
			return err
		}
		total++
	}
	step := func() { done++; w.progress(done, total) }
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
	return w.writeLinked()
}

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
	key := walkedTable + identity(&c.stored)
	if _, done, err := w.tables.Get(key); done || err != nil {
		return err
	}
	if err := w.tables.Put(key, nil); err != nil {
		return err
	}
	if _, err := w.writeOnce(c.stored); err != nil || !c.hasContent() {
		return w.leaveOut(&c.Capture, err)
	}
	err := w.queueLinks(c)
	if err != nil && !errors.As(err, new(fatalError)) {
		w.problem(c.URL, false, "what it embeds may be missing, since its links could not be read: %v", err)
		return w.ctx.Err()
	}
	return err
}

// queueLinks queues the links that may lead to something which the scope does not bring anyway.
func (w *warcWriter) queueLinks(c *answer) error {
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
		isOwn := w.scope.contains(urlkey.Key(url))
		entry := fmt.Sprintf("%t %s %s", link.Kind.Embedded(), cmp.Or(w.Date.Digits(), period.Timestamp(c.Time)), url)
		if link.Kind.Embedded() || isOwn && (c.Recovered || !w.Date.IsZero()) {
			if known, _ := w.recent.ContainsOrAdd(entry, struct{}{}); !known {
				w.queued++
				failure = cmp.Or(failure, fatal(w.tables.Put(numbered(queueTable, w.queued), []byte(entry))))
			}
		}
		return "", false
	}
	err = walk(links.Walker{Base: c.URL, Charset: d.charset(), Visit: visit}, io.Discard, d)
	return cmp.Or(failure, err)
}

func (w *warcWriter) writeLinked() error {
	for w.followed < w.queued {
		w.followed++
		entry, _, err := w.tables.Get(numbered(queueTable, w.followed))
		if err != nil {
			return err
		}
		parts, date := strings.SplitN(entry, " ", 3), w.Date
		if date.IsZero() {
			if date, err = period.Parse(parts[1]); err != nil {
				return err
			}
		}
		if err := w.writeTarget(target{url: parts[2], embedded: parts[0] == "true"}, date); err != nil {
			return err
		}
		w.progress(w.followed, w.queued)
	}
	return nil
}

func (w *warcWriter) writeTarget(t target, date period.Period) error {
	chain, err := w.follow(t.url, date)
	if err != nil {
		return err
	}
	for _, c := range chain {
		if !t.embedded && !w.scope.contains(c.Key) {
			break
		}
		if err := w.writeWithLinks(c); err != nil {
			return err
		}
		if c.renamed {
			if err := w.leaveOut(&c.Capture, w.writeAlias(c)); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeAlias writes a redirect from the name that a tool saved a file under to the file's URL,
// since the pages of a recovered site link to such names.
func (w *warcWriter) writeAlias(c *answer) error {
	alias := index.Capture{Key: urlkey.Key(c.asked), URL: c.asked, Time: c.Time, Status: http.StatusFound}
	key := writtenTable + identity(&alias)
	if _, done, err := w.tables.Get(key); done || err != nil {
		return fatal(err)
	}
	head := "HTTP/1.1 302 Found\r\nLocation: " + asciiURL(c.URL) + "\r\nContent-Length: 0\r\n\r\n"
	note := warc.Field{Name: madeField, Value: "from the name of a recovered file"}
	if _, err := w.put(&alias, warc.Record{Type: "response", Fields: []warc.Field{note}, Block: strings.NewReader(head)}); err != nil {
		return err
	}
	return fatal(w.tables.Put(key, nil))
}
