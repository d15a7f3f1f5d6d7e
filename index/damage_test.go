package index_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"revenant/index"
	"revenant/internal/testkit"
)

// A sampleArchive is a closed archive with every kind of source and of rule.
type sampleArchive struct {
	dir, disk string
	state     string
}

func newSampleArchive(t *testing.T) sampleArchive {
	t.Helper()
	disk := writeFiles(t, filepath.Join(tempDir(t), "disk"),
		"example.net/index.html", "<p>kite home", "example.net/open.sql", "INSERT INTO kite VALUES (1);",
		"example.net/config.php", "<?php // kite", "Inbox.mbox", mboxOf("kite"),
		"whole.warc.gz", gzipped(contentOf(t, warcOf(t, "w.warc", pageAt("/w1", "kite one"), pageAt("/w2", "kite two")))))
	s := sampleArchive{dir: filepath.Join(t.TempDir(), "archive"), disk: disk}
	a, err := index.Create(s.dir)
	check(t, err)
	addWith(t, a, index.AddOptions{}, disk)
	crawl := testkit.WriteWARC(t, filepath.Join(disk, "a.warc"), pageAt("/a", "kite alpha"), pageAt("/taro/", "kite taken down"))
	addWith(t, a, index.AddOptions{Collection: "crawls"}, crawl)
	_, err = a.Block(t.Context(), index.Block{URL: example + "/taro/"})
	check(t, errors.Join(err, a.Share("http://example.net/open.sql"), a.SetSetting("colour", "green")))
	s.state = stateOf(t, a)
	check(t, a.Close())
	return s
}

// stateOf is all that a user can tell of an archive.
func stateOf(t *testing.T, a *index.Archive) string {
	t.Helper()
	var state strings.Builder
	fmt.Fprintln(&state, a.Blocks(), a.Shares(), a.Setting("colour"))
	for _, v := range []*index.View{a.Owner(), a.Public()} {
		status, err := v.Status(t.Context())
		check(t, err)
		fmt.Fprintf(&state, "%+v\n%+v\n", status, v.Sources())
		for _, c := range lookupIn(t, v, index.Query{}) {
			_, payload, err := readPayload(t, a, c)
			check(t, err)
			fmt.Fprintln(&state, c.URL, c.Time, c.Digest, c.Collection, c.Private, c.Message, len(payload))
		}
		found, err := v.Search(t.Context(), index.SearchQuery{Text: "kite"})
		check(t, err)
		fmt.Fprintln(&state, found.Total, len(found.Hits))
	}
	return state.String()
}

// filesIn returns the content of each file by its path from dir.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = contentOf(t, filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

func copyOf(t *testing.T, dir string) string {
	t.Helper()
	copied := filepath.Join(t.TempDir(), "archive")
	check(t, os.CopyFS(copied, os.DirFS(dir)))
	return copied
}

func flipByte(path string, at func(size int) int) error {
	content, err := os.ReadFile(path)
	if err != nil || len(content) == 0 {
		return err
	}
	content[at(len(content))] ^= 0x55
	return os.WriteFile(path, content, 0o600)
}

var harms = map[string]func(path string) error{
	"deleted": os.Remove,
	"emptied": func(path string) error { return os.Truncate(path, 0) },
	"halved": func(path string) error {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		return os.Truncate(path, info.Size()/2)
	},
	"changed at the start":  func(path string) error { return flipByte(path, func(size int) int { return min(20, size-1) }) },
	"changed in the middle": func(path string) error { return flipByte(path, func(size int) int { return size / 2 }) },
	"changed at the end":    func(path string) error { return flipByte(path, func(size int) int { return max(0, size-14) }) },
}

// reindexed does what the command does, and returns the open archive.
func reindexed(t *testing.T, dir string) *index.Archive {
	t.Helper()
	a, err := index.Open(dir)
	if err == nil {
		if _, err = a.Reindex(t.Context(), index.AddOptions{}); err != nil {
			check(t, a.Close())
		}
	}
	if err != nil {
		expectOneLineOfDamage(t, err)
		a, err = index.Repair(t.Context(), dir)
		check(t, err)
		_, err = a.Reindex(t.Context(), index.AddOptions{})
		check(t, err)
	}
	t.Cleanup(func() { check(t, a.Close()) })
	return a
}

func expectOneLineOfDamage(t *testing.T, err error) {
	t.Helper()
	if _, isDamage := errors.AsType[*index.DamageError](err); !isDamage || strings.Contains(err.Error(), "\n") {
		t.Fatalf("not one line of damage: %v", err)
	}
}

func TestAnyOneDamagedFileIsMended(t *testing.T) {
	sample := newSampleArchive(t)
	for name := range filesIn(t, sample.dir) {
		for how, harm := range harms {
			t.Run(name+" "+how, func(t *testing.T) {
				t.Parallel()
				dir := copyOf(t, sample.dir)
				check(t, harm(filepath.Join(dir, name)))
				expectDamageIsSeenOrHarmless(t, dir, sample.state)
				a := reindexed(t, dir)
				if got := stateOf(t, a); got != sample.state {
					t.Errorf("after reindexing:\n%s", cmp.Diff(sample.state, got))
				}
				a.Restored()
				expectList(t, findings(t, a))
			})
		}
	}
}

func expectDamageIsSeenOrHarmless(t *testing.T, dir, want string) {
	t.Helper()
	before := filesIn(t, dir)
	a, err := index.Open(dir)
	if err != nil {
		expectOneLineOfDamage(t, err)
		after := filesIn(t, dir)
		maps.DeleteFunc(after, func(name, _ string) bool { return name == "revenant.damage" })
		if !maps.Equal(before, after) {
			t.Error("an opening that failed has changed the folder")
		}
		return
	}
	defer func() { check(t, a.Close()) }()
	if !a.Owner().Blocked(example + "/taro/") {
		t.Error("the block is lifted")
	}
	a.Restored()
	if len(findings(t, a)) > 0 {
		return
	}
	if got := stateOf(t, a); got != want {
		t.Errorf("verifying found nothing, and the archive is:\n%s", cmp.Diff(want, got))
	}
}

func TestNothingIsServedWithoutTheRules(t *testing.T) {
	sample := newSampleArchive(t)
	for how, harm := range harms {
		dir := copyOf(t, sample.dir)
		check(t, errors.Join(harm(filepath.Join(dir, "revenant.rules")), harm(filepath.Join(dir, "revenant.rules.spare"))))
		_, opened := index.Create(dir)
		_, repaired := index.Repair(t.Context(), dir)
		for _, err := range []error{opened, repaired} {
			if err == nil || !strings.Contains(err.Error(), "nothing is served") {
				t.Errorf("%s: got %v", how, err)
			}
		}
	}
}

func TestWholeFoldersAndBothListsCanBeLost(t *testing.T) {
	sample := newSampleArchive(t)
	for _, names := range [][]string{{"captures"}, {"text"}, {"copies"}, {"captures", "text", "copies"}, {"revenant.sources", "revenant.sources.spare"}} {
		dir := copyOf(t, sample.dir)
		for _, name := range names {
			check(t, os.RemoveAll(filepath.Join(dir, name)))
		}
		if got := stateOf(t, reindexed(t, dir)); got != sample.state {
			t.Errorf("without %v:\n%s", names, cmp.Diff(sample.state, got))
		}
	}
}

func TestRepairKeepsWhatIsSoundOfOfflineSources(t *testing.T) {
	sample := newSampleArchive(t)
	check(t, os.Rename(sample.disk, sample.disk+".away"))
	for _, pattern := range []string{"captures/marker.manifest.*", "captures/MANIFEST-*", "captures/*.log", "text/0/root.bolt"} {
		dir := copyOf(t, sample.dir)
		lost, err := filepath.Glob(filepath.Join(dir, pattern))
		check(t, err)
		for _, path := range lost {
			check(t, os.Remove(path))
		}
		a := reindexed(t, dir)
		found, err := a.Owner().Search(t.Context(), index.SearchQuery{Text: "kite"})
		if check(t, err); len(lost) == 0 || a.Status().Captures != 9 || len(found.Hits) != 7 {
			t.Errorf("without %s: %d captures, %d hits", pattern, a.Status().Captures, len(found.Hits))
		}
		for _, c := range lookup(t, a, index.Query{}) {
			if strings.Contains(c.URL, "config.php") || strings.Contains(c.URL, "taro") {
				t.Errorf("without %s, the public is given %s", pattern, c.URL)
			}
		}
	}
}
