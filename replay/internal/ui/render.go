package ui

import (
	"bytes"
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"revenant/replay/internal/locale"
)

// setSecurityHeaders keeps other pages from framing, reading or scripting this one. The policy's
// form-action is wide because it also governs redirects, and a URL in the search box redirects to
// an archived origin.
func setSecurityHeaders(h http.Header) {
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "+
		"connect-src 'self'; form-action 'self' http: https:; base-uri 'none'; frame-ancestors 'none'")
	h.Set("X-Frame-Options", "DENY")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cache-Control", "private, no-cache")
}

// A layout holds what templates/layout.html needs to know. The data of every page embeds one.
type layout struct {
	links
	Title        locale.Message
	Query        string // fills the masthead's search box
	IsIndexable  bool   // search engines may index the page
	back         string // the path to which the language switch returns, if not the request's
	HasSearchBox bool   // the page has a search box of its own

	// These are set when the page is drawn.
	ArchiveTitle string
	Language     *locale.Language
	Languages    []languageChoice
	ListsSites   bool // crawlers are to follow the list of sites
	HasAbout     bool
	HasContact   bool
	OffersProxy  bool
	IsReadOnly   bool // the server takes no files and no changes
	HasMail      bool
	CanEdit      bool   // the visitor may add, correct and remove sites
	Token        string // for those forms; empty unless CanEdit
}

func (f *layout) layoutData() *layout { return f }

// pageData is what a page's template is given.
type pageData interface{ layoutData() *layout }

// render sends a page inside the common layout.
func (u *UI) render(w http.ResponseWriter, r *http.Request, status int, page string, data pageData) {
	data.layoutData().HasMail = u.archive.HasMail(r.Context())
	if u.canEdit(r) {
		data.layoutData().CanEdit = true
		data.layoutData().Token = u.options.Token
	}
	u.renderPart(w, r, status, page, "layout", data)
}

// renderPart sends one named template from a page's set.
func (u *UI) renderPart(w http.ResponseWriter, r *http.Request, status int, page, part string, data pageData) {
	frame := data.layoutData()
	frame.ArchiveTitle = u.options.Identity.ShownTitle()
	frame.ListsSites = u.options.Identity.Indexable
	frame.OffersProxy = !u.options.HidesProxy
	frame.IsReadOnly = u.options.ReadOnly
	frame.HasAbout = u.hasAbout()
	frame.HasContact = u.contact != nil
	frame.base = cmp.Or(frame.base, u.options.BasePath)
	if frame.Language == nil {
		frame.Language = locale.Of(r)
	}
	frame.Languages = frame.languageChoices(r)
	var out bytes.Buffer
	if err := executeTemplate(&out, pageIn{page, frame.Language}, part, data); err != nil {
		u.options.Log.Error("a page could not be drawn", "page", page, "error", err)
		http.Error(w, frame.Language.Text(locale.M("The server's log has the cause.")), http.StatusInternalServerError)
		return
	}
	if frame.IsIndexable {
		w.Header().Del("X-Robots-Tag")
	}
	frame.Language.Label(w.Header())
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(out.Len()))
	w.WriteHeader(status)
	_, _ = w.Write(out.Bytes()) // This fails only when the client has gone.
}

// A Setting says where a page that loads nothing is shown. The zero Setting is for the UI's own host.
type Setting struct {
	Home     string           // the UI's address with its base path, such as "http://revenant"
	Path     string           // the path on the UI's host that shows the same, without the base path
	Language *locale.Language // if nil, it is read from the request
}

func (u *UI) layoutIn(s Setting, collection string) layout {
	base := cmp.Or(strings.TrimSuffix(s.Home, "/"), u.options.BasePath)
	return layout{links: links{base: base, Collection: collection}, back: s.Path, Language: s.Language}
}

// renderStandalone sends a page that loads nothing. It may be framed, since it can stand in for one
// frame of an archived page.
func (u *UI) renderStandalone(w http.ResponseWriter, r *http.Request, status int, page string, data pageData) {
	h := w.Header()
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'sha256-"+assets["base.css"].hash+"'; base-uri 'none'")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store")
	u.renderPart(w, r, status, page, "standalone", data)
}
