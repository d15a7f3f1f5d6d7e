package fidelity

import (
	"cmp"
	"path"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

// fixtureHeader carries a record's URL, so that a response is known at any address.
const fixtureHeader = "X-Fixture"

const pixel = "GIF89a\x01\x00\x01\x00\x80\x00\x00\xff\xff\xff\x00\x00\x00,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"

var types = map[string]string{
	".css": "text/css", ".js": "text/javascript", ".json": "application/json", ".gif": "image/gif",
	".mid": "audio/midi", ".au": "audio/basic", ".wav": "audio/x-wav", ".swf": "application/x-shockwave-flash",
}

func fixture(url, body string) testkit.Record {
	name, _, _ := strings.Cut(url, "?")
	return testkit.Record{URL: url, Body: body, Header: []string{
		"Content-Type: " + cmp.Or(types[path.Ext(name)], "text/html"), fixtureHeader + ": " + url,
	}}
}

// site reads an invented site. Each file is named by its URL, but "images" lists the URLs of
// pictures. It returns the records, and the URLs that the tab must see loaded.
func site(t *testing.T, name string) (records []testkit.Record, urls []string) {
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		if file.Name == "images" {
			for url := range strings.FieldsSeq(string(file.Data)) {
				records, urls = append(records, fixture(url, pixel)), append(urls, url)
			}
			continue
		}
		url, unseen := strings.CutSuffix(file.Name, " unseen")
		if records = append(records, fixture(url, string(file.Data))); !unseen {
			urls = append(urls, url)
		}
	}
	return records, urls
}

var withBanner = replay.Options{Banner: replay.BannerOn}

func TestOldSite(t *testing.T) {
	records, urls := site(t, "old")
	inBrowsers(t, served.Archive(t, records...), withBanner, func(b *tab) {
		b.open("http://old.example/~kim/")
		b.wantLoaded("http://old.example/ok/main.gif", "http://pics.example/styled.gif")
		b.must(b.MoveTo(50, 50))
		b.wantLoaded("http://pics.example/on.gif")
		b.must(b.Click(50, 150))
		b.wantLoaded("http://old.example/ok/target.gif")
		b.must(b.Click(50, 50))
		b.wantLoaded(urls...)
	})
}

func TestSinglePageApp(t *testing.T) {
	records, urls := site(t, "modern")
	inWays(t, served.Archive(t, records...), replay.Options{}, []string{byProxy, byOrigin, byPath}, func(_ *testing.T, b *tab) {
		const last = "https://other.example/bye.html"
		b.open("https://app.example/")
		for _, url := range urls {
			if url != last {
				b.wantLoaded(url)
			}
		}
		b.want("finish()", last)
		b.wantLoaded(last)
	})
}

func TestModulesAndWorkers(t *testing.T) {
	a := served.Archive(t,
		fixture("http://app.example/", `<script type=module>
			import { name } from "/name.js";
			const { worker } = await import("/" + name + ".js");
			new Worker(worker).onmessage = (event) => { document.title = event.data; };
		</script>`),
		fixture("http://app.example/name.js", `export const name = "more";`),
		fixture("http://app.example/more.js", `export const worker = "/worker.js";`),
		fixture("http://app.example/worker.js", `importScripts("http://cdn.example/year.js"); postMessage(year);`),
		fixture("http://cdn.example/year.js", `var year = new Date().getUTCFullYear();`))
	inWays(t, a, replay.Options{}, []string{byOrigin, byPath, bySandbox}, func(_ *testing.T, b *tab) {
		b.open("http://app.example/")
		b.want("document.title", "2005")
	})
}

func TestPoliciesOfTheOriginalAreHarmless(t *testing.T) {
	page := fixture("https://strict.example/", `<meta http-equiv=Content-Security-Policy content="default-src 'none'">
		<link rel=stylesheet href=a.css crossorigin integrity="sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="><p>text`)
	page.Header = append(page.Header, "Content-Security-Policy: img-src https://cdn.example")
	a := served.Archive(t, page, fixture("https://strict.example/a.css", "p { background: url(https://cdn.example/a.gif) }"),
		fixture("https://cdn.example/a.gif", pixel))
	inWays(t, a, replay.Options{}, []string{byOrigin, byPath}, func(_ *testing.T, b *tab) {
		b.open("https://strict.example/")
		b.wantLoaded("https://cdn.example/a.gif")
	})
}

func TestRealSamples(t *testing.T) {
	a := served.Archive(t)
	served.Add(t, a, index.AddOptions{}, testkit.Sample(t, "public/pywb/iana.warc.gz"),
		testkit.Sample(t, "public/solrwayback/IAH-20080430204825-00000-blackbook.warc.gz"),
		testkit.Sample(t, "generated/wget/geocities-jp.warc.gz"))
	inWays(t, a, withBanner, everyWay, func(t *testing.T, b *tab) {
		const japanese = "http://www.geocities.jp/invented_toudai/"
		for _, page := range []string{"", "euc.html", "jis.html", "nometa.html", "wrong.html"} {
			b.open(japanese + page)
			b.want(`/[ぁ-ん]/.test(document.body.innerText) && !document.body.innerText.includes("\ufffd")`, "true")
		}
		b.open(japanese + "frame.html")
		b.screenshot("frames")
		for name, page := range map[string]string{
			"iana": "http://www.iana.org/", "dnssec": "https://www.iana.org/dnssec", "archive": "http://www.archive.org/index.php",
		} {
			b.open(page)
			b.want("document.fonts.ready.then(() => document.styleSheets.length > 0 && document.images[0].naturalWidth > 0)", "true")
			b.screenshot(name)
		}
		b.wantArchivedLoaded(t, a)
		b.excuse("geovisit is not defined") // the host's script, which the crawl lacks
	})
}
