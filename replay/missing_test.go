package replay_test

import (
	"fmt"
	"html"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

// spellings are ways to write the URL of one page. Some share a key, and some are variants.
var spellings = []string{
	"http://a.test/%s", "http://a.test/%s/", "http://www.a.test/%s", "https://a.test/%s/", "http://a.test/%s/index.html",
	"http://a.test/%s.css", "http://a.test/%s.css?v=1", "http://a.test/%s.css?v=2", "http://a.test/%s?id=1",
	"http://a.test/%s?id=1&t=1256040000001", "http://a.test/%s?id=1&amp;t=1256040000002",
	"http://a.test/%s;jsessionid=0a1b2c3d4e5f60718293a4b5c6d7e8f9", "http://old.test/%s", "http://old.test/%s/",
}

// randomCapture returns a capture of a URL in one of the conditions that the resolver tells apart.
func randomCapture(random *rand.Rand, url string) testkit.Record {
	r := testkit.Record{URL: url, Date: fmt.Sprint(2001 + random.IntN(5)), Body: "content of " + url, Header: []string{"Content-Type: text/plain"}}
	switch random.IntN(8) {
	case 0:
		r.Status = http.StatusNotFound
	case 1:
		r.Type = "revisit"
		r.Body = "never added"
	case 2:
		r.Status = http.StatusNotModified
		r.Body = ""
	case 3:
		r.Status = http.StatusFound
		r.Header = append(r.Header, "Location: "+url)
	case 4:
		r.Status = http.StatusMovedPermanently
		r.Header = append(r.Header, "Location: http://elsewhere.test/")
	}
	return r
}

func TestALinkIsReportedMissingExactlyWhenReplayAnswers404(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var records []testkit.Record
	var links []string
	var page strings.Builder
	for n := range 600 {
		name := fmt.Sprint("page", n)
		anySpelling := func() string { return fmt.Sprintf(spellings[random.IntN(len(spellings))], name) }
		for range random.IntN(5) {
			records = append(records, randomCapture(random, anySpelling()))
		}
		links = append(links, anySpelling())
		fmt.Fprintf(&page, "<a href=%q>link</a>\n", html.EscapeString(links[n]))
	}
	a := served.Archive(t, append(records, testkit.Record{URL: "http://a.test/", Body: page.String()})...)
	if err := a.IndexText(t.Context(), nil); err != nil {
		t.Fatal(err)
	}

	if _, err := a.SetAlias(index.Alias{From: "old.test", To: "a.test"}); err != nil {
		t.Fatal(err)
	}

	reported := map[string]bool{}
	for missing, err := range a.Owner().MissingURLs(t.Context(), index.MissingQuery{}) {
		if err != nil {
			t.Fatal(err)
		}
		reported[missing.URL] = true
	}
	if len(reported) < 100 || len(reported) > 500 {
		t.Fatalf("%d of %d links are missing, which shows too little", len(reported), len(links))
	}

	server := served.Start(t, a, replay.Options{})
	for _, link := range links {
		reply := server.Direct.Get("/web/" + link)
		// The server's own redirect, which adds or removes a slash, is not yet the answer.
		if reply.Status == http.StatusFound && reply.Header.Get("Memento-Datetime") == "" {
			reply = server.Direct.Get(reply.Header.Get("Location"))
		}
		if reported[link] != (reply.Status == http.StatusNotFound) {
			t.Errorf("%s: replay answers %d, but reported missing is %v", link, reply.Status, reported[link])
		}
	}
}
