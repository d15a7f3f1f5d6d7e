package search

import (
	"strings"
	"testing"

	"revenant/index/internal/text/engine"
)

func TestAPanicInACheckFailsOnlyItsSearch(t *testing.T) {
	// With no Searcher, every check panics.
	s := &search{ctx: t.Context(), asked: Query{Limit: 10}, request: &engine.Request{}, rejectedIDs: map[string]bool{}}
	s.judge([]*engine.Match{{Key: "org,example)/"}}, 0)
	if s.err == nil || !strings.Contains(s.err.Error(), "internal error") {
		t.Errorf("got %v", s.err)
	}
}
