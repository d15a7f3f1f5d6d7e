package export

import (
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/nlnwa/gowarc/v3"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
)

const (
	cdn      = "http://cdn.example.net/"
	ownSite  = "http://www.example.org/"
	browsing = "Upgrade-Insecure-Requests: 1"
)

// fetched returns a request with the given header, and its response. A page's body is a link to linked.gif.
func fetched(url, referer string, header ...string) []testkit.Record {
	if referer != "" {
		header = append(header, "Referer: "+referer)
	}
	response := testkit.Record{URL: url, Header: typed("image/gif"), Body: url}
	if strings.HasSuffix(url, "/") || strings.HasSuffix(url, ".html") {
		response = testkit.Record{URL: url, Body: `<a href="` + cdn + `linked.gif">` + url}
	}
	return []testkit.Record{{URL: url, Type: "request", Header: header}, response}
}

// inVisit gives records a page id.
func inVisit(id string, records ...[]testkit.Record) []testkit.Record {
	all := slices.Concat(records...)
	for i := range all {
		all[i].Fields = []string{"WARC-Page-ID: " + id}
	}
	return all
}

func pageInfo(id string, urls ...string) []testkit.Record {
	body := `{"pageid": "` + id + `", "urls": {"` + strings.Join(urls, `": {"status": 200}, "`) + `": {"status": 200}}}`
	return []testkit.Record{{URL: "urn:pageinfo:" + kim, Type: "resource", Header: typed("application/json"), Body: body}}
}

// responsesIn returns the URLs of a WARC's responses, in their order.
func responsesIn(t *testing.T, file string) (urls []string) {
	t.Helper()
	for _, header := range validate(t, check(os.ReadFile(file))(t)) {
		if header.Get(gowarc.WarcType) == "response" {
			urls = append(urls, header.Get(gowarc.WarcTargetURI))
		}
	}
	return urls
}

func TestAnExportHasWhatItsPagesLoaded(t *testing.T) {
	t.Parallel()
	const blockedFrame = "http://ads.example/frame.html"
	for name, test := range map[string]struct {
		crawl []testkit.Record
		want  string // the last names of the URLs outside the site
	}{
		"by a browser": {slices.Concat(
			fetched(kim, "", browsing),
			fetched(cdn+"whole.gif", kim),
			fetched(cdn+"origin.gif", ownSite),
			fetched(cdn+"module.js", ownSite),
			fetched(cdn+"imported.js", cdn+"module.js"),
			fetched(ownSite+"routed.gif", kim+"never/fetched"),
			fetched("http://widget.example/frame.html", ownSite, "Sec-Fetch-Dest: iframe"),
			fetched(cdn+"framed.gif", "http://widget.example/"),
			fetched(blockedFrame, ownSite, browsing),
			fetched(cdn+"advert.gif", blockedFrame),
			fetched("http://friend.example/clicked.html", ownSite, "Sec-Fetch-Dest: document"),
			fetched(cdn+"friends.gif", "http://friend.example/"),
			fetched(ownSite+"~joe/", "", browsing),
			fetched(cdn+"joes.gif", ownSite),
			fetched(cdn+"late.gif", kim),
		), "frame.html framed.gif imported.js late.gif module.js origin.gif routed.gif whole.gif"},
		"out of order": {slices.Concat(
			fetched(ownSite+"~joe/", "", browsing),
			fetched(cdn+"joes.gif", ownSite),
			fetched(cdn+"whole.gif", kim),
			fetched(kim, "", browsing),
		), "whole.gif"},
		"after a blocked page": {slices.Concat(
			fetched(kim, "", browsing),
			fetched(cdn+"own.gif", ownSite),
			fetched(kim+"blocked.html", "", browsing),
			fetched(cdn+"secret.gif", ownSite),
		), "own.gif"},
		"by a crawler that follows links": {slices.Concat(
			fetched(kim, ""),
			fetched(cdn+"linked.gif", kim),
			fetched("http://friend.example/page.html", kim),
			fetched(cdn+"guessed.gif", kim),
		), "guessed.gif"},
		"with page ids": {slices.Concat(
			inVisit("kim", fetched(cdn+"before.gif", "")),
			inVisit("joe", fetched(ownSite+"~joe/", ""), fetched(cdn+"shared.gif", ""), fetched(cdn+"joes.gif", ownSite),
				fetched(kim+"badge.html", ownSite+"~joe/"), fetched(cdn+"badge.gif", kim+"badge.html")),
			pageInfo("joe", cdn+"joes.gif"),
			inVisit("kim", fetched(kim, ""), fetched(blockedFrame, ownSite), fetched(cdn+"advert.gif", blockedFrame),
				fetched("http://ads.example/logo.gif", blockedFrame), fetched(cdn+"tracker.gif", "http://ads.example/"),
				fetched(kim+"blocked.html", kim), fetched(cdn+"own.gif", ownSite), posting(cdn+"vote", formType, "n=1", "one")),
			pageInfo("kim", kim, cdn+"shared.gif", blockedFrame, cdn+"advert.gif", cdn+"absent.gif"),
		), "badge.gif before.gif own.gif shared.gif vote"},
	} {
		t.Run(name, func(t *testing.T) {
			a := served.Archive(t, test.crawl...)
			check(a.Block(t.Context(), index.Block{URL: kim + "blocked.html"}))(t)
			check(a.Block(t.Context(), index.Block{URL: blockedFrame}))(t)
			for _, o := range []Options{{URL: kim, Format: WARC}, {URL: kim, Format: WARC, Date: date(t, "2030")}} {
				var got []string
				for _, url := range responsesIn(t, exported(t, a, o)) {
					if !strings.HasPrefix(url, kim) {
						got = append(got, path.Base(url))
					}
				}
				slices.Sort(got)
				if diff := cmp.Diff(strings.Fields(test.want), got); diff != "" {
					t.Errorf("with the date %q: %s", o.Date.Digits(), diff)
				}
			}
		})
	}
}

func TestAWACZListsNoOtherSitesFramesAsPages(t *testing.T) {
	t.Parallel()
	const frame, moved = "http://widget.example/frame.html", "http://new.example/diary.html"
	a := served.Archive(t,
		testkit.Record{URL: kim, Body: `<iframe src="` + frame + `"></iframe><a href="diary.html">diary</a>`},
		testkit.Record{URL: frame, Body: "a widget"},
		testkit.Record{URL: moved, Body: "a diary"})
	check(a.SetAlias(index.Alias{From: kim + "diary.html", To: moved}))(t)
	file := exported(t, a, Options{URL: kim, Format: WACZ})
	pages := memberOf(t, file, waczPages)
	if strings.Contains(pages, frame) || !strings.Contains(pages, kim) || !strings.Contains(pages, moved) {
		t.Errorf("the pages are %s", pages)
	}
	if lines := memberOf(t, file, waczIndex); !strings.Contains(lines, frame) {
		t.Errorf("the index is %s", lines)
	}
}

func TestASelectionHasTheSpellingsOfItsLinks(t *testing.T) {
	t.Parallel()
	a := served.Archive(t,
		testkit.Record{URL: kim, Body: `owls <a href="NEXT.html">1</a><a href="old">2</a><a href="OTHER.html">3</a><a href="barn.html">4</a>`},
		testkit.Record{URL: kim + "next.html", Date: "2001", Body: `owls <a href="https://example.org/~kim/index.html">home</a>`},
		testkit.Record{URL: kim + "next.html", Body: "a later version"},
		moved(kim+"old", "next.html"),
		testkit.Record{URL: kim + "other.html", Body: "bats"},
		testkit.Record{URL: kim + "Barn.html", Body: "more owls"},
		testkit.Record{URL: kim + "barn.html", Body: "another page"})
	check(0, a.IndexText(t.Context(), nil))(t)
	file := exported(t, a, Options{Query: "owls", Format: WARC})
	want := []string{kim, kim + "Barn.html", kim + "NEXT.html", kim + "next.html", kim + "old", "https://example.org/~kim/index.html"}
	if diff := cmp.Diff(want, slices.Sorted(slices.Values(responsesIn(t, file)))); diff != "" {
		t.Error(diff)
	}
	if again := added(t, file); again.Status().Captures != 3 {
		t.Errorf("the export came back as %q", holdings(t, again, index.Query{}))
	}
}
