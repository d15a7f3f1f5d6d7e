package letter

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"revenant/index/urlkey"
	"revenant/index/warc"
)

// The names in mailbagit's layout of a message as WARC records.
const (
	BodyName     = "body.html"
	HeadersName  = "headers.json"
	FallbackBase = "http://mailbag/"
	// PlainTextID marks the element of a body that was plain text.
	PlainTextID = "mailbagPlainText"
	// WarningField is our addition to the HTTP header of headers.json: something that was guessed.
	WarningField = "Revenant-Warning"
)

// SplitURI divides the URI of one of a message's own records. Ids may hold slashes; names do not.
func SplitURI(uri string) (base, name string, ok bool) {
	start := strings.ToLower(uri[:min(len(uri), len(FallbackBase))])
	slash := strings.LastIndexByte(uri, '/')
	if slash < 0 || !strings.HasPrefix(start, "mailto:") && start != FallbackBase {
		return "", "", false
	}
	return uri[:slash], uri[slash+1:], true
}

// EncodeFilename writes the Filename field of an attachment's record.
func EncodeFilename(name string) string {
	if utf8.RuneCountInString(name) == len(name) {
		return name
	}
	return strings.ReplaceAll(url.QueryEscape(name), "+", "%20")
}

// DecodeFilename undoes EncodeFilename.
func DecodeFilename(field string) string {
	if name, err := url.PathUnescape(field); err == nil && utf8.ValidString(name) && utf8.RuneCountInString(name) != len(name) {
		return name
	}
	return rawText(field)
}

// JSON writes headers.json: one flat object. The values of a repeated field get a line each.
func (h Header) JSON() []byte {
	spelling, lines := map[string]string{}, map[string][]string{}
	for _, field := range h {
		lower := strings.ToLower(field.Name)
		if spelling[lower] == "" {
			spelling[lower] = field.Name
		}
		lines[spelling[lower]] = append(lines[spelling[lower]], field.Value)
	}
	object := make(map[string]string, len(lines))
	for name, values := range lines {
		object[name] = strings.Join(values, "\n")
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "    ")
	_ = encoder.Encode(object) // strings cannot fail
	return out.Bytes()
}

var unfold = strings.NewReplacer("\r\n ", " ", "\r\n\t", " ", "\n ", " ", "\n\t", " ")

// ParseJSON reads a headers.json, in which values may still be folded or encoded.
func ParseJSON(content []byte) (Header, error) {
	var object map[string]json.RawMessage
	if err := json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &object); err != nil {
		return nil, fmt.Errorf("its %s cannot be read: %w", HeadersName, err)
	}
	var h Header
	for _, name := range slices.Sorted(maps.Keys(object)) {
		values := make([]string, 1)
		if json.Unmarshal(object[name], &values[0]) != nil && json.Unmarshal(object[name], &values) != nil {
			values = []string{string(object[name])}
		}
		for value := range strings.SplitSeq(unfold.Replace(strings.Join(values, "\n")), "\n") {
			h = append(h, warc.Field{Name: name, Value: Decode(value)})
		}
	}
	return h, nil
}

var contentReference = regexp.MustCompile(`(?i)["'(=]\s*cid:[^"'\s)>]+`)

// ReplaceContentIDs replaces each cid: URL in a body for whose id the function has an address.
func ReplaceContentIDs(body []byte, address func(id string) string) []byte {
	if !bytes.Contains(body, []byte("id:")) && !bytes.Contains(body, []byte("ID:")) {
		return body
	}
	return contentReference.ReplaceAllFunc(body, func(match []byte) []byte {
		colon := bytes.IndexByte(match, ':')
		id := html.UnescapeString(string(match[colon+1:]))
		replacement := address(id)
		if replacement == "" {
			replacement = address(urlkey.Unescape(id))
		}
		if replacement == "" {
			return match
		}
		return slices.Concat(match[:colon-len("cid")], []byte(replacement))
	})
}

// swallowed matches an address or a URL in angle brackets, and the end tag that was made up for it.
var swallowed = regexp.MustCompile(`<(/?)([^\s<>]+@[^\s<>]+|https?:[^<>]*)>`)

// MendPlainText brings back what mailbagit turned into tags by not escaping a plain body.
func MendPlainText(body []byte) []byte {
	start := bytes.Index(body, []byte(`<section id="`+PlainTextID))
	if start < 0 {
		return body
	}
	return slices.Concat(body[:start], swallowed.ReplaceAllFunc(body[start:], func(tag []byte) []byte {
		if tag[1] == '/' {
			return nil
		}
		return []byte(html.EscapeString(string(tag)))
	}))
}
