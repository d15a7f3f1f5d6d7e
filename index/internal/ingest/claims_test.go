package ingest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"revenant/index/internal/captures"
	"revenant/index/internal/payload"
	"revenant/index/internal/progress"
	"revenant/index/internal/rules"
	"revenant/index/internal/sources"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOnlyAnUrgentClaimInterruptsAReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c claims
		reading, release, err := c.takeForReading(t.Context(), "/a", func() {})
		check(t, err)

		patience, giveUp := context.WithTimeout(t.Context(), time.Hour)
		defer giveUp()
		if _, err := c.takeAll(patience, "/a", "/"); !errors.Is(err, context.DeadlineExceeded) || reading.Err() != nil {
			t.Errorf("waiting gave %v, and the reader has %v", err, reading.Err())
		}

		context.AfterFunc(reading, release)
		releaseUrgent, err := c.takeUrgently(t.Context(), "/a")
		check(t, err)
		releaseUrgent()
		if cause := context.Cause(reading); !errors.Is(cause, errWithdrawn) || len(c.held) > 0 {
			t.Errorf("the reader ended with %v, and %v are still held", cause, c.held)
		}
	})
}

func TestAnOuterSiteRetiresAnInnerOneOnlyWithItsClaim(t *testing.T) {
	outer := filepath.Join(sources.Canonical(t.TempDir()), "example.org")
	inner := filepath.Join(outer, "kim")
	check(t, os.MkdirAll(inner, 0o755))
	for _, dir := range []string{outer, inner} {
		check(t, os.WriteFile(filepath.Join(dir, "index.html"), []byte("<p>home"), 0o644))
	}
	store, err := captures.Open(t.TempDir(), captures.Options{IsNew: true})
	check(t, err)
	defer store.Close()
	ig := New(Config{
		Rules: RuleBook{Current: func() rules.Rules { return rules.Rules{} }},
		Store: store, Files: payload.NewFiles(store, t.TempDir()), Space: &progress.Space{Dir: outer, Usage: vfs.Default.GetDiskUsage},
		IsArchive: func(string) bool { return false }, Checkpoint: store.Sync,
	})
	add := func(ctx context.Context, path string) error {
		plan, err := ig.Plan(t.Context(), []string{path}, AddOptions{}, progress.Unlisted())
		check(t, err)
		_, err = ig.Read(ctx, plan, progress.Unlisted())
		return err
	}
	check(t, add(t.Context(), inner))

	release, err := ig.claims.takeAll(t.Context(), inner)
	check(t, err)
	patience, giveUp := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer giveUp()
	if err := add(patience, outer); !errors.Is(err, context.DeadlineExceeded) || len(store.SourcesAt(inner)) != 1 {
		t.Errorf("adding gave %v, and left %v", err, store.SourcesAt(inner))
	}

	release()
	check(t, add(t.Context(), outer))
	if totals := store.Totals(); totals.Sources != 1 || totals.Captures != 2 {
		t.Errorf("the totals are %+v", totals)
	}
}
