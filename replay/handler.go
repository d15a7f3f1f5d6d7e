package replay

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"

	"revenant/index"
	"revenant/replay/internal/address"
	"revenant/replay/internal/admission"
	"revenant/replay/internal/api"
	"revenant/replay/internal/incoming"
	"revenant/replay/internal/locale"
	"revenant/replay/internal/rewrite"
	"revenant/replay/internal/ui"
)

// A Handler serves an archive: the UI, the APIs, wayback paths, site origins, and the requests
// with an absolute URL that a proxy receives. It must see paths as the client sent them, so it
// cannot be put behind an http.ServeMux, which cleans them.
type Handler struct {
	options Options
	shown
	// shownToStrangers returns what takes the place of shown for a forwarded request.
	shownToStrangers func() (shown, error)

	server    address.Server
	assets    http.Handler                // serves the shim, the banner and the players
	files     map[string]http.HandlerFunc // see WithFiles
	labels    *address.Labels
	date      *proxyDate
	keys      keys
	storage   *storage
	languages languageChoices
	gate      *admission.Gate // bounds the costly requests
	// hasSilentProxy is set once the listener is known to lie behind a reverse proxy that adds no sign of itself.
	hasSilentProxy *atomic.Bool
	// mainPort is Options.Port as NewHandler was given it, which ForBrowser does not change.
	mainPort string
	// runID goes into the ETag of rewritten responses. It differs at each start, since another
	// release or other options may rewrite differently.
	runID string
}

// shown is a view of the archive, with all that answers from it.
type shown struct {
	archive *index.View                 // the owner's view, or with Options.Public the public's
	routes  map[string]http.HandlerFunc // the APIs, by path
	api     *api.API
	ui      *ui.UI
}

var errUnprotected = errors.New("listening beyond loopback would show the whole archive to the network: " +
	"set a password, or use --public to serve it without what is private")

// NewHandler returns a Handler for an archive, which must stay open while the Handler is used.
func NewHandler(a *index.Archive, o Options) (*Handler, error) {
	server, err := serverOf(o)
	if err != nil {
		return nil, err
	}
	if o.URL != "" || o.Public { // A reverse proxy need not show any sign of itself.
		o = o.forStrangers()
	}
	if !o.Loopback && o.Password == "" && !o.Public {
		return nil, errUnprotected
	}
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	o.Hosts = hostNames(o)
	if o.ReadOnly || !o.Loopback {
		o.Browse, o.Recoverer, o.Editor = nil, nil, nil
	}
	date, err := loadProxyDate(a, o.Date)
	if err != nil {
		return nil, fmt.Errorf("reading the proxy's date: %w", err)
	}
	h := &Handler{
		options:   o,
		server:    server,
		date:      date,
		gate:      admission.NewGate(runtime.GOMAXPROCS(0)),
		labels:    address.NewLabels(),
		keys:      newKeys(o.Secret),
		languages: newLanguageChoices(),
		storage:   newStorage(),
		runID:     rand.Text(),
		mainPort:  o.Port,
	}
	h.hasSilentProxy = new(atomic.Bool)
	h.assets = h.gatedAssets(rewrite.Assets(o.PlayerDirs))
	h.shownToStrangers = sync.OnceValues(func() (shown, error) {
		h.noteForwarding()
		other := *h
		other.options = o.forStrangers()
		err := other.show(a)
		return other.shown, err
	})
	if err := h.show(a); err != nil {
		return nil, err
	}
	return h, nil
}

// show chooses the view that the options call for, and makes the pages and the APIs for it.
func (h *Handler) show(a *index.Archive) (err error) {
	o := h.options
	h.archive = a.Owner()
	if o.Public {
		h.archive = a.Public()
	}
	h.api = &api.API{Archive: h.archive, Log: o.Log}
	h.ui, err = ui.New(h.archive, ui.Options{
		Log:          o.Log,
		BasePath:     h.server.BasePath,
		Blocks:       func() int { return len(a.Blocks()) + len(a.Selections(index.Blocking)) },
		ReadOnly:     o.ReadOnly,
		Collection:   o.Collection,
		HidesProxy:   !o.showsCA(),
		ProxyDate:    h.date.get,
		SetProxyDate: h.date.set,
		Browse:       o.Browse,
		Recoverer:    o.Recoverer,
		Editor:       o.Editor,
		Identity:     o.Identity,
		Whole:        a,
		Token:        rand.Text(),
	})
	h.routes = h.apiRoutes()
	return err
}

// WithFiles returns a copy of h that also serves the given paths on the server's own hosts. They
// need no password. Each of the handlers finds in its request's Host an address at which the server
// can be reached without the proxy.
func (h *Handler) WithFiles(files map[string]http.HandlerFunc) *Handler {
	other := *h
	other.files = files
	return &other
}

// ForBrowser returns a copy of h for a second listener, on the given loopback port. The copy shows
// the banner through the proxy too, unless the banner is off. Both share the proxy's date.
func (h *Handler) ForBrowser(port string) *Handler {
	other := *h
	other.options.Port = port
	other.hasSilentProxy = new(atomic.Bool)
	if other.options.Banner == BannerAuto {
		other.options.Banner = BannerOn
	}
	return &other
}

// ServeHTTP answers a request as a proxy, as a site origin or as the server itself, according to
// its target and its Host. It refuses a Host that is not one of the server's names.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r = incoming.Proxies(h.options.TrustedProxies).Resolve(r)
	if h.options.Observe != nil {
		h.serveObserved(w, r)
	} else {
		h.serve(w, r)
	}
}

// serve gives a request to h, or to its restricted copy if the request was forwarded.
func (h *Handler) serve(w http.ResponseWriter, r *http.Request) {
	defer h.containPanic(r)
	host, valid := parseHost(r.Host)
	if !valid && !isProxied(r) {
		refuseHost(w, host)
		return
	}
	if h.isHosted() || !h.isForwarded(r, host) {
		h.route(w, r, host)
		return
	}
	restricted, err := h.restricted()
	if err != nil {
		h.options.Log.Error("cannot serve a forwarded request", "error", err)
		http.Error(w, locale.Of(r).Text(locale.M("The server's log has the cause.")), http.StatusInternalServerError)
		return
	}
	restricted.route(w, r, host)
}

// route tells from a request's target and Host which way into the archive it takes.
func (h *Handler) route(w http.ResponseWriter, r *http.Request, host host) {
	label, isOrigin := h.siteLabel(host.name)
	proxied := isProxied(r)
	switch {
	case proxied && !h.isOwnThroughProxy(host):
		if h.Authorize(w, r) {
			h.serveProxied(w, r)
		}
	case !proxied && !isOrigin && !h.isOwnName(host.name):
		refuseHost(w, host)
	case isOrigin:
		if h.Authorize(w, r) {
			h.serveOrigin(w, r, label, host.port)
		}
	case h.isHosted():
		h.serveHosted(w, r, host)
	default:
		h.serveOwn(w, r, host)
	}
}

// containPanic logs a panic, and makes the server break off that one response. It must be deferred.
func (h *Handler) containPanic(r *http.Request) {
	cause := recover()
	if cause == nil {
		return
	}
	if cause != http.ErrAbortHandler { //nolint:errorlint // net/http compares it in the same way
		h.options.Log.Error("a request failed", "request", withoutSecrets(r.RequestURI), "panic", cause, "stack", string(debug.Stack()))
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

// WriteSearchJSON writes search results as /api/search does, without the counts of what is not searchable yet.
func WriteSearchJSON(w io.Writer, results index.SearchResults) error {
	return api.WriteSearch(w, results, index.Unsearched{}, "")
}
