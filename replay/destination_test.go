package replay

import (
	"net/http/httptest"
	"strings"
	"testing"
)

func TestDestination(t *testing.T) {
	const fromPage = "Referer: http://a.test/|User-Agent: Mozilla/5.0 Gecko|"
	type answers struct {
		name                   string
		window, embedded, seen bool
	}
	for _, test := range []struct {
		method, headers string
		want            answers
	}{
		{"GET", "Accept: */*", answers{seen: true}},
		{"GET", "Sec-Fetch-Dest: document", answers{name: "document", window: true, seen: true}},
		{"POST", "Sec-Fetch-Dest: document", answers{name: "document", seen: true}},
		{"GET", "Sec-Fetch-Dest: iframe|Sec-Fetch-Mode: navigate", answers{name: "iframe", seen: true}},
		{"GET", "Sec-Fetch-Dest: script", answers{name: "script", embedded: true}},
		{"GET", "Sec-Fetch-Dest: empty", answers{name: "empty"}},
		{"GET", "Sec-Fetch-Mode: navigate", answers{window: true, seen: true}},
		{"GET", fromPage + "Accept: text/html,application/xhtml+xml|Upgrade-Insecure-Requests: 1", answers{window: true, seen: true}},
		{"GET", fromPage + "Accept: text/css,*/*", answers{name: "style", embedded: true}},
		{"GET", fromPage + "Accept: image/avif,*/*", answers{name: "empty", embedded: true}},
		{"GET", fromPage + "Accept: image/webp,*/*", answers{name: "empty"}},
		{"GET", "User-Agent: Mozilla/3.0|Accept: image/gif, */*", answers{seen: true}},
	} {
		r := httptest.NewRequest(test.method, "/", nil)
		for header := range strings.SplitSeq(test.headers, "|") {
			name, value, _ := strings.Cut(header, ": ")
			r.Header.Set(name, value)
		}
		d := destinationOf(r)
		if got := (answers{d.name(), d.isWindow(), d.isEmbedded(), d.mayBeSeen()}); got != test.want {
			t.Errorf("%s with %s: got %+v, want %+v", test.method, test.headers, got, test.want)
		}
	}
}
