package export

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"revenant/index/urlkey"
	"revenant/internal/ascii"
	"revenant/internal/charset"
	"revenant/internal/links"
	"revenant/internal/mediatype"
)

// A target is a URL that a document links to or embeds.
type target struct {
	url      string
	embedded bool
}

// fileFor returns the file at the end of a link's redirects, or "" if the export has none. It
// queues a new file for anything embedded, for a page in the scope that was first captured
// after the date, and for what an alias puts in the place of one.
func (w *siteWriter) fileFor(t target) (name string, err error) {
	if name, found := w.targets.Get(t); found {
		return name, nil
	}
	chain, err := w.follow(t.url, w.Date)
	if err != nil {
		return "", err
	}
	for _, c := range slices.Backward(chain) {
		// A link can lead to the page that stands for a redirect, but an embedded file cannot.
		isLinkedRedirect := !t.embedded && c.target() != ""
		if !c.hasContent() && !isLinkedRedirect {
			continue
		}
		name, _, err = w.tables.Get(fileTable + w.scope.placeOf(c.URL).key())
		// An alias can answer a URL of the site with a file from elsewhere.
		answersOwnURL := c == chain[0] && w.scope.contains(urlkey.Key(t.url))
		belongs := c.hasContent() && (t.embedded || w.scope.contains(c.Key) || answersOwnURL)
		if err == nil && name == "" && belongs {
			name, err = w.enqueue(w.newFile(c))
		}
		if name != "" || err != nil {
			break
		}
	}
	w.targets.Add(t, name)
	return name, fatal(err)
}

// A rewriter makes the links of one document lead to files.
type rewriter struct {
	site *siteWriter
	url  string
	file string // the name of the document's own file, escaped
	mime string

	charset  charset.Charset // in which the document is read
	converts bool            // it is written in UTF-8

	tagCharset string           // the charset attribute of the current tag
	preamble   string           // <meta> elements that replace the HTTP header; empty once they are inserted
	applet     appletAttributes // of the current tag
	err        error            // the first from fileFor
}

// appletAttributes are the attributes with which an applet, object or embed element names Java code.
type appletAttributes struct{ codebase, code, archive string }

// copy writes a document with its links rewritten, or unchanged if its type has no links. A page also gets the
// value of its Refresh header.
func (r *rewriter) copy(out io.Writer, source io.Reader, refresh string) error {
	walk := walks[r.mime]
	if walk == nil {
		_, err := io.Copy(out, source)
		return err
	}
	walker := links.Walker{Base: r.url, Charset: r.charset, Visit: r.visit, Tag: r.tag}
	if refresh != "" && mediatype.IsPage(r.mime) {
		r.preamble += `<meta http-equiv="refresh" content="` + html.EscapeString(walker.Refresh(refresh)) + `"/>`
	}
	err := walk(walker, out, source)
	return cmp.Or(r.err, err)
}

// inert goes before the name of an attribute that must have no effect.
const inert = "data-revenant-"

func (r *rewriter) tag(t *links.Tag) {
	if t.First {
		t.Insert(r.preamble)
		r.preamble = ""
	}
	r.applet = appletAttributes{}
	r.tagCharset = ""
	if r.converts {
		r.correctTag(t)
	}
	switch t.Name {
	case "meta":
		if strings.Contains(strings.ToLower(t.Attribute("http-equiv")), "content-security-policy") {
			t.Rename("http-equiv", inert+"http-equiv")
		}
	case "script", "link", "img", "audio", "video":
		// A local file cannot pass a CORS check, and a rewritten file no longer matches its digest.
		t.Rename("integrity", inert+"integrity")
		t.Rename("crossorigin", inert+"crossorigin")
	case "applet", "object", "embed":
		r.applet = appletAttributes{codebase: t.Attribute("codebase"), code: t.Attribute("code"), archive: t.Attribute("archive")}
	}
}

func (r *rewriter) visit(link links.Link) (string, bool) {
	replacement := r.replacement(link)
	// A JavaScript import must start with "./" or "../", or else it is taken for the name of a package.
	showsPath := strings.HasPrefix(link.Raw, "./") || strings.HasPrefix(link.Raw, "../") ||
		link.Raw[0] == '/' || strings.Contains(link.Raw, "://")
	if link.Kind == links.Script && showsPath && !strings.HasPrefix(replacement, ".") {
		replacement = "./" + replacement
	}
	return replacement, replacement != link.Raw
}

// replacement returns the text that a link has in the exported document.
func (r *rewriter) replacement(link links.Link) string {
	if link.Kind == links.Base {
		return relative(r.file, r.file)
	}
	url, fragment, hasFragment := strings.Cut(link.URL, "#")
	if hasFragment {
		fragment = "#" + fragment
	}
	isOwn := r.site.scope.contains(urlkey.Key(url))
	if link.Kind == links.Hint && link.Raw == r.applet.codebase && isOwn {
		return r.linkToMissing(url)
	}
	name, err := r.site.fileFor(target{url, link.Kind.Embedded()})
	if r.converts && name != "" && (link.Kind == links.Style || link.Kind == links.Script) {
		err = cmp.Or(err, r.site.addLoader(name, r.charsetOfLoaded()))
	}
	r.err = cmp.Or(r.err, err)
	switch {
	case link.Kind == links.Object && (link.Raw == r.applet.code || strings.Contains(r.applet.archive, link.Raw)):
		return link.Raw // It is relative to the codebase, which has been rewritten.
	case name != "":
		return relative(r.file, asLink(name)) + fragment
	case isOwn || link.Kind.Embedded():
		r.site.report.DeadLinks++
		return r.linkToMissing(url) + fragment
	case r.converts && !ascii.Valid(link.Raw):
		return link.URL // Its query is escaped in the old charset, which a browser would no longer use.
	case strings.Contains(link.Raw, "://") && !strings.HasPrefix(link.Raw, "/") && !strings.HasPrefix(link.Raw, "."):
		return link.Raw
	}
	return link.URL
}

// linkToMissing returns a relative link to where a URL's file would lie. An absolute link would send
// requests to whoever owns the host today.
func (r *rewriter) linkToMissing(url string) string {
	p := r.site.scope.placeOf(url)
	link := relative(r.file, strings.ReplaceAll(strings.Join(append(p.folders, p.leaf), "/"), ":", "%3A"))
	link = cmp.Or(link, "./")
	if p.query != "" {
		link += "?" + p.query
	}
	return link
}

// writeRedirectPage writes the page that stands for a redirect. The page forwards the browser
// only if the target is in the export.
func (r *rewriter) writeRedirectPage(out io.Writer, url string) error {
	page, fragment, hasFragment := strings.Cut(url, "#")
	name, err := r.site.fileFor(target{url: page})
	if err != nil {
		return err
	}
	shown := html.EscapeString(asciiURL(url))
	var head string
	link := shown
	switch scheme := urlkey.Split(url).Scheme; {
	case name != "" && asLink(name) != r.file:
		href := relative(r.file, asLink(name))
		if hasFragment {
			href += "#" + html.EscapeString(asciiURL(fragment))
		}
		head = `<meta http-equiv="refresh" content="0; url=` + href + `">`
		link = `<a href="` + href + `">` + shown + `</a>`
	case scheme == "http" || scheme == "https":
		link = `<a href="` + shown + `">` + shown + `</a>`
	}
	_, err = fmt.Fprintf(out, "<!DOCTYPE html>\n<title>Moved</title>%s\n<p>This page had moved to %s.\n", head, link)
	return err
}
