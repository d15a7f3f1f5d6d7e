package rewrite

import (
	"io"
	"strings"

	"revenant/internal/charset"
	"revenant/internal/links"
	"revenant/internal/mediatype"
	"revenant/replay/internal/address"
)

// A format is a kind of document, as far as rewriting is concerned.
type format int

const (
	opaque format = iota // is never rewritten
	html
	xhtml
	svg
	css
	script
)

func formatOf(mime string) format {
	switch mediatype.Of(mime) {
	case "text/html":
		return html
	case "application/xhtml+xml":
		return xhtml
	case "image/svg+xml":
		return svg
	case "text/css":
		return css
	case "text/javascript", "application/javascript", "application/x-javascript", "text/x-javascript",
		"text/ecmascript", "application/ecmascript", "text/jscript":
		return script
	}
	return opaque
}

// Applies reports whether Body may change a payload of this media type.
func Applies(mime string, p Page) bool {
	f := formatOf(mime)
	if p.Visit.Way == address.Proxy {
		return p.Banner && p.takesShim() && (f == html || f == xhtml)
	}
	if f == script {
		return !p.Static
	}
	return f != opaque
}

// Body reads a payload that has no content coding from r, and writes it to w rewritten. The result
// is in the same charset, and keeps any byte order mark. Body streams: it writes what it has before
// each further read.
func Body(w io.Writer, r io.Reader, mime string, cs charset.Charset, p Page) error {
	if !Applies(mime, p) {
		_, err := io.Copy(w, r)
		return err
	}
	d := &document{Page: p, format: formatOf(mime)}
	walker := links.Walker{Base: p.URL, Charset: cs, Tag: d.rewriteTag}
	if p.Visit.Way != address.Proxy {
		walker.Visit = d.rewriteLink
		walker.Ignores = d.staysInArchive
		walker.KeepsWritten = true
		if !p.Static {
			walker.Hooks = d.takesHooks
		}
	}
	switch d.format {
	case html:
		return walker.HTML(w, r)
	case css:
		return walker.CSS(w, r)
	case script:
		return walker.Script(w, r)
	}
	return walker.XML(w, r)
}

// takesShim reports whether the shim may be added: the page may run scripts, and is not being
// loaded as data, a script or a style sheet.
func (p *Page) takesShim() bool {
	return !p.Static && p.Destination != "empty" && p.Destination != "script" && p.Destination != "style"
}

// A document is one payload being rewritten.
type document struct {
	Page
	format  format
	hasShim bool
}

// inertPrefix goes before the name of an attribute that must have no effect.
const inertPrefix = "data-revenant-"

// rewriteTag adds the shim, and disables the attributes that would break replay.
func (d *document) rewriteTag(t *links.Tag) {
	if d.shimGoesBefore(t) && d.takesShim() {
		t.Insert(d.shimTag())
		d.hasShim = true
	}
	switch t.Name {
	case "meta":
		if strings.Contains(strings.ToLower(t.Attribute("http-equiv")), "content-security-policy") {
			t.Rename("http-equiv", inertPrefix+"http-equiv")
		}
	case "script", "link", "img", "audio", "video":
		if d.Visit.Way != address.Proxy {
			t.Rename("integrity", inertPrefix+"integrity")
		}
		// A sandboxed page that has no key is granted CORS for scripts and fonts alone.
		lacksKey := d.Visit.Way == address.Path && d.Home == "" && d.Visit.Key == ""
		if lacksKey && t.Name != "script" && t.Attribute("as") != "font" {
			t.Rename("crossorigin", inertPrefix+"crossorigin")
		}
	case "iframe":
		t.Rename("csp", inertPrefix+"csp")
	}
	// Speculation rules prefetch live pages, and no CSP stops them. The element gets another type,
	// since without one it would be run as a script.
	if d.Visit.Way != address.Proxy && isSpeculationRules(t) {
		t.Rename("type", `type="text/plain" `+inertPrefix+"type")
	}
}

// shimGoesBefore reports whether t is the place for the shim. In HTML that is the first tag. In SVG
// nothing can come before the root, and most files run no scripts, so it is the first script.
func (d *document) shimGoesBefore(t *links.Tag) bool {
	if d.format == svg {
		return t.Name == "script" && !d.hasShim
	}
	return t.First
}

func isSpeculationRules(t *links.Tag) bool {
	return t.Name == "script" && strings.EqualFold(strings.TrimSpace(t.Attribute("type")), "speculationrules")
}

// takesHooks reports whether a script's uses of location and the like can go through the shim,
// which cannot intercept those by itself.
func (d *document) takesHooks() bool { return d.format != svg || d.hasShim }
