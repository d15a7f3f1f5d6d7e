package replay

import (
	"net/http"
	"net/url"
	"strings"

	"revenant/replay/internal/incoming"
)

// forStrangers returns the options for requests that may come from anywhere. They can change
// nothing, and unless they need a password they are shown only what is public.
func (o Options) forStrangers() Options {
	o.Public = o.Public || o.Password == ""
	o.ReadOnly = true
	o.Browse = nil
	o.Recoverer = nil
	o.Editor = nil
	o.isBehindProxy = true
	return o
}

// isForwarded reports whether a request has come through a reverse proxy, as far as can be told. A
// server on loopback can be reached under another machine's name in no other way.
func (h *Handler) isForwarded(r *http.Request, host host) bool {
	hasRemoteName := h.options.Loopback && !isProxied(r) && host.name != "" && !host.isLoopback()
	if hasRemoteName || incoming.HasProxySigns(r) {
		return true
	}
	if isProxied(r) || !host.isLoopback() {
		return false
	}
	if !isFromOwnPageElsewhere(r) {
		return h.hasSilentProxy.Load()
	}
	// A link to the server can come from anywhere, but only its own pages ask for these files.
	if strings.HasPrefix(r.URL.Path, "/_/assets/") {
		h.noteSilentProxy(r)
	}
	return true
}

// isFromOwnPageElsewhere reports whether a request for a loopback host comes from a browser that has the server's
// pages at another machine's address. The browser then calls that address the same origin. Over plain HTTP it says
// nothing of origins, which it would if it were really asking loopback. No page can make it do either.
func isFromOwnPageElsewhere(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	isUntold := site == "" && strings.Contains(r.UserAgent(), "Gecko")
	if site != "same-origin" && !isUntold || r.Referer() == "" {
		return false
	}
	page, err := url.Parse(r.Referer())
	if err != nil || page.Scheme != "http" && page.Scheme != "https" {
		return false
	}
	from, _ := parseHost(page.Host)
	return !from.isLoopback() && from.name != proxyName
}

// noteSilentProxy makes every later request count as forwarded, unless the server is protected already. A
// reverse proxy that replaces Host and adds no header has given itself away, and its next visitor need not.
func (h *Handler) noteSilentProxy(r *http.Request) {
	if h.options.Password != "" || h.options.Public || h.hasSilentProxy.Swap(true) {
		return
	}
	h.options.Log.Warn("this server is reached through a reverse proxy that cannot be told from this machine, "+
		"so until it stops everyone is shown only what is public; start it with --url, or with a password",
		"page", withoutSecrets(r.Referer()))
}

// restricted returns a copy of h for a forwarded request.
func (h *Handler) restricted() (*Handler, error) {
	shown, err := h.shownToStrangers()
	other := *h
	other.options = h.options.forStrangers()
	other.shown = shown
	return &other, err
}

// noteForwarding tells the operator what forwarded requests lack on a server that has no URL.
func (h *Handler) noteForwarding() {
	effect := "the addresses in Memento headers and the like may not be those that visitors use"
	if h.options.Password == "" && !h.options.Public {
		effect = "it and others like it are shown only what is public"
	}
	h.options.Log.Warn("a request seems to have come through a reverse proxy, so " + effect + "; to serve that way, give --url")
}

// showsCA reports whether visitors are offered the proxy's CA. A stranger should not be led to trust it.
func (o Options) showsCA() bool { return !o.isBehindProxy }

// offersFile reports whether a path that was given to WithFiles is served. A hosted server has none,
// since a reverse proxy passes on no proxy requests.
func (h *Handler) offersFile(path string) bool {
	if path == "/ca.pem" {
		return h.options.showsCA()
	}
	return !h.isHosted()
}
