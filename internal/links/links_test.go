package links_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	htmlcharset "golang.org/x/net/html/charset"

	"revenant/internal/charset"
	"revenant/internal/links"
)

const base = "http://example.org/dir/page.html"

type method func(links.Walker, io.Writer, io.Reader) error

var methods = map[string]method{".html": links.Walker.HTML, ".svg": links.Walker.XML, ".css": links.Walker.CSS, ".js": links.Walker.Script}

type example struct{ name, text, links string }

func examples(tb testing.TB) []example {
	var all []example
	for _, name := range []string{"html", "code"} {
		archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
		if err != nil {
			tb.Fatal(err)
		}
		for files := archive.Files; len(files) > 0; files = files[2:] {
			all = append(all, example{files[0].Name, string(files[0].Data), string(files[1].Data)})
		}
	}
	return all
}

func named(label string) charset.Charset {
	e, name := htmlcharset.Lookup(label)
	return charset.Charset{Label: name, Encoding: e}
}

func encode(tb testing.TB, label, text string) string {
	encoded, err := named(label).Encoding.NewEncoder().String(text)
	if err != nil {
		tb.Fatal(err)
	}
	return encoded
}

// walk returns a document with each link replaced, and the list of its links.
func walk(tb testing.TB, m method, label string, r io.Reader, replace func(links.Link) string) (output, list string) {
	tb.Helper()
	var out, found strings.Builder
	walker := links.Walker{Base: base, Charset: named(label), Visit: func(l links.Link) (string, bool) {
		fmt.Fprintln(&found, l.Kind, l.URL)
		return replace(l), true
	}}
	if err := m(walker, &out, r); err != nil {
		tb.Fatal(err)
	}
	return out.String(), found.String()
}

func identity(l links.Link) string { return l.Raw }
func absolute(l links.Link) string { return l.URL }

func TestExamples(t *testing.T) {
	for _, e := range examples(t) {
		t.Run(e.name, func(t *testing.T) {
			m := methods[filepath.Ext(e.name)]
			for _, label := range []string{"utf-8", "utf-16le", "utf-16be"} {
				text := encode(t, label, e.text)
				output, list := walk(t, m, label, iotest.OneByteReader(strings.NewReader(text)), identity)
				if diff := cmp.Diff(e.links, list); diff != "" || output != text {
					t.Errorf("%s: unchanged: %t; links (-want +got):\n%s", label, output == text, diff)
				}
				output, _ = walk(t, m, label, strings.NewReader(text), absolute)
				_, list = walk(t, m, label, strings.NewReader(output), identity)
				if diff := cmp.Diff(e.links, list); diff != "" {
					t.Errorf("%s: links once made absolute (-want +got):\n%s", label, diff)
				}
			}
		})
	}
}

func TestCharsets(t *testing.T) {
	for _, c := range []struct{ name, label, text, want string }{
		{"the path is UTF-8 and the query is not.html", "shift_jis",
			`日記<a href="日記.html?名=é">表</a>`, `日記<a href="http://example.org/dir/%E6%97%A5%E8%A8%98.html?%96%BC=%26%23233%3B">表</a>`},
		{"a trail byte is no backslash.css", "shift_jis",
			`p{font-family:"表";background:url(ソ)}`, `p{font-family:"表";background:url(http://example.org/dir/%E3%82%BD)}`},
		{"nor in a script.js", "shift_jis", `s="能";import "/a"`, `s="能";import "http://example.org/a"`},
		{"nor in Big5.css", "big5", `p{content:"功";background:url(/a)}`, `p{content:"功";background:url(http://example.org/a)}`},
		{"kanji that look like markup.html", "iso-2022-jp",
			`次、<a title="あ、上" href="/あ">社</a>`, `次、<a title="あ、上" href="http://example.org/%E3%81%82">社</a>`},
		{"text beside a URL.html", "euc-jp",
			`<p style="font-family:明朝;background:url(/a)">`, `<p style="font-family:明朝;background:url(http://example.org/a)">`},
		{"a byte order mark.css", "utf-16le",
			"\ufeffp{background:url(/b.gif);content:\"é∢😀\"}", "\ufeffp{background:url(http://example.org/b.gif);content:\"é∢😀\"}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := iotest.OneByteReader(strings.NewReader(encode(t, c.label, c.text)))
			got, _ := walk(t, methods[filepath.Ext(c.name)], c.label, r, absolute)
			if want := encode(t, c.label, c.want); got != want {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		})
	}
}

func TestReplacementsStayText(t *testing.T) {
	const hostile = `/é"'()<>\&amp;</style></script>`
	for _, c := range [][2]string{
		{".html", `<a href=/a>`}, {".html", `<a href='/a'>`}, {".svg", `<a href="/a"/>`}, {".html", `<p style="a:url('/a')">`},
		{".html", `<style>p{a:url(/a)}</style>`}, {".html", `<iframe srcdoc="<a href='/a'>">`}, {".css", `@import "/a";`},
	} {
		output, _ := walk(t, methods[c[0]], "shift_jis", strings.NewReader(c[1]), func(links.Link) string { return hostile })
		var got []string
		walk(t, methods[c[0]], "shift_jis", strings.NewReader(output), func(l links.Link) string {
			got = append(got, l.Raw)
			return l.Raw
		})
		if len(got) != 1 || got[0] != hostile {
			t.Errorf("%s became %s, whose links are %q", c[1], output, got)
		}
	}
}

func TestIgnoredLinksAreNotVisited(t *testing.T) {
	const page = `<a href=" kept.html "><img src=/a.gif><p style="background:url(kept.gif)">` +
		`<!--[if IE]><img src=kept.png><img src=/b.gif><![endif]-->`
	walker := links.Walker{
		Base:    base,
		Ignores: func(raw string) bool { return strings.HasPrefix(raw, "kept.") },
		Visit:   func(l links.Link) (string, bool) { return "/new" + l.Raw, true },
	}
	var out strings.Builder
	if err := walker.HTML(&out, strings.NewReader(page)); err != nil {
		t.Fatal(err)
	}
	if want := strings.ReplaceAll(page, "src=/", "src=/new/"); out.String() != want {
		t.Errorf("got  %s\nwant %s", &out, want)
	}
}

func TestErrorsAreReturned(t *testing.T) {
	broken := errors.New("broken")
	var out bytes.Buffer
	err := links.Walker{}.HTML(&out, io.MultiReader(strings.NewReader("<p>one<a hr"), iotest.ErrReader(broken)))
	if !errors.Is(err, broken) || out.String() != "<p>one<a hr" {
		t.Errorf("a failing reader gave %q, %v", out.String(), err)
	}
	r, w := io.Pipe()
	r.CloseWithError(broken)
	if err := (links.Walker{}).HTML(w, &repeater{text: "<p>", left: 1 << 40}); !errors.Is(err, broken) {
		t.Errorf("a failing writer gave %v", err)
	}
}
