package recovery

import (
	"context"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

func TestReplayAndSearchFollowTheLatestRecoveryWithDates(t *testing.T) {
	t.Parallel()
	const sold = "http://foo.edu/~joe/"
	for name, captures := range map[string][]capture{
		"one URL":      {{date: "2001", body: "early"}, {date: "2003", body: "mine"}, {date: "2011", body: "for sale"}},
		"without www":  {{date: "2001", body: "early"}, {date: "2003", body: "mine"}, {url: sold, date: "2011", body: "for sale"}},
		"its own name": {{url: "index.html", date: "2001", body: "early"}, {url: "index.html", date: "2003", body: "mine"}, {date: "2011", body: "for sale"}},
	} {
		t.Run(name, func(t *testing.T) {
			archive := served.Archive(t)
			visitor := served.Start(t, archive, replay.Options{}).Proxied
			tr := newTrial(t, newStandIn(t, captures...).URL)
			tr.NoClobber = true
			tr.Add = func(_ context.Context, paths []string) error {
				served.Add(t, archive, index.AddOptions{NoText: true}, paths...)
				return archive.IndexText(t.Context(), nil)
			}
			shows := func(want string) {
				t.Helper()
				for _, url := range []string{site, sold} {
					if got := visitor.Get(url).Body; got != want {
						t.Errorf("after the dates %v, %s is %q, want %q", tr.Dates, url, got, want)
					}
				}
			}
			// The total must be the same on a later page of results.
			finds := func(query string, want int) {
				t.Helper()
				for _, offset := range []int{0, 1} {
					found, err := archive.Public().Search(t.Context(), index.SearchQuery{Text: query, Offset: offset})
					check(t, err)
					if found.Total != want || len(found.Hits) != max(0, want-offset) {
						t.Errorf("after the dates %v, %q has %d hits of %d, want %d", tr.Dates, query, len(found.Hits), found.Total, want)
					}
				}
			}
			recoverFrom := func(dates, want string) {
				t.Helper()
				tr.Dates, _ = ParseDates(dates)
				_, err := tr.try(t.Context())
				check(t, err)
				shows(want)
			}
			recoverFrom("", "for sale")
			finds("sale", 1)
			recoverFrom(":2005", "mine")
			finds("sale", 0)
			finds("mine", 1)
			finds("sale from:2011", 1)
			recoverFrom("2001", "early")
			finds("mine", 0)
			recoverFrom("2003", "mine")
			finds("mine", 1)
			finds("early", 0)
			if n := archive.Status().Captures; n != 4 {
				t.Errorf("the archive has %d captures, want one from each run", n)
			}
			served.AddRecords(t, archive, "", testkit.Record{URL: site, Date: "2020", Body: "rebuilt"}, testkit.Record{URL: sold, Date: "2020", Body: "rebuilt"})
			shows("rebuilt")
		})
	}
}
