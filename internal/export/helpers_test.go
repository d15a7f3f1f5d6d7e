package export

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"revenant/index"
	"revenant/internal/period"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
)

const kim = "http://www.example.org/~kim/"

func typed(mime string) []string { return []string{"Content-Type: " + mime} }

func moved(url, to string) testkit.Record {
	return testkit.Record{URL: url, Status: 301, Header: []string{"Location: " + to}}
}

// kimsSite has what makes names and links hard.
func kimsSite() []testkit.Record {
	const dot = "GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"
	return []testkit.Record{
		{URL: kim, Body: `<title>Home</title><link rel=stylesheet href="/~kim/style.php?v=1" integrity="sha256-x" crossorigin>` +
			`<img src="http://img.example.net/dot"><a href="foo?name=bob#end">1</a><a href="Page.html">2</a><a href="page.html">3</a>` +
			`<a href="old">4</a><a href="https://example.org/~kim/deep">5</a><a href="%93%FA%8BL.html">6</a>`},
		{URL: kim + "style.php?v=1", Header: typed("text/css"), Body: `body{color:rgb(1,2,3);background:url(/shared/dot.gif)}`},
		{URL: kim + "foo?name=bob", Body: `<title>Bob</title>`},
		{URL: kim + "Page.html", Body: `<title>Upper</title>`},
		{URL: kim + "page.html", Body: `<title>Lower</title>`},
		moved(kim+"old", "/~kim/page.html"),
		moved(kim+"deep", "/~kim/deep/"),
		{URL: kim + "deep/", Body: `<base href="/~kim/"><title>Deep</title><img src="../shared/dot.gif"><a href="./">up</a>`},
		{URL: kim + "%93%FA%8BL.html", Header: typed("text/html; charset=Shift_JIS"), Body: "<title>\x93\xfa\x8bL</title>"},
		{URL: kim + "gone.html", Status: 404, Body: "not found"},
		{URL: "http://img.example.net/dot", Header: typed("image/gif"), Body: dot},
		{URL: "http://www.example.org/shared/dot.gif", Type: "revisit", Date: "2006", Header: typed("image/gif"), Body: dot},
		{URL: "http://www.example.org/~kim2/", Body: "a neighbour"},
	}
}

func check[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func date(t *testing.T, text string) period.Period { return check(period.Parse(text))(t) }

// exported runs an export that must be complete, and returns its path.
func exported(t *testing.T, a *index.Archive, o Options) string {
	t.Helper()
	if o.Out == "" {
		o.Out = filepath.Join(t.TempDir(), map[Format]string{Site: "site", WARC: "out.warc.gz", WACZ: "out.wacz"}[o.Format])
	}
	o.Problem = func(p index.Problem) { t.Log(p) }
	if report := check(Write(t.Context(), a, o))(t); report.Incomplete {
		t.Fatal("the export is incomplete")
	}
	return o.Out
}

func added(t *testing.T, path string) *index.Archive {
	t.Helper()
	a := served.Archive(t)
	served.Add(t, a, index.AddOptions{}, path)
	return a
}

// filesIn returns the content of a folder's files by name, but for the list of them.
func filesIn(t *testing.T, folder string) map[string]string {
	t.Helper()
	files, tree := map[string]string{}, os.DirFS(folder)
	err := walkBelow(tree, func(name string, isDir bool) error {
		if !isDir && name != listName {
			files[name] = string(check(fs.ReadFile(tree, name))(t))
		}
		return nil
	})
	return check(files, err)(t)
}

func payloadOf(t *testing.T, a *index.Archive, c index.Capture) string {
	t.Helper()
	_, payload, err := a.Owner().Open(t.Context(), c)
	defer check(payload, err)(t).Close()
	return string(check(io.ReadAll(payload))(t))
}
