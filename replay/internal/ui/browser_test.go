package ui_test

import (
	"context"
	"fmt"
	"net"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/replay"
)

// A visit is a browser tab on the demo archive, served by the real handler.
type visit struct {
	t    *testing.T
	tab  context.Context
	base string
}

func visitDemo(t *testing.T) visit {
	t.Helper()
	testkit.Program(t, "chromium", "chromium-browser", "google-chrome")
	a, err := index.Create(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	if _, err := a.Add(t.Context(), []string{filepath.Join(testkit.Root(t), "testdata", "demo")}, index.AddOptions{}); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewUnstartedServer(nil)
	t.Cleanup(server.Close)
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	if server.Config.Handler, err = replay.NewHandler(a, replay.Options{Loopback: true, Port: port, Browse: func(string) error { return nil }}); err != nil {
		t.Fatal(err)
	}
	server.Start()
	return visit{t, testkit.Browser(t, testkit.BrowserOptions{}), "http://localhost:" + port}
}

func (v visit) check(err error) {
	v.t.Helper()
	if err != nil {
		v.t.Fatal(err)
	}
}

// navigate runs steps that end in a new page, and waits for it.
func (v visit) navigate(steps ...chromedp.Action[chromedp.Void]) {
	v.t.Helper()
	_, err := chromedp.RunResponse(v.tab, steps...)
	v.check(err)
}

func (v visit) open(path string) {
	v.t.Helper()
	v.navigate(chromedp.Navigate(v.base + path))
}

// press activates, by keyboard, the first link or button whose text has label.
func (v visit) press(label string) {
	v.t.Helper()
	focus := fmt.Sprintf(`[...document.querySelectorAll("a, button")].find(e => e.textContent.includes(%q)).focus(), ""`, label)
	v.evaluate(focus)
	v.navigate(chromedp.KeyEvent(kb.Enter))
}

func (v visit) evaluate(expression string) string {
	v.t.Helper()
	result, err := chromedp.Run(v.tab, chromedp.Evaluate[string](expression))
	v.check(err)
	return result
}

func (v visit) sees(phrase string) {
	v.t.Helper()
	if text := v.evaluate("document.body.innerText"); !strings.Contains(text, phrase) {
		v.t.Fatalf("%q is not on %s:\n%s", phrase, v.evaluate("location.href"), text)
	}
}

func TestInChromium(t *testing.T) {
	v := visitDemo(t)
	for _, c := range []struct {
		name string
		run  func(visit)
	}{{"search, hit, next page", searchAndBrowse}, {"every page", everyPageFits}, {"forms without scripts", formsWithoutScripts}} {
		t.Run(c.name, func(t *testing.T) { c.run(visit{t, v.tab, v.base}) })
	}
}

func searchAndBrowse(v visit) {
	v.open("/")
	v.navigate(chromedp.SendKeys(chromedp.CSS("input[name=q]"), "strawberries"+kb.Enter))
	if marked := v.evaluate(`document.querySelector("mark").textContent`); marked != "strawberries" {
		v.t.Errorf("marked %q", marked)
	}
	v.press("Pickle the Tortoise")
	v.sees("The slowest page")
	v.press("Hibernation diary")
	v.sees("attacked the shoe")

	v.open("/search?q=送り火")
	v.press("みかんの日記")
	v.sees("画面の表示")
}

// layoutFaults names what is wrong with a page: no style, a broken image, or a need to scroll sideways.
const layoutFaults = `[
	getComputedStyle(document.body).marginTop !== "0px" && "unstyled",
	document.documentElement.scrollWidth > innerWidth && "wider than the window",
	document.querySelectorAll("h1").length !== 1 && "not one heading",
	...[...document.images].map(image => image.complete && !image.naturalWidth && image.src),
].filter(Boolean).join(", ")`

func everyPageFits(v visit) {
	const toast = "http://www.example.org/~crumb/"
	for _, p := range []struct{ name, path, press, phrase string }{
		{"home", "/", "", "Wick's Lighthouse Log"},
		{"sites", "/_/sites", "", "みかんの縁側"},
		{"search", "/search?q=lighthouse", "", "Fresnel"},
		{"images", "/search?q=toast", "Images", "toast2.gif"},
		{"nothing", "/search?q=zeppelin", "", "Nothing matches"},
		{"calendar", "/web/*/" + toast, "", "with 1 change"},
		{"diff", "/web/*/" + toast, "see changes", "Thirty-one"},
		{"details", "/web/2000*/" + toast, "Details", "Revisit of"},
		{"tree", "/_/tree?url=www.geocities.com/CapeCanaveral/Lanternside/0077", "", "Notes on the planets"},
		{"listing", "/web/*/" + toast + "*", "", "marmalade.html"},
		{"sources", "/_/sources", "", "Warrick 1"},
		{"problems", "/_/problems", "", "could not be read"},
		{"reports", "/_/reports", "", "Crawler traps"},
		{"missing", "/_/reports/missing", "", "comets.html"},
		{"hidden", "/_/reports/hidden", "", "kites.html"},
		{"redirects", "/_/reports/redirects", "", "toast-museum.example"},
		{"traps", "/_/reports/traps", "", "None were found"},
		{"compare", "/_/reports/compare", "", "Plain or gzipped"},
		{"miss", "/web/1999/http://www.geocities.com/Heartland/Lanternside/0351/", "", "Gusty's kite plans"},
		{"problem", "/web/19991332/" + toast, "", "not a possible date"},
	} {
		v.open(p.path)
		if p.press != "" {
			v.press(p.press)
		}
		v.sees(p.phrase)
		var grounds []string
		for _, screen := range []struct {
			name, scheme  string
			width, height int64
		}{{"phone", "dark", 360, 900}, {"desktop", "light", 1200, 900}} {
			_, err := chromedp.Call(v.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}},
			})
			v.check(err)
			v.check(chromedp.Do(v.tab, chromedp.EmulateViewport(screen.width, screen.height)))
			if faults := v.evaluate(layoutFaults); faults != "" {
				v.t.Errorf("%s on a %s: %s", p.name, screen.name, faults)
			}
			grounds = append(grounds, v.evaluate("getComputedStyle(document.body).backgroundColor"))
			testkit.Screenshot(v.tab, v.t, "ui-"+p.name+"-"+screen.name)
		}
		if grounds[0] == grounds[1] {
			v.t.Errorf("%s is %s in light and in dark", p.name, grounds[0])
		}
	}
}

func formsWithoutScripts(v visit) {
	_, err := chromedp.Call(v.tab, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	v.check(err)
	v.open("/")
	v.navigate(chromedp.SendKeys(chromedp.CSS("input[name=date]"), "2000-06"+kb.Enter))
	v.sees("as of June 2000")
	v.press("Open a browser")
	v.sees("A browser is opening")

	v.open("/web/*/http://www.example.org/~crumb/")
	v.press("Compare the two")
	v.sees("Thirty-one")

	v.navigate(chromedp.SendKeys(chromedp.CSS("input[name=q]"), "lighthouse.example/lens.html"+kb.Enter))
	v.sees("floated on mercury")
}
