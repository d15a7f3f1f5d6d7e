package replay

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"

	"revenant/index"
	"revenant/replay/internal/address"
	"revenant/replay/internal/api"
	"revenant/replay/internal/rewrite"
	"revenant/replay/internal/ui"
)

// A Handler serves an archive: the UI, the APIs, wayback paths, site origins, and requests whose
// target is an absolute URL, as a proxy gets them. It must see paths as the client sent them, so
// it cannot be put behind an http.ServeMux.
type Handler struct {
	options  Options
	archive  *index.Archive
	resolver *Resolver
	api      *api.API
	ui       *ui.UI
	assets   http.Handler
	files    map[string]http.HandlerFunc
	labels   *address.Labels
	date     *proxyDate
	run      string // differs at each start, since another release or option may rewrite differently
}

// NewHandler returns a Handler for an archive, which must stay open while it is used.
func NewHandler(a *index.Archive, o Options) (*Handler, error) {
	if !o.Loopback && o.Password == "" && !o.Public {
		return nil, errors.New("listening beyond loopback would show the whole archive to the network: set a password, or use --public to serve it without mail and file paths")
	}
	o.ReadOnly = o.ReadOnly || o.Public
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	o.Hosts = hostNames(o)
	if o.ReadOnly || !o.Loopback {
		o.Browse, o.Recoverer = nil, nil
	}
	date, err := loadProxyDate(a, o.Date)
	if err != nil {
		return nil, fmt.Errorf("reading the proxy's date: %w", err)
	}
	pages, err := ui.New(a, ui.Options{
		Public: o.Public, ReadOnly: o.ReadOnly, Collection: o.Collection,
		ProxyDate: date.get, SetProxyDate: date.set, Browse: o.Browse, Recoverer: o.Recoverer, Token: rand.Text(),
	})
	if err != nil {
		return nil, err
	}
	return &Handler{
		options: o, archive: a, resolver: NewResolver(a), ui: pages, date: date,
		api:    &api.API{Archive: a, Public: o.Public, Log: o.Log},
		assets: rewrite.Assets(o.PlayerDirs), labels: address.NewLabels(), run: rand.Text(),
	}, nil
}

// WithFiles returns a Handler that also serves the given paths on its own hosts. They need no
// password, and their request's Host is an address at which the server can be reached.
func (h *Handler) WithFiles(files map[string]http.HandlerFunc) *Handler {
	other := *h
	other.files = files
	return &other
}

// ForBrowser returns a Handler for a second listener, at a port on loopback, that shows the banner
// through the proxy unless it is off. The two share the proxy's date.
func (h *Handler) ForBrowser(port string) *Handler {
	other := *h
	other.options.Port = port
	if other.options.Banner == BannerAuto {
		other.options.Banner = BannerOn
	}
	return &other
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer h.containPanic(r)
	host, valid := parseHost(r.Host)
	label, isOrigin := strings.CutSuffix(host.name, address.Domain)
	switch {
	case isProxied(r) && !h.isOwnThroughProxy(host):
		if h.Authorize(w, r) {
			h.serveProxied(w, r)
		}
	case !valid || !isProxied(r) && !isOrigin && !h.isOwnName(host.name):
		refuseHost(w, host)
	case isOrigin:
		if h.Authorize(w, r) {
			h.serveOrigin(w, r, label, host.port)
		}
	default:
		h.serveOwn(w, r, host)
	}
}

// containPanic logs a fault of ours, and has the server break off that one response.
func (h *Handler) containPanic(r *http.Request) {
	cause := recover()
	if cause == nil {
		return
	}
	if cause != http.ErrAbortHandler { //nolint:errorlint // net/http compares it so too
		h.options.Log.Error("a request failed", "request", r.RequestURI, "panic", cause, "stack", string(debug.Stack()))
	}
	panic(http.ErrAbortHandler)
}

// isProxied reports whether the client treats the server as its proxy.
func isProxied(r *http.Request) bool {
	return r.URL.IsAbs() || r.Method == http.MethodConnect
}

// targetOf returns the path and query as the client sent them.
func targetOf(r *http.Request) string {
	if strings.HasPrefix(r.RequestURI, "/") {
		return r.RequestURI
	}
	if _, target, ok := address.SiteOf(r.RequestURI); ok && strings.HasPrefix(target, "/") {
		return target
	}
	return r.URL.RequestURI()
}

// WriteSearchJSON writes search results as /api/search does.
func WriteSearchJSON(w io.Writer, results index.SearchResults) error {
	return api.WriteSearch(w, results)
}
