package folder

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"net/url"
	"strings"
	"testing"
	"testing/fstest"

	"revenant/internal/source/bundle"
)

// readAll surveys a tree and checks what must hold of any: each file is given once, with a
// URL and a time.
func readAll(t *testing.T, fsys fs.FS, visit func(File)) {
	for find, err := range SurveyTree(t.Context(), fsys, "disk", Options{}) {
		if err != nil || find.Site == nil {
			continue
		}
		names := map[string]bool{}
		for f, err := range find.Site.Files(t.Context()) {
			check(t, err)
			if !isURL(f.URL) || names[f.Name] || f.Status < 200 || f.Status > 599 {
				t.Errorf("bad file %+v", f)
			}
			names[f.Name] = true
			visit(f)
		}
		find.Site.Problems()
		find.Site.Missing()
	}
}

func fuzzLog(f *testing.F, disk loggedDisk) {
	f.Add(disk.text)
	f.Add(strings.ReplaceAll(disk.text, "\t", `","`))
	f.Fuzz(func(t *testing.T, text string) {
		fsys := fstest.MapFS{}
		for name, content := range disk.files {
			fsys[name] = &fstest.MapFile{Data: []byte(content)}
		}
		fsys[disk.log] = &fstest.MapFile{Data: []byte(text)}
		readAll(t, fsys, func(File) {})
	})
}

func FuzzWarrick1Log(f *testing.F) { fuzzLog(f, loggedDisks["Warrick 1"]) }
func FuzzWarrick2Log(f *testing.F) { fuzzLog(f, loggedDisks["Warrick 2"]) }
func FuzzHTTrackLog(f *testing.F)  { fuzzLog(f, loggedDisks["HTTrack"]) }
func FuzzAccessRules(f *testing.F) { fuzzLog(f, loggedDisks["pywb"]) }

func FuzzPywbConfig(f *testing.F) {
	disk := loggedDisks["pywb"]
	disk.log, disk.text = pywbConfigName, "collections:\n  a: $live\n  b:\n    archive_paths: [./x]\n    acl_paths: r\n    embargo: {newer: 1}\n"
	fuzzLog(f, disk)
}

// Two files in one folder, whatever their names, get different and well-formed URLs.
func FuzzNames(f *testing.F) {
	for _, pair := range [][2]string{
		{"a b", "a%20b"}, {"v?a=1", "v?a=1.html"}, {"v@a=1", "v%3fa%3d1"}, {"index.html?p", "?p"}, {"a.html", "a.orig"}, {"\x95\\#", "100%"},
		{"a %20", "a%20 "}, {"v?a b", "v?a%20b"}, {"v?a=%2F", "v@a=%2F"},
	} {
		f.Add(pair[0], pair[1])
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		if first == second || strings.Contains(first+second, "/") || len(first+second) > 255 {
			t.Skip()
		}
		var packed bytes.Buffer
		w := zip.NewWriter(&packed)
		for _, name := range []string{first, second} {
			header := &zip.FileHeader{Name: "example.org/" + name}
			header.SetMode(0o644)
			_, err := w.CreateHeader(header)
			check(t, err)
		}
		check(t, w.Close())
		b, err := bundle.Open(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
		check(t, err)
		owners := map[string]string{}
		readAll(t, b, func(f File) {
			if parsed, err := url.Parse(f.URL); err != nil || parsed.Fragment != "" || owners[f.URL] != "" {
				t.Errorf("%q got %q (%v); other owner: %q", f.Name, f.URL, err, owners[f.URL])
			}
			owners[f.URL] = f.Name
		})
	})
}

func FuzzInspect(f *testing.F) {
	f.Add("a.html", "<html><!-- Mirrored from example.org/a?b by HTTrack Website Copier/3.x, Sat, 14 Jun 2003 03:04:05 GMT -->")
	f.Add("a.js", "/* FILE ARCHIVED ON 20:49:33 Jul 19, 2007 AND RETRIEVED FROM THE */")
	f.Fuzz(func(t *testing.T, name, content string) {
		file := File{Name: name, MIME: typeByName(name), URL: "http://example.org/a", Size: int64(len(content)), byName: true}
		check(t, file.Inspect(strings.NewReader(content)))
		if file.MIME == "" || !strings.HasPrefix(file.URL, "http://example.org/") {
			t.Errorf("got %+v", file)
		}
	})
}
