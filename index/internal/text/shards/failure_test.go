package shards

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	index "github.com/blevesearch/bleve_index_api"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/segments"
)

func overwrite(t *testing.T, path string, data []byte) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	_, err = file.Write(data)
	must(t, err)
	must(t, file.Close())
}

func needsUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be cut or removed")
	}
}

// wantOneAttempt lets bleve's goroutines run, and counts the errors that have returned to them.
func wantOneAttempt(t *testing.T, s *shard) {
	t.Helper()
	for range 200 {
		runtime.Gosched()
		retries := s.index.StatsMap()["TotOnErrors"].(uint64)
		if retries > 0 {
			t.Fatalf("bleve has tried again %d times", retries)
		}
	}
}

func TestAFailedMergeIsReportedAndNotRetried(t *testing.T) {
	forbidLogging(t)
	dir := t.TempDir()
	set := open(t, dir)
	// The first block holds only words, so that looking up an id does not meet the damage.
	var words string
	for i := range 5000 {
		words += fmt.Sprint(" a", i)
	}
	must(t, set.Apply(t.Context(), []engine.Change{change(0, "ann", "", words+" kite")}))
	files := readTree(t, dir)
	name := files.segmentOf("ann")
	overwrite(t, filepath.Join(dir, name), flipped(files[name], 0))

	for i := 0; i < 30 && set.Failure() == nil; i++ {
		_ = set.Apply(t.Context(), []engine.Change{change(0, fmt.Sprint(i), "", "kite")}) // It may return the failure.
	}
	<-set.failure.Done()
	wantDamage(t, "Failure", set.Failure())
	wantOneAttempt(t, set.shards[0])
	wantDamage(t, "Apply", set.Apply(t.Context(), []engine.Change{change(0, "bob", "", "kite")}))
	if scores(t, set, "kite")["ann"] == 0 {
		t.Error("what is sound cannot be searched")
	}
	wantDamage(t, "Close", set.Close())
}

func TestAFailedFlushIsReportedAndNotRetried(t *testing.T) {
	needsUnix(t)
	dir, _ := sample(t)
	set := open(t, dir)
	// A link to itself cannot be created as a file, and is neither missing nor a folder.
	var links []string
	for number := 3; number < 10; number++ {
		links = append(links, filepath.Join(dir, "1", fmt.Sprintf("%012x.zap", number)))
	}
	set.shards[1].waitUntilIdle()
	for _, link := range links {
		must(t, os.Symlink(link, link))
	}
	err := set.Apply(t.Context(), []engine.Change{change(1, "eve", "", "kite")})
	if err == nil || segments.IsDamage(err) || set.Failure() == nil {
		t.Fatalf("got %v, and the failure %v", err, set.Failure())
	}
	wantOneAttempt(t, set.shards[1])
	if set.Close() == nil {
		t.Error("Close does not return the failure")
	}
	wantKites(t, dir, sampleIDs...)
}

// waitUntilIdle returns once bleve has cleared away old files, as it does after opening.
func (s *shard) waitUntilIdle() {
	for s.index.StatsMap()["TotPersistLoopWait"].(uint64) < 2 {
		runtime.Gosched()
	}
}

func TestDamageUnderAnOpenSetIsSeenAndMended(t *testing.T) {
	needsUnix(t)
	dir, files := sample(t)
	cut := func(path string) error { return os.Truncate(path, 0) }
	for _, name := range []string{files.segmentOf("cyd"), "1/root.bolt"} {
		for _, harm := range []func(string) error{os.Remove, cut} {
			files.write(t, dir)
			set := open(t, dir)
			must(t, set.Inspect(t.Context(), -1))
			set.shards[1].waitUntilIdle()
			must(t, harm(filepath.Join(dir, name)))
			wantDamage(t, "Inspect", set.Inspect(t.Context(), 0))
			wantDamage(t, "Close", set.Close())
			must(t, Repair(t.Context(), dir, 2, keepLive))
			kites(t, dir)
		}
	}
}

func TestARootFileThatIsCutUnderAWrite(t *testing.T) {
	needsUnix(t)
	dir, _ := sample(t)
	set := open(t, dir)
	for _, s := range set.shards {
		s.waitUntilIdle()
		must(t, os.Truncate(rootPath(s.path), 0))
	}
	wantDamage(t, "Apply", set.Apply(t.Context(), []engine.Change{change(0, "eve", "", "kite")}))

	// This write goes past the check, as one would that is already under way.
	batch := index.NewBatch()
	batch.Delete("cyd")
	must(t, set.shards[1].index.Batch(batch))
	<-set.shards[1].crash.Done()
	wantDamage(t, "Close", set.Close())
}

func TestAPanicOrAMemoryFaultCostsOneSearch(t *testing.T) {
	needsUnix(t)
	dir, files := sample(t)
	set := open(t, dir)
	request := asking("kite")
	request.Review = engine.Review{All: true, Admits: func(*engine.Match) bool { panic("a bug") }}
	_, err := set.Search(t.Context(), request)
	if err == nil || segments.IsDamage(err) || set.Failure() != nil {
		t.Errorf("got %v, and the failure %v", err, set.Failure())
	}
	request.Review.Admits = func(m *engine.Match) bool {
		if m.ID == "cyd" {
			must(t, os.Truncate(filepath.Join(dir, files.segmentOf("cyd")), 0))
		}
		return true
	}
	_, err = set.Search(t.Context(), request)
	wantDamage(t, "Search", err)
	wantDamage(t, "Close", set.Close())
}
