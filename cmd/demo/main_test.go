package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"revenant/internal/testkit"
)

func TestCommittedDemoIsCurrent(t *testing.T) {
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	demo := os.DirFS(filepath.Join(testkit.Root(t), "testdata", "demo"))
	for name, content := range want {
		committed, err := fs.ReadFile(demo, name)
		if err != nil || !bytes.Equal(plain(t, name, committed), plain(t, name, content)) {
			t.Errorf("%s is out of date (%v): run go run ./cmd/demo", name, err)
		}
	}
	for _, folder := range []string{"crawls", "recovered", "mail"} {
		err := fs.WalkDir(demo, folder, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && want[name] == nil {
				t.Errorf("%s is not the generator's: remove it", name)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// plain inflates a WARC, whose compressed bytes may change with the compressor's version.
func plain(t *testing.T, name string, content []byte) []byte {
	t.Helper()
	if !strings.HasSuffix(name, ".gz") {
		return content
	}
	r, err := gzip.NewReader(bytes.NewReader(content))
	if err == nil {
		content, err = io.ReadAll(r)
	}
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return content
}
