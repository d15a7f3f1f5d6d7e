package index_test

import (
	"path/filepath"
	"testing"

	"revenant/index"
)

func TestOnlyItsOwnURLSharesASecret(t *testing.T) {
	site := writeFiles(t, filepath.Join(tempDir(t), "example.org"),
		"index.html", "<p>home", "staff/.htaccess", "Require valid-user", "staff/a.html", "<p>walrus",
		"id_rsa", "walrus", "staff/passwords.txt", "walrus", ".ssh/notes.txt", "walrus")
	a := newArchive(t)
	addWith(t, a, index.AddOptions{}, site)
	check(t, a.Share(example+"/"))
	expectList(t, urlsIn(t, a.Public(), index.Query{}), example+"/", example+"/staff/a.html")
	if got := hits(t, a.Public(), "walrus"); got != 1 {
		t.Errorf("there are %d hits", got)
	}
	leftOut := 0
	for file, err := range a.PrivateAt(t.Context(), example+"/") {
		check(t, err)
		if file.LeftOut {
			leftOut++
		}
	}
	if leftOut != 3 {
		t.Errorf("%d files are said to be left out", leftOut)
	}
	check(t, a.Share(example+"/staff/passwords.txt"))
	expectList(t, urlsIn(t, a.Public(), index.Query{}), example+"/", example+"/staff/a.html", example+"/staff/passwords.txt")
}
