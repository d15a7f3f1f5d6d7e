package export

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"revenant/index/urlkey"
	"revenant/internal/charset"
)

// pathOf returns a URL's path, with a leading slash even if the URL has none.
func pathOf(url urlkey.Parts) string {
	if strings.HasPrefix(url.Path, "/") {
		return url.Path
	}
	return "/" + url.Path
}

// splitPath returns the folders of a path, and its last name, which is empty after a final slash.
func splitPath(path string) (folders []string, leaf string) {
	end := strings.LastIndexByte(path, '/')
	return strings.FieldsFunc(path[:end], func(c rune) bool { return c == '/' }), path[end+1:]
}

// hostAndPort returns a URL's server as it is written in a Host header.
func hostAndPort(url urlkey.Parts) string {
	return strings.TrimPrefix(url.Origin(), url.Scheme+"://")
}

// mirrorNumber returns the number in a host such as www2, or "". Such a host has the same URL keys
// as www, but may have different pages.
func mirrorNumber(url urlkey.Parts) string {
	host, _ := url.Server()
	label, _, _ := strings.Cut(host, ".")
	if number, found := strings.CutPrefix(label, "www"); found && strings.Trim(number, "0123456789") == "" {
		return number
	}
	return ""
}

// readable unescapes part of a URL, and converts it to normalized UTF-8.
func readable(part string) string { return norm.NFC.String(charset.DecodeName(urlkey.Unescape(part))) }

// asciiURL escapes what a URL in a WARC header or in a list cannot hold.
func asciiURL(url string) string {
	var escaped []byte
	for _, c := range []byte(url) {
		if c <= ' ' || c >= 0x7f || c == '"' || c == '<' || c == '>' {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}
