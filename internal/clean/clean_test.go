package clean

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/rogpeppe/go-internal/txtar"

	"revenant/internal/testkit"
)

var (
	both    = Options{Wayback: true, Ads: true}
	removed = regexp.MustCompile(`(?s)⟦.*?⟧`)
)

type example struct {
	name, mime, input, want string
	options                 Options
}

func examples(tb testing.TB) []example {
	var all []example
	for file, options := range map[string]Options{"wayback": {Wayback: true}, "ads": {Ads: true}} {
		archive, err := txtar.ParseFile("testdata/" + file + ".txtar")
		if err != nil {
			tb.Fatal(err)
		}
		for _, section := range archive.Files {
			name, mime, _ := strings.Cut(section.Name, ": ")
			marked := strings.TrimSuffix(string(section.Data), "\n")
			input := strings.NewReplacer("⟦", "", "⟧", "").Replace(marked)
			all = append(all, example{name, mime, input, removed.ReplaceAllString(marked, ""), options})
		}
	}
	return all
}

// choppy reads in pieces of random sizes.
type choppy struct {
	io.Reader
	sizes *rand.Rand
}

func (c choppy) Read(p []byte) (int, error) {
	return c.Reader.Read(p[:min(len(p), 1+c.sizes.IntN(1<<c.sizes.IntN(14)))])
}

// cleaned returns the result, and checks that the sizes of reads, on either side, do not change it.
func cleaned(tb testing.TB, input, mime string, o Options) string {
	tb.Helper()
	sizes := rand.New(rand.NewPCG(uint64(len(input)), 1))
	var first []byte
	for i, wrap := range []func(io.Reader) io.Reader{
		func(r io.Reader) io.Reader { return r }, iotest.OneByteReader,
		func(r io.Reader) io.Reader { return choppy{r, sizes} },
	} {
		got, err := io.ReadAll(wrap(Reader(wrap(iotest.DataErrReader(strings.NewReader(input))), mime, o)))
		if i == 0 {
			first = got
		}
		if err != nil || !bytes.Equal(got, first) {
			tb.Fatalf("reader %d gave %.300q (%v), not %.300q", i, got, err, first)
		}
	}
	return string(first)
}

func TestExamples(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for _, e := range examples(t) {
		t.Run(e.name, func(t *testing.T) {
			if got := cleaned(t, e.input, e.mime, e.options); got != e.want {
				t.Errorf("got:\n%s\nwant:\n%s", got, e.want)
			}
			if got := cleaned(t, crlf(e.input), e.mime, e.options); got != crlf(e.want) {
				t.Errorf("with CRLF, got %q", got)
			}
			if got := cleaned(t, byteOrderMark+e.input, e.mime, e.options); got != byteOrderMark+e.want {
				t.Errorf("with a byte order mark, got %q", got)
			}
			other := Options{Wayback: e.options.Ads, Ads: e.options.Wayback}
			if got := cleaned(t, e.input, e.mime, other); got != e.input {
				t.Errorf("%+v changed it to:\n%s", other, got)
			}
		})
	}
}

func TestCollapsedSlashIsRestored(t *testing.T) {
	for input, want := range map[string]string{
		`<a href="/web/20070719204933/http:/tool.org/d.html">`:                    `<a href="http://tool.org/d.html">`,
		`<img src=//web.archive.org/web/20070719204933im_/HTTPS:/tool.org/i.gif>`: `<img src=HTTPS://tool.org/i.gif>`,
		`<script>u="\/web\/20070719204933\/ftp:\/tool.org\/f"</script>`:           `<script>u="ftp:\/\/tool.org\/f"</script>`,
		`<a href="http:/own.html">`:                                               `<a href="http:/own.html">`,
	} {
		if got := cleaned(t, input, "text/html", both); got != want {
			t.Errorf("%s became %s, not %s", input, got, want)
		}
	}
}

func TestCleanPagesAreUntouched(t *testing.T) {
	pieces := []string{
		"<", ">", "<!--", "-->", "<script>", "</script>", "<link ", "<img src=", "<center>", "</center>", "<noscript>", "</html>",
		`"`, "/", "/web/", "http://", "web.archive.org", "2001", "/*", "*/", "}", "\\", ".w", " ", "\r\n", "\x00", "\x95\\", "text", "<!-- text ",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var page strings.Builder
		for range random.IntN(1 << random.IntN(14)) {
			page.WriteString(pieces[random.IntN(len(pieces))])
		}
		for _, mime := range []string{"text/html", "text/css"} {
			if got := cleaned(t, page.String(), mime, both); got != page.String() {
				t.Fatalf("%q became %q", page.String(), got)
			}
		}
	}
}

func TestSamples(t *testing.T) {
	for _, c := range []struct {
		sample, mime, gone, kept string
		bytes                    int
	}{
		{"public/wpull/videogame_top.htm", "text/html", "filler_nm.gif", "gamehouse_logo.gif", 150},
		{"public/warrick/MAKEFILE/index.html", "text/html", "FILE ARCHIVED", "saved from url", 305},
		{"public/warrick/MAKEFILE/files/style.css", "text/css", "Content-Type", "BODY {", 26},
	} {
		content, err := os.ReadFile(testkit.Sample(t, c.sample))
		if err != nil {
			t.Fatal(err)
		}
		got := cleaned(t, string(content), c.mime, both)
		if strings.Contains(got, c.gone) || !strings.Contains(got, c.kept) || len(content)-len(got) != c.bytes {
			t.Errorf("%s lost %d bytes, want %d: %.200q", c.sample, len(content)-len(got), c.bytes, got)
		}
	}
}

func TestErrorsComeThrough(t *testing.T) {
	cut := io.MultiReader(strings.NewReader("<p>half<!-- "), iotest.ErrReader(io.ErrUnexpectedEOF))
	got, err := io.ReadAll(Reader(cut, "text/html", both))
	if string(got) != "<p>half<!-- " || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	page := strings.Repeat(toolbarStart+"<script><center>"+startMarker, 100_000)
	r := Reader(strings.NewReader(page), "text/html", both)
	if n, err := io.Copy(io.Discard, r); err != nil || n != int64(len(page)) {
		t.Fatalf("got %d of %d bytes, %v", n, len(page), err)
	}
	if held := len(r.(*filter).in.buffer); held > 4*maxBlock {
		t.Errorf("%d bytes were held", held)
	}
}

func FuzzReader(f *testing.F) {
	for _, e := range examples(f) {
		f.Add(e.input, syntaxOf(e.mime) == markup)
	}
	f.Fuzz(func(t *testing.T, input string, isPage bool) {
		mime := "text/javascript"
		if isPage {
			mime = "text/html"
		}
		rest := input
		for _, c := range []byte(cleaned(t, input, mime, both)) {
			if c == '/' || c == '\\' {
				continue // a collapsed one is put back
			}
			at := strings.IndexByte(rest, c)
			if at < 0 {
				t.Fatal("the result holds bytes that the input did not")
			}
			rest = rest[at+1:]
		}
	})
}

func BenchmarkReader(b *testing.B) {
	page := strings.Repeat(`<tr><td><a href="http://example.org/kites.html"><img src="/i/a.gif"></a> The wind was high.</td></tr>`, 110)
	b.SetBytes(int64(len(page)))
	for b.Loop() {
		if _, err := io.Copy(io.Discard, Reader(strings.NewReader(page), "text/html", Options{Wayback: true})); err != nil {
			b.Fatal(err)
		}
	}
}
