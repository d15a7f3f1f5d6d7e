// Package mail turns EML files, mbox files and Maildirs into WARCs in the layout of mailbagit:
// for each message body.html, what was fetched for it, its attachments, and headers.json.
package mail

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"revenant/index/internal/letter"
	"revenant/index/urlkey"
	"revenant/index/warc"
)

// A draft is a message on its way to becoming records.
type draft struct {
	raw      letter.Raw
	number   int       // from 1, in the order of reading
	fileTime time.Time // the last resort for a date
	repeated bool      // an earlier message had its Message-ID

	*letter.Letter
	base string
	made time.Time
}

// write converts the message. The fetcher may be nil.
func (d *draft) write(ctx context.Context, w *warc.Writer, web *fetcher) (failures []failure, err error) {
	if d.Letter, err = letter.Parse(d.raw); err != nil {
		return nil, err
	}
	d.base, d.made = d.chooseBase(), time.Now().Truncate(time.Second)
	body, err := d.body()
	if err != nil {
		return nil, err
	}
	modified := warc.Field{Name: "Last-Modified", Value: d.chooseDate().Format(http.TimeFormat)}
	if err := d.respond(w, letter.BodyName, `text/html; charset="utf-8"`, bytes.NewReader(body), int64(len(body)), modified); err != nil {
		return nil, err
	}
	if web != nil {
		if failures, err = web.capture(ctx, w, body); err != nil {
			return nil, err
		}
	}
	if err := d.writeAttachments(w); err != nil {
		return nil, err
	}
	return failures, d.writeHeaders(w)
}

// idEscaper escapes what would end or break a URI. All else stays, as mailbagit leaves it.
var idEscaper = strings.NewReplacer("%", "%25", "#", "%23", "?", "%3F", `"`, "%22", `\`, "%5C")

func (d *draft) chooseBase() string {
	const longestID = 900
	id, fallback := d.Header.ID(), letter.FallbackBase+strconv.Itoa(d.number)
	left, right, _ := strings.Cut(id, "@")
	switch {
	case id == "":
		return fallback
	case left == "" || right == "" || len(id) > longestID || id[0] == '/' || strings.Contains(id, "/.") ||
		strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' || r == '<' || r == '>' }):
		d.Warn("its Message-ID %.80q is not valid, so its records are under %s/", id, fallback)
		return fallback
	case d.repeated:
		d.Warn("an earlier message has the same Message-ID, <%s>; both are kept", id)
	}
	return "mailto:" + idEscaper.Replace(id)
}

func (d *draft) chooseDate() time.Time {
	if date, ok := letter.ParseDate(d.Header.Get("Date")); ok {
		return date
	}
	date, ok := d.Header.Received()
	origin := "its last Received field"
	if !ok && !d.raw.Delivered.IsZero() {
		date, origin = d.raw.Delivered, "its line in the mbox"
	} else if !ok {
		date, origin = d.fileTime.UTC(), "its file"
	}
	if given := d.Header.Get("Date"); given != "" {
		d.Warn("its date %.60q cannot be read, so that of %s was taken", given, origin)
	} else {
		d.Warn("it has no date, so that of %s was taken", origin)
	}
	return date
}

func (d *draft) writeAttachments(w *warc.Writer) error {
	taken := map[string]int{}
	for _, reserved := range []string{letter.BodyName, letter.HeadersName} {
		taken[keyOfName(reserved)] = 1
	}
	for i, part := range d.Attachments {
		name := cmp.Or(letter.SafeName(part.Name), letter.MadeUpName(i+1, part.Type))
		if part.Name != "" && name != part.Name {
			d.Warn("the attachment %.80q was given the safe name %q", part.Name, name)
		}
		unique := uniqueName(name, taken)
		if unique != name {
			d.Warn("the name %q is taken, so that attachment's URI ends in %q", name, unique)
		}
		fields := []warc.Field{{Name: "Filename", Value: letter.EncodeFilename(name)}}
		if part.ContentID != "" {
			fields = append(fields, warc.Field{Name: "Content-ID", Value: "<" + part.ContentID + ">"})
		}
		contentType := part.Type
		if part.Charset != "" {
			contentType += "; charset=" + part.Charset
		}
		if err := d.respond(w, url.QueryEscape(unique), contentType, part.Open(), part.Size, fields...); err != nil {
			return err
		}
	}
	return nil
}

// keyOfName is the same for names that an index of URLs cannot tell apart.
func keyOfName(name string) string { return urlkey.Key(letter.FallbackBase + url.QueryEscape(name)) }

func uniqueName(name string, taken map[string]int) string {
	key, unique := keyOfName(name), name
	for ending := path.Ext(name); taken[keyOfName(unique)] > 0; {
		taken[key]++
		unique = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, ending), taken[key], ending)
	}
	taken[keyOfName(unique)] = 1
	return unique
}

func (d *draft) writeHeaders(w *warc.Writer) error {
	sum, size := sha256.New(), d.raw.Content.Size()
	if _, err := io.CopyBuffer(sum, io.NewSectionReader(d.raw.Content, 0, size), make([]byte, min(size+1, 32<<10))); err != nil {
		return err
	}
	fields := []warc.Field{{Name: letter.OriginalField, Value: fmt.Sprintf("sha256:%x", sum.Sum(nil))}}
	for _, warning := range d.Warnings {
		fields = append(fields, warc.Field{Name: letter.WarningField, Value: warning})
	}
	const mediaType = "application/json"
	content := d.Header.JSON()
	if err := d.respond(w, letter.HeadersName, mediaType, bytes.NewReader(content), int64(len(content)), fields...); err != nil {
		return err
	}
	return d.record(w, warc.Record{Type: "metadata", ContentType: mediaType, Block: bytes.NewReader(content)}, letter.HeadersName)
}

// respond writes one of the message's own files as the answer of a server.
func (d *draft) respond(w *warc.Writer, name, contentType string, content io.Reader, size int64, fields ...warc.Field) error {
	var head bytes.Buffer
	fmt.Fprintf(&head, "HTTP/1.0 200 OK\r\nContent-Type: %s\r\nDate: %s\r\nContent-Length: %d\r\n", contentType, d.made.UTC().Format(http.TimeFormat), size)
	for _, field := range fields {
		fmt.Fprintf(&head, "%s: %s\r\n", field.Name, field.Value)
	}
	head.WriteString("\r\n")
	if small, ok := content.(*bytes.Reader); ok { // one piece spares the writer a buffer for copying
		_, _ = small.WriteTo(&head) // memory cannot fail
		return d.record(w, warc.Record{Type: "response", Block: &head}, name)
	}
	return d.record(w, warc.Record{Type: "response", Block: io.MultiReader(&head, content)}, name)
}

func (d *draft) record(w *warc.Writer, r warc.Record, name string) error {
	r.URL, r.Date = d.base+"/"+name, d.made
	_, err := w.Write(r)
	return err
}
