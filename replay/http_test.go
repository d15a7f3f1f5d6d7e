package replay_test

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/japanese"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

func file(path, mime, body string, header ...string) testkit.Record {
	return testkit.Record{URL: "http://example.org" + path, Body: body, Header: append(header, "Content-Type: "+mime)}
}

// A way is one way in to http://example.org.
type way struct {
	*served.Client
	name, root string
}

func (w way) get(path string, header ...string) served.Reply { return w.Get(w.root+path, header...) }

// inEachWay runs a test through the proxy, by wayback path and on the site's origin.
func inEachWay(t *testing.T, a *index.Archive, o replay.Options, test func(*testing.T, way)) {
	t.Helper()
	for _, name := range []string{"proxy", "path", "origin"} {
		t.Run(name, func(t *testing.T) {
			s := served.Start(t, a, o)
			test(t, map[string]way{
				"proxy":  {s.Proxied, name, "http://example.org"},
				"path":   {s.Direct, name, "/web/2005/http://example.org"},
				"origin": {s.Direct, name, "http://example-org--2005.localhost:" + s.Port},
			}[name])
		})
	}
}

func TestRanges(t *testing.T) {
	long := strings.Repeat("0123456789", 100_000)
	a := served.Archive(t, file("/v.bin", "video/mp4", "0123456789"), file("/long.txt", "text/plain", long))
	inEachWay(t, a, replay.Options{}, func(t *testing.T, w way) {
		w.get("/v.bin", "Range: bytes=2-4").Want(t, 206, "234", "Content-Range: bytes 2-4/10", "Content-Type: video/mp4")
		w.get("/v.bin", "Range: bytes=-3").Want(t, 206, "789")
		w.get("/v.bin", "Range: bytes=8-99999999999999999999").Want(t, 206, "89")
		w.get("/v.bin", "Range: bytes=20-").Want(t, 416, "", "Content-Range: bytes */10")
		for _, ignored := range []string{"bytes=4-2", "bytes=0-1,4-5", "lines=1-2", "bytes=-"} {
			w.get("/v.bin", "Range: "+ignored).Want(t, 200, "0123456789", "Accept-Ranges: bytes")
		}
		w.get("/v.bin", "Range: bytes=2-4", `If-Range: "another"`).Want(t, 200, "0123456789")
		w.get("/v.bin", "Range: bytes=2-4", "If-Range: "+w.get("/v.bin").Header.Get("Etag")).Want(t, 206, "234")
		w.get("/long.txt", "Range: bytes=3-70002").Want(t, 206, long[3:70003])
		w.get("/long.txt", "Range: bytes=999993-").Want(t, 206, "3456789")
	})
}

func TestArchivedRangesArePutTogether(t *testing.T) {
	piece := func(path, span, body string) testkit.Record {
		r := file(path, "video/mp4", body, "Content-Range: bytes "+span+"/10")
		r.Status = http.StatusPartialContent
		return r
	}
	a := served.Archive(t,
		piece("/one", "0-9", "0123456789"),
		piece("/all", "4-9", "456789"), piece("/all", "0-5", "012345"),
		piece("/gap", "0-2", "012"), piece("/gap", "7-9", "789"))
	inEachWay(t, a, replay.Options{}, func(t *testing.T, w way) {
		w.get("/one").Want(t, 200, "0123456789", "Content-Range:")
		w.get("/all").Want(t, 200, "0123456789", "Revenant-Fragment:")
		w.get("/all", "Range: bytes=3-7").Want(t, 206, "34567")
		w.get("/gap").Want(t, 206, "012", "Content-Range: bytes 0-2/10")
		w.get("/gap", "Range: bytes=8-").Want(t, 206, "89")
		w.get("/gap", "Range: bytes=4-").Want(t, 416, "")
	})
}

func TestHeadAndConditions(t *testing.T) {
	const modified = "Mon, 01 Jan 2001 00:00:00 GMT"
	a := served.Archive(t, file("/h.txt", "text/plain", "hello", "Last-Modified: "+modified), file("/p.html", "text/html", "<p>page"))
	inEachWay(t, a, replay.Options{}, func(t *testing.T, w way) {
		w.Do("HEAD", w.root+"/h.txt", "").Want(t, 200, "", "Content-Type: text/plain", "Content-Length: 5")
		w.get("/h.txt").Want(t, 200, "hello", "Memento-Datetime: Wed, 01 Jun 2005 00:00:00 GMT")
		w.get("/h.txt", "If-Modified-Since: "+modified+"; length=5").Want(t, 304, "")
		w.get("/h.txt", "If-Modified-Since: Sat, 01 Jan 2000 00:00:00 GMT").Want(t, 200, "hello")
		w.get("/h.txt", `If-None-Match: "another"`, "If-Modified-Since: "+modified).Want(t, 200, "hello")
		w.get("/h.txt", `If-Match: "another"`).Want(t, 412, "")
		for _, path := range []string{"/h.txt", "/p.html"} {
			w.get(path, `If-None-Match: "another", W/`+w.get(path).Header.Get("Etag")).Want(t, 304, "")
		}
	})
}

func TestPostIsMatchedByItsBody(t *testing.T) {
	var pairs []testkit.Record
	for i, answer := range []string{"one", "two"} {
		id, body := fmt.Sprintf("urn:uuid:00000000-0000-0000-0000-00000000000%d", i), fmt.Sprintf(`{"page":%d}`, i+1)
		response := file("/api", "application/json", answer)
		response.ID = id
		pairs = append(pairs, response, testkit.Record{
			URL: response.URL, Type: "request", Method: "POST", Body: body,
			Header: []string{"Content-Type: application/json", fmt.Sprint("Content-Length: ", len(body))}, Fields: []string{"WARC-Concurrent-To: <" + id + ">"},
		})
	}
	inEachWay(t, served.Archive(t, pairs...), replay.Options{ReadOnly: true}, func(t *testing.T, w way) {
		post := func(body string) served.Reply {
			return w.Do("POST", w.root+"/api", body, "Content-Type: application/json")
		}
		post(`{"page":1}`).Want(t, 200, "one")
		post(`{ "page": 2 }`).Want(t, 200, "two")
		post(`{"page":3}`).Want(t, 404, "*")
		post(strings.Repeat(" ", 2<<20+1)).Want(t, 413, "*")
		w.get("/api").Want(t, 404, "*")
	})
}

func TestABodyCountsBeyondWhatItsKeyHolds(t *testing.T) {
	long := `{"query": "` + strings.Repeat("field ", 1000) + `", "page": %d, "sent": %d}`
	for method, body := range map[string]string{"POST": long, "PATCH": `{"page": %d, "sent": %d}`} {
		var pairs []testkit.Record
		for page := range 2 {
			response := file("/api", "text/plain", fmt.Sprint("page ", page))
			response.ID = fmt.Sprint("urn:r:", page)
			response.Date = "20091020120000"
			pairs = append(pairs, response, testkit.Record{
				URL: response.URL, Type: "request", Method: method, Body: fmt.Sprintf(body, page, 1256040000001),
				Header: []string{"Content-Type: application/json"}, Fields: []string{"WARC-Concurrent-To: <" + response.ID + ">"},
			})
		}
		server := served.Start(t, served.Archive(t, pairs...), replay.Options{})
		send := func(page int, clock int64) served.Reply {
			return server.Proxied.Do(method, pairs[0].URL, fmt.Sprintf(body, page, clock), "Content-Type: application/json")
		}
		send(0, 1256040000001).Want(t, 200, "page 0")
		send(1, 1256040000001).Want(t, 200, "page 1")
		send(0, 1700000000123).Want(t, 200, "page 0")
		send(2, 1256040000001).Want(t, 404, "*")
	}
}

func TestAPostedPasswordIsPrivate(t *testing.T) {
	var pairs []testkit.Record
	for path, body := range map[string]string{"/login": "user=kim&user%5BPassword%5D=hush", "/guest": "user=kim&password=&passengers=2"} {
		response := file(path, "text/plain", "welcome")
		response.ID = "urn:r:" + path
		pairs = append(pairs, response, testkit.Record{
			URL: response.URL, Type: "request", Method: "POST", Body: body,
			Header: []string{"Content-Type: application/x-www-form-urlencoded"}, Fields: []string{"WARC-Concurrent-To: <" + response.ID + ">"},
		})
	}
	a := served.Archive(t, pairs...)
	if err := a.Share("example.org"); err != nil {
		t.Fatal(err)
	}
	server := served.Start(t, a, replay.Options{})
	const listing = "/cdx?url=example.org/*"
	if lines := server.Direct.Get(listing).Body; !strings.Contains(lines, "hush") {
		t.Errorf("the owner is given %s", lines)
	}
	lines := server.Direct.Get(listing, "X-Forwarded-For: 192.0.2.1").Body
	if strings.Contains(lines, "/login") || !strings.Contains(lines, "/guest") {
		t.Errorf("the public is given %s", lines)
	}
	if status, err := a.Public().Status(t.Context()); err != nil || status.Captures != 1 || status.Years[0].Captures != 1 {
		t.Errorf("the public's counts are %+v, %v", status, err)
	}
}

func TestOnlyAcceptedCodingsAreSent(t *testing.T) {
	packed := string(testkit.Gzip([]byte("words")))
	a := served.Archive(t, file("/z.txt", "text/plain", packed, "Content-Encoding: gzip"), file("/lie.txt", "text/plain", "words", "Content-Encoding: gzip"))
	inEachWay(t, a, replay.Options{}, func(t *testing.T, w way) {
		w.get("/z.txt", "Accept-Encoding: br, gzip;q=0.5").Want(t, 200, packed, "Content-Encoding: gzip")
		w.get("/z.txt", "Accept-Encoding: *, gzip;q=0").Want(t, 200, "words", "Content-Encoding:")
		w.get("/z.txt").Want(t, 200, "words", "Content-Encoding:")
		w.get("/lie.txt", "Accept-Encoding: gzip").Want(t, 200, "words", "Content-Encoding:")
	})
	served.Start(t, a, replay.Options{}).Direct.Get("/web/2005id_/http://example.org/z.txt").Want(t, 200, packed, "Content-Encoding: gzip")
}

func TestCharsetLabels(t *testing.T) {
	text, _ := japanese.ShiftJIS.NewEncoder().String("これは私のホームページです。ゆっくりしていってください。")
	a := served.Archive(t,
		file("/bare", "text/html", text), file("/wrong", "text/html; charset=UTF-8", text),
		file("/packed", "text/html", string(testkit.Gzip([]byte(text))), "Content-Encoding: gzip"),
		testkit.Record{URL: "http://example.org/untyped", Header: []string{"Content-Type:"}, Body: "<html>" + text})
	inEachWay(t, a, replay.Options{}, func(t *testing.T, w way) {
		for _, path := range []string{"/bare", "/wrong", "/packed", "/untyped"} {
			reply := w.get(path)
			if reply.Want(t, 200, "*", "Content-Type: text/html; charset=shift_jis"); !strings.Contains(reply.Body, text) {
				t.Errorf("%s: the text is not in %q", path, reply.Body)
			}
		}
		w.get("/packed", "Accept-Encoding: gzip").Want(t, 200, "*", "Content-Type: text/html; charset=shift_jis")
	})
}

func TestStatusesAndRedirects(t *testing.T) {
	a := served.Archive(t, append(records(`
		http://example.org/gone  2005 410 farewell
		http://example.org/old1  2005 302 moved http://example.org/x
		http://example.org/~kim/ 2005 200 kim
		http://example.org/d/index.htm 2005 200 index
		http://example.org/loop  2005 302 again /loop
		http://example.org/same  2005 304 -
		http://example.org/lost  2005 revisit never-added
		http://example.org/taro/a 2005 200 secret`),
		testkit.Record{URL: "http://example.org/old2", Type: "revisit", Status: 302, Body: "moved",
			Header: []string{"Location: http://example.org/y"}, Fields: []string{"WARC-Refers-To-Target-URI: http://example.org/old1"}},
		testkit.Record{URL: "http://example.org/members", Status: 401, Header: []string{"WWW-Authenticate: Basic realm=x"}},
		file("/odd.txt", "text/plain", "beta", "Made by: hand", ": nameless", "X-Note : spaced"))...)
	if _, err := a.Block(t.Context(), index.Block{URL: "http://example.org/taro"}); err != nil {
		t.Fatal(err)
	}
	inEachWay(t, a, replay.Options{}, func(t *testing.T, w way) {
		w.get("/gone").Want(t, 410, "farewell")
		w.get("/old2").Want(t, 302, "*", "Location: "+w.root+"/y")
		w.get("/~kim").Want(t, 302, "", "Location: "+w.root+"/~kim/", "Memento-Datetime:")
		w.get("/d/").Want(t, 200, "index", "Revenant-Matched: http://example.org/d/index.htm; variant=index")
		w.get("/members").Want(t, 401, "*", "WWW-Authenticate:")
		w.get("/odd.txt").Want(t, 200, "beta", "Content-Type: text/plain")
		w.get("/taro/a").Want(t, 451, "*")
		for _, path := range []string{"/loop", "/same", "/lost", "/never"} {
			w.get(path).Want(t, 404, "*", "Memento-Datetime:")
		}
		if miss := w.get("/d/other.htm"); !strings.Contains(miss.Body, w.root+"/d/index.htm") {
			t.Errorf("the miss does not link to its neighbour: %s", miss.Body)
		}
	})
}

func TestAdditionsAreUndone(t *testing.T) {
	const toolbar = "<!-- BEGIN WAYBACK TOOLBAR INSERT --><div>toolbar</div><!-- END WAYBACK TOOLBAR INSERT -->"
	const advert = `<!-- text below generated by server. PLEASE REMOVE --><img src="http://geo.yahoo.com/serv">`
	a := served.Archive(t, file("/crawled.html", "text/html", "<html>"+toolbar+"mine</html>"+advert))
	served.Add(t, a, index.AddOptions{BaseURL: "http://example.org/"}, writeSite(t, "saved.html", "<html><body>"+toolbar+"mine</body></html>"))
	for _, clean := range []bool{false, true} {
		inEachWay(t, a, replay.Options{Clean: clean}, func(t *testing.T, w way) {
			if body := w.get("/saved.html").Body; strings.Contains(body, "toolbar") || !strings.Contains(body, "mine") {
				t.Errorf("the recovered page is %q", body)
			}
			if body := w.get("/crawled.html").Body; !strings.Contains(body, "toolbar") || strings.Contains(body, "yahoo") == clean {
				t.Errorf("with Clean %v the crawled page is %q", clean, body)
			}
		})
	}
}

func TestSourceThatIsAway(t *testing.T) {
	a := served.Archive(t, file("/copy.txt", "text/plain", "shared"))
	path := served.AddRecords(t, a, "", file("/only.txt", "text/plain", "alone"), file("/twin.txt", "text/plain", "shared"))
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	for _, public := range []bool{false, true} {
		inEachWay(t, a, replay.Options{Public: public}, func(t *testing.T, w way) {
			w.get("/twin.txt").Want(t, 200, "shared")
			reply := w.get("/only.txt")
			reply.Want(t, 503, "*")
			if strings.Contains(reply.Body, "crawl.warc.gz") == public || strings.Contains(reply.Body, path) != (!public && w.name == "path") {
				t.Errorf("with Public %v the page says %s", public, reply.Body)
			}
		})
	}
}

func TestBodyThatFailsMidwayNeverLooksWhole(t *testing.T) {
	var page strings.Builder
	for range 50_000 {
		page.WriteString("<p>" + rand.Text())
	}
	packed := testkit.Gzip([]byte(page.String()))
	packed[len(packed)-6]++ // in the checksum
	s := served.Start(t, served.Archive(t, file("/", "text/html", string(packed), "Content-Encoding: gzip")), replay.Options{})
	response, err := (&http.Client{Transport: s.Proxied.Transport}).Get("https://example.org/")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if n, err := io.Copy(io.Discard, response.Body); err == nil || n == 0 {
		t.Errorf("read %d bytes with error %v, want some and then an error", n, err)
	}
}

func TestArchivedProxyChallengeIsShown(t *testing.T) {
	inEachWay(t, served.Archive(t, records("http://example.org/in 2005 407 denied")...), replay.Options{}, func(t *testing.T, w way) {
		w.get("/in").Want(t, 403, "denied")
	})
}
