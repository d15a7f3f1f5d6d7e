package shards

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"

	"revenant/index/internal/text/engine"
)

func TestScrubLeavesNoTraceWhileSearchesGoOn(t *testing.T) {
	forbidLogging(t)
	dir := t.TempDir()
	set := open(t, dir)
	must(t, set.Apply(t.Context(), []engine.Change{change(2, "untouched", "", "kite")}))
	const count = 20
	var deletions []engine.Change
	for i := range count {
		secret := change(i%2, fmt.Sprint("zzsecret", i), "zzsecret", "kite zzsecret")
		must(t, set.Apply(t.Context(), []engine.Change{secret, change(i%2, fmt.Sprint(i), "", "kite")}))
		deletions = append(deletions, engine.Change{Shard: secret.Shard, ID: secret.ID})
	}
	must(t, set.Apply(t.Context(), deletions))
	tree{"old.zap": []byte("zzsecret")}.write(t, filepath.Join(dir, "2"+partialSuffix))
	before, err := os.Stat(rootPath(set.dir.path(2)))
	must(t, err)

	done := make(chan struct{})
	var readers errgroup.Group
	readers.Go(func() error { return searchUntil(t, set, done, count+1) })
	err = set.Scrub(t.Context())
	close(done)
	must(t, readers.Wait())
	must(t, err)

	for name, data := range readTree(t, dir) {
		if bytes.Contains(data, []byte("secret")) {
			t.Errorf("%s holds a deleted document", name)
		}
	}
	after, err := os.Stat(rootPath(set.dir.path(2)))
	must(t, err)
	if !os.SameFile(before, after) {
		t.Error("a shard without deletions is rewritten")
	}
	must(t, set.Apply(t.Context(), []engine.Change{change(0, "new", "", "kite"), {Shard: 1, ID: "1"}}))
	must(t, set.Close())
	if len(kites(t, dir)) != count+1 {
		t.Error("the documents differ after reopening")
	}
}

// searchUntil searches and inspects a set until done is closed.
func searchUntil(t *testing.T, set *Set, done <-chan struct{}, want int) error {
	for {
		result, err := set.Search(t.Context(), asking("kite"))
		if err == nil {
			err = set.Inspect(t.Context(), -1)
		}
		if err != nil {
			return err
		}
		if found := len(result.Matches); want >= 0 && found != want {
			return fmt.Errorf("a search finds %d of %d", found, want)
		}
		select {
		case <-done:
			return nil
		default:
		}
	}
}

func TestWritesAndMergesAreNotTakenForDamage(t *testing.T) {
	forbidLogging(t)
	dir := t.TempDir()
	set := open(t, dir)
	done := make(chan struct{})
	var readers errgroup.Group
	readers.Go(func() error { return searchUntil(t, set, done, -1) })
	var err error
	for i := 0; i < 200 && err == nil; i++ {
		err = set.Apply(t.Context(), []engine.Change{change(0, fmt.Sprint(i%70), "", "kite")})
	}
	close(done)
	must(t, readers.Wait())
	must(t, err)
	must(t, set.Close())
	must(t, Inspect(t.Context(), dir, 1, -1))
}
