package shards

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestUpgradeOfTheFrozenSample(t *testing.T) {
	forbidLogging(t)
	frozen, err := zip.OpenReader("../../../../testdata/formats/1.zip")
	must(t, err)
	defer frozen.Close()
	text, err := fs.Sub(frozen, "archive/text")
	must(t, err)
	dir := filepath.Join(t.TempDir(), "text")
	must(t, Upgrade(dir))
	must(t, os.CopyFS(dir, text))
	wantDamage(t, "before the upgrade", Inspect(t.Context(), dir, 1, 0))

	must(t, Upgrade(dir))
	once := readTree(t, dir)
	must(t, Upgrade(dir))
	if !readTree(t, dir).equals(once) {
		t.Error("a second upgrade changes the files")
	}
	must(t, Inspect(t.Context(), dir, 1, -1))
	set, err := Open(dir, Capacity, 1)
	must(t, err)
	found := 0
	_, err = set.Search(t.Context(), &Request{}, func(*Match) { found++ })
	must(t, err)
	if found == 0 {
		t.Error("there are no documents")
	}
	must(t, set.Apply([]Change{change(0, "new", "", "kite")}))
	must(t, set.Close())
}
