package replay

import (
	"net/http"
	"strings"

	"revenant/index"
	"revenant/replay/internal/address"
)

const (
	// inline is the sources that let a page use its own inline scripts, styles and data.
	inline = " data: blob: 'unsafe-inline' 'unsafe-eval'"

	// pathPolicy is for pages at wayback paths. They share the UI's host, so the sandbox must deny
	// them its origin.
	pathPolicy = "sandbox allow-scripts allow-forms allow-modals allow-popups allow-popups-to-escape-sandbox " +
		"allow-top-navigation allow-downloads allow-pointer-lock; default-src 'self'" + inline + "; form-action 'self'"

	// scriptlessPolicy lets a page have the UI's origin. That is safe only because nothing in the
	// page, or opened by it, can run a script.
	scriptlessPolicy = "sandbox allow-same-origin allow-forms allow-popups allow-top-navigation allow-downloads; " +
		"default-src 'self' data: 'unsafe-inline'; script-src 'none'; object-src 'none'; form-action 'self'"

	// privatePolicy is for private captures, which may run no script and be framed only by this
	// server.
	privatePolicy = "sandbox allow-popups allow-popups-to-escape-sandbox allow-downloads; " +
		"default-src 'self' data: 'unsafe-inline'; script-src 'none'; object-src 'none'; form-action 'none'; frame-ancestors 'self'"
)

// setContentPolicy sets the headers that keep a capture away from the live web, the UI and private captures.
func (x *exchange) setContentPolicy(header http.Header, c *index.Capture) {
	switch {
	case c.Private:
		header.Set("Content-Security-Policy", privatePolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		// A sandboxed page has an opaque origin, so even its own images and styles are cross-origin.
		if !strings.HasPrefix(c.MIME, "image/") && c.MIME != "text/css" {
			header.Set("Cross-Origin-Resource-Policy", "same-origin")
		}
	case x.needsOwnOrigin():
		header.Set("Content-Security-Policy", scriptlessPolicy)
	case x.visit.Way == address.Path:
		header.Set("Content-Security-Policy", pathPolicy)
		if x.r.Header.Get("Origin") == "null" && isFontOrScript(c) {
			header.Set("Access-Control-Allow-Origin", "null")
		}
	case x.visit.Way == address.Origin:
		origins := "'self' http://*" + strings.Replace(x.home(), "http://", ".", 1)
		header.Set("Content-Security-Policy", "default-src "+origins+inline+"; form-action "+origins)
	default:
		// Browsers move pages to HTTPS by themselves, and would then refuse their HTTP scripts and frames.
		wasUpgraded := strings.HasPrefix(x.url, "https:") && strings.HasPrefix(c.URL, "http:")
		if wasUpgraded && x.destination.navigates {
			header.Set("Content-Security-Policy", "upgrade-insecure-requests")
		}
		return // Through the proxy, every request of the page comes here, so no policy is needed.
	}
	header.Set("X-Dns-Prefetch-Control", "off")
}

// needsOwnOrigin reports whether a page would lose its images, styles and frames unless it has the
// UI's origin, because Chromium sends the password only for pages of that origin. The alternatives
// are unsafe: a cookie would be sent for foreign pages too, and a key in the address could be
// leaked by the page's scripts.
func (x *exchange) needsOwnOrigin() bool {
	isDirectPath := x.visit.Way == address.Path && !isProxied(x.r)
	return x.options.Password != "" && isDirectPath && strings.Contains(x.r.UserAgent(), "Chrome/")
}
