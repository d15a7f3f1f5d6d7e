package index_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
)

func numberedPages(count int) []testkit.Record {
	records := make([]testkit.Record, count)
	for i := range records {
		records[i] = pageAt(fmt.Sprintf("/%d", i+1), fmt.Sprintf("page number %d", i+1))
	}
	return records
}

func TestAGrowingFileIsReadOnce(t *testing.T) {
	for _, name := range []string{"a.warc", "a.warc.gz"} {
		a, undisturbed := newArchive(t), newArchive(t)
		path := warcOf(t, name, numberedPages(3)...)
		whole := contentOf(t, path)
		addCaptures(t, undisturbed, path)
		third := lastCapture(t, undisturbed, example+"/3")

		rewriteFile(t, path, whole[:third.Offset+third.Length/2])
		report := addCaptures(t, a, path)
		expectList(t, capturedURLs(t, a, index.Query{}), example+"/1", example+"/2")
		if problems := recordedProblems(t, a, true); !report.Incomplete() || len(problems) != 1 || problems[0].Path != path || problems[0].Offset != third.Offset {
			t.Fatalf("the cut is reported as %v", problems)
		}
		if again := addCaptures(t, a, path); !again.Incomplete() || again.Sources[0].Outcome != index.Unchanged {
			t.Errorf("adding the cut file again gave %+v", again)
		}

		rewriteFile(t, path, whole)
		report = addCaptures(t, a, path)
		expectOutcomes(t, report, index.Updated)
		expectList(t, indexLines(t, a), indexLines(t, undisturbed)...)
		if report.Sources[0].New != 1 || report.Incomplete() || a.Status().Damage != 0 {
			t.Errorf("the grown file gave %+v", report)
		}
	}
}

func TestAChangedFileIsReplaced(t *testing.T) {
	a := newArchive(t)
	path := warcOf(t, "a.warc.gz", pageAt("/old", "old"))
	addWith(t, a, index.AddOptions{Collection: "kept", NoText: true}, path)
	rewriteFile(t, path, contentOf(t, warcOf(t, "b.warc.gz", pageAt("/new", "new"), pageAt("/newer", "newer"))))
	expectOutcomes(t, addCaptures(t, a, path), index.Replaced)
	expectList(t, capturedURLs(t, a, index.Query{Collection: "kept"}), example+"/new", example+"/newer")
	if s := a.Status(); s.Captures != 2 || s.Sources != 1 || s.TextPending != 2 {
		t.Errorf("status is %+v", s)
	}
}

func TestOtherOptionsReplaceAFoldersCaptures(t *testing.T) {
	a, parent := newArchive(t), tempDir(t)
	site := writeFiles(t, filepath.Join(parent, "old site"), "index.html", "<p>home", "a.html", "<p>a")
	addCaptures(t, a, site)
	o := index.AddOptions{BaseURL: "example.org/~kim", Captured: periodOf(t, "2001-05").Start, Collection: "kim", NoText: true}
	expectOutcomes(t, addWith(t, a, o, site), index.Replaced)
	for _, path := range []string{site, parent} {
		expectOutcomes(t, addCaptures(t, a, path), index.Unchanged)
		expectList(t, capturedURLs(t, a, index.Query{Collection: "kim", Period: periodOf(t, "2001-05")}), example+"/~kim/", example+"/~kim/a.html")
	}
	if target, found, err := a.Owner().Alias(example+"/~kim/index.html", ""); err != nil || !found || target != example+"/~kim/" || a.Status().Captures != 2 {
		t.Errorf("the alias leads to %q, %v, among %d captures", target, err, a.Status().Captures)
	}
}

func TestAFolderIsUpdatedFileByFile(t *testing.T) {
	a := newArchive(t)
	root := writeFiles(t, tempDir(t), "example.org/index.html", "<p>home", "example.org/a.html", "<p>a", "example.org/b.html", "<p>b")
	addCaptures(t, a, root)
	expectOutcomes(t, addCaptures(t, a, filepath.Join(root, "example.org")), index.Unchanged)

	rewriteFile(t, filepath.Join(root, "example.org", "a.html"), "<p>edited")
	writeFiles(t, root, "example.org/c.html", "<p>c")
	check(t, os.Remove(filepath.Join(root, "example.org", "b.html")))
	report := addCaptures(t, a, root)
	expectOutcomes(t, report, index.Updated)
	expectList(t, capturedURLs(t, a, index.Query{}), example+"/", example+"/a.html", example+"/b.html", example+"/c.html")
	expectPayload(t, a, example+"/a.html", "<p>edited")
	if s := a.Status(); report.Sources[0].New != 2 || s.Captures != 4 || s.TextPending != 4 {
		t.Errorf("%d are new, and the status is %+v", report.Sources[0].New, s)
	}
}

func TestAnInterruptedAddGoesOn(t *testing.T) {
	path := warcOf(t, "a.warc", numberedPages(6000)...)
	a, undisturbed := newArchive(t), newArchive(t)
	addCaptures(t, undisturbed, path)

	_, err := a.Add(interruptedAtCommit(t, a, 2), []string{path}, index.AddOptions{NoText: true})
	before := a.Status()
	if !errors.Is(err, context.Canceled) || before.Unfinished != 1 || before.Captures == 0 {
		t.Fatalf("got %v with status %+v", err, before)
	}
	report := addWith(t, a, index.AddOptions{Resume: true, NoText: true})
	if got := report.Sources[0].New; got != 6000-before.Captures || a.Status().Unfinished != 0 {
		t.Errorf("%d captures were stored after the first %d", got, before.Captures)
	}
	expectList(t, indexLines(t, a), indexLines(t, undisturbed)...)
}

// interruptedAtCommit returns a context that ends as the nth batch of captures is about to be
// stored, which is when the free space is looked at.
func interruptedAtCommit(t *testing.T, a *index.Archive, n int64) context.Context {
	ctx, interrupt := context.WithCancel(t.Context())
	t.Cleanup(interrupt)
	var commits atomic.Int64
	index.SetFreeSpace(a, func() int64 {
		if commits.Add(1) == n {
			interrupt()
		}
		return 1 << 40
	})
	return ctx
}

func TestLowSpacePausesAddingButNotReading(t *testing.T) {
	a := newArchive(t)
	addCaptures(t, a, warcOf(t, "a.warc", pageAt("/a", "alpha")))
	var free atomic.Int64
	index.SetFreeSpace(a, free.Load)
	paused := 0
	addWith(t, a, index.AddOptions{NoText: true, Progress: func(p index.Progress) {
		if p.Paused != "" && free.Swap(1<<40) == 0 {
			paused++
			expectList(t, capturedURLs(t, a, index.Query{}), example+"/a")
		}
	}}, warcOf(t, "b.warc", pageAt("/b", "beta")))
	if expectPayload(t, a, example+"/b", "beta"); paused != 1 {
		t.Errorf("it paused %d times", paused)
	}
}

func TestTwoAddsOfOneSourceStoreItOnce(t *testing.T) {
	a, path := newArchive(t), warcOf(t, "a.warc.gz", numberedPages(200)...)
	var adds sync.WaitGroup
	for range 4 {
		adds.Go(func() {
			if _, err := a.Add(t.Context(), []string{path, path}, index.AddOptions{NoText: true}); err != nil {
				t.Error(err)
			}
		})
	}
	adds.Wait()
	if s := a.Status(); s.Captures != 200 || s.Sources != 1 || len(indexLines(t, a)) != 200 {
		t.Errorf("status is %+v", s)
	}
}

func TestWhatIsNoArchiveIsNamed(t *testing.T) {
	a := newArchive(t)
	dir := writeFiles(t, tempDir(t), "notes.txt", "just notes")
	check(t, os.Mkdir(filepath.Join(dir, "empty"), 0o755))
	for _, name := range []string{"notes.txt", "absent.warc", "empty"} {
		report := addCaptures(t, a, filepath.Join(dir, name))
		if !report.Incomplete() || len(report.Sources) != 0 || !strings.Contains(report.Problems[0].String(), name) {
			t.Errorf("%s gave %+v", name, report)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, o := range []index.AddOptions{{Collection: "a/b"}, {Collection: "_"}, {BaseURL: "ftp://example.org/"}, {BaseURL: "http://"}, {BaseURL: "example.org/?q"}} {
		if err := o.Validate(); err == nil || !strings.Contains(err.Error(), o.Collection+o.BaseURL) {
			t.Errorf("%+v gave %v", o, err)
		}
	}
}

func TestWatchPicksUpNewAndGrowingFiles(t *testing.T) {
	a, path := newArchive(t), warcOf(t, "a.warc.gz", pageAt("/1", "one"))
	addCaptures(t, a, path)
	rewriteFile(t, path, contentOf(t, path)+contentOf(t, warcOf(t, "more.warc.gz", pageAt("/2", "two"))))
	testkit.WriteWARC(t, filepath.Join(filepath.Dir(path), "sub", "b.warc"), pageAt("/3", "three"))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	err := a.Watch(ctx, []string{filepath.Dir(path)}, index.AddOptions{NoText: true, Captures: func(index.AddReport) { stop() }})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	expectList(t, capturedURLs(t, a, index.Query{}), example+"/1", example+"/2", example+"/3")
}

func TestADecayedFileKeepsItsCaptures(t *testing.T) {
	a, path := newArchive(t), warcOf(t, "a.warc.gz", numberedPages(5)...)
	addCaptures(t, a, path)
	before, whole := indexLines(t, a), contentOf(t, path)
	rewriteFile(t, path, whole[:len(whole)/2])
	report := addCaptures(t, a, path)
	expectOutcomes(t, report, index.Changed)
	if !report.Incomplete() || !strings.Contains(report.Sources[0].Err.Error(), "only 2 of its 5 captures") {
		t.Errorf("got %+v", report)
	}
	report, err := a.Reindex(t.Context(), index.AddOptions{NoText: true})
	check(t, err)
	expectOutcomes(t, report, index.Changed)
	expectList(t, indexLines(t, a), before...)
	expectPayload(t, a, example+"/2", "page number 2")
	expectSourceError(t, a, example+"/5", path, true)

	rewriteFile(t, path, whole)
	expectPayload(t, a, example+"/5", "page number 5")
}

func TestARenamedFileIsFollowed(t *testing.T) {
	a, finished := newArchive(t), warcOf(t, "a.warc.gz", numberedPages(2)...)
	dir := filepath.Dir(finished)
	check(t, os.Rename(finished, finished+".open"))
	addCaptures(t, a, dir)

	rewriteFile(t, finished+".open", contentOf(t, finished+".open")+contentOf(t, warcOf(t, "more.warc.gz", pageAt("/3", "three"))))
	check(t, os.Rename(finished+".open", finished))
	expectOutcomes(t, addCaptures(t, a, dir), index.Updated)
	check(t, os.Rename(finished, filepath.Join(dir, "b.warc.gz")))
	expectOutcomes(t, addCaptures(t, a, dir), index.Unchanged)
	expectList(t, capturedURLs(t, a, index.Query{}), example+"/1", example+"/2", example+"/3")
	expectPayload(t, a, example+"/1", "page number 1")
}

func TestSitesInsideEachOtherShareNoFiles(t *testing.T) {
	a := newArchive(t)
	host := writeFiles(t, filepath.Join(tempDir(t), "example.org"), "index.html", "<p>home", "a/index.html", "<p>a", "b/index.html", "<p>b")
	addCaptures(t, a, filepath.Join(host, "a"))
	addCaptures(t, a, host)
	expectList(t, capturedURLs(t, a, index.Query{}), example+"/", example+"/a/", example+"/b/")

	addWith(t, a, index.AddOptions{BaseURL: "http://example.net/", NoText: true}, filepath.Join(host, "b"))
	want := []string{"http://example.net/", example + "/", example + "/a/"}
	expectList(t, capturedURLs(t, a, index.Query{}), want...)
	addCaptures(t, a, host)
	expectList(t, capturedURLs(t, a, index.Query{}), want...)
	addWith(t, a, index.AddOptions{Collection: "other", NoText: true}, host)
	expectList(t, capturedURLs(t, a, index.Query{}), want...)
}
