package replay

import (
	"net/http"
	"strings"

	"revenant/index/period"
	"revenant/replay/internal/address"
	"revenant/replay/internal/api"
)

// serveWayback answers a wayback path.
func (h *Handler) serveWayback(w http.ResponseWriter, r *http.Request, host host, place address.Wayback) {
	x := &exchange{
		Handler: h, w: w, r: r, url: place.URL, modifier: place.Modifier,
		visit: address.Visit{Way: address.Path, Date: place.Date, Collection: place.Collection, Port: host.port, Labels: h.labels},
	}
	if !x.readDate(place.Date) {
		return
	}
	if strings.Contains(place.Date, "-") {
		place.Date = x.date.Digits()
		redirect(w, place.Path(), http.StatusTemporaryRedirect)
		return
	}
	if place.View != address.Capture {
		x.serveOverview(place)
		return
	}
	isTimeGate := place.Date == "" && r.Header.Get("Accept-Datetime") != ""
	if place.Date == "" {
		w.Header().Add("Vary", "accept-datetime")
	}
	if isTimeGate && !x.readAcceptDatetime() {
		return
	}
	result, ok := x.resolve()
	if !ok {
		return
	}
	if isTimeGate && isRead(r) {
		place.Date, place.URL = period.Timestamp(result.Capture.Time), result.Capture.URL
		w.Header().Set("Link", api.Links(api.Base(r), place.Collection, &result.Capture))
		redirect(w, api.Base(r)+place.Path(), http.StatusFound)
		return
	}
	if better := x.betterAddress(host, &result); better != "" {
		redirect(w, better, http.StatusFound)
		return
	}
	x.answer(&result)
}

// serveOverview serves a calendar, a listing or a TimeMap.
func (x *exchange) serveOverview(place address.Wayback) {
	if !x.guardOwnPage(x.w, x.r) {
		return
	}
	switch {
	case place.View == address.Listing:
		x.ui.Listing(x.w, x.r, place.URL, place.Collection, x.date)
	case x.archive.Blocked(place.URL):
		x.fail(ErrBlocked)
	case place.View == address.Calendar:
		x.ui.Calendar(x.w, x.r, place.URL, place.Collection, x.date)
	default:
		x.api.TimeMap(x.w, x.r, place)
	}
}

// betterAddress returns where a browser that navigates to a wayback path would see the page more
// faithfully, or "". A modifier keeps it where it is.
func (x *exchange) betterAddress(host host, result *Result) string {
	site, _, ok := address.SiteOf(x.url)
	if !ok || x.modifier != "" || !isNavigation(x.r) {
		return ""
	}
	if site.Scheme != "ftp" && !result.Capture.Private && !x.options.PathsOnly {
		if isProxied(x.r) && x.proxyGives(site, result) {
			return x.url
		}
		if x.reachesOrigins(host) {
			origin := x.visit
			origin.Way = address.Origin
			if host.name == proxyName {
				origin.Port = x.options.Port
			}
			return origin.Address(x.url, "")
		}
	}
	// Under /web/http://example.org, a relative link would replace the host.
	if path, _, _ := strings.Cut(targetOf(x.r), "?"); spellingOf(x.url).path == "/" && !strings.HasSuffix(path, "/") {
		return x.visit.Address(x.url, "")
	}
	return ""
}

// isNavigation reports whether a browser is loading a page into a window. Browsers say so only to
// localhost and over HTTPS; elsewhere a frame looks the same.
func isNavigation(r *http.Request) bool {
	if destination := r.Header.Get("Sec-Fetch-Dest"); destination != "" {
		return r.Method == http.MethodGet && destination == "document"
	}
	if r.Header.Get("Sec-Fetch-Mode") == "navigate" {
		return r.Method == http.MethodGet
	}
	return r.Method == http.MethodGet && r.Header.Get("Upgrade-Insecure-Requests") != ""
}

// reachesOrigins reports whether the browser is on this machine and resolves names under
// localhost. With a password it would be asked for it again at every site.
func (x *exchange) reachesOrigins(host host) bool {
	agent := x.r.UserAgent()
	resolves := strings.Contains(agent, "Chrome/") || strings.Contains(agent, "Firefox/")
	local := host.name == "localhost" || host.name == "127.0.0.1" || host.name == "::1" || host.name == proxyName && x.options.Loopback
	return resolves && local && x.options.Password == ""
}

// proxyGives reports whether the original URL, through the proxy, shows the same capture.
func (x *exchange) proxyGives(site address.Site, result *Result) bool {
	if target, _ := parseHost(site.Host); target.isLoopback() || target.name == proxyName {
		return false
	}
	live, err := x.resolver.Resolve(x.r.Context(), Request{URL: x.url, Date: x.Handler.date.get(), Collection: x.options.Collection})
	return err == nil && live.Capture.Cursor() == result.Capture.Cursor()
}
