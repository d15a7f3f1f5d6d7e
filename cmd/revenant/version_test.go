package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyUnnamedBuildsAreToldByTheirFiles(t *testing.T) {
	program := func(content string) string {
		path := filepath.Join(t.TempDir(), "revenant")
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		return path
	}
	first, copied, second := program("one"), program("one"), program("two")
	for name, differ := range map[string]bool{
		"v1.2.0": false, "e00d2b7": false,
		"": true, "(devel)": true, "unreleased": true, "v1.2.0-dirty": true, "v0.0.0-20260101000000-e00d2b700000+dirty": true,
	} {
		if buildName(name, first) != buildName(name, copied) {
			t.Errorf("%q: a copy of a program counts as another build", name)
		}
		if got := buildName(name, first) != buildName(name, second); got != differ {
			t.Errorf("%q: two builds differ: %v, want %v", name, got, differ)
		}
	}
}
