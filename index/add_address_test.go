package index_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"revenant/index"
)

const (
	kimsHome  = "http://www.example.org/~kim/"
	kimsLinks = `<a href="` + kimsHome + `b.html"></a><a href="` + kimsHome + `c.html"></a><img src="` + kimsHome + `a.gif">`
)

func kimsFolder(t *testing.T, more ...string) string {
	t.Helper()
	files := []string{"index.html", kimsLinks, "b.html", "<p>b", "c.html", "<p>c", "a.gif", "GIF89a"}
	dir := filepath.Join(tempDir(t), "old")
	writeFiles(t, dir, append(files, more...)...)
	return dir
}

func folderURLs(t *testing.T, a *index.Archive) (urls []string) {
	t.Helper()
	for site := range a.SiteFolders(t.Context()) {
		urls = append(urls, site.URL)
	}
	return urls
}

// expectAnswer resolves a URL as replay does, and checks the decoded payload and the date.
func expectAnswer(t *testing.T, a *index.Archive, url, want, date string) {
	t.Helper()
	result, err := a.Public().Resolve(t.Context(), index.Request{URL: url})
	check(t, err)
	_, payload, err := a.Public().Open(t.Context(), result.Capture)
	check(t, err)
	defer payload.Close()
	var got bytes.Buffer
	_, err = got.ReadFrom(payload)
	check(t, err)
	if !bytes.Contains(got.Bytes(), []byte(want)) || (date != "" && result.Capture.Date() != date) {
		t.Errorf("%s gave %q of %s, want %q of %s", url, &got, result.Capture.Date(), want, date)
	}
}

func TestTwoFoldersNeverBecomeOneSite(t *testing.T) {
	files := []string{"ann/public_html/index.html", "<p>ann", "bob/public_html/index.html", "<p>bob"}
	dir := writeFiles(t, tempDir(t), files...)
	packed := writeFiles(t, tempDir(t), "both.tar", tarOf(t, files...))
	for _, adds := range [][]string{{dir, dir}, {filepath.Join(dir, "ann"), filepath.Join(dir, "bob"), dir}, {packed}} {
		a := newArchive(t)
		for _, path := range adds {
			addCaptures(t, a, path)
		}
		expectPayload(t, a, "http://public-html.test/", "<p>ann")
		expectPayload(t, a, "http://bob-public-html.test/", "<p>bob")
	}

	a := newArchive(t)
	addCaptures(t, a, kimsFolder(t), kimsFolder(t))
	expectList(t, slices.Sorted(slices.Values(folderURLs(t, a))), "http://old.test/", kimsHome)
}

func TestAFolderDoesNotDisplaceACrawl(t *testing.T) {
	const list = `[["20300101000000","http://example.org/"]]`
	crawl := warcOf(t, "crawl.warc", pageAt("/", "<p>crawled"))
	for _, order := range []string{"crawl first", "together"} {
		a := newArchive(t)
		if order == "crawl first" {
			addCaptures(t, a, crawl)
		}
		addCaptures(t, a, writeFiles(t, filepath.Join(tempDir(t), "old"), "index.html", "<p>claimed", ".cdx.json", list), crawl)
		expectAnswer(t, a, "http://example.org/", "crawled", "")
		expectAnswer(t, a, "http://old.test/", "claimed", "2030-01-01")
	}
}

func TestAnAddressIsKeptAndRulesFollowACorrection(t *testing.T) {
	dir := kimsFolder(t, "index.html", "<p>no links", "dump.sql", "DROP TABLE a;")
	a := newArchive(t)
	addCaptures(t, a, dir)
	_, err := a.Block(t.Context(), index.Block{URL: "http://old.test/b.html"})
	check(t, err)
	check(t, a.Share("http://old.test/dump.sql"))

	check(t, os.WriteFile(filepath.Join(dir, "index.html"), []byte(kimsLinks), 0o644))
	addCaptures(t, a, dir)
	site := slices.Collect(a.SiteFolders(t.Context()))[0]
	better, _ := site.Better()
	expectList(t, []string{site.URL, better.URL}, "http://old.test/", kimsHome)

	_, err = a.CorrectSite(t.Context(), &site, index.AddOptions{NoText: true, BaseURL: better.URL})
	check(t, err)
	expectList(t, urlsIn(t, a.Public(), index.Query{}), kimsHome, kimsHome+"a.gif", kimsHome+"c.html", kimsHome+"dump.sql")
}

func TestOneSiteOfABundleIsCorrected(t *testing.T) {
	a := newArchive(t)
	addCaptures(t, a, writeFiles(t, tempDir(t), "both.tar", tarOf(t, "ann/index.html", "<p>ann", "bob/index.html", "<p>bob")))
	bob := slices.Collect(a.SiteFolders(t.Context()))[1]
	year := periodOf(t, "1999")
	_, err := a.CorrectSite(t.Context(), &bob, index.AddOptions{BaseURL: kimsHome, Captured: year.Start, Precision: index.PrecisionOf(year)})
	check(t, err)
	addCaptures(t, a, bob.Path)
	expectList(t, folderURLs(t, a), "http://ann.test/", kimsHome)
	expectAnswer(t, a, kimsHome, "bob", "1999")
}

func TestLayoutsOfRescuedFolders(t *testing.T) {
	type answer struct{ url, content, date string }
	hashed := func(query string) string { return fmt.Sprintf("__q%x", sha256.Sum256([]byte(query)))[:15] }
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte("<p>news"))
	check(t, w.Close())
	const saved = "<!-- saved from url=(0072)http://web.archive.org/web/20050115065049id_/http://www.example.org/kim/ -->"
	const mhtml = "From: <Saved by Blink>\r\nDate: Sat, 1 Mar 2003 10:00:00 -0000\r\nContent-Type: multipart/related; boundary=b\r\n\r\n" +
		"--b\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\nContent-Location: http://example.org/\r\n\r\n" +
		"<img src=3Da.gif>\r\n--b\r\nContent-Type: image/gif\r\nContent-Transfer-Encoding: base64\r\n" +
		"Content-Location: http://example.org/a.gif\r\n\r\nR0lGODlh\r\n--b--\r\n"
	for name, c := range map[string]struct {
		files   []string
		answers []answer
	}{
		"hashed queries by links": {
			[]string{"index.html", `<link rel=stylesheet href="/style.css?ver=4.9"><a href="/?p=7">`,
				"style" + hashed("ver=4.9") + ".css", "p{}", hashed("p=7") + "/index.html", "<p>seven"},
			[]answer{{"http://old.test/style.css?ver=4.9", "p{}", ""}, {"http://old.test/?p=7", "seven", ""}},
		},
		"hashed queries by the list": {
			[]string{"index.html", "<p>home", hashed("p=7") + "/index.html", "<p>seven", ".cdx.json",
				`[["20150205172003","http://www.example.org:80/"],["20160101000000","http://example.org/?p=7"]]`},
			[]answer{{"http://www.example.org/", "home", "2015-02-05"}, {"http://example.org/?p=7", "seven", "2016-01-01"}},
		},
		"uploads": {
			[]string{"index.html", "<p>", "a.jpg", "x", "WS_FTP.LOG", `98.08.13 11:32 B c:\web\a.jpg --> ftp.geocities.com /Athens/Delphi/1234 a.jpg`},
			[]answer{{"http://www.geocities.com/Athens/Delphi/1234/a.jpg", "x", "1998-08-13"}},
		},
		"saved pages from two sites": {
			[]string{"Kim.html", saved + "<p>kim", "Kim_files/a.gif", "GIF89a", "Lee.html", "<!-- saved from url=(0023)http://example.net/?p=1 --><p>lee"},
			[]answer{
				{"http://www.example.org/kim/", "kim", "2005-01-15"}, {"http://www.example.org/kim/Kim_files/a.gif", "GIF", "2005-01-15"},
				{"http://example.net/?p=1", "lee", ""},
			},
		},
		"MHTML": {
			[]string{"Kim.mht", mhtml},
			[]answer{{"http://example.org/", "<img src=a.gif>", "2003-03-01"}, {"http://example.org/a.gif", "GIF89a", ""}},
		},
		"still gzipped": {
			[]string{"index.html", "<p>", "news.html", zipped.String(), "news.html.gz", zipped.String()},
			[]answer{{"http://old.test/news.html", "<p>news", ""}, {"http://old.test/news.html.gz", zipped.String(), ""}},
		},
		"OoCities": {
			[]string{"www.oocities.org/kim/index.html", "<p>kim"},
			[]answer{{"http://www.geocities.com/kim/", "kim", ""}, {"https://www.oocities.org/kim/", "kim", ""}},
		},
		"a repository's name": {
			[]string{"kim.github.io/index.html", kimsLinks, "kim.github.io/b.html", "<p>b", "kim.github.io/c.html", "<p>", "kim.github.io/a.gif", "x"},
			[]answer{{kimsHome + "b.html", "<p>b", ""}, {"http://kim.github.io/b.html", "<p>b", ""}},
		},
		"two hosts": {
			[]string{"index.html", kimsLinks, "a.gif", "x", "b.html", "<p>b", "CNAME", "kim.example.net", "c.html", "<p>"},
			[]answer{{kimsHome + "b.html", "<p>b", ""}, {"http://kim.example.net/b.html", "<p>b", ""}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newArchive(t)
			dir := filepath.Join(tempDir(t), "old")
			writeFiles(t, dir, c.files...)
			addCaptures(t, a, dir)
			expectOutcomes(t, addCaptures(t, a, dir), index.Unchanged)
			for _, want := range c.answers {
				expectAnswer(t, a, want.url, want.content, want.date)
			}
		})
	}
}

func TestMirrorInsideAPlainSiteIsKept(t *testing.T) {
	dir := writeFiles(t, tempDir(t), "index.html", "<p>outer", "rescued/www.example.org/index.html", "<p>inner")
	a := newArchive(t)
	for range 2 {
		for _, source := range addCaptures(t, a, dir).Sources {
			if source.Outcome == index.Replaced {
				t.Errorf("%s took the place of another source", source.Path)
			}
		}
		expectPayload(t, a, "http://www.example.org/", "<p>inner")
	}
}

func TestEvidenceMakesNothingPublic(t *testing.T) {
	const stray = `[["20150205172003","http://www.example.org/"]]`
	a := newArchive(t)
	check(t, a.Share(kimsHome+"dump.sql"))
	addCaptures(t, a, kimsFolder(t, "dump.sql", "DROP TABLE a;", ".cdx.json", stray))
	expectList(t, urlsIn(t, a.Public(), index.Query{}),
		"http://old.test/", "http://old.test/a.gif", "http://old.test/b.html", "http://old.test/c.html")
}

func TestABlockOnAnyHostOfASiteHoldsOnAll(t *testing.T) {
	const otherHome = "http://kim.example.net/"
	for _, home := range []string{kimsHome, otherHome} {
		a := newArchive(t)
		addCaptures(t, a, kimsFolder(t, "d.html", strings.ReplaceAll(kimsLinks, kimsHome, otherHome)))
		expectAnswer(t, a, otherHome+"b.html", "<p>b", "")
		expectAnswer(t, a, kimsHome+"b.html", "<p>b", "")
		_, err := a.Block(t.Context(), index.Block{URL: home + "b.html"})
		check(t, err)
		for _, url := range []string{kimsHome + "b.html", otherHome + "b.html"} {
			if _, err := a.Owner().Resolve(t.Context(), index.Request{URL: url}); err == nil {
				t.Errorf("%s is served after a block under %s", url, home)
			}
		}
		expectAnswer(t, a, otherHome+"c.html", "<p>c", "")
	}
}

func TestADownloadersFolderThatWasHostedIsScreened(t *testing.T) {
	a := newArchive(t)
	addCaptures(t, a, kimsFolder(t, ".downloaded.txt", "index.html\n", ".env", "PASSWORD=secret\n"))
	expectList(t, urlsIn(t, a.Public(), index.Query{}), kimsHome, kimsHome+"a.gif", kimsHome+"b.html", kimsHome+"c.html")
}
