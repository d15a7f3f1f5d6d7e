package fidelity

import (
	"testing"

	"github.com/chromedp/chromedp"

	"revenant/internal/testkit/served"
	"revenant/replay"
)

func TestSpeculationRulesAreOff(t *testing.T) {
	a := served.Archive(t, fixture("http://new.example/", `<body>
		<script type=" SpeculationRules ">{"prefetch": [{"urls": ["http://live.example/"]}]}</script>
		<script>
			const add = () => document.body.appendChild(document.createElement("script"));
			add().type = "speculationrules";
			add().setAttribute("type", "speculationrules");
			document.write("<script type=speculationrules>{}<\/script>");
		</script>`))
	inWays(t, a, replay.Options{}, []string{byOrigin}, func(_ *testing.T, b *tab) {
		b.open("http://new.example/")
		b.want(`[...document.querySelectorAll("script[type]")].map(script => script.type)`, "text/plain,text/plain,text/plain,text/plain")
	})
}

// A CGI or PHP program says text/html unless it is told otherwise.
func TestScriptsAndDataLabelledAsHTML(t *testing.T) {
	const data = `{"html":"<a href=\"http://old.example/a\">"}`
	a := served.Archive(t,
		fixture("http://old.example/", `<link rel=stylesheet href=style.php><body><script src=counter.cgi></script>`),
		fixture("http://old.example/counter.cgi", `document.write("<img id=count src=\"http://pics.example/7.gif\">")`),
		fixture("http://old.example/style.php", `/* <b> */ body { background: url(http://pics.example/back.gif) }`),
		fixture("http://old.example/data.php", data), fixture("http://old.example/part.php", "<p>part"),
		fixture("http://pics.example/7.gif", pixel), fixture("http://pics.example/back.gif", pixel))
	inWays(t, a, withBanner, everyWay, func(_ *testing.T, b *tab) {
		b.open("http://old.example/")
		b.wantLoaded("http://pics.example/7.gif")
		b.want(`!!document.querySelector("revenant-banner")`, "true")
		b.wantLoaded("http://pics.example/back.gif")
		b.want(`fetch("data.php").then(reply => reply.text())`, data)
		b.want(`fetch("part.php").then(reply => reply.text())`, "<p>part")
	})
}

func TestPageBehindAPassword(t *testing.T) {
	a := served.Archive(t,
		fixture("http://old.example/", `<link rel=stylesheet href=/s.css><img src=a.gif><iframe src=frame.html></iframe><script src=s.js></script>`),
		fixture("http://old.example/s.js", `fetch("/name.json").then((reply) => reply.json()).then((name) => { document.title = name })`),
		fixture("http://old.example/name.json", `"ran"`),
		fixture("http://old.example/s.css", "body { background: url(http://pics.example/back.gif) }"),
		fixture("http://old.example/frame.html", `<img src=b.gif>`),
		fixture("http://old.example/a.gif", pixel), fixture("http://old.example/b.gif", pixel), fixture("http://pics.example/back.gif", pixel))
	inWays(t, a, replay.Options{Password: "sesame"}, []string{byPath, bySandbox}, func(_ *testing.T, b *tab) {
		b.do(chromedp.Navigate("http://anyone:sesame@" + b.server.Address + "/api/status"))
		b.excuse("/api/status")
		b.open("http://old.example/")
		b.wantLoaded("http://old.example/a.gif", "http://old.example/b.gif", "http://pics.example/back.gif")
		b.want("document.title", "ran")
	})
}

func TestPictureLabelledAsHTML(t *testing.T) {
	a := served.Archive(t, fixture("http://old.example/", `<img src=pic.html><img src=http://pics.example/pic.html>`),
		fixture("http://old.example/pic.html", pixel+"<a href=//x>"), fixture("http://pics.example/pic.html", pixel+"<a href=//x>"))
	inWays(t, a, replay.Options{}, []string{byOrigin, byPath}, func(_ *testing.T, b *tab) {
		b.open("http://old.example/")
		b.want("[...document.images].map((image) => image.naturalWidth)", "1,1")
	})
}

// The tab fails the test if a request for a live URL is so much as attempted.
func TestCodeAndStylesMadeWhileRunning(t *testing.T) {
	a := served.Archive(t, fixture("http://new.example/", `<body><p>text</p><script>
			self.caches;
			new Function("u", "return import(u)")("http://cdn.example/m.js");
			document.body.style.backgroundImage = "url(http://cdn.example/back.gif)";
			document.body.offsetHeight;
		</script>`), fixture("http://cdn.example/m.js", ""), fixture("http://cdn.example/back.gif", pixel))
	inWays(t, a, withBanner, []string{byOrigin, byPath, bySandbox}, func(_ *testing.T, b *tab) {
		b.open("http://new.example/")
		b.wantLoaded("http://cdn.example/m.js", "http://cdn.example/back.gif")
		b.want(inBanner("#missing")+".hidden", "true")
	})
}

func TestPageMovedToHTTPS(t *testing.T) {
	a := served.Archive(t,
		fixture("http://old.example/", `<script src=http://cgi.example/s.js></script><iframe src=http://old.example/frame.html></iframe>`),
		fixture("http://cgi.example/s.js", "1"), fixture("http://old.example/frame.html", "<p>"))
	inWays(t, a, replay.Options{}, []string{byProxy}, func(_ *testing.T, b *tab) {
		b.open("https://old.example/")
		b.wantLoaded("http://cgi.example/s.js", "http://old.example/frame.html")
	})
}
