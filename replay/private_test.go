package replay

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/replay/internal/address"
)

func TestPrivateCapturesAreConfined(t *testing.T) {
	a, err := index.Create(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	const url, body = "http://a.test/app.js", "secret()"
	path := testkit.WriteWARC(t, filepath.Join(t.TempDir(), "a.warc"), testkit.Record{URL: url, Body: body, Header: []string{"Content-Type: text/javascript"}})
	if _, err := a.Add(t.Context(), []string{path}, index.AddOptions{NoText: true}); err != nil {
		t.Fatal(err)
	}
	h, err := NewHandler(a, Options{Loopback: true, Banner: BannerOn})
	if err != nil {
		t.Fatal(err)
	}
	result, err := h.archive.Resolve(t.Context(), index.Request{URL: url})
	if err != nil {
		t.Fatal(err)
	}
	result.Capture.Private = true
	ask := func(way address.Way, origin string) (*exchange, *httptest.ResponseRecorder) {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/web/"+url, nil)
		r.Header = http.Header{"Origin": {origin}, "Sec-Fetch-Dest": {"document"}, "User-Agent": {"Chrome/140"}}
		return h.newExchange(w, r, url, address.Visit{Way: way}), w
	}

	x, w := ask(address.Path, "null")
	x.host = host{name: "localhost"}
	if better := x.betterAddress(&result); better != "" {
		t.Errorf("a browser is sent to %s", better)
	}
	x.answer(&result)
	policy := w.Header().Get("Content-Security-Policy")
	if w.Body.String() != body || !strings.HasPrefix(policy, "sandbox") || strings.Contains(policy, "allow-scripts") ||
		w.Header().Get("Access-Control-Allow-Origin") != "" || w.Header().Get("Cross-Origin-Resource-Policy") != "same-origin" {
		t.Errorf("by wayback path: %v %q", w.Header(), w.Body)
	}

	x, w = ask(address.Proxy, "http://a.test")
	x.grantCrossOrigin()
	x.answer(&result)
	if w.Header().Get("Location") != "http://revenant/web/"+url || w.Header().Get("Access-Control-Allow-Origin") != "" {
		t.Errorf("through the proxy, on a host with public pages: %v %q", w.Header(), w.Body)
	}
}
