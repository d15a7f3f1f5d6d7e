package export

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/google/go-cmp/cmp"

	"revenant/index"
	"revenant/index/urlkey"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
)

func TestASiteIsClickedThroughFromDisk(t *testing.T) {
	t.Parallel()
	folder := exported(t, served.Archive(t, kimsSite()...), Options{URL: "example.org/~kim", Format: Site})
	tab := testkit.Browser(t, testkit.BrowserOptions{})
	state := func(step chromedp.Action[chromedp.Void]) string {
		check(chromedp.RunResponse(tab, step))(t)
		return check(chromedp.Run(tab, chromedp.Evaluate[string](
			`[location.protocol, document.title + location.hash, ...[...document.images].map(i => i.naturalWidth)].join(" ")`)))(t)
	}
	home := chromedp.Navigate("file:///" + strings.TrimPrefix(filepath.ToSlash(folder), "/") + "/index.html")
	for link, want := range map[string]string{"1": "Bob#end", "2": "Upper", "3": "Lower", "4": "Lower", "5": "Deep 1", "6": "日記"} {
		if got := state(home); got != "file: Home 1" {
			t.Fatalf("the front page is %q", got)
		}
		if colour := check(chromedp.Run(tab, chromedp.Evaluate[string](`getComputedStyle(document.body).color`)))(t); colour != "rgb(1, 2, 3)" {
			t.Errorf("the style sheet did not load: the text is %s", colour)
		}
		if got := state(chromedp.Click(chromedp.CSS("a:nth-of-type(" + link + ")"))); got != "file: "+want {
			t.Errorf("link %s leads to %q, want %q", link, got, want)
		}
	}
}

func TestASiteAddedAgainIsTheSame(t *testing.T) {
	t.Parallel()
	first := exported(t, served.Archive(t, kimsSite()...), Options{URL: kim, Format: Site})
	second := exported(t, added(t, first), Options{URL: kim, Format: Site})
	if diff := cmp.Diff(filesIn(t, first), filesIn(t, second)); diff != "" {
		t.Error(diff)
	}
	list := func(folder string) string { return string(check(os.ReadFile(filepath.Join(folder, listName)))(t)) }
	if diff := cmp.Diff(list(first), list(second)); diff != "" {
		t.Error(diff)
	}
	want := []string{
		"Page.html", "_external/img.example.net/dot.gif", "_external/www.example.org/shared/dot.gif", "deep/index.html",
		"foo-name=bob.html", "index.html", "old.html", (rules{}).withDigest("page.html", place{leaf: "page.html"}.key()), "style.php-v=1.css", "日記.html",
	}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(filesIn(t, first)))); diff != "" {
		t.Error(diff)
	}
}

func TestALinkLeadsToItsOwnPage(t *testing.T) {
	t.Parallel()
	urls := []string{
		kim + "Dir/a.html", kim + "dir/a.html", kim + "%93%FA%8BL.html", kim + "%E6%97%A5%E8%A8%98.html",
		kim + "b.html", "http://www2.example.org/~kim/b.html", kim + "_external/far.example/c.html", "http://far.example/c.html",
	}
	records := []testkit.Record{{URL: kim}}
	for _, url := range urls {
		records[0].Body += `<iframe src="` + url + `"></iframe>`
		records = append(records, testkit.Record{URL: url, Body: url})
	}
	folder := exported(t, served.Archive(t, records...), Options{URL: kim, Format: Site})
	files, again := filesIn(t, folder), added(t, folder)
	links := regexp.MustCompile(`src="(.*?)"`).FindAllStringSubmatch(files["index.html"], -1)
	for i, url := range urls {
		if got := files[urlkey.Unescape(links[i][1])]; got != url {
			t.Errorf("on disk, the link to %s leads to %q", url, got)
		}
		found := check(again.Owner().Resolve(t.Context(), index.Request{URL: kim + links[i][1]}))(t)
		if got := payloadOf(t, again, found.Capture); got != url {
			t.Errorf("added again, the link to %s leads to %q", url, got)
		}
	}
}

func TestASiteThatWasCapturedOnlyOnAMirror(t *testing.T) {
	t.Parallel()
	a := served.Archive(t, testkit.Record{URL: "http://www2.example.org/~kim/", Body: "home"}, testkit.Record{URL: "http://www2.example.org/~kim/.Git/config", Body: "x"})
	files := filesIn(t, exported(t, a, Options{URL: kim, Format: Site, KeepNames: true}))
	if diff := cmp.Diff(map[string]string{"index.html": "home", "_.Git/config": "x"}, files); diff != "" {
		t.Error(diff)
	}
}

func TestEveryURLGetsAFileOfItsOwnInside(t *testing.T) {
	t.Parallel()
	var records []testkit.Record
	for _, rest := range []string{
		"", "index.html", "a", "a.html", "A.html", "a.html/b", "a?x", "a-x.html", "a:b", "a*b", "Dir/x", "dir/x", "%C3%9F", "ss", listName,
		"../../up", "%2e%2e/%2e%2e/up2", "..%2f..%2fup3", `..\..\up4`, "/etc/passwd", "aux/nul", "?../../up5",
		strings.Repeat("x", 300) + "1", strings.Repeat("x", 300) + "2", strings.Repeat("deep/", 900) + "1", strings.Repeat("deep/", 901) + "1",
	} {
		records = append(records, testkit.Record{URL: "http://example.org/" + rest, Body: "<p>" + rest})
	}
	a := served.Archive(t, records...)
	for _, keep := range []bool{false, true} {
		parent := t.TempDir()
		exported(t, a, Options{URL: "example.org", Format: Site, KeepNames: keep, Out: filepath.Join(parent, "x", "y")})
		files, folded, contents := filesIn(t, parent), map[string]bool{}, map[string]bool{}
		for name, content := range files {
			folded[strings.ToUpper(name)], contents[content] = true, true
			if !strings.HasPrefix(name, "x/y/") || !keep && len(name) > 250 {
				t.Errorf("it wrote %s", name)
			}
		}
		for _, record := range records {
			if !contents[record.Body] {
				t.Errorf("keep=%t: %.60s has no file", keep, record.URL)
			}
		}
		// The one more is the list of files.
		if !keep && (len(folded) != len(records)+1 || files["x/y/index.html"] != "<p>" || files["x/y/a-x.html"] != "<p>a-x.html") {
			t.Errorf("the names are %.60q", slices.Sorted(maps.Keys(files)))
		}
	}
}

func TestDatesAndDeadLinks(t *testing.T) {
	t.Parallel()
	a := served.Archive(t,
		testkit.Record{URL: kim, Date: "2001", Body: `<a href=/~kim/late.html></a><a href=/~kim/lost?a></a><a href=/else></a><img src=//ads.example/a.gif>`},
		testkit.Record{URL: kim, Date: "2009", Body: "for sale"},
		testkit.Record{URL: kim + "late.html", Date: "2003", Body: "linked"},
		testkit.Record{URL: kim + "pills.html", Date: "2009", Body: "a squatter's"},
		moved("http://example.org/~kim/", kim))
	out := filepath.Join(t.TempDir(), "site")
	report := check(Write(t.Context(), a, Options{URL: "example.org/~kim/", Format: Site, Date: date(t, "2002"), Out: out}))(t)
	want := map[string]string{
		"index.html": `<a href=late.html></a><a href=lost?a></a><a href=http://www.example.org/else></a><img src=_external/ads.example/a.gif>`,
		"late.html":  "linked",
	}
	if diff := cmp.Diff(want, filesIn(t, out)); diff != "" || report.Later != 1 || report.DeadLinks != 2 {
		t.Errorf("%+v %s", report, diff)
	}
}

func TestForceReplacesOnlyTheExport(t *testing.T) {
	t.Parallel()
	a := served.Archive(t, kimsSite()...)
	o := Options{URL: kim, Format: Site, Out: t.TempDir()}
	exported(t, a, o)
	if _, err := Write(t.Context(), a, o); !errors.Is(err, ErrExists) {
		t.Fatalf("a second export gave %v", err)
	}
	check(0, os.WriteFile(filepath.Join(o.Out, "mine.txt"), []byte("mine"), 0o644))(t)
	check(a.Block(t.Context(), index.Block{URL: kim + "deep"}))(t)
	o.Force = true
	exported(t, a, o)
	if files := filesIn(t, o.Out); files["mine.txt"] != "mine" || files["deep/index.html"] != "" || files["index.html"] == "" {
		t.Errorf("the folder has %q", slices.Sorted(maps.Keys(files)))
	}

	o.Out = t.TempDir()
	outside := t.TempDir()
	if err := os.Symlink(outside, filepath.Join(o.Out, externalFolder)); err != nil {
		t.Skip(err)
	}
	if _, err := Write(t.Context(), a, o); err == nil || len(filesIn(t, outside)) > 0 || len(check(os.ReadDir(o.Out))(t)) != 1 {
		t.Errorf("an export onto a symbolic link gave %v", err)
	}
}

func TestAnInterruptedExportLeavesNothing(t *testing.T) {
	t.Parallel()
	a := served.Archive(t, kimsSite()...)
	for _, format := range []Format{Site, Zip, WARC, WACZ} {
		parent := t.TempDir()
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Write(ctx, a, Options{URL: kim, Format: format, Out: filepath.Join(parent, "out"), Progress: func(p index.Progress) {
			if _, err := os.Lstat(filepath.Join(parent, "out")); err == nil {
				t.Errorf("%s is in place before it is whole", format)
			}
			if p.Done == p.Total {
				cancel()
			}
		}})
		cancel()
		if left := check(os.ReadDir(parent))(t); !errors.Is(err, context.Canceled) || len(left) > 0 {
			t.Errorf("%s gave %v and left %v", format, err, left)
		}
	}
}
