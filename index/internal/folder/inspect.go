package folder

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"revenant/internal/mediatype"
)

// window is how much of a file's start, and of its end, can say what it is.
const window = 8 << 10

var windows = sync.Pool{New: func() any { return new([4 * window]byte) }}

// Inspect settles the file's type from its content, and its time or URL where the content
// tells them. It reads no more of r than it needs.
func (f *File) Inspect(r io.Reader) error {
	buffer := windows.Get().(*[4 * window]byte)
	defer windows.Put(buffer)
	n, err := io.ReadFull(r, buffer[:window])
	if err != nil && !endsShort(err, int64(n), f.Size) {
		return err
	}
	f.MIME = settleType(f.MIME, f.Name, buffer[:n])
	if f.MIME == htmlType {
		f.readHTTrackComment(buffer[:n])
	}
	if f.dated || f.MIME != htmlType && f.MIME != "text/css" && !strings.HasSuffix(f.MIME, "javascript") {
		return nil
	}
	for total := int64(n); err == nil; {
		n = copy(buffer[:], buffer[max(0, n-window):n])
		var read int
		read, err = io.ReadFull(r, buffer[n:])
		n, total = n+read, total+int64(read)
		if err != nil && !endsShort(err, total, f.Size) {
			return err
		}
	}
	if archived, ok := waybackFooter(buffer[max(0, n-window):n]); ok {
		f.Time, f.GuessedTime = archived, false
	}
	return nil
}

// endsShort tells the end of a file from a stream that was cut before it.
func endsShort(err error, read, size int64) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) && read >= size
}

// settleType weighs the type that a name or a log gave against the file's first bytes.
func settleType(named, name string, head []byte) string {
	head, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), head)
	seen := mediatype.Of(http.DetectContentType(head))
	isText := strings.HasPrefix(seen, "text/")
	switch {
	case len(head) == 0 && named != "":
		return named
	case named == "" && isText && (startsAsPage(head) || seen == "text/plain" && isScriptPage(name) && looksLikeOutput(head)):
		return htmlType
	case named == "" && seen == "text/plain" && startsAsJSON(head):
		return "application/json"
	case named == "":
		return seen
	case isTextType(named):
		// A picture or a PDF that a tool saved under a page's name.
		if named == htmlType && (seen == "application/pdf" || strings.HasPrefix(seen, "image/") && seen != "image/bmp") {
			return seen
		}
	case isText && startsAsPage(head):
		return htmlType // a search engine's version of a document, or an error page
	case strings.HasPrefix(named, "image/") && strings.HasPrefix(seen, "image/"):
		return seen
	}
	return named
}

func isTextType(mime string) bool {
	return strings.HasPrefix(mime, "text/") || strings.HasSuffix(mime, "xml") || strings.HasSuffix(mime, "json") ||
		strings.HasSuffix(mime, "script")
}

// pageStart allows what old pages have before their first tag of note: an XML declaration,
// comments, a stray header line.
var pageStart = regexp.MustCompile(`(?is)^\s*(?:content-type:[^\n<]*\s*)?(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*` +
	`<(?:!doctype\s+html|(?:html|head|body|title|meta|link|base|script|style|frameset|iframe|center|table|div|span|font|form|` +
	`img|pre|h[1-6]|hr|br|ul|p|a|b)[\s>/])`)

func startsAsPage(head []byte) bool { return pageStart.Match(head) }

func startsAsJSON(head []byte) bool {
	head = bytes.TrimSpace(head)
	return bytes.HasPrefix(head, []byte(`{"`)) || bytes.HasPrefix(head, []byte(`[{"`))
}

// looksLikeOutput is false for a program's source, and for data that a script sent.
func looksLikeOutput(head []byte) bool {
	return !startsAsJSON(head) && !bytes.HasPrefix(head, []byte("#!")) && !bytes.HasPrefix(head, []byte("<?php"))
}

var footerDate = regexp.MustCompile(`^FILE ARCHIVED ON\s+(\d{1,2}:\d\d:\d\d)\s+([A-Za-z]{3})\s+(\d{1,2}),\s+(\d{4})\s+AND RETRIEVED`)

// waybackFooter reads the capture time from the comment that the Wayback Machine appends.
func waybackFooter(tail []byte) (time.Time, bool) {
	at := bytes.Index(tail, []byte("FILE ARCHIVED ON"))
	if at < 0 {
		return time.Time{}, false
	}
	parts := footerDate.FindSubmatch(tail[at:])
	if parts == nil {
		return time.Time{}, false
	}
	archived, err := time.Parse("15:04:05 Jan 2 2006", string(bytes.Join(parts[1:], []byte(" "))))
	return archived, err == nil
}
