package apps

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
)

// peerPage embeds the viewer once its service worker is active. The viewer itself waits only until the worker is
// registered, and then tries its frame four times, 100 ms apart, which a busy machine can miss.
const peerPage = `<!doctype html><body style="margin: 0; height: 100vh"><script src="/ui.js"></script>
<template><replay-web-page embed="replayonly" source="%s" url="%s"></replay-web-page></template>
<script type="module">
const registration = await navigator.serviceWorker.register("/replay/sw.js?serveIndex=1", { scope: "/replay/" });
const worker = registration.active ?? registration.waiting ?? registration.installing;
while (worker.state !== "activated") await new Promise((resolve) => { worker.onstatechange = resolve; });
document.body.append(document.querySelector("template").content);
</script>`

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
		fmt.Fprintf(w, peerPage, html.EscapeString(source), html.EscapeString(r.FormValue("page")))
	})
	server := httptest.NewServer(mux)
	return server, Way{Address: func(page string) string { return server.URL + "/?page=" + url.QueryEscape(page) }}
}
