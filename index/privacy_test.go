package index_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"

	"revenant/index"
	"revenant/internal/testkit"
)

func reasons(t *testing.T, a *index.Archive) (lines []string) {
	t.Helper()
	for file, err := range a.Owner().PrivateFiles(t.Context()) {
		check(t, err)
		lines = append(lines, strings.TrimPrefix(file.Capture.URL, example)+": "+file.Reason)
	}
	slices.Sort(lines)
	return lines
}

func publicStatus(t *testing.T, a *index.Archive) index.Status {
	t.Helper()
	status, err := a.Public().Status(t.Context())
	check(t, err)
	return status
}

func block(t *testing.T, a *index.Archive, target string) index.BlockResult {
	t.Helper()
	result, err := a.Block(t.Context(), index.Block{URL: target})
	check(t, err)
	return result
}

func TestSharesAndBlocksReachEveryCount(t *testing.T) {
	site := writeFiles(t, filepath.Join(tempDir(t), "example.org"),
		"index.html", "<p>kite", "old.html", "<p>old kite", "config.php", "<?php // kite",
		"members/.htaccess", "Require valid-user", "members/a.html", "<p>kite one", "members/b.html", "<p>kite two")
	a := newArchive(t)
	report := addWith(t, a, index.AddOptions{Collection: "sites"}, site)
	if report.Sources[0].NewPrivate != 3 {
		t.Errorf("%d files were kept private", report.Sources[0].NewPrivate)
	}
	expectList(t, reasons(t, a), "/config.php: the source of a server-side program",
		"/members/a.html: guarded by the server's access rules", "/members/b.html: guarded by the server's access rules")
	expectPublic := func(want int) {
		t.Helper()
		status := publicStatus(t, a)
		sites, _, err := a.Public().LargestSites(t.Context(), "")
		check(t, err)
		got := []int{
			len(lookup(t, a, index.Query{})), hits(t, a.Public(), "kite"), int(status.Captures),
			int(status.Years[0].Captures), int(status.Collections[0].Captures), int(sites[0].Captures),
		}
		if slices.ContainsFunc(got, func(n int) bool { return n != want }) {
			t.Errorf("the counts are %v, want %d", got, want)
		}
	}
	expectPublic(2)
	check(t, a.Share(example+"/members/"))
	expectPublic(4)
	block(t, a, example+"/members/a.html")
	block(t, a, example+"/old.html")
	expectPublic(2)
	check(t, a.Unshare("www.example.org/members"))
	expectPublic(1)
	if err := a.Unshare(example + "/members/"); !errors.Is(err, index.ErrNotShared) || hits(t, a.Owner(), "kite") != 3 {
		t.Errorf("unsharing again gave %v", err)
	}
}

func TestAFileThatBecomesPrivateLeavesTheTotalAtOnce(t *testing.T) {
	site := filepath.Join(tempDir(t), "example.org")
	for i := range 300 { // more than a search checks one by one
		writeFiles(t, site, fmt.Sprintf("members/%d.html", i), fmt.Sprint("<p>kite ", i))
	}
	a := newArchive(t)
	addWith(t, a, index.AddOptions{}, writeFiles(t, site, "index.html", "<p>kite"))
	addCaptures(t, a, writeFiles(t, site, "members/.htaccess", "Deny from all"))
	if got := hits(t, a.Public(), "kite"); got != 1 {
		t.Errorf("the public finds %d", got)
	}
}

func TestAClosedCollectionIsPrivateWhereverItIsFound(t *testing.T) {
	tree := writeFiles(t, tempDir(t), "collections/closed/indexes/index.cdxj", "", "config.yaml", "")
	crawl := testkit.WriteWARC(t, filepath.Join(tree, "collections", "closed", "archive", "a.warc"),
		pageAt("/a", "kite"), testkit.Record{URL: example + "/b", Type: "revisit", Body: "kite"})
	a := newArchive(t)
	addWith(t, a, index.AddOptions{}, tree)
	addWith(t, a, index.AddOptions{}, writeFiles(t, tree, "config.yaml", "default_access: block"))
	addWith(t, a, index.AddOptions{}, warcOf(t, "open.warc", testkit.Record{URL: "http://open.test/", Type: "revisit", Body: "kite"}))

	moved := filepath.Join(tempDir(t), "a.warc")
	check(t, os.Rename(crawl, moved))
	addWith(t, a, index.AddOptions{}, moved)
	expectList(t, capturedURLs(t, a, index.Query{}), "http://open.test/")
	expectPayload(t, a, example+"/b", "kite")
	if _, _, err := readPayload(t, a, lastCapture(t, a, "http://open.test/")); !errors.Is(err, index.ErrNoOriginal) {
		t.Errorf("a public revisit of a private page gave %v", err)
	}
	if public, owner := hits(t, a.Public(), "kite"), hits(t, a.Owner(), "kite"); public != 0 || owner != 2 || a.Public().HasCollection("closed") {
		t.Errorf("the public finds %d, and the owner %d", public, owner)
	}
}

func zipped(t *testing.T, pairs ...string) string {
	t.Helper()
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for pair := range slices.Chunk(pairs, 2) {
		member, err := w.Create(pair[0])
		check(t, err)
		_, err = member.Write([]byte(pair[1]))
		check(t, err)
	}
	check(t, w.Close())
	return file.String()
}

func TestABlockWithholdsTheFilesThatHoldACopy(t *testing.T) {
	diary := "<p>" + strings.Repeat("dear diary ", 40)
	const logo = "GIF89a logo"
	crawl := contentOf(t, warcOf(t, "c.warc", pageAt("/kim/old.html", "old")))
	disk := writeFiles(t, tempDir(t),
		"example.org/index.html", "<p>home", "example.org/logo.gif", logo,
		"example.org/kim/diary.html", diary, "example.org/kim/logo.gif", logo, "example.org/kim/me.gif", "GIF89a me",
		"example.org/old/diary.html", diary, "example.net/index.html", diary, "example.net/logo.gif", logo,
		"example.org/crawl.warc", crawl, "example.net/crawls.zip", zipped(t, "c.warc", crawl),
		"example.org/other.warc", contentOf(t, warcOf(t, "o.warc", pageAt("/other.html", "other"))),
		"example.org/photos.zip", zipped(t, "me.gif", "GIF89a me"), "example.org/logos.zip", zipped(t, "logo.gif", logo))
	dir := filepath.Join(t.TempDir(), "archive")
	a, err := index.Create(dir)
	check(t, err)
	addCaptures(t, a, disk)
	all := capturedURLs(t, a, index.Query{})
	expectList(t, block(t, a, example+"/kim/").Copies,
		"http://example.net/", "http://example.net/crawls.zip", example+"/crawl.warc", example+"/old/diary.html", example+"/photos.zip")

	addCaptures(t, a, writeFiles(t, disk, "example.org/later.warc", crawl+crawl))
	check(t, a.Close())
	a, err = index.Open(dir)
	check(t, err)
	defer a.Close()
	expectList(t, urlsIn(t, a.Owner(), index.Query{}),
		"http://example.net/logo.gif", example+"/", example+"/logo.gif", example+"/logos.zip", example+"/other.html", example+"/other.warc")
	check(t, a.Unblock(t.Context(), example+"/kim/"))
	if now := capturedURLs(t, a, index.Query{}); len(now) != len(all)+3 {
		t.Errorf("after unblocking: %q", now)
	}
}

func TestABlockedMessageWithholdsItsMailbox(t *testing.T) {
	site := writeFiles(t, filepath.Join(tempDir(t), "example.org"), "index.html", "<p>home", "list.mbox", mboxOf("kite"))
	a := newArchive(t)
	addWith(t, a, index.AddOptions{}, site)
	check(t, a.Share(example+"/list.mbox"))
	expectList(t, capturedURLs(t, a, index.Query{}), example+"/", example+"/list.mbox")
	expectList(t, block(t, a, onlyMessage(t, a, "kite").ID).Copies, example+"/list.mbox")
	expectList(t, urlsIn(t, a.Owner(), index.Query{}), example+"/")
	if got := hits(t, a.Owner(), "kite"); got != 0 {
		t.Errorf("there are %d hits", got)
	}
}

func TestOnlyItsIDSharesAMessage(t *testing.T) {
	a := newArchive(t)
	addWith(t, a, index.AddOptions{}, writeFiles(t, tempDir(t), "Inbox", mboxOf("kite", "string")))
	shown := func() []index.Message {
		results, err := a.Public().Mail(t.Context(), index.MailQuery{})
		check(t, err)
		return results.Messages
	}
	check(t, a.Share("mailto:same@example.org"))
	if len(shown())+hits(t, a.Public(), "text") > 0 {
		t.Error("a URL has shared mail")
	}
	check(t, a.Share(onlyMessage(t, a, "kite").ID))
	messages := shown()
	if len(messages) != 1 || messages[0].Subject != "kite" || messages[0].Bag != "" || hits(t, a.Public(), "text") != 1 {
		t.Fatalf("the public is shown %+v", messages)
	}
	if thread, err := a.Public().Thread(t.Context(), &messages[0]); err != nil || len(thread.Replies) != 1 {
		t.Errorf("its thread is %+v, %v", thread, err)
	}
}

// storedBytes returns all that an archive's files hold, with Pebble's tables decompressed.
func storedBytes(t *testing.T, dir string) string {
	t.Helper()
	var all strings.Builder
	for name, content := range filesIn(t, dir) {
		all.WriteString(content)
		if filepath.Ext(name) != ".sst" {
			continue
		}
		options := &pebble.Options{Merger: &pebble.Merger{Name: "revenant.sites", Merge: pebble.DefaultMerger.Merge}}
		options.EnsureDefaults()
		table, err := sstable.NewMemReader([]byte(content), options.MakeReaderOptions())
		check(t, err)
		it, err := table.NewIter(sstable.NoTransforms, nil, nil, sstable.AssertNoBlobHandles)
		check(t, err)
		for entry := it.First(); entry != nil; entry = it.Next() {
			value, _, err := entry.Value(nil)
			check(t, err)
			all.Write(slices.Concat(entry.K.UserKey, value))
		}
		check(t, errors.Join(it.Close(), table.Close()))
	}
	return all.String()
}

func TestRemoveLeavesNoPrivateText(t *testing.T) {
	const secret = "zyzzyva"
	mail := writeFiles(t, tempDir(t), secret+"/Inbox", "From - Mon Mar 11 09:00:00 2019\nMessage-ID: <"+secret+"@example.org>\nSubject: "+secret+"\n\n"+secret+"\n")
	dir := filepath.Join(t.TempDir(), "archive")
	check(t, use(index.Create(dir))(func(a *index.Archive) error {
		addWith(t, a, index.AddOptions{}, mail, warcOf(t, "a.warc", pageAt("/", "kite")))
		return nil
	}))
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 && runtime.GOOS != "windows" {
		t.Errorf("a new archive has the mode %v, %v", info.Mode(), err)
	}
	if !strings.Contains(storedBytes(t, dir), secret) {
		t.Fatal("the test cannot see stored text")
	}
	check(t, use(index.Open(dir))(func(a *index.Archive) error {
		_, err := a.Remove(t.Context(), []string{mail}, nil)
		if hits(t, a.Public(), "kite") != 1 {
			t.Error("the other source's text is gone too")
		}
		return err
	}))
	if stored := storedBytes(t, dir); strings.Contains(stored, secret) {
		at := strings.Index(stored, secret)
		t.Errorf("the archive still holds %q", stored[max(0, at-60):min(len(stored), at+60)])
	}
}
