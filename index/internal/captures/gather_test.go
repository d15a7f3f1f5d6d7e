package captures

import (
	"errors"
	"testing"
	"time"
)

func TestGatheredCompactionsHoldNoWriterUp(t *testing.T) {
	s, err := Open(t.TempDir(), Options{IsNew: true})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	const layers = 40 // Writers usually wait at fewer.
	done := s.GatherCompactions()
	for range layers {
		batch := s.NewBatch()
		batch.Set(Work, "name", nil)
		if err := errors.Join(batch.Commit(), s.db.Flush()); err != nil {
			t.Fatal(err)
		}
	}
	if got := s.db.Metrics().Levels[0].Sublevels; got != layers {
		t.Errorf("there are %d sublevels, want %d", got, layers)
	}
	done()
	if err := s.FinishWriting(t.Context(), time.Minute, func() {}); err != nil {
		t.Fatal(err)
	}
	if got := s.db.Metrics().Levels[0].Sublevels; got > fewSublevels {
		t.Errorf("%d sublevels are left", got)
	}
}
