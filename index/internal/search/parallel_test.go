package search

import (
	"strings"
	"testing"
	"time"

	"revenant/index/internal/text/doctable"
	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/ranking"
	"revenant/index/internal/text/shards"
	"revenant/index/urlkey"
)

func TestAPanicInACheckFailsOnlyItsSearch(t *testing.T) {
	const url = "http://example.org/"
	key := urlkey.Key(url)
	var dates doctable.Dates
	dates.Add(time.Date(2001, 6, 1, 0, 0, 0, 0, time.UTC))
	collector := &ranking.Collector{Capacity: 10, Allows: func(string) bool { return true }}
	collector.Add(&shards.Match{ID: []byte(doctable.PageOf(key, "").ID()), Attributes: ranking.EncodeAttributes(url, key, extract.HTML, &dates), Score: 1})

	s := &search{ctx: t.Context(), asked: Query{Limit: 10}} // With no Searcher, every check panics.
	collector.List(s.judge, nil)
	if s.err == nil || !strings.Contains(s.err.Error(), "internal error") {
		t.Errorf("got %v", s.err)
	}
}
