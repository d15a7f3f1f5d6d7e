package charset

import (
	"bytes"
	"strings"

	htmlcharset "golang.org/x/net/html/charset"

	"revenant/internal/ascii"
	"revenant/internal/mediatype"
)

// declarationWindow is how far into a page a meta tag is looked for once the head has ended. The
// standard says 1,024 bytes, but hosts put adverts before the head.
const declarationWindow = 8 << 10

// misspellings are labels that old editors wrote and the WHATWG list lacks.
var misspellings = map[string]string{
	"cp932": shiftJIS, "shiftjis": shiftJIS, "s-jis": shiftJIS, "x-shift_jis": shiftJIS,
	"eucjp": eucJP, "euc_jp": eucJP, "x-euc": eucJP,
	"jis": iso2022JP, "iso2022-jp": iso2022JP,
	"cp949": "euc-kr", "latin-1": western,
}

// headerLabel returns the canonical label that a Content-Type names, if any.
func headerLabel(contentType string) string {
	_, parameters, ok := strings.Cut(contentType, ";")
	if !ok {
		return ""
	}
	return labelAfter([]byte(parameters), "charset")
}

// documentLabel returns the canonical label that a document gives itself, if any.
func documentLabel(head []byte, contentType string) string {
	start := head[:min(len(head), declarationWindow)]
	var label string
	if bytes.HasPrefix(start, []byte("@charset")) {
		label = leadingLabel(start[len("@charset"):])
	} else if text := bytes.TrimLeft(start, " \t\r\n"); bytes.HasPrefix(text, []byte("<?xml")) {
		declaration, _, _ := bytes.Cut(text, []byte(">"))
		label = labelAfter(declaration, "encoding")
	}
	if label == "" && mayBeMarkup(contentType) {
		label = metaLabel(head)
	}
	if isUTF16(label) { // the declaration was readable as ASCII, so this cannot be true
		return utf8Label
	}
	return label
}

func mayBeMarkup(contentType string) bool {
	mediaType := mediatype.Of(contentType)
	return mediaType == "" || strings.HasSuffix(mediaType, "html") || strings.HasSuffix(mediaType, "xml")
}

// metaLabel returns the label in the first meta tag that is outside a comment and names a known
// charset. As browsers do, it reads on for as long as the head lasts. It tolerates the misplaced quotes
// of hand-written pages.
func metaLabel(page []byte) string {
	inHead := true
	for rest := page; ; {
		var found bool
		_, rest, found = bytes.Cut(rest, []byte("<"))
		if !found || !inHead && len(page)-len(rest) > declarationWindow {
			return ""
		}
		switch {
		case bytes.HasPrefix(rest, []byte("!--")):
			_, rest, _ = bytes.Cut(rest[1:], []byte("-->"))
		case ascii.HasPrefixFold(rest, "meta"):
			var tag []byte
			tag, rest, _ = bytes.Cut(rest, []byte(">"))
			if label := labelAfter(tag, "charset"); label != "" {
				return label
			}
		case inHead:
			rest, inHead = passHeadTag(rest)
		}
	}
}

// passHeadTag takes what follows a "<". It moves past the content of an element that holds no markup, and
// reports whether the head goes on.
func passHeadTag(tag []byte) (rest []byte, inHead bool) {
	length := 0
	for length < len(tag) && ascii.IsLetter(tag[length]) {
		length++
	}
	switch name := strings.ToLower(string(tag[:length])); name {
	case "", "html", "head", "link", "base", "noscript", "object":
		return tag, true
	case "script", "style", "title":
		for rest, found := tag, true; found; {
			_, rest, found = bytes.Cut(rest, []byte("</"))
			if ascii.HasPrefixFold(rest, name) {
				return rest, true
			}
		}
	}
	return tag, false
}

// labelAfter returns the canonical form of the label in `name = label`.
func labelAfter(text []byte, name string) string {
	for i := range text {
		if text[i]|0x20 != name[0] || !ascii.HasPrefixFold(text[i:], name) {
			continue
		}
		if value, ok := bytes.CutPrefix(bytes.TrimLeft(text[i+len(name):], " \t\r\n"), []byte("=")); ok {
			return leadingLabel(value)
		}
	}
	return ""
}

// leadingLabel returns the canonical form of the label that text starts with, or "" if it is
// unknown.
func leadingLabel(text []byte) string {
	text = bytes.TrimLeft(text, " \t\r\n\"'")
	if end := bytes.IndexAny(text, " \t\r\n\"';,/?"); end >= 0 {
		text = text[:end]
	}
	written := strings.ToLower(string(text))
	if label, ok := misspellings[written]; ok {
		return label
	}
	_, label := htmlcharset.Lookup(written)
	if label == "replacement" || label == "x-user-defined" { // neither gives readable text
		return ""
	}
	return label
}
