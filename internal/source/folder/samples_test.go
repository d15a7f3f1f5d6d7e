//go:build linux

// The samples have names that differ only in case, and names that are not UTF-8.

package folder

import (
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"revenant/internal/testkit"
)

func golden(t *testing.T, name, got string) {
	t.Helper()
	file := filepath.Join("testdata", "samples", name+".txt")
	if *update {
		check(t, os.WriteFile(file, []byte(got), 0o644))
	}
	want, err := os.ReadFile(file)
	check(t, err)
	same(t, string(want), got)
}

func TestSampleMirrors(t *testing.T) {
	for _, sample := range []string{
		"wget/mirror-plain", "wget/mirror-E-k-K", "wget/mirror-windows", "wget/mirror-geocities-jp", "httrack/mirror",
		"warrick1/as-recovered", "warrick1/after-k", "warrick1/after-v",
	} {
		name := strings.ReplaceAll(sample, "/", "-")
		t.Run(name, func(t *testing.T) {
			f, err := os.Open(testkit.Sample(t, "generated/"+sample+".tar.gz"))
			check(t, err)
			defer f.Close()
			inflated, err := gzip.NewReader(f)
			check(t, err)
			packed, err := io.ReadAll(inflated)
			check(t, err)
			root := untar(t, packed)
			got := surveyDisk(t, root, ".", Options{})
			golden(t, name, got)
			same(t, got, surveyBundle(t, packed, name+".tar.gz", Options{}))
			same(t, got, surveyBundle(t, zipFolder(t, root), name+".zip", Options{}))
			same(t, got, eachSiteAlone(t, root))
		})
	}
}

// eachSiteAlone describes the sites under root, naming each one's own folder.
func eachSiteAlone(t *testing.T, root string) string {
	var out strings.Builder
	for find, err := range Survey(t.Context(), root, Options{}) {
		check(t, err)
		if find.Site != nil {
			out.WriteString(surveyDisk(t, root, strings.TrimPrefix(find.Path, root), Options{}))
		}
	}
	return out.String()
}

func TestWarrick2Sample(t *testing.T) {
	sample, root := os.DirFS(testkit.Sample(t, "public/warrick")), plant(t, nil)
	check(t, fs.WalkDir(sample, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(sample, name)
		writeFile(t, root, name, string(content), fileTime)
		return err
	}))
	got := surveyDisk(t, root, ".", Options{})
	golden(t, "warrick2", got)
	same(t, got, surveyBundle(t, zipFolder(t, root), "warrick.zip", Options{}))
	if alone := surveyDisk(t, root, "MAKEFILE", Options{}); !strings.HasPrefix(got, alone) {
		t.Errorf("naming the site's own folder gave:\n%s", alone)
	}
}

func TestAllSamplesAtOnce(t *testing.T) {
	root := testkit.Sample(t, ".")
	want := map[string]Kind{filepath.Join(root, "public/warrick/MAKEFILE"): SiteFolder, filepath.Join(root, "public/wpull"): SiteFolder}
	check(t, filepath.WalkDir(root, func(name string, _ fs.DirEntry, err error) error {
		switch plain := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(name, ".open"), ".gz"), ".zst"); filepath.Ext(plain) {
		case ".warc", ".arc":
			want[name] = Container
		case ".wacz", ".tar":
			want[name] = Bundle
		}
		if filepath.Base(name) == "07-inline-body.eml" { // its bag has no WARC for it
			want[name] = Mail
		}
		if strings.HasSuffix(name, ".warc.gz.bad") {
			want[name] = Container
		}
		return err
	}))
	for find, err := range Survey(t.Context(), root, Options{}) {
		check(t, err)
		if kind, ok := want[find.Path]; ok && kind == find.Kind {
			delete(want, find.Path)
		} else if find.Kind != Skipped || find.Lost {
			t.Errorf("unexpected find: %+v", find)
		}
	}
	for name := range want {
		t.Errorf("%s was not found", name)
	}
}

func TestWACZGivesOnlyItsWARC(t *testing.T) {
	packed, err := os.ReadFile(testkit.Sample(t, "public/py-wacz/valid_example_2.wacz"))
	check(t, err)
	same(t, "container archive/example-collection.warc\n", surveyBundle(t, packed, "a.wacz", Options{BaseURL: "http://example.org/"}))
	packed, err = os.ReadFile(testkit.Sample(t, "public/py-wacz/invalid_example_1.wacz"))
	check(t, err)
	if got := surveyBundle(t, packed, "a.wacz", Options{}); strings.Contains(got, "layout") {
		t.Errorf("a WACZ without WARCs became a site:\n%s", got)
	}
}
