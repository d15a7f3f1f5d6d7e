package apps

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
)

// ServePeer serves ReplayWeb.page on loopback, as a site would that embeds it to show one WARC. The
// folder holds what install.sh has unpacked. The caller closes the server.
func ServePeer(packages, warc string) (*httptest.Server, Way) {
	source := "/" + filepath.Base(warc)
	mux := http.NewServeMux()
	for route, file := range map[string]string{
		"/ui.js":        filepath.Join(packages, "replaywebpage", "ui.js"),
		"/replay/sw.js": filepath.Join(packages, "replaywebpage", "sw.js"),
		"/replay/ui.js": filepath.Join(packages, "replaywebpage", "ui.js"),
		source:          warc,
	} {
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, file) })
	}
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		const page = `<!doctype html><body style="margin: 0; height: 100vh"><script src="/ui.js"></script>` +
			`<replay-web-page embed="replayonly" source="%s" url="%s"></replay-web-page>`
		fmt.Fprintf(w, page, html.EscapeString(source), html.EscapeString(r.FormValue("page")))
	})
	server := httptest.NewServer(mux)
	return server, Way{Address: func(page string) string { return server.URL + "/?page=" + url.QueryEscape(page) }}
}
