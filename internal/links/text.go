package links

import (
	"fmt"
	"html"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"revenant/internal/ascii"
	"revenant/internal/charset"
)

const spaces = " \t\n\r\f"

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f' }

func equalFold(s []byte, word string) bool {
	return len(s) == len(word) && ascii.HasPrefixFold(s, word)
}

// span returns the index of the first byte at or after i that is not in the class.
func span[T string | []byte](s T, i int, class func(byte) bool) int {
	for i < len(s) && class(s[i]) {
		i++
	}
	return i
}

func staysInURL(c byte) bool { return ' ' < c && c < 0x7f && c != '"' && c != '<' && c != '>' }

// asRequested escapes an absolute URL as browsers do: the host as Punycode, the query in the
// page's charset and the rest as UTF-8.
func asRequested(url string, cs charset.Charset) string {
	if span(url, 0, staysInURL) == len(url) {
		return url
	}
	url, fragment, hasFragment := strings.Cut(url, "#")
	url, query, hasQuery := strings.Cut(url, "?")
	scheme, rest, _ := strings.Cut(url, "://")
	host, path, _ := strings.Cut(rest, "/")
	if name, port, hasPort := strings.Cut(host, ":"); !ascii.Valid(name) {
		if punycode, err := idna.Lookup.ToASCII(name); err == nil {
			host = punycode
			if hasPort {
				host += ":" + port
			}
		}
	}
	url = scheme + "://" + percentEncode(host+"/"+path)
	if hasQuery {
		url += "?" + percentEncode(encodeQuery(query, cs))
	}
	if hasFragment {
		url += "#" + percentEncode(fragment)
	}
	return url
}

// queryReferences escapes the character references that an encoder writes for characters that its
// charset lacks. The fragment has been cut off, so "&#" cannot come from the query itself.
var queryReferences = strings.NewReplacer("&#", "%26%23", ";", "%3B")

// encodeQuery converts a query from UTF-8 to the page's charset, as browsers do.
func encodeQuery(query string, cs charset.Charset) string {
	if cs.Encoding == nil || strings.HasPrefix(cs.Label, "utf-") || ascii.Valid(query) {
		return query
	}
	parts := strings.Split(query, ";")
	for i, part := range parts {
		if encoded, err := cs.Encoding.NewEncoder().String(part); err == nil {
			parts[i] = encoded
			if strings.Contains(encoded, "&#") {
				parts[i] = queryReferences.Replace(encoded)
			}
			parts[i] = strings.ReplaceAll(parts[i], "#", "%23")
		}
	}
	return strings.Join(parts, ";")
}

func percentEncode(s string) string {
	var b strings.Builder
	for i := range len(s) {
		if staysInURL(s[i]) {
			b.WriteByte(s[i])
		} else {
			fmt.Fprintf(&b, "%%%02X", s[i])
		}
	}
	return b.String()
}

// unescapeAttribute resolves the character references in an attribute's value. Unlike in text, the
// "&copy" in "&copy=1" is not a reference.
func unescapeAttribute(s string) string {
	if !strings.Contains(s, "&") {
		return s
	}
	var b strings.Builder
	for {
		at := strings.IndexByte(s, '&')
		if at < 0 {
			return b.String() + s
		}
		b.WriteString(s[:at])
		end := span(s, at+1, func(c byte) bool { return ascii.IsLetter(c) || ascii.IsDigit(c) || c == '#' })
		longest := 1
		if strings.HasPrefix(s[end:], ";") {
			end++
			longest = 2
		}
		reference, rest := s[at:end], s[end:]
		text := html.UnescapeString(reference)
		whole := utf8.RuneCountInString(text) <= longest && (longest == 2 || !strings.HasPrefix(rest, "="))
		if !whole && !strings.HasPrefix(reference, "&#") {
			text = reference
		}
		b.WriteString(text)
		s = rest
	}
}

// escapeAttribute escapes a value for an attribute with the given quote, which is 0 for none.
// Unless strict is set, ampersands that cannot be misread stay unescaped, as old pages have them.
func escapeAttribute(s string, quote byte, strict bool) string {
	if strict || unescapeAttribute(s) != s {
		s = strings.ReplaceAll(s, "&", "&amp;")
	}
	if strict {
		s = strings.ReplaceAll(s, "<", "&lt;")
	}
	switch quote {
	case '"':
		return strings.ReplaceAll(s, `"`, "&quot;")
	case '\'':
		return strings.ReplaceAll(s, "'", "&#39;")
	}
	if s == "" {
		return `""`
	}
	return escapeRunes(s, "&#%d;", func(r rune) bool { return strings.ContainsRune(spaces+`>"'`, r) })
}

func escapeRunes(s, format string, needs func(rune) bool) string {
	if !strings.ContainsFunc(s, needs) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if needs(r) {
			fmt.Fprintf(&b, format, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
