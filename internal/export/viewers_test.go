package export

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/google/go-cmp/cmp"
	"github.com/nlnwa/gowarc/v3"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/internal/testkit/apps"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

// spelledPictures has, for each way in which a page names a picture, the URL under which it was captured.
var spelledPictures = map[string]string{
	"same.gif": kim + "same.gif",
	"port.gif": "http://www.example.org:80/~kim/port.gif",
	"http://www.example.org:80/~kim/ported.gif": kim + "ported.gif",
	"http://www.example.org:80/~kim/both.gif":   "http://www.example.org:80/~kim/both.gif",
	"http://WWW.Example.org/~kim/host.gif":      kim + "host.gif",
	"http://example.org/~kim/www.gif":           kim + "www.gif",
	"https://www.example.org/~kim/secure.gif":   kim + "secure.gif",
	"//www.example.org/~kim/relative.gif":       kim + "relative.gif",
	"Case.GIF":                                  kim + "case.gif",
	"/%7Ekim/tilde.gif":                         kim + "tilde.gif",
	"with space.gif":                            kim + "with%20space.gif",
	"日記.gif":                                    kim + "%e6%97%a5%e8%a8%98.gif",
	"count?b=2&a=1":                             kim + "count?a=1&b=2",
	"old.gif":                                   "http://img.example.net/New.gif",
	"aliased.gif":                               "http://work.example/badge.gif",
}

// spelledPage logs what it could load: the pictures, a frame's picture, a linked page, and the answers to requests.
const spelledPage = `<meta charset=utf-8><iframe src="deep/index.html"></iframe><a href="NEXT.html">next</a><script>
const ask = (url, type, body) => fetch(url, body ? {method: "POST", headers: {"Content-Type": type}, body} : {}).then(r => r.text());
const form = "application/x-www-form-urlencoded";
addEventListener("load", async () => {
	const pictures = [...document.images, ...frames[0].document.images];
	const answers = [
		await ask("vote"), await ask("vote", form, "for=Barn+owls%21&n=1"), await ask("vote", form, "for=Barn+owls%21&n=2"),
		await ask("vote", "application/json", '{"for":"Bats & co","n":[1,2]}'), (await ask(document.links[0].href)).includes("second page"),
		await ask("//api.example" + ".net/" + "built"),
	];
	console.log("loaded " + JSON.stringify([pictures.length, pictures.filter(p => !p.naturalWidth).map(p => p.alt), answers]));
});</script>`

func posting(url, contentType, body, answer string) []testkit.Record {
	return []testkit.Record{
		{URL: url, Type: "request", Method: "POST", Header: typed(contentType), Body: body},
		{URL: url, Header: typed("text/plain"), Body: answer},
	}
}

// spelledSite has a page whose links spell their targets otherwise than the crawler did.
func spelledSite(t *testing.T) *index.Archive {
	t.Helper()
	const dot = "GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"
	records := slices.Concat([]testkit.Record{
		{URL: kim + "deep/", Body: `<img alt=framed src="../Again.gif">`},
		{URL: kim + "again.gif", Type: "revisit", Date: "2006", Header: typed("image/gif"), Body: dot + kim + "port.gif"},
		{URL: kim + "next.html", Body: "<title>Next</title>second page"},
		{URL: kim + "vote", Header: typed("text/plain"), Body: "ballot"},
		moved(kim+"old.gif", "http://www.img.example.net:80/new.gif"),
	},
		posting(kim+"vote", formType, "for=Barn+owls%21&n=1", "one"),
		posting(kim+"vote", formType, "for=Barn+owls%21&n=2", "two"),
		posting(kim+"vote", "application/json", `{"for":"Bats & co","n":[1,2]}`, "bats"))
	page := spelledPage
	for link, captured := range spelledPictures {
		page += `<img alt="` + link + `" src="` + link + `">`
		records = append(records, testkit.Record{URL: captured, Header: typed("image/gif"), Body: dot + browserURL(captured)})
	}
	const home = "http://www.example.org:80/~kim/"
	a := served.Archive(t, append(records,
		testkit.Record{URL: home, Type: "request"}, testkit.Record{URL: home, Body: page},
		testkit.Record{URL: "http://api.example.net/built", Type: "request", Header: []string{"Referer: http://www.example.org/"}},
		testkit.Record{URL: "http://api.example.net/built", Header: typed("text/plain"), Body: "built"})...)
	check(a.SetAlias(index.Alias{From: kim + "aliased.gif", To: "http://work.example/badge.gif"}))(t)
	return a
}

func TestReplayWebPageLoadsAllThatWeLoad(t *testing.T) {
	t.Parallel()
	packages := filepath.Join(testkit.Root(t), "bin", "apps")
	if _, err := os.Stat(packages); err != nil {
		testkit.Skip(t, "run `make apps`")
	}
	a := spelledSite(t)
	tab := testkit.Browser(t, testkit.BrowserOptions{})
	logged := make(chan string, 10)
	check(0, chromedp.Listen(tab, func(event any) {
		var text string
		if call, ok := event.(*runtime.EventConsoleAPICalled); ok && len(call.Args) > 0 && json.Unmarshal(call.Args[0].Value, &text) == nil {
			if result, found := strings.CutPrefix(text, "loaded "); found {
				logged <- result
			}
		}
	}))(t)
	open := func(name, address string) {
		check(0, chromedp.Do(tab, chromedp.Navigate(address)))(t)
		select {
		case got := <-logged:
			if want := `[16,[],["ballot","one","two","bats",true,"built"]]`; got != want {
				t.Errorf("%s: got %s, want %s", name, got, want)
			}
		case <-tab.Done():
			t.Fatalf("%s: the page never loaded", name)
		}
	}
	open("Revenant", "http://"+served.Start(t, a, replay.Options{}).Address+"/web/"+kim)
	for _, format := range []Format{WARC, WACZ} {
		server, viewer := apps.ServePeer(packages, exported(t, a, Options{URL: kim, Format: format}))
		t.Cleanup(server.Close)
		open(string(format), viewer.Address(kim))
	}
}

func TestSpellingsDoNotComeBackAsCaptures(t *testing.T) {
	t.Parallel()
	a := spelledSite(t)
	path := exported(t, a, Options{URL: kim, Format: WARC})
	var urls []string
	for _, header := range validate(t, check(os.ReadFile(path))(t)) {
		urls = append(urls, header.Get(gowarc.WarcTargetURI))
	}
	for _, url := range []string{kim, kim + "Case.GIF", kim + "deep/index.html", "http://example.org/~kim/www.gif", "http://www.example.org/%7Ekim/tilde.gif"} {
		if !slices.Contains(urls, url) {
			t.Errorf("no record has %s", url)
		}
	}
	for _, path := range []string{path, exported(t, a, Options{URL: kim, Format: WACZ})} {
		again := added(t, path)
		// An alias is the one spelling that another archive could not find by itself.
		alias := check(again.Public().Resolve(t.Context(), index.Request{URL: kim + "aliased.gif"}))(t).Capture
		if alias.Redirect != "http://work.example/badge.gif" {
			t.Errorf("the alias came back as %+v", alias)
		}
		got := slices.DeleteFunc(holdings(t, again, index.Query{}), func(line string) bool { return strings.HasPrefix(line, alias.Key+" ") })
		if diff := cmp.Diff(holdings(t, a, index.Query{}), got); diff != "" || again.Status().Captures != a.Status().Captures+1 {
			t.Errorf("%s has %d captures: %s", filepath.Base(path), again.Status().Captures, diff)
		}
	}
}
