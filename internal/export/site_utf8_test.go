package export

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/google/go-cmp/cmp"
	htmlcharset "golang.org/x/net/html/charset"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
)

func encoded(t *testing.T, label, text string) string {
	t.Helper()
	encoding, _ := htmlcharset.Lookup(label)
	return check(encoding.NewEncoder().String(text))(t)
}

func TestTextIsConvertedAndDeclared(t *testing.T) {
	t.Parallel()
	const (
		meta    = `<meta charset="utf-8"/>`
		welcome = "これは私のホームページです。"
		gif     = "GIF89a\x01\x00\x01\x00\x80\x00\x00<p>\xff\xfe"
	)
	styles := "<style>" + strings.Repeat("p{margin:0}", 1000) + "</style>"
	filler := strings.Repeat("plain words\n", 100_000)
	cases := []struct{ name, contentType, label, text, want string }{
		{"meta.html", htmlType, "shift_jis", `<META HTTP-EQUIV=Content-Type CONTENT='text/html; CHARSET=x-sjis'>表`, `<META HTTP-EQUIV=Content-Type content="text/html; charset=utf-8">表`},
		{"bare.html", htmlType, "koi8-r", `<meta charset=koi8-r lang=ru>да`, `<meta charset="utf-8" lang=ru>да`},
		{"header.html", htmlType + "; charset=euc-jp", "euc-jp", "<html><p>猫", "<html>" + meta + "<p>猫"},
		{"late.html", htmlType, "windows-1250", styles + "<meta charset=windows-1250>Świeże śliwki", meta + styles + `<meta charset="utf-8">Świeże śliwki`},
		{"jis.html", htmlType, "iso-2022-jp", "<p>" + welcome, meta + "<p>" + welcome},
		{"wide.html", htmlType, "utf-16le", "\ufeff<meta charset=utf-16><a href=/~kim/jis.html>猫", "\ufeff<meta charset=\"utf-8\"><a href=jis.html>猫"},
		{"unmarked.html", htmlType, "utf-16be", "<p>猫", meta + "<p>猫"},
		{"tagless.html", htmlType, "shift_jis", welcome, "\ufeff" + welcome},
		{"ascii.html", htmlType, "utf-8", "<p>plain", "<p>plain"},
		{"right.html", htmlType, "utf-8", "<meta charset=UTF-8>猫\ufffd", "<meta charset=UTF-8>猫\ufffd"},
		{
			"away.html", htmlType + "; charset=shift_jis", "shift_jis", `<a href="http://far.example/表?q=表#表"><form action=http://far.example/>`,
			meta + `<a href="http://far.example/%E8%A1%A8?q=%95\#%E8%A1%A8"><form accept-charset="shift_jis" action=http://far.example/>`,
		},
		{"own.css", cssType, "shift_jis", `@charset "Shift_JIS";p{content:"表"}`, `@charset "UTF-8";p{content:"表"}`},
		{"feed.xml", "application/rss+xml", "euc-jp", `<?xml version="1.0" encoding='EUC-JP'?><a>猫</a>`, `<?xml version="1.0" encoding='UTF-8'?><a>猫</a>`},
		{"wide.svg", svgType, "utf-16be", "\ufeff<?xml version='1.0' encoding='UTF-16'?><svg/>", "\ufeff<?xml version='1.0' encoding='UTF-8'?><svg/>"},
		{"notes.txt", "text/plain", "shift_jis", welcome + "\x1a", "\ufeff" + welcome + "\x1a"},
		{"bmw.txt", "text/plain", "windows-1252", "BMW für alle", "\ufeffBMW für alle"},
		{"long.txt", "text/plain", "shift_jis", filler + welcome, "\ufeff" + filler + welcome},
		{"ascii.txt", "text/plain", "utf-8", filler, filler},
		{"data.json", "application/json", "utf-8", `["猫"]`, `["猫"]`},
		{"run.bat", "text/plain", "", "echo \x95\\", "echo \x95\\"},
		{"picture.html", htmlType, "", gif, gif},
		{"packed.txt", "text/plain", "", "\x21\x05-lh5-\x01\x00\x00\x95\xe0", "\x21\x05-lh5-\x01\x00\x00\x95\xe0"},
	}
	var records []testkit.Record
	for _, c := range cases {
		body := c.text
		if c.label != "" {
			body = encoded(t, c.label, c.text)
		}
		records = append(records, testkit.Record{URL: kim + c.name, Header: typed(c.contentType), Body: body})
	}
	out := filepath.Join(t.TempDir(), "site")
	report := check(Write(t.Context(), served.Archive(t, records...), Options{URL: kim, Format: Site, Out: out}))(t)
	if report.Undecodable != 0 || report.Converted != 15 {
		t.Errorf("%+v", report)
	}
	files := filesIn(t, out)
	again := filesIn(t, exported(t, added(t, out), Options{URL: kim, Format: Site}))
	for _, c := range cases {
		if files[c.name] != c.want {
			t.Errorf("%s is %.200q, want %.200q", c.name, files[c.name], c.want)
		}
		if c.label != "" && again[c.name] != files[c.name] {
			t.Errorf("exported again, %s is %.200q", c.name, again[c.name])
		}
	}
}

func TestUndecodableBytesAreCountedOrKept(t *testing.T) {
	t.Parallel()
	const page = "<meta charset=shift_jis>\x82\xb1\x82\xea\x82\xcd\x8e\x84\x82\xcc\xfd<p>\xff"
	a := served.Archive(t, testkit.Record{URL: kim, Body: page})
	var notes []string
	o := Options{URL: kim, Format: Site, Out: t.TempDir(), Problem: func(p index.Problem) { notes = append(notes, p.Path) }}
	report := check(Write(t.Context(), a, o))(t)
	if got := filesIn(t, o.Out)["index.html"]; report.Undecodable != 2 || !strings.HasSuffix(got, "これは私の\ufffd<p>\ufffd") || !cmp.Equal(notes, []string{kim}) {
		t.Errorf("%q, %+v, %q", got, report, notes)
	}
	if got := filesIn(t, exported(t, a, Options{URL: kim, Format: Site, KeepCharset: true}))["index.html"]; got != page {
		t.Errorf("with its charset kept, the page is %q", got)
	}
}

func TestAConvertedSiteReadsRightOnEveryHost(t *testing.T) {
	t.Parallel()
	file := func(name, mime, label, text string) testkit.Record {
		return testkit.Record{URL: kim + name, Header: typed(mime), Body: encoded(t, label, text)}
	}
	// The sheets and scripts sort before their page, and are too short for their charsets to be detected.
	a := served.Archive(t,
		file("a.css", cssType, "windows-1250", `body:after{content:"ż"}`),
		file("b.css", cssType, "windows-1250", `@import "a.css";`),
		file("c.js", "text/plain", "windows-1250", `var own = "ś"`),
		file("d.js", scriptType, "koi8-r", `var other = "я"`),
		file("polish.html", htmlType, "windows-1250", `<meta charset=windows-1250><link rel=stylesheet href=b.css><script src=c.js></script>`+
			`<script src=d.js charset=KOI8-R></script><body>Ś<script>document.write(own, other)</script>`),
		file("", htmlType, "shift_jis", `<meta charset=shift_jis><a href=polish.html>1</a><a href="表.html#能">2</a>`+
			`<a href="%95%5C.html">3</a><a href="find?q=ソ">4</a><a href=notes.txt>5</a>`),
		file("%95%5C.html", htmlType, "iso-2022-jp", `<p id="能">表の頁`),
		file("find?q=%83%5C", htmlType+"; charset=euc-jp", "euc-jp", `<p>検索`),
		file("notes.txt", "text/plain", "shift_jis", "これは日記です"))
	folder := exported(t, a, Options{URL: kim, Format: Site})
	host := func(parameter string) string {
		types := map[string]string{".html": htmlType, ".css": cssType, ".js": scriptType, ".txt": "text/plain", "": htmlType}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", types[filepath.Ext(r.URL.Path)]+parameter)
			http.FileServer(http.Dir(folder)).ServeHTTP(w, r)
		}))
		t.Cleanup(server.Close)
		return server.URL + "/"
	}
	homes := []string{host("; charset=utf-8"), host(""), "file:///" + strings.TrimPrefix(filepath.ToSlash(folder), "/") + "/index.html"}
	tab := testkit.Browser(t, testkit.BrowserOptions{})
	const state = `[document.body.innerText, getComputedStyle(document.body, ":after").content.replace("none", ""), document.querySelector(":target")?.id].join("")`
	for _, home := range homes {
		for link, want := range map[string]string{"1": `Śśя"ż"`, "2": "表の頁能", "3": "表の頁", "4": "検索", "5": "これは日記です"} {
			check(chromedp.RunResponse(tab, chromedp.Navigate(home)))(t)
			check(chromedp.RunResponse(tab, chromedp.Click(chromedp.CSS("a:nth-of-type("+link+")"))))(t)
			if got := check(chromedp.Run(tab, chromedp.Evaluate[string](state)))(t); got != want {
				t.Errorf("at %s, link %s shows %q, want %q", home, link, got, want)
			}
		}
	}
}

func TestAZipHoldsTheCleanedPublicSite(t *testing.T) {
	t.Parallel()
	site := t.TempDir()
	for name, content := range map[string]string{
		"index.html": `<p>home<!-- text below generated by server. PLEASE REMOVE --><img src="http://visit.geocities.com/visit.gif">`,
		"日記.html":    "<p>diary",
		"dump.sql":   "CREATE TABLE users (name text);\n",
	} {
		check(0, os.WriteFile(filepath.Join(site, name), []byte(content), 0o644))(t)
	}
	a := served.Archive(t)
	served.Add(t, a, index.AddOptions{BaseURL: kim}, site)
	var out bytes.Buffer
	report := check(WriteZip(t.Context(), a, Options{URL: kim, Clean: true}, &out))(t)
	if report.Written != 2 || report.PrivateFiles != 1 || report.Bytes != int64(out.Len()) {
		t.Errorf("%+v", report)
	}
	unpacked := t.TempDir()
	check(0, os.CopyFS(unpacked, check(zip.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len())))(t)))(t)
	if diff := cmp.Diff(map[string]string{"index.html": "<p>home", "日記.html": "<p>diary"}, filesIn(t, unpacked)); diff != "" {
		t.Error(diff)
	}

	out.Reset()
	if _, err := WriteZip(t.Context(), a, Options{URL: kim + "absent/"}, &out); !errors.Is(err, ErrNothing) || out.Len() > 0 {
		t.Errorf("an empty export gave %v and %d bytes", err, out.Len())
	}
	if left := check(fs.Glob(os.DirFS(a.Dir()), "scratch/*"))(t); len(left) > 0 {
		t.Errorf("the exports left %q", left)
	}
}
