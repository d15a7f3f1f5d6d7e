// Package ui serves the pages by which a person explores an archive. They are rendered on the
// server from embedded templates, and all of them work without scripts.
package ui

import (
	"cmp"
	"log/slog"
	"net/http"
	"path"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"revenant/index"
	"revenant/internal/period"
	"revenant/replay/internal/locale"
)

// Options say what the pages may show and change.
type Options struct {
	ReadOnly bool // hides every form that changes something; the public's view implies it
	// Log receives each error that is not a mistake in the request. It may be nil.
	Log *slog.Logger
	// Blocks returns how many blocks are in force. It may be nil.
	Blocks func() int
	// HidesProxy leaves out how to use the server as a proxy, and with that its certificate.
	HidesProxy bool
	// Collection is the one that the proxy is limited to; empty for all.
	Collection   string
	ProxyDate    func() period.Period      // returns the date at which the proxy replays
	SetProxyDate func(period.Period) error // nil hides the form
	// Browse opens a browser that is set to the proxy, at url or, if that is empty, at the home
	// page. Nil hides the button.
	Browse func(url string) error
	// Recoverer runs recoveries. Nil hides their page.
	Recoverer Recoverer
	// Editor adds, corrects, removes and exports sites. Nil hides those forms, and it needs Whole.
	Editor Editor
	// Whole is the archive behind the view, which has the aliases. It may be nil.
	Whole    *index.Archive
	Identity Identity
	// BasePath is the path under which visitors reach the pages, such as "/archive", or empty. It is
	// escaped, has no final slash, and has been removed from requests.
	BasePath string
	// Token is what every POST must carry in the form field "token". Without one, none is accepted.
	Token string
}

// A UI serves "/", "/search", the pages of "/mail", "/opensearch.xml", "/robots.txt" and all that is under "/_/".
type UI struct {
	archive    *index.View
	options    Options
	titles     *lru.Cache[string, string] // the titles of pages, by capture and digest
	aboutPages map[string]aboutPage       // by language code, as in Identity.About
	contact    *contact                   // nil if there is none
	routes     *http.ServeMux
	patterns   []string                       // of the routes
	holes      *reportPages[index.MissingURL] // the missing pages that sites' pages list
}

// New returns the pages of an archive.
func New(a *index.View, o Options) (*UI, error) {
	o.ReadOnly = o.ReadOnly || a.IsPublic()
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	u := &UI{archive: a, options: o, routes: http.NewServeMux(), holes: &reportPages[index.MissingURL]{}}
	_, err := o.Identity.Check()
	if err != nil {
		return nil, err
	}
	if u.aboutPages, err = renderAboutPages(o.Identity.About, o.BasePath); err != nil {
		return nil, err
	}
	if u.contact, err = parseContact(o.Identity.Contact); err != nil {
		return nil, err
	}
	if u.titles, err = lru.New[string, string](4096); err != nil {
		return nil, err
	}
	for pattern, serve := range map[string]handler{
		"GET /{$}":                 u.home,
		"GET /search":              u.search,
		"GET /mail":                u.withMail(u.mailList),
		"GET /mail/{$}":            u.withMail(u.mailList),
		"GET /mail/{id}":           u.withMail(u.message),
		"GET /mail/{id}/thread":    u.withMail(u.thread),
		"GET /_/correspondents":    u.withMail(u.correspondents),
		"GET /_/review":            u.editorsOnly(u.review),
		"POST /_/review/add":       u.editorsForm(u.addRule),
		"POST /_/review/undo":      u.editorsForm(u.undoRule),
		"POST /_/review/covered":   u.editorsForm(u.showCovered),
		"GET /opensearch.xml":      u.openSearch,
		"GET /robots.txt":          u.robots,
		"GET /_/about":             u.about,
		"GET /_/takedown":          u.takedown,
		"GET /_/language":          u.chooseLanguage,
		"GET /_/assets/{name}":     serveAsset,
		"GET /_/progress":          u.progress,
		"GET /_/sites":             u.sites,
		"GET /_/site":              u.site,
		"POST /_/site/correct":     u.editorsForm(u.correctSite),
		"POST /_/site/accept":      u.editorsForm(u.acceptSuggestion),
		"POST /_/site/undo":        u.editorsForm(u.undoAlias),
		"POST /_/site/download":    u.editorsForm(u.downloadSite),
		"GET /_/add":               u.editorsOnly(u.addPage),
		"POST /_/add":              u.editorsForm(u.add),
		"POST /_/add/browse":       u.editorsForm(u.browseFolders),
		"GET /_/remove":            u.editorsOnly(u.confirmRemoval),
		"POST /_/remove":           u.editorsForm(u.remove),
		"GET /_/change":            u.editorsOnly(u.changePage),
		"POST /_/change/stop":      u.editorsForm(u.stopChange),
		"GET /_/sources":           u.sources,
		"GET /_/problems":          u.problems,
		"GET /_/private":           u.privateFiles,
		"GET /_/tree":              u.tree,
		"GET /_/calendar":          u.calendarPage,
		"GET /_/urls":              u.listingPage,
		"GET /_/picture":           u.picture,
		"GET /_/random":            u.randomPage,
		"GET /_/capture":           u.capture,
		"GET /_/download":          u.download,
		"GET /_/diff":              u.diff,
		"GET /_/trends":            u.trendsPage(),
		"GET /_/reports":           u.reports,
		"GET /_/reports/missing":   u.missingReport(),
		"GET /_/reports/links":     report(u, "links", locale.M("What links here"), u.linksTo),
		"GET /_/reports/hidden":    report(u, "hidden", locale.M("Hidden sites"), a.HiddenSites),
		"GET /_/reports/redirects": report(u, "redirects", locale.M("Sites that moved"), a.Moves),
		"GET /_/reports/traps":     report(u, "traps", locale.M("Crawler traps"), a.Traps),
		"GET /_/reports/compare":   u.compareForm,
		"POST /_/reports/compare":  u.compareArchives,
		"POST /_/proxy-date":       u.withForm(u.setProxyDate),
		"GET /_/recover":           u.recoverPage,
		"POST /_/recover":          u.withForm(u.startRecovery),
		"POST /_/recover/stop":     u.withForm(u.stopRecovery),
		"POST /_/browse":           u.withForm(u.browse),
		"GET /":                    noPage,
	} {
		u.patterns = append(u.patterns, pattern)
		u.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { u.serve(w, r, serve) })
	}
	return u, nil
}

// Routes returns the patterns of the pages, as http.ServeMux writes them.
func (u *UI) Routes() []string {
	return slices.Clone(u.patterns)
}

// forPublic returns the same pages with only what anyone may see.
func (u *UI) forPublic() *UI {
	public := *u
	public.archive = u.archive.ForPublic()
	return &public
}

func (u *UI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !isClean(r.URL.Path) { // The ServeMux would redirect it, to a path without the base.
		u.serve(w, r, noPage)
		return
	}
	u.routes.ServeHTTP(w, r)
}

func isClean(p string) bool {
	return p == "/" || path.Clean(p) == strings.TrimSuffix(p, "/") && p != "//"
}

func noPage(http.ResponseWriter, *http.Request) error { return errNoPage }

// A handler serves one page. If it returns an error, it must not have written anything.
type handler func(http.ResponseWriter, *http.Request) error

// serve sets the security headers, runs a handler, and shows an error page if it fails.
func (u *UI) serve(w http.ResponseWriter, r *http.Request, serve handler) {
	setSecurityHeaders(w.Header())
	err := serve(w, r)
	if err == nil || r.Context().Err() != nil {
		return
	}
	why := u.explain(r, err)
	u.render(w, r, why.status, "error", &errorView{layout{links: u.root(), Title: why.title}, why.detail})
}
