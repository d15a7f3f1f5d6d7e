//go:build linux

package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestLegacyNames(t *testing.T) {
	root := plant(t, map[string]string{
		"example.jp/\x8e\xca\x90^/\x95\\\x8e\x86.html":     "<p>",
		"example.jp/\xa5\xd7\xa5\xed\xa5\xd5\xa5\xa3.html": "<p>",
	})
	const want = `site example.jp
  layout wget
  http://example.jp/%8E%CA%90%5E/%95%5C%8E%86.html ~20200202020202 200 text/html "\x8eʐ^/\x95\\\x8e\x86.html" also ` +
		`http://example.jp/%8E%CA%90%5E/%95%5C%8E%86 http://example.jp/%E5%86%99%E7%9C%9F/%E8%A1%A8%E7%B4%99.html
  http://example.jp/%A5%D7%A5%ED%A5%D5%A5%A3.html ~20200202020202 200 text/html "\xa5ץ\xed\xa5ե\xa3.html" also ` +
		`http://example.jp/%A5%D7%A5%ED%A5%D5%A5%A3 http://example.jp/%E3%83%97%E3%83%AD%E3%83%95%E3%82%A3.html
`
	same(t, want, surveyDisk(t, root, ".", Options{}))
	same(t, want, surveyBundle(t, zipFolder(t, root), "a.zip", Options{}))
}

func TestLinksAndPipes(t *testing.T) {
	root := plant(t, map[string]string{
		"example.org/a/x.gif": "GIF89a", "example.org/b/y.gif": "GIF89a", "example.org/.git/config": "token", "secret.txt": "secret",
	})
	for name, target := range map[string]string{
		"example.org/out.txt": "../secret.txt", "example.org/abs.txt": filepath.Join(root, "secret.txt"), "example.org/up": "..",
		"example.org/chain.txt": "up/secret.txt", "example.org/self": "self", "example.org/a/loop": "..", "example.org/a/b": "../b",
		"example.org/b/a": "../a", "example.org/A": "a", "example.org/same.gif": "a/x.gif", "example.org/git": ".git/config",
		"example.org/zero.html": "pipe.html", "elsewhere": "/",
	} {
		check(t, os.Symlink(target, filepath.Join(root, name)))
	}
	for _, name := range []string{"example.org/pipe.html", "pipe.warc", "example.org_recoveryLog.out", "config.yaml"} {
		check(t, syscall.Mkfifo(filepath.Join(root, name), 0o644))
	}
	same(t, `site example.org
  layout wget
  http://example.org/a/b/y.gif ~20200202020202 200 image/gif "a/b/y.gif"
  http://example.org/a/x.gif ~20200202020202 200 image/gif "a/x.gif"
  http://example.org/b/a/x.gif ~20200202020202 200 image/gif "b/a/x.gif"
  http://example.org/b/y.gif ~20200202020202 200 image/gif "b/y.gif"
  http://example.org/same.gif ~20200202020202 200 image/gif "same.gif"
  note 1 file left out as a tool's debris: ".git"
  note 11 symbolic links left out for leading nowhere, out of the site or in a circle: "a/b/a", "a/loop", "abs.txt", "b/a/b", "b/a/loop" and 6 more
  note 1 special file left out (pipes, sockets and devices have no content): "pipe.html"
skipped . 3 files left out, being neither an archive nor part of a site: "config.yaml", "pipe.warc", "secret.txt"
skipped . 1 symbolic link not followed (name one to add its target): "elsewhere"
`, surveyDisk(t, root, ".", Options{}))
	same(t, "error pipe.warc is a pipe or a device: save it to a file and add that\n", surveyDisk(t, root, "pipe.warc", Options{}))
}

func TestArchiveFoldersAreNeverSources(t *testing.T) {
	root := plant(t, map[string]string{"a/index.html": "<p>", "a/own/revenant.json": "{}", "a/own/copy.warc": warcText, "own/index.html": "<p>"})
	got := surveyDisk(t, root, ".", Options{Skip: func(dir string) bool { return filepath.Base(dir) == "own" }})
	if strings.Contains(got, "own") || !strings.Contains(got, "http://a.test/ ") {
		t.Errorf("got:\n%s", got)
	}
}

func TestKnownFilesAreNotOpened(t *testing.T) {
	root := plant(t, map[string]string{"a.bin": "its content would not pass"})
	known := func(string, fs.FileInfo) (Kind, bool) { return Container, true }
	same(t, "container a.bin\n", surveyDisk(t, root, ".", Options{Known: known}))
}

func TestNestingLimit(t *testing.T) {
	deep := strings.Repeat("d/", maxDepth+1)
	root := plant(t, map[string]string{"example.org/index.html": "<p>", "example.org/" + deep + "a.html": "<p>", deep + "a.warc": warcText})
	got := surveyDisk(t, root, ".", Options{})
	if strings.Count(got, "more than 128 folders deep") != 2 || !strings.Contains(got, "http://example.org/ ") {
		t.Errorf("got:\n%s", got)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	finds := 0
	for _, last = range Survey(ctx, plant(t, map[string]string{"a.warc": warcText, "b.warc": warcText}), Options{}) {
		finds++
		cancel()
	}
	if finds != 2 || !errors.Is(last, context.Canceled) {
		t.Errorf("got %d results, ending in %v", finds, last)
	}
}

// countingDisk counts the files, as against folders, that are opened or described by name.
type countingDisk struct {
	disk
	touched *int
}

func (d countingDisk) Open(name string) (fs.File, error) {
	if strings.HasSuffix(name, ".html") {
		*d.touched++
	}
	return d.disk.Open(name)
}

func (d countingDisk) Lstat(name string) (fs.FileInfo, error) {
	*d.touched++
	return d.disk.Lstat(name)
}

func plantMany(tb testing.TB, n int) string {
	root := plant(tb, map[string]string{"example.org/index.html": "converted", "example.org/index.html.orig": "<p>"})
	for i := range n {
		check(tb, syscall.Mknod(filepath.Join(root, "example.org", fmt.Sprintf("page%d.html", i)), syscall.S_IFREG|0o644, 0))
	}
	return root
}

func TestFolderLargerThanABatch(t *testing.T) {
	touched, urls := 0, map[string]string{}
	for find, err := range SurveyTree(t.Context(), countingDisk{disk(plantMany(t, batchSize+100)), &touched}, "disk", Options{}) {
		check(t, err)
		for f, err := range find.Site.Files(t.Context()) {
			check(t, err)
			urls[f.URL] = f.Name
		}
	}
	if len(urls) != batchSize+101 || urls["http://example.org/"] != "example.org/index.html.orig" {
		t.Errorf("got %d URLs, and %q for the root", len(urls), urls["http://example.org/"])
	}
	if touched > 2*maxSniffs+50 {
		t.Errorf("files were looked up %d times beyond the one stat of each", touched)
	}
}

func BenchmarkSiteFiles(b *testing.B) {
	const files = 50_000
	root := plantMany(b, files)
	for b.Loop() {
		for find := range Survey(b.Context(), root, Options{}) {
			for _, err := range find.Site.Files(b.Context()) {
				check(b, err)
			}
		}
	}
	b.ReportMetric(float64(b.N*files)/b.Elapsed().Seconds(), "files/s")
}

func TestLinksAreJudgedByTheirTargets(t *testing.T) {
	root := plant(t, map[string]string{
		"site/index.html": "<p>", "site/.hidden/a.html": "<p>", "site/dump.sql": "x", "site/page.php": "<p><? a(); ?>",
		"site/members/.htaccess": "Deny from all", "site/members/old/a.html": "<p>", "site/lost/a.html": "<p>",
	})
	for name, target := range map[string]string{
		"a.txt": "dump.sql", "b.txt": "page.php", "c.html": "members/old/a.html", "d": "members/old", "e": ".hidden",
		"lost/.htaccess": "nowhere",
	} {
		check(t, os.Symlink(target, filepath.Join(root, "site", name)))
	}
	files := 0
	for line := range strings.Lines(surveyDisk(t, root, "site", Options{})) {
		if !strings.HasPrefix(line, "  http:") {
			continue
		}
		files++
		if strings.Contains(line, "PRIVATE") == strings.Contains(line, "index.html") {
			t.Errorf("got %s", line)
		}
	}
	if files != 11 {
		t.Errorf("got %d files", files)
	}
}
