package disk

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func makeFolders(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if err := os.MkdirAll(path, 0o755); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAPathIsReadAsPeoplePasteIt(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	site, odd := filepath.Join(home, "Kim's site"), filepath.Join(home, "100%25")
	makeFolders(t, site, odd)
	escaped := (&url.URL{Path: "/" + strings.TrimPrefix(filepath.ToSlash(site), "/")}).EscapedPath()
	spellings := []string{
		site, " " + site + "/\r\n", `"` + site + `"`, "“" + site + "”", "\u202a" + site, "~/Kim's site", `"~/Kim's site"`,
		"file://" + escaped, "FILE://localhost" + escaped + "/", "file:" + escaped,
	}
	if runtime.GOOS != "windows" {
		spellings = append(spellings, home+`/Kim\'s\ site `, "'"+home+`/Kim'\''s site'`, "file://"+site)
	}
	for _, typed := range spellings {
		if got, err := ParsePath(typed); got != site || err != nil {
			t.Errorf("%q is read as %q, %v", typed, got, err)
		}
	}
	for typed, want := range map[string]string{odd: odd, "~": home, `"~/not there"`: filepath.Join(home, "not there")} {
		if got, err := ParsePath(typed); got != want || err != nil {
			t.Errorf("%q is read as %q, %v", typed, got, err)
		}
	}
	for typed, want := range map[string]error{
		`""`: ErrNoPath, "site": ErrRelative, "~kim/site": ErrRelative,
		"http://site.test/a.warc": ErrRemote, "s3://bucket/a": ErrRemote, "file://other.test/share": ErrRemote,
	} {
		if _, err := ParsePath(typed); !errors.Is(err, want) {
			t.Errorf("%q gives %v, want %v", typed, err, want)
		}
	}
}

func TestAListingHasFoldersAndFilesByName(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) Entry { return Entry{name, filepath.Join(dir, name)} }
	makeFolders(t, in("Zoo").Path, in("art").Path, in(".ssh").Path)
	if err := os.WriteFile(in("a.warc").Path, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	got, err := List(NearestFolder(filepath.Join(dir, "a.warc", "more")))
	if err != nil {
		t.Fatal(err)
	}
	got.Trail = got.Trail[len(got.Trail)-1:]
	want := Listing{Path: dir, Trail: []Entry{{filepath.Base(dir), dir}}, Folders: []Entry{in("art"), in("Zoo")}, Files: []Entry{in("a.warc")}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
