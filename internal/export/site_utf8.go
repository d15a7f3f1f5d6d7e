package export

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/transform"

	"revenant/internal/charset"
	"revenant/internal/links"
)

const (
	byteOrderMark = "\ufeff"
	// prescanSize is how far into a page every browser looks for a meta element.
	prescanSize = 1024
)

// leadingDeclaration matches an XML declaration or an @charset rule as far as its label, which is the group.
var leadingDeclaration = regexp.MustCompile(`(?i)^\x{feff}?\s*(?:<\?xml\s[ -=?-~\s]*?encoding\s*=|@charset)\s*["']([\w.:-]*)`)

// copyAsUTF8 writes a text in UTF-8, declared so that it reads right with or without a label from its host. Links
// are read in the old charset, which decides what they ask for, and the result is converted.
func (r *rewriter) copyAsUTF8(out io.Writer, d *document, kind syntax, read reading) error {
	r.converts = true
	r.charset = read.charset
	converter := read.charset.NewConverter()
	source := d.Reader
	converted := transform.NewWriter(out, converter)
	if read.charset.IsUTF16() {
		// Its declarations cannot be matched until it is converted, and its links mean the same in UTF-8.
		source = bufio.NewReaderSize(transform.NewReader(d, converter), charset.Window)
		converted = transform.NewWriter(out, transform.Nop)
		r.charset = charset.UTF8()
	}
	head, err := source.Peek(charset.Window)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	opening, replaced := r.opening(head, kind, read)
	_, _ = source.Discard(replaced) // These bytes are in the buffer.
	if _, err := io.WriteString(out, opening); err != nil {
		return err
	}
	if err := errors.Join(r.copy(converted, source, d.response.Get("Refresh")), converted.Close()); err != nil {
		return err
	}
	r.site.countConversion(r.url, read, converter.Replaced)
	return nil
}

// opening returns what is written in place of the first bytes of a text, and how many those are. For a page it
// may set the preamble instead.
func (r *rewriter) opening(head []byte, kind syntax, read reading) (opening string, replaced int) {
	if match := leadingDeclaration.FindSubmatchIndex(head[:min(len(head), prescanSize)]); match != nil && kind != plainSyntax {
		label := string(head[match[2]:match[3]])
		if !strings.EqualFold(label, "utf-8") {
			label = "UTF-8"
		}
		opening = string(head[:match[2]]) + label
		replaced = match[3]
	}
	if bytes.HasPrefix(head, []byte(byteOrderMark)) {
		return opening, replaced
	}
	switch {
	case kind == htmlSyntax:
		return r.labelPage(head, read) + opening, replaced
	case read.isASCII || bytes.HasPrefix(head, []byte("#!")):
	case kind == cssSyntax && !strings.HasPrefix(opening, `@charset "`):
		opening = "@charset \"UTF-8\";\n" + opening
	case kind == plainSyntax:
		opening = byteOrderMark // Plain text has no other way to declare its charset.
	case kind == scriptSyntax && !read.charset.IsUTF8():
		opening = byteOrderMark + opening // The mark outranks a charset attribute that another script writes.
	}
	return opening, replaced
}

// labelPage sees to it that a page declares UTF-8 where a browser looks for that. It returns a byte order mark
// if the page's start has no place for a meta element.
func (r *rewriter) labelPage(head []byte, read reading) string {
	if read.isASCII && !mayLoadText(head) {
		return ""
	}
	var hasPlace, hasDeclaration bool
	prescan := links.Walker{Charset: r.charset, Tag: func(t *links.Tag) {
		hasPlace = hasPlace || t.First
		hasDeclaration = hasDeclaration || isDeclaration(t)
	}}
	// A text can grow threefold in UTF-8, so less is searched where there is text to convert.
	start := head[:min(len(head), prescanSize)]
	if at := charset.IndexBeyondASCII(start); at >= 0 && !r.charset.IsUTF8() {
		start = start[:min(len(start), at+(prescanSize-at)/3)]
	}
	start = start[:bytes.LastIndexByte(start, '>')+1]
	_ = prescan.HTML(io.Discard, bytes.NewReader(start)) // Neither side can fail.
	switch {
	case hasDeclaration:
	case hasPlace:
		r.preamble = `<meta charset="utf-8"/>`
	default:
		return byteOrderMark
	}
	return ""
}

// isDeclaration reports whether a browser takes a tag for the declaration of its page's charset.
func isDeclaration(t *links.Tag) bool {
	if t.Name != "meta" {
		return false
	}
	isContentType := strings.EqualFold(t.Attribute("http-equiv"), "content-type")
	return t.Attribute("charset") != "" || isContentType && namedCharset.MatchString(t.Attribute("content"))
}

// namedCharset matches the parameter of a Content-Type.
var namedCharset = regexp.MustCompile(`(?i)charset\s*=\s*["']?[\w.:-]*["']?`)

// correctTag makes the charsets that a tag names true of the converted files.
func (r *rewriter) correctTag(t *links.Tag) {
	switch t.Name {
	case "meta", "script", "link":
		content := t.Attribute("content")
		isContentType := strings.Contains(strings.ToLower(t.Attribute("http-equiv")+t.Attribute("name")), "content-type")
		if named := namedCharset.FindString(content); isContentType && named != "" && !strings.EqualFold(named, "charset=utf-8") {
			t.Set("content", namedCharset.ReplaceAllString(content, "charset=utf-8"))
		}
		label := t.Attribute("charset")
		r.tagCharset = label
		if label != "" && !strings.EqualFold(label, "utf-8") {
			t.Set("charset", "utf-8")
		}
	case "form":
		// A form is sent in its page's charset, and another site's program still expects the old one.
		isLegacy := !r.charset.Unknown && !r.charset.IsUTF8()
		if isLegacy && strings.Contains(t.Attribute("action"), "//") && t.Attribute("accept-charset") == "" {
			t.Set("accept-charset", r.charset.Label)
		}
	}
}

// charsetOfLoaded returns the charset in which a browser read an undeclared file that the current tag loads.
func (r *rewriter) charsetOfLoaded() charset.Charset {
	if r.tagCharset != "" {
		if named := charset.Detect(nil, "text/plain; charset="+r.tagCharset); named.Declared {
			return named
		}
	}
	return r.charset
}

// countConversion adds a text that has been written to the report.
func (w *siteWriter) countConversion(url string, read reading, undecodable int64) {
	if !read.isASCII && !read.charset.IsUTF8() {
		w.report.Converted++
		if !read.charset.Declared {
			w.report.Detected++
		}
	}
	if undecodable > 0 {
		w.report.Undecodable += undecodable
		w.reportNote(url, "bytes that are not %s became U+FFFD (%d in all)", read.charset.Label, undecodable)
	}
}
