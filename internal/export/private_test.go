package export

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
)

func TestOnlyItsOwnerCanReadAnExportOfMail(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	a := served.Archive(t, testkit.Record{URL: kim, Body: "<p>narwhal"}, testkit.Record{URL: "http://mailbag/1/body.html", Body: "<p>walrus"})
	check(0, a.IndexText(t.Context(), nil))(t)
	ordinary := filepath.Join(t.TempDir(), "ordinary")
	check(0, os.WriteFile(ordinary, nil, 0o644))(t)
	modeOf := func(path string) os.FileMode { return check(os.Stat(path))(t).Mode().Perm() }
	for _, format := range []Format{WARC, WACZ} {
		for query, want := range map[string]os.FileMode{"walrus": 0o600, "narwhal": modeOf(ordinary)} {
			path := exported(t, a, Options{Query: query, Format: format})
			if got := modeOf(path); got != want {
				t.Errorf("the %s of %s has the mode %v, not %v", format, query, got, want)
			}
			if files := check(os.ReadDir(filepath.Dir(path)))(t); len(files) != 1 {
				t.Errorf("the export left %v", files)
			}
		}
	}
}

func expectNothing(t *testing.T, a *index.Archive, url, cause string) {
	t.Helper()
	_, err := Write(t.Context(), a, Options{URL: url, Format: Site, Out: filepath.Join(t.TempDir(), "site")})
	if !errors.Is(err, ErrNothing) || !strings.Contains(err.Error(), cause) {
		t.Errorf("%s gave %v, which should say %q", url, err, cause)
	}
}

func TestAnEmptyExportSaysThatTheContentIsPrivate(t *testing.T) {
	t.Parallel()
	a := served.Archive(t, testkit.Record{URL: "http://mailbag/1/body.html", Body: "<p>walrus"})
	site := t.TempDir()
	check(0, os.WriteFile(filepath.Join(site, "index.html"), []byte("<p>home"), 0o644))(t)
	check(0, os.WriteFile(filepath.Join(site, "dump.sql"), []byte("CREATE TABLE users (name text);\n"), 0o644))(t)
	served.Add(t, a, index.AddOptions{BaseURL: kim}, site)
	expectNothing(t, a, kim+"dump.sql", "is private")
	expectNothing(t, a, "http://mailbag/1/", "is mail")
	expectNothing(t, a, kim+"absent/", "has no content")
}

func TestAnEmptyExportSaysThatSourcesAreUnchecked(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testkit.UnpackFrozen(t, "1-private", dir)
	a := check(index.Open(filepath.Join(dir, "archive")))(t)
	defer a.Close()
	for c, err := range a.Owner().Lookup(t.Context(), index.Query{}) {
		if check(c, err)(t).Private && c.Message == "" && c.HasContent() {
			expectNothing(t, a, c.URL, "checked for private files")
			return
		}
	}
	t.Fatal("the archive withholds nothing")
}
