package export

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"revenant/index"
	"revenant/index/urlkey"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
)

func memberOf(t *testing.T, wacz, name string) string {
	t.Helper()
	z := check(zip.OpenReader(wacz))(t)
	defer z.Close()
	return string(check(fs.ReadFile(z, name))(t))
}

// The Internet Archive's indexes list the answer to a POST like that to a GET.
func TestPOSTsThatAnIndexDoesNotMarkAreExportedAsPOSTs(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	crawl := testkit.WriteWARC(t, filepath.Join(dir, "crawl.warc.gz"), slices.Concat(
		fetched(kim, "", browsing),
		posting(kim+"vote", formType, "for=owls", "counted"),
		posting(kim+"vote", formType, "for=bats", "counted"),
		posting(kim+"login", formType, "user=kim&password=hush", "welcome"))...)
	scanned := added(t, crawl)
	var lines strings.Builder
	for c, err := range scanned.Owner().Lookup(t.Context(), index.Query{}) {
		c.Key = urlkey.Key(check(c, err)(t).URL)
		lines.WriteString(c.CDXJ() + "\n")
	}
	unmarked := filepath.Join(dir, "crawl.cdxj")
	check(0, os.WriteFile(unmarked, []byte(lines.String()), 0o600))(t)
	listed := served.Archive(t)
	served.Add(t, listed, index.AddOptions{Index: unmarked}, crawl)

	keysFrom := func(a *index.Archive) (keys []string) {
		for line := range strings.Lines(memberOf(t, exported(t, a, Options{URL: kim, Format: WACZ}), waczIndex)) {
			keys = append(keys, strings.Fields(line)[0])
		}
		return keys
	}
	want := keysFrom(scanned)
	if diff := cmp.Diff(want, keysFrom(listed)); diff != "" || len(want) != 3 {
		t.Errorf("the keys should be %q: %s", want, diff)
	}
	for _, format := range []Format{Site, Files} {
		for name, content := range filesIn(t, exported(t, listed, Options{URL: kim, Format: format, Out: filepath.Join(t.TempDir(), "out")})) {
			if content == "counted" || content == "welcome" {
				t.Errorf("%s: %s is the answer to a form", format, name)
			}
		}
	}
}
