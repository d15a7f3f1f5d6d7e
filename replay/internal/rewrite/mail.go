package rewrite

import (
	"io"
	"slices"
	"strings"

	"revenant/index/charset"
	"revenant/index/links"
	"revenant/replay/internal/address"
)

// MailBase is the base URL of a message's body, which has none of its own.
const MailBase = "http://mailbag/"

// mailPreamble opens links outside the reader's frame, and gives a body without styles a readable
// one. The message's own rules outrank it.
const mailPreamble = `<base target="_blank"><style>` +
	`:where(html){color:#25222d;font:15px/1.5 system-ui,sans-serif}:where(body){margin:1rem 1.25rem}` +
	`#mailbagPlainText{white-space:pre-wrap!important;overflow-wrap:anywhere}</style>`

// MailBody copies a message's body, so that all its URLs lead to what was captured with it.
func MailBody(w io.Writer, r io.Reader, m address.Message) error {
	walker := mailWalker(m, MailBase, charset.Charset{})
	walker.Tag = func(tag *links.Tag) {
		if disarm(tag); tag.First {
			tag.Insert(mailPreamble)
		}
	}
	return walker.HTML(w, r)
}

// Enclosed does the same for a page, an image or a style sheet that was captured with a message.
func Enclosed(w io.Writer, r io.Reader, m address.Message, url, mime string, cs charset.Charset) error {
	walker := mailWalker(m, url, cs)
	switch formatOf(mime) {
	case html:
		return walker.HTML(w, r)
	case css:
		return walker.CSS(w, r)
	case xhtml, svg:
		return walker.XML(w, r)
	}
	_, err := io.Copy(w, r)
	return err
}

func mailWalker(m address.Message, base string, cs charset.Charset) links.Walker {
	own := MailBase + m.Reader()[1:] + "/"
	return links.Walker{Base: base, Charset: cs, Tag: disarm, Visit: func(l links.Link) (string, bool) {
		switch {
		case strings.HasPrefix(l.URL, own): // it was a cid: URL
			return "/" + strings.TrimPrefix(l.URL, MailBase), true
		case l.Kind == links.Page || l.Kind == links.Refresh:
			return m.Link(l.URL), true
		}
		return m.Resource(l.URL), true
	}}
}

var linkSchemes = []string{"http", "https", "ftp", "mailto", "tel"}

// disarm keeps a link from choosing its window, and from carrying a script into a new one, which
// is not sandboxed.
func disarm(tag *links.Tag) {
	if tag.Name != "a" && tag.Name != "area" {
		return
	}
	tag.Rename("target", "data-target")
	for _, name := range []string{"href", "xlink:href"} {
		scheme, _, found := strings.Cut(strings.TrimSpace(tag.Attribute(name)), ":")
		if found && !strings.ContainsAny(scheme, "/?#") && !slices.Contains(linkSchemes, strings.ToLower(scheme)) {
			tag.Rename(name, "data-href")
		}
	}
}
