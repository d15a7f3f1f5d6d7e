// Package extract finds the title and the readable text of a page or a document.
package extract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"revenant/index/charset"
)

// Limits on one document.
const (
	MaxText     = 1 << 20  // bytes of text kept
	MaxMarkup   = 8 << 20  // bytes read of HTML, XML or plain text
	maxDocument = 32 << 20 // bytes of a PDF or DOCX file, and of the XML inside the latter

	maxTitle = 300
)

// A Document is what a reader would see. Its strings are valid UTF-8 without control characters,
// except that line ends part the blocks of Body.
type Document struct {
	Title string
	Body  string
	Cut   bool // there was more than the limits allow
}

// ErrUnavailable marks a failure that is no fault of the document, so that a later try may succeed.
var ErrUnavailable = errors.New("the PDF reader could not be started")

// Text reads content of a kind that HasText, of which the caller may have read one byte more than
// the kind's Limit. With an error comes whatever text was found before it.
func Text(ctx context.Context, kind Kind, content []byte, contentType string) (Document, error) {
	cut := len(content) > kind.Limit()
	if cut && kind.IsDocument() {
		return Document{}, fmt.Errorf("it is larger than %d MB", maxDocument>>20)
	}
	var (
		title = writer{limit: maxTitle}
		body  = writer{limit: MaxText, text: make([]byte, 0, min(len(content), 32<<10))}
		err   error
	)
	switch kind {
	case HTML:
		readHTML(decode(content, contentType), strings.Contains(contentType, "xml"), &title, &body)
	case XML:
		readXML(decode(content, contentType), &title, &body)
	case Plain:
		readPlain(decode(content, contentType), &body)
	case DOCX:
		err = readDOCX(content, &title, &body)
	case PDF:
		err = readPDFApart(ctx, content, &title, &body)
	}
	return Document{Title: strings.ReplaceAll(string(title.text), "\n", " "), Body: string(body.text), Cut: cut || body.full}, err
}

func decode(content []byte, contentType string) []byte {
	cs := charset.Detect(content, contentType)
	if cs.Unknown || cs.Label == "utf-8" && utf8.Valid(content) {
		return content
	}
	text, _ := cs.Encoding.NewDecoder().Bytes(content) // decoders replace, never fail
	return text
}

// readPlain keeps the lines, but mends a Japanese word that was wrapped at the end of a full one.
func readPlain(text []byte, body *writer) {
	const fullLine = 75
	for line := range bytes.Lines(text) {
		body.write(line)
		if len(line) < fullLine || !body.endsUnspaced() {
			body.endBlock()
		}
	}
}
