package replay_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"revenant/index"
	"revenant/internal/period"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
)

// records reads a capture from each line: URL, date, status, body, and for a redirect its target.
// The status "revisit" borrows that body, and "same" is a 304 revisit without a header.
func records(lines string) (all []testkit.Record) {
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		fields := strings.Fields(line)
		r := testkit.Record{URL: fields[0], Date: fields[1], Body: fields[3], Header: []string{"Content-Type: text/plain"}}
		switch r.Status, _ = strconv.Atoi(fields[2]); fields[2] {
		case "revisit":
			r.Type = "revisit"
		case "same":
			r.Type, r.Empty, r.Body = "revisit", true, ""
			r.Fields = []string{"WARC-Profile: http://netpreserve.org/warc/1.1/revisit/server-not-modified"}
		case "206":
			r.Header = append(r.Header, fmt.Sprintf("Content-Range: bytes 0-%d/1000", len(r.Body)-1))
		case "304":
			r.Body = ""
		}
		if len(fields) > 4 {
			r.Header = append(r.Header, "Location: "+fields[4])
		}
		all = append(all, r)
	}
	return all
}

// resolve returns the body that a request gets, then any slash redirect and variant.
func resolve(tb testing.TB, a *index.Archive, url, date string) string {
	tb.Helper()
	request := index.Request{URL: url}
	if date != "-" {
		var err error
		if request.Date, err = period.Parse(date); err != nil {
			tb.Fatal(err)
		}
	}
	owner := a.Owner()
	result, err := owner.Resolve(tb.Context(), request)
	if errors.Is(err, index.ErrNotArchived) {
		return "miss"
	} else if err != nil {
		tb.Fatal(err)
	}
	_, payload, err := owner.Open(tb.Context(), result.Capture)
	if err != nil {
		tb.Fatal(err)
	}
	defer payload.Close()
	body, err := io.ReadAll(payload)
	if err != nil {
		tb.Fatal(err)
	}
	return strings.Join(strings.Fields(string(body)+" "+result.Redirect+" "+result.Matched), " ")
}

var resolutions = []struct{ name, captures, requests string }{
	{"dates", `
		http://a.test/ 2001-03 200 first
		http://a.test/ 2001-09 200 second
		http://a.test/ 2001-11 500 broken
		http://a.test/ 2005-01 200 third
		http://a.test/ 2009-10 410 closed`, `
		a.test -              third
		a.test 2001           second
		a.test 200111         broken
		a.test 20011025000000 broken
		a.test 20010401000000 first
		a.test 1996           first
		a.test 2002           broken
		a.test 2004           third
		a.test 2009           closed
		a.test 2030           closed`},
	{"spellings that share a key", `
		http://www.a.test/    2005 200 one
		http://www2.a.test/   2008 200 two
		http://a.test/Page    2005 200 upper
		http://a.test/page    2008 200 lower
		http://a.test/v?id=aB 2005 200 aB
		http://a.test/v?id=Ab 2008 200 Ab
		http://a.test:80/%7Ek 2005 200 escaped
		http://www.a.test/~k  2008 200 other`, `
		www.a.test     2008 one
		www2.a.test    2005 two
		a.test         2005 one
		a.test/Page    -    upper
		a.test/page    2005 lower
		a.test/PAGE    -    lower
		a.test/v?id=aB -    aB
		a.test/~k#top  -    escaped`},
	{"the scheme breaks ties only", `
		http://a.test/  2005 200 plain
		https://a.test/ 2005 200 secure
		https://a.test/ 2008 200 later`, `
		http://a.test/  2005 plain
		https://a.test/ 2005 secure
		http://a.test/  -    later`},
	{"final slashes", `
		http://a.test/~kim/ 2005 200 kim
		http://a.test/file  2005 200 file
		http://a.test/both  2005 200 bare
		http://a.test/both/ 2008 200 directory`, `
		a.test/~kim  - kim http://a.test/~kim/
		a.test/~KIM? - kim http://a.test/~KIM/?
		a.test/file/ - file http://a.test/file
		a.test/both  - bare
		a.test/both/ 2005 directory`},
	{"redirects that lead back", `
		http://a.test/      20050601000000 301 to-https https://a.test/
		https://a.test/     20050601000001 301 to-www   https://www.a.test/
		https://www.a.test/ 20050601000002 200 home
		http://a.test/self  2005 302 cookie-check /self
		http://a.test/self  2001 200 content
		http://a.test/x     2005 301 to-y /y
		http://a.test/x     2001 200 x
		http://a.test/y     2005 301 to-x /x
		http://a.test/y     2008 200 y
		http://a.test/d     2005 301 to-slash /d/
		http://www.a.test/d 2001 200 d`, `
		http://a.test/      20050601000000 to-https
		https://a.test/     20050601000000 to-www
		https://www.a.test/ 20050601000000 home
		a.test/self         2005 content
		www.a.test/self     2005 content
		a.test/x            2005 x
		a.test/y            2005 y
		a.test/d            2005 d`},
	{"captures that cannot be used", `
		http://a.test/v 2001 200 whole
		http://a.test/v 2005 206 part
		http://a.test/v 2006 revisit never-added
		http://a.test/v 2007 304 -
		http://a.test/p 2005 206 part`, `
		a.test/v 20050101000000 whole
		a.test/v 2006 whole
		a.test/v 2007 whole
		a.test/p -    part`},
	{"revisits", `
		http://a.test/n 2005 200 first
		http://a.test/n 2006 same -
		http://a.test/n 2007 200 second
		http://a.test/m 2008 revisit first`, `
		a.test/n 2006 first
		a.test/m -    first`},
	{"variants, and only after a miss", `
		http://a.test/d/index.htm             2005 200 htm
		http://a.test/e/                      2005 404 gone
		http://a.test/e/index.html            2005 200 e
		http://a.test/f/                      2005 302 to-index index.html
		http://www.geocities.com/kim/         2005 200 kim
		http://a.test/%93%FA%8BL.html         2005 200 diary
		http://a.test/s.css?v=1               2005 200 style
		http://a.test/p.php?id=1              2005 200 one
		http://a.test/%E8%A8%98/index.html    2005 200 notes`, `
		a.test/d/                        - htm index
		a.test/d                         - htm http://a.test/d/ index
		a.test/d/index.html              - htm index
		a.test/e/                        - gone
		a.test/f/index.html              - miss
		uk.geocities.com/KIM/index.html  - kim index+alias
		uk.geocities.com/kim             - kim http://uk.geocities.com/kim/ alias
		a.test/日記.html                  - diary charset
		a.test/%8BL/                     - notes charset+index
		a.test/s.css?v=2                 - style query
		a.test/s.css                     - style query
		a.test/p.php?id=1&_=99           - one query
		a.test/p.php?id=2                - miss
		a.test/p.php                     - miss`},
}

func TestResolve(t *testing.T) {
	for _, c := range resolutions {
		t.Run(c.name, func(t *testing.T) {
			a := served.Archive(t, records(c.captures)...)
			for line := range strings.Lines(strings.TrimSpace(c.requests)) {
				fields := strings.Fields(line)
				if got, want := resolve(t, a, fields[0], fields[1]), strings.Join(fields[2:], " "); got != want {
					t.Errorf("%s at %s: got %q, want %q", fields[0], fields[1], got, want)
				}
			}
		})
	}
}

// writeSite writes files, given as name and content by turns, dated 2020.
func writeSite(tb testing.TB, files ...string) string {
	tb.Helper()
	folder, saved := tb.TempDir(), time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(folder, files[i])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(files[i+1]), 0o644), os.Chtimes(path, saved, saved)); err != nil {
			tb.Fatal(err)
		}
	}
	return folder
}

func TestGuessedDatesRankLast(t *testing.T) {
	a := served.Archive(t, records(`
		http://a.test/p.txt 2005 200 crawled
		http://a.test/q.txt 2005 404 gone`)...)
	served.Add(t, a, index.AddOptions{BaseURL: "http://a.test/"}, writeSite(t, "p.txt", "saved", "q.txt", "saved"))
	for request, want := range map[[2]string]string{
		{"a.test/p.txt", "-"}:              "crawled",
		{"a.test/p.txt", "20190101000000"}: "crawled",
		{"a.test/p.txt", "20200101000000"}: "saved",
		{"a.test/q.txt", "-"}:              "saved",
	} {
		if got := resolve(t, a, request[0], request[1]); got != want {
			t.Errorf("%v: got %q, want %q", request, got, want)
		}
	}
}

func TestRecoveredFileAnswersToItsOtherName(t *testing.T) {
	a := served.Archive(t)
	served.Add(t, a, index.AddOptions{}, writeSite(t, "www.example.org/list.php?id=2.html", "<p>list"))
	for _, url := range []string{"www.example.org/list.php?id=2", "www.example.org/list.php%3Fid=2.html"} {
		if got := resolve(t, a, url, "-"); !strings.HasPrefix(got, "<p>list") {
			t.Errorf("%s: got %q", url, got)
		}
	}
}

func BenchmarkResolveAmongManyCaptures(b *testing.B) {
	many := make([]testkit.Record, 100_000)
	for i := range many {
		many[i] = testkit.Record{URL: "http://www.a.test/", Date: period.Timestamp(time.Unix(1e9+int64(i)*3600, 0)), Body: "x"}
	}
	a := served.Archive(b)
	served.Add(b, a, index.AddOptions{}, testkit.WriteWARC(b, filepath.Join(b.TempDir(), "many.warc"), many...))
	middle, _ := period.Parse("20060601120030")
	for name, request := range map[string]index.Request{
		"latest":           {URL: "http://www.a.test/"},
		"nearest":          {URL: "http://www.a.test/", Date: middle},
		"another spelling": {URL: "http://a.test/", Date: middle},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := a.Owner().Resolve(b.Context(), request); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
