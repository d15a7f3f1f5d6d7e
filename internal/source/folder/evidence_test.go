package folder

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"revenant/internal/source/evidence"
)

const kim = "http://www.example.org/~kim/"

func anchors(base string, names ...string) (markup string) {
	for _, name := range names {
		markup += fmt.Sprintf(`<a href="%s%s">x</a>`, base, name)
	}
	return markup
}

func canonical(url string) string { return `<link rel=canonical href="` + url + `">` }

func savedFrom(url string) string {
	return fmt.Sprintf("<!-- saved from url=(%04d)%s -->\n<html>", len(url), url)
}

// oldSite plants a folder "old" with some pages and pictures, and with the given files over those.
func oldSite(t *testing.T, files map[string]string) *Site {
	t.Helper()
	all := map[string]string{}
	for _, name := range strings.Fields("index.html b.html c.html d.html about.html links.html s.css a.gif b.gif c.gif") {
		all["old/"+name] = "<p>"
	}
	for name, content := range files {
		all["old/"+name] = content
	}
	for find, err := range Survey(t.Context(), filepath.Join(plant(t, all), "old"), Options{}) {
		check(t, err)
		if find.Site != nil {
			return find.Site
		}
	}
	t.Fatal("no site was found")
	return nil
}

func TestEvidence(t *testing.T) {
	type files = map[string]string
	const none = "http://old.test/"
	const friend = "http://friend.example.net/"
	ownLinks := anchors(kim, "b.html", "c.html") + `<link rel=stylesheet href="` + kim + `s.css">`
	pictures := `<img src="//cdn.example.net/a.gif"><img src="//cdn.example.net/b.gif"><img src="//cdn.example.net/c.gif">`
	upload := func(arrow, place string) string {
		return `98.08.13 11:32 B c:\web\a.gif ` + arrow + " " + place + " a.gif\r\n"
	}
	everyPage := func(content func(name string) string) files {
		pages := files{}
		for _, name := range strings.Fields("index.html b.html c.html d.html about.html links.html") {
			pages[name] = content(name)
		}
		return pages
	}
	with := func(all files, name, content string) files {
		all[name] = content
		return all
	}
	for _, c := range []struct {
		name          string
		files         files
		want, offered string
	}{
		{"links", files{"index.html": ownLinks}, kim, ""},
		{"links in another case", files{"index.html": anchors(kim, "B.HTML", "C.html", "D.html")}, kim, ""},
		{"links through an archive", files{"index.html": anchors("https://web.archive.org/web/2001/"+kim, "b.html", "c.html", "d.html")}, kim, ""},
		{"links to OoCities", files{"index.html": anchors("https://www.oocities.org/kim/", "b.html", "c.html", "d.html")}, "http://www.geocities.com/kim/", ""},
		{"links in styles and odd tags", files{"index.html": `<style>@import url(` + kim + `s.css);</style><script src="//x.example/"></script>` +
			`<a onclick="tip('<b>')" href=/></a>` + anchors(kim, "b.html", "c.html")}, kim, ""},
		{"CNAME", files{"CNAME": "\ufeffWWW.Example.org\r\n\r\n"}, "http://www.example.org/", ""},
		{"canonical", everyPage(func(name string) string { return canonical(kim + name) }), kim, ""},
		{"og:url", everyPage(func(name string) string { return `<meta property="og:url" content="` + kim + name + `">` }), kim, ""},
		{"base", everyPage(func(string) string { return `<base href="` + kim + `">` }), kim, ""},
		{"sitemap", files{"sitemap.xml": "<loc>" + kim + "</loc><loc>" + kim + "b.html</loc><loc>" + kim + "c.html</loc>"}, kim, ""},
		{"robots.txt and one canonical", files{"robots.txt": "Sitemap: " + friend + "map.xml", "index.html": canonical(friend)}, friend, ""},
		{"upload", files{"WS_FTP.LOG": upload("-->", "ftp.geocities.com /Area51/Zone/1234")}, "http://www.geocities.com/Area51/Zone/1234/", ""},

		{"a friend's home page", everyPage(func(string) string { return anchors(friend, "", "index.html") }), none, ""},
		{"a friend's common names", files{"index.html": anchors(friend, "index.html", "about.html", "links.html")}, none, friend},
		{"a page of links", files{"links.html": anchors(friend, "b.html", "c.html", "d.html")}, none, friend},
		{"a larger site", files{"index.html": anchors(friend, strings.Fields("b.html c.html d.html 1 2 3 4 5 6 7 8")...)}, none, friend},
		{"a CDN", everyPage(func(string) string { return pictures }), none, "http://cdn.example.net/"},
		{"a template's canonical", everyPage(func(string) string { return canonical(friend) }), none, friend},
		{"a placeholder", everyPage(func(name string) string { return canonical("http://www.yourdomain.com/" + name) }), none, ""},
		{"a copied page", files{"index.html": savedFrom(friend)}, none, friend},
		{"a mirrored page", files{"b.html": "<!-- Mirrored from friend.example.net/b.html by HTTrack Website Copier/3.x -->"}, none, friend},
		{"an FTP host", files{"WS_FTP.LOG": upload("-->", "ftp.example.org /home/kim/public_html")}, none, kim},
		{"a provider's FTP host", with(everyPage(func(string) string { return anchors("http://members.example.net/", "kim/") }),
			"WS_FTP.LOG", upload("-->", "ftp.example.net /")), none, "http://members.example.net/kim/"},
		{"a provider's FTP path", files{"b.html": anchors("http://www.example.org/", "~kim"), "WS_FTP.LOG": upload("-->", "ftp.example.org /7/kim/docs")}, none, kim},
		{"a friend at the provider", files{"b.html": anchors("http://www.example.org/", "~bob/"),
			"WS_FTP.LOG": upload("-->", "ftp.example.org /home/kim/public_html")}, none, kim},
		{"links that say home", everyPage(func(string) string { return `<a href="` + kim + `">Home</a>` }), none, kim},
		{"one borrowed picture", files{"b.html": `<img src="` + friend + `a.gif">`}, none, ""},
		{"a download", files{"WS_FTP.LOG": upload("<--", "ftp.geocities.com /Athens/1234")}, none, ""},
		{"a stray list", files{".cdx.json": `[["20150205172003", "` + friend + `"]]`}, none, friend},
		{"a conflict", files{"CNAME": "friend.example.net", "WS_FTP.LOG": upload("-->", "ftp.geocities.com /Athens/1234")}, none, friend},
	} {
		t.Run(c.name, func(t *testing.T) {
			address := oldSite(t, c.files).Settle(t.Context(), Placement{})
			offered := ""
			if len(address.Candidates) > 0 {
				offered = address.Candidates[0].URL
			}
			same(t, c.want+" "+c.offered, address.URL+" "+offered)
		})
	}
}

func TestUploadLogsAsPeopleSaveThem(t *testing.T) {
	want := evidence.Transfer{
		Time: time.Date(2002, 8, 13, 11, 32, 0, 0, time.UTC), Upload: true, Host: "ftp.example.org", Folder: "/my web", Name: "a b.jpg",
	}
	for _, line := range []string{
		`02.08.13 11:32 B c:\My Web\a b.jpg --> ftp.example.org /my web a b.jpg`,
		`102.08.13 11:32 B c:\web\a b.jpg --> FTP.example.org /my web a b.jpg `,
		"2002-08-13\t11:32\tB\tc:\\web\\a b.jpg\t-->\tftp.example.org\t/my web\ta b.jpg",
	} {
		if got, ok := evidence.ParseTransfer(line); !ok || got != want {
			t.Errorf("%q gave %+v", line, got)
		}
	}
}

func TestUnreadableEvidenceIsNamedAndLosesNoFile(t *testing.T) {
	for name, content := range map[string]string{
		"WS_FTP.LOG": `13.08.1998 11:32 B a.gif --> ftp.example.org / a.gif`, ".cdx.json": `[["2015`, "CNAME": "<html>404",
	} {
		site := oldSite(t, map[string]string{name: content})
		files := 0
		for _, err := range site.Files(t.Context()) {
			check(t, err)
			files++
		}
		isNamed := func(p Problem) bool { return strings.HasPrefix(p.Message, name) }
		if files < 10 || !slices.ContainsFunc(site.Problems(), isNamed) {
			t.Errorf("with a bad %s: %d files, and %v", name, files, site.Problems())
		}
	}
}
