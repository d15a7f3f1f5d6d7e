package dedup_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nlnwa/gowarc/v3"

	"revenant/internal/dedup"
	"revenant/internal/testkit"
)

// A crawler invents records that follow the standard, with few URLs and fewer payloads.
type crawler struct {
	*rand.Rand
	serial    int
	responses []testkit.Record
}

func (c *crawler) record(url string) testkit.Record {
	c.serial++
	date := time.Date(2001+c.IntN(8), 1, 1, 0, 0, c.serial, 0, time.UTC)
	return testkit.Record{URL: url, ID: fmt.Sprint("urn:test:", c.serial), Date: date.Format(time.RFC3339), Header: []string{fmt.Sprint("X-Serial: ", c.serial)}}
}

func (c *crawler) response() []testkit.Record {
	r := c.record(fmt.Sprintf("http://example.org/%c%d", "aA"[c.IntN(2)], c.IntN(30)))
	kind := c.IntN(8)
	r.Body = noise(kind, []int{0, 5, 900, 1500, 2000, 2500, 3000, 3500}[kind])
	request := testkit.Record{Type: "request", URL: r.URL, Date: r.Date, ID: r.ID + ":request", Fields: []string{"WARC-Concurrent-To: <" + r.ID + ">"}}
	switch c.IntN(14) {
	case 0:
		r.Status, r.Header = 302, append(r.Header, fmt.Sprint("Location: /", c.serial))
	case 1:
		r.Status = 404
	case 2:
		r.Header = []string{"Content-Type:", "Server: typeless"}
	case 3:
		r.Block = fmt.Sprintf("HTTP/1.1 200 Fine\r\nContent-Type: a/b\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", len(r.Body), r.Body)
		return []testkit.Record{r}
	case 4:
		r.Body, r.Header = string(testkit.Gzip([]byte(noise(9, 2000)))), []string{"Content-Type: a/b", []string{"Content-Encoding: gzip", "X-Plain: 1"}[c.IntN(2)]}
	case 5:
		r.Fields = []string{fmt.Sprintf("WARC-Payload-Digest: sha256:%x", sha256.Sum256([]byte(r.Body)))}
		return []testkit.Record{r}
	case 6:
		r.Type = "resource"
		return []testkit.Record{r}
	case 7:
		r.Fields = []string{"WARC-Truncated: length"}
		return []testkit.Record{r}
	case 8:
		request.Method, request.Body, request.Header = "POST", fmt.Sprint("n=", c.serial), []string{"Content-Type: application/x-www-form-urlencoded"}
		return []testkit.Record{r, {Type: "resource", URL: "urn:note:1", ID: r.ID + ":note", Body: noise(10, 1500)}, request}
	}
	c.responses = append(c.responses, r)
	return []testkit.Record{request, r}
}

// revisit refers to an earlier response in one of the ways that crawlers do.
func (c *crawler) revisit() testkit.Record {
	original := c.responses[c.IntN(len(c.responses))]
	r := c.record(original.URL)
	r.Type, r.Body, r.Date = "revisit", original.Body, "2010"+r.Date[4:]
	switch c.IntN(4) {
	case 0:
		r.Fields = []string{"WARC-Refers-To: <" + original.ID + ">"}
	case 1:
		r.URL += "/moved"
		r.Fields = []string{"WARC-Refers-To-Target-URI: " + original.URL, "WARC-Refers-To-Date: " + original.Date}
	case 2:
		r.Empty, r.Body, r.Fields = true, "", []string{"WARC-Profile: " + gowarc.ProfileServerNotModifiedV1_1}
	}
	return r
}

func (c *crawler) crawl() (records []testkit.Record) {
	for range 30 {
		if records = append(records, c.response()...); c.IntN(8) == 0 && len(c.responses) > 0 {
			records = append(records, c.revisit())
		}
	}
	return records
}

func TestAReleaseReplaysAsItsInputs(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			f, dir, c := onSQLite(t), t.TempDir(), &crawler{Rand: rand.New(rand.NewPCG(seed, 0))}
			testkit.WriteWARC(t, filepath.Join(dir, "a.warc.gz"), c.crawl()...)
			testkit.WriteWARC(t, filepath.Join(dir, "b.warc"), c.crawl()...)
			whole := must(os.ReadFile(write(t, "c.warc", c.crawl()...)))
			check(os.WriteFile(filepath.Join(dir, "c.warc.gz"), testkit.Gzip(whole), 0o644))
			before := contents(dir)

			const maxSize = 9000
			f.scan(dir)
			out, summary := f.release(dedup.ReleaseOptions{MaxSize: maxSize})
			if summary.Revisits < 10 || summary.OutputBytes != sizeOfWARCs(t, out, maxSize) {
				t.Errorf("the summary is %+v", summary)
			}
			wantSameReplay(t, out, dir)
			equal(t, validate(t, out), summary.Records)
			equal(t, contents(dir), before)
			sums := strings.Fields(string(must(os.ReadFile(filepath.Join(out, "SHA256SUMS")))))
			equal(t, len(sums), 2*(len(warcsIn(out))+1))
			for i := 0; i < len(sums); i += 2 {
				equal(t, sums[i], fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile(filepath.Join(out, sums[i+1]))))))
			}
		})
	}
}

func sizeOfWARCs(t *testing.T, dir string, limit int64) (total int64) {
	for _, path := range warcsIn(dir) {
		size := must(os.Stat(path)).Size()
		if total += size; size > limit {
			t.Errorf("%s has %d bytes", path, size)
		}
	}
	return total
}

// validate has gowarc read a release strictly, checks that no revisit names another, and counts the records.
func validate(t *testing.T, dir string) (count int64) {
	t.Helper()
	types, referred := map[string]string{}, []string{}
	for _, path := range warcsIn(dir) {
		for _, header := range testkit.StrictHeaders(t, must(os.ReadFile(path))) {
			types[header.GetId(gowarc.WarcRecordID)] = header.Get(gowarc.WarcType)
			referred = append(referred, header.GetId(gowarc.WarcRefersTo))
			count++
		}
	}
	for _, id := range referred {
		if id != "" && types[id] != "response" {
			t.Errorf("a revisit refers to %s, which is a %v", id, types[id])
		}
	}
	return count
}

func TestRealFilesReplayTheSame(t *testing.T) {
	t.Parallel()
	var inputs []string
	for _, name := range []string{
		"generated/wget/geocities-jp.warc.gz", "generated/wget/geocities-jp-recrawl.warc.gz", "generated/wget/example-org.warc.gz",
		"public/pywb/example.warc", "public/pywb/example.arc.gz", "public/pywb/example-wget-1-14.warc.gz", "public/pywb/example-wpull.warc.gz",
		"public/pywb/post-test.warc.gz", "public/pywb/missing-status-text.warc", "public/ipwb/5mementos.warc",
		"public/warcio/example-trunc.warc", "public/warcio/example-wrong-chunks.warc.gz",
	} {
		inputs = append(inputs, testkit.Sample(t, name))
	}
	f := onSQLite(t)
	f.scan(inputs...)
	out, _ := f.release(dedup.ReleaseOptions{})
	wantSameReplay(t, out, inputs...)
}
