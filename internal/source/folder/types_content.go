package folder

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"revenant/internal/mediatype"
)

// chooseType chooses between the type that a name or a log gave, which may be empty, and the type that the
// file's first bytes show.
func chooseType(named, name string, head []byte) string {
	head, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), head)
	seen := mediatype.Of(http.DetectContentType(head))
	isText := strings.HasPrefix(seen, "text/")
	switch {
	case named == "":
		return typeByContent(seen, name, head)
	case len(head) == 0:
		return named
	case isTextType(named):
		// A tool may save a picture or a PDF under a page's name. Any text that starts with BM passes for a BMP.
		isPicture := strings.HasPrefix(seen, "image/") && seen != "image/bmp"
		if named == htmlType && (isPicture || seen == "application/pdf") {
			return seen
		}
	case isText && startsAsPage(head):
		return htmlType // It is a search engine's version of a document, or an error page.
	case strings.HasPrefix(named, "image/") && strings.HasPrefix(seen, "image/"):
		return seen
	}
	return named
}

// typeByContent returns the type of a file whose name gives none. seen is the type that net/http detected.
func typeByContent(seen, name string, head []byte) string {
	switch {
	case strings.HasPrefix(seen, "text/") && startsAsPage(head):
		return htmlType
	case seen != "text/plain":
		return seen
	case isScriptPage(name) && looksLikeOutput(head):
		return htmlType
	case startsAsJSON(head):
		return "application/json"
	}
	return seen
}

func isTextType(mime string) bool {
	return strings.HasPrefix(mime, "text/") || strings.HasSuffix(mime, "xml") || strings.HasSuffix(mime, "json") ||
		strings.HasSuffix(mime, "script")
}

// pageStart matches the start of a page. Old pages may have an XML declaration, comments or a stray header
// line before their first tag.
var pageStart = regexp.MustCompile(`(?is)^\s*(?:content-type:[^\n<]*\s*)?(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*` +
	`<(?:!doctype\s+html|(?:html|head|body|title|meta|link|base|script|style|frameset|iframe|center|table|div|span|font|form|` +
	`img|pre|h[1-6]|hr|br|ul|p|a|b)[\s>/])`)

func startsAsPage(head []byte) bool { return pageStart.Match(head) }

func startsAsJSON(head []byte) bool {
	head = bytes.TrimSpace(head)
	return bytes.HasPrefix(head, []byte(`{"`)) || bytes.HasPrefix(head, []byte(`[{"`))
}

// looksLikeOutput reports whether the text in a file with a script's name is a page, and not the script's
// source or JSON that it sent.
func looksLikeOutput(head []byte) bool {
	return !startsAsJSON(head) && !bytes.HasPrefix(head, []byte("#!")) && !bytes.HasPrefix(head, []byte("<?php"))
}
