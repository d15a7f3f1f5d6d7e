package rewrite

import (
	"net/http"

	"revenant/replay/internal/rewrite/shim"
)

// Assets serves the shim, the banner and the players under address.Reserved. The optional
// players are looked for in playerDirs, in order. Nothing that it serves is archived or private,
// so any origin may read it.
func Assets(playerDirs []string) http.Handler {
	mux := http.NewServeMux()
	for _, bundle := range []*shim.Bundle{shim.Page, shim.Banner} {
		mux.Handle("GET "+bundle.Route, bundle)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		mux.ServeHTTP(w, r)
	})
}
