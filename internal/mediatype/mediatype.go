// Package mediatype reads Content-Type values, including those that mime.ParseMediaType refuses.
package mediatype

import "strings"

// Of returns a Content-Type value in lower case and without its parameters.
func Of(contentType string) string {
	mime, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(mime))
}

// IsPage reports whether a type, as Of returns it, is HTML or XHTML.
func IsPage(mime string) bool { return mime == "text/html" || mime == "application/xhtml+xml" }
