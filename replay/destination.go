package replay

import (
	"bytes"
	"net/http"
	"strings"
)

// destinationOf returns what a browser wants a response for, in the words of Sec-Fetch-Dest, or ""
// if that may be a page. Browsers send that header only to localhost and over HTTPS. Elsewhere
// their Accept tells a page from the rest, but not a script from a fetch: both are "empty".
func destinationOf(r *http.Request) string {
	if destination := r.Header.Get("Sec-Fetch-Dest"); destination != "" {
		return destination
	}
	// Firefox, Chromium and Safari all name Gecko, and have always asked for XHTML as a page.
	switch accept := r.Header.Get("Accept"); {
	case accept == "", r.Referer() == "", !strings.Contains(r.UserAgent(), "Gecko"), strings.Contains(accept, "xhtml"):
		return ""
	case strings.HasPrefix(accept, "text/css"):
		return "style"
	}
	return "empty"
}

// startsAsMarkup tells HTML from the JSON and scripts that servers send under its type.
func startsAsMarkup(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("<"))
}
