package api

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"revenant/index"
	"revenant/internal/period"
	"revenant/replay/internal/address"
	"revenant/replay/internal/incoming"
)

// Search serves /api/search.
func (a *API) Search(w http.ResponseWriter, r *http.Request) {
	parameters := parseParameters(r.URL.RawQuery)
	query := index.SearchQuery{
		Text: parameters.text("q"), Collection: parameters.text("collection"),
		Limit: parameters.count("limit"), Offset: parameters.count("offset"), Facets: parameters.flag("facets"),
	}
	if err := parameters.check(); err != nil {
		a.fail(w, r, err)
		return
	}
	results, err := a.Archive.Search(r.Context(), query)
	if err != nil {
		a.fail(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = WriteSearch(w, results, a.Archive.Unsearched(), incoming.BasePath(r)) // This fails only when the client has gone.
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

func newHit(found *index.Hit, basePath string) hit {
	var snippet strings.Builder
	for _, fragment := range found.Snippet {
		snippet.WriteString(fragment.Text)
	}
	c := &found.Capture
	place := address.Wayback{Date: period.Timestamp(c.Time), URL: c.URL}
	h := hit{
		URL: validUTF8(c.URL), Timestamp: place.Date, Title: found.Title, Snippet: snippet.String(), Href: basePath + address.Escape(place.Path()),
		Offline: found.Offline, GuessedDate: c.GuessedTime, DatePrecision: precisionNames[c.Precision],
	}
	if c.Message != "" {
		h.Href = basePath + address.Message(c.Message).Reader()
	}
	return h
}

type facets struct {
	Sites []facet `json:"sites"`
	Years []facet `json:"years"`
	Types []facet `json:"types"`
}

type facet struct {
	Value  string `json:"value"`
	Count  int    `json:"count"`
	Filter string `json:"filter"`
}

func facetList(all []index.Facet) []facet {
	list := make([]facet, len(all))
	for i, f := range all {
		list[i] = facet{Value: f.Value, Count: f.Count, Filter: f.Filter}
	}
	return list
}

// WriteSearch writes results as /api/search does, with their facets if those were asked for. Each
// href starts with basePath.
func WriteSearch(w io.Writer, results index.SearchResults, left index.Unsearched, basePath string) error {
	reply := struct {
		Total      int     `json:"total"`
		TotalExact bool    `json:"total_exact"`
		Hits       []hit   `json:"hits"`
		Facets     *facets `json:"facets,omitempty"`
		Hint       string  `json:"hint,omitempty"`
		Pending    int64   `json:"text_pending,omitempty"`
		Listed     int     `json:"sources_without_text,omitempty"`
	}{
		Total: results.Total, TotalExact: results.TotalExact, Hits: make([]hit, len(results.Hits)), Hint: results.Hint,
		Pending: left.Captures, Listed: left.Sources,
	}
	for i := range results.Hits {
		reply.Hits[i] = newHit(&results.Hits[i], basePath)
	}
	if results.HasFacets {
		found := results.Facets
		reply.Facets = &facets{Sites: facetList(found.Sites), Years: facetList(found.Years), Types: facetList(found.Types)}
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(reply)
}
