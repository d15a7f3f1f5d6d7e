package api

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"revenant/index"
	"revenant/internal/period"
	"revenant/replay/internal/address"
)

// Search serves /api/search.
func (a *API) Search(w http.ResponseWriter, r *http.Request) {
	parameters := parseParameters(r.URL.RawQuery)
	query := index.SearchQuery{
		Text: parameters.Get("q"), Collection: parameters.Get("collection"),
		Limit: parameters.count("limit"), Offset: parameters.count("offset"),
	}
	if parameters.err != nil {
		a.fail(w, r, parameters.err)
		return
	}
	results, err := a.Archive.Search(r.Context(), query)
	if err != nil {
		a.fail(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = WriteSearch(w, results) // This fails only when the client has gone.
}

type hit struct {
	URL       string `json:"url"`
	Timestamp string `json:"timestamp"`
	Title     string `json:"title"`
	Snippet   string `json:"snippet"`
	Href      string `json:"href"`
	Offline   bool   `json:"offline,omitempty"`

	GuessedDate   bool   `json:"guessed_date,omitempty"`
	DatePrecision string `json:"date_precision,omitempty"`
}

// precisionNames has no name for a date whose day is known.
var precisionNames = map[index.Precision]string{index.OnlyYear: "year", index.OnlyMonth: "month"}

// WriteSearch writes results as /api/search does.
func WriteSearch(w io.Writer, results index.SearchResults) error {
	hits := make([]hit, len(results.Hits))
	for i, found := range results.Hits {
		var snippet strings.Builder
		for _, fragment := range found.Snippet {
			snippet.WriteString(fragment.Text)
		}
		place := address.Wayback{Date: period.Timestamp(found.Capture.Time), URL: found.Capture.URL}
		hits[i] = hit{
			URL:       validUTF8(place.URL),
			Timestamp: place.Date,
			Title:     found.Title,
			Snippet:   snippet.String(),
			Href:      address.Escape(place.Path()),
			Offline:   found.Offline,

			GuessedDate:   found.Capture.GuessedTime,
			DatePrecision: precisionNames[found.Capture.Precision],
		}
		if id := found.Capture.Message; id != "" {
			hits[i].Href = address.Message(id).Reader()
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Total      int    `json:"total"`
		TotalExact bool   `json:"total_exact"`
		Hits       []hit  `json:"hits"`
		Hint       string `json:"hint,omitempty"`
	}{results.Total, results.TotalExact, hits, results.Hint})
}
