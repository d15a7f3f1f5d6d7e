package ui

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"
)

//go:embed assets templates
var embedded embed.FS

// An asset is an embedded file with the hash that tells its versions apart.
type asset struct {
	content []byte
	hash    string
}

var (
	assets     = loadAssets()
	assetTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}
)

func loadAssets() map[string]asset {
	all := map[string]asset{}
	entries, _ := embedded.ReadDir("assets") // embedded files cannot fail
	for _, entry := range entries {
		content, _ := embedded.ReadFile("assets/" + entry.Name())
		content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")) // browsers hash an inline style so
		sum := sha256.Sum256(content)
		all[entry.Name()] = asset{content, base64.StdEncoding.EncodeToString(sum[:])}
	}
	return all
}

func serveAsset(w http.ResponseWriter, r *http.Request) error {
	name := r.PathValue("name")
	file, found := assets[name]
	if !found {
		return errNoPage
	}
	w.Header().Set("Content-Type", assetTypes[path.Ext(name)])
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", strconv.Quote(file.hash))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(file.content))
	return nil
}

// guard sets the headers that keep other pages from framing, reading or scripting this one.
// form-action also governs redirects, and a URL in the search box leads to an archived origin.
func guard(h http.Header) {
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "+
		"connect-src 'self'; form-action 'self' http: https:; base-uri 'none'; frame-ancestors 'none'")
	h.Set("X-Frame-Options", "DENY")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cache-Control", "private, no-cache")
}

// parseTemplates gives each page a set of its own, since each defines "main".
func parseTemplates() (map[string]*template.Template, error) {
	const layout = "templates/layout.html"
	names, err := fs.Glob(embedded, "templates/*.html")
	if err != nil {
		return nil, err
	}
	sets := map[string]*template.Template{}
	for _, name := range names {
		if name == layout {
			continue
		}
		page := strings.TrimSuffix(path.Base(name), ".html")
		if sets[page], err = template.New(page).Funcs(formats).ParseFS(embedded, layout, name); err != nil {
			return nil, err
		}
	}
	return sets, nil
}

// A frame is what every page tells the layout.
type frame struct {
	links
	Title    string
	Query    string // fills the masthead's search box
	OwnsFind bool   // the page has a search box of its own
	HasMail  bool   // set when the page is drawn
}

func (f *frame) framed() *frame { return f }

// A view is the data of one page.
type view interface{ framed() *frame }

func (u *UI) render(w http.ResponseWriter, status int, page string, data view) {
	data.framed().HasMail = u.hasMail()
	u.renderPart(w, status, page, "layout", data)
}

func (u *UI) renderPart(w http.ResponseWriter, status int, page, part string, data view) {
	var out bytes.Buffer
	if err := u.templates[page].ExecuteTemplate(&out, part, data); err != nil {
		http.Error(w, "the page could not be drawn: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(out.Len()))
	w.WriteHeader(status)
	_, _ = w.Write(out.Bytes()) // a client that has left needs no answer
}

// A pager holds the addresses of other pages of a list; an empty one is not offered.
type pager struct{ First, Previous, Next string }

// pageNumber reads the parameter "page", which counts from 1.
func pageNumber(r *http.Request) int {
	const last = 1 << 20 // keeps offsets far from overflow
	n, _ := strconv.Atoi(r.URL.Query().Get("page"))
	return min(max(n, 1), last)
}

// numberedPager links the pages around page, whose addresses href gives.
func numberedPager(page int, more bool, href func(page string) string) pager {
	var p pager
	if page > 1 {
		p.Previous = href(strconv.Itoa(page - 1))
	}
	if more {
		p.Next = href(strconv.Itoa(page + 1))
	}
	return p
}

// keyedPager links the start of a list that is shown from one key, and its rest from the next.
func keyedPager(from, next string, href func(from string) string) pager {
	var p pager
	if from != "" {
		p.First = href("")
	}
	if next != "" {
		p.Next = href(next)
	}
	return p
}
