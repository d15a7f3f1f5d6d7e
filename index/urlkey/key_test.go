package urlkey_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"revenant/index/urlkey"
	"revenant/internal/testkit"
)

func TestKeysAgreeWithPublishedFacts(t *testing.T) {
	facts, err := os.ReadFile(testkit.Sample(t, "surt-facts.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for line := range strings.Lines(string(facts)) {
		fields := strings.Split(line, "\t")
		url, want := fields[0], fields[1]
		switch {
		case fields[2] == "surt-first-stage-url":
			want = urlkey.Key(want)
		case fields[2] == "convention", fields[2] == "java-wayback-key" && strings.HasPrefix(url, "dns:"):
			continue
		}
		checked++
		if got := urlkey.Key(url); got != want {
			t.Errorf("Key(%q) = %q, want %q", url, got, want)
		}
	}
	if checked < 70 {
		t.Errorf("only %d facts were checked", checked)
	}
}

func TestKey(t *testing.T) {
	for url, want := range map[string]string{
		"HTTP://WWW.Example.org:80/A/?b&a#x":                      "org,example)/a?a&b",
		"example.org:8080":                                        "org,example:8080)/",
		"http:/example.org/100%.html":                             "org,example)/100%25.html",
		"http://example.org/\x93\xfa":                             "org,example)/%93%fa",
		"http://example.org/%2593%FA":                             "org,example)/%93%fa",
		"http://example.org/?a-b=1&a=2":                           "org,example)/?a=2&a-b=1",
		"http://example.org/?cfid=1&cftoken=2":                    "org,example)/",
		"http://example.org/(S(abcdefghijklmnopqrstuvwx))/p.aspx": "org,example)/p.aspx",
		"": "-",
	} {
		if got := urlkey.Key(url); got != want {
			t.Errorf("Key(%q) = %q, want %q", url, got, want)
		}
	}
}

func TestRequestKey(t *testing.T) {
	const form, parts = "application/x-www-form-urlencoded; charset=UTF-8", "multipart/form-data; boundary=B"
	for _, c := range []struct{ method, contentType, body, want string }{
		{"HEAD", "", "", ""},
		{"OPTIONS", "", "x", "?__wb_method=options"},
		{"POST", form, "", "?__wb_method=post"},
		{"POST", form, "c=3&a=1&b=%5B%5D", "?__wb_method=post&a=1&b=[]&c=3"},
		{"post", form, "q=a+b%23c", "?__wb_method=post&q=a%20b%23c"},
		{"POST", "application/json", `{"a":[1,{"b":null},true],"c":"x y"}`, "?__wb_method=post&a=1&a.2_=true&b=none&c=x+y"},
		{"PUT", "text/plain", "hello", "?__wb_method=put&__wb_post_data=agvsbg8="},
		{"POST", parts, "--B\r\nContent-Disposition: form-data; name=\"n\"\r\n\r\nv\r\n--B--\r\n", "?__wb_method=post&n=v"},
		{"POST", form, "a=" + strings.Repeat("x", 5000), "?__wb_method=post&a=" + strings.Repeat("x", 4094)},
	} {
		if got := urlkey.RequestKey("http://example.org/p", c.method, c.contentType, []byte(c.body)); got != "org,example)/p"+c.want {
			t.Errorf("%s %.40q: got %q, want the query %q", c.method, c.body, got, c.want)
		}
	}
}

func TestResolve(t *testing.T) {
	for ref, want := range map[string]string{
		"":                  "http://a.test/b/c?q",
		"#f":                "http://a.test/b/c?q#f",
		"?r":                "http://a.test/b/c?r",
		"100%.\nhtml":       "http://a.test/b/100%.html",
		"../../../d/./e/..": "http://a.test/d/",
		`..\i\x.gif?a\b`:    `http://a.test/i/x.gif?a\b`,
		"//B.test":          "http://b.test/",
		"http:d":            "http://a.test/b/d",
		"HTTPS:b.test/x//y": "https://b.test/x//y",
		"/\x93\xfa":         "http://a.test/\x93\xfa",
		"JavaScript:a('#')": "javascript:a('#')",
		"1:2.html":          "http://a.test/b/1:2.html",
	} {
		if got := urlkey.Resolve("http://a.test/b/c?q#old", ref); got != want {
			t.Errorf("Resolve(%q) = %q, want %q", ref, got, want)
		}
	}
}

func TestSite(t *testing.T) {
	for url, want := range map[string]string{
		"https://Example.org:443/a/b?c":                       "https://example.org/",
		"http://example.org/~kim/a":                           "http://example.org/~kim/",
		"http://www.geocities.jp/taro":                        "http://www.geocities.jp/taro/",
		"http://music.geocities.jp/taro/2004/a.html":          "http://music.geocities.jp/taro/",
		"http://www.geocities.jp/robots.txt":                  "http://www.geocities.jp/",
		"http://www.geocities.co.jp/Playtown-King/6980/a.gif": "http://www.geocities.co.jp/Playtown-King/6980/",
		"http://geocities.com/area51/Vault/1234/x/y":          "http://geocities.com/area51/Vault/1234/",
		"http://uk.geocities.com/Tokyo/1234":                  "http://uk.geocities.com/Tokyo/1234/",
		"http://www.geocities.com/kim.b/photos/2004/a.jpg":    "http://www.geocities.com/kim.b/",
		"http://notgeocities.com/kim/":                        "http://notgeocities.com/",
	} {
		if got := urlkey.Site(url); got != want {
			t.Errorf("Site(%q) = %q, want %q", url, got, want)
		}
	}
}

func covers(spans []urlkey.Span, url string) bool {
	return slices.ContainsFunc(spans, func(s urlkey.Span) bool { return s.Contains(urlkey.Key(url)) })
}

func TestSpans(t *testing.T) {
	for name, c := range map[string]struct {
		spans   []urlkey.Span
		in, out string
	}{
		"exact":            {urlkey.Spans("a.test/t", urlkey.Exact), "a.test/T/", "a.test/t! a.test/t?q a.test/t/x"},
		"prefix":           {urlkey.Spans("a.test/t", urlkey.Prefix), "a.test/t a.test/t2 a.test/t/x", "a.test/u"},
		"directory":        {urlkey.Spans("a.test/t/", urlkey.Prefix), "a.test/t a.test/t/?q a.test/t/x", "a.test/t2 a.test/t.gif"},
		"host":             {urlkey.Spans("a.test/t", urlkey.Host), "www.a.test a.test/u", "b.a.test ab.test"},
		"domain":           {urlkey.Spans("a.test", urlkey.Domain), "a.test b.a.test/x a.test:81", "ab.test a-b.test"},
		"beneath":          {urlkey.Beneath("geocities.com/t"), "uk.geocities.com/t/x geocities.com/t?q", "geocities.com/t2 geocities.jp/t"},
		"file hosts":       {urlkey.Beneath("www.geocities.com/kim"), "us.share.geocities.com/kim/ share.geocities.com/kim de.share.geocities.com/kim/a.gif", "us.share.geocities.com/kimi"},
		"from a file host": {urlkey.Beneath("us.share.geocities.com/kim"), "www.geocities.com/kim/ uk.share.geocities.com/kim/", "geocities.jp/kim"},
		"bare host":        {urlkey.Beneath("a.test"), "a.test/x a.test:81/x", "b.a.test ab.test"},
		"charsets":         {urlkey.Beneath("a.test/日記"), "a.test/%93%FA%8BL/x a.test/%C6%FC%B5%AD", "a.test/日"},
	} {
		for _, url := range strings.Fields(c.in + " " + c.out) {
			if want := slices.Contains(strings.Fields(c.in), url); covers(c.spans, url) != want {
				t.Errorf("%s: covers %s is not %v", name, url, want)
			}
		}
	}
}

func TestVariants(t *testing.T) {
	for _, c := range []struct{ asked, stored, reason string }{
		{"a.test/d", "a.test/d/index.htm", "index"},
		{"a.test/d/INDEX.HTML", "a.test/d/", "index"},
		{"a.test/日記.html", "a.test/%93%FA%8BL.html", "charset"},
		{"a.test/%C6%FC%B5%AD.html", "a.test/日記.html", "charset"},
		{"a.test/日記.cgi?%93%FA", "a.test/%93%FA%8BL.cgi?%93%FA", "charset"},
		{"a.test/s.css?v=3", "a.test/s.css", "query"},
		{"a.test/p.php?id=2&_=123", "a.test/p.php?id=2", "query"},
		{"uk.geocities.com/kim/", "www.geocities.com/kim/index.html", "index+alias"},
		{"us.share.geocities.com/kim/a.gif", "www.geocities.com/kim/a.gif", "alias"},
		{"a.test/watch.php?v=3", "a.test/watch.php", ""},
		{"music.geocities.jp/kim/", "www.geocities.jp/kim/", ""},
	} {
		reason := ""
		for _, v := range urlkey.Variants(c.asked) {
			if urlkey.Key(v.URL) == urlkey.Key(c.stored) {
				reason = v.Reason
			}
		}
		if reason != c.reason {
			t.Errorf("%s as %s: reason %q, want %q", c.asked, c.stored, reason, c.reason)
		}
	}
}

func FuzzKey(f *testing.F) {
	for _, seed := range []string{"http://u:p@[::1]:80/a/../%2541?b&a#c", "mailto:a@b/c/", "日記.test/日記?%93", "//", "geocities.com/Tokyo/1234", `{"a":[1]}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, url string) {
		for _, key := range []string{urlkey.Key(url), urlkey.RequestKey(url, "POST", "text/plain", []byte(url))} {
			if key == "" || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
				t.Errorf("the key %q is not printable ASCII", key)
			}
		}
		if !covers(urlkey.Beneath(url), url) {
			t.Errorf("Beneath(%q) leaves out the URL itself", url)
		}
		for m := urlkey.Exact; m <= urlkey.Domain; m++ {
			if !strings.HasSuffix(strings.Split(urlkey.Normalize(url), "#")[0], "?") && !covers(urlkey.Spans(url, m), url) {
				t.Errorf("Spans(%q, %v) leaves out the URL itself", url, m)
			}
		}
		urlkey.Variants(urlkey.Site(urlkey.Resolve("http://a.test/b", url)))
		urlkey.Variants(urlkey.Resolve(url, "../x"))
	})
}

func BenchmarkKey(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		urlkey.Key("http://www.geocities.co.jp/SilkRoad-Ocean/0001/photos/index.html?b=2&a=1")
	}
}
