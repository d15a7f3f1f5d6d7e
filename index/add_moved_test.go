package index_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
)

const savedFromKim = "<!-- saved from url=(0072)http://web.archive.org/web/20050115065049id_/http://www.example.org/kim/ -->"

func addAt(t *testing.T, a *index.Archive, path, baseURL string) {
	t.Helper()
	_, err := a.Add(t.Context(), []string{path}, index.AddOptions{NoText: true, BaseURL: baseURL})
	check(t, err)
}

func aliasesOf(a *index.Archive) (all []string) {
	for _, alias := range a.Aliases() {
		all = append(all, alias.From+" "+alias.To)
	}
	return all
}

func TestAliasesFollowASiteToItsNewAddress(t *testing.T) {
	files := []string{"old/index.html", "<p>", "old/art/a.gif", "GIF89a"}
	for _, path := range []string{writeFiles(t, tempDir(t), files...) + "/old", writeFiles(t, tempDir(t), "old.tar", tarOf(t, files...)) + "/old.tar"} {
		a := newArchive(t)
		addCaptures(t, a, path)
		for from, to := range map[string]string{
			"old.test/a.gif": "old.test/art/a.gif", "example.net/": "old.test/", kimsHome: "old.test/", "example.com/a": "example.com/b",
		} {
			_, err := a.SetAlias(index.Alias{From: from, To: to})
			check(t, err)
		}
		addAt(t, a, path, kimsHome)
		expectList(t, aliasesOf(a), "http://example.com/a http://example.com/b", "http://example.net/ "+kimsHome,
			kimsHome+"a.gif "+kimsHome+"art/a.gif")
		expectAnswer(t, a, "http://example.net/a.gif", "GIF89a", "")
	}
}

func TestAliasesAlsoStayWithACrawlAtTheOldAddress(t *testing.T) {
	a := newArchive(t)
	dir := writeFiles(t, tempDir(t), "index.html", "<p>")
	addCaptures(t, a, warcOf(t, "crawl.warc", pageAt("/b", "<p>crawled")))
	addAt(t, a, dir, "http://example.org/")
	_, err := a.SetAlias(index.Alias{From: "example.org/a", To: "example.org/b"})
	check(t, err)
	addAt(t, a, dir, "http://example.net/")
	expectList(t, aliasesOf(a), "http://example.net/a http://example.net/b", "http://example.org/a http://example.org/b")
}

func TestTakingTheOfferedAddressIsLikeFindingIt(t *testing.T) {
	a := newArchive(t)
	saved := writeFiles(t, tempDir(t), "Kim.html", savedFromKim+"<p>kim", "index.html", "<p>stub")
	addAt(t, a, saved, "http://old.test/")
	for range 2 {
		addAt(t, a, saved, "http://www.example.org/kim/")
		expectAnswer(t, a, "http://www.example.org/kim/", "<p>kim", "2005-01-15")
	}

	copied := writeFiles(t, filepath.Join(tempDir(t), "kim.github.io"), "index.html", kimsLinks, "b.html", "<p>b", "c.html", "<p>", "a.gif", "x")
	addAt(t, a, copied, kimsHome)
	expectAnswer(t, a, "http://kim.github.io/b.html", "<p>b", "")
}

func TestSavedPagesInSubfoldersGetTheirURLs(t *testing.T) {
	a := newArchive(t)
	addCaptures(t, a, writeFiles(t, tempDir(t),
		"index.html", savedFromKim+"<p>kim",
		"friends/Lee.html", `<!-- saved from url=(0023)http://example.net/lee/ --><img src="Lee-Dateien/a.gif">`,
		"friends/Lee-Dateien/a.gif", "GIF89a",
		"friends/Lee-Dateien/frame.html", "<!-- saved from url=(0019)http://example.com/ --><p>frame"))
	expectAnswer(t, a, "http://example.net/lee/", "Lee-Dateien", "")
	expectAnswer(t, a, "http://example.net/lee/Lee-Dateien/a.gif", "GIF89a", "")
	expectAnswer(t, a, "http://example.net/lee/Lee-Dateien/frame.html", "frame", "")
}

func TestBundlesGetTheirNamesInOrder(t *testing.T) {
	slow := []string{"site/index.html", "<p>first"}
	for i := range 300 {
		slow = append(slow, fmt.Sprintf("site/%d.html", i), "<p>")
	}
	a := newArchive(t)
	addCaptures(t, a, writeFiles(t, tempDir(t), "a.tar", tarOf(t, slow...), "b.tar", "not a bundle", "c.tar", tarOf(t, "site/index.html", "<p>last")))
	expectAnswer(t, a, "http://site.test/", "first", "")
	expectAnswer(t, a, "http://c-site.test/", "last", "")
}

func TestBundlesAndSnapshotsDoNotDisplaceACrawl(t *testing.T) {
	const reply = "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<p>crawled"
	crawl := fmt.Sprintf("WARC/1.0\r\nWARC-Type: response\r\nWARC-Date: 2001-01-01T00:00:00Z\r\nWARC-Target-URI: http://example.org/\r\n"+
		"Content-Type: application/http\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", len(reply), reply)
	site := []string{"old/index.html", "<p>claimed", "old/.cdx.json", `[["20150101000000","http://example.org/"]]`}
	other := strings.ReplaceAll(crawl, "example.org", "example.net")
	withOtherCrawls := []string{"a.tar", tarOf(t, append(site, "z/z.warc", other)...)}
	for i := range runtime.GOMAXPROCS(0) % 16 {
		withOtherCrawls = append(withOtherCrawls, fmt.Sprintf("b%d.tar", i), tarOf(t, "site/index.html", "<p>", "z/z.warc", other))
	}
	const snapshot = "Date: Thu, 1 Jan 2015 10:00:00 -0000\r\nContent-Type: text/html\r\nContent-Location: http://example.org/\r\n\r\n<p>claimed"
	for name, c := range map[string]struct {
		files []string
		url   string
	}{
		"a crawl beside the bundle":          {[]string{"a.tar", tarOf(t, site...), "z.warc", crawl}, "http://old.test/"},
		"a crawl in the bundle":              {[]string{"a.tar", tarOf(t, append(site, "z/z.warc", crawl)...)}, "http://old.test/"},
		"a crawl in another bundle":          {[]string{"a.tar", tarOf(t, "z.warc", crawl), "b.tar", tarOf(t, site...)}, "http://old.test/"},
		"a crawl in a later bundle":          {[]string{"a.tar", tarOf(t, site...), "b.tar", tarOf(t, "z/z.warc", crawl)}, "http://old.test/"},
		"a crawl in a later tar.gz":          {[]string{"a.tar", tarOf(t, site...), "b.tgz", string(testkit.Gzip([]byte(tarOf(t, "z.warc", crawl))))}, "http://old.test/"},
		"a crawl in a bundle in a later one": {[]string{"a.tar", tarOf(t, site...), "b.tar", tarOf(t, "in.tar", tarOf(t, "z.warc", crawl))}, "http://old.test/"},
		"a crawl after an inner bundle":      {[]string{"a.tar", tarOf(t, "in.tar", tarOf(t, site...), "z.warc", crawl)}, "http://old.test/"},
		"crawls in both bundles":             {append(withOtherCrawls, "z.tar", tarOf(t, "z.warc", crawl)), "http://old.test/"},
		"MHTML":                              {[]string{"a.mht", snapshot, "z.warc", crawl}, "http://example.org/"},
	} {
		t.Run(name, func(t *testing.T) {
			a := newArchive(t)
			addCaptures(t, a, writeFiles(t, tempDir(t), c.files...))
			expectAnswer(t, a, "http://example.org/", "crawled", "")
			result, err := a.Public().Resolve(t.Context(), index.Request{URL: c.url, Date: periodOf(t, "2015")})
			check(t, err)
			expectList(t, []string{result.Capture.Date()}, "2015-01-01")
		})
	}
}

func TestHTTrackLinksKeepTheQueryThatAFileIsNamedFor(t *testing.T) {
	a := newArchive(t)
	addCaptures(t, a, writeFiles(t, tempDir(t), "hts-log.txt", "", "example.org/index.html", "<p>", "example.org/cored772.js", "core()",
		"example.org/cored772-2.js", "other()", "example.photo/ad772.gif", "GIF89a"))
	const query = "?assets_version=34"
	for name, want := range map[string]string{"cored772.js": "core()", "cored772-2.js": "other()", "example.photo/ad772.gif": "GIF89a"} {
		url := "http://example.org/" + name + query
		expectAnswer(t, a, url, want, "")
		_, err := a.Public().Resolve(t.Context(), index.Request{URL: strings.Replace(url, query, "?id=35", 1)})
		if !errors.Is(err, index.ErrNotArchived) {
			t.Errorf("%s with another query gave %v", name, err)
		}
	}
}
