package testkit

import (
	"archive/zip"
	"os"
	"path/filepath"
	"testing"
)

// FrozenSources is the path that the frozen archives record for their source files. A frozen archive
// is one that was written in an earlier format, and is kept in testdata/formats to test upgrades.
const FrozenSources = "/tmp/revenant-sample/sources"

// UnpackFrozen unpacks a frozen archive into dir, as the two folders "archive" and "sources".
func UnpackFrozen(tb testing.TB, name, dir string) {
	tb.Helper()
	sample, err := zip.OpenReader(filepath.Join(Root(tb), "testdata", "formats", name+".zip"))
	if err != nil {
		tb.Fatal(err)
	}
	defer sample.Close()
	if err := os.CopyFS(dir, sample); err != nil {
		tb.Fatal(err)
	}
}
