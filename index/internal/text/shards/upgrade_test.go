package shards

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"revenant/index/internal/text/engine"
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
	result, err := set.Search(t.Context(), asking(""))
	must(t, err)
	if len(result.Matches) == 0 || result.Matches[len(result.Matches)-1].Score == 0 {
		t.Error("there are no documents, or some have no prominence")
	}
	must(t, set.Apply(t.Context(), []engine.Change{change(0, "new", "", "kite")}))
	must(t, set.Close())
}
