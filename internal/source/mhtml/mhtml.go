// Package mhtml turns a page that a browser saved as one file into a WARC.
package mhtml

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"path"
	"regexp"
	"strings"
	"time"

	"revenant/index/urlkey"
	"revenant/internal/wayback"
)

const (
	headLength = 16 << 10
	// maxPart bounds a part, which is held in memory.
	maxPart = 64 << 20
)

// Sniff reports whether a file is a saved page. Mail has the same syntax, so a file with a recipient is
// never one, and any other needs the ending or a browser's mark.
func Sniff(file io.ReaderAt, name string) bool {
	message, err := readMessage(io.NewSectionReader(file, 0, headLength))
	if err != nil {
		return false
	}
	header := message.Header
	if cmp.Or(header.Get("To"), header.Get("Cc"), header.Get("Bcc"), header.Get("Received"), header.Get("Message-ID")) != "" {
		return false
	}
	ending := strings.ToLower(path.Ext(name))
	isMarked := header.Get("Snapshot-Content-Location") != "" || ending == ".mht" || ending == ".mhtml"
	return isMarked && (header.Get("Content-Location") != "" || boundaryOf(header) != "")
}

func readMessage(file io.Reader) (*mail.Message, error) {
	buffered := bufio.NewReader(file)
	if mark, _ := buffered.Peek(3); string(mark) == "\ufeff" {
		_, _ = buffered.Discard(3) // The bytes are in the buffer.
	}
	if first, _ := buffered.Peek(1); string(first) == "<" {
		return nil, errors.New("the file is markup, and has no MIME header") // Most files that are sniffed end here.
	}
	return mail.ReadMessage(buffered)
}

func boundaryOf(header mail.Header) string {
	_, parameters, _ := mime.ParseMediaType(header.Get("Content-Type"))
	return parameters["boundary"]
}

// A converter writes the parts of one page.
type converter struct {
	out  io.Writer
	time time.Time
	page string // page is the URL of the first part, once that has been read.
	home string
}

// Convert writes a resource record for each part. A page that does not say when it was saved gets the
// time modified. One that was not saved from the web lies in the folder home, which is a URL.
func Convert(out io.Writer, file *io.SectionReader, modified time.Time, home string) error {
	message, err := readMessage(file)
	if err != nil {
		return err
	}
	c := converter{out: out, time: modified, home: home}
	if saved, err := message.Header.Date(); err == nil {
		c.time = saved
	}
	boundary := boundaryOf(message.Header)
	if boundary == "" {
		return c.writePart(message.Header, message.Body)
	}
	parts := multipart.NewReader(message.Body, boundary)
	for {
		part, err := parts.NextRawPart()
		if errors.Is(err, io.EOF) {
			return checkEnd(file, boundary)
		}
		if err != nil {
			return fmt.Errorf("a part of the saved page is missing: %w", err)
		}
		if err := c.writePart(mail.Header(part.Header), part); err != nil {
			return err
		}
	}
}

// checkEnd returns an error if a file lacks its closing boundary, which the multipart reader does not always tell.
func checkEnd(file *io.SectionReader, boundary string) error {
	tail, err := io.ReadAll(io.NewSectionReader(file, max(0, file.Size()-headLength), headLength))
	if err == nil && !bytes.Contains(tail, []byte("--"+boundary+"--")) {
		return errors.New("the saved page is cut short")
	}
	return err
}

// contentID matches a link to a part that has no URL, as Chromium makes of a frame or a style element.
var contentID = regexp.MustCompile(`(["'(])cid:([^"')\s]+)`)

func (c *converter) writePart(header mail.Header, body io.Reader) error {
	switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
	case "base64":
		body = base64.NewDecoder(base64.StdEncoding, body)
	case "quoted-printable":
		body = quotedprintable.NewReader(body)
	}
	content, err := io.ReadAll(io.LimitReader(body, maxPart+1))
	if err != nil {
		return err
	}
	if len(content) > maxPart {
		return fmt.Errorf("a part of the saved page is larger than %d MiB", maxPart>>20)
	}

	urls := []string{c.urlOf(header.Get("Content-Location"))}
	if id := strings.Trim(header.Get("Content-ID"), "<>"); id != "" && c.page != "" {
		urls = append(urls, c.urlOfID(id))
	}
	c.page = cmp.Or(c.page, urls[0], c.home)
	if len(urls) == 1 {
		urls[0] = cmp.Or(urls[0], c.page)
	}
	contentType := cmp.Or(header.Get("Content-Type"), "application/octet-stream")
	if strings.HasPrefix(contentType, "text/") {
		content = contentID.ReplaceAllFunc(content, func(link []byte) []byte {
			return append(bytes.Clone(link[:1]), c.urlOfID(string(link[1+len("cid:"):]))...)
		})
	}
	for _, url := range urls {
		if err := c.writeRecord(url, contentType, content); err != nil {
			return err
		}
	}
	return nil
}

// urlOf returns the URL of a part, or "" if it names none. A page that was saved from a web archive gets
// its original URL and time.
func (c *converter) urlOf(location string) string {
	if id, isID := strings.CutPrefix(location, "cid:"); isID {
		return c.urlOfID(id)
	}
	if memento, ok := wayback.ParsePasted(location); ok {
		if archived, err := time.Parse("20060102150405", memento.Date); err == nil && c.page == "" {
			c.time = archived
		}
		return urlkey.Escape(urlkey.Normalize(memento.URL))
	}
	switch parts := urlkey.Split(strings.ReplaceAll(location, `\`, "/")); {
	case location == "":
		return ""
	case parts.Scheme == "http" || parts.Scheme == "https" || parts.Scheme == "":
		parts.Fragment = ""
		return urlkey.Escape(urlkey.Resolve(cmp.Or(c.page, c.home), parts.String()))
	default:
		return urlkey.Escape(c.home + strings.TrimLeft(parts.Path, "/"))
	}
}

func (c *converter) urlOfID(id string) string {
	sum := sha256.Sum256([]byte(id))
	return urlkey.Resolve(cmp.Or(c.page, c.home), fmt.Sprintf("saved-part-%x", sum[:8]))
}

func (c *converter) writeRecord(url, contentType string, content []byte) error {
	if url == "" {
		return nil
	}
	id := sha256.Sum256(append([]byte(url), content...))
	const format = "WARC/1.0\r\nWARC-Type: resource\r\nWARC-Record-ID: <urn:sha256:%x>\r\nWARC-Date: %s\r\n" +
		"WARC-Target-URI: %s\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n"
	_, err := fmt.Fprintf(c.out, format, id, c.time.UTC().Format(time.RFC3339), url, contentType, len(content), content)
	return err
}
