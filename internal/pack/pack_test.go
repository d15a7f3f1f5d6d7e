package main

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// enterProject makes a program in a new working folder. It links the module "everywhere" on all
// systems and "windows" on Windows, and only its tests use "tests". An empty change deletes a file.
func enterProject(t *testing.T, changes map[string]string) {
	t.Helper()
	files := map[string]string{
		"go.mod":          "module program\ngo 1.26\n",
		"main.go":         "package main\nimport _ \"example.org/everywhere/copied/inner\"\nfunc main() {}\n",
		"main_windows.go": "package main\nimport _ \"example.org/windows\"\n",
		"main_test.go":    "package main\nimport _ \"example.org/tests\"\n",

		"everywhere/LICENSE.md":          "terms of everywhere",
		"everywhere/NOTICE":              "notice of everywhere",
		"everywhere/license.go":          "package everywhere // source code",
		"everywhere/copied/COPYING":      "terms of the copied code",
		"everywhere/copied/inner/a.go":   "package inner",
		"everywhere/unused/LICENSE":      "terms of the unused code",
		"windows/License":                "terms of windows",
		"out/players/ruffle/LICENSE_MIT": "terms of Ruffle",
		"out/players/ruffle/ruffle.js":   "source code",
	}
	for _, name := range []string{"everywhere", "windows", "tests"} {
		module := "example.org/" + name
		files["go.mod"] += "require " + module + " v1.2.3\nreplace " + module + " => ./" + name + "\n"
		files[name+"/go.mod"] = "module " + module + "\n"
		files[name+"/a.go"] = "package " + name
	}
	for name, content := range changes {
		files[name] = content
	}
	tree := fstest.MapFS{}
	for name, content := range files {
		if content != "" {
			tree[name] = &fstest.MapFile{Data: []byte(content)}
		}
	}
	t.Chdir(t.TempDir())
	t.Setenv("GOFLAGS", "-buildvcs=false")
	t.Setenv("GOPROXY", "off")
	if err := os.CopyFS(".", tree); err != nil {
		t.Fatal(err)
	}
}

func TestNoticesCoverWhatThePlatformLinks(t *testing.T) {
	enterProject(t, nil)
	for platform, isWindows := range map[string]bool{"linux/arm64": false, "windows/amd64": true} {
		if err := writeNotices("out", platform, "."); err != nil {
			t.Fatal(err)
		}
		notices, err := os.ReadFile(filepath.Join("out", noticesName))
		if err != nil {
			t.Fatal(err)
		}
		for text, want := range map[string]bool{
			"The Go Authors": true,
			"example.org/everywhere v1.2.3: LICENSE.md": true,
			"terms of everywhere":                       true,
			"notice of everywhere":                      true,
			"terms of the copied code":                  true,
			"terms of Ruffle":                           true,
			"terms of windows":                          isWindows,
			"terms of the unused code":                  false,
			"example.org/tests":                         false,
			"// source code":                            false,
		} {
			if got := strings.Contains(string(notices), text); got != want {
				t.Errorf("%s: the notices have %q: %t, want %t", platform, text, got, want)
			}
		}
	}
}

func TestAMissingLicenceLeavesNoArchive(t *testing.T) {
	for want, changes := range map[string]map[string]string{
		"example.org/everywhere v1.2.3": {"everywhere/LICENSE.md": ""},
		"players/ruffle":                {"out/players/ruffle/LICENSE_MIT": ""},
		"soundfont.sf2":                 {"out/players/soundfont.sf2": "sounds"},
	} {
		t.Run(want, func(t *testing.T) {
			enterProject(t, changes)
			if _, err := pack("linux/amd64", ".", "out"); err == nil || !strings.Contains(err.Error(), want+" has no licence file") {
				t.Errorf("got %v, want a complaint about %s", err, want)
			}
			if _, err := os.Stat("out.tar.gz"); err == nil {
				t.Error("an archive was written")
			}
		})
	}
}

func TestTheArchiveHoldsTheNotices(t *testing.T) {
	enterProject(t, map[string]string{"out/players/ruffle/LICENSE_MIT": "", "out/players/ruffle/ruffle.js": "", "out/README.md": "hello"})
	name, err := pack("windows/amd64", ".", "out")
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.OpenReader(name)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	if _, err := fs.Stat(archive, "out/"+noticesName); err != nil {
		t.Error(err)
	}
}
