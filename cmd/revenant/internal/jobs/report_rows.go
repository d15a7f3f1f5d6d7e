package jobs

import (
	"strconv"
	"strings"

	"revenant/index"
	"revenant/internal/period"
)

// A reportRow is a finding as it is printed: its fields as JSON, or its cells as text.
type reportRow interface {
	cells() []string
}

type missingRow struct {
	URL        string   `json:"url"`
	Links      int      `json:"links"`
	From       []string `json:"from"`
	Embedded   bool     `json:"embedded"`
	Logged     bool     `json:"logged"`
	Suggestion string   `json:"suggestion,omitempty"`
	// FromCaptures has a wayback path for each page in From whose latest capture lacks the link.
	FromCaptures []string `json:"from_captures,omitempty"`
}

func newMissingRow(m index.MissingURL) reportRow {
	row := missingRow{URL: m.URL, Links: m.Links, From: []string{}, Embedded: m.Embedded, Logged: m.Logged, Suggestion: m.Suggestion}
	for _, page := range m.From {
		row.From = append(row.From, page.URL)
		if page.Outdated {
			row.FromCaptures = append(row.FromCaptures, "/web/"+page.Timestamp()+"/"+page.URL)
		}
	}
	return row
}

func (r missingRow) cells() []string {
	var kinds []string
	if r.Embedded {
		kinds = append(kinds, "embedded")
	} else if r.Links > 0 {
		kinds = append(kinds, "linked")
	}
	if r.Logged {
		kinds = append(kinds, "logged")
	}
	cells := []string{strconv.Itoa(r.Links), r.URL, strings.Join(kinds, ","), strings.Join(r.From, " ")}
	switch {
	case r.FromCaptures != nil:
		return append(cells, r.Suggestion, strings.Join(r.FromCaptures, " "))
	case r.Suggestion != "":
		return append(cells, r.Suggestion)
	}
	return cells
}

type redirectRow struct {
	Site      string `json:"site"`
	To        string `json:"to"`
	URL       string `json:"url"`
	Timestamp string `json:"timestamp"`
	How       string `json:"how"`
}

func newRedirectRow(m index.Move) reportRow {
	how := strconv.Itoa(m.Capture.Status)
	if m.Refresh {
		how = "refresh"
	}
	return redirectRow{Site: m.Site.URL, To: m.To, URL: m.Capture.URL, Timestamp: period.Timestamp(m.Capture.Time), How: how}
}

func (r redirectRow) cells() []string { return []string{r.Site, r.To, r.Timestamp, r.How} }

type hiddenRow struct {
	Site    string   `json:"site"`
	Pages   int64    `json:"pages"`
	Entries []string `json:"entries"`
}

func newHiddenRow(h index.HiddenSite) reportRow {
	row := hiddenRow{Site: h.URL, Pages: h.Pages, Entries: []string{}}
	for _, entry := range h.Entries {
		row.Entries = append(row.Entries, entry.URL)
	}
	return row
}

func (r hiddenRow) cells() []string {
	return []string{r.Site, strconv.FormatInt(r.Pages, 10), strings.Join(r.Entries, " ")}
}

type trapRow struct {
	Pattern  string `json:"pattern"`
	Reason   string `json:"reason"`
	Example  string `json:"example"`
	URLs     int    `json:"urls"`
	Captures int    `json:"captures"`
}

func newTrapRow(t index.Trap) reportRow {
	return trapRow{Pattern: t.Pattern, Reason: t.Reason, Example: t.Example, URLs: t.URLs, Captures: t.Captures}
}

func (r trapRow) cells() []string {
	return []string{strconv.Itoa(r.URLs), r.Pattern, r.Reason, r.Example}
}

type differenceRow struct {
	URL  string `json:"url"`
	Only string `json:"only"` // "here" or "there"
}

func newDifferenceRow(d index.Difference) reportRow {
	if d.Here {
		return differenceRow{URL: d.URL, Only: "here"}
	}
	return differenceRow{URL: d.URL, Only: "there"}
}

func (r differenceRow) cells() []string { return []string{"only " + r.Only, r.URL} }
