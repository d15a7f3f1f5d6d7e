// Package testkit holds what the tests of several packages share.
package testkit

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"testing"
)

// Skip ends a test that needs a program which is not installed. The advice says what to install.
// Under CI=true the test fails instead, so that CI never passes by running fewer tests.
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

// Sample returns the path of a real file or folder under ../shared/samples. The name has slashes.
//
// The samples are not in the repository and cannot be installed, so a clone with no ../shared beside
// it skips the test, even under CI=true. Where that folder exists, a missing sample fails the test.
func Sample(tb testing.TB, name string) string {
	tb.Helper()
	shared := filepath.Join(filepath.Dir(Root(tb)), "shared")
	if _, err := os.Lstat(shared); errors.Is(err, fs.ErrNotExist) {
		tb.Skipf("skipped: %s needs %s, and there is no ../shared beside the repository",
			tb.Name(), path.Join("../shared/samples", name))
	}
	sample := filepath.Join(shared, "samples", filepath.FromSlash(name))
	if _, err := os.Stat(sample); err != nil {
		tb.Fatalf("the samples are required where ../shared exists: %v", err)
	}
	return sample
}

// Program returns the path of the first of the named programs that is on PATH.
func Program(tb testing.TB, names ...string) string {
	tb.Helper()
	for _, name := range names {
		if program, err := exec.LookPath(name); err == nil {
			return program
		}
	}
	Skip(tb, "install "+names[0]+" and put it on PATH")
	return ""
}
