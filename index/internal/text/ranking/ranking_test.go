package ranking

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"revenant/index/internal/text/doctable"
	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/shards"
	"revenant/index/urlkey"
)

// collected holds pages /0 to /999, of which the higher score better and the odd are of 2001.
func collected(capacity int) *Collector {
	c := &Collector{Capacity: capacity, Allows: func(string) bool { return true }}
	for i := range 1000 {
		n := i * 7 % 1000
		url := fmt.Sprint("http://example.org/", n)
		var dates doctable.Dates
		dates.Add(time.Date(2000+n%2, 6, 1, 0, 0, 0, 0, time.UTC))
		key := urlkey.Key(url)
		c.Add(&shards.Match{ID: []byte(doctable.PageOf(key, "").ID()), Attributes: EncodeAttributes(url, key, extract.HTML, &dates), Score: float32(n)})
	}
	return c
}

func TestTooManyMatchesKeepTheBestAndEstimate(t *testing.T) {
	var best []string
	listing := collected(100).List(func(left []*Candidate, position int) Verdict {
		if position < 2 {
			best = append(best, left[0].Key)
		}
		return Confirmed
	}, nil)
	if !slices.Equal(best, []string{"org,example)/999", "org,example)/998"}) || listing.Exact || listing.Total != 1000 ||
		!slices.Equal(listing.Facets.Years, []Facet{{"2000", 500}, {"2001", 500}}) {
		t.Errorf("got %v, %+v", best, listing)
	}
}

func TestUncheckedCandidatesCountAtTheRateOfTheChecked(t *testing.T) {
	listing := collected(MaxCandidates).List(func(candidates []*Candidate, _ int) Verdict {
		switch left := len(candidates) - 1; {
		case left < 800:
			return Unchecked
		case left%4 == 0:
			return Confirmed
		}
		return Rejected
	}, nil)
	if listing.Exact || listing.Total < 240 || listing.Total > 260 || listing.Facets.Kinds[0].Count != listing.Total {
		t.Errorf("got %+v", listing)
	}
}

func TestFamilySite(t *testing.T) {
	for url, want := range map[string]string{
		"http://www.example.org/Taro/i-calendar.cgi?200105": "example.org/Taro/i-calendar.cgi",
		"http://example.org/calendar/2031/05/":              "example.org/calendar",
	} {
		if got := FamilySite(url, urlkey.Key(url)); got != want {
			t.Errorf("%s: got %s", url, got)
		}
	}
}
