package index_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
)

func TestIndexLinesAgreeWithPywb(t *testing.T) {
	// Key, time, length and offset, in both forms of line.
	cdxj := regexp.MustCompile(`^(\S+ \d+) .*"length": "(\d+)", "offset": "(\d+)"`)
	for _, name := range []string{"iana", "dupes", "example"} {
		a := newArchive(t)
		addCaptures(t, a, testkit.Sample(t, "public/pywb/"+name+".warc.gz"))
		var ours, theirs, oursAsCDX []string
		for _, c := range lookupIn(t, a.Owner(), index.Query{}) {
			ours = append(ours, strings.Join(cdxj.FindStringSubmatch(c.CDXJ())[1:], " "))
			oursAsCDX = append(oursAsCDX, c.CDX())
		}
		for line := range strings.Lines(contentOf(t, testkit.Sample(t, "public/pywb/cdxj/"+name+".cdxj"))) {
			theirs = append(theirs, strings.Join(cdxj.FindStringSubmatch(line)[1:], " "))
		}
		expectList(t, slices.Sorted(slices.Values(ours)), slices.Sorted(slices.Values(theirs))...)

		lines := strings.Split(strings.TrimRight(contentOf(t, testkit.Sample(t, "public/pywb/cdx/"+name+".cdx")), "\n"), "\n")
		expectList(t, slices.Sorted(slices.Values(append(oursAsCDX, index.CDXHeader))), slices.Sorted(slices.Values(lines))...)
	}
}

// Adding the whole folder of samples is what a user does with a disk.
func TestEverySampleIsFoundAndReads(t *testing.T) {
	root, err := filepath.EvalSymlinks(testkit.Sample(t, ""))
	check(t, err)
	before := stampsUnder(t, root)
	a := newArchive(t)
	addCaptures(t, a, root)

	found := map[string]index.Source{}
	for _, source := range a.Owner().Sources() {
		found[filepath.ToSlash(strings.TrimPrefix(source.Path, root+string(filepath.Separator)))] = source
	}
	counts := regexp.MustCompile(`\[(\d+) response, \d+ resource, (\d+) revisit\]`)
	for line := range strings.Lines(contentOf(t, filepath.Join(root, "SOURCES.tsv"))) {
		name, _, _ := strings.Cut(line, "\t")
		match := counts.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		responses, _ := strconv.Atoi(match[1])
		if source, ok := found[name]; !ok || responses > 0 && source.Captures == 0 && source.Damage == 0 {
			t.Errorf("%s gave %+v", name, source)
		}
	}

	withoutOriginal := map[string]bool{}
	for _, c := range lookupIn(t, a.Owner(), index.Query{}) {
		if _, _, err := readPayload(t, a, c); err != nil && c.Revisit {
			withoutOriginal[c.Filename] = true
		} else if err != nil {
			t.Errorf("%s in %s: %v", c.URL, c.Source, err)
		}
	}
	if len(withoutOriginal) > 0 {
		t.Errorf("revisits do not resolve in %v", withoutOriginal)
	}
	expectList(t, stampsUnder(t, root), before...)
}

func stampsUnder(t *testing.T, root string) (stamps []string) {
	check(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := os.Lstat(path)
		if err == nil {
			stamps = append(stamps, path+" "+info.ModTime().String())
		}
		return err
	}))
	return stamps
}
