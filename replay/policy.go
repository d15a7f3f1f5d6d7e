package replay

import (
	"net/http"
	"path"
	"strings"

	"revenant/index"
	"revenant/replay/internal/address"
)

const (
	inline = " data: blob: 'unsafe-inline' 'unsafe-eval'"

	// A wayback path shares the UI's host, so its page must not have that origin.
	pathPolicy = "sandbox allow-scripts allow-forms allow-modals allow-popups allow-popups-to-escape-sandbox " +
		"allow-top-navigation allow-downloads allow-pointer-lock; default-src 'self'" + inline + "; form-action 'self'"

	// A page may have the UI's origin only if nothing in it, or opened by it, can run a script.
	scriptlessPolicy = "sandbox allow-same-origin allow-forms allow-popups allow-top-navigation allow-downloads; " +
		"default-src 'self' data: 'unsafe-inline'; script-src 'none'; object-src 'none'; form-action 'self'"

	privatePolicy = "sandbox allow-popups allow-popups-to-escape-sandbox allow-downloads; " +
		"default-src 'self' data: 'unsafe-inline'; script-src 'none'; object-src 'none'; form-action 'none'; frame-ancestors 'self'"
)

// confine sets the headers that keep a capture away from the live web, the UI and private captures.
func (x *exchange) confine(header http.Header, c *index.Capture) {
	switch {
	case c.Private:
		header.Set("Content-Security-Policy", privatePolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		// A sandboxed message is a stranger to its own images and styles, so those must stay open.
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
		// Browsers move pages to HTTPS unasked, and would then refuse their HTTP scripts and frames.
		if strings.HasPrefix(x.url, "https:") && strings.HasPrefix(c.URL, "http:") && x.r.Header.Get("Sec-Fetch-Mode") == "navigate" {
			header.Set("Content-Security-Policy", "upgrade-insecure-requests")
		}
		return // through the proxy, all that a page asks for comes here
	}
	header.Set("X-Dns-Prefetch-Control", "off")
}

// needsOwnOrigin reports whether a page would lose its images, styles and frames without the UI's
// origin: Chromium sends the password for no other. A cookie in its place would serve foreign
// pages too, and a key in the address could be carried off by the page's scripts.
func (x *exchange) needsOwnOrigin() bool {
	return x.options.Password != "" && x.visit.Way == address.Path && !isProxied(x.r) && strings.Contains(x.r.UserAgent(), "Chrome/")
}

// isFontOrScript goes by the capture alone: any foreign page can send Origin: null, with any
// modifier, and must get no more than a script element would give it.
func isFontOrScript(c *index.Capture) bool {
	if strings.HasSuffix(c.MIME, "javascript") || strings.HasSuffix(c.MIME, "ecmascript") || strings.Contains(c.MIME, "font") {
		return true
	}
	switch strings.ToLower(path.Ext(spellingOf(c.URL).path)) {
	case ".woff", ".woff2", ".ttf", ".otf", ".eot":
		return isVague(c.MIME)
	}
	return false
}

// grantCrossOrigin lets one replayed site read another, which the archived headers cannot do once
// origins have changed. It reports whether the request was a preflight, which it has answered.
func (x *exchange) grantCrossOrigin() (answered bool) {
	origin := x.r.Header.Get("Origin")
	if origin == "" || !x.isReplayed(origin) {
		return false
	}
	header := x.w.Header()
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Allow-Credentials", "true")
	method := x.r.Header.Get("Access-Control-Request-Method")
	if x.r.Method != http.MethodOptions || method == "" {
		return false
	}
	header.Set("Access-Control-Allow-Methods", method)
	header["Access-Control-Allow-Headers"] = x.r.Header["Access-Control-Request-Headers"]
	x.w.WriteHeader(http.StatusNoContent)
	return true
}

func withdrawCrossOrigin(header http.Header) {
	header.Del("Access-Control-Allow-Origin")
	header.Del("Access-Control-Allow-Credentials")
}

// isReplayed reports whether a page of that origin can only have come from this archive.
func (x *exchange) isReplayed(origin string) bool {
	site, rest, ok := address.SiteOf(origin)
	if !ok || rest != "" {
		return false
	}
	if x.visit.Way == address.Origin {
		label, isOrigin := strings.CutSuffix(site.Host, address.Domain)
		_, known := x.labels.Site(label)
		return isOrigin && known && site.Scheme == "http" && site.Port == x.visit.Port
	}
	// Browsers fetch loopback pages without the proxy, and some proxy only chosen hosts.
	if from, _ := parseHost(site.Host); from.isLoopback() {
		return false
	}
	archived, _ := x.hasPublicHost(origin) // on an error nothing is granted, and resolving reports it
	return archived
}
