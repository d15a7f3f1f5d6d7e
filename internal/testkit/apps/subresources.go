package apps

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"revenant/internal/testkit"
)

// quietTime is how long a real page must load nothing to count as loaded.
const quietTime = 6 * time.Second

// originalURL finds the host and path of the original URL in a Memento link, or in a wayback path.
var originalURL = regexp.MustCompile(`(?:^<|_/)(?:https?:)?//([^?#>]*)`)

// Subresources opens a page, and returns the host and path of each archived file that it loads.
// Queries are left out, since many hold the time.
func Subresources(ctx context.Context, chromium string, way Way, page string) (map[string]bool, error) {
	tab, closeBrowser, err := testkit.StartBrowser(ctx, chromium, way.Browser)
	if err != nil {
		return nil, err
	}
	defer closeBrowser()
	var loaded sync.Map
	quiet := time.NewTimer(pagePatience)
	defer quiet.Stop()
	err = chromedp.Listen(tab, func(event any) {
		name := archivedName(responseIn(event))
		if name == "" {
			return
		}
		if _, isKnown := loaded.LoadOrStore(name, true); !isKnown {
			quiet.Reset(quietTime)
		}
	})
	if err != nil {
		return nil, err
	}
	if err := chromedp.Do(tab, chromedp.Navigate(way.Address(page))); err != nil {
		return nil, fmt.Errorf("opening %s: %w", page, err)
	}
	<-quiet.C
	names := map[string]bool{}
	for name := range loaded.Range {
		names[fmt.Sprint(name)] = true
	}
	return names, nil
}

// responseIn returns the response that an event tells of, or nil. A redirect has no event of its
// own, but comes with the request that follows it.
func responseIn(event any) *network.Response {
	switch e := event.(type) {
	case *network.EventResponseReceived:
		return e.Response
	case *network.EventRequestWillBeSent:
		return e.RedirectResponse
	}
	return nil
}

// archivedName returns the host and path that a response is a capture of, or "" if it is none.
func archivedName(response *network.Response) string {
	if response == nil || response.Status >= http.StatusBadRequest || !strings.HasPrefix(response.URL, "http") {
		return ""
	}
	found := originalURL.FindStringSubmatch(response.URL)
	if response.Headers["Memento-Datetime"] != nil && found == nil {
		found = originalURL.FindStringSubmatch(fmt.Sprint(response.Headers["Link"]))
	}
	if found == nil {
		return ""
	}
	return found[1]
}
