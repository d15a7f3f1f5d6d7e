package fidelity

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

const (
	byProxy  = "proxy"
	byOrigin = "origin"
	byPath   = "path"
	// bySandbox is a wayback path in a browser that cannot reach the content host.
	bySandbox = "sandbox"
)

var everyWay = []string{byProxy, byOrigin, byPath, bySandbox}

// A tab is a browser that replays an archive in one way, and a record of what it did.
type tab struct {
	ctx    context.Context
	t      *testing.T
	way    string
	server *served.Server

	mu       sync.Mutex
	loaded   map[string]bool // the fixtures that were answered
	statuses map[string]int  // by address
	faults   []string        // requests that left, and uncaught errors
}

// inWays runs a test in a browser of its own for each way. No request may leave.
func inWays(t *testing.T, a *index.Archive, o replay.Options, ways []string, test func(*testing.T, *tab)) {
	for _, way := range ways {
		t.Run(way, func(t *testing.T) {
			o.PathsOnly = way == byPath || way == bySandbox
			b := &tab{t: t, way: way, server: served.Start(t, a, o), loaded: map[string]bool{}, statuses: map[string]int{}}
			options := testkit.BrowserOptions{NoContentHost: way == bySandbox}
			if way == byProxy {
				options.Proxy, options.TrustSPKI = b.server.Address, b.server.CA.SPKIHash()
			}
			b.ctx = testkit.Browser(t, options)
			if err := chromedp.Listen(b.ctx, b.record); err != nil {
				t.Fatal(err)
			}
			defer func() {
				b.mu.Lock()
				defer b.mu.Unlock()
				for _, fault := range b.faults {
					t.Error(fault)
				}
			}()
			test(t, b)
		})
	}
}

func (b *tab) record(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if b.leaves(e.Request.URL) {
			b.faults = append(b.faults, "a request left for "+e.Request.URL)
		}
	case *network.EventResponseReceived:
		b.statuses[e.Response.URL] = int(e.Response.Status)
		b.loaded[fmt.Sprint(e.Response.Headers[fixtureHeader])] = true
	case *runtime.EventExceptionThrown:
		details := e.ExceptionDetails
		if details.Exception != nil {
			details.Text = details.Exception.Description
		}
		b.faults = append(b.faults, "uncaught in "+details.URL+": "+details.Text)
	}
}

// excuse forgets the faults so far that hold the text.
func (b *tab) excuse(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.faults = slices.DeleteFunc(b.faults, func(fault string) bool { return strings.Contains(fault, text) })
}

// leaves counts even a request that the server's CSP then stops.
func (b *tab) leaves(address string) bool {
	if b.way == byProxy || !strings.HasPrefix(address, "http") {
		return false
	}
	u, err := url.Parse(address)
	if err != nil || u.Port() != b.server.Port {
		return true
	}
	return b.way != byOrigin && !strings.HasPrefix(u.Path, "/web/") && !strings.HasPrefix(u.Path, "/__revenant/") && u.Path != "/favicon.ico"
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) open(original string) {
	b.t.Helper()
	if b.way != byProxy {
		original = "http://" + b.server.Address + "/web/2005/" + original
	}
	b.do(chromedp.Navigate(original))
	switch b.way {
	case byPath:
		b.want(`[location.hostname, document.readyState]`, "localhost.,complete")
	case bySandbox:
		b.want(`[location.pathname.startsWith("/__revenant/key/"), document.readyState]`, "true,complete")
	}
}

// eventually waits until lack, which says what is still wrong, returns "".
func (b *tab) eventually(lack func() string) {
	b.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); lack() != ""; time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatal(lack())
		}
	}
}

func (b *tab) wantLoaded(fixtures ...string) {
	b.t.Helper()
	b.eventually(func() (lack string) {
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, fixture := range fixtures {
			if !b.loaded[fixture] {
				lack += "\nnever loaded: " + fixture
			}
		}
		return lack
	})
}

// want waits until an expression in the top page gives the text.
func (b *tab) want(expression, text string) {
	b.t.Helper()
	b.eventually(func() string {
		got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => String(await ("+expression+")))()", chromedp.EvalAwaitPromise))
		if err != nil || got != text {
			return fmt.Sprintf("%s is %q (%v), want %q", expression, got, err, text)
		}
		return ""
	})
}

// click clicks, as a person does, on the element that an expression gives.
func (b *tab) click(expression string) {
	b.t.Helper()
	b.want("!!"+expression, "true")
	at, err := chromedp.Run(b.ctx, chromedp.Evaluate[[2]float64](
		"(box => [box.x + box.width / 2, box.y + box.height / 2])("+expression+".getBoundingClientRect())"))
	if err != nil {
		b.t.Fatal(err)
	}
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (b *tab) screenshot(name string) { testkit.Screenshot(b.ctx, b.t, name+"-"+b.way) }
