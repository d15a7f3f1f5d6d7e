package api_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

func start(t *testing.T, o replay.Options) (*index.Archive, *served.Client) {
	t.Helper()
	a := served.Archive(t,
		testkit.Record{URL: "http://a.test/", Date: "2001", Body: "<title>Owls & &lt;co></title>barn owl"},
		testkit.Record{URL: "http://a.test/", Date: "2003", Body: "same"},
		testkit.Record{URL: "http://a.test/", Date: "2003-06", Body: "same", Type: "revisit"},
		testkit.Record{URL: "http://a.test/", Date: "2009", Status: 404},
		testkit.Record{URL: "http://a.test/d/i.gif", Date: "2004", Header: []string{"Content-Type: image/gif"}},
		testkit.Record{URL: "http://a.test/d2/50%;\x93 x", Date: "2005"})
	served.AddRecords(t, a, "mine", testkit.Record{URL: "http://b.a.test/", Date: "2006"})
	return a, served.Start(t, a, o).Direct
}

// months returns the year and month that each line starts with.
func months(body string) string {
	var all []string
	for line := range strings.Lines(body) {
		all = append(all, line[:min(len(line), 6)])
	}
	return strings.Join(all, " ")
}

func TestCDXSelectsAlikeInBothDialects(t *testing.T) {
	_, c := start(t, replay.Options{})
	for query, want := range map[string]string{
		"url=a.test":                                      "200101 200301 200306 200901",
		"url=nobody.test":                                 "",
		"url=a.test/d/*":                                  "200401",
		"url=a.test/d&matchType=prefix":                   "200401 200501",
		"url=a.test/d2/50%25;%93+x":                       "200501",
		"url=a.test/x&matchType=host&from=2004":           "200901 200401 200501",
		"url=*.a.test&from=2005&to=2006":                  "200501 200601",
		"url=a.test&from=20030000000000&to=20039999":      "200301 200306",
		"url=a.test&from=1&to=200":                        "200101 200301 200306 200901",
		"url=a.test&sort=reverse&limit=2":                 "200901 200306",
		"url=a.test&limit=-2":                             "200306 200901",
		"url=a.test&limit=-2&collapse=digest":             "200301 200901",
		"url=a.test&offset=1&limit=1":                     "200301",
		"url=a.test&closest=200304":                       "200306 200301 200101 200901",
		"url=a.test&closest=2030&to=2002&sort=closest":    "200101",
		"url=a.test/*&closest=200410&limit=2":             "200501 200401",
		"url=a.test&filter=statuscode:200":                "200101 200301",
		"url=a.test&filter=!status:[23]..":                "200306 200901",
		"url=a.test/*&filter=mimetype:image/.*":           "200401",
		"url=a.test/*&filter=~url:gif&filter==status:200": "200401",
		"url=a.test&collapse=timestamp:4":                 "200101 200301 200901",
		"url=a.test/*&collapse=urlkey":                    "200101 200401 200501",
		"url=a.test/*&filter=~!mime:html":                 "200306 200401",
		"url=a.test/*&filter=!~mime:html&filter=":         "200306 200401",
		"url=a.test&limit=-1&fastLatest=true&_=17&0.5":    "200901",
		"url=a.test&limit=1&showSkipCount=false&":         "200101",
		"url=a.test&page=1":                               "",
	} {
		for _, route := range []string{"/cdx", "/cdx/search/cdx"} {
			if reply := c.Get(route + "?fl=timestamp&" + query); reply.Status != 200 || months(reply.Body) != want {
				t.Errorf("%s?%s: got %d %q, want %q", route, query, reply.Status, reply.Body, want)
			}
		}
	}
	c.Get("/mine/cdx?url=*.a.test&fl=url").Want(t, 200, "http://b.a.test/\n")
	c.Get("/cdx?url=a.test/*&fl=timestamp&filter=mime:gif").Want(t, 200, "20040101000000\n")
	c.Get("/cdx/search/cdx?url=a.test/*&filter=mimetype:gif").Want(t, 200, "")
}

func TestCDXFormats(t *testing.T) {
	a, c := start(t, replay.Options{})
	var first index.Capture
	for first = range a.Owner().Lookup(t.Context(), index.Query{URL: "a.test"}) {
		break
	}
	digest := strings.TrimPrefix(first.Digest, "sha1:")
	members := fmt.Sprintf(`"url": "http://a.test/", "mime": "text/html", "status": "200", "digest": "%s", "length": "%d", "offset": "0", "filename": "crawl.warc.gz"}`, digest, first.Length)
	for query, want := range map[string]string{
		"/cdx?url=a.test&limit=1":                                                   "test,a)/ 20010101000000 {" + members,
		"/cdx?url=a.test&limit=1&output=json":                                       `{"urlkey": "test,a)/", "timestamp": "20010101000000", ` + members,
		"/cdx?url=a.test&limit=1&output=text":                                       first.CDX(),
		"/cdx/search/cdx?url=a.test&limit=1":                                        fmt.Sprintf("test,a)/ 20010101000000 http://a.test/ text/html 200 %s %d", digest, first.Length),
		"/cdx/search/cdx?url=a.test&from=200306&output=json&fl=mimetype,statuscode": `[["mimetype","statuscode"],` + "\n" + `["warc/revisit","-"],` + "\n" + `["text/html","404"]]`,
		"/cdx/search/cdx?url=nobody.test&output=json":                               "[]",
		"/cdx/search/cdx?url=a.test/d2/*&fl=original":                               "http://a.test/d2/50%25;%93%20x",
		"/cdx?url=a.test/d2/*&fl=url&output=json":                                   `{"url": "http://a.test/d2/50%25;%93%20x"}`,
	} {
		c.Get(query).Want(t, 200, want+"\n")
	}
	_, public := start(t, replay.Options{Public: true})
	public.Get("/cdx?url=a.test&limit=1&fl=filename").Want(t, 200, "-\n")
}

func TestCDXNamesTheMistake(t *testing.T) {
	_, c := start(t, replay.Options{})
	for argument, named := range map[string]string{
		"matchType=near": "matchType", "from=200513": "from", "limit=few": "limit", "offset=-1": "offset", "sort=up": "sort",
		"fl=colour": "colour", "filter=url:(": "filter", "collapse=url:x": "collapse", "output=xml": "output",
		"resumeKey=*": "position", "resumeKey=zz": "position", "page=0&resumeKey=AAAA": "resume key",
		"status=200": "status", "showSkipCount=true": "showSkipCount", "collapseTime=8": "collapseTime", "callback=f": "callback",
		"filter=statusCode:200": "statusCode", "filter=4:200": "not a field", "limit=1&limit=2": "twice", "url=b.test": "twice",
		"closest=2003&sort=reverse": "reversed",
	} {
		if reply := c.Get("/cdx/search/cdx?url=a.test&" + argument); reply.Status != 400 || !strings.Contains(reply.Body, named) {
			t.Errorf("%s: got %d %s", argument, reply.Status, reply.Body)
		}
	}
	c.Get("/cdx").Want(t, 400, "*")
}

func TestCDXResumeKeysWalkEverythingOnce(t *testing.T) {
	_, c := start(t, replay.Options{})
	for _, query := range []string{
		"", "&collapse=urlkey", "&sort=reverse", "&offset=2", "&closest=2004", "&closest=2004&offset=1", "&page=0", "&resolveRevisits=true",
	} {
		query = "/cdx/search/cdx?url=*.a.test&fl=timestamp" + query
		var all strings.Builder
		for key, more := "", true; more; {
			var rows [][]string
			if err := json.Unmarshal([]byte(c.Get(query+"&output=json&limit=1&showResumeKey=true&resumeKey="+url.QueryEscape(key)).Body), &rows); err != nil {
				t.Fatal(err)
			}
			all.WriteString(rows[1][0] + "\n")
			key, more = rows[len(rows)-1][0], len(rows) == 4
		}
		c.Get(query).Want(t, 200, all.String())
	}
}

func TestCDXPages(t *testing.T) {
	many := make([]testkit.Record, 3001)
	for i := range many {
		many[i].URL = fmt.Sprintf("http://a.test/%04d", i)
	}
	c := served.Start(t, served.Archive(t, many...), replay.Options{}).Direct
	const query = "?url=a.test/*&pageSize=1&fl=url"
	c.Get("/cdx/search/cdx"+query+"&showNumPages=true").Want(t, 200, "2\n")
	c.Get("/cdx"+query+"&showNumPages=true").Want(t, 200, `{"blocks":2,"pageSize":1,"pages":2}`+"\n")
	c.Get("/cdx"+query+"&page=1").Want(t, 200, "http://a.test/3000\n")
	// A filter must not leave an empty page before the last, since clients stop there.
	const filtered = "/cdx/search/cdx" + query + "&filter=~url:3000&output=json"
	c.Get(filtered+"&showNumPages=true").Want(t, 200, "1\n")
	c.Get(filtered+"&page=0").Want(t, 200, `[["url"],`+"\n"+`["http://a.test/3000"]]`+"\n")
	c.Get(filtered+"&page=1").Want(t, 200, "[]\n")
	c.Get(filtered+"&page=2").Want(t, 200, "")
	if lines := strings.Count(c.Get("/cdx"+query+"&page=0").Body, "\n"); lines != 3000 {
		t.Errorf("the first page has %d lines", lines)
	}
}

func TestBlockedURLsAreNotListed(t *testing.T) {
	a, c := start(t, replay.Options{})
	if _, err := a.Block(t.Context(), index.Block{URL: "a.test/d"}); err != nil {
		t.Fatal(err)
	}
	c.Get("/cdx?url=a.test/d*&fl=timestamp").Want(t, 200, "20050101000000\n")
	c.Get("/web/timemap/link/a.test/d/i.gif").Want(t, 451, "*")
}

func TestStatusAndSearchTellOfTextLeftForLater(t *testing.T) {
	dir := t.TempDir()
	warc := testkit.WriteWARC(t, filepath.Join(dir, "a.warc"), testkit.Record{URL: "http://old.example/", Body: "kite"})
	cdx := filepath.Join(dir, "a.cdx")
	if err := os.WriteFile(cdx, []byte(" CDX a b m s V\nhttp://old.example/ 20050601000000 text/html 200 0\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	a, c := start(t, replay.Options{})
	served.Add(t, a, index.AddOptions{Index: cdx, NoText: true}, warc)
	for _, path := range []string{"/api/status", "/api/search?q=kite"} {
		if body := c.Get(path).Body; !strings.Contains(body, `"sources_without_text":1`) || !strings.Contains(body, `"text_pending":7`) {
			t.Errorf("%s gives %s", path, body)
		}
	}
}

func TestStatusAndSearch(t *testing.T) {
	a, c := start(t, replay.Options{})
	if err := a.IndexText(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	c.Get("/api/status").Want(t, 200, `{"captures":7,"sources":2,"text_pending":0,"indexing":false}`+"\n", "Content-Type: application/json")
	c.Get("/api/search?q=barn").Want(t, 200, `{"total":1,"total_exact":true,"hits":[{"url":"http://a.test/","timestamp":"20010101000000",`+
		`"title":"Owls & <co>","snippet":"barn owl","href":"/web/20010101000000/http://a.test/"}]}`+"\n")
	if body := c.Get("/api/search?q=barn&offset=1").Body; !strings.Contains(body, `"hits":[]`) {
		t.Errorf("past the end: %s", body)
	}
	c.Get("/api/search?q=barn&limit=-1").Want(t, 400, "*")
	for _, route := range []string{"search", "hits", "trends", "mail"} {
		c.Get("/api/"+route+"?q=barn&from=2002").Want(t, 400, "*")
		c.Get("/api/"+route+"?q=barn&_=17&lang=ja").Want(t, 200, "*")
	}
}
