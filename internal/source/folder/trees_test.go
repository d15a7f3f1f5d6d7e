//go:build unix

package folder

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"revenant/internal/period"
)

const messageText = "From: ann@example.org\nTo: bob@example.org\nSubject: kites\n\nHello\n"

var shorthands = map[string]string{
	"": "<html>page", "WARC\n": warcText, "GIF\n": "GIF89a\x01\x00", "ZIP\n": "PK\x03\x04\x14\x00", "7Z\n": "7z\xbc\xaf\x27\x1c\x00\x04",
	"PHP\n": "<?php echo 1;\n", "MBOX\n": "From ann@example.org Sat Mar  1 10:00:00 2003\n" + messageText, "EML\n": messageText,
}

// Each file in testdata/trees is an invented disk. A section named "add PATH [OPTION VALUE]..."
// holds what a survey should find there, and the other sections are the disk's files.
func TestInventedTrees(t *testing.T) {
	files, err := filepath.Glob("testdata/trees/*.txtar")
	check(t, err)
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			check(t, err)
			root := plant(t, nil)
			for i, section := range archive.Files {
				if strings.HasPrefix(section.Name, "add ") {
					got := runSurvey(t, root, strings.Fields(section.Name)[1:])
					if *update {
						archive.Files[i].Data = []byte(got)
					}
					same(t, string(archive.Files[i].Data), got)
				} else if content, ok := shorthands[string(section.Data)]; ok {
					writeFile(t, root, section.Name, content, fileTime)
				} else {
					writeFile(t, root, section.Name, string(section.Data), fileTime)
				}
			}
			if *update {
				check(t, os.WriteFile(file, txtar.Format(archive), 0o644))
			}
		})
	}
}

// runSurvey also checks that a zip of the disk gives the same, and that each site is found
// again from its own path.
func runSurvey(t *testing.T, root string, words []string) string {
	t.Helper()
	var o Options
	for rest := words[1:]; len(rest) > 0; rest = rest[2:] {
		if rest[0] == "--base-url" {
			o.BaseURL = rest[1]
			continue
		}
		if rest[0] == "--from-above" {
			levels, err := strconv.Atoi(rest[1])
			check(t, err)
			o.FromAbove = levels
			continue
		}
		date, err := period.Parse(rest[1])
		check(t, err)
		o.Captured = date.Start
	}
	got := surveyDisk(t, root, words[0], o)
	if words[0] == "." {
		same(t, got, surveyBundle(t, zipFolder(t, root), "disk.zip", o))
	}
	for find := range Survey(t.Context(), filepath.Join(root, words[0]), o) {
		if find.Site == nil {
			continue
		}
		found := false
		for again := range Survey(t.Context(), find.Path, Options{BaseURL: find.BaseURL, FromAbove: o.FromAbove}) {
			found = found || again.Site != nil && again.Path == find.Path && again.Site.base == find.Site.base && again.Site.moved == find.Site.moved
		}
		if !found {
			t.Errorf("%s is not found again from its own path", find.Path)
		}
	}
	return got
}

func TestBaseURLStandsForTheFolderThatWasPacked(t *testing.T) {
	packed := zipFolder(t, plant(t, map[string]string{"backup/a.html": "<p>", "__MACOSX/backup/._a.html": "x"}))
	same(t, `site backup base=example.org
  layout plain folder
  http://example.org/a.html ~20200202020202 200 text/html "a.html"
`, surveyBundle(t, packed, "backup.zip", Options{BaseURL: "example.org"}))
}

func TestEmptyArchivesAreNamed(t *testing.T) {
	root := plant(t, map[string]string{"a.arc": "", "b.warc.gz": "", "c.warc": warcText})
	const empty = " LOST it is named as an archive, but is empty: add it again once it has been written, or fetch it again\n"
	same(t, "skipped a.arc"+empty+"skipped b.warc.gz"+empty+"container c.warc\n", surveyDisk(t, root, ".", Options{}))
}
