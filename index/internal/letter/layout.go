package letter

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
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
	// OriginalField is another: the digest of the bytes that the message was converted from.
	OriginalField = "Revenant-Original-Digest"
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

// JSON writes headers.json: one flat object. Where mailbagit drops the further values of a repeated
// field, they get keys like "Received (2)".
func (h Header) JSON() []byte {
	object, counts := make(map[string]string, len(h)), make(map[string]int, len(h))
	for _, field := range h {
		lower := strings.ToLower(field.Name)
		if counts[lower]++; counts[lower] > 1 {
			field.Name += " (" + strconv.Itoa(counts[lower]) + ")"
		}
		object[field.Name] = field.Value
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
	for _, key := range slices.SortedFunc(maps.Keys(object), compareKeys) {
		name, _, _ := strings.Cut(key, " (")
		values := make([]string, 1)
		if json.Unmarshal(object[key], &values[0]) != nil && json.Unmarshal(object[key], &values) != nil {
			values = []string{string(object[key])}
		}
		for _, value := range values {
			h = append(h, warc.Field{Name: name, Value: decodeField(unfold.Replace(value))})
		}
	}
	return h, nil
}

// compareKeys orders by name, and a repeated field's values by their number.
func compareKeys(x, y string) int {
	xName, _, _ := strings.Cut(strings.ToLower(x), " (")
	yName, _, _ := strings.Cut(strings.ToLower(y), " (")
	return cmp.Or(strings.Compare(xName, yName), len(x)-len(y), strings.Compare(x[min(len(x), len(xName)):], y[min(len(y), len(yName)):]), strings.Compare(x, y))
}

var parameter = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|;\s*([\w-]+)=([^\s";]+)`)

// quoteParameters spells a Content-Type as mailbagit does when it reads EML.
func quoteParameters(value string) string {
	return parameter.ReplaceAllStringFunc(value, func(match string) string {
		if match[0] == '"' {
			return match
		}
		return parameter.ReplaceAllString(match, `; $1="$2"`)
	})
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

var plainSection = []byte(`<section id="` + PlainTextID)

// BreakPlainLines puts into the markup the line ends that a plain body shows by its style.
func BreakPlainLines(body []byte) []byte {
	start := bytes.Index(body, plainSection)
	if start < 0 {
		return body
	}
	text, rest, _ := bytes.Cut(body[start:], []byte("</section>"))
	return slices.Concat(body[:start], bytes.ReplaceAll(text, []byte("\n"), []byte("<br>")), []byte("</section>"), rest)
}

// MendPlainText brings back what mailbagit turned into tags by not escaping a plain body.
func MendPlainText(body []byte) []byte {
	start := bytes.Index(body, plainSection)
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
