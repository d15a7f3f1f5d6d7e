// Package mail turns EML files, mbox files and Maildirs into WARCs in the layout of mailbagit.
// Each message becomes body.html, what was fetched for it, its attachments, and headers.json.
//
// Export writes a folder with one WARC for each message, and serves "revenant mail". Convert writes
// all the messages of a file as one WARC, and serves "revenant add".
package mail

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"revenant/index/urlkey"
	"revenant/index/warc"
	"revenant/internal/mail/mailformat"
)

// A conversion turns one message into WARC records.
type conversion struct {
	raw      mailformat.Raw
	number   int       // from 1, in the order of reading
	fileTime time.Time // the date to use if the message gives none
	repeated bool      // an earlier message had its Message-ID

	// These are set by write.
	*mailformat.Message
	base string    // the URI under which the message's own records lie
	made time.Time // the date of those records
}

// write parses the message and writes its records. If web is nil, nothing is fetched.
func (c *conversion) write(ctx context.Context, w *warc.Writer, web *fetcher) (failures []failure, err error) {
	if c.Message, err = mailformat.Parse(c.raw); err != nil {
		return nil, err
	}
	c.base = c.chooseBase()
	c.made = time.Now().Truncate(time.Second)
	body, err := c.body()
	if err != nil {
		return nil, err
	}
	modified := warc.Field{Name: "Last-Modified", Value: c.chooseDate().Format(http.TimeFormat)}
	const bodyType = `text/html; charset="utf-8"`
	if err := c.respond(w, mailformat.BodyName, bodyType, bytes.NewReader(body), int64(len(body)), modified); err != nil {
		return nil, err
	}
	if web != nil {
		if failures, err = web.capture(ctx, w, body); err != nil {
			return nil, err
		}
	}
	if err := c.writeAttachments(w); err != nil {
		return nil, err
	}
	return failures, c.writeHeaders(w)
}

func (c *conversion) chooseBase() string {
	id := c.Header.ID()
	base, validID := mailformat.BaseURI(id, c.number)
	switch {
	case !validID && id != "":
		c.Warn("its Message-ID %.80q is not valid, so its records are under %s/", id, base)
	case validID && c.repeated:
		c.Warn("an earlier message has the same Message-ID, <%s>; both are kept", id)
	}
	return base
}

// chooseDate returns when the message was sent. If it has to guess, it adds a warning.
func (c *conversion) chooseDate() time.Time {
	if date, ok := mailformat.ParseDate(c.Header.Get("Date")); ok {
		return date
	}
	date, origin := c.guessDate()
	if given := c.Header.Get("Date"); given != "" {
		c.Warn("its date %.60q cannot be read, so that of %s was taken", given, origin)
	} else {
		c.Warn("it has no date, so that of %s was taken", origin)
	}
	return date
}

// guessDate returns the best substitute for a Date field, and says where it comes from.
func (c *conversion) guessDate() (date time.Time, origin string) {
	if date, ok := c.Header.Received(); ok {
		return date, "its last Received field"
	}
	if !c.raw.Delivered.IsZero() {
		return c.raw.Delivered, "its line in the mbox"
	}
	return c.fileTime.UTC(), "its file"
}

func (c *conversion) writeAttachments(w *warc.Writer) error {
	taken := map[string]int{}
	for _, reserved := range []string{mailformat.BodyName, mailformat.HeadersName} {
		taken[keyOfName(reserved)] = 1
	}
	for i, part := range c.Attachments {
		name := cmp.Or(mailformat.SafeName(part.Name), mailformat.MadeUpName(i+1, part.Type))
		if part.Name != "" && name != part.Name {
			c.Warn("the attachment %.80q was given the safe name %q", part.Name, name)
		}
		unique := uniqueName(name, taken)
		if unique != name {
			c.Warn("the name %q is taken, so that attachment's URI ends in %q", name, unique)
		}
		fields := []warc.Field{{Name: "Filename", Value: mailformat.EncodeFilename(name)}}
		if part.ContentID != "" {
			fields = append(fields, warc.Field{Name: "Content-ID", Value: "<" + part.ContentID + ">"})
		}
		contentType := part.Type
		if part.Charset != "" {
			contentType += "; charset=" + part.Charset
		}
		if err := c.respond(w, url.QueryEscape(unique), contentType, part.Open(), part.Size, fields...); err != nil {
			return err
		}
	}
	return nil
}

// keyOfName returns the URL key of an attachment's name. An index of URLs cannot tell apart names
// that have the same key.
func keyOfName(name string) string {
	return urlkey.Key(mailformat.FallbackBase + url.QueryEscape(name))
}

// uniqueName adds a number to a name that is taken, and marks the result as taken. For each key,
// taken holds the last number that was tried.
func uniqueName(name string, taken map[string]int) string {
	key := keyOfName(name)
	ending := path.Ext(name)
	unique := name
	for taken[keyOfName(unique)] > 0 {
		taken[key]++
		unique = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, ending), taken[key], ending)
	}
	taken[keyOfName(unique)] = 1
	return unique
}

func (c *conversion) writeHeaders(w *warc.Writer) error {
	original, err := c.raw.Digest()
	if err != nil {
		return err
	}
	fields := []warc.Field{{Name: mailformat.OriginalField, Value: original}}
	for _, warning := range c.Warnings {
		fields = append(fields, warc.Field{Name: mailformat.WarningField, Value: warning})
	}
	const mediaType = "application/json"
	content := c.Header.JSON()
	if err := c.respond(w, mailformat.HeadersName, mediaType, bytes.NewReader(content), int64(len(content)), fields...); err != nil {
		return err
	}
	return c.record(w, warc.Record{Type: "metadata", ContentType: mediaType, Block: bytes.NewReader(content)}, mailformat.HeadersName)
}

// respond writes one of the message's own files as a response record, with a made-up HTTP header.
func (c *conversion) respond(w *warc.Writer, name, contentType string, content io.Reader, size int64, fields ...warc.Field) error {
	var head bytes.Buffer
	date := c.made.UTC().Format(http.TimeFormat)
	fmt.Fprintf(&head, "HTTP/1.0 200 OK\r\nContent-Type: %s\r\nDate: %s\r\nContent-Length: %d\r\n", contentType, date, size)
	for _, field := range fields {
		fmt.Fprintf(&head, "%s: %s\r\n", field.Name, field.Value)
	}
	head.WriteString("\r\n")
	if small, ok := content.(*bytes.Reader); ok { // A block in one piece saves the writer a copy buffer.
		_, _ = small.WriteTo(&head) // Writing to memory cannot fail.
		return c.record(w, warc.Record{Type: "response", Block: &head}, name)
	}
	return c.record(w, warc.Record{Type: "response", Block: io.MultiReader(&head, content)}, name)
}

func (c *conversion) record(w *warc.Writer, r warc.Record, name string) error {
	r.URL = c.base + "/" + name
	r.Date = c.made
	_, err := w.Write(r)
	return err
}
