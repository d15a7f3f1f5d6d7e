package replay

import (
	"net"
	"net/http"
	"strings"

	"revenant/replay/internal/address"
	"revenant/replay/internal/api"
)

// serveOwn routes a request for one of the server's own hosts.
func (h *Handler) serveOwn(w http.ResponseWriter, r *http.Request, host host) {
	target := targetOf(r)
	path, _, _ := strings.Cut(target, "?")
	if file, ok := h.files[path]; ok {
		file(w, h.withReachableHost(r, host))
		return
	}
	if strings.HasPrefix(path, address.Reserved) {
		h.assets.ServeHTTP(w, r)
		return
	}
	if !h.Authorize(w, r) {
		return
	}
	if h.serveMailPart(w, r, host, path) {
		return
	}
	page := h.ownPage(path)
	if page == nil {
		if place, ok := h.parseWayback(target); ok {
			h.serveWayback(w, r, host, place)
			return
		}
		if h.bringBack(w, r, target) {
			return
		}
		page = h.noSuchPage
	}
	if h.guardOwnPage(w, r) {
		page(w, r)
	}
}

// ownPage returns what serves a path of the UI or the APIs, or nil for any other.
func (h *Handler) ownPage(path string) http.HandlerFunc {
	switch {
	case path == "/api/status":
		return h.api.Status
	case path == "/api/search":
		return h.api.Search
	case path == "/api/mail":
		return h.api.Mail
	case path == "/cdx":
		return h.cdx(api.Pywb, "")
	case path == "/cdx/search/cdx":
		return h.cdx(api.InternetArchive, "")
	case path == "/", path == "/search", path == "/opensearch.xml", strings.HasPrefix(path, "/_/"), isMailPage(path):
		return h.ui.ServeHTTP
	}
	collection, rest, ok := address.CutCollection(path)
	switch {
	case !ok || rest != "" && rest != "cdx" || !h.hasCollection(collection):
		return nil
	case rest == "cdx":
		return h.cdx(api.Pywb, collection)
	}
	return func(w http.ResponseWriter, _ *http.Request) { redirect(w, "/", http.StatusFound) }
}

func (h *Handler) noSuchPage(w http.ResponseWriter, r *http.Request) {
	h.ui.Problem(w, r, http.StatusNotFound, "There is no such page or collection", "Archived pages are at addresses like /web/2009/http://example.org/.", "")
}

func (h *Handler) cdx(dialect api.Dialect, collection string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { h.api.CDX(w, r, dialect, collection) }
}

func (h *Handler) hasCollection(name string) bool {
	return name == "" || h.archive.HasCollection(name)
}

func (h *Handler) parseWayback(target string) (address.Wayback, bool) {
	place, ok := address.ParseWayback(target)
	return place, ok && h.hasCollection(place.Collection)
}

// bringBack redirects a root-relative request that a page at a wayback path let out.
func (h *Handler) bringBack(w http.ResponseWriter, r *http.Request, target string) bool {
	_, from, _ := address.SiteOf(r.Referer())
	place, ok := h.parseWayback(from)
	if !ok || place.View != address.Capture || r.Referer() != api.Base(r)+from {
		return false
	}
	site, _, ok := address.SiteOf(place.URL)
	if !ok {
		return false
	}
	place.URL, place.Modifier = site.Origin()+target, ""
	redirect(w, place.Path(), http.StatusTemporaryRedirect)
	return true
}

// withReachableHost replaces a Host that means nothing outside the proxy.
func (h *Handler) withReachableHost(r *http.Request, host host) *http.Request {
	if host.name != proxyName && host.name != "" {
		return r
	}
	name := "127.0.0.1"
	if !h.options.Loopback && len(h.options.Hosts) > 0 {
		name = h.options.Hosts[0]
	}
	other := *r
	other.Host = net.JoinHostPort(name, h.options.Port)
	return &other
}

// redirect is never cached: where a request is sent depends on the client and on what has been
// added. Unlike http.Redirect it does not clean the path.
func redirect(w http.ResponseWriter, location string, status int) {
	w.Header().Set("Location", address.Escape(location))
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
}
