package fidelity

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"revenant/index"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

func inBanner(selector string) string {
	return `document.querySelector("revenant-banner")?.shadowRoot.querySelector("` + selector + `")`
}

// allInBanner returns an expression for the sorted texts of the banner's elements that match.
func allInBanner(selector string) string {
	return "[..." + inBanner(".dock") + `.querySelectorAll("` + selector + `")].map((node) => node.textContent).sort()`
}

func kiteSites(t *testing.T) *index.Archive {
	records, _ := site(t, "banner")
	earlier := fixture("http://kites.example/index.html", "<title>earlier</title>")
	earlier.Date = "2001-02-03"
	return served.Archive(t, append(records, earlier,
		fixture("http://kites.example/5.au", auHeader+buzz), fixture("http://other.example/buzz.au", auHeader+buzz))...)
}

// TestBanner clicks every control. Its steps share a browser, which is slow to start.
func TestBanner(t *testing.T) {
	inBrowsers(t, kiteSites(t), withBanner, func(b *tab) {
		b.checkFacts()
		b.checkClosing()
		b.checkLastLinks()
		b.checkFrameset()
		b.checkLinksOut()
	})
}

func (b *tab) checkFacts() {
	b.open("http://kites.example/#top")
	b.want(inBanner("time")+".textContent", "1 Jun 2005")
	b.want(inBanner("#calendar")+".text", "2 captures")
	b.want(inBanner("#next")+".href", "")
	b.want("document.compatMode", "BackCompat")
	b.want(`(() => {
		const layout = () => JSON.stringify([document.documentElement.scrollHeight, ...[...document.querySelectorAll("body, body *")].map((e) => e.getBoundingClientRect())]);
		const banner = document.querySelector("revenant-banner"), before = layout();
		banner.remove();
		const after = layout();
		document.documentElement.append(banner);
		return before === after && !document.querySelector("revenant-room");
	})()`, "true")

	b.want(allInBanner(".missing a"), "http://kites.example/gone.gif?%3Cb%3E,http://pics.example/lost.gif,http://pics.example/no-tile.gif")
	b.click(inBanner("#missing"))
	b.want(isReachable(inBanner(".missing a")), "true")
	b.screenshot("banner")

	b.want(`addEventListener("copy", (event) => {
		const field = event.composedPath()[0];
		document.title = field.value.slice(field.selectionStart, field.selectionEnd).replace(/^http:..(localhost|127.0.0.1):/, "");
	}, true)`, "undefined")
	b.click(inBanner("#permalink"))
	b.want("document.title", b.server.Port+"/web/20050601000000/http://kites.example/#top")
	b.want(inBanner(".address button")+".textContent", "Copied")
	b.want(inBanner(".missing")+".hidden", "true")
}

func (b *tab) checkClosing() {
	b.click(inBanner("#close"))
	b.want(isReachable(inBanner("#open")), "true")
	if b.way == byProxy || b.way == byOrigin {
		b.want(`fetch("/__revenant/closed").then((reply) => reply.text())`, "true")
	}
	b.click("document.links[0]")
	b.want("document.title", "other")
	b.want(inBanner("nav")+".hidden", "true")
	b.click(inBanner("#open"))
	b.want(isReachable(inBanner("#close")), "true")
}

func (b *tab) checkLastLinks() {
	const last = `document.getElementById("last")`
	b.want("scrollTo(0, 9999), "+isReachable(last), "true")
	b.click(last)
	b.want("document.title", "buzz.au")
	b.want(`document.querySelector("revenant-player").shadowRoot.querySelector(".label span").textContent`, "buzz.au")
	b.want(inBanner("nav")+".hidden", "false")
	b.screenshot("tune")

	b.open("http://other.example/fixed.html")
	b.want(isReachable(inBanner("#close"))+" && "+isReachable(last), "true")
}

func (b *tab) checkFrameset() {
	b.open("http://kites.example/frames.html")
	b.want(allInBanner(".label span"), "1.au,2.au,3.au,4.au")
	b.want(inBanner("#missing")+".textContent", "3 missing")
	b.want("innerHeight - "+inBanner("nav")+".getBoundingClientRect().bottom > 60", "true")
	if b.way != bySandbox {
		b.want(`[window, frames[0], frames[1]].map((w) => w.document.querySelectorAll("revenant-banner").length)`, "1,0,0")
	}

	b.must(b.Click(50, 50))
	b.want(allInBanner(".label span"), "5.au")
	b.want(allInBanner(".missing a"), "http://pics.example/lost.gif")
	b.wantLoaded("http://kites.example/clear.gif")

	b.click(inBanner(".play"))
	for _, state := range []string{"playing", "stopped"} {
		b.want(inBanner(".play")+".dataset.state", state)
		b.must(b.PressEnter())
	}
	b.want(inBanner(".play")+".dataset.state", "playing")

	b.click(inBanner("#permalink"))
	b.want(allInBanner("textarea")+`.map((address) => address.split("/web/")[1])`,
		"20050601000000/http://kites.example/frames.html,20050601000000/http://kites.example/second.html#part")
	b.want(allInBanner(".address:first-of-type button"), "Copied")
	b.screenshot("frameset")
	b.click(inBanner(".address:last-of-type button"))
	b.want(allInBanner(".address:last-of-type button"), "Copied")
}

func (b *tab) checkLinksOut() {
	b.click(inBanner("#missing"))
	b.click(inBanner(".missing a"))
	b.want(`document.body.innerText.includes("pics.example/lost.gif")`, "true")

	for link, path := range map[string]string{"#home": "/", "#calendar": "/web/*/http://kites.example/"} {
		b.open("http://kites.example/")
		b.click(inBanner(link))
		b.want(`[location.pathname, /^(revenant|localhost|127.0.0.1)$/.test(location.hostname)]`, path+",true")
		b.want(`!!document.querySelector("input[name=q]") && !/not in the archive/i.test(document.title)`, "true")
	}

	b.open("http://kites.example/")
	b.click(inBanner("#previous"))
	b.want("document.title", "earlier")
	b.click(inBanner("#next"))
	b.want("document.title", "kites")
	b.excuse("a request left for http://127.0.0.1:" + b.server.Port)
	b.excuse("a request left for http://localhost:" + b.server.Port)
	b.excuse("a request left for http://localhost.:" + b.server.Port)
}

func TestBannerCanBeOff(t *testing.T) {
	inWays(t, kiteSites(t), replay.Options{Banner: replay.BannerOff}, []string{byOrigin}, func(_ *testing.T, b *tab) {
		b.open("http://kites.example/")
		b.want(inBanner("nav"), "undefined")
	})
}

func TestTunesAreDownloadedAsTheyAre(t *testing.T) {
	a := served.Archive(t, fixture("http://old.example/", `<bgsound src=tune.mid><a href=tune.mid download=linked.mid>Save</a>`),
		fixture("http://old.example/tune.mid", middleC))
	inWays(t, a, withBanner, everyWay, func(t *testing.T, b *tab) {
		dir := t.TempDir()
		b.saveDownloadsIn(dir)
		b.open("http://old.example/")
		links := map[string]string{"tune.mid": inBanner(".player a")}
		if b.way != bySandbox { // A browser takes download only from a link to the page's own origin.
			links["linked.mid"] = "document.links[0]"
		}
		for name, link := range links {
			b.click(link)
			b.eventually(func() string {
				if saved, _ := os.ReadFile(filepath.Join(dir, name)); string(saved) != middleC {
					return name + " holds " + string(saved)
				}
				return ""
			})
		}
	})
}

// The page has no viewport, so a phone shows it at under half its size.
func TestBannerOfAGuessedDateOnAPhone(t *testing.T) {
	dir := t.TempDir()
	page := filepath.Join(dir, "index.html")
	if err := os.WriteFile(page, []byte("<h1>Kites</h1><img src=gone.gif>"), 0o600); err != nil {
		t.Fatal(err)
	}
	written := time.Date(1999, 8, 11, 10, 30, 0, 0, time.UTC)
	if err := os.Chtimes(page, written, written); err != nil {
		t.Fatal(err)
	}
	a := served.Archive(t)
	served.Add(t, a, index.AddOptions{BaseURL: "http://kites.example/"}, dir)
	inWays(t, a, withBanner, []string{byOrigin}, func(_ *testing.T, b *tab) {
		b.usePhone()
		b.open("http://kites.example/")
		b.want(inBanner("time")+".textContent", "11 Aug 1999guessed")
		b.want(inBanner("#missing")+".hidden", "false")
		b.want(`visualViewport.scale < 0.5 && [...`+inBanner("nav")+`.querySelectorAll("a, button")].every((control) => {
			const box = control.getBoundingClientRect(), { scale, width } = visualViewport;
			return box.height * scale > 43 && box.width * scale > 30 && box.left >= 0 && box.right <= width;
		})`, "true")
		b.screenshot("phone")
	})
}
