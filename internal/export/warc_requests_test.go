package export

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
)

func inflated(t *testing.T, path string) string {
	t.Helper()
	content := check(os.ReadFile(path))(t)
	validate(t, content)
	return string(check(io.ReadAll(check(gzip.NewReader(bytes.NewReader(content)))(t)))(t))
}

func asking(url string, header ...string) testkit.Record {
	return testkit.Record{URL: url, Type: "request", Header: header}
}

func TestRequestsAreKeptWithoutCredentials(t *testing.T) {
	t.Parallel()
	distant := asking(kim+"distant", "User-Agent: Distant/1")
	distant.Fields = []string{"WARC-Concurrent-To: <urn:x:distant>"}
	records := slices.Concat([]testkit.Record{
		asking(kim, "User-Agent: Before/1", "Cookie: id=hush", "Authorization: Basic hush", "X-Key: hush", "Referer: http://blocked.example/hush"),
		{URL: kim, Body: "home"},
		{URL: kim + "after", Body: "after"},
		asking(kim+"after", "User-Agent: After/1", "Referer: "+kim),
		{URL: kim + "distant", ID: "urn:x:distant", Body: "distant"},
		{URL: "http://blocked.example/hush", Body: "between"},
		distant,
		asking(kim+"again", "User-Agent: Again/1", "Referer: "+kim+"?PHPSESSID=0123456789abcdef0123456789abhush"),
		{URL: kim + "again", Type: "revisit", Date: "2006", Body: "home"},
	},
		posting(kim+"vote", formType, "z=Owls&a=B+c", "counted"),
		posting(kim+"login", formType, "user=Kim&user%5Bsecret_hint%5D=hush&api_key=hush&more=%7B%22apiKey%22%3A%22hush%22%7D", "welcome"),
		posting(kim+"json", "application/json", `{"user":"Kim","pin_id":"hush"}`, "welcome"),
		posting(kim+"soap", "text/xml", "<Secret>hush</Secret>", "welcome"),
		posting(kim+"long", formType, "a="+strings.Repeat("x", 5000)+"&pwd=hush", "welcome"))
	for _, name := range []string{"crawl.warc", "crawl.warc.gz"} {
		a := served.Archive(t)
		served.Add(t, a, index.AddOptions{}, testkit.WriteWARC(t, filepath.Join(t.TempDir(), name), records...))
		check(a.Block(t.Context(), index.Block{URL: "blocked.example"}))(t)
		path := exported(t, a, Options{URL: kim, Format: WARC})
		again := added(t, path)
		if got := again.Status().Captures; got != 9 {
			t.Errorf("%s: the export has %d captures", name, got)
		}
		for _, text := range []string{inflated(t, path), inflated(t, exported(t, again, Options{URL: kim, Format: WARC}))} {
			for _, want := range []string{
				"Before/1", "After/1\r\nReferer: " + kim + "\r\n", "Distant/1", "Again/1", "\r\n\r\nz=Owls&a=B+c", "user=kim",
				withheldField + ": cookie, authorization, x-key, referer\r\n", "\r\n\r\n__wb_post_data=\r\n",
			} {
				if !strings.Contains(text, want) {
					t.Errorf("%s: the export lacks %q", name, want)
				}
			}
			if at := strings.Index(text, "hush"); at >= 0 {
				t.Errorf("%s: the export has %q", name, text[at-40:at+4])
			}
		}
		z := check(zip.OpenReader(exported(t, a, Options{URL: kim, Format: WACZ})))(t)
		lines := string(check(fs.ReadFile(z, waczIndex))(t))
		check(0, z.Close())(t)
		if strings.Contains(lines, "hush") || strings.Count(lines, `"method"`) != 5 || !strings.Contains(lines, `"requestBody":"z=Owls\u0026a=B+c"`) {
			t.Errorf("%s: the index is %s", name, lines)
		}
	}
}
