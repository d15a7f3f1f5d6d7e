package replay

import (
	"errors"
	"net/http"
	"path/filepath"
	"strings"

	"revenant/index"
	"revenant/replay/internal/address"
	"revenant/replay/internal/ui"
)

// fail answers with a page that says why there is no capture to show.
func (x *exchange) fail(err error) {
	source, sourceFailed := errors.AsType[*index.SourceError](err)
	switch {
	case x.r.Context().Err() != nil:
		panic(http.ErrAbortHandler)
	case errors.Is(err, ErrNotArchived):
		x.miss()
	case errors.Is(err, ErrBlocked):
		x.problem(http.StatusUnavailableForLegalReasons, "This page is withheld", "The archive's keeper has blocked "+x.url+".")
	case errors.Is(err, index.ErrNoOriginal):
		x.problem(http.StatusNotFound, "The content is in another file",
			"The crawler noted that "+x.url+" was the same as in an earlier crawl. Add that crawl to see it.")
	case sourceFailed:
		x.options.Log.Warn("cannot replay", "url", x.url, "error", err)
		x.problem(http.StatusServiceUnavailable, "The source is not available", x.describe(*source))
	default:
		x.options.Log.Error("cannot replay", "url", x.url, "error", err)
		detail := "The server's log has the cause."
		if x.showsPaths() {
			detail = err.Error() + "."
		}
		x.problem(http.StatusBadGateway, "This capture cannot be read", detail)
	}
}

// showsPaths reports whether an error page may hold file paths. On a replayed origin an archived
// script could read it.
func (x *exchange) showsPaths() bool {
	return !x.options.Public && x.visit.Way == address.Path
}

func (x *exchange) describe(source index.SourceError) string {
	path, cure := source.Path, "connect its disk"
	if index.IsURL(path) {
		path, _, _ = strings.Cut(path, "?") // A query may hold a token.
		cure = "check its server and try again"
	}
	switch {
	case x.showsPaths():
		return source.Error() + "."
	case x.options.Public:
		return "The file that holds this capture is offline or has changed."
	case source.Changed:
		return filepath.Base(path) + " has changed since it was added: restore it, or add it again."
	}
	return filepath.Base(path) + " is offline: " + cure + ", or relocate it if it has moved."
}

func (x *exchange) problem(status int, title, detail string) {
	x.w.Header().Set("Cache-Control", "no-store")
	x.ui.Problem(x.w, x.r, status, title, detail, x.home())
}

func (x *exchange) miss() {
	x.w.Header().Set("Cache-Control", "no-store")
	if isEmbedded(x.r) {
		http.Error(x.w, "Not in the archive.", http.StatusNotFound)
		return
	}
	x.ui.Miss(x.w, x.r, ui.Miss{
		URL: x.url, Date: x.date.Digits(), Collection: x.visit.Collection, Home: x.home(),
		Href: func(url string) string { return x.visit.Address(url, "") },
	})
}

// isEmbedded reports whether a browser wants something that no person will read as a page.
func isEmbedded(r *http.Request) bool {
	switch r.Header.Get("Sec-Fetch-Dest") {
	case "image", "style", "script", "font", "audio", "video":
		return true
	}
	accept := r.Header.Get("Accept")
	return r.ProtoAtLeast(1, 1) && (strings.HasPrefix(accept, "image/avif") || strings.HasPrefix(accept, "text/css"))
}
