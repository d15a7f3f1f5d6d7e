package export

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"revenant/index/charset"
	"revenant/index/links"
	"revenant/index/urlkey"
	"revenant/internal/mediatype"
)

// A target is a URL that a document names.
type target struct {
	url      string
	embedded bool
}

// fileFor returns the file at the end of a link's redirects, or "" if the export has none. It
// brings in what is embedded, and what lies in the scope but was captured after the date.
func (w *siteWriter) fileFor(t target) (name string, err error) {
	if name, found := w.targets.Get(t); found {
		return name, nil
	}
	chain, err := w.follow(t.url, w.Date)
	if err != nil {
		return "", err
	}
	for _, c := range slices.Backward(chain) {
		if !c.hasContent() && (t.embedded || c.target() == "") {
			continue
		}
		name, _, err = w.tables.Get(fileTable + w.scope.placeOf(c.URL).key())
		if err == nil && name == "" && c.hasContent() && (t.embedded || w.scope.contains(c.Key)) {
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
	file string // escaped
	mime string

	preamble string // markup for what the HTTP header said, until it has been inserted
	applet   struct{ codebase, code, archive string }
	err      error
}

func (r *rewriter) copy(out io.Writer, d *document) error {
	walk := walks[r.mime]
	if walk == nil {
		_, err := io.Copy(out, d)
		return err
	}
	walker := links.Walker{Base: r.url, Charset: d.charset(), Visit: r.visit, Tag: r.tag}
	unlabelled := r.needsLabel(d.head, walker.Charset)
	switch {
	case r.mime == cssType && unlabelled && walker.Charset.Declared:
		if _, err := fmt.Fprintf(out, "@charset %q;\n", walker.Charset.Label); err != nil {
			return err
		}
	case mediatype.IsPage(r.mime) && unlabelled:
		r.preamble = `<meta charset="` + walker.Charset.Label + `"/>`
	}
	if refresh := d.response.Get("Refresh"); refresh != "" && mediatype.IsPage(r.mime) {
		r.preamble += `<meta http-equiv="refresh" content="` + html.EscapeString(walker.Refresh(refresh)) + `"/>`
	}
	err := walk(walker, out, d)
	return cmp.Or(r.err, err)
}

// needsLabel reports whether a document could be misread without its HTTP header. One that is all
// ASCII cannot, but its scripts and style sheets take its charset.
func (r *rewriter) needsLabel(head []byte, cs charset.Charset) bool {
	if own := charset.Detect(head, r.mime); cs.Unknown || strings.HasPrefix(cs.Label, "utf-16") || own.Declared && own.Label == cs.Label {
		return false
	}
	if len(head) == charset.Window || slices.ContainsFunc(head, func(c byte) bool { return c >= utf8.RuneSelf || c == '\x1b' }) {
		return true
	}
	lower := bytes.ToLower(head)
	return bytes.Contains(lower, []byte("<script")) || bytes.Contains(lower, []byte("<link"))
}

// inert goes before the name of an attribute that must have no effect.
const inert = "data-revenant-"

func (r *rewriter) tag(t *links.Tag) {
	if t.First {
		t.Insert(r.preamble)
		r.preamble = ""
	}
	r.applet.codebase, r.applet.code, r.applet.archive = "", "", ""
	switch t.Name {
	case "meta":
		if strings.Contains(strings.ToLower(t.Attribute("http-equiv")), "content-security-policy") {
			t.Rename("http-equiv", inert+"http-equiv")
		}
	case "script", "link", "img", "audio", "video":
		// A file cannot pass a CORS check, nor a rewritten one its digest.
		t.Rename("integrity", inert+"integrity")
		t.Rename("crossorigin", inert+"crossorigin")
	case "applet", "object", "embed":
		r.applet.codebase, r.applet.code, r.applet.archive = t.Attribute("codebase"), t.Attribute("code"), t.Attribute("archive")
	}
}

func (r *rewriter) visit(link links.Link) (string, bool) {
	replacement := r.replacement(link)
	// An import must show that it is relative, or it names a package.
	showsPath := strings.HasPrefix(link.Raw, "./") || strings.HasPrefix(link.Raw, "../") || link.Raw[0] == '/' || strings.Contains(link.Raw, "://")
	if link.Kind == links.Script && showsPath && !strings.HasPrefix(replacement, ".") {
		replacement = "./" + replacement
	}
	return replacement, replacement != link.Raw
}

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
		return r.vacancy(url)
	}
	name, err := r.site.fileFor(target{url, link.Kind.Embedded()})
	r.err = cmp.Or(r.err, err)
	switch {
	case link.Kind == links.Object && (link.Raw == r.applet.code || strings.Contains(r.applet.archive, link.Raw)):
		return link.Raw // It is named from the codebase.
	case name != "":
		return relative(r.file, asLink(name)) + fragment
	case isOwn || link.Kind.Embedded():
		r.site.report.DeadLinks++
		return r.vacancy(url) + fragment
	case strings.Contains(link.Raw, "://") && !strings.HasPrefix(link.Raw, "/") && !strings.HasPrefix(link.Raw, "."):
		return link.Raw
	}
	return link.URL
}

// vacancy returns a link to where a URL would lie. Whoever holds its host now gets no request.
func (r *rewriter) vacancy(url string) string {
	p := r.site.scope.placeOf(url)
	link := relative(r.file, strings.ReplaceAll(strings.Join(append(p.folders, p.leaf), "/"), ":", "%3A"))
	if link = cmp.Or(link, "./"); p.query != "" {
		link += "?" + p.query
	}
	return link
}

// signpost writes the page that stands for a redirect. It moves on by itself only within the export.
func (r *rewriter) signpost(out io.Writer, url string) error {
	page, fragment, hasFragment := strings.Cut(url, "#")
	name, err := r.site.fileFor(target{url: page})
	if err != nil {
		return err
	}
	shown := html.EscapeString(asciiURL(url))
	head, link := "", shown
	switch scheme := parseAddress(url).scheme; {
	case name != "" && asLink(name) != r.file:
		href := relative(r.file, asLink(name))
		if hasFragment {
			href += "#" + html.EscapeString(asciiURL(fragment))
		}
		head, link = `<meta http-equiv="refresh" content="0; url=`+href+`">`, `<a href="`+href+`">`+shown+`</a>`
	case scheme == "http" || scheme == "https":
		link = `<a href="` + shown + `">` + shown + `</a>`
	}
	_, err = fmt.Fprintf(out, "<!DOCTYPE html>\n<title>Moved</title>%s\n<p>This page had moved to %s.\n", head, link)
	return err
}
