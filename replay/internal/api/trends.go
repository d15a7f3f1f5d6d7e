package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"revenant/index"
)

type trendYear struct {
	Year  int `json:"year"`
	Hits  int `json:"hits"`
	Pages int `json:"pages"`
}

type trend struct {
	Years          []trendYear `json:"years"`
	EstimatedYears []int       `json:"estimated_years,omitempty"`
	Hint           string      `json:"hint,omitempty"`
	// Others has the trends of the second and later queries.
	Others []trend `json:"others,omitempty"`
}

// Trends serves /api/trends.
func (a *API) Trends(w http.ResponseWriter, r *http.Request) {
	parameters := parseParameters(r.URL.RawQuery)
	queries := parameters.all("q")
	if len(queries) == 0 {
		queries = []string{""}
	}
	collection := parameters.text("collection")
	if err := parameters.check(); err != nil {
		a.fail(w, r, err)
		return
	}
	trends, err := a.trends.Get(r.Context(), a.Archive, fmt.Sprintf("%q %q", collection, queries),
		func(ctx context.Context) ([]index.Trend, error) { return a.Archive.Trends(ctx, queries, collection) })
	if errors.Is(err, index.ErrTooManyTrends) {
		err = usageError{err}
	}
	if err != nil {
		a.fail(w, r, err)
		return
	}
	first := newTrend(trends[0])
	for _, other := range trends[1:] {
		first.Others = append(first.Others, newTrend(other))
	}
	writeJSON(w, http.StatusOK, first)
}

func newTrend(counted index.Trend) trend {
	t := trend{Years: []trendYear{}, Hint: counted.Hint}
	for _, year := range counted.Years {
		t.Years = append(t.Years, trendYear{Year: year.Year, Hits: year.Hits.N, Pages: year.Pages.N})
		if year.IsEstimate() {
			t.EstimatedYears = append(t.EstimatedYears, year.Year)
		}
	}
	return t
}
