package rows

import (
	"strings"
	"time"

	"revenant/internal/period"
)

// The fields by which a WARC record says that a recovery fetched it from a web archive.
const (
	RepositoryField = "Revenant-Repository"
	FetchedField    = "WARC-Creation-Date"
	// DatesField holds the dates to which the user limited the recovery, as FormatDates writes them.
	DatesField = "Revenant-Dates"
)

// A Recovery says when a capture was fetched from a web archive, and which dates were wanted.
type Recovery struct {
	Fetched time.Time
	Dates   period.Period // zero if any date would do
}

// FormatDates writes the first and the last second of a period, with a colon between them. An open
// end is left out.
func FormatDates(p period.Period) string {
	var first, last string
	if !p.Start.IsZero() {
		first = period.Timestamp(p.Start)
	}
	if !p.End.IsZero() {
		last = period.Timestamp(p.End.Add(-time.Second))
	}
	return first + ":" + last
}

// ParseRecovery reads the values of FetchedField and DatesField. It returns nil if the first is not a time.
func ParseRecovery(fetched, dates string) *Recovery {
	at, err := time.Parse(time.RFC3339, fetched)
	if err != nil {
		return nil
	}
	first, last, _ := strings.Cut(dates, ":")
	// An end that cannot be read is an open one.
	from, _ := period.Parse(first)
	to, _ := period.Parse(last)
	return &Recovery{Fetched: at.UTC(), Dates: period.Period{Start: from.Start, End: to.End}}
}

// HasDates reports whether the recovery was limited to some dates. It is false for nil.
func (r *Recovery) HasDates() bool { return r != nil && !r.Dates.IsZero() }

// Overrules reports whether this recovery came after the one that fetched a row, and left the row's
// date out. That is how a user says that the row is not the site, but a squatter's page for example.
func (r *Recovery) Overrules(row *Row) bool {
	return row.Recovery != nil && row.Recovery.Fetched.Before(r.Fetched) && !r.Dates.Contains(row.Time)
}
