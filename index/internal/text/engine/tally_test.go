package engine

import (
	"fmt"
	"testing"
)

func TestATrapCountsAsOneURLAndLeavesTheSampleToOthers(t *testing.T) {
	tally := NewTally(&Request{Folds: func(string) bool { return true }}, 100)
	for n := range 5000 {
		tally.Add(&Match{Key: fmt.Sprint("calendar", n), Attributes: Attributes{Family: 1}})
	}
	for n := range 50 {
		tally.Add(&Match{Key: fmt.Sprint("page", n)})
	}
	if got := tally.Counts(); got.Total != 51 || !got.Exact || got.Families[1] != 5000 {
		t.Errorf("got %+v", got)
	}
}

func TestALoneURLIsNoFamilyInASample(t *testing.T) {
	tally := NewTally(&Request{Folds: func(string) bool { return true }}, 100)
	for n := range uint32(5000) {
		tally.Add(&Match{Key: fmt.Sprint("page", n), Attributes: Attributes{Family: 1 + n}})
	}
	if got := tally.Counts(); got.Exact || got.Total < 3000 || len(got.Families) > 0 {
		t.Errorf("got %+v", got)
	}
}
