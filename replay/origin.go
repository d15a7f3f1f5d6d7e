package replay

import (
	"net/http"
	"strings"

	"revenant/index/urlkey"
	"revenant/replay/internal/address"
	"revenant/replay/internal/locale"
)

// serveOrigin answers on a site origin, where a path is the original site's.
func (h *Handler) serveOrigin(w http.ResponseWriter, r *http.Request, label, port string) {
	site, known := h.labels.Site(label)
	target := targetOf(r)
	visit := h.newVisit(r, address.Origin, port)
	visit.Date = site.Date
	visit.Collection = site.Collection
	x := h.newExchange(w, r, site.Origin()+target, visit)
	switch {
	case !known:
		x.showFailure(http.StatusNotFound, locale.M("This address has expired"),
			locale.M("It names no archived site. Addresses like this one are temporary: "+
				"open the page again from the archive, and bookmark its /web/ address."))
	case strings.HasPrefix(target, address.Go):
		x.serveGo(urlkey.Normalize(strings.TrimPrefix(target, address.Go)))
	case strings.HasPrefix(target, address.Source+"/"):
		x.url = site.Origin() + strings.TrimPrefix(target, address.Source)
		x.modifier = address.Identity
		if x.readDate(site.Date) {
			x.replay()
		}
	case target == cookiesPath:
		x.serveCookies()
	case target == closedPath:
		h.serveClosed(w, r)
	case strings.HasPrefix(target, address.Reserved):
		h.assets.ServeHTTP(w, r)
	case x.readDate(site.Date):
		x.replay()
	}
}

// serveGo sends the browser to the origin of a site whose label the shim cannot work out.
func (x *exchange) serveGo(url string) {
	if _, _, ok := address.SiteOf(url); !ok {
		x.showFailure(http.StatusBadRequest, locale.M("That is not a web address"),
			locale.M("Only http, https and ftp addresses can be replayed."))
		return
	}
	redirect(x.w, x.visit.Address(url, ""), http.StatusTemporaryRedirect)
}
