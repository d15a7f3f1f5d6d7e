// Package ui serves the pages by which a person explores an archive. They are rendered on the
// server from embedded templates, and all of them work without scripts.
package ui

import (
	"errors"
	"html/template"
	"net/http"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"revenant/index"
	"revenant/index/period"
)

// Options say what the pages may show and change.
type Options struct {
	Public   bool // hides private captures and file paths, and implies ReadOnly
	ReadOnly bool
	// Collection is the one that the proxy is limited to; empty for all.
	Collection   string
	ProxyDate    func() period.Period
	SetProxyDate func(period.Period) error // nil hides the form
	// Browse opens a browser that is set to the proxy, at url or, if that is empty, at the home
	// page. Nil hides the button.
	Browse func(url string) error
	// Recoverer runs recoveries. Nil hides their page.
	Recoverer Recoverer
	// Token is what every POST must carry in the form field "token". Without one, none is accepted.
	Token string
}

// A UI serves "/", "/search", the pages of "/mail", "/opensearch.xml" and all that is under "/_/".
type UI struct {
	archive   *index.Archive
	options   Options
	templates map[string]*template.Template
	titles    *lru.Cache[string, string] // by capture
	routes    *http.ServeMux
	reporting *semaphore.Weighted // a report may read the whole index, so they take turns
}

// New returns the pages of an archive.
func New(a *index.Archive, o Options) (*UI, error) {
	o.ReadOnly = o.ReadOnly || o.Public
	u := &UI{archive: a, options: o, routes: http.NewServeMux(), reporting: semaphore.NewWeighted(1)}
	var err error
	if u.templates, err = parseTemplates(); err != nil {
		return nil, err
	}
	if u.titles, err = lru.New[string, string](4096); err != nil {
		return nil, err
	}
	for pattern, serve := range map[string]handler{
		"GET /{$}":                 u.home,
		"GET /search":              u.search,
		"GET /mail":                u.private(u.mailList),
		"GET /mail/{$}":            u.private(u.mailList),
		"GET /mail/{id}":           u.private(u.message),
		"GET /mail/{id}/thread":    u.private(u.thread),
		"GET /opensearch.xml":      openSearch,
		"GET /_/assets/{name}":     serveAsset,
		"GET /_/progress":          u.progress,
		"GET /_/sites":             u.sites,
		"GET /_/sources":           u.sources,
		"GET /_/problems":          u.problems,
		"GET /_/tree":              u.tree,
		"GET /_/calendar":          u.calendarPage,
		"GET /_/urls":              u.listingPage,
		"GET /_/capture":           u.capture,
		"GET /_/download":          u.download,
		"GET /_/diff":              u.diff,
		"GET /_/reports":           u.reports,
		"GET /_/reports/missing":   report(u, "missing", "Missing pages", a.MissingURLs),
		"GET /_/reports/hidden":    report(u, "hidden", "Hidden sites", a.HiddenSites),
		"GET /_/reports/redirects": report(u, "redirects", "Sites that moved", a.Moves),
		"GET /_/reports/traps":     report(u, "traps", "Crawler traps", a.Traps),
		"GET /_/reports/compare":   u.compareForm,
		"POST /_/reports/compare":  u.compareArchives,
		"POST /_/proxy-date":       u.changing(u.setProxyDate),
		"GET /_/recover":           u.recoverPage,
		"POST /_/recover":          u.changing(u.startRecovery),
		"POST /_/recover/stop":     u.changing(u.stopRecovery),
		"POST /_/browse":           u.changing(u.browse),
		"GET /":                    func(http.ResponseWriter, *http.Request) error { return errNoPage },
	} {
		u.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { u.serve(w, r, serve) })
	}
	return u, nil
}

func (u *UI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	u.routes.ServeHTTP(w, r)
}

// A handler writes nothing if it returns an error.
type handler func(http.ResponseWriter, *http.Request) error

// A refusal is an error that is the request's fault, in words for the person who made it.
type refusal struct {
	status        int
	title, detail string
}

func (r *refusal) Error() string { return r.detail }

var errNoPage = &refusal{http.StatusNotFound, "There is no such page", "To open an archived page, type its address in the search box."}

func badRequest(detail string) error {
	return &refusal{http.StatusBadRequest, "That cannot be done", detail}
}

// serve runs a handler under the headers that guard every page, and explains its error.
func (u *UI) serve(w http.ResponseWriter, r *http.Request, serve handler) {
	guard(w.Header())
	err := serve(w, r)
	if err == nil || r.Context().Err() != nil {
		return
	}
	why := u.explain(err)
	u.render(w, why.status, "error", &errorView{frame{Title: why.title}, why.detail})
}

type errorView struct {
	frame
	Detail string
}

func (u *UI) explain(err error) *refusal {
	if why, ok := errors.AsType[*refusal](err); ok {
		return why
	}
	why := &refusal{http.StatusInternalServerError, "The archive could not be read", err.Error()}
	if _, ok := errors.AsType[*index.SourceError](err); ok {
		why.status, why.title = http.StatusServiceUnavailable, "Its source is offline or has changed"
	} else if errors.Is(err, index.ErrNoOriginal) {
		why.status, why.title = http.StatusNotFound, "This is a revisit whose original is not here"
	}
	if u.options.Public { // errors name files
		why.detail = "Whoever runs this archive can see the cause."
	}
	return why
}

// query starts a lookup of what this UI may show.
func (u *UI) query(collection string) index.Query {
	return index.Query{Collection: collection, Private: !u.options.Public}
}
