package captures

import (
	"fmt"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

func TestFinishWritingLeavesFewFilesToSearch(t *testing.T) {
	s, err := Open(t.TempDir(), Options{IsNew: true})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for round := range 12 { // Each leaves a file that overlaps all the others.
		batch := s.NewBatch()
		batch.Set(Work, fmt.Sprint("a", round), nil)
		batch.Set(Work, fmt.Sprint("z", round), nil)
		if err := batch.Commit(); err != nil {
			t.Fatal(err)
		}
		if err := s.db.Flush(); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.FinishWriting(t.Context(), time.Hour, func() {}); err != nil {
		t.Fatal(err)
	}
	if files := s.db.Metrics().ReadAmp(); files > 2 {
		t.Errorf("a lookup searches %d files", files)
	}
}

func TestNobodyWaitsForACompactionThatNeverComes(t *testing.T) {
	for level, want := range map[int]int{0: 10, 5: 10, 6: 0} {
		var metrics pebble.Metrics
		metrics.Levels[level].Score = 1
		waits := 0
		for left := new(backlog); waits < 1000 && left.remains(&metrics); {
			waits++
		}
		if waits != want {
			t.Errorf("level %d is full: waited %d times, want %d", level, waits, want)
		}
	}
}

func TestCompactionsWaitOutTheStartUnlessHurried(t *testing.T) {
	p := &compactionScheduler{cores: 4}
	granted := func() (n int) {
		for p.reserve() {
			n++
		}
		p.running.Store(0)
		return n
	}
	quiet, done := granted(), p.hurry()
	hurried := granted()
	done()
	p.awake.Store(true)
	if usual := granted(); quiet != 0 || hurried != 4 || usual != 2 {
		t.Errorf("%d at the start, %d when hurried and %d later", quiet, hurried, usual)
	}
}
