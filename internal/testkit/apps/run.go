package apps

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"revenant/internal/testkit"
)

// pagePatience is how long a page may log nothing. It is longer than check.js gives one check, so
// that a check that hangs does not cost those after it.
const pagePatience = 45 * time.Second

// Results are what the checks gave, as JSON, by their names.
type Results map[string]string

// Differences describes each check that did not give in a replay what it gave in r.
func (r Results) Differences(replay Results) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(r)) {
		got, ran := replay[name]
		if !ran {
			got = "nothing"
		}
		if got != r[name] {
			lines = append(lines, fmt.Sprintf("%s: gave %.200s, and live %.200s", name, got, r[name]))
		}
	}
	return lines
}

// A Way is a way to see the suite's pages.
type Way struct {
	Browser testkit.BrowserOptions
	Address func(url string) string // where the browser must go for a page
}

// Original is the Address of a Way through a proxy.
func Original(url string) string { return url }

// Record runs the suite against the live sites, in the named Chromium. Every check must work there.
func (l *Live) Record(ctx context.Context, chromium string) (Results, error) {
	server := httptest.NewServer(l)
	defer server.Close()
	way := Way{Browser: testkit.BrowserOptions{Proxy: server.Listener.Addr().String()}, Address: Original}
	results, unfinished, err := l.run(ctx, chromium, way)
	for name, result := range results {
		if strings.HasPrefix(result, "threw ") {
			unfinished = append(unfinished, name+" "+result)
		}
	}
	if err == nil && unfinished != nil {
		err = fmt.Errorf("the suite fails on the live sites: %s", strings.Join(unfinished, "\n"))
	}
	return results, err
}

// Replay runs the suite in a new browser.
func (l *Live) Replay(ctx context.Context, chromium string, way Way) (Results, error) {
	results, _, err := l.run(ctx, chromium, way)
	return results, err
}

// run also returns the pages whose checks never ended.
func (l *Live) run(ctx context.Context, chromium string, way Way) (results Results, unfinished []string, err error) {
	tab, closeBrowser, err := testkit.StartBrowser(ctx, chromium, way.Browser)
	if err != nil {
		return nil, nil, err
	}
	defer closeBrowser()
	log := &checkLog{results: Results{}, ended: make(chan struct{}, len(l.Pages))}
	if err := chromedp.Listen(tab, log.note); err != nil {
		return nil, nil, err
	}
	for _, page := range l.Pages {
		if err := chromedp.Do(tab, chromedp.Navigate(way.Address(page))); err != nil {
			return nil, nil, fmt.Errorf("opening %s: %w", page, err)
		}
		if !log.awaitEnd() {
			unfinished = append(unfinished, page)
		}
	}
	log.lock.Lock()
	defer log.lock.Unlock()
	return maps.Clone(log.results), unfinished, nil
}

// A checkLog collects what check.js writes to the console, from any frame.
type checkLog struct {
	lock    sync.Mutex
	results Results
	ended   chan struct{}
}

func (c *checkLog) count() int {
	c.lock.Lock()
	defer c.lock.Unlock()
	return len(c.results)
}

// awaitEnd waits for as long as results keep coming, and reports whether the page's checks ended.
func (c *checkLog) awaitEnd() bool {
	for {
		before := c.count()
		select {
		case <-c.ended:
			return true
		case <-time.After(pagePatience):
			if c.count() == before {
				return false
			}
		}
	}
}

func (c *checkLog) note(event any) {
	call, isCall := event.(*runtime.EventConsoleAPICalled)
	if !isCall {
		return
	}
	words := make([]string, len(call.Args))
	for i, argument := range call.Args {
		_ = json.Unmarshal(argument.Value, &words[i]) // What is not a string is not ours.
	}
	switch {
	case len(words) == 3 && words[0] == "check":
		c.lock.Lock()
		defer c.lock.Unlock()
		c.results[words[1]] = words[2]
	case slices.Equal(words, []string{"checks ended"}):
		select {
		case c.ended <- struct{}{}:
		default:
		}
	}
}
