package replay_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"revenant/index"
	"revenant/internal/period"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
	"revenant/replay"
	"revenant/replay/internal/rewrite"
)

// bannerSettings is what a page's banner is told.
type bannerSettings struct {
	Dated      rewrite.Dated
	Permalink  string
	Neighbours rewrite.Neighbours
}

func bannerOf(t *testing.T, reply served.Reply) (settings bannerSettings) {
	t.Helper()
	found := regexp.MustCompile(`data-revenant='([^']*)'`).FindStringSubmatch(reply.Body)
	if found == nil {
		t.Fatalf("no banner in %d %q", reply.Status, reply.Body)
	}
	if err := json.Unmarshal([]byte(found[1]), &settings); err != nil {
		t.Fatal(err)
	}
	return settings
}

func TestBannerCountsWhatItCanStepThrough(t *testing.T) {
	page := func(url, date string) testkit.Record { return testkit.Record{URL: url, Date: date, Body: "<p>" + url} }
	a := served.Archive(t,
		page("http://a.test/photo.html", "2001"), page("http://a.test/Photo.html", "2002"),
		page("http://a.test/photo.html", "2003"), page("http://a.test/Photo.html", "2004"),
		testkit.Record{URL: "http://a.test/photo.html", Date: "2005", Status: http.StatusFound, Header: []string{"Location: http://b.test/"}})
	c := served.Start(t, a, replay.Options{}).Direct
	got := bannerOf(t, c.Get("/web/2003/http://a.test/photo.html")).Neighbours
	if got.Captures != 2 || got.Next != nil || got.Previous == nil || got.Previous.Href != "/web/20010101000000/http://a.test/photo.html" {
		t.Errorf("got %+v, and before it %+v", got, got.Previous)
	}
}

func TestBannerOfAYearThroughTheProxy(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.html"), []byte("<p>Kites"), 0o600); err != nil {
		t.Fatal(err)
	}
	year, _ := period.Parse("1999")
	a := served.Archive(t)
	served.Add(t, a, index.AddOptions{BaseURL: "http://a.test/", Captured: year.Start, Precision: index.PrecisionOf(year)}, dir)
	server := served.Start(t, a, replay.Options{Banner: replay.BannerOn})
	got := bannerOf(t, server.Proxied.Get("http://a.test/a.html"))
	if got.Dated != (rewrite.Dated{Date: "1999"}) || got.Permalink != "http://"+server.Address+"/web/19990101000000/http://a.test/a.html" {
		t.Errorf("got %+v", got)
	}
}

func TestClosedBannerIsRememberedForOneBrowser(t *testing.T) {
	c := served.Start(t, served.Archive(t), replay.Options{Banner: replay.BannerOn}).Proxied
	c.Do(http.MethodPost, "http://a.test/__revenant/closed", "", chrome).Want(t, 200, "false")
	c.Do(http.MethodPut, "http://a.test/__revenant/closed", "", chrome).Want(t, 200, "true")
	c.Get("http://b.test/__revenant/closed", chrome).Want(t, 200, "true", "Access-Control-Allow-Origin:")
	c.Get("http://b.test/__revenant/closed", firefox).Want(t, 200, "false")
}

func TestOnlyABrowserThatOpensATuneGetsThePlayer(t *testing.T) {
	const tune = "MThd\x00\x00\x00\x06\x00\x00\x00\x01\x00\x60"
	const path = "/web/2005/http://a.test/tune.mid"
	a := served.Archive(t,
		testkit.Record{URL: "http://a.test/tune.mid", Body: tune, Header: []string{"Content-Type: text/plain"}},
		testkit.Record{URL: "http://a.test/notes.txt", Body: "MThd is a header", Header: []string{"Content-Type: text/plain"}},
		testkit.Record{URL: "http://a.test/saved.mid", Body: tune, Header: []string{"Content-Type: audio/midi", "Content-Disposition: attachment"}})
	server := served.Start(t, a, replay.Options{})
	c := server.Direct
	for _, header := range [][]string{{window}, {"Sec-Fetch-Dest: frame"}, {"Upgrade-Insecure-Requests: 1", "Accept: text/html"}} {
		reply := c.Get(path, header...)
		reply.Want(t, 200, "*", "Content-Type: text/html; charset=utf-8", "Etag:")
		if !strings.Contains(reply.Body, path) || !strings.HasPrefix(reply.Header.Get("Content-Security-Policy"), "sandbox") {
			t.Errorf("%q: got %v %s", header, reply.Header, reply.Body)
		}
	}
	c.Get(path).Want(t, 200, tune)
	c.Get(path, "Sec-Fetch-Dest: empty", "Sec-Fetch-Mode: navigate").Want(t, 200, tune)
	c.Get("/web/2005id_/http://a.test/tune.mid", window).Want(t, 200, tune)
	c.Get("/web/2005/http://a.test/saved.mid", window).Want(t, 200, tune)
	c.Get("/web/2005/http://a.test/notes.txt", window).Want(t, 200, "MThd is a header")
	server.Proxied.Get("http://a.test/tune.mid", window).Want(t, 200, tune)
}

func TestBrowserFollowsAnAliasToAnotherFolder(t *testing.T) {
	const page = `<img src="kite.gif">`
	a := served.Archive(t, testkit.Record{URL: "http://a.test/new/page.html", Body: page})
	if _, err := a.SetAlias(index.Alias{From: "http://a.test/old.html", To: "http://a.test/new/page.html"}); err != nil {
		t.Fatal(err)
	}
	server := served.Start(t, a, replay.Options{})
	const navigates = "Sec-Fetch-Mode: navigate"
	server.Proxied.Get("http://a.test/old.html", navigates).Want(t, 302, "*", "Location: http://a.test/new/page.html")
	server.Direct.Get("/web/2005/http://a.test/old.html", navigates).Want(t, 302, "*", "Location: /web/2005/http://a.test/new/page.html")
	server.Direct.Get("/web/2005id_/http://a.test/old.html", navigates).Want(t, 200, page)
	server.Proxied.Get("http://a.test/old.html").Want(t, 200, page)
}
