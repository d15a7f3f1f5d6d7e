package view

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"revenant/internal/period"
)

// CDXHeader is the first line of a file of lines made by Capture.CDX.
const CDXHeader = " CDX N b a m s k r M S V g"

var (
	cdxFields  = []string{"urlkey", "timestamp", "url", "mime", "status", "digest", "redirect", "robotflags", "length", "offset", "filename"}
	cdxjFields = []string{"url", "mime", "status", "digest", "length", "offset", "filename"}
)

// Field returns a CDX field by pywb's or the Internet Archive's name for it, and whether the name
// is known. A field that the capture lacks is empty.
func (c *Capture) Field(name string) (value string, known bool) {
	switch name {
	case "urlkey":
		return c.Key, true
	case "timestamp":
		return period.Timestamp(c.Time), true
	case "url", "original":
		return c.URL, true
	case "mime", "mimetype":
		if c.Revisit {
			return "warc/revisit", true
		}
		return cmp.Or(c.MIME, "unk"), true
	case "status", "statuscode":
		if c.Revisit || c.Status == 0 {
			return "", true
		}
		return strconv.Itoa(c.Status), true
	case "digest":
		return strings.TrimPrefix(c.Digest, "sha1:"), true
	case "redirect", "robotflags":
		return "", true
	case "length":
		return strconv.FormatInt(c.Length, 10), true
	case "offset":
		return strconv.FormatInt(c.Offset, 10), true
	case "filename":
		return c.Filename, true
	}
	return "", false
}

// CDX returns the capture as a line of eleven fields, without a line end.
func (c *Capture) CDX() string {
	values := make([]string, len(cdxFields))
	for i, name := range cdxFields {
		value, _ := c.Field(name)
		values[i] = cmp.Or(escapeCDXField(value), "-")
	}
	return strings.Join(values, " ")
}

// CDXJ returns the capture as pywb writes it: key, time and a JSON object, without a line end.
func (c *Capture) CDXJ() string {
	line := make([]byte, 0, 200+len(c.Key)+len(c.URL))
	line = append(line, escapeCDXField(c.Key)+" "+period.Timestamp(c.Time)...)
	separator := " {"
	for _, name := range cdxjFields {
		if value, _ := c.Field(name); value != "" {
			line = append(line, separator...)
			line = appendJSONText(line, name)
			line = append(line, ": "...)
			line = appendJSONText(line, value)
			separator = ", "
		}
	}
	return string(append(line, '}'))
}

// escapeCDXField keeps a value to one field of one line.
func escapeCDXField(value string) string {
	if !strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' }) {
		return value
	}
	var escaped []byte
	for _, b := range []byte(value) {
		if b <= ' ' {
			escaped = fmt.Appendf(escaped, "%%%02X", b)
		} else {
			escaped = append(escaped, b)
		}
	}
	return string(escaped)
}

// appendJSONText appends a JSON string in ASCII, as pywb writes it. A byte that is not UTF-8 is written
// as %XX, since encoding/json would lose it.
func appendJSONText(line []byte, text string) []byte {
	line = append(line, '"')
	for len(text) > 0 {
		r, width := utf8.DecodeRuneInString(text)
		switch {
		case r == '"' || r == '\\':
			line = append(line, '\\', byte(r))
		case r >= ' ' && r < unicode.MaxASCII:
			line = append(line, byte(r))
		case r == utf8.RuneError && width == 1:
			line = fmt.Appendf(line, "%%%02X", text[0])
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				line = fmt.Appendf(line, `\u%04x`, unit)
			}
		}
		text = text[width:]
	}
	return append(line, '"')
}
