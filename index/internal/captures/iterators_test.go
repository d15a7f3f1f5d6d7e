package captures

import (
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestNoWalkMissesWhatAnEarlierReadSaw(t *testing.T) {
	s, err := Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	const commits = 2000
	var workers errgroup.Group
	workers.Go(func() (err error) {
		for i := 0; i < commits && err == nil; i++ {
			batch := s.NewBatch()
			batch.Set(Settings, fmt.Sprintf("%04d", i), nil)
			err = batch.Commit()
		}
		return err
	})
	for range 3 {
		workers.Go(func() error {
			for next := 0; next < commits; {
				key := fmt.Sprintf("%04d", next)
				_, stored, err := s.Get(Settings, key)
				if err != nil {
					return err
				}
				walked := false
				for entry, err := range s.Entries(Settings, key) {
					if walked = true; err != nil || string(entry.Key) != key {
						return fmt.Errorf("a walk to %s gave %s: %w", key, entry.Key, err)
					}
				}
				if stored && !walked {
					return fmt.Errorf("a walk missed %s", key)
				} else if stored {
					next++
				}
			}
			return nil
		})
	}
	if err := workers.Wait(); err != nil {
		t.Error(err)
	}
	if err := s.Close(); err != nil { // Pebble names any iterator that is left open.
		t.Error(err)
	}
}
