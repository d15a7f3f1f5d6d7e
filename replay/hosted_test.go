package replay_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

const publicHome = "https://front.test:8443/old/sites"

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is not in %.600q", part, got)
		}
	}
}

// The requests have the Host that a plain proxy_pass gives them, which is the backend's own.
func TestAddressesFollowThePublicURL(t *testing.T) {
	a := served.Archive(t, append(records(twoDates), file("/", "text/html", `<a href="/b">b</a> <a href="ftp://a.test/c">c</a>`))...)
	s := served.Start(t, a, replay.Options{URL: publicHome + "/", SitesDomain: "sites.example"})
	get := func(path string, header ...string) served.Reply {
		return s.Direct.Get("/old/sites"+path, append(header, "X-Forwarded-Host: forged.test")...)
	}
	get("").Want(t, 302, "", "Location: "+publicHome+"/")
	get("/web/2001-02/a.test/").Want(t, 307, "", "Location: /old/sites/web/200102/http://a.test/")
	get("/web/2001/a.test/", window, "User-Agent: Safari").Want(t, 302, "", "Location: https://a-test--2001.sites.example:8443/")
	wantText(t, get("/web/a.test/", "Accept-Datetime: Tue, 27 Oct 2009 15:04:05 GMT").Header.Get("Location"), publicHome+"/web/200")
	wantText(t, get("/web/timemap/link/a.test/").Body, "<"+publicHome+`/web/http://a.test/>; rel="timegate"`)
	wantText(t, get("/opensearch.xml").Body, publicHome+"/search?q=")
	wantText(t, get("/wayback/available?url=a.test").Body, `"url":"`+publicHome+"/web/200")

	page := get("/web/example.org/")
	wantText(t, page.Body, `src="/old/sites/__revenant/banner.js`, `href="/old/sites/web/http://example.org/b"`)
	wantText(t, page.Header.Get("Link"), "<"+publicHome+"/web/timemap/link/")
	wantText(t, page.Header.Get("Content-Security-Policy"), "default-src "+publicHome+"/ data:")
	page = s.Direct.Get("http://example-org--0.sites.example/")
	wantText(t, page.Body, `src="/__revenant/banner.js`, `href="`+publicHome+`/web/ftp://a.test/c"`, `"permalink":"`+publicHome+"/web/")
	wantText(t, page.Header.Get("Content-Security-Policy"), "'self' https://*.sites.example:8443 ")

	for _, outside := range []string{"/", "/web/a.test/", "/old/sitesweb/a.test/", "/old/sites/ca.pem", "/old/sites/proxy.pac"} {
		s.Direct.Get(outside).Want(t, 404, "*")
	}
	s.Direct.Get("/x.gif", "Referer: "+publicHome+"/web/2001/http://a.test/").Want(t, 307, "", "Location: /old/sites/web/2001/http://a.test/x.gif")
	s.Direct.Get("http://a-test--0.localhost/").Want(t, 403, "*")
	s.Direct.Get("http://front.test./old/sites/web/a.test/").Want(t, 307, "", "Location: "+publicHome+"/web/a.test/")
	for origin, granted := range map[string]bool{"https://b--0.sites.example:8443": true, "http://b--0.sites.example:8443": false} {
		reply := s.Direct.Get("http://a-test--0.sites.example/", "Origin: "+origin)
		if (reply.Header.Get("Access-Control-Allow-Origin") == origin) != granted {
			t.Errorf("%s: granted is not %v", origin, granted)
		}
	}
}

func TestHeaderFitsTheDefaultBufferOfNginx(t *testing.T) {
	policy := "script-src" + strings.Repeat(" https://cdn.example", 250)
	a := served.Archive(t, file("/", "text/html", "hello", "Content-Security-Policy: "+policy, "X-Frame-Options: DENY"))
	s := served.Start(t, a, replay.Options{})
	const page = "/web/2005id_/http://example.org/"
	wantText(t, s.Direct.Get(page).Header.Get("X-Archive-Orig-Content-Security-Policy"), policy)

	public := served.Start(t, a, replay.Options{Public: true})
	for _, forwarded := range []served.Reply{s.Direct.Get(page, "X-Forwarded-For: 192.0.2.1"), public.Direct.Get(page)} {
		forwarded.Want(t, 200, "hello", "X-Archive-Orig-X-Frame-Options: DENY")
		var header strings.Builder
		if err := forwarded.Header.Write(&header); err != nil || header.Len() > 4000 {
			t.Errorf("the header has %d bytes (%v)", header.Len(), err)
		}
	}
}

func TestForwardedRequestIsNeverTheOwners(t *testing.T) {
	a := served.Archive(t, records(twoDates)...)
	addSiteWithPrivateFile(t, a)
	const private = "/web/id_/kim.test/wp-config.php"
	plain := func(*http.Request) {}
	withHeader := func(r *http.Request) { r.Header.Set("X-Forwarded-For", "127.0.0.1") }
	for name, c := range map[string]struct {
		options                      replay.Options
		prepare                      func(*http.Request)
		seesPrivate, isOwnersBrowser bool
	}{
		"local":                 {prepare: plain, seesPrivate: true, isOwnersBrowser: true},
		"with a header":         {prepare: withHeader},
		"plain nginx":           {prepare: func(r *http.Request) { r.ProtoMinor = 0 }},
		"under another name":    {options: replay.Options{Hosts: []string{"a.example"}}, prepare: func(r *http.Request) { r.Host = "a.example" }},
		"given a URL":           {options: replay.Options{URL: "https://a.example"}, prepare: plain},
		"public, with no sign":  {options: replay.Options{Public: true}, prepare: plain},
		"with the password":     {options: replay.Options{Password: "sesame"}, prepare: withHeader, seesPrivate: true},
		"a URL with a password": {options: replay.Options{URL: "https://a.example", Password: "sesame"}, prepare: plain, seesPrivate: true},
	} {
		c.options.Loopback = true
		h, err := replay.NewHandler(a, c.options)
		if err != nil {
			t.Fatal(err)
		}
		h = h.WithFiles(map[string]http.HandlerFunc{"/ca.pem": func(http.ResponseWriter, *http.Request) {}})
		get := func(path string) *httptest.ResponseRecorder {
			w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, path, nil)
			r.Host = "127.0.0.1:8080"
			r.Header = http.Header{"User-Agent": {"Chrome/150"}, "Sec-Fetch-Dest": {"document"}}
			r.SetBasicAuth("", "sesame")
			c.prepare(r)
			h.ServeHTTP(w, r)
			return w
		}
		if got := get(private).Code == http.StatusOK; got != c.seesPrivate {
			t.Errorf("%s: sees a private file is %v", name, got)
		}
		home := get("/").Body.String()
		for what, got := range map[string]bool{
			"is sent to localhost": strings.Contains(get("/web/a.test/").Header().Get("Location"), "localhost"),
			"has a token":          strings.Contains(home, `name="token"`),
			"is told of the CA":    strings.Contains(home, "ca.pem"),
			"is offered the proxy": strings.Contains(home, "#proxy"),
			"gets the CA":          get("/ca.pem").Code == http.StatusOK,
		} {
			if got != c.isOwnersBrowser {
				t.Errorf("%s: %s is %v", name, what, got)
			}
		}
	}
}

func TestAProxyThatAddsNothingIsKnownByItsBrowsers(t *testing.T) {
	a := served.Archive(t, records(twoDates)...)
	addSiteWithPrivateFile(t, a)
	const (
		private, style = "/web/id_/kim.test/wp-config.php", "/_/assets/base.css"
		browser, own   = "User-Agent: Mozilla/5.0 Gecko", "Sec-Fetch-Site: same-origin"
		far            = "Referer: https://archive.example/search"
	)
	for name, c := range map[string]struct {
		header      []string
		isForwarded bool
	}{
		"over HTTPS":             {[]string{browser, own, far}, true},
		"over plain HTTP":        {[]string{browser, "Referer: http://192.0.2.1:8000/"}, true},
		"a typed address":        {[]string{browser, "Sec-Fetch-Site: none"}, false},
		"through a tunnel":       {[]string{browser, own, "Referer: http://localhost:9000/"}, false},
		"from a site origin":     {[]string{browser, own, "Referer: http://a-test--0.localhost:8080/"}, false},
		"from the proxy's pages": {[]string{browser, "Referer: http://revenant/"}, false},
		"from a foreign page":    {[]string{browser, "Sec-Fetch-Site: cross-site", far}, false},
		"a program":              {[]string{"User-Agent: curl/8", far}, false},
	} {
		h, err := replay.NewHandler(a, replay.Options{Loopback: true})
		if err != nil {
			t.Fatal(err)
		}
		seesPrivate := func(h *replay.Handler, header ...string) bool {
			return ask(h, "127.0.0.1", http.MethodGet, private, nil, header...).Status == http.StatusOK
		}
		if seesPrivate(h, c.header...) == c.isForwarded || !seesPrivate(h) {
			t.Errorf("%s: a link is judged wrongly, or has changed what others see", name)
		}
		ask(h, "127.0.0.1", http.MethodGet, style, nil, c.header...).Want(t, 200, "*")
		if got := seesPrivate(h); got == c.isForwarded {
			t.Errorf("%s: after a page has loaded, a bare request sees a private file is %v", name, got)
		}
		if !seesPrivate(h.ForBrowser("9")) {
			t.Errorf("%s: the owner's own browser has lost its private files", name)
		}
	}
}

func TestPublicServerShowsNoCAAndProxiesOnlyTheArchive(t *testing.T) {
	a := served.Archive(t, records(twoDates)...)
	live := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a live server was reached") }))
	defer live.Close()
	s := served.Start(t, a, replay.Options{Public: true})
	s.Direct.Get("/ca.pem").Want(t, 404, "*")
	if strings.Contains(s.Direct.Get("/").Body, "ca.pem") {
		t.Error("the home page tells of the CA")
	}
	s.Proxied.Get("http://a.test/").Want(t, 200, "late")
	s.Proxied.Get(live.URL).Want(t, 404, "*")
}

func TestKeyWorksForOneVisitorOnAllServersWithTheSecret(t *testing.T) {
	a := served.Archive(t, records(twoDates)...)
	start := func(secret string) *served.Server {
		return served.Start(t, a, replay.Options{URL: "https://front.test", Password: "sesame", Secret: secret})
	}
	const ann, bob = "X-Forwarded-For: 192.0.2.1", "X-Forwarded-For: 192.0.2.1, 192.0.2.2"
	page := keyedRoot(t, start("one"), sesame, ann) + "/web/a.test/"
	second := start("one")
	second.Direct.Get(page, ann).Want(t, 200, "late")
	second.Direct.Get(page, bob).Want(t, 307, "", "Location: https://front.test/web/a.test/")
	start("").Direct.Get(page, ann).Want(t, 307, "")
}

func TestReadersAtOneAddressShareNothing(t *testing.T) {
	a := served.Archive(t, file("/", "text/html", "<p>", "Set-Cookie: wide=1; Domain=example.org"), testkit.Record{URL: "http://a.test/"})
	s := served.Start(t, a, replay.Options{URL: "https://front.test", SitesDomain: "sites.example"})
	arriveAt := func(label string) string {
		cookies := s.Direct.Get("http://"+label+"--0.sites.example/", window).Header["Set-Cookie"]
		wantText(t, strings.Join(cookies, ", "), "Domain=sites.example; HttpOnly; Secure")
		name, _, _ := strings.Cut(cookies[len(cookies)-1], ";")
		return "Cookie: " + name
	}
	ann, bob := arriveAt("example-org"), arriveAt("a-test")
	const sibling = "http://www-example-org--0.sites.example/__revenant/"
	s.Direct.Get(sibling+"cookies", ann).Want(t, 204, "", "Set-Cookie: wide=1; Path=/")
	s.Direct.Get(sibling+"cookies", bob).Want(t, 204, "", "Set-Cookie:")
	s.Direct.Do(http.MethodPut, sibling+"closed", "", ann).Want(t, 200, "true")
	s.Direct.Get(sibling+"closed", bob).Want(t, 200, "false")
}

func TestObserverIsToldNoSecrets(t *testing.T) {
	seen := make(chan replay.Served, 1)
	s := served.Start(t, served.Archive(t, records(twoDates)...), replay.Options{Observe: func(s replay.Served) { seen <- s }})
	keyed := keyedRoot(t, s, "X-Forwarded-For: 192.0.2.1")
	<-seen
	s.Direct.Get(keyed+"/web/http://ann:sesame@a.test/", "X-Forwarded-For: 192.0.2.1", "Referer: http://localhost"+keyed+"/web/a.test/")
	got := <-seen
	if got.Target != "/__revenant/key/KEY/web/http://a.test/" || got.Referer != "http://localhost/__revenant/key/KEY/web/a.test/" ||
		got.Client.String() != "192.0.2.1" || got.Status != 200 || got.Bytes != int64(len("late")) {
		t.Errorf("got %+v", got)
	}
	for target, route := range map[string]string{
		"/web/a.test/": "wayback", "/api/search?q=a": "search", "/news/cdx": "cdx", "/_/sites": "page", "/unheard-of": "page",
		"/__revenant/shim.js": "asset", "http://a-test--0.localhost/search": "origin",
	} {
		s.Direct.Get(target)
		if got := <-seen; got.Route != route {
			t.Errorf("the route of %s is %s, want %s", target, got.Route, route)
		}
	}
}

func TestNginxPassesWhatOldAndNewSitesNeed(t *testing.T) {
	long := "http://a.test/a//b%2Fc?" + strings.Repeat("long=value&", 1000)
	a := served.Archive(t, testkit.Record{URL: long, Body: "found", Header: []string{"X-Accel-Redirect: /robots.txt", "Content-Type: text/plain"}},
		file("/", "text/html", `<a href="100%.txt?5%">a</a> <a href="a%20b">b</a>`), file("/100%.txt?5%", "text/plain", "all"))
	hosted := served.BehindNginx(t, a, replay.Options{}, served.BasePath)
	hosted.Visitor.Get("/web/"+long).Want(t, 200, "found")
	hosted.Visitor.Get("/web/id_/"+long, "Range: bytes=1-2").Want(t, 206, "ou")
	const escaped = "/web/http://example.org/100%25.txt?5%"
	wantText(t, hosted.Visitor.Get("/web/http://example.org/").Body, `href="`+served.BasePath+escaped+`"`, `href="a%20b"`)
	hosted.Visitor.Get(escaped).Want(t, 200, "all")
	wantText(t, hosted.Visitor.Get("https://"+served.HostedName+"/robots.txt").Body, "Disallow: "+served.BasePath+"/search")
}
