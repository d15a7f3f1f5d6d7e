package fidelity

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

// hostedSites returns a searchable archive of the modern site and of the sites for the banner.
func hostedSites(t *testing.T) (a *index.Archive, modernURLs []string) {
	records, modernURLs := site(t, "modern")
	records = append(records, fixture("https://app.example/about", `<title>Paper lanterns</title><a href="/">The application</a>`))
	a = kiteSites(t)
	warc := testkit.WriteWARC(t, filepath.Join(t.TempDir(), "modern.warc"), records...)
	if _, err := a.Add(t.Context(), []string{warc}, index.AddOptions{}); err != nil {
		t.Fatal(err)
	}
	return a, modernURLs
}

func TestBehindNginx(t *testing.T) {
	a, modernURLs := hostedSites(t)
	for _, c := range []struct {
		way, basePath, sitesDomain string
		runsAt                     string // the origin of a page of app.example, without the port
	}{
		{byOrigin, served.BasePath, served.SitesDomain, "https://app-example--20050601000000s." + served.SitesDomain},
		{bySandbox, served.BasePath, "", "https://" + served.HostedName},
		{byPath, "", "", "https://" + served.HostedName + "."},
	} {
		t.Run(c.way, func(t *testing.T) {
			hosted := served.BehindNginx(t, a, replay.Options{SitesDomain: c.sitesDomain}, c.basePath)
			b := &tab{t: t, way: c.way, hosted: hosted, loaded: map[string]bool{}, statuses: map[string]int{}}
			b.ctx = testkit.Browser(t, hosted.Browser)
			b.browser = chromium{b.ctx}
			b.must(chromedp.Listen(b.ctx, b.record))
			defer b.reportFaults()

			b.searchFor("lanterns")
			b.want(`[location.origin, document.title, Boolean(`+inBanner("#close")+`)]`, c.runsAt+":"+hosted.Port+",Paper lanterns,true")
			if c.way != bySandbox { // The modern site writes into a blank frame, which a sandbox forbids.
				b.click("document.links[0]")
				b.useModernSite(modernURLs)
			}
			b.useHostedBanner()
		})
	}
}

// The reverse proxy speaks HTTP/1.1, replaces Host and adds no header, so its requests look local.
func TestPublicServerSendsNobodyToLocalhost(t *testing.T) {
	backend := served.Start(t, kiteSites(t), replay.Options{Public: true})
	target := &url.URL{Scheme: "http", Host: backend.Address}
	front := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }})
	t.Cleanup(front.Close)
	home := strings.Replace(front.URL, "127.0.0.1", served.HostedName, 1)

	b := &tab{t: t, way: bySandbox, hosted: &served.Hosted{Home: home}, loaded: map[string]bool{}, statuses: map[string]int{}}
	b.ctx = testkit.Browser(t, testkit.BrowserOptions{ResolverRules: "MAP " + served.HostedName + " 127.0.0.1, MAP * ~NOTFOUND"})
	b.browser = chromium{b.ctx}
	b.must(chromedp.Listen(b.ctx, b.record))
	defer b.reportFaults()

	b.must(b.Navigate(home + "/web/2005/http://kites.example/"))
	b.want(`location.href.startsWith("`+home+`/__revenant/key/")`, "true")
	b.click(inBanner("#permalink"))
	b.want(inBanner(".address textarea")+".value", home+"/web/20050601000000/http://kites.example/")
	b.click(inBanner("#calendar"))
	b.want("location.href", home+"/web/*/http://kites.example/")
}

// The same proxy stands before a server that has not been told of it. The first page gives it away.
func TestAPrivateServerNoticesASilentProxy(t *testing.T) {
	a := kiteSites(t)
	for scheme, startFront := range map[string]func(http.Handler) *httptest.Server{"http": httptest.NewServer, "https": httptest.NewTLSServer} {
		t.Run(scheme, func(t *testing.T) {
			backend := served.Start(t, a, replay.Options{})
			target := &url.URL{Scheme: "http", Host: backend.Address}
			front := startFront(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }})
			t.Cleanup(front.Close)
			isOwner := func() bool { return strings.Contains(backend.Direct.Get("/").Body, `name="token"`) }

			options := testkit.BrowserOptions{ResolverRules: "MAP " + served.HostedName + " 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"}
			if certificate := front.Certificate(); certificate != nil {
				key := sha256.Sum256(certificate.RawSubjectPublicKeyInfo)
				options.TrustSPKI = base64.StdEncoding.EncodeToString(key[:])
			}
			b := chromium{testkit.Browser(t, options)}
			if err := b.Navigate(front.URL); err != nil || !isOwner() {
				t.Fatalf("a tunnel on this machine is taken for a reverse proxy (%v)", err)
			}
			if err := b.Navigate(strings.Replace(front.URL, "127.0.0.1", served.HostedName, 1)); err != nil || isOwner() {
				t.Errorf("requests are still taken for the owner's (%v)", err)
			}
		})
	}
}

// leavesHosted reports whether an address is neither the server's own nor a site origin's.
func leavesHosted(h *served.Hosted, address string) bool {
	scheme, rest, _ := strings.Cut(address, "://")
	host, path, _ := strings.Cut(rest, "/")
	isOwn := strings.HasPrefix(scheme+"://"+strings.Replace(host, ".:", ":", 1)+"/"+path, h.Home+"/")
	isSite := scheme == "https" && strings.HasSuffix(host, "."+served.SitesDomain+":"+h.Port)
	return !isOwn && !isSite && path != "favicon.ico"
}

// searchFor types a word on the home page, and follows the first hit.
func (b *tab) searchFor(word string) {
	b.must(b.Navigate(b.hosted.Home + "/"))
	b.screenshot("hosted-home")
	b.click(`document.querySelector("input[name=q]")`)
	b.do(chromedp.KeyEvent(word + "\r"))
	b.want("location.href.split('&')[0]", b.hosted.Home+"/search?q="+word)
	b.screenshot("hosted-search")
	b.click(`document.querySelector("main a[href*='/web/2005']")`)
}

func (b *tab) useModernSite(urls []string) {
	const last = "https://other.example/bye.html"
	for _, url := range urls {
		if url != last {
			b.wantLoaded(url)
		}
	}
	b.want("finish()", last)
	b.wantLoaded(last)
}

func (b *tab) useHostedBanner() {
	home := b.hosted.Home
	b.must(b.Navigate(home + "/web/2005/http://kites.example/"))
	b.want(inBanner("time")+".textContent", "1 Jun 2005")
	b.click(inBanner("#permalink"))
	b.want(inBanner(".address textarea")+".value", home+"/web/20050601000000/http://kites.example/")
	b.want(inBanner("#permalink")+`.outerHTML.includes('href="`+home+`/web/20050601000000/http://kites.example/"')`, "true")
	b.screenshot("hosted-banner")
	b.want(`void (new Image().src = "http://kites.example/counter.gif")`, "undefined")
	b.want(inBanner(".missing")+`.textContent.includes("counter.gif")`, "true")
	b.click(inBanner("#close"))
	b.click(inBanner("#open"))
	b.click(inBanner("#previous"))
	b.want("document.title", "earlier")
	b.click(inBanner("#calendar"))
	b.want("location.href", home+"/web/*/http://kites.example/index.html")

	b.must(b.Navigate(home + "/web/2005/http://kites.example/"))
	b.want(inBanner("time")+".textContent", "1 Jun 2005")
	b.want(`void __revenant.see(location).assign("/lost.html")`, "undefined")
	b.want(`document.querySelector("header a")?.href`, home+"/")
	b.screenshot("hosted-miss")
}
