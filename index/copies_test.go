package index_test

import (
	"encoding/base64"
	"path/filepath"
	"strings"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
)

var longDiary = "<p>" + strings.Repeat("dear diary ", 40)

func TestABlockFindsCopiesOnOtherSitesAndInCrawls(t *testing.T) {
	const tiny = "<p>soon"
	packed := zipped(t, "diary.html", longDiary)
	download := func(url, body string) testkit.Record {
		return testkit.Record{URL: url, Header: []string{"Content-Type: application/octet-stream"}, Body: body}
	}
	crawlOf := func(r testkit.Record) string { return contentOf(t, warcOf(t, "c.warc", r)) }
	disk := writeFiles(t, tempDir(t),
		"example.org/index.html", longDiary, "example.org/soon.html", tiny,
		"example.net/index.html", "<p>home", "example.net/saved.zip", packed, "example.net/tiny.zip", zipped(t, "soon.html", tiny),
		"example.net/nested.warc", crawlOf(download("http://far.example/inner.zip", packed)),
		"example.net/other.warc", crawlOf(download("http://far.example/other.rar", "Rar!\x1a\x07\x00....")))
	a := newArchive(t)
	addCaptures(t, a, disk, warcOf(t, "outer.warc", download("http://far.example/old.warc", crawlOf(pageAt("/gone.html", "gone")))))
	expectList(t, block(t, a, example+"/").Copies,
		"http://far.example/inner.zip", "http://far.example/old.warc", "http://example.net/nested.warc", "http://example.net/saved.zip")

	addCaptures(t, a, warcOf(t, "later.warc", download("http://far.example/later.zip", zipped(t, "inner.zip", packed))))
	expectList(t, urlsIn(t, a.Owner(), index.Query{}), "http://far.example/other.rar",
		"http://example.net/", "http://example.net/other.warc", "http://example.net/tiny.zip")
}

func TestABlockFindsCopiesInAttachments(t *testing.T) {
	attach := func(name, content string) string {
		return "--b\nContent-Type: text/html\nContent-Disposition: attachment; filename=" + name +
			"\nContent-Transfer-Encoding: base64\n\n" + base64.StdEncoding.EncodeToString([]byte(content)) + "\n"
	}
	mbox := "From - Mon Mar 11 09:00:00 2019\nDate: 1 Mar 2019 09:00 +0000\nMessage-ID: <a@example.net>\nSubject: kite\n" +
		"Content-Type: multipart/mixed; boundary=b\n\n--b\n\ntext\n" +
		attach("diary.html", longDiary) + attach("all.zip", zipped(t, "d.html", longDiary)) + attach("own.html", "<p>own") + "--b--\n"
	disk := writeFiles(t, tempDir(t), "example.org/index.html", longDiary, "example.net/index.html", "<p>home", "example.net/list.mbox", mbox)
	a := newArchive(t)
	addWith(t, a, index.AddOptions{}, filepath.Join(disk, "example.org"), filepath.Join(disk, "example.net"))
	id := onlyMessage(t, a, "kite").ID
	check(t, a.Share(id))
	if got := hits(t, a.Public(), "dear"); got != 2 {
		t.Fatalf("before the block there are %d hits", got)
	}
	expectList(t, block(t, a, example+"/").Copies, "mailto:a@example.net/all.zip", "mailto:a@example.net/diary.html", "http://example.net/list.mbox")
	m, err := a.Public().Message(id)
	check(t, err)
	if len(m.Attachments) != 1 || m.Attachments[0].Name != "own.html" {
		t.Errorf("the attachments are %+v", m.Attachments)
	}
	if got := hits(t, a.Public(), "dear") + hits(t, a.Owner(), "dear"); got != 0 {
		t.Errorf("there are %d hits", got)
	}
}
