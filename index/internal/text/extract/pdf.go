package extract

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/ledongthuc/pdf"
)

// readPDF prints a title line and then the text, page by page. It runs in a process of its own.
func readPDF(content []byte, out io.Writer) error {
	content = normalizePDF(content)
	file, err := pdf.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return err
	}
	title := writer{limit: maxTitle}
	// The text is worth having even if the title cannot be read.
	_ = catchPanic(func() { title.write([]byte(file.Trailer().Key("Info").Key("Title").Text())) })
	if _, err := fmt.Fprintf(out, "%s\n", title.text); err != nil {
		return err
	}
	// The limit is a little higher than the caller's, so that it sees that the text was cut.
	r := pdfReader{out: out, text: writer{limit: MaxText + 1024}, fonts: map[string]*pdfFont{}}
	r.fail(catchPanic(func() { r.readTree(file.Trailer().Key("Root").Key("Pages"), pdf.Value{}, 0) }))
	if r.pages == 0 {
		r.fail(errors.New("it has no pages"))
	}
	return r.err
}

// normalizePDF removes what viewers accept and the parser refuses: bytes before the header or after the
// end, and a version number that the parser does not know. It changes content in place.
func normalizePDF(content []byte) []byte {
	if start := bytes.Index(content[:min(len(content), SniffLength)], []byte("%PDF-")); start >= 0 && start+9 < len(content) {
		content = content[start:]
		copy(content, "%PDF-1.7\n")
	}
	if end := bytes.LastIndex(content, []byte("%%EOF")); end >= 0 {
		content = content[:end+len("%%EOF")]
	}
	return content
}

// catchPanic turns the panics by which the parser reports damage into an error.
func catchPanic(read func()) (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("%v", reason)
		}
	}()
	read()
	return nil
}

// A pdfReader extracts the text of a PDF, and prints it to out after each page.
type pdfReader struct {
	out     io.Writer
	text    writer
	printed int // how many bytes of text have gone to out
	pages   int
	fonts   map[string]*pdfFont
	err     error // the first error; reading goes on after it
}

const maxPDFDepth = 16

func (r *pdfReader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// readTree reads the pages under a node of the page tree. A node without resources inherits its parent's.
func (r *pdfReader) readTree(node, resources pdf.Value, depth int) {
	if depth > maxPDFDepth {
		panic("its pages are nested too deeply")
	}
	if own := node.Key("Resources"); !own.IsNull() {
		resources = own
	}
	kids := node.Key("Kids")
	for i := 0; i < kids.Len() && !r.text.full; i++ {
		r.readTree(kids.Index(i), resources, depth+1)
	}
	if node.Key("Type").Name() != "Page" {
		return
	}
	r.pages++
	if err := catchPanic(func() { r.readContent(node.Key("Contents"), resources, 0) }); err != nil {
		r.fail(fmt.Errorf("page %d: %w", r.pages, err))
	}
	r.text.endBlock()
	_, err := r.out.Write(r.text.text[r.printed:])
	r.fail(err)
	r.printed = len(r.text.text)
}
