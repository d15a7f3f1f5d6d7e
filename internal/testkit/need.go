// Package testkit holds what the tests of several packages share.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Skip ends a test that lacks something outside the repository. The advice says what to
// install. Under CI=true the test fails instead, so that CI never passes by doing less.
func Skip(tb testing.TB, advice string) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatalf("cannot be skipped under CI=true: %s", advice)
	}
	tb.Skipf("skipped: %s", advice)
}

// Root returns the top folder of the repository.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			tb.Fatal("no go.mod above the working folder")
		}
		dir = parent
	}
}

// Sample returns the path of a real file under ../shared/samples, given with slashes.
func Sample(tb testing.TB, name string) string {
	tb.Helper()
	samples := filepath.Join(filepath.Dir(Root(tb)), "shared", "samples")
	if _, err := os.Stat(samples); err != nil {
		Skip(tb, "put the sample files in ../shared/samples, beside the repository")
	}
	return filepath.Join(samples, filepath.FromSlash(name))
}

// Program returns the path of the first of the named programs that is on PATH.
func Program(tb testing.TB, names ...string) string {
	tb.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Skip(tb, "install "+names[0]+" and put it on PATH")
	return ""
}
