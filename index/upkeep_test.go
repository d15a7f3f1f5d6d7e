package index_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
)

// findings verifies an archive, and returns the base names of the files at fault.
func findings(t *testing.T, a *index.Archive) (names []string) {
	t.Helper()
	_, err := a.Verify(t.Context(), func(p index.Problem) {
		if p.Lost {
			names = append(names, filepath.Base(p.Path))
		}
	}, nil)
	check(t, err)
	return names
}

// diskWithSources returns a folder with a WARC, a WARC that needs a copy, and a site.
func diskWithSources(t *testing.T) string {
	disk := writeFiles(t, filepath.Join(tempDir(t), "disk"), "example.net/index.html", "<p>home", "example.net/b.html", "<p>beta",
		"whole.warc.gz", gzipped(contentOf(t, warcOf(t, "w.warc", pageAt("/w1", "one"), pageAt("/w2", "two")))))
	testkit.WriteWARC(t, filepath.Join(disk, "a.warc"), pageAt("/a", "alpha"))
	return disk
}

func TestRemoveKeepsWhatAnotherSourceHas(t *testing.T) {
	a := newArchive(t)
	first, second := warcOf(t, "a.warc", pageAt("/both", "shared"), pageAt("/one", "alone")), warcOf(t, "b.warc", pageAt("/both", "shared"))
	addCaptures(t, a, first, second)
	check(t, os.Remove(first))
	removed, err := a.Remove(t.Context(), []string{filepath.Dir(first)}, nil)
	if s := a.Status(); err != nil || len(removed) != 1 || removed[0].Captures != 2 || s.Captures != 1 || s.TextPending != 1 {
		t.Fatalf("removed %+v, %v; status %+v", removed, err, s)
	}
	expectList(t, capturedURLs(t, a, index.Query{}), example+"/both")
	if _, err := a.Remove(t.Context(), []string{second, first}, nil); !errors.Is(err, index.ErrNoSource) || a.Status().Captures != 1 {
		t.Errorf("naming an unknown source gave %v", err)
	}
}

func TestRelocate(t *testing.T) {
	a, disk := newArchive(t), diskWithSources(t)
	addCaptures(t, a, disk)
	before := indexLines(t, a)

	impostor := diskWithSources(t)
	testkit.WriteWARC(t, filepath.Join(impostor, "a.warc"), pageAt("/z", "omega"))
	if moved, problems, err := a.Relocate(t.Context(), filepath.Join(disk, "a.warc"), filepath.Join(impostor, "a.warc")); err != nil || len(moved) != 0 || len(problems) != 1 {
		t.Errorf("relocating to another file gave %v, %v, %v", moved, problems, err)
	}

	check(t, os.Rename(disk, disk+"2"))
	if moved, problems, err := a.Relocate(t.Context(), disk, disk+"2"); err != nil || len(moved) != 3 || len(problems) != 0 {
		t.Fatalf("got %v, %v, %v", moved, problems, err)
	}
	expectPayload(t, a, example+"/a", "alpha")
	expectPayload(t, a, "http://example.net/b.html", "<p>beta")
	expectOutcomes(t, addCaptures(t, a, disk+"2"), index.Unchanged, index.Unchanged, index.Unchanged)
	expectList(t, indexLines(t, a), before...)
}

func TestVerifyFindsEachKindOfChange(t *testing.T) {
	for name, edit := range map[string]func(string) string{
		"a.warc":             func(s string) string { return strings.Replace(s, "alpha", "omega", 1) },
		"example.net/b.html": strings.ToUpper,
		"whole.warc.gz":      func(s string) string { return s[:40] + "!" + s[41:] },
	} {
		a, disk := newArchive(t), diskWithSources(t)
		addCaptures(t, a, disk)
		path := filepath.Join(disk, name)
		rewriteFile(t, path, contentOf(t, path))
		expectList(t, findings(t, a))
		rewriteFile(t, path, edit(contentOf(t, path)))
		expectList(t, findings(t, a), filepath.Base(name))
		check(t, os.Remove(path))
		expectList(t, findings(t, a), filepath.Base(name))
	}
}

func TestVerifyFindsAWrongDigest(t *testing.T) {
	a := newArchive(t)
	addCaptures(t, a, warcOf(t, "liar.warc.gz", testkit.Record{URL: example + "/", Body: "this", Fields: []string{"WARC-Payload-Digest: " + testkit.Digest("that")}}))
	expectList(t, findings(t, a), "liar.warc.gz")
}

func TestReindexKeepsWhatItCannotRead(t *testing.T) {
	a, disk := newArchive(t), diskWithSources(t)
	addCaptures(t, a, disk)
	before := indexLines(t, a)

	check(t, os.Rename(disk, disk+".away"))
	report, err := a.Reindex(t.Context(), index.AddOptions{NoText: true})
	check(t, err)
	expectOutcomes(t, report, index.Offline, index.Offline, index.Offline)
	expectList(t, indexLines(t, a), before...)

	check(t, os.Rename(disk+".away", disk))
	check(t, os.Remove(filepath.Join(disk, "example.net", "b.html")))
	report, err = a.Reindex(t.Context(), index.AddOptions{NoText: true})
	if err != nil || report.Incomplete() || a.Status().Sources != 3 || copiesKept(t, a) != 1 {
		t.Fatalf("got %+v, %v", report, err)
	}
	expectList(t, indexLines(t, a), before...)
}

func TestTheOldIndexServesUntilTheNewOneIsWhole(t *testing.T) {
	a := newArchive(t)
	addCaptures(t, a, warcOf(t, "a.warc", numberedPages(6000)...))
	before := indexLines(t, a)
	if _, err := a.Reindex(interruptedAtCommit(t, a, 2), index.AddOptions{NoText: true}); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	expectList(t, indexLines(t, a), before...)
	report, err := a.Reindex(t.Context(), index.AddOptions{NoText: true})
	if err != nil || report.Sources[0].New >= 6000 || a.Status().Captures != 6000 {
		t.Fatalf("going on gave %+v, %v", report, err)
	}
	expectList(t, indexLines(t, a), before...)
}
