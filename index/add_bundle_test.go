package index_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
)

func zipOf(t *testing.T, method uint16, pairs ...string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for pair := range slices.Chunk(pairs, 2) {
		member, err := w.CreateHeader(&zip.FileHeader{Name: pair[0], Method: method})
		check(t, err)
		_, err = member.Write([]byte(pair[1]))
		check(t, err)
	}
	check(t, w.Close())
	return packed.String()
}

func tarOf(t *testing.T, pairs ...string) string {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for pair := range slices.Chunk(pairs, 2) {
		check(t, w.WriteHeader(&tar.Header{Name: pair[0], Mode: 0o644, Size: int64(len(pair[1]))}))
		_, err := w.Write([]byte(pair[1]))
		check(t, err)
	}
	check(t, w.Close())
	return packed.String()
}

func gzipped(content string) string { return string(testkit.Gzip([]byte(content))) }

func copiesKept(t *testing.T, a *index.Archive) int {
	copies, err := filepath.Glob(filepath.Join(a.Dir(), "copies", "*", "*"))
	check(t, err)
	return len(copies)
}

func TestBundles(t *testing.T) {
	members := []string{
		"example.org/index.html", "<p>home", "example.org/files.zip", zipOf(t, zip.Store, "inner.html", "<p>inner"),
		"crawls/a.warc.gz", contentOf(t, warcOf(t, "a.warc.gz", pageAt("/1", "one"), pageAt("/2", "two"))),
	}
	wholeGzip := []string{"crawls/b.warc.gz", gzipped(contentOf(t, warcOf(t, "b.warc", pageAt("/3", "three"), pageAt("/4", "four"))))}
	for name, c := range map[string]struct {
		content string
		copies  int
	}{
		"stored zip":   {zipOf(t, zip.Store, members...), 0},
		"deflated zip": {zipOf(t, zip.Deflate, members...), 1},
		"tar":          {tarOf(t, members...), 0},
		"tar.gz":       {gzipped(tarOf(t, slices.Concat(members, wholeGzip)...)), 2},
		"zip in a tar": {tarOf(t, "inner.zip", zipOf(t, zip.Store, members...)), 0},
	} {
		t.Run(name, func(t *testing.T) {
			a, path := newArchive(t), filepath.Join(writeFiles(t, tempDir(t), "bundle.dat", c.content), "bundle.dat")
			if report := addCaptures(t, a, path); report.Incomplete() || report.Sources[0].Copied != (c.copies > 0) || copiesKept(t, a) != c.copies {
				t.Fatalf("got %+v with %d copies", report, copiesKept(t, a))
			}
			expectPayload(t, a, example+"/", "<p>home")
			expectPayload(t, a, example+"/files.zip", members[3])
			expectPayload(t, a, example+"/2", "two")
			if first := lastCapture(t, a, example+"/1"); first.Offset != 0 || !strings.HasSuffix(first.Filename, "crawls/a.warc.gz") {
				t.Errorf("the first record is at %d of %s", first.Offset, first.Filename)
			}
			expectOutcomes(t, addCaptures(t, a, path), index.Unchanged)
			expectList(t, findings(t, a))

			_, err := a.Remove(t.Context(), []string{path}, nil)
			if _, statErr := os.Stat(path); err != nil || statErr != nil || copiesKept(t, a) != 0 || a.Status().Captures != 0 {
				t.Errorf("removal gave %v, %v, and left %d copies", err, statErr, copiesKept(t, a))
			}
		})
	}
}

func TestNestingIsLimited(t *testing.T) {
	content := contentOf(t, warcOf(t, "a.warc", pageAt("/1", "one")))
	for range 4 {
		content = zipOf(t, zip.Store, "inner", content)
	}
	a := newArchive(t)
	addCaptures(t, a, writeFiles(t, tempDir(t), "deep.zip", content))
	if problems := recordedProblems(t, a, true); len(problems) != 1 || !strings.Contains(problems[0].Message, "limit") {
		t.Errorf("got %v", problems)
	}
}

func TestACutTarKeepsWhatCameBefore(t *testing.T) {
	var noise strings.Builder
	for i := range 20_000 {
		noise.WriteString(testkit.Digest(string(rune(i))))
	}
	content := gzipped(tarOf(t, "example.org/index.html", "<p>home", "example.org/large.txt", noise.String()))
	a := newArchive(t)
	report := addCaptures(t, a, writeFiles(t, tempDir(t), "cut.tar.gz", content[:len(content)/2]))
	expectList(t, capturedURLs(t, a, index.Query{}), example+"/")
	if expectPayload(t, a, example+"/", "<p>home"); !report.Incomplete() {
		t.Errorf("got %+v", report)
	}
}

func TestAFileThatProvesUnseekableLateIsStoredOnce(t *testing.T) {
	pages := numberedPages(3000)
	content := contentOf(t, warcOf(t, "a.warc.gz", pages[:2998]...)) + gzipped(contentOf(t, warcOf(t, "b.warc", pages[2998:]...)))
	for name, content := range map[string]string{"mixed.warc.gz": content, "mixed.tar": tarOf(t, "mixed.warc.gz", content)} {
		a := newArchive(t)
		report := addCaptures(t, a, writeFiles(t, tempDir(t), name, content))
		if expectPayload(t, a, example+"/3000", "page number 3000"); report.Sources[0].New != 3000 || len(indexLines(t, a)) != 3000 || a.Status().TextPending != 3000 {
			t.Errorf("%s: got %+v", name, report)
		}
	}
}
