// Package links walks the URLs in HTML, XML, CSS and scripts, and replaces those that its caller
// wants replaced. All other bytes pass as they are, in the document's own charset.
//
// A walk streams. It holds at most 1 MiB of the document, and passes over a single attribute or
// URL that is longer. Only a script is held whole, up to 16 MiB.
package links

import (
	"io"
	"strings"

	"revenant/index/urlkey"
	"revenant/internal/ascii"
	"revenant/internal/charset"
)

// A Kind is what a document does with a URL.
type Kind uint8

// The kinds of link. A browser loads those from Frame to Object as part of the page.
const (
	Page    Kind = iota // a link that a person follows
	Refresh             // where a meta refresh leads
	Form                // where a form is sent
	Base                // the base element
	Hint                // a URL that need not exist, such as metadata or a host to connect to
	Frame
	Image
	Style
	Script
	Font
	Media
	Object // for a plug-in or an applet
)

var kindNames = [...]string{
	"page", "refresh", "form", "base", "hint", "frame", "image", "style", "script", "font", "media", "object",
}

func (k Kind) String() string { return kindNames[k] }

// Embedded reports whether the URL is loaded as part of the page, rather than being a place that
// the page leads to.
func (k Kind) Embedded() bool { return k >= Frame }

// A Link is one http, https or ftp URL in a document.
type Link struct {
	URL  string // absolute and escaped as a browser would request it, with its fragment
	Raw  string // as written, but in UTF-8 and without the document's own escapes
	Kind Kind
}

// A Walker finds and replaces the links in documents. Its methods copy src to dst, and return the
// first error of either. They flush dst before each read of src. To collect links only, pass
// io.Discard as dst.
type Walker struct {
	// Base is the document's own URL.
	Base string
	// Charset is the document's charset. The zero value stands for UTF-8.
	Charset charset.Charset
	// Visit, if set, is called for each link in order. The walker escapes the replacement for the
	// place where it goes. Empty references and bare fragments are not links.
	Visit func(Link) (replacement string, changed bool)
	// Ignores, if set, is first asked about each link as it is written. One that it accepts is left as it is
	// and is not visited, which saves resolving it.
	Ignores func(raw string) bool
	// Tag, if set, is called for each start tag before its links are visited.
	Tag func(*Tag)
	// Hooks, if set, is asked for each script whether its uses of location, postMessage, import and
	// eval should go through the methods of the global object __revenant.
	Hooks func() bool
	// KeepsWritten puts a copy of the written value beside an attribute such as href whose link is
	// replaced, and makes the attribute selectors of style sheets test that copy.
	KeepsWritten bool
}

// HTML walks a page, with its style sheets, scripts, import maps and srcdoc frames.
func (w Walker) HTML(dst io.Writer, src io.Reader) error { return w.run(dst, src, (*walk).html) }

// XML walks XHTML or SVG.
func (w Walker) XML(dst io.Writer, src io.Reader) error { return w.run(dst, src, (*walk).xml) }

// CSS walks a style sheet.
func (w Walker) CSS(dst io.Writer, src io.Reader) error { return w.run(dst, src, (*walk).css) }

// Script walks JavaScript, whose links are the modules that it imports.
func (w Walker) Script(dst io.Writer, src io.Reader) error { return w.run(dst, src, (*walk).script) }

// Refresh walks the value of a Refresh header, and returns it.
func (w Walker) Refresh(value string) string { return (&walk{Walker: w}).refresh(value) }

func (w Walker) run(dst io.Writer, src io.Reader, scan func(*walk)) error {
	in := openStream(dst, src, w.Charset)
	scan(&walk{Walker: w, in: in})
	return in.close()
}

// A walk is one pass over a document, or over a text nested in one. Its Base changes when it meets
// a base element.
type walk struct {
	Walker
	in    *stream
	depth int // how many texts enclose this one
}

// maxDepth limits how deeply texts, such as srcdoc frames, may be nested.
const maxDepth = 4

// walkNested walks a decoded text, such as an attribute's value, and returns what it becomes.
func (w *walk) walkNested(text string, scan func(*walk)) string {
	if w.depth == maxDepth {
		return text
	}
	var out strings.Builder
	in := openStream(&out, strings.NewReader(text), charset.Charset{})
	scan(&walk{Walker: w.Walker, in: in, depth: w.depth + 1})
	_ = in.close() // reading and writing strings cannot fail
	return out.String()
}

// link visits a reference and returns what it becomes, keeping the space around it.
func (w *walk) link(text string, kind Kind) string {
	ref := strings.Trim(text, spaces)
	if w.Visit == nil || ref == "" || ref[0] == '#' || ascii.HasPrefixFold(ref, "data:") {
		return text
	}
	if w.Ignores != nil && w.Ignores(ref) {
		return text
	}
	url := urlkey.Resolve(w.Base, ref)
	if !strings.HasPrefix(url, "http://") && !strings.HasPrefix(url, "https://") && !strings.HasPrefix(url, "ftp://") {
		return text
	}
	replacement, changed := w.Visit(Link{URL: asRequested(url, w.Charset), Raw: ref, Kind: kind})
	if !changed {
		return text
	}
	before, after, _ := strings.Cut(text, ref)
	return before + replacement + after
}
