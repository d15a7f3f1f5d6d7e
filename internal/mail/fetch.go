package mail

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/nlnwa/gowarc/v3"

	"revenant/index/urlkey"
	"revenant/index/warc"
	"revenant/internal/charset"
	"revenant/internal/links"
	"revenant/internal/mail/mailformat"
)

// These are the limits on fetching.
const (
	defaultMaxSize = 32 << 20
	defaultTimeout = 30 * time.Second
	maxRedirects   = 10
	maxURLs        = 500 // for one message
	maxStyleDepth  = 4   // of style sheets that import one another
	// One message may take messageFactor times the time and the bytes that one URL may.
	messageFactor = 10
)

// These are the elements whose URLs are fetched, in a message and in a page that it links to.
var (
	messageElements = []string{"img", "link", "object", "source"}
	pageElements    = append([]string{"script", "iframe", "embed", "input", "track"}, messageElements...)
)

// A failure is a URL that could not be fetched, or whose server answered with an error.
type failure struct{ url, reason string }

// A fetcher captures what messages load from the web. All the messages of an export share one.
type fetcher struct {
	transport *http.Transport
	links     bool // also capture the pages that a message links to
	maxSize   int64
	timeout   time.Duration
}

func newFetcher(o *Options) *fetcher {
	dialer := &net.Dialer{Control: refusePrivate}
	transport := &http.Transport{
		DialContext: dialer.DialContext, DisableCompression: true, MaxIdleConns: 64, MaxResponseHeaderBytes: 64 << 10,
	}
	if o.AllowPrivate {
		dialer.Control = nil
		// A proxy is used only in this case, because it hides the address at which a request ends up.
		transport.Proxy = http.ProxyFromEnvironment
	}
	return &fetcher{
		transport: transport,
		links:     o.Links,
		maxSize:   cmp.Or(o.MaxSize, defaultMaxSize),
		timeout:   cmp.Or(o.Timeout, defaultTimeout),
	}
}

// A target is a URL that is waiting to be fetched.
type target struct {
	url       string
	page      bool // the message links to it
	depth     int  // how many documents lie between the message and this URL
	redirects int  // how many led here
}

// A crawl fetches what one message needs, one URL at a time.
type crawl struct {
	*fetcher
	queue    []target
	linked   []string // the pages that the message links to
	seen     map[string]bool
	room     int64 // how many more bytes may be fetched
	failures []failure
}

// capture writes the records for a body's URLs. It fails only when ctx ends.
func (f *fetcher) capture(ctx context.Context, w *warc.Writer, body []byte) ([]failure, error) {
	c := &crawl{fetcher: f, seen: map[string]bool{}, room: messageFactor * f.maxSize}
	c.scanPage(body, mailformat.FallbackBase, charset.Charset{}, 0)
	// What the message shows comes before what it links to, in case a limit is reached.
	for _, url := range c.linked {
		c.add(target{url: url, page: true})
	}
	deadline := time.Now().Add(messageFactor * f.timeout)
	for fetched := 0; len(c.queue) > 0; fetched++ {
		next := c.queue[0]
		if fetched == maxURLs || c.room <= 0 || time.Now().After(deadline) {
			c.fail(next.url, fmt.Sprintf("the limit for one message (%d URLs, %s or %s) was reached, with %d URLs left",
				maxURLs, humanize.IBytes(uint64(messageFactor*f.maxSize)), messageFactor*f.timeout, len(c.queue)))
			break
		}
		c.queue = c.queue[1:]
		c.visit(ctx, w, next)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return c.failures, nil
}

func (c *crawl) fail(url, reason string) {
	c.failures = append(c.failures, failure{url, reason})
}

// add queues a URL, unless it has been queued before or was relative to the message itself.
func (c *crawl) add(t target) (added bool) {
	t.url, _, _ = strings.Cut(t.url, "#")
	if c.seen[t.url] || strings.HasPrefix(t.url, mailformat.FallbackBase) {
		return false
	}
	c.seen[t.url] = true
	c.queue = append(c.queue, t)
	return true
}

// visit fetches and stores one URL, and queues what it redirects to or embeds.
func (c *crawl) visit(ctx context.Context, w *warc.Writer, t target) {
	response, content, err := c.get(ctx, t.url) //nolint:bodyclose // get has closed it
	if err == nil {
		// An error here costs only this URL. If the disk has failed, the message's next record reports that.
		err = writeExchange(w, t.url, response, content)
	}
	if err != nil {
		c.fail(t.url, c.explain(err))
		return
	}
	switch location := response.Header.Get("Location"); {
	case response.StatusCode/100 == 2:
		c.scan(t, response.Header, content)
	case response.StatusCode/100 != 3 || location == "":
		c.fail(t.url, "the server answered "+strconv.Itoa(response.StatusCode)+" "+http.StatusText(response.StatusCode))
	case t.redirects == maxRedirects:
		c.fail(t.url, fmt.Sprintf("it is one of more than %d redirects in a row", maxRedirects))
	default:
		next := t
		next.url = urlkey.Resolve(t.url, location)
		next.redirects++
		if !c.add(next) && (t.redirects > 0 || next.url == t.url) {
			c.fail(t.url, "it redirects to a URL that was fetched already, which may be a loop")
		}
	}
}

func (c *crawl) get(ctx context.Context, url string) (_ *http.Response, content []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, nil, err
	}
	request.Header = http.Header{
		"User-Agent":      {"Mozilla/5.0 (compatible; Revenant)"},
		"Accept":          {"*/*"},
		"Accept-Encoding": {"identity"},
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusOK { // Its body would be a raw connection, which the timeout does not end.
		return nil, nil, errors.New("the server switched to another protocol")
	}
	if response.ContentLength <= c.maxSize {
		content, err = io.ReadAll(io.LimitReader(response.Body, c.maxSize+1))
		c.room -= int64(len(content))
	}
	if max(response.ContentLength, int64(len(content))) > c.maxSize {
		return nil, nil, fmt.Errorf("it is larger than the limit of %s; --max-size sets that", humanize.IBytes(uint64(c.maxSize)))
	}
	return response, content, err
}

func (c *crawl) explain(err error) string {
	switch {
	case errors.Is(err, errPrivate):
		return errPrivate.Error()
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("it took longer than the limit of %s; --timeout sets that", c.timeout)
	}
	return err.Error()
}

// writeExchange stores a response without its transfer framing, and then its request.
func writeExchange(w *warc.Writer, url string, response *http.Response, content []byte) error {
	var head bytes.Buffer
	fmt.Fprintf(&head, "HTTP/1.1 %d %s\r\n", response.StatusCode, http.StatusText(response.StatusCode))
	response.Header.Set("Content-Length", strconv.Itoa(len(content)))
	_ = response.Header.Write(&head) // Working in memory cannot fail.
	head.WriteString("\r\n")
	mark := []warc.Field{{Name: mailformat.FetchedField, Value: "mail"}}
	written, err := w.Write(warc.Record{Type: "response", URL: url, Fields: mark, Block: io.MultiReader(&head, bytes.NewReader(content))})
	if err != nil {
		return err
	}
	request, err := httputil.DumpRequest(response.Request, false)
	if err != nil {
		return err
	}
	pair := []warc.Field{{Name: gowarc.WarcConcurrentTo, Value: "<" + written.ID + ">"}}
	_, err = w.Write(warc.Record{Type: "request", URL: url, Fields: pair, Block: bytes.NewReader(request)})
	return err
}

// scan queues what a linked page or a style sheet needs.
func (c *crawl) scan(t target, header http.Header, content []byte) {
	contentType := strings.ToLower(header.Get("Content-Type"))
	isPage := t.page && strings.Contains(cmp.Or(contentType, http.DetectContentType(content)), "html")
	isStyleToFollow := strings.HasPrefix(contentType, "text/css") && t.depth < maxStyleDepth
	if !isPage && !isStyleToFollow {
		return
	}
	if decoded, err := warc.Decode(bytes.NewReader(content), header.Get("Content-Encoding")); err == nil {
		content, _ = io.ReadAll(io.LimitReader(decoded, c.maxSize)) // Whatever can be decoded is scanned.
		_ = decoded.Close()
	}
	found := charset.Detect(content, contentType)
	if isPage {
		c.scanPage(content, t.url, found, t.depth+1)
		return
	}
	_ = links.Walker{Base: t.url, Charset: found, Visit: func(link links.Link) (string, bool) { // Working in memory cannot fail.
		c.add(target{url: link.URL, depth: t.depth + 1})
		return "", false
	}}.CSS(io.Discard, bytes.NewReader(content))
}

// scanPage queues the URLs of the message itself, at depth 0, or of a linked page.
func (c *crawl) scanPage(content []byte, base string, cs charset.Charset, depth int) {
	var element string // the name of the tag that the walker is in
	elements := pageElements
	if depth == 0 {
		elements = messageElements
	}
	_ = links.Walker{ // Working in memory cannot fail.
		Base: base, Charset: cs,
		Tag: func(tag *links.Tag) { element = strings.Clone(tag.Name) },
		Visit: func(link links.Link) (string, bool) {
			if slices.Contains(elements, element) && link.Kind != links.Form {
				c.add(target{url: link.URL, depth: depth})
			} else if link.Kind == links.Page && depth == 0 && c.links {
				c.linked = append(c.linked, link.URL)
			}
			return "", false
		},
	}.HTML(io.Discard, bytes.NewReader(content))
}
