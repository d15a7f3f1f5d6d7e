package export

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/nlnwa/gowarc/v3"

	"revenant/index"
	"revenant/index/urlkey"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
)

// validate reads a WARC strictly, and checks that each revisit follows its original.
func validate(t *testing.T, content []byte) []*gowarc.WarcFields {
	t.Helper()
	headers, ids := testkit.StrictHeaders(t, content), map[string]bool{"": true}
	for _, header := range headers {
		if !ids[header.Get(gowarc.WarcRefersTo)] {
			t.Errorf("the original of %s is absent", header.Get(gowarc.WarcTargetURI))
		}
		ids[header.Get(gowarc.WarcRecordID)] = true
	}
	return headers
}

// holdings describes the captures that a query selects.
func holdings(t *testing.T, a *index.Archive, q index.Query) (all []string) {
	t.Helper()
	for c, err := range a.Public().Lookup(t.Context(), q) {
		payload := payloadOf(t, a, check(c, err)(t))
		all = append(all, fmt.Sprintf("%s %s %d %t %x", c.Key, c.Time, c.Status, c.Private, sha256.Sum256([]byte(payload))))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func TestAContainerAddedAgainIsTheSame(t *testing.T) {
	t.Parallel()
	a := served.Archive(t, append(kimsSite(),
		testkit.Record{URL: kim + "foo?name=bob", Date: "2007", Body: "newer", Fields: []string{"WARC-IP-Address: 192.0.2.1", "Rescued-By: Kim"}},
		testkit.Record{URL: kim + "chunked", Header: []string{"Transfer-Encoding: chunked"}, Body: "2\r\nab\r\n0\r\n\r\n"},
		testkit.Record{URL: kim + "zipped", Header: []string{"Content-Encoding: gzip"}, Body: string(testkit.Gzip([]byte("cd")))},
		testkit.Record{URL: kim + "a b\x93\xfa", Type: "resource", Header: typed("text/plain"), Body: "spaced"},
		testkit.Record{URL: kim + "vote?x=1", Type: "request", Method: "POST", Header: typed("application/x-www-form-urlencoded"), Body: "for=Owls&a=b+c"},
		testkit.Record{URL: kim + "vote?x=1", Body: "counted"},
		testkit.Record{URL: kim + "secret/diary.html", Body: "withheld"})...)
	check(a.Block(t.Context(), index.Block{URL: kim + "secret"}))(t)
	path := exported(t, a, Options{URL: kim, Format: WARC})
	headers := validate(t, check(os.ReadFile(path))(t))
	if !slices.ContainsFunc(headers, func(h *gowarc.WarcFields) bool {
		return h.Get(gowarc.WarcIPAddress) == "192.0.2.1" && h.Get("Rescued-By") == "Kim" && h.Get(originField) != ""
	}) {
		t.Error("a record's provenance is lost")
	}
	paths := []string{path, exported(t, a, Options{URL: kim, Format: WACZ})}
	check(a.Block(t.Context(), index.Block{URL: "example.org/~kim2"}))(t) // All else belongs in the export.
	for _, path := range paths {
		if diff := cmp.Diff(holdings(t, a, index.Query{}), holdings(t, added(t, path), index.Query{})); diff != "" {
			t.Errorf("%s: %s", filepath.Base(path), diff)
		}
	}
	dated := added(t, exported(t, a, Options{URL: kim, Format: WARC, Date: date(t, "2005")}))
	if got := holdings(t, dated, index.Query{URL: kim + "foo?name=bob"}); len(got) != 1 || !strings.Contains(got[0], " 2005-") {
		t.Errorf("as of 2005 there is %q", got)
	}
}

func TestARealCrawlWithRevisits(t *testing.T) {
	t.Parallel()
	a := served.Archive(t)
	served.Add(t, a, index.AddOptions{}, testkit.Sample(t, "public/pywb/iana.warc.gz"), testkit.Sample(t, "public/pywb/dupes.warc.gz"))
	path := exported(t, a, Options{URL: "iana.org/_img", Format: WARC})
	validate(t, check(os.ReadFile(path))(t))
	site := index.Query{Spans: urlkey.Beneath("iana.org/_img")}
	if diff := cmp.Diff(holdings(t, a, site), holdings(t, added(t, path), site)); diff != "" {
		t.Error(diff)
	}
}

func TestARecoveredSiteKeepsItsLinksInAWARC(t *testing.T) {
	t.Parallel()
	folder := exported(t, served.Archive(t, kimsSite()...), Options{URL: kim, Format: Site})
	path := exported(t, added(t, folder), Options{URL: kim, Format: WARC})
	validate(t, check(os.ReadFile(path))(t))
	again := filesIn(t, exported(t, added(t, path), Options{URL: kim, Format: Site}))
	if want := `href="foo-name=bob.html#end"`; !strings.Contains(again["index.html"], want) || again["_external/img.example.net/dot.gif"] == "" {
		t.Errorf("the site is %q", again)
	}
}

func TestWACZFollowsItsSpecification(t *testing.T) {
	t.Parallel()
	z := check(zip.OpenReader(exported(t, served.Archive(t, kimsSite()...), Options{URL: kim, Format: WACZ})))(t)
	defer z.Close()
	read := func(name string) []byte { return check(fs.ReadFile(z, name))(t) }
	var m manifest
	var digest resource
	check(0, errors.Join(json.Unmarshal(read("datapackage.json"), &m), json.Unmarshal(read("datapackage-digest.json"), &digest)))(t)
	if m.Profile != "data-package" || m.Version != "1.1.1" || m.MainPageURL != kim || len(m.Resources) != len(z.File)-2 || z.File[0].Method != zip.Store {
		t.Errorf("the manifest is %+v", m)
	}
	for _, r := range append(m.Resources, digest) {
		if content := read(r.Path); r.Hash != fmt.Sprintf("sha256:%x", sha256.Sum256(content)) || r.Bytes != nil && *r.Bytes != int64(len(content)) {
			t.Errorf("%+v is wrong", r)
		}
	}
	lines := slices.Collect(strings.Lines(string(read("indexes/index.cdxj"))))
	if !slices.IsSorted(lines) || len(lines) != len(validate(t, read("archive/data.warc.gz")))-1 {
		t.Errorf("the index is %q", lines)
	}
	for _, line := range lines {
		var entry struct {
			URL, Filename  string
			Offset, Length int `json:",string"`
		}
		check(0, json.Unmarshal([]byte(strings.SplitN(line, " ", 3)[2]), &entry))(t)
		record := read("archive/" + entry.Filename)[entry.Offset:][:entry.Length]
		if got := testkit.StrictHeaders(t, record)[0].Get(gowarc.WarcTargetURI); got != entry.URL {
			t.Errorf("%s leads to %s", line, got)
		}
	}
	if pages := string(read("pages/pages.jsonl")); strings.Count(pages, "\n") != 7 || !strings.Contains(pages, `"url":"`+kim+`","ts":"2005-06-01T00:00:00Z","title":"Home"`) {
		t.Errorf("the pages are %s", pages)
	}
}

func TestMailLeavesOnlyByQuery(t *testing.T) {
	t.Parallel()
	const base = "http://mailbag/1/"
	records := []testkit.Record{
		{URL: kim, Body: `<p>walrus<img src="` + base + `photo.gif"><img src="http://shop.example/token.gif">`},
		{URL: kim + "other", Body: "<p>narwhal"},
		{URL: base + "body.html", Body: "<p>walrus tusks"},
		{URL: base + "photo.gif", Header: []string{"Content-Type: image/gif", "Filename: photo.gif"}, Body: "GIF89a private"},
		{URL: "http://shop.example/token.gif", Header: typed("image/gif"), Body: "GIF89a token"},
		{URL: base + "headers.json", Header: typed("application/json"), Body: `{"Subject": "Tusks", "Date": "Mon, 2 Aug 1999 10:00:00 +0000"}`},
	}
	for day := range 12 { // Search shows these as one hit.
		records = append(records, testkit.Record{URL: fmt.Sprintf("%scalendar?year=2001&month=%d", kim, day+1), Body: fmt.Sprint("<p>walrus ", day)})
	}
	a := served.Archive(t, records...)
	check(0, a.IndexText(t.Context(), nil))(t)
	for name, content := range filesIn(t, exported(t, a, Options{URL: kim, Format: Site})) {
		if strings.Contains(content, "GIF89a") {
			t.Errorf("%s is private", name)
		}
	}
	if _, err := Write(t.Context(), a, Options{URL: base, Format: WARC, Out: filepath.Join(t.TempDir(), "out")}); !errors.Is(err, ErrNothing) {
		t.Errorf("a message's URL gave %v", err)
	}

	path := exported(t, a, Options{Query: "walrus", Format: WARC})
	validate(t, check(os.ReadFile(path))(t))
	b := added(t, path)
	if public := holdings(t, b, index.Query{}); len(public) != 13 {
		t.Errorf("the public captures are %q", public)
	}
	mail := check(b.Owner().Mail(t.Context(), index.MailQuery{}))(t).Messages
	if len(mail) != 1 || mail[0].Subject != "Tusks" || len(mail[0].Attachments) != 1 {
		t.Fatalf("the mail is %+v", mail)
	}
	if _, found, err := b.Owner().Enclosed(&mail[0], "http://shop.example/token.gif"); !found {
		t.Errorf("the message lacks its image: %v", err)
	}
	if dated := added(t, exported(t, a, Options{Query: "walrus", Format: WACZ, Date: date(t, "2000")})); dated.Status().Captures != 4 {
		t.Errorf("as of 2000 there is %+v", dated.Status())
	}
}
