package index_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/google/go-cmp/cmp"

	"revenant/index"
	"revenant/internal/testkit"
)

// failEachWrite runs work on a disk whose first write fails, then on one whose second does, and so
// on until the work needs no more. It does that both for a single failure, and for a disk that
// takes nothing from then on, which leaves the files as a kill would.
func failEachWrite(t *testing.T, work func(t *testing.T, disk vfs.FS)) {
	for name, lasting := range map[string]bool{"once": false, "from then on": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for failing := int64(1); !t.Failed(); failing++ {
				var writes atomic.Int64
				work(t, errorfs.Wrap(vfs.Default, errorfs.InjectorFunc(func(op errorfs.Op) error {
					if op.Kind.ReadOrWrite() != errorfs.OpIsWrite || op.Kind == errorfs.OpFileClose {
						return nil
					}
					if n := writes.Add(1); n == failing || lasting && n > failing {
						return errorfs.ErrInjected
					}
					return nil
				})))
				if t.Failed() {
					t.Logf("that was with write %d failing", failing)
				}
				if writes.Load() < failing {
					if failing < 20 {
						t.Errorf("the work made only %d writes", writes.Load())
					}
					return
				}
			}
		})
	}
}

// use runs work on an archive if that could be opened, and closes it.
func use(a *index.Archive, err error) func(work func(*index.Archive) error) error {
	return func(work func(*index.Archive) error) error {
		if err != nil {
			return err
		}
		return errors.Join(work(a), a.Close())
	}
}

func TestAddSurvivesEachFailedWrite(t *testing.T) {
	disk := writeFiles(t, tempDir(t), "example.net/index.html", "<p>kite", "example.net/config.php", "<?php // kite")
	testkit.WriteWARC(t, filepath.Join(disk, "a.warc"), pageAt("/a", "kite"))
	add := func(a *index.Archive) error {
		_, err := a.Add(context.Background(), []string{disk}, index.AddOptions{})
		return err
	}
	undisturbed := newArchive(t)
	check(t, add(undisturbed))
	want := stateOf(t, undisturbed)

	failEachWrite(t, func(t *testing.T, failing vfs.FS) {
		dir := filepath.Join(t.TempDir(), "archive")
		failure := use(index.CreateOn(failing, dir))(add)
		check(t, use(index.Create(dir))(func(a *index.Archive) error {
			if failure != nil {
				check(t, add(a))
			}
			if got := stateOf(t, a); got != want {
				t.Errorf("after %v:\n%s", failure, cmp.Diff(want, got))
			}
			return nil
		}))
	})
}

func TestBlockSurvivesEachFailedWrite(t *testing.T) {
	sample := newSampleArchive(t)
	failEachWrite(t, func(t *testing.T, failing vfs.FS) {
		dir := copyOf(t, sample.dir)
		acknowledged := false
		_ = use(index.OpenOn(failing, dir))(func(a *index.Archive) error {
			_, err := a.Block(t.Context(), index.Block{URL: example + "/a"})
			acknowledged = err == nil
			return err
		})
		check(t, use(index.Open(dir))(func(a *index.Archive) error {
			if !a.Owner().Blocked(example+"/taro/") || acknowledged && !a.Owner().Blocked(example+"/a") {
				t.Errorf("the blocks are %v", a.Blocks())
			}
			if slices.Contains(a.Blocks(), index.Block{URL: example + "/a"}) {
				check(t, a.Unblock(t.Context(), example+"/a"))
			}
			if got := stateOf(t, a); got != sample.state {
				t.Errorf("the archive differs:\n%s", cmp.Diff(sample.state, got))
			}
			return nil
		}))
	})
}

func TestUpgradeSurvivesEachFailedWrite(t *testing.T) {
	frozen := tempDir(t)
	testkit.UnpackFrozen(t, "1-private", frozen)
	finish := func(t *testing.T, dir string) (state string) {
		check(t, use(index.Open(dir))(func(a *index.Archive) error {
			expectNothingHushed(t, a)
			relocateFrozen(t, a, frozen)
			check(t, a.IndexText(t.Context(), nil))
			state = stateOf(t, a)
			return nil
		}))
		return state
	}
	want := finish(t, copyOf(t, filepath.Join(frozen, "archive")))

	failEachWrite(t, func(t *testing.T, failing vfs.FS) {
		dir := copyOf(t, filepath.Join(frozen, "archive"))
		_ = use(index.OpenOn(failing, dir))(func(a *index.Archive) error {
			expectNothingHushed(t, a)
			return nil
		})
		if got := finish(t, dir); got != want {
			t.Errorf("the archive differs:\n%s", cmp.Diff(want, got))
		}
	})
}
