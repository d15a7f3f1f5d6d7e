package rewrite

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"revenant/index/charset"
	"revenant/index/links"
	"revenant/internal/mediatype"
	"revenant/replay/internal/address"
	"revenant/replay/internal/rewrite/shim"
)

type format int

const (
	opaque format = iota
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
	return f != opaque && (f != script || !p.Static)
}

// Body copies a payload without content coding from r to w, rewritten. The result is in the
// same charset, with any byte order mark kept. It writes what it has before each read.
func Body(w io.Writer, r io.Reader, mime string, cs charset.Charset, p Page) error {
	if !Applies(mime, p) {
		_, err := io.Copy(w, r)
		return err
	}
	d := &document{Page: p, format: formatOf(mime)}
	walker := links.Walker{Base: p.URL, Charset: cs, Tag: d.tag}
	if p.Visit.Way != address.Proxy {
		walker.Visit = d.visit
		if !p.Static {
			walker.Code = d.code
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

func (p *Page) takesShim() bool {
	return !p.Static && p.Destination != "empty" && p.Destination != "script" && p.Destination != "style"
}

// A document is one payload being rewritten.
type document struct {
	Page
	format  format
	hasShim bool
}

// inert goes before the name of an attribute that must have no effect.
const inert = "data-revenant-"

func (d *document) tag(t *links.Tag) {
	// SVG is mostly an image, which runs no scripts, and its first tag is its root.
	if d.takesShim() && (d.format == svg && t.Name == "script" && !d.hasShim || d.format != svg && t.First) {
		t.Insert(d.shimTag())
		d.hasShim = true
	}
	switch t.Name {
	case "meta":
		if strings.Contains(strings.ToLower(t.Attribute("http-equiv")), "content-security-policy") {
			t.Rename("http-equiv", inert+"http-equiv")
		}
	case "script", "link", "img", "audio", "video":
		if d.Visit.Way != address.Proxy {
			t.Rename("integrity", inert+"integrity")
		}
		// A sandboxed page is granted CORS for scripts and fonts alone.
		if d.Visit.Way == address.Path && t.Name != "script" && t.Attribute("as") != "font" {
			t.Rename("crossorigin", inert+"crossorigin")
		}
	case "iframe":
		t.Rename("csp", inert+"csp")
	}
	// No CSP stops what these rules fetch. Without its type the element would be run as a script.
	if t.Name == "script" && d.Visit.Way != address.Proxy && strings.EqualFold(strings.TrimSpace(t.Attribute("type")), "speculationrules") {
		t.Rename("type", `type="text/plain" `+inert+"type")
	}
}

// code hands the shim what it cannot intercept: a browser lets no script replace a location.
func (d *document) code(c links.Code) (string, bool) {
	switch {
	case d.format == svg && !d.hasShim:
		return "", false
	case c.Name == "import" && c.Object == "":
		return "__revenant.importer((u,o)=>import(u,o))", true
	case c.Object == "":
		return "__revenant.at(location,v=>location=v).href", true
	}
	switch c.Name {
	case "location", "href":
		if !c.Assigned {
			return "", false
		}
	case "assign", "replace":
		if !c.Called {
			return "", false
		}
	case "protocol", "host", "hostname", "port", "pathname":
		// On a site origin these agree with the page's links, and so are left for it to read.
		if !c.Assigned && d.Visit.Way != address.Path {
			return "", false
		}
	default:
		return "", false
	}
	return "__revenant.at(" + c.Object + ")." + c.Name, true
}

// settings is what the shim is told. See shim/page/settings.js.
type settings struct {
	Way        string      `json:"way"`
	URL        string      `json:"url"`
	Time       int64       `json:"time"`
	Date       string      `json:"date,omitempty"`
	Collection string      `json:"collection,omitempty"`
	Neighbours *Neighbours `json:"neighbours,omitempty"`
}

var wayNames = map[address.Way]string{address.Proxy: "proxy", address.Path: "path", address.Origin: "origin"}

func (d *document) shimTag() string {
	s := settings{Way: wayNames[d.Visit.Way], URL: d.URL, Time: d.Time.UnixMilli(), Date: d.Visit.Date, Collection: d.Visit.Collection}
	source := shim.Page.Path
	if d.Banner && d.format != svg {
		source = shim.Banner.Path
		if d.Neighbours != nil && !d.hasShim && (d.Destination == "" || d.Destination == "document") {
			s.Neighbours = new(d.Neighbours())
		}
	}
	attribute := "src"
	if d.format == svg {
		attribute = `xmlns="http://www.w3.org/2000/svg" href`
	}
	text, _ := json.Marshal(s) // strings and numbers only; it escapes <, > and &
	return "<script " + attribute + `="` + source + `" data-revenant='` + asciiAttribute(string(text)) + "'></script>"
}

// asciiAttribute makes JSON fit between single quotes in any charset.
func asciiAttribute(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	for _, r := range text {
		if r == '\'' || r >= utf8.RuneSelf {
			fmt.Fprintf(&b, "&#%d;", r)
		} else {
			b.WriteByte(byte(r))
		}
	}
	return b.String()
}
