package index_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"revenant/index"
)

func TestOpenRefusesWithoutChangingAnything(t *testing.T) {
	newer := writeFiles(t, t.TempDir(), "revenant.json", `{"format": 99, "more": true}`)
	for _, open := range []func(string) (*index.Archive, error){index.Open, index.Create} {
		if _, err := open(newer); !errors.Is(err, index.ErrNewerFormat) || !strings.Contains(err.Error(), "format 99") {
			t.Errorf("a newer archive gave %v", err)
		}
	}
	occupied := writeFiles(t, t.TempDir(), "text/diary.txt", "mine")
	if _, err := index.Create(occupied); err == nil || !strings.Contains(err.Error(), "holds other files") {
		t.Errorf("a folder in use gave %v", err)
	}
	if _, err := index.Open(occupied); !errors.Is(err, index.ErrNoArchive) {
		t.Errorf("a folder that is no archive gave %v", err)
	}
	for _, dir := range []string{newer, occupied} {
		if entries, _ := os.ReadDir(dir); len(entries) != 1 {
			t.Errorf("%s now holds %v", dir, entries)
		}
	}
}

func TestAFolderThatCannotBeWrittenIsNamedInAdvance(t *testing.T) {
	parent := t.TempDir()
	if err := index.CheckFolder(filepath.Join(parent, "new", "archive")); err != nil {
		t.Errorf("a new folder gave %v", err)
	}
	if left, err := os.ReadDir(parent); err != nil || len(left) > 0 {
		t.Errorf("the check left %v, %v", left, err)
	}
	refusals := map[string]string{}
	if link := filepath.Join(parent, "link"); os.Symlink(filepath.Join(parent, "unplugged"), link) == nil {
		refusals[link] = "unplugged, which is missing"
	}
	if os.Geteuid() > 0 { // Modes bind neither root nor Windows.
		locked := filepath.Join(parent, "locked")
		if err := os.Mkdir(locked, 0o555); err != nil {
			t.Fatal(err)
		}
		refusals[locked] = "cannot write to " + locked + ": permission denied"
	}
	for folder, want := range refusals {
		for _, dir := range []string{folder, filepath.Join(folder, "beneath")} {
			_, created := index.Create(dir)
			for _, err := range []error{index.CheckFolder(dir), created} {
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("%s gave %v, want %q", dir, err, want)
				}
			}
		}
	}
}

func TestOneOwnerAtATime(t *testing.T) {
	if _, err := index.Open(newArchive(t).Dir()); !errors.Is(err, index.ErrInUse) {
		t.Fatalf("got %v", err)
	}
}

func TestEverythingSurvivesReopening(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "archive")
	a, err := index.Create(dir)
	check(t, err)
	source := warcOf(t, "a.warc.gz", pageAt("/a", "alpha"), pageAt("/secret", "hidden"))
	addWith(t, a, index.AddOptions{Collection: "old", NoText: true}, source)
	_, err = a.Block(t.Context(), index.Block{URL: example + "/secret"})
	check(t, errors.Join(err, a.SetSetting("colour", "green"), a.Close()))

	a, err = index.Open(dir)
	check(t, err)
	defer a.Close()
	expectList(t, capturedURLs(t, a, index.Query{Collection: "old"}), example+"/a")
	expectPayload(t, a, example+"/a", "alpha")
	expectOutcomes(t, addCaptures(t, a, source), index.Unchanged)
	setting := a.Setting("colour")
	if s := a.Status(); setting != "green" || s.Captures != 2 || s.Sources != 1 || s.TextPending != 2 || s.Indexing || !a.Owner().HasCollection("old") {
		t.Errorf("status is %+v, and the setting %q", s, setting)
	}
}

func TestAnArchiveIsNeverASource(t *testing.T) {
	site := writeFiles(t, filepath.Join(tempDir(t), "site"), "index.html", "<p>home")
	a, err := index.Create(filepath.Join(site, "revenant-archive"))
	check(t, err)
	defer a.Close()
	addCaptures(t, a, site)
	expectList(t, capturedURLs(t, a, index.Query{}), "http://site.test/")
	if report := addCaptures(t, a, a.Dir()); !report.Incomplete() || !strings.Contains(report.Problems[0].Message, "is an archive folder") {
		t.Errorf("adding the archive gave %+v", report)
	}
}
