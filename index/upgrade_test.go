package index_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
)

// In the sample 1-private, openword is in what must stay public, hushword in what must become
// private, and blockedword in what is blocked.

func hits(t *testing.T, v *index.View, text string) int {
	t.Helper()
	found, err := v.Search(t.Context(), index.SearchQuery{Text: text})
	check(t, err)
	if found.Total != len(found.Hits) && found.Total <= 10 {
		t.Errorf("%s has a total of %d, and %d hits", text, found.Total, len(found.Hits))
	}
	return found.Total
}

func expectNothingHushed(t *testing.T, a *index.Archive) {
	t.Helper()
	if n := hits(t, a.Public(), "hushword") + hits(t, a.Owner(), "blockedword"); n > 0 {
		t.Errorf("there are %d hits for what is private or blocked", n)
	}
}

func relocateFrozen(t *testing.T, a *index.Archive, dir string) {
	t.Helper()
	_, problems, err := a.Relocate(t.Context(), testkit.FrozenSources, filepath.Join(dir, "sources"))
	if err != nil || len(problems) > 0 {
		t.Fatalf("relocating gave %v, %v", problems, err)
	}
}

func TestFormat1IsPrivateFromTheMomentItIsOpened(t *testing.T) {
	dir := tempDir(t)
	testkit.UnpackFrozen(t, "1-private", dir)
	a, err := index.Open(filepath.Join(dir, "archive"))
	check(t, err)
	defer a.Close()

	// The sources are offline, so all that is in doubt is withheld from the public, and from nobody else.
	expectNothingHushed(t, a)
	expectList(t, capturedURLs(t, a, index.Query{}), "http://crawled.example/")
	if open, hushed := hits(t, a.Owner(), "openword"), hits(t, a.Owner(), "hushword"); open != 4 || hushed < 7 {
		t.Errorf("the owner finds %d open and %d private pages", open, hushed)
	}
	if info, err := os.Stat(a.Dir()); err != nil || info.Mode().Perm() != 0o700 && runtime.GOOS != "windows" {
		t.Errorf("the folder has the mode %v, %v", info.Mode(), err)
	}

	for problem, err := range a.Owner().Problems(t.Context(), true) {
		if err != nil || strings.Contains(problem.Message, "captures are served") {
			t.Errorf("a problem is out of date: %v, %v", problem, err)
		}
	}

	relocateFrozen(t, a, dir)
	expectScreened := func() {
		t.Helper()
		expectNothingHushed(t, a)
		expectList(t, capturedURLs(t, a, index.Query{}),
			"http://backup.example/public_html/", "http://crawled.example/", "http://zipped.example/", "http://example.org/")
		status := a.Status()
		if open, hushed := hits(t, a.Public(), "openword"), hits(t, a.Owner(), "hushword"); open != 4 || hushed < 7 || status.Unscreened+int(status.TextPending) > 0 {
			t.Errorf("%d open and %d private pages are found; %+v", open, hushed, status)
		}
		if !a.Owner().Blocked(example+"/crawl.warc") || !a.Owner().HasMail(t.Context()) {
			t.Error("the WARC that holds a blocked page is served, or the old message is no mail")
		}
	}
	expectScreened()
	report, err := a.Reindex(t.Context(), index.AddOptions{})
	if err != nil || report.Incomplete() {
		t.Errorf("reindexing gave %+v, %v", report, err)
	}
	expectScreened()
}

func TestFormat1LogInsAreStoredAsPrivate(t *testing.T) {
	dir := tempDir(t)
	testkit.UnpackFrozen(t, "1-log-in", dir)
	a, err := index.Open(filepath.Join(dir, "archive"))
	check(t, err)
	defer a.Close()

	expectList(t, capturedURLs(t, a, index.Query{}), "http://example.org/vote")
	expectList(t, urlsIn(t, a.Owner(), index.Query{}), "http://example.org/login", "http://example.org/vote")
	expectNothingHushed(t, a)
	// A listing judges each row as it goes, but the counts are stored, so only they show what the upgrade marked.
	status, err := a.Public().Status(t.Context())
	if err != nil || status.Captures != 1 || status.Years[0].Captures != 1 {
		t.Errorf("the public's counts are %+v, %v", status, err)
	}
	if info, err := os.Stat(a.Dir()); err != nil || info.Mode().Perm() != 0o700 && runtime.GOOS != "windows" {
		t.Errorf("the folder has the mode %v, %v", info.Mode(), err)
	}
}

func TestADamagedFormat1NeverLosesABlock(t *testing.T) {
	frozen := tempDir(t)
	testkit.UnpackFrozen(t, "1", frozen)
	for name := range filesIn(t, filepath.Join(frozen, "archive", "captures")) {
		for how, harm := range harms {
			if how == "emptied" && filepath.Ext(name) == ".log" {
				continue // A command that was killed as it started leaves the same.
			}
			dir := copyOf(t, filepath.Join(frozen, "archive"))
			check(t, harm(filepath.Join(dir, "captures", name)))
			a, err := index.Open(dir)
			if _, advisesRepair := errors.AsType[*index.DamageError](err); advisesRepair {
				a, err = index.Repair(t.Context(), dir)
				if err != nil {
					t.Errorf("%s %s: the repair that was advised gives %v", name, how, err)
				}
			}
			if err != nil {
				if strings.HasPrefix(name, "marker.") || !strings.Contains(err.Error(), "nothing is served") {
					t.Errorf("%s %s: %v", name, how, err)
				}
				continue
			}
			if !a.Owner().Blocked("http://lighthouse.example/log/storm.html") || a.Status().Sources != 7 {
				t.Errorf("%s %s: the blocks are %v, and there are %d sources", name, how, a.Blocks(), a.Status().Sources)
			}
			check(t, a.Close())
		}
	}
}
