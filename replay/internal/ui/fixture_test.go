package ui

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"revenant/index"
	"revenant/internal/period"
	"revenant/internal/testkit"
	"revenant/replay/internal/address"
)

type record = testkit.Record

// A fixture is a UI over an archive of one WARC.
type fixture struct {
	*UI
	whole *index.Archive
	tb    testing.TB
	warc  string
}

func newFixture(tb testing.TB, o Options, records ...record) *fixture {
	tb.Helper()
	dir := tb.TempDir()
	a, err := index.Create(filepath.Join(dir, "archive"))
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = a.Close() })
	f := &fixture{tb: tb, whole: a}
	if f.UI, err = New(a.Owner(), o); err != nil {
		tb.Fatal(err)
	}
	if len(records) > 0 {
		f.warc = f.add("", records...)
	}
	return f
}

func (f *fixture) add(collection string, records ...record) string {
	f.tb.Helper()
	path := testkit.WriteWARC(f.tb, filepath.Join(f.tb.TempDir(), "secret-folder", "crawl.warc"), records...)
	if _, err := f.whole.Add(f.tb.Context(), []string{path}, index.AddOptions{Collection: collection, NoText: true}); err != nil {
		f.tb.Fatal(err)
	}
	return path
}

// asPublic turns the fixture into the UI of a public server.
func (f *fixture) asPublic() *fixture {
	f.tb.Helper()
	var err error
	if f.UI, err = New(f.whole.Public(), f.options); err != nil {
		f.tb.Fatal(err)
	}
	return f
}

func (f *fixture) withText() *fixture {
	f.tb.Helper()
	if err := f.whole.IndexText(f.tb.Context(), nil); err != nil {
		f.tb.Fatal(err)
	}
	return f
}

// ServeHTTP also routes calendars and listings, as the replay handler does.
func (f *fixture) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	wayback, _ := address.ParseWayback(r.RequestURI)
	within, _ := period.Parse(wayback.Date)
	switch wayback.Kind {
	case address.Calendar:
		f.Calendar(w, r, wayback.URL, wayback.Collection, within)
	case address.Listing:
		f.Listing(w, r, wayback.URL, wayback.Collection, within)
	default:
		f.UI.ServeHTTP(w, r)
	}
}

func (f *fixture) get(target string) page {
	f.tb.Helper()
	target, _, _ = strings.Cut(target, "#")
	return f.ask(httptest.NewRequest(http.MethodGet, target, nil), f.ServeHTTP)
}

func (f *fixture) post(target string, form url.Values) page {
	f.tb.Helper()
	r := httptest.NewRequest(http.MethodPost, target, strings.NewReader(form.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return f.ask(r, f.ServeHTTP)
}

func (f *fixture) ask(r *http.Request, serve http.HandlerFunc) page {
	f.tb.Helper()
	w := httptest.NewRecorder()
	serve(w, r)
	body, _ := io.ReadAll(w.Body)
	root, err := html.Parse(strings.NewReader(string(body)))
	if err != nil {
		f.tb.Fatal(err)
	}
	return page{f: f, code: w.Code, header: w.Header(), body: string(body), root: root}
}

// A page is an answer, parsed.
type page struct {
	f      *fixture
	code   int
	header http.Header
	body   string
	root   *html.Node
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func textOf(n *html.Node) string {
	var text strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode && d.Parent.Data != "style" {
			text.WriteString(d.Data)
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

// find returns the elements that match "tag" or "tag.class".
func (p page) find(selector string) (found []*html.Node) {
	tag, class, _ := strings.Cut(selector, ".")
	for n := range p.root.Descendants() {
		if n.Type == html.ElementNode && n.Data == tag && strings.Contains(attribute(n, "class"), class) {
			found = append(found, n)
		}
	}
	return found
}

func (p page) texts(selector string) (texts []string) {
	for _, n := range p.find(selector) {
		texts = append(texts, textOf(n))
	}
	return texts
}

// href returns the address of the first link whose text starts with label, or "".
func (p page) href(label string) string {
	for _, a := range p.find("a") {
		if strings.HasPrefix(textOf(a), label) {
			return attribute(a, "href")
		}
	}
	return ""
}

func (p page) follow(label string) page {
	p.f.tb.Helper()
	href := p.href(label)
	if href == "" {
		p.f.tb.Fatalf("no link %q in: %s", label, textOf(p.root))
	}
	return p.f.get(href)
}

func (p page) says(status int, phrases ...string) page {
	p.f.tb.Helper()
	text := textOf(p.root)
	if p.code != status {
		p.f.tb.Fatalf("status %d, want %d: %s", p.code, status, text)
	}
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			p.f.tb.Errorf("%q is not in: %s", phrase, text)
		}
	}
	return p
}

// lacks looks in the markup too.
func (p page) lacks(phrases ...string) page {
	p.f.tb.Helper()
	for _, phrase := range phrases {
		if strings.Contains(p.body, phrase) {
			p.f.tb.Errorf("%q is in: %s", phrase, textOf(p.root))
		}
	}
	return p
}

func (p page) linksTo(label, want string) page {
	p.f.tb.Helper()
	if got := p.href(label); got != want {
		p.f.tb.Errorf("%q links to %q, want %q", label, got, want)
	}
	return p
}

func titled(url, title, text string) record {
	return record{URL: url, Body: "<title>" + title + "</title><p>" + text}
}

func dated(date string, r record) record {
	r.Date = date
	return r
}

func gif(url string) record {
	return record{URL: url, Header: []string{"Content-Type: image/gif"}, Body: "GIF89a" + url}
}
