package charset

import (
	"bytes"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// UTF8 returns the charset of a document that is known to be in UTF-8.
func UTF8() Charset { return named(utf8Label, true) }

// IsUTF8 reports whether the charset is UTF-8.
func (c Charset) IsUTF8() bool { return c.Label == utf8Label }

// IsUTF16 reports whether the charset is UTF-16, in either byte order.
func (c Charset) IsUTF16() bool { return isUTF16(c.Label) }

// Inherit returns the charset of a style sheet or a script that declares none, given the labels of the
// documents that load it. As in a browser it takes theirs, but only one that its bytes allow. If there is
// no such label, it reports false.
func Inherit(head []byte, loaders []string) (Charset, bool) {
	var inherited Charset
	for _, label := range loaders {
		c := Detect(head, "text/plain; charset="+label)
		// Bytes are seldom valid UTF-8 by chance, so that label outranks the others.
		if c.Declared && (c.IsUTF8() || !inherited.Declared) {
			inherited = c
		}
	}
	return inherited, inherited.Declared
}

// IndexBeyondASCII returns the index of the first byte that reads differently in some charset, or -1. That is
// a high byte, or the escape with which ISO-2022-JP shifts.
func IndexBeyondASCII(text []byte) int {
	high := firstHighByte(text)
	if high >= 0 {
		text = text[:high]
	}
	if escape := bytes.Index(text, []byte("\x1b$")); escape >= 0 {
		return escape
	}
	return high
}

// IsBinary reports whether a file that begins with head is no text in this charset, whatever its name or its
// type says. A few control bytes, and zeros that pad the end, are usual in old text.
func (c Charset) IsBinary(head []byte) bool {
	const rarestControl = 50 // Compressed data has about one control byte in ten.
	if c.IsUTF16() {
		converter := c.NewConverter()
		head, _, _ = transform.Bytes(converter, head) // A decoder replaces bad bytes, and never fails.
		if converter.Replaced > 1+int64(len(head)/1000) {
			return true
		}
	}
	sniffed := http.DetectContentType(head)
	if strings.HasPrefix(sniffed, "text/html") || strings.HasPrefix(sniffed, "text/xml") {
		return false
	}
	if sniffed == "application/pdf" || sniffed == "application/postscript" {
		return true
	}
	hasSignature := !strings.HasPrefix(sniffed, "text/") && sniffed != "application/octet-stream"
	if !hasSignature {
		head = bytes.TrimRight(head, "\x00")
	}
	controls := 0
	for _, b := range head {
		if b < ' ' && strings.IndexByte("\t\n\v\f\r\x0e\x0f\x1a\x1b", b) < 0 {
			controls++
		}
	}
	// A signature is not enough by itself, since a text may begin with "BM" or "ID3".
	return hasSignature && controls > 0 || controls*rarestControl > len(head)
}

// A Converter is a transformer to UTF-8. It writes U+FFFD for bytes that its charset does not define.
type Converter struct {
	transform.Transformer
	// Replaced counts the places where it has done so.
	Replaced int64

	ownMark []byte // U+FFFD in the source's charset, if that has the character
}

// NewConverter returns a converter from the charset.
func (c Charset) NewConverter() *Converter {
	converter := &Converter{Transformer: c.Encoding.NewDecoder()}
	if c.IsUTF8() || c.IsUTF16() {
		converter.ownMark, _ = c.Encoding.NewEncoder().Bytes([]byte(replacementMark)) // Both can encode it.
	}
	return converter
}

const replacementMark = string(utf8.RuneError)

// Transform implements transform.Transformer.
func (c *Converter) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	nDst, nSrc, err = c.Transformer.Transform(dst, src, atEOF)
	marks := bytes.Count(dst[:nDst], []byte(replacementMark))
	if marks > 0 && c.ownMark != nil {
		marks = max(0, marks-bytes.Count(src[:nSrc], c.ownMark))
	}
	c.Replaced += int64(marks)
	return nDst, nSrc, err
}
