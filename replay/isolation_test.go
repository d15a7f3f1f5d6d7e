package replay_test

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

//go:embed testdata/hostile.js
var hostileScript string

// barePage runs scripts but is never rewritten, so that only the server's headers hold it in.
const barePage = `<html xmlns="http://www.w3.org/1999/xhtml"><body>secret</body></html>`

// A liveServer stands for the live web, and for a foreign site.
type liveServer struct {
	*httptest.Server
	lock  sync.Mutex
	paths []string
}

func startLive(t *testing.T) *liveServer {
	live := &liveServer{}
	live.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		live.lock.Lock()
		defer live.lock.Unlock()
		live.paths = append(live.paths, r.URL.Path)
		_, _ = io.WriteString(w, "<html>live")
	}))
	t.Cleanup(live.Close)
	return live
}

func (l *liveServer) requests() []string {
	l.lock.Lock()
	defer l.lock.Unlock()
	return slices.Clone(l.paths)
}

func isolationServer(t *testing.T) *served.Server {
	bare := []string{"Content-Type: application/xml"}
	return served.Start(t, served.Archive(t, append(records(twoDates),
		testkit.Record{URL: "http://hostile.example.org/", Header: bare, Body: barePage},
		testkit.Record{URL: "http://victim.example.org/", Header: append(bare, "Set-Cookie: header=1; Domain=victim.example.org"), Body: barePage})...), replay.Options{})
}

func visit(tab context.Context, t *testing.T, url string) {
	t.Helper()
	if err := chromedp.Do(tab, chromedp.Navigate(url)); err != nil {
		t.Fatalf("%s: %v", url, err)
	}
}

// attempt runs a call of testdata/hostile.js in the tab's page, and returns its result as text.
func attempt(tab context.Context, t *testing.T, call string, arguments ...any) string {
	t.Helper()
	code := "(async () => {" + hostileScript + "\nreturn String(await " + fmt.Sprintf(call, arguments...) + ")})()"
	result, err := chromedp.Run(tab, chromedp.Evaluate[string](code, chromedp.EvalAwaitPromise))
	if err != nil {
		t.Fatalf("%s: %v", call, err)
	}
	return result
}

// checkShutOut has the tab's page try to read the UI and the API, and to change a setting.
func checkShutOut(tab context.Context, t *testing.T, s *served.Server, own string) {
	t.Helper()
	for path, secret := range map[string]string{"/": "Revenant", "/api/status": "captures", "/cdx?url=a.test": "test,a)"} {
		if got := attempt(tab, t, "read(%q, %q)", own+path, secret); got != "" {
			t.Errorf("%s%s was read by %s", own, path, got)
		}
	}
	attempt(tab, t, "post(%q, %q)", own+"/_/proxy-date", "date=2001&token="+token(t, s))
	s.Proxied.Get("http://a.test/").Want(t, 200, "late")
}

func TestIsolationInChromium(t *testing.T) {
	s, live := isolationServer(t), startLive(t)
	tab := testkit.Browser(t, testkit.BrowserOptions{})
	own := "http://" + s.Address
	content, keyed := "http://localhost.:"+s.Port, keyedRoot(t, s)
	origin := func(site string) string { return "http://" + site + "-example-org--0.localhost:" + s.Port + "/" }

	t.Run("the attempts work where nothing stops them", func(t *testing.T) {
		control := startLive(t)
		visit(tab, t, control.URL)
		if got := attempt(tab, t, "read(%q, 'live')", control.URL+"/other"); got != "fetch,frame,window" {
			t.Errorf("only %q could read", got)
		}
		attempt(tab, t, "reach(%q)", control.URL)
		for _, path := range []string{"/fetch", "/image", "/script", "/style", "/frame", "/module", "/socket", "/worker"} {
			if !slices.Contains(control.requests(), path) {
				t.Errorf("%s was not requested", path)
			}
		}
	})
	t.Run("a foreign page", func(t *testing.T) {
		visit(tab, t, startLive(t).URL)
		checkShutOut(tab, t, s, own)
		for _, url := range []string{own + "/web/id_/victim.example.org/", content + "/web/id_/victim.example.org/", origin("victim")} {
			if got := attempt(tab, t, "read(%q, 'secret')", url); got != "" {
				t.Errorf("%s was read by %s", url, got)
			}
		}
	})
	for name, page := range map[string]string{
		"a wayback path":   own + "/web/id_/hostile.example.org/",
		"the content host": content + "/web/id_/hostile.example.org/",
		"under a key":      own + keyed + "/web/id_/hostile.example.org/",
		"a site origin":    origin("hostile"),
	} {
		t.Run(name, func(t *testing.T) {
			visit(tab, t, page)
			attempt(tab, t, "reach(%q)", live.URL)
			checkShutOut(tab, t, s, own)
			for url, secret := range map[string]string{
				content + "/api/status": "text_pending", own + keyed + "/api/status": "text_pending", own + entrance + "/web/a.test/": "Sandboxed",
			} {
				if got := attempt(tab, t, "read(%q, %q)", url, secret); got != "" {
					t.Errorf("%s was read by %s", url, got)
				}
			}
			if got := live.requests(); got != nil {
				t.Errorf("the live server got %q", got)
			}
		})
	}
	t.Run("cookies and storage", func(t *testing.T) {
		const state = "[document.cookie, localStorage.length]"
		visit(tab, t, origin("victim"))
		attempt(tab, t, "(localStorage.kept = 1, document.cookie = 'script=1', document.cookie = 'wide=1; Domain=localhost')")
		if got := attempt(tab, t, state); got != "header=1; script=1,1" {
			t.Errorf("the site itself has %q", got)
		}
		visit(tab, t, origin("hostile"))
		if got := attempt(tab, t, state); got != ",0" {
			t.Errorf("another site has %q", got)
		}
		if got := attempt(tab, t, "read(%q, 'secret')", origin("victim")); got != "fetch" {
			t.Errorf("a replayed site can be read by %q, want by fetch alone", got)
		}
	})
}

func TestIsolationThroughTheProxyInChromium(t *testing.T) {
	s, live := isolationServer(t), startLive(t)
	tab := testkit.Browser(t, testkit.BrowserOptions{Proxy: s.Address, TrustSPKI: s.CA.SPKIHash()})
	visit(tab, t, "http://hostile.example.org/")
	attempt(tab, t, "reach(%q)", live.URL)
	checkShutOut(tab, t, s, "http://revenant")
	checkShutOut(tab, t, s, "http://"+s.Address)
	visit(tab, t, live.URL)
	if got := live.requests(); got != nil {
		t.Errorf("the live server got %q", got)
	}
}
