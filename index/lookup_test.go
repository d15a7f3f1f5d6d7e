package index_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"revenant/index"
	"revenant/index/urlkey"
	"revenant/internal/testkit"
)

func archiveOfNeighbours(t *testing.T) *index.Archive {
	a := newArchive(t)
	var records []testkit.Record
	for _, url := range []string{"/taro/", "/taro/diary.html", "/taro2/", "/taro?page=2"} {
		records = append(records, testkit.Record{URL: "http://www.geocities.jp" + url, Body: url})
	}
	for _, date := range []string{"1969-07-20", "2001", "2003", "2005"} {
		records = append(records, testkit.Record{URL: example + "/", Date: date, Body: date})
	}
	addCaptures(t, a, warcOf(t, "a.warc", append(records, testkit.Record{URL: "http://shop.example.org/", Body: "shop"})...))
	return a
}

func TestLookupByTime(t *testing.T) {
	a := archiveOfNeighbours(t)
	years := func(q index.Query) (all []string) {
		q.URL = "example.org"
		for _, c := range lookup(t, a, q) {
			all = append(all, fmt.Sprint(c.Time.Year()))
		}
		return all
	}
	within := periodOf(t, "2001")
	within.End = periodOf(t, "2003").End
	second := lookup(t, a, index.Query{URL: "example.org"})[1]
	expectList(t, years(index.Query{}), "1969", "2001", "2003", "2005")
	expectList(t, years(index.Query{Period: within, Reverse: true}), "2003", "2001")
	expectList(t, years(index.Query{Period: within, Match: urlkey.Domain}), "2001", "2003")
	expectList(t, years(index.Query{After: second.Cursor()}), "2003", "2005")
	expectList(t, years(index.Query{After: second.Cursor(), Reverse: true}), "1969")
	for _, err := range a.Owner().Lookup(t.Context(), index.Query{After: "not a cursor"}) {
		if !errors.Is(err, index.ErrBadCursor) {
			t.Errorf("got %v", err)
		}
	}
}

func TestCapturesOfOneURLAndSecondDoNotCollide(t *testing.T) {
	a := newArchive(t)
	addCaptures(t, a, warcOf(t, "a.warc", pageAt("/Photo.html", "upper"), pageAt("/photo.html", "lower")), warcOf(t, "b.warc", pageAt("/photo.html", "other")))
	expectList(t, capturedURLs(t, a, index.Query{URL: example + "/photo.html"}), example+"/Photo.html", example+"/photo.html", example+"/photo.html")
}

func TestBlocks(t *testing.T) {
	a := archiveOfNeighbours(t)
	host := index.Query{URL: "geocities.jp", Match: urlkey.Host}
	covered, err := a.Block(t.Context(), index.Block{URL: "http://geocities.jp/taro"})
	if err != nil || covered.Captures != 3 || !a.Owner().Blocked("http://www.geocities.jp/taro/new.html") || a.Owner().Blocked("http://www.geocities.jp/taro2/") {
		t.Fatalf("the block covers %v, %v", covered, err)
	}
	expectList(t, capturedURLs(t, a, host), "http://www.geocities.jp/taro2/")
	expectList(t, siteURLs(t, a), "http://www.geocities.jp/taro2/", example+"/", "http://shop.example.org/")

	_, err = a.Reindex(t.Context(), index.AddOptions{NoText: true})
	check(t, err)
	expectList(t, capturedURLs(t, a, host), "http://www.geocities.jp/taro2/")

	check(t, a.Unblock(t.Context(), "http://www.geocities.jp/taro/"))
	if got := capturedURLs(t, a, host); len(got) != 4 || !errors.Is(a.Unblock(t.Context(), "http://www.geocities.jp/taro/"), index.ErrNotBlocked) {
		t.Errorf("after unblocking there are %q", got)
	}
}

func siteURLs(t *testing.T, a *index.Archive) (urls []string) {
	for site, err := range a.Owner().Sites(t.Context(), "", "") {
		check(t, err)
		urls = append(urls, site.URL)
	}
	return urls
}

func TestLargestSites(t *testing.T) {
	a := archiveOfNeighbours(t)
	largest, total, err := a.Owner().LargestSites(t.Context(), "")
	if top := largest[0]; err != nil || total != 4 || top.URL != example+"/" || top.Pages != 4 || top.First.Year() != 1969 || top.Last.Year() != 2005 {
		t.Fatalf("got %+v of %d, %v", largest, total, err)
	}
	_, err = a.Remove(t.Context(), []string{a.Owner().Sources()[0].Path}, nil)
	check(t, err)
	if largest, total, err = a.Owner().LargestSites(t.Context(), ""); err != nil || total != 0 {
		t.Errorf("after removal: %+v, %v", largest, err)
	}
}

func TestAKeptRankingFollowsBlocksAndRemovals(t *testing.T) {
	var crawl strings.Builder
	for site := range 10_003 {
		fmt.Fprintf(&crawl, "WARC/1.0\r\nWARC-Type: resource\r\nWARC-Date: 2005-06-01T00:00:00Z\r\nWARC-Target-URI: http://s%d.example/%d\r\n"+
			"Content-Type: text/html\r\nContent-Length: 2\r\n\r\nhi\r\n\r\n", min(site, 10_001), site)
	}
	a, dir := newArchive(t), writeFiles(t, tempDir(t), "crawl.warc", crawl.String())
	addCaptures(t, a, dir)
	largest, total, err := a.Owner().LargestSites(t.Context(), "")
	if err != nil || total != 10_002 || len(largest) != 200 || largest[0].URL != "http://s10001.example/" || largest[0].Pages != 2 {
		t.Fatalf("got %d of %d, %v", len(largest), total, err)
	}
	_, err = a.Block(t.Context(), index.Block{URL: "http://s10001.example/"})
	check(t, err)
	if largest, _, err = a.Owner().LargestSites(t.Context(), ""); err != nil || largest[0].Pages != 1 {
		t.Errorf("after a block: %+v, %v", largest[0], err)
	}
	_, err = a.Remove(t.Context(), []string{dir}, nil)
	check(t, err)
	if largest, total, err = a.Owner().LargestSites(t.Context(), ""); err != nil || total != 0 {
		t.Errorf("after removal: %d of %d, %v", len(largest), total, err)
	}
}

func TestIndexLinesKeepOddURLsInTheirFields(t *testing.T) {
	c := index.Capture{Key: "org,example)/a%20b", URL: "http://example.org/a b\"é\x8e", Time: periodOf(t, "2005").Start, Status: 200, Filename: "my crawl.warc"}
	expectList(t, []string{c.CDX(), c.CDXJ()},
		"org,example)/a%20b 20050101000000 http://example.org/a%20b\"é\x8e unk 200 - - - 0 0 my%20crawl.warc",
		`org,example)/a%20b 20050101000000 {"url": "http://example.org/a b\"\u00e9%8E", "mime": "unk", "status": "200", "length": "0", "offset": "0", "filename": "my crawl.warc"}`)
}
