package fidelity

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"revenant/index"
	"revenant/internal/testkit/webdriver"
	"revenant/replay"
)

// engineWays are the ways in that each browser besides Chromium can take.
var engineWays = map[webdriver.Engine][]string{
	webdriver.Firefox: everyWay,
	webdriver.WebKit:  {byProxy, byPath, bySandbox},
}

// A driven browser is Firefox or WebKit. Those are slow to start, so the tests share one of each.
// WebDriver says nothing of requests, so they pass a gateway that notes them for the current tab.
type driven struct {
	*webdriver.Browser
	gateway *httptest.Server
	tab     atomic.Pointer[tab]
}

var drivenBrowsers = map[webdriver.Engine]*driven{}

func TestMain(m *testing.M) {
	status := m.Run()
	for engine, d := range drivenBrowsers {
		if err := d.Close(); err != nil {
			fmt.Fprintln(os.Stderr, "closing", engine+":", err)
		}
		d.gateway.Close()
	}
	os.Exit(status)
}

// inBrowsers runs a test in Chromium, Firefox and WebKit, in every way in that each can take.
func inBrowsers(t *testing.T, a *index.Archive, o replay.Options, test func(*tab)) {
	t.Run("chromium", func(t *testing.T) {
		inWays(t, a, o, everyWay, func(_ *testing.T, b *tab) { test(b) })
	})
	for engine, ways := range engineWays {
		t.Run(string(engine), func(t *testing.T) {
			d := drivenBrowser(t, engine)
			for _, way := range ways {
				t.Run(way, func(t *testing.T) { d.run(newTab(t, a, o, way), test) })
			}
		})
	}
}

func drivenBrowser(t *testing.T, engine webdriver.Engine) *driven {
	if drivenBrowsers[engine] == nil {
		engine.Programs(t)
		d := &driven{}
		d.gateway = httptest.NewServer(d)
		d.Browser = webdriver.Start(t, engine, d.gateway.Listener.Addr().String())
		drivenBrowsers[engine] = d
	}
	return drivenBrowsers[engine]
}

func (d *driven) run(b *tab, test func(*tab)) {
	b.browser = d
	d.tab.Store(b)
	defer b.reportFaults()
	defer func() { b.must(d.Navigate("about:blank")) }()
	test(b)
}

// ServeHTTP passes a request to the current tab's server, and to no other.
func (d *driven) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b := d.tab.Load()
	isUnreachable := b != nil && b.way == bySandbox && r.URL.Hostname() == "localhost."
	if b == nil || r.Method == http.MethodConnect || isUnreachable {
		http.Error(w, "The gateway leads nowhere else.", http.StatusBadGateway)
		return
	}
	client := b.server.Direct
	if b.way == byProxy {
		client = b.server.Proxied
	} else if strings.HasSuffix(r.URL.Hostname(), ".example") {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.faults = append(b.faults, "a request left for "+r.URL.String())
		http.Error(w, "The gateway leads nowhere else.", http.StatusBadGateway)
		return
	}
	relay := httputil.ReverseProxy{
		Transport:    client.Transport,
		Rewrite:      func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
		ModifyResponse: func(response *http.Response) error {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.loaded[response.Header.Get(fixtureHeader)] = true
			return nil
		},
	}
	relay.ServeHTTP(w, r)
}
