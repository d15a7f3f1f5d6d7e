package ui

import (
	"html/template"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"revenant/index"
	"revenant/internal/charset"
	"revenant/internal/mediatype"
	"revenant/internal/period"
)

const (
	dayLayout    = "2 Jan 2006"
	momentLayout = "2 Jan 2006, 15:04:05"
)

// formats are the functions that templates call. Those that take a count take an int or an int64.
var formats = template.FuncMap{
	"number":        func(n any) string { return humanize.Comma(toInt64(n)) },
	"count":         func(n any, noun string) string { return count(toInt64(n), noun) },
	"bytes":         func(n int64) string { return humanize.Bytes(uint64(max(n, 0))) },
	"day":           func(t time.Time) string { return t.UTC().Format(dayLayout) },
	"moment":        func(t time.Time) string { return t.UTC().Format(momentLayout) },
	"captureDay":    captureDay,
	"captureMoment": captureMoment,
	"hasDay":        hasDay,
	"pageWords":     pageWords,
	"packed":        packed,
	"years":         yearRange,
	"period":        describePeriod,
	"readable":      readable,
	"fileName":      fileName,
	"splitAfter":    strings.SplitAfter,
	"utf8":          charset.DecodeName,
	"id":            captureID,
	"subject":       subjectOf,
	"sender":        senderOf,
	"folderName":    folderName,
	"isText":        isText,
	"isImage":       isImage,
	"baseCSS":       func() template.CSS { return template.CSS(assets["base.css"].content) },
}

// toInt64 accepts an int or an int64. Templates cannot convert between them, or call a generic
// function.
func toInt64(n any) int64 {
	if small, ok := n.(int); ok {
		return int64(small)
	}
	return n.(int64)
}

// count writes a number with its noun, such as "1 file" or "1,200 files".
func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}

func yearRange(first, last time.Time) string {
	if first.Year() == last.Year() {
		return strconv.Itoa(first.Year())
	}
	return strconv.Itoa(first.Year()) + "–" + strconv.Itoa(last.Year())
}

func describePeriod(p period.Period) string {
	switch len(p.Digits()) {
	case 4:
		return p.Start.Format("2006")
	case 6:
		return p.Start.Format("January 2006")
	case 8:
		return p.Start.Format(dayLayout)
	case 14:
		return p.Start.Format(momentLayout)
	}
	return p.Start.Format(momentLayout) + " to " + p.End.Add(-time.Second).Format(momentLayout)
}

// maxShownURL is how many characters of a URL are shown. A link still leads to the whole URL.
const maxShownURL = 300

// readable returns a URL, or a part of one, as a person would write it: without http:// and with
// its escapes undone, unless they hide characters that cannot be seen.
func readable(raw string) string {
	shown := charset.DecodeName(raw)
	if plain, err := url.PathUnescape(raw); err == nil {
		plain = charset.DecodeName(plain)
		hasInvisible := strings.ContainsFunc(plain, func(r rune) bool { return !unicode.IsGraphic(r) })
		if !hasInvisible {
			shown = plain
		}
	}
	return shorten(strings.TrimPrefix(shown, "http://"), maxShownURL)
}

// fileName returns the last segment of a URL's path, as a name that holds no separator.
func fileName(url string) string {
	url, _, _ = strings.Cut(url, "?")
	if strings.HasSuffix(url, "/") {
		return "index.html"
	}
	return strings.NewReplacer("/", "_", `\`, "_").Replace(readable(path.Base(url)))
}

func shorten(text string, limit int) string {
	if letters := []rune(text); len(letters) > limit {
		return string(letters[:limit]) + "…"
	}
	return text
}

func isHTML(c index.Capture) bool {
	return mediatype.IsPage(c.MIME)
}

func isImage(c index.Capture) bool {
	return strings.HasPrefix(c.MIME, "image/")
}

// isText reports whether a capture may have text to compare. A revisit need not give its type.
func isText(c index.Capture) bool {
	if c.Redirect != "" {
		return false
	}
	switch c.MIME {
	case "", "text/plain", "application/pdf":
		return true
	}
	return isHTML(c) || strings.Contains(c.MIME, "xml")
}
