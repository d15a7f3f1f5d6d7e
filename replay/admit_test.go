package replay_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"revenant/index"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

func ask(h *replay.Handler, client, method, target string, body io.Reader, header ...string) served.Reply {
	r := httptest.NewRequest(method, target, body)
	r.Host = "localhost"
	r.RemoteAddr = client + ":1"
	for _, line := range header {
		name, value, _ := strings.Cut(line, ": ")
		r.Header.Set(name, value)
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return served.Reply{Status: w.Code, Header: w.Header(), Body: w.Body.String()}
}

// whileFull calls test while every slot is held by a script whose upload has stalled.
func whileFull(h *replay.Handler, test func()) {
	var uploads sync.WaitGroup
	defer uploads.Wait()
	for i := range h.Load().Slots {
		body, sender := io.Pipe()
		defer sender.Close()
		uploads.Go(func() { ask(h, fmt.Sprint("192.0.2.", i), http.MethodPost, "/__revenant/script", body) })
	}
	synctest.Wait()
	test()
}

func TestACrowdIsRefusedWhileReplayGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := served.Archive(t, file("/owls.html", "text/html", "owls"))
		h, err := replay.NewHandler(a, replay.Options{Public: true})
		if err != nil {
			t.Fatal(err)
		}
		get := func(target string, header ...string) served.Reply {
			return ask(h, "198.51.100.1", http.MethodGet, target, nil, header...)
		}
		const miss = "/web/2005/http://example.org/owl.html"
		if !strings.Contains(get(miss).Body, "owls.html") {
			t.Error("a quiet server suggests nothing")
		}
		whileFull(h, func() {
			for _, target := range []string{"/", "/web/2005/http://example.org/owls.html", "/cdx?url=example.org/owls.html", "/api/status", "/_/assets/base.css"} {
				get(target).Want(t, 200, "*")
			}
			ask(h, "198.51.100.1", http.MethodPost, "/__revenant/script", strings.NewReader("a = 1")).Want(t, 200, "a = 1")
			if reply := get(miss); reply.Status != 404 || strings.Contains(reply.Body, "owls.html") {
				t.Errorf("a miss got %d, or suggestions without a slot", reply.Status)
			}
		})
		for _, target := range []string{"/search?q=owls", "/_/reports/traps", "/_/diff", "/_/site?url=example.org", "/web/*/example.org/", "/web/*/example.org/*"} {
			whileFull(h, func() {
				reply := get(target, "Accept-Language: ja")
				reply.Want(t, 503, "*", "Retry-After: 5", "Refresh: 5", "Cache-Control: no-store")
				if !strings.Contains(reply.Body, "混み合っています") {
					t.Errorf("%s: %s", target, reply.Body)
				}
			})
		}
		for _, target := range []string{"/api/search?q=owls", "/api/mail", "/cdx?url=example.org/*", "/cdx/search/cdx?url=*.org",
			"/cdx/search/xd?url=*.org", "/wayback/available?url=example.org", "/web/timemap/link/example.org/"} {
			whileFull(h, func() {
				reply := get(target)
				reply.Want(t, 503, "*", "Retry-After: 5", "Content-Type: application/json")
				var refusal struct{ Error string }
				if err := json.Unmarshal([]byte(reply.Body), &refusal); err != nil || !strings.Contains(refusal.Error, "busy") {
					t.Errorf("%s: %s", target, reply.Body)
				}
			})
		}
		if load := h.Load(); load.Running != 0 || load.Busy != 13 {
			t.Errorf("%+v", load)
		}
	})
}

func TestOnlyThePublicHasATimeLimitOnAQuietServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := served.Archive(t, file("/owls.html", "text/html", "owls"))
		for _, c := range []struct {
			options replay.Options
			status  int
		}{
			{replay.Options{Loopback: true}, 200},
			{replay.Options{URL: "http://localhost", Password: "sesame"}, 200},
			{replay.Options{URL: "http://localhost"}, 503},
			{replay.Options{Public: true}, 503},
		} {
			h, err := replay.NewHandler(a, c.options)
			if err != nil {
				t.Fatal(err)
			}
			script, sender := io.Pipe()
			time.AfterFunc(time.Minute, func() { _ = sender.Close() })
			ask(h, "127.0.0.1", http.MethodPost, "/__revenant/script", script).Want(t, c.status, "*")
		}
	})
}

func TestACachedReportFollowsTheArchiveAndItsRules(t *testing.T) {
	a := served.Archive(t, file("/one/top.html", "text/html", "one"))
	c := served.Start(t, a, replay.Options{Public: true}).Direct
	wantListed := func(when, site string, want bool) {
		t.Helper()
		for range 2 {
			if reply := c.Get("/_/reports/hidden"); reply.Status != 200 || strings.Contains(reply.Body, site) != want {
				t.Fatalf("%s: status %d, and %s should be listed: %v", when, reply.Status, site, want)
			}
		}
	}
	wantListed("at first", "one/top.html", true)
	added := file("/top.html", "text/html", "two")
	added.URL = "http://two.test/top.html"
	path := served.AddRecords(t, a, "", added)
	wantListed("after an add", "two.test", true)
	if _, err := a.Block(t.Context(), index.Block{URL: "http://example.org/one/"}); err != nil {
		t.Fatal(err)
	}
	wantListed("after a block", "one/top.html", false)
	if _, err := a.Remove(t.Context(), []string{path}, nil); err != nil {
		t.Fatal(err)
	}
	wantListed("after a removal", "two.test", false)
}
