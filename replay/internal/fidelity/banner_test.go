package fidelity

import (
	"testing"

	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

func inBanner(selector string) string {
	return `document.querySelector("revenant-banner")?.shadowRoot.querySelector("` + selector + `")`
}

func dated(date string, r testkit.Record) testkit.Record {
	r.Date = date
	return r
}

func TestBanner(t *testing.T) {
	const page = `<style>* { color: red !important; margin: 3px !important }</style><body background="http://pics.example/no-tile.gif">
		<h1>Kites</h1><img src=here.gif><img src="gone.gif?<b>"><iframe src=inner.html></iframe>`
	a := served.Archive(t,
		dated("2001-02-03", fixture("http://kites.example/", "<title>earlier</title>")),
		fixture("http://kites.example/", page),
		fixture("http://kites.example/here.gif", pixel),
		fixture("http://kites.example/inner.html", `<img src="http://pics.example/lost.gif">`),
		fixture("http://kites.example/frames.html", `<frameset rows="*,*"><frame src=inner.html><frame src=inner.html></frameset>`))
	inWays(t, a, withBanner, everyWay, func(_ *testing.T, b *tab) {
		b.open("http://kites.example/")
		b.want(inBanner("time")+".firstChild.data", "1 Jun 2005")
		b.want(inBanner("#permalink")+".pathname", "/web/20050601000000/http://kites.example/")
		b.want(inBanner("#calendar")+".text", "2 captures")
		b.want(inBanner("#next")+".href", "")
		b.want("document.compatMode", "BackCompat")

		const missing = "http://kites.example/gone.gif?%3Cb%3E,http://pics.example/lost.gif,http://pics.example/no-tile.gif"
		b.want("[..."+inBanner(".missing")+`.querySelectorAll("a")].map((a) => a.text).sort()`, missing)
		b.click(inBanner("#missing"))
		b.want(inBanner(".missing")+".checkVisibility()", "true")
		b.screenshot("banner")

		b.want(`(() => {
			const layout = () => JSON.stringify([document.documentElement.scrollHeight, ...[...document.querySelectorAll("body, body *")].map((e) => e.getBoundingClientRect())]);
			const banner = document.querySelector("revenant-banner"), before = layout();
			banner.remove();
			const after = layout();
			document.documentElement.append(banner);
			return before === after;
		})()`, "true")

		b.click(inBanner("#previous"))
		b.want("document.title", "earlier")
		b.click(inBanner("#close"))
		b.want(inBanner("nav"), "null")

		b.open("http://kites.example/frames.html")
		b.want(inBanner("#missing")+".textContent", "1 missing")
		b.click(inBanner("#missing"))
		b.want(inBanner(".missing")+".checkVisibility()", "true")
		if b.way != bySandbox {
			b.want(`[window, frames[0], frames[1]].map((w) => w.document.querySelectorAll("revenant-banner").length)`, "1,0,0")
		}
	})
	t.Run("off", func(t *testing.T) {
		inWays(t, a, replay.Options{Banner: replay.BannerOff}, []string{byOrigin}, func(_ *testing.T, b *tab) {
			b.open("http://kites.example/")
			b.want(inBanner("nav"), "undefined")
		})
	})
}

func TestBannerLeadsToTheServersOwnPages(t *testing.T) {
	a := served.Archive(t, fixture("http://kites.example/", "<h1>Kites</h1>"))
	inWays(t, a, withBanner, everyWay, func(_ *testing.T, b *tab) {
		for link, path := range map[string]string{"#home": "/", "#calendar": "/web/*/http://kites.example/"} {
			b.open("http://kites.example/")
			b.click(inBanner(link))
			b.want(`[location.pathname, /^(revenant|localhost|127.0.0.1)$/.test(location.hostname)]`, path+",true")
			b.want(`performance.getEntriesByType("navigation")[0].responseStatus`, "200")
		}
		b.excuse("a request left for http://127.0.0.1:" + b.server.Port)
		b.excuse("a request left for http://localhost:" + b.server.Port)
	})
}
