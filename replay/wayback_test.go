package replay_test

import (
	"net/url"
	"strings"
	"testing"

	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

const (
	chrome  = "User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36"
	firefox = "User-Agent: Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
	safari  = "User-Agent: Mozilla/5.0 (Macintosh) AppleWebKit/605.1.15 Version/17.0 Safari/605.1.15"
	window  = "Sec-Fetch-Dest: document"
)

const twoDates = `
	http://a.test/ 2001 200 early
	http://a.test/ 2009 200 late`

func TestWaybackPaths(t *testing.T) {
	const page = `<a href="http://a.test/next">next</a>`
	a := served.Archive(t, append(records(twoDates+`
		http://a.test//x/../y?u=http://b//c 2005 200 uncleaned
		http://a.test/moved 2005 301 - http://a.test/
		http://a.test/s.css 2005 200 p{}`), testkit.Record{URL: "http://a.test/p", Body: page})...)
	served.AddRecords(t, a, "mine", records("http://a.test/ 2003 200 collected")...)
	c := served.Start(t, a, replay.Options{}).Direct

	for path, want := range map[string]string{
		"/web/http://a.test/":                      "late",
		"/web/2001/a.test":                         "early",
		"/web/20020101000000im_/http:/a.test/":     "early",
		"/web/http://a.test//x/../y?u=http://b//c": "uncleaned",
		"/web/2005id_/http://a.test/p":             page,
		"/mine/2009/http://a.test/":                "collected",
	} {
		c.Get(path).Want(t, 200, want)
	}
	if body := c.Get("/web/2003/http://a.test/p").Body; !strings.Contains(body, `href="/web/2003/http://a.test/next"`) {
		t.Errorf("the link does not keep the date that was asked for: %s", body)
	}
	c.Get("/web/2005id_/http://a.test/moved").Want(t, 301, "-", "Location: /web/2005id_/http://a.test/")
	c.Get("/web/2005cs_/http://a.test/s.css").Want(t, 200, "p{}", "Content-Type: text/css")
	c.Get("/web/2005-6id_/http://a.test/").Want(t, 307, "", "Location: /web/200506id_/http://a.test/")
	c.Get("/web/2005-13/http://a.test/").Want(t, 400, "*")
	c.Get("/web/20051332/http://a.test/").Want(t, 400, "*")
	c.Get("/mine/2005/http://a.test/p").Want(t, 404, "*")
	c.Get("/nobodys/2005/http://a.test/").Want(t, 404, "*")
	c.Get("/mine/").Want(t, 302, "", "Location: /")
	for _, overview := range []string{"/web/*/http://a.test/", "/web/2005*/a.test/*", "/mine/*/a.test"} {
		c.Get(overview).Want(t, 200, "*", "X-Frame-Options: DENY")
	}
}

func TestEscapedRequestIsBroughtBack(t *testing.T) {
	s := served.Start(t, served.Archive(t), replay.Options{})
	page := "/web/2005if_/https://a.test:81/d/p.html"
	s.Direct.Get("/img/x.gif?1", "Referer: http://"+s.Address+page).Want(t, 307, "", "Location: /web/2005/https://a.test:81/img/x.gif?1")
	s.Direct.Get("/img/x.gif", "Referer: http://other.test"+page).Want(t, 404, "*")
	s.Direct.Get("/", "Referer: http://"+s.Address+page).Want(t, 200, "*")
}

func TestNavigationGoesToSiteOrigin(t *testing.T) {
	long := "https://" + strings.Repeat("long", 15) + ".test:8443/"
	a := served.Archive(t, records(twoDates+"\n"+long+" 2005 200 long\nhttp://xn--bcher-kva.test/ 2005 200 idn\nhttp://[::1]:81/ 2005 200 ip")...)
	s := served.Start(t, a, replay.Options{Hosts: []string{"archive.test"}})
	const path = "/web/2001/http://a.test/"
	origin := "http://a-test--2001.localhost:" + s.Port

	for _, agent := range []string{chrome, firefox} {
		s.Direct.Get(path, agent, window).Want(t, 302, "", "Location: "+origin+"/", "Cache-Control: no-store")
	}
	s.Direct.Get(origin+"/").Want(t, 200, "early")
	for url, want := range map[string]string{long: "long", "http://b%C3%BCcher.test/": "idn", "http://[::1]:81/": "ip"} {
		for _, first := range []string{"/web/" + url, origin + "/__revenant/go/" + url} {
			s.Direct.Get(s.Direct.Get(first, chrome, window).Header.Get("Location")).Want(t, 200, want)
		}
	}
	s.Direct.Get("http://unknown.localhost/").Want(t, 404, "*")
	s.Direct.Get(origin+"/__revenant/go/javascript:x").Want(t, 400, "*")

	s.Direct.Get(path, safari, window).Want(t, 200, "early")
	s.Direct.Get(path, chrome, "Sec-Fetch-Dest: iframe").Want(t, 200, "early")
	s.Direct.Get("http://archive.test"+path, chrome, window).Want(t, 200, "early")
	s.Direct.Get("/web/2001mp_/http://a.test/", chrome, window).Want(t, 200, "early")
	s.Direct.Get("/web/2001/http://a.test", safari, window).Want(t, 302, "", "Location: "+path)
	served.Start(t, a, replay.Options{PathsOnly: true}).Direct.Get(path, chrome, window).Want(t, 200, "early")

	s.Proxied.Get("http://revenant/web/2009/http://a.test/", chrome, window).Want(t, 302, "", "Location: http://a.test/")
	s.Proxied.Get("http://revenant"+path, chrome, window).Want(t, 302, "", "Location: "+origin+"/")
	s.Proxied.Get(origin+"/").Want(t, 200, "early")
}

func TestMemento(t *testing.T) {
	s := served.Start(t, served.Archive(t, records(twoDates+"\nhttp://a.test/ 2005 200 middle")...), replay.Options{})
	web := "http://" + s.Address + "/web/"
	links := `<http://a.test/>; rel="original", <` + web + `http://a.test/>; rel="timegate", <` +
		web + `timemap/link/http://a.test/>; rel="timemap"; type="application/link-format", <` +
		web + `20010101000000/http://a.test/>; rel="memento"; datetime="Mon, 01 Jan 2001 00:00:00 GMT"`

	s.Direct.Get("/web/2001/http://a.test/").Want(t, 200, "early", "Memento-Datetime: Mon, 01 Jan 2001 00:00:00 GMT", "Link: "+links)
	s.Direct.Get("/web/http://a.test/", "Accept-Datetime: Tue, 01 Jan 2002 00:00:00 GMT").
		Want(t, 302, "", "Location: "+web+"20010101000000/http://a.test/", "Vary: accept-datetime", "Memento-Datetime:", "Link: "+links)
	s.Direct.Get("/web/http://a.test/", "Accept-Datetime: yesterday").Want(t, 400, "*")
	s.Direct.Get("/web/timemap/link/http://a.test/").Want(t, 200, `<http://a.test/>; rel="original",
<`+web+`timemap/link/http://a.test/>; rel="self"; type="application/link-format"; from="Mon, 01 Jan 2001 00:00:00 GMT"; until="Thu, 01 Jan 2009 00:00:00 GMT",
<`+web+`http://a.test/>; rel="timegate",
<`+web+`20010101000000/http://a.test/>; rel="first memento"; datetime="Mon, 01 Jan 2001 00:00:00 GMT",
<`+web+`20050101000000/http://a.test/>; rel="memento"; datetime="Sat, 01 Jan 2005 00:00:00 GMT",
<`+web+`20090101000000/http://a.test/>; rel="last memento"; datetime="Thu, 01 Jan 2009 00:00:00 GMT"
`, "Content-Type: application/link-format")
	s.Direct.Get("/web/timemap/link/http://b.test/").Want(t, 404, "*")
	if lines := s.Direct.Get("/web/timemap/json/http://a.test/").Body; strings.Count(lines, `{"urlkey": "test,a)/"`) != 3 {
		t.Errorf("the JSON TimeMap is %q", lines)
	}
}

func TestProxyDate(t *testing.T) {
	a := served.Archive(t, records(twoDates+"\nhttp://a.test/ 2005 200 middle")...)
	s := served.Start(t, a, replay.Options{})
	s.Proxied.Get("http://a.test/").Want(t, 200, "late")
	tag := s.Proxied.Get("http://a.test/").Header.Get("Etag")

	s.Proxied.Do("POST", "http://revenant/_/proxy-date", "date=2005&token="+token(t, s), form).Want(t, 303, "*")
	s.Proxied.Get("http://a.test/", "If-None-Match: "+tag).Want(t, 200, "middle")
	s.Proxied.Get("http://a.test/", "If-Modified-Since: Thu, 01 Jan 2009 00:00:00 GMT").Want(t, 200, "middle")
	served.Start(t, a, replay.Options{}).Proxied.Get("http://a.test/").Want(t, 200, "middle")

	for _, site := range []string{"http://a.test/", "https://a.test/"} {
		dated := s.ProxiedAs(t, url.UserPassword("2001", ""))
		dated.Get(site).Want(t, 200, "early")
		dated.Get(site, "Accept-Datetime: Thu, 01 Jan 2009 00:00:00 GMT").Want(t, 200, "late")
		s.ProxiedAs(t, url.User("kim")).Get(site).Want(t, 200, "middle")
		s.ProxiedAs(t, url.User("2001-13")).Get(site).Want(t, 400, "*")
	}
}

func TestProxyLimitedToCollection(t *testing.T) {
	a := served.Archive(t, records(twoDates+"\nhttp://b.test/ 2005 200 other")...)
	served.AddRecords(t, a, "mine", records("http://a.test/ 2003 200 collected")...)
	s := served.Start(t, a, replay.Options{Collection: "mine"})
	s.Proxied.Get("http://a.test/").Want(t, 200, "collected")
	s.Proxied.Get("http://b.test/").Want(t, 404, "*")
	s.Direct.Get("/web/http://b.test/").Want(t, 200, "other")
}

func TestProxyLeavesPagesAloneUnlessBannerIsOn(t *testing.T) {
	const page = `<html><head></head><body><a href="http://a.test/next">next</a></body></html>`
	a := served.Archive(t, testkit.Record{URL: "http://a.test/", Body: page}, testkit.Record{URL: "http://a.test/", Date: "2001", Body: "old"})
	served.Start(t, a, replay.Options{}).Proxied.Get("http://a.test/").Want(t, 200, page)
	body := served.Start(t, a, replay.Options{Banner: replay.BannerOn}).Proxied.Get("http://a.test/").Body
	for _, want := range []string{"/__revenant/", `<a href="http://a.test/next">`, "20010101000000"} {
		if !strings.Contains(body, want) {
			t.Errorf("%q is not in %s", want, body)
		}
	}
}
