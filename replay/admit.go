package replay

import (
	"net/http"
	"strconv"

	"revenant/replay/internal/admission"
	"revenant/replay/internal/api"
	"revenant/replay/internal/incoming"
	"revenant/replay/internal/rewrite"
)

// Every page and API is costly, and is served through the gate, unless it is listed as cheap here or in the
// UI's cheapPatterns. Replay itself never passes the gate.

// cheapPaths are the APIs that do not need a slot. The CDX API takes one itself, unless its query is quick.
var cheapPaths = map[string]bool{"/api/status": true, "/cdx": true, "/cdx/search/cdx": true, "/cdx/search/xd": true}

// cheapScript is the size up to which rewriting a posted script costs no more than replaying one. The page
// that posts it is held up meanwhile.
const cheapScript = 64 << 10

// Load counts the costly requests, such as searches and reports, that are at work, waiting or refused.
type Load = admission.Load

// Load returns the counters of costly requests. Copies of a Handler share them.
func (h *Handler) Load() Load {
	return h.gate.Load()
}

// admit serves a costly request in a slot. If there is no room, it sets Retry-After and calls refuse.
func (h *Handler) admit(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc, refuse func(admission.Refusal)) {
	request := h.costly(r, serve)
	request.Refuse = func(refusal admission.Refusal) {
		w.Header().Set("Retry-After", strconv.Itoa(int(refusal.RetryAfter().Seconds())))
		w.Header().Set("Cache-Control", "no-store")
		refuse(refusal)
	}
	h.gate.Serve(w, r, request)
}

// costly describes a request to the gate. The public is never kept waiting, while the owner and those who have
// the password get even a slow answer to their first request.
func (h *Handler) costly(r *http.Request, serve http.HandlerFunc) admission.Request {
	return admission.Request{Client: incoming.Client(r), Prompt: h.options.Public, Serve: serve}
}

// admitPage is admit with a page for a refusal.
func (h *Handler) admitPage(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
	h.admit(w, r, serve, func(refusal admission.Refusal) { h.ui.Refuse(w, r, refusal) })
}

// admitAPI is admit with JSON for a refusal.
func (h *Handler) admitAPI(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
	h.admit(w, r, serve, func(refusal admission.Refusal) { api.WriteError(w, refusal.Status(), refusal.Error()) })
}

// admitIfFree serves a request in a slot if one is free now, and otherwise answers with the cheap substitute.
func (h *Handler) admitIfFree(w http.ResponseWriter, r *http.Request, serve, substitute http.HandlerFunc) {
	request := h.costly(r, serve)
	request.Optional = true
	request.Refuse = func(admission.Refusal) { substitute(w, r) }
	h.gate.Serve(w, r, request)
}

// gatedAPI returns the handler of an API, behind the gate unless its path is cheap.
func (h *Handler) gatedAPI(path string, serve http.HandlerFunc) http.HandlerFunc {
	if cheapPaths[path] {
		return serve
	}
	return func(w http.ResponseWriter, r *http.Request) { h.admitAPI(w, r, serve) }
}

func (h *Handler) serveUI(w http.ResponseWriter, r *http.Request) {
	if h.ui.IsCheap(r) {
		h.ui.ServeHTTP(w, r)
		return
	}
	h.admitPage(w, r, h.ui.ServeHTTP)
}

func (h *Handler) serveCDX(w http.ResponseWriter, r *http.Request, dialect api.Dialect, collection string) {
	if !h.api.QuickCDX(w, r, dialect, collection) {
		h.admitAPI(w, r, func(w http.ResponseWriter, r *http.Request) { h.api.CDX(w, r, dialect, collection) })
	}
}

// gatedAssets returns the handler of the shim's files, with the rewriting of long scripts behind the gate.
func (h *Handler) gatedAssets(assets http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isRead(r) && !rewrite.IsPlayerFile(r.URL.Path) {
			compressed(assets)(w, r)
			return
		}
		if isRead(r) || 0 <= r.ContentLength && r.ContentLength <= cheapScript {
			assets.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Access-Control-Allow-Origin", "*")
		h.admitAPI(w, r, assets.ServeHTTP)
	})
}
