package index_test

import (
	"path/filepath"
	"strings"
	"testing"

	"revenant/index"
)

// clashes returns the notes of a report on folders that got the same address.
func clashes(report index.AddReport) (notes []string) {
	for _, source := range report.Sources {
		for _, problem := range source.Problems {
			if before, _, ok := strings.Cut(problem.Message, ", so the two are served as one site"); ok {
				notes = append(notes, before)
			}
		}
	}
	return notes
}

func TestFoldersThatGetOneAddressAreNamed(t *testing.T) {
	files := []string{"new/site/index.html", "<p>new", "old/Site/index.html", "<p>old", "other/index.html", "<p>"}
	dir := writeFiles(t, tempDir(t), files...)
	first, second := filepath.Join(dir, "new", "site"), filepath.Join(dir, "old", "Site")
	const clash = " also became http://site.test/"
	expectList(t, clashes(addCaptures(t, newArchive(t), dir)), first+clash)

	a := newArchive(t)
	expectList(t, clashes(addCaptures(t, a, first)))
	expectList(t, clashes(addCaptures(t, a, second)), first+clash)
	addWith(t, a, index.AddOptions{NoText: true, BaseURL: "http://old.example/"}, second)
	expectList(t, clashes(addCaptures(t, a, dir)))

	packed := writeFiles(t, tempDir(t), "both.tar", tarOf(t, files...))
	expectList(t, clashes(addCaptures(t, newArchive(t), packed)), "new/site"+clash)
}

func TestMirrorInsideAPlainSiteIsKept(t *testing.T) {
	dir := writeFiles(t, tempDir(t), "index.html", "<p>outer", "rescued/www.example.org/index.html", "<p>inner")
	a := newArchive(t)
	for range 2 {
		for _, source := range addCaptures(t, a, dir).Sources {
			if source.Outcome == index.Replaced {
				t.Errorf("%s took the place of another source", source.Path)
			}
		}
		expectPayload(t, a, "http://www.example.org/", "<p>inner")
	}
}
