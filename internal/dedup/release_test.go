package dedup_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"revenant/index"
	"revenant/internal/dedup"
	"revenant/internal/testkit"
	"revenant/internal/testkit/s3"
)

func inflated(path string) string {
	return string(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(path))))))))
}

func TestRecordsPassThroughUnchanged(t *testing.T) {
	t.Parallel()
	records := []testkit.Record{
		{Type: "warcinfo", Body: "software: a crawler", Fields: []string{"WARC-Target-URI:", "x-odd:   folded", "\tline"}},
		page("a", "2001", "tiny"), page("b", "2002", "tiny"), page("large", "2001", noise(1, 300_000)),
		{Type: "continuation", URL: "http://example.org/c", Body: "rest"}, {Type: "unheard-of", URL: "http://example.org/d"},
	}
	for _, name := range []string{"a.warc", "a.warc.gz"} {
		f, path := onSQLite(t), write(t, name, records...)
		f.scan(path)
		out, summary := f.release(dedup.ReleaseOptions{MaxSize: 100_000})
		equal(t, []int64{summary.Records, summary.TooSmall, summary.Outputs, summary.Oversize, summary.Damaged}, []int64{6, 1, 3, 1, 0})
		var got, want string
		for _, part := range warcsIn(out) {
			got += inflated(part)
		}
		if want = string(must(os.ReadFile(path))); name != "a.warc" {
			want = inflated(path)
		}
		if got != want {
			t.Errorf("the records of %s have changed", name)
		}
	}
}

// withChecksum gives every payload of one length the same CRC.
func withChecksum(payload string) string {
	sum := crc32.Checksum([]byte(payload), crc32.MakeTable(crc32.Castagnoli))
	return payload + string([]byte{byte(sum), byte(sum >> 8), byte(sum >> 16), byte(sum >> 24)})
}

func TestEqualDigestsAreNotEnough(t *testing.T) {
	t.Parallel()
	f, body := onSQLite(t), withChecksum(noise(1, 70_000))
	path := write(t, "a.warc.gz", page("a", "2001", body), page("b", "2002", body),
		page("c", "2003", withChecksum(body[:69_999]+"!")), page("d", "2004", noise(2, 2000)))
	f.scan(path)
	f.exec("UPDATE uri_records SET digest = ?", testkit.Digest(body))
	out, summary := f.release(dedup.ReleaseOptions{})
	equal(t, []int64{summary.Revisits, summary.Different}, []int64{1, 2})
	wantSameReplay(t, out, path)
}

func TestOriginalsThatCouldBeMistakenAreNotUsed(t *testing.T) {
	t.Parallel()
	f, body := onSQLite(t), noise(1, 2000)
	twin := page("A", "2001", noise(2, 2000))
	twin.Fields = []string{"WARC-Payload-Digest: " + testkit.Digest(body)}
	path := write(t, "a.warc.gz", twin, page("a", "2001", body), page("b", "2002", body), page("c", "2003", body))
	f.scan(path)
	out, summary := f.release(dedup.ReleaseOptions{})
	equal(t, summary.Revisits, 1)
	wantSameReplay(t, out, path)
}

func TestABlockedOriginalGivesWay(t *testing.T) {
	t.Parallel()
	f, body := onSQLite(t), noise(1, 2000)
	kept := []testkit.Record{page("taro2", "2002", body), page("hana", "2003", body)}
	f.scan(write(t, "a.warc.gz", append(kept, page("taro/a", "2001", body), testkit.Record{Type: "request", URL: "http://example.org/taro/a"})...))
	out, summary := f.release(dedup.ReleaseOptions{Blocks: []index.Block{{URL: "http://example.org/taro"}}})
	equal(t, []int64{summary.Records, summary.Revisits, summary.Blocked}, []int64{2, 1, 2})
	if strings.Contains(inflated(warcsIn(out)[0]), "taro/a") {
		t.Error("the release names a blocked URL")
	}
	wantSameReplay(t, out, write(t, "kept.warc.gz", kept...))
}

func TestFilesElsewhere(t *testing.T) {
	t.Parallel()
	f, here, there, out := onSQLite(t), t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "release")
	for i, name := range []string{"a 1.warc.gz", "b.warc", "c@2.warc.gz"} {
		for _, dir := range []string{here, there} {
			testkit.WriteWARC(t, filepath.Join(dir, name), page(name[:1], fmt.Sprint(2001+i), noise(1, 2000)))
		}
	}
	web := httptest.NewServer(http.FileServer(http.Dir(there)))
	defer web.Close()
	equal(t, f.scan(web.URL+"/c@2.warc.gz").Files, 1)
	equal(t, must(f.Scan(t.Context(), []string{here}, web.URL)), dedup.Scanned{Files: 2, Known: 1, Records: 2})
	spoil := func(path string) {
		check(os.WriteFile(path, bytes.Replace(must(os.ReadFile(path)), []byte("2002"), []byte("1999"), 1), 0o644))
	}
	spoil(filepath.Join(here, "b.warc"))
	check(os.Remove(filepath.Join(here, "a 1.warc.gz")))
	check(os.Remove(filepath.Join(here, "c@2.warc.gz")))
	released, summary := f.release(dedup.ReleaseOptions{})
	equal(t, summary.Revisits, 2)
	wantSameReplay(t, released, there)

	refused := func(want string, notes ...string) {
		t.Helper()
		_, err := f.Release(t.Context(), dedup.ReleaseOptions{Out: out})
		wantError(t, err, want)
		for _, note := range notes {
			f.wantNote(note)
		}
		if _, err := os.Stat(out); err == nil {
			t.Error("the folder was made")
		}
	}
	spoil(filepath.Join(there, "b.warc"))
	refused("1 of the registered files cannot be read", web.URL+"/b.warc: it has changed: its digest")
	check(os.Remove(filepath.Join(there, "a 1.warc.gz")))
	check(os.Truncate(filepath.Join(there, "c@2.warc.gz"), 100))
	refused("2 of the registered files cannot be read", "a%201.warc.gz: the server answered 404", "its size is 100 bytes")

	rangeless := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "all") }))
	defer rangeless.Close()
	equal(t, f.scan(rangeless.URL+"/a.warc.gz").Failed, 1)
	f.wantNote("does not answer range requests")
}

func TestARemoteOriginalIsNotFetchedForEachDuplicate(t *testing.T) {
	t.Parallel()
	records := []testkit.Record{page("other", "2001", "before the original")}
	for i := range 100 {
		records = append(records, page(fmt.Sprint(i), "2001", noise(1, 2000)))
	}
	f, path := onSQLite(t), write(t, "a.warc.gz", records...)
	var requests atomic.Int64
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.ServeFile(w, r, path)
	}))
	defer web.Close()
	f.scan(web.URL + "/a.warc.gz")
	out, summary := f.release(dedup.ReleaseOptions{})
	if equal(t, summary.Revisits, 99); requests.Load() > 25 {
		t.Errorf("it took %d requests", requests.Load())
	}
	wantSameReplay(t, out, path)
}

func TestCopiesAreFoundAtAnyDepth(t *testing.T) {
	t.Parallel()
	f, dir := onSQLite(t), filepath.Join(t.TempDir(), "crawls")
	for _, crawler := range []string{"hana", "taro"} {
		testkit.WriteWARC(t, filepath.Join(dir, crawler, "00001.warc"), page(crawler, "2001", noise(1, 2000)))
	}
	f.scan(dir)
	check(os.Rename(dir, dir+"2"))
	_, err := f.Release(t.Context(), dedup.ReleaseOptions{Out: t.TempDir(), From: []string{dir}})
	wantError(t, err, "is not a folder")
	out, _ := f.release(dedup.ReleaseOptions{From: []string{dir + "2"}})
	wantSameReplay(t, out, dir+"2")
}

func TestUselessValuesOfOtherToolsAreReported(t *testing.T) {
	t.Parallel()
	f, body := onSQLite(t), noise(1, 2000)
	path := write(t, "a.warc.gz", page("a", "2001", body), page("b", "2002", body), page("c", "2003", body), page("d", "2004", body))
	f.scan(path)
	f.exec("UPDATE uri_records SET warc_offset = warc_offset + 1 WHERE id > 2")
	f.exec("UPDATE warc_records SET digest = 'crc:12'")
	out, summary := f.release(dedup.ReleaseOptions{})
	equal(t, summary.Revisits, 1)
	f.wantNote("no capture at the offset of 2 of its 4 rows")
	f.wantNote(`its digest "crc:12" cannot be read`)
	wantSameReplay(t, out, path)
}

func filesInS3(t *testing.T) {
	bucket, f, dir := s3.Start(t), onSQLite(t), t.TempDir()
	for i, name := range []string{"a.warc.gz", "b c.warc.gz"} {
		path := testkit.WriteWARC(t, filepath.Join(dir, name), page(name[:1], fmt.Sprint(2001+i), noise(1, 2000)))
		bucket.Put(t, "taro/"+name, string(must(os.ReadFile(path))))
	}
	bucket.Put(t, "taro/README", "Crawls by Taro")
	equal(t, f.scan("s3://crawls/taro/"), dedup.Scanned{Files: 2, Records: 2})
	f.wantRows("SELECT location FROM warc_records ORDER BY name", "s3://crawls/taro/a.warc.gz", "s3://crawls/taro/b c.warc.gz")
	out, summary := f.release(dedup.ReleaseOptions{})
	equal(t, summary.Revisits, 1)
	wantSameReplay(t, out, dir)
}

func TestAFinishedReleaseIsLeftAlone(t *testing.T) {
	t.Parallel()
	f, dir := onSQLite(t), t.TempDir()
	f.scan(testkit.WriteWARC(t, filepath.Join(dir, "a.warc.gz"), page("a", "2001", "one")))
	o := dedup.ReleaseOptions{Out: filepath.Join(dir, "release")}
	_, first := f.release(o)
	before := contents(o.Out)
	equal(t, f.scan(dir), dedup.Scanned{Known: 1})
	_, again := f.release(o)
	equal(t, again, first)
	f.scan(write(t, "b.warc.gz", page("b", "2002", "two")))
	_, err := f.Release(t.Context(), o)
	wantError(t, err, "holds a finished release of other files")
	equal(t, contents(o.Out), before)
}
