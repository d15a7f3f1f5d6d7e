// Package charset decides the character encoding of an archived page or a file name.
//
// A declaration is believed unless the bytes contradict it, which on old sites they often do.
package charset

import (
	"bytes"
	"unicode/utf8"

	htmlcharset "golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
)

// Window is how many leading bytes of a document Detect needs. It accepts more.
const Window = 64 << 10

// A Charset is the encoding of a document.
type Charset struct {
	// Label is the WHATWG name in lower case, such as "shift_jis". It is never empty.
	Label string
	// Encoding leaves a byte order mark in the text. Its encoder writes what the charset lacks
	// as HTML character references.
	Encoding encoding.Encoding
	// Declared is set when a byte order mark, the header or the document names this charset.
	Declared bool
	// Unknown is set when nothing is declared and all the bytes seen are ASCII. Label is then only
	// a default. It should not be sent to a browser, which sees the whole document and may do better.
	Unknown bool
}

// These are the labels that detection treats specially.
const (
	utf8Label = "utf-8"
	western   = "windows-1252"
	shiftJIS  = "shift_jis"
	eucJP     = "euc-jp"
	iso2022JP = "iso-2022-jp"
)

// Detect returns the charset of HTML, XML, CSS, a script or plain text that begins with head
// and was served with the given Content-Type, which may be empty.
func Detect(head []byte, contentType string) Charset {
	if label := byteOrderMark(head); label != "" {
		return named(label, true)
	}
	header := headerLabel(contentType)
	if isUTF16(header) {
		if bytes.IndexByte(head, 0) >= 0 || !bytes.ContainsAny(head, "<\n{") {
			return named(header, true)
		}
		header = ""
	}
	if label := bareUTF16(head); label != "" {
		return named(label, false)
	}

	start := firstHighByte(head)
	if start < 0 {
		return sevenBit(head, header, contentType)
	}
	seen := observe(head[start:])
	// Many servers add a Western label to every page, so the document's own label outranks that one.
	if header != "" && header != western && seen.allows(header) {
		return named(header, true)
	}
	if own := documentLabel(head, contentType); own != "" && seen.allows(own) {
		return named(own, true)
	}
	if header == western && seen.allows(header) {
		return named(header, true)
	}
	return named(seen.guess(head, start), false)
}

// DecodeName converts a file name, or the bytes of a URL, to UTF-8. A name that is already valid UTF-8 is
// returned unchanged.
func DecodeName(raw string) string {
	if utf8.ValidString(raw) {
		return raw
	}
	label := western
	if japanese, _ := likelyJapanese([]byte(raw)); japanese != "" {
		label = japanese
	}
	name, _ := named(label, false).Encoding.NewDecoder().String(raw) // decoders replace, never fail
	return name
}

func named(label string, declared bool) Charset {
	e, name := htmlcharset.Lookup(label)
	return Charset{Label: name, Encoding: e, Declared: declared}
}

// sevenBit returns the charset of a text without high bytes, which is either ASCII or ISO-2022-JP.
func sevenBit(head []byte, header, contentType string) Charset {
	label := header
	if label == "" {
		label = documentLabel(head, contentType)
	}
	if shiftsToKanji(head) {
		return named(iso2022JP, label == iso2022JP)
	}
	if label != "" {
		return named(label, true)
	}
	c := named(western, false)
	c.Unknown = true
	return c
}

// shiftsToKanji reports whether text has the escape sequence with which ISO-2022-JP starts
// Japanese.
func shiftsToKanji(text []byte) bool {
	return bytes.Contains(text, []byte("\x1b$B")) || bytes.Contains(text, []byte("\x1b$@"))
}

func byteOrderMark(head []byte) string {
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		return utf8Label
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return "utf-16le"
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return "utf-16be"
	}
	return ""
}

// bareUTF16 recognises UTF-16 markup that lacks its byte order mark.
func bareUTF16(head []byte) string {
	switch {
	case len(head) < 4:
	case head[0] == '<' && head[1] == 0 && head[2] != 0 && head[3] == 0:
		return "utf-16le"
	case head[0] == 0 && head[1] == '<' && head[2] == 0 && head[3] != 0:
		return "utf-16be"
	}
	return ""
}

func isUTF16(label string) bool { return label == "utf-16le" || label == "utf-16be" }
