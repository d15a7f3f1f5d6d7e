package index_test

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"revenant/index"
	"revenant/index/warc"
	"revenant/internal/testkit"
)

// cdxjOf returns the index that reading some files gives.
func cdxjOf(t *testing.T, paths ...string) []string {
	t.Helper()
	a := newArchive(t)
	addCaptures(t, a, paths...)
	return indexLines(t, a)
}

// indexBeside writes lines to a file in a WARC's folder.
func indexBeside(t *testing.T, warc, name string, lines ...string) string {
	t.Helper()
	content := strings.Join(lines, "\n") + "\n"
	if strings.HasSuffix(name, ".gz") {
		content = gzipped(content)
	}
	return filepath.Join(writeFiles(t, filepath.Dir(warc), name, content), name)
}

// addListed adds a WARC by an index that is made for it.
func addListed(t *testing.T, a *index.Archive, warc string) {
	t.Helper()
	cdx := indexBeside(t, warc, "all.cdxj", cdxjOf(t, warc)...)
	addWith(t, a, index.AddOptions{Index: cdx}, warc)
}

// answerTo returns the status and the payload with which replay would answer.
func answerTo(t *testing.T, a *index.Archive, request index.Request) string {
	t.Helper()
	result, err := a.Owner().Resolve(t.Context(), request)
	if err != nil {
		return err.Error()
	}
	response, payload, err := readPayload(t, a, result.Capture)
	if err != nil {
		return err.Error()
	}
	return strings.Join(strings.Fields(fmt.Sprint(response.Status, " ", response.Get("Location"), " ", payload)), " ")
}

func expectReplay(t *testing.T, a *index.Archive, request index.Request, want string) {
	t.Helper()
	if got := answerTo(t, a, request); got != want {
		t.Errorf("%s gave %.200q, want %.200q", request.URL, got, want)
	}
}

func TestRealIndexesGiveWhatReadingGives(t *testing.T) {
	for cdx, warcs := range map[string]string{
		"public/pywb/cdx/iana.cdx":               "public/pywb/iana.warc.gz",
		"public/pywb/cdxj/example.cdxj":          "public/pywb/example.warc.gz",
		"public/pywb/cdxj/example2.cdxj":         "public/pywb/example2.warc.gz",
		"public/pywb/cdx/example-non-surt.cdx":   "public/pywb/example.warc.gz",
		"public/pywb/cdxj/post-test.cdxj":        "public/pywb/post-test.warc.gz",
		"public/pywb/cdx/example-arc-test.cdx":   "public/pywb/example.arc public/pywb/example.arc.gz",
		"public/pywb/cdx/url-agnost-example.cdx": "public/pywb/example-url-agnostic-orig.warc.gz public/pywb/example-url-agnostic-revisit.warc.gz",
		"generated/wget/geocities-jp.cdx":        "generated/wget/geocities-jp.warc.gz",

		"public/warc-specifications/hello-world.warc.cdx": "public/warc-specifications/hello-world.warc",
	} {
		t.Run(filepath.Base(cdx), func(t *testing.T) {
			var paths []string
			for name := range strings.FieldsSeq(warcs) {
				paths = append(paths, testkit.Sample(t, name))
			}
			read, listed := newArchive(t), newArchive(t)
			addCaptures(t, read, paths...)
			if report := addWith(t, listed, index.AddOptions{Index: testkit.Sample(t, cdx)}, paths...); report.Incomplete() {
				t.Fatalf("%+v", report)
			}
			describe := func(a *index.Archive) (lines []string) {
				for _, c := range lookup(t, a, index.Query{}) {
					response, payload, err := readPayload(t, a, c)
					check(t, err)
					lines = append(lines, fmt.Sprint(c.Key, c.Time, c.NotGET, response.Status, response.Size, response.Fields, testkit.Digest(payload)))
				}
				return lines
			}
			expectList(t, describe(listed), describe(read)...)
			expectList(t, findings(t, listed), findings(t, read)...)
		})
	}
}

func TestAnIndexBesideARemoteWARCIsUsedWithoutText(t *testing.T) {
	pages := noisyPages(40, 50<<10)
	path := warcOf(t, "a.warc.gz", pages...)
	lines := cdxjOf(t, path)
	server := serveFiles(t, filepath.Dir(path))
	url := server.URL + "/a.warc.gz"
	for _, name := range []string{"a.warc.os.cdx.gz", "a.cdx.gz", "a.warc.gz.cdxj"} {
		cdx := indexBeside(t, path, name, lines...)
		a := newArchive(t)
		server.TakeCounts()
		report := addWith(t, a, index.AddOptions{NoText: true, Estimated: func(index.Estimate) {}}, url)
		if used := server.TakeCounts(); report.Sources[0].Index != server.URL+"/"+name || used.Sent > 20<<10 {
			t.Fatalf("%s: the index is %q, and %d bytes were sent", name, report.Sources[0].Index, used.Sent)
		}
		expectList(t, indexLines(t, a), lines...)
		if answerTo(t, a, index.Request{URL: pages[7].URL}) == "" || server.TakeCounts().Requests != 1 {
			t.Error("a page did not take one request")
		}
		expectPayload(t, a, pages[7].URL, pages[7].Body)
		expectOutcomes(t, addCaptures(t, a, url), index.Unchanged)
		check(t, os.Remove(cdx))
	}

	for _, unusable := range []string{"<html>Not here</html>", strings.ReplaceAll(lines[0], "a.warc.gz", "b.warc.gz")} {
		indexBeside(t, path, "a.cdx", unusable)
		a := newArchive(t)
		if source := addCaptures(t, a, url).Sources[0]; source.Index != "" || source.ReadInstead == "" || source.Outcome != index.Added {
			t.Errorf("with a bad index: %+v", source)
		}
		expectList(t, indexLines(t, a), lines...)
	}
}

func TestARemoteWACZIsAddedByItsIndex(t *testing.T) {
	pages := noisyPages(40, 50<<10)
	warc := warcOf(t, "data.warc.gz", pages...)
	members := []string{
		"datapackage.json", "{}", "archive/data.warc.gz", contentOf(t, warc),
		"indexes/index.cdx.gz", gzipped(strings.Join(cdxjOf(t, warc), "\n")),
	}
	unlisted := []string{"archive/more.warc", contentOf(t, warcOf(t, "more.warc", pageAt("/more", "more")))}
	server := serveFiles(t, writeFiles(t, tempDir(t),
		"a.wacz", zipOf(t, zip.Store, members...), "b.wacz", zipOf(t, zip.Store, slices.Concat(members, unlisted)...)))

	a := newArchive(t)
	source := addCaptures(t, a, server.URL+"/a.wacz").Sources[0]
	if used := server.TakeCounts(); source.Index != source.Path || source.Captures != 40 || used.Sent > 400<<10 {
		t.Fatalf("%d bytes were sent for %+v", used.Sent, source)
	}
	expectPayload(t, a, pages[39].URL, pages[39].Body)
	expectList(t, findings(t, a))
	expectOutcomes(t, addCaptures(t, a, server.URL+"/a.wacz"), index.Unchanged)

	if source := addCaptures(t, a, server.URL+"/b.wacz").Sources[0]; source.Index != "" || source.Captures != 41 {
		t.Errorf("an index that lacks a WARC was used: %+v", source)
	}
}

func TestAStaleIndexNeverGivesWrongBytes(t *testing.T) {
	for size, padding := range map[string]string{"small": "", "large": strings.Repeat("-", 2<<20)} {
		original := pageAt("/a", "alpha"+padding)
		path := warcOf(t, "a.warc", original, pageAt("/z", "last"))
		content := contentOf(t, path)
		a := newArchive(t)
		addListed(t, a, path)
		expectPayload(t, a, original.URL, original.Body)
		for name, changed := range map[string]string{
			"another URL":     strings.Replace(content, "/a\r", "/b\r", 1),
			"another date":    strings.Replace(content, "WARC-Date: 2005", "WARC-Date: 2006", 1),
			"a changed byte":  strings.Replace(content, "alpha", "omega", 1),
			"another payload": contentOf(t, warcOf(t, "b.warc", pageAt("/a", "omega"+padding))),
			"moved":           "WARC/1.0\r\nWARC-Type: warcinfo\r\nContent-Length: 0\r\n\r\n\r\n\r\n" + content,
			"cut":             content[:200],
		} {
			t.Run(size+", "+name, func(t *testing.T) {
				rewriteFile(t, path, changed)
				expectSourceError(t, a, original.URL, path, true)
				if len(findings(t, a)) == 0 {
					t.Error("verify finds nothing")
				}
			})
		}
	}
}

func TestRecordsTellWhatAnIndexDoesNot(t *testing.T) {
	moved := func(path, date, to string) testkit.Record {
		return testkit.Record{URL: example + path, Date: date, Status: 301, Header: []string{"Location: " + to}}
	}
	again := moved("/moved", "2007", "/right")
	again.Type = "revisit"
	path := warcOf(t, "a.warc.gz",
		testkit.Record{URL: example + "/loop", Date: "2005", Body: "page"}, moved("/loop", "2006", example+"/loop"),
		moved("/moved", "2006", "/wrong"), again,
		testkit.Record{URL: example + "/same", Date: "2005", Body: "same"},
		testkit.Record{URL: example + "/same", Date: "2006", Body: "same", Type: "revisit"},
		testkit.Record{URL: example + "/same", Date: "2007", Body: "absent", Type: "revisit"},
		testkit.Record{URL: example + "/cut", Date: "2005", Body: "whole"},
		testkit.Record{URL: example + "/cut", Date: "2006", Body: "who", Fields: []string{"WARC-Truncated: length"}},
		testkit.Record{URL: example + "/form", Date: "2005", Body: "form"},
		testkit.Record{URL: example + "/form", Date: "2006", Body: "thanks", ID: "urn:uuid:1"},
		testkit.Record{URL: example + "/form", Date: "2006", Type: "request", Method: "POST", Body: "a=1",
			Header: typed("application/x-www-form-urlencoded"), Fields: []string{"WARC-Concurrent-To: <urn:uuid:1>"}},
	)
	a := newArchive(t)
	addListed(t, a, path)
	expectReplay(t, a, index.Request{URL: example + "/loop", Date: periodOf(t, "20060101000000")}, "200 page")
	expectReplay(t, a, index.Request{URL: example + "/moved"}, "301 /right")
	expectReplay(t, a, index.Request{URL: example + "/same"}, "200 same")
	expectReplay(t, a, index.Request{URL: example + "/cut"}, "200 whole")
	expectReplay(t, a, index.Request{URL: example + "/form"}, "200 form")
	post := index.Request{URL: example + "/form", Method: "POST", ContentType: "application/x-www-form-urlencoded", Body: []byte("a=1")}
	expectReplay(t, a, post, "200 thanks")

	// The Internet Archive's indexes do not mark a POST.
	unmarked := cdxjOf(t, path)
	for i, line := range unmarked {
		unmarked[i] = "key" + line[strings.IndexByte(line, ' '):]
		if at := strings.Index(unmarked[i], `, "method"`); at >= 0 {
			unmarked[i] = unmarked[i][:at] + "}"
		}
	}
	a = newArchive(t)
	addWith(t, a, index.AddOptions{Index: indexBeside(t, path, "unmarked.cdxj", unmarked...)}, path)
	if len(lookup(t, a, index.Query{URL: example + "/form"})) != 2 {
		t.Fatal("the POST is still marked")
	}
	expectReplay(t, a, index.Request{URL: example + "/form"}, "200 form")
}

func TestAnIndexNeverMakesMailPublic(t *testing.T) {
	message := []testkit.Record{
		{URL: "mailto:1@example.org/body.html", Body: `<img src="http://example.org/secret.gif">`},
		{URL: "http://example.org/secret.gif", Header: typed("image/gif"), Body: "GIF89a"},
		{URL: "mailto:1@example.org/headers.json", Header: typed("application/json"), Body: `{"Subject": "Hello"}`},
	}
	late := warcOf(t, "late.warc.gz", slices.Concat(noisyPages(1, 20<<10), message)...)
	early := warcOf(t, "early.warc", message...)
	picture := strings.Index(contentOf(t, early)[1:], "WARC/1.") + 1
	for path, lines := range map[string][]string{
		early: {fmt.Sprintf("- 20050601000000 %s image/gif 200 - - %d early.warc", message[1].URL, picture)},
		late:  {"- 20050601000000 " + message[0].URL + " text/html 200 - - 21000 late.warc.gz"},
	} {
		a, read := newArchive(t), newArchive(t)
		addCaptures(t, read, path)
		source := addWith(t, a, index.AddOptions{Index: indexBeside(t, path, "a.cdx", lines...)}, path).Sources[0]
		if source.Index != "" || !strings.Contains(source.ReadInstead, "mail") {
			t.Errorf("%+v", source)
		}
		expectList(t, urlsIn(t, a.Public(), index.Query{}), urlsIn(t, read.Public(), index.Query{})...)
	}
}

func TestOneIndexServesTheWARCsThatItNames(t *testing.T) {
	dir := tempDir(t)
	var lines []string
	for _, folder := range []string{"one", "two", "absent"} {
		path := testkit.WriteWARC(t, filepath.Join(dir, folder, "data.warc"), pageAt("/"+folder, folder))
		lines = append(lines, strings.Replace(cdxjOf(t, path)[0], "data.warc", "crawl/"+folder+"/data.warc", 1))
	}
	check(t, os.RemoveAll(filepath.Join(dir, "absent")))
	testkit.WriteWARC(t, filepath.Join(dir, "unlisted.warc"), pageAt("/unlisted", "unlisted"))
	lines = append(lines, lines[0], "half a line")

	a := newArchive(t)
	report := addWith(t, a, index.AddOptions{Index: indexBeside(t, filepath.Join(tempDir(t), "x"), "all.cdxj.gz", lines...)}, dir)
	expectList(t, capturedURLs(t, a, index.Query{}), example+"/one", example+"/two")
	expectPayload(t, a, example+"/two", "two")
	problems := fmt.Sprint(recordedProblems(t, a, true))
	if !report.Incomplete() || !strings.Contains(problems, "has no line for it") || !strings.Contains(problems, "line 5") {
		t.Errorf("the problems are %s", problems)
	}

	noOffsets := indexBeside(t, filepath.Join(tempDir(t), "x"), "api.cdx", "org,example)/ 20050601000000 http://example.org/ text/html 200 AAAA 123")
	if _, err := a.Add(t.Context(), []string{dir}, index.AddOptions{Index: noOffsets}); err == nil || !strings.Contains(err.Error(), "offset") {
		t.Errorf("an index without offsets gave %v", err)
	}
}

func TestAnInterruptedAddByIndexGoesOn(t *testing.T) {
	const count = 20_000
	path := warcOf(t, "a.warc", pageAt("/", strings.Repeat("-", count)))
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf("- 20050601000000 %s/%d text/html 200 - - %d a.warc", example, i, i*7919%count)
	}
	options := index.AddOptions{Index: indexBeside(t, path, "a.cdx", lines...)}
	a := newArchive(t)
	if _, err := a.Add(interruptedAtCommit(t, a, 2), []string{path}, options); !errors.Is(err, context.Canceled) {
		t.Fatalf("the add was not interrupted: %v", err)
	}
	stored := a.Status().Captures
	report := addWith(t, a, index.AddOptions{Resume: true})
	if stored == 0 || report.Sources[0].New != count-stored || a.Status().Captures != count || a.Status().TextPending != 0 {
		t.Errorf("%d were stored, then %d more, and the status is %+v", stored, report.Sources[0].New, a.Status())
	}
}

func TestTheTextOfListedCapturesComesLater(t *testing.T) {
	path := warcOf(t, "a.warc.gz", pageAt("/kim/", "kites"), pageAt("/kim/more", "more kites"), pageAt("/lee/", "other kites"))
	server, a := serveFiles(t, filepath.Dir(path)), newArchive(t)
	cdx := indexBeside(t, path, "all.cdxj", cdxjOf(t, path)...)
	expectHits := func(want int) {
		t.Helper()
		if got := hits(t, a.Owner(), "kites"); got != want {
			t.Fatalf("there are %d hits, want %d", got, want)
		}
	}
	addWith(t, a, index.AddOptions{Index: cdx}, server.URL+"/a.warc.gz")
	server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		t.Errorf("a server would fetch %s", r.URL)
		return false
	})
	addWith(t, a, index.AddOptions{Resume: true})
	server.Intercept(func(http.ResponseWriter, *http.Request) bool { return false })
	expectHits(0)

	estimate, err := a.EstimateTextBeneath(t.Context(), example+"/kim/")
	if err != nil || estimate.Sources != 1 || estimate.Bytes == 0 || estimate.Download < estimate.Bytes || estimate.Time <= 0 {
		t.Errorf("the estimate is %+v, %v", estimate, err)
	}
	total, pending, err := a.IndexTextBeneath(t.Context(), example+"/kim/", nil)
	if total != 2 || pending != 0 || err != nil {
		t.Fatal(total, pending, err)
	}
	expectHits(2)
	report, err := a.Reindex(t.Context(), index.AddOptions{})
	if err != nil || report.Sources[0].Index != cdx {
		t.Fatal(report, err)
	}
	expectHits(2)
	if n := a.Status().ListedSources; n != 1 {
		t.Errorf("%d sources are said to lack text, want 1", n)
	}

	report, err = a.ReadListed(t.Context(), index.AddOptions{})
	check(t, err)
	expectOutcomes(t, report, index.Replaced)
	expectHits(3)
	if n := a.Status().ListedSources; n != 0 {
		t.Errorf("%d sources are still said to lack text", n)
	}
	expectOutcomes(t, addWith(t, a, index.AddOptions{Index: cdx}, server.URL+"/a.warc.gz"), index.Unchanged)
}

func TestUpkeepOfListedSources(t *testing.T) {
	path := warcOf(t, "a.warc", pageAt("/a", "alpha"), pageAt("/b", "beta"))
	lines := cdxjOf(t, path)
	a := newArchive(t)
	options := index.AddOptions{Index: indexBeside(t, path, "a.cdxj", lines[0])}
	expectOutcomes(t, addWith(t, a, options, path), index.Added)
	expectOutcomes(t, addWith(t, a, options, path), index.Unchanged)
	indexBeside(t, path, "a.cdxj", lines...)
	expectOutcomes(t, addWith(t, a, options, path), index.Replaced)

	moved := filepath.Join(tempDir(t), "moved")
	check(t, os.Rename(filepath.Dir(path), moved))
	_, problems, err := a.Relocate(t.Context(), filepath.Dir(path), moved)
	if err != nil || len(problems) > 0 {
		t.Fatal(problems, err)
	}
	for _, want := range []index.Outcome{index.Replaced, index.Offline} {
		report, err := a.Reindex(t.Context(), index.AddOptions{})
		check(t, err)
		expectOutcomes(t, report, want)
		expectPayload(t, a, example+"/b", "beta")
		check(t, os.RemoveAll(filepath.Join(moved, "a.cdxj")))
	}
	_, err = a.Remove(t.Context(), []string{moved}, nil)
	check(t, err)
	expectList(t, indexLines(t, a))
}

// unmarkedIndex lists some responses of a WARC as the Internet Archive would, whatever they answer or belong to.
func unmarkedIndex(t *testing.T, path string, isListed func(url string) bool) string {
	t.Helper()
	file, err := os.Open(path)
	check(t, err)
	defer file.Close()
	container, err := warc.NewContainer(file, int64(len(contentOf(t, path))))
	check(t, err)
	var lines []string
	var url string
	look := func(record *warc.Reader) {
		url = ""
		if record.Type == "response" && isListed(record.URL) {
			url = strings.Clone(record.URL)
		}
	}
	check(t, container.Scan(t.Context(), 0, math.MaxInt64, look, func(step warc.Step) error {
		if url != "" {
			lines = append(lines, fmt.Sprintf("%s 20050601000000 text/html 200 %d %d", url, step.Extent.Length, step.Extent.Offset))
		}
		return nil
	}))
	return indexBeside(t, path, "unmarked.cdx", append([]string{" CDX a b m s S V"}, lines...)...)
}

func TestAnUnmarkedPOSTNeverAnswersAGET(t *testing.T) {
	noise := noisyPages(1, 1100<<10)[0].Body
	exchange := func(path, method, body, answer string) (request, response testkit.Record) {
		request = testkit.Record{URL: example + path, Type: "request", Method: method, Body: body, ID: "urn:q:" + path,
			Header: typed("application/x-www-form-urlencoded")}
		return request, testkit.Record{URL: example + path, Body: answer}
	}
	get, page := exchange("/page", "GET", "", "page")
	before, afterIt := exchange("/before", "POST", "a=1", "thanks")
	after, beforeIt := exchange("/after", "POST", "a="+noise[:40<<10], "thanks")
	upload, uploaded := exchange("/upload", "POST", "a="+noise[:40<<10], "thanks")
	uploaded.Fields = []string{"WARC-Concurrent-To: <" + upload.ID + ">"}
	order, large := exchange("/large", "POST", "a=1", noise)
	logIn, welcome := exchange("/login", "POST", "password=hush", "welcome")
	for _, name := range []string{"a.warc", "a.warc.gz"} {
		path := warcOf(t, name, before, afterIt, get, page, beforeIt, after, upload, uploaded, large, order, logIn, welcome)
		server, a := serveFiles(t, filepath.Dir(path)), newArchive(t)
		addWith(t, a, index.AddOptions{Index: unmarkedIndex(t, path, func(string) bool { return true })}, server.URL+"/"+name)
		server.TakeCounts()
		expectReplay(t, a, index.Request{URL: page.URL}, "200 page")
		if n := server.TakeCounts().Requests; n != 1 {
			t.Errorf("%s: a page took %d requests", name, n)
		}
		for _, posted := range []testkit.Record{before, after, upload, order, logIn} {
			if _, err := a.Owner().Resolve(t.Context(), index.Request{URL: posted.URL}); !errors.Is(err, index.ErrNotArchived) {
				t.Errorf("%s: a GET of %s gives %v", name, posted.URL, err)
			}
		}
		if _, err := a.Public().Read(t.Context(), lookup(t, a, index.Query{URL: logIn.URL})[0]); !errors.Is(err, index.ErrWithheld) {
			t.Errorf("%s: the public's reading of a log-in gives %v", name, err)
		}
		_, _, err := a.IndexTextBeneath(t.Context(), logIn.URL, nil)
		if err != nil || hits(t, a.Owner(), "welcome") != 0 {
			t.Errorf("%s: the answer to a log-in is found, or %v", name, err)
		}
	}
}

func TestAnUnmarkedLogInIsKnownInChunks(t *testing.T) {
	for _, body := range []string{"4\r\npass\r\n9\r\nword=hush\r\n0\r\n\r\n", "password=hush"} {
		header := append(typed("application/x-www-form-urlencoded"), "Transfer-Encoding: chunked")
		path := warcOf(t, "a.warc",
			testkit.Record{URL: example + "/login", Type: "request", Method: "POST", Header: header, Body: body},
			testkit.Record{URL: example + "/login", Body: "welcome"})
		a := newArchive(t)
		addWith(t, a, index.AddOptions{Index: unmarkedIndex(t, path, func(string) bool { return true })}, path)
		if _, err := a.Public().Read(t.Context(), lookup(t, a, index.Query{})[0]); !errors.Is(err, index.ErrWithheld) {
			t.Errorf("%q: the public's reading of the answer gives %v", body, err)
		}
	}
}

func TestMailThatIsCutFromAnIndexKeepsItsPictures(t *testing.T) {
	pages := noisyPages(4, 20<<10)
	body := testkit.Record{URL: "mailto:1@example.org/body.html", Body: "<img>"}
	header := testkit.Record{URL: "mailto:1@example.org/headers.json", Body: "{}"}
	picture := testkit.Record{URL: example + "/secret.gif", Body: "GIF89a"}
	marked := picture
	marked.Fields = []string{"Revenant-Fetched-For: mail"}
	first, last := pageAt("/first", "first"), pageAt("/last", "last")
	isOfWeb := func(url string) bool { return !strings.HasPrefix(url, "mailto:") }
	for name, message := range map[string][]testkit.Record{
		"after-body.warc.gz":    {body, picture, pages[1], header},
		"before-header.warc":    {body, pages[1], picture, header},
		"far-from-both.warc.gz": {body, pages[1], marked, pages[2], header},
	} {
		path, a := warcOf(t, name, slices.Concat([]testkit.Record{pages[0], first}, message, []testkit.Record{last})...), newArchive(t)
		addWith(t, a, index.AddOptions{Index: unmarkedIndex(t, path, isOfWeb)}, path)
		if _, err := a.Public().Resolve(t.Context(), index.Request{URL: picture.URL}); !errors.Is(err, index.ErrNotArchived) {
			t.Errorf("%s: the picture gives %v", name, err)
		}
		if _, err := a.Public().Read(t.Context(), lookup(t, a, index.Query{URL: picture.URL})[0]); err == nil {
			t.Errorf("%s: the picture can be read", name)
		}
		expectPayload(t, a, first.URL, first.Body)
		expectPayload(t, a, last.URL, last.Body)
	}

	path, a := warcOf(t, "appended.warc.gz", pages[0], body, picture, header), newArchive(t)
	source := addWith(t, a, index.AddOptions{Index: unmarkedIndex(t, path, isOfWeb)}, path).Sources[0]
	if !strings.Contains(source.ReadInstead, "mail") {
		t.Errorf("%+v", source)
	}
	expectList(t, urlsIn(t, a.Public(), index.Query{}), pages[0].URL)
}
