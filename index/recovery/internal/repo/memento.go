package repo

import (
	"bytes"
	"context"
	"crypto/sha1"
	"errors"
	"io"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"revenant/index/links"
	"revenant/index/period"
	"revenant/index/urlkey"
	"revenant/index/warc"
)

// A Memento is a copy as it was fetched. Its Copy has the time, status and type that were served.
type Memento struct {
	Copy
	Fields   []warc.Field // the original header, as far as the archive tells it, without framing
	Coding   string       // the content coding of Body
	Body     *io.SectionReader
	Fragment bool // only part of the file was captured
}

// wrapped matches a wayback address: the archive's part up to the date, a modifier, and a URL.
var wrapped = regexp.MustCompile(`^(https?://[^?]*?/\d{14})(?:[a-z]{2}_)?/(.+)$`)

func unwrap(address string) (dated, inner string, found bool) {
	match := wrapped.FindStringSubmatch(address)
	if match == nil {
		return "", "", false
	}
	return match[1], urlkey.Normalize(match[2]), true
}

// Fetch gets a copy. Its body is kept in spool, and lasts until that is used again.
func (c *Client) Fetch(ctx context.Context, wanted Copy, spool *os.File) (m *Memento, err error) {
	read := func(r *http.Response) (err error) {
		m, err = readMemento(r, wanted, spool)
		return err
	}
	address := wanted.Memento
	if address == "" {
		address = c.address + "/web/" + period.Timestamp(wanted.Time) + "id_/" + wanted.URL
	} else if dated, inner, found := unwrap(address); found {
		address = dated + "id_/" + inner
	}
	err = c.get(ctx, address, wanted.URL, read)
	if errors.Is(err, errNotFound) && wanted.Memento != "" && wanted.Memento != address {
		err = c.get(ctx, wanted.Memento, wanted.URL, read) // Memento itself knows nothing of id_
	}
	return m, err
}

func readMemento(r *http.Response, wanted Copy, spool *os.File) (*Memento, error) {
	date, err := http.ParseTime(r.Header.Get("Memento-Datetime"))
	if err != nil {
		start, _ := io.ReadAll(io.LimitReader(r.Body, 64<<10)) // it is not the page in any case
		return nil, ownAnswer(r, start)
	}
	m := &Memento{
		Copy: wanted, Coding: r.Header.Get("Content-Encoding"),
		Fragment: r.StatusCode == http.StatusPartialContent || r.Header.Get("Revenant-Fragment") != "",
	}
	m.Time, m.Status, m.Memento = date.UTC(), r.StatusCode, r.Request.URL.String()
	if _, served, found := unwrap(m.Memento); found && served != wanted.URL {
		if urlkey.Key(served) != urlkey.Key(wanted.URL) {
			return nil, fault(Absent, "it offers %s instead", served)
		}
		m.URL = tidy(served)
	}
	m.Fields = originalFields(r.Header, m.Memento, m.URL)
	m.MIME = MediaType(warc.Get(m.Fields, "Content-Type"))

	hash := sha1.New()
	size, err := io.Copy(io.MultiWriter(io.NewOffsetWriter(spool, 0), hash), r.Body)
	if err != nil {
		return nil, err
	}
	m.Body = io.NewSectionReader(spool, 0, size)
	if algorithm, listed := warc.ParseDigest(wanted.Digest); algorithm == "sha1" && m.Time.Equal(wanted.Time) && !bytes.Equal(listed, hash.Sum(nil)) {
		return m, m.explainDifference(r, spool)
	}
	return m, nil
}

// MediaType returns a Content-Type in lower case and without parameters.
func MediaType(contentType string) string {
	kind, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(kind))
}

var errorPageWords = []string{"AccessControlException", "Wayback Machine has not archived that URL", "Wayback Machine doesn't have that page archived"}

// explainDifference deals with a body that does not have the listed digest. That alone is no
// fault, since crawlers have differed on what a digest covers.
func (m *Memento) explainDifference(r *http.Response, spool *os.File) error {
	if r.ContentLength < 0 && r.ProtoMajor == 1 && len(r.TransferEncoding) == 0 && m.Coding == "" {
		return fault(Failed, "the connection was cut")
	}
	if m.Coding != "" && r.Header.Get(originalPrefix+"Content-Encoding") == "" {
		if err := m.removeCoding(spool); err != nil {
			return err
		}
	}
	start, err := io.ReadAll(io.NewSectionReader(m.Body, 0, 64<<10))
	if slices.ContainsFunc(errorPageWords, func(words string) bool { return bytes.Contains(start, []byte(words)) }) {
		return fault(Absent, "it sends its own error page")
	}
	return err
}

// removeCoding undoes compression that the archive added on the way.
func (m *Memento) removeCoding(spool *os.File) error {
	end := m.Body.Size()
	decoded, err := warc.Decode(io.NewSectionReader(m.Body, 0, end), m.Coding)
	if err == nil {
		defer decoded.Close()
		var size int64
		size, err = io.Copy(io.NewOffsetWriter(spool, end), decoded)
		m.Body, m.Coding = io.NewSectionReader(spool, end, size), ""
	}
	if _, local := errors.AsType[*os.PathError](err); err != nil && !local {
		return fault(Failed, "what it sends cannot be decompressed (%v)", err)
	}
	return err
}

const originalPrefix = "X-Archive-Orig-"

var (
	framing = strings.Fields("Connection Content-Encoding Content-Length Keep-Alive Trailer Transfer-Encoding")
	// passed are the fields that an archive may send under their own names.
	passed = strings.Fields("Content-Type Content-Disposition Content-Language Content-Range Last-Modified Location Refresh")
)

func originalFields(served http.Header, address, url string) []warc.Field {
	header := http.Header{}
	for _, name := range passed {
		if value := served.Get(name); value != "" {
			header.Set(name, value)
		}
	}
	// These two were made to lead into the archive.
	restore := func(ref string) (string, bool) {
		target := urlkey.Resolve(address, ref)
		_, inner, found := unwrap(target)
		return inner, found && hostOf(target) == hostOf(address)
	}
	if location := header.Get("Location"); location != "" {
		if inner, found := restore(location); found {
			header.Set("Location", inner)
		}
	}
	if refresh := header.Get("Refresh"); refresh != "" {
		header.Set("Refresh", links.Walker{Base: url, Visit: func(l links.Link) (string, bool) { return restore(l.Raw) }}.Refresh(refresh))
	}
	for name, values := range served {
		if name, found := strings.CutPrefix(name, originalPrefix); found && name != "" && !slices.Contains(framing, name) {
			header[name] = values
		}
	}
	var fields []warc.Field
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			fields = append(fields, warc.Field{Name: name, Value: value})
		}
	}
	return fields
}

// Day writes the copy's date as Warrick's summary does.
func (c *Copy) Day() string { return c.Time.Format(time.DateOnly) }
