package ranking

import (
	"fmt"
	"testing"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/extract"
	"revenant/index/urlkey"
)

func TestUncheckedCandidatesCountAtTheRateOfTheChecked(t *testing.T) {
	for _, more := range []bool{false, true} {
		result := &engine.Result{More: more}
		result.Counts = engine.Counts{Total: 1000, Exact: true, Facets: engine.Facets{Kinds: []engine.Facet{{Value: "html", Count: 1000}}}}
		for i := range 1000 {
			result.Matches = append(result.Matches, &engine.Match{Key: fmt.Sprint(i), Attributes: engine.Attributes{Kind: extract.HTML}})
		}
		listing := List(&engine.Request{Facets: true}, result, func(candidates []*engine.Match, _ int) Verdict {
			switch left := len(candidates) - 1; {
			case left < 800:
				return Unchecked
			case left%4 == 0:
				return Confirmed
			}
			return Rejected
		}, true)
		if listing.Exact || listing.Total < 240 || listing.Total > 260 || listing.Facets.Kinds[0].Count != listing.Total {
			t.Errorf("got %+v", listing)
		}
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
