package folder

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"revenant/index/period"
	"revenant/internal/mediatype"
)

// firstYear is the earliest in which a page can have been captured.
const firstYear = 1990

// cells splits a row of a tab-separated log, which a spreadsheet may have saved with commas or
// semicolons, and returns it with the place of its first URL. That is -1 if it has none.
func cells(line string) ([]string, int) {
	for _, separator := range "\t;,|" {
		if !strings.ContainsRune(line, separator) {
			continue
		}
		row := strings.Split(line, string(separator))
		if strings.HasPrefix(line, `"`) || strings.Contains(line, string(separator)+`"`) {
			quoted := csv.NewReader(strings.NewReader(line))
			quoted.Comma, quoted.LazyQuotes = separator, true
			if unquoted, err := quoted.Read(); err == nil {
				row = unquoted
			}
		}
		for i := range row {
			row[i] = strings.TrimSpace(row[i])
		}
		if at := slices.IndexFunc(row, isURL); at >= 0 {
			return row, at
		}
	}
	return nil, -1
}

func cell(row []string, i int) string {
	if i < 0 || i >= len(row) {
		return ""
	}
	return row[i]
}

// mediaType returns a logged type without its parameters, or "" if the cell holds none.
func mediaType(logged string) string {
	mime := mediatype.Of(logged)
	if strings.Count(mime, "/") != 1 || strings.ContainsAny(mime, " \t:\\") {
		return ""
	}
	return mime
}

var (
	dayLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2006年1月2日", "2.1.2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "Monday, January 2, 2006",
	}
	clockAfterDay = regexp.MustCompile(`[ T]\d{1,2}:\d\d.*$`)
	eitherOrder   = regexp.MustCompile(`^(\d{1,2})[/-](\d{1,2})[/-](\d{4}|\d\d)$`)
)

// A dateColumn reads the dates of a log. Whether 03/04/2005 has its day or its month first
// is learnt from the other rows, so such dates are settled at the end.
type dateColumn struct {
	dayFirst, monthFirst bool
	pending              []pendingDate
	unread               tally
}

type pendingDate struct {
	into                *time.Time
	text                string
	first, second, year int
}

// read stores the date that a cell gives. It stores nothing for one that means "unknown".
func (c *dateColumn) read(text string, into *time.Time) {
	if text == "" {
		return
	}
	day := clockAfterDay.ReplaceAllString(text, "")
	if parts := eitherOrder.FindStringSubmatch(day); parts != nil {
		date := pendingDate{into: into, text: text}
		date.first, _ = strconv.Atoi(parts[1])
		date.second, _ = strconv.Atoi(parts[2])
		date.year, _ = strconv.Atoi(parts[3])
		c.dayFirst, c.monthFirst = c.dayFirst || date.first > 12, c.monthFirst || date.second > 12
		c.pending = append(c.pending, date)
		return
	}
	for _, layout := range dayLayouts {
		if date, err := time.Parse(layout, day); err == nil {
			if !strings.HasSuffix(day, "1-Jan-00") || date.Day() != 1 {
				store(date, into)
			}
			return
		}
	}
	if span, err := period.Parse(day); err == nil && len(day) >= len("20060102") {
		store(span.Start, into)
	} else if day != "19000101" {
		c.unread.add(text)
	}
}

func store(date time.Time, into *time.Time) {
	// 1900-01-01 is Warrick's "unknown", and with a short year it reads as 2000-01-01.
	if date.Year() >= firstYear {
		*into = date
	}
}

// settle stores the pending dates, and returns what is wrong with the others.
func (c *dateColumn) settle() []string {
	var unsure tally
	for _, date := range c.pending {
		month, day := date.first, date.second
		if c.dayFirst {
			month, day = day, month
		}
		layout, year := "1 2 2006", strconv.Itoa(date.year)
		if date.year < 100 {
			layout, year = "1 2 06", fmt.Sprintf("%02d", date.year)
		}
		parsed, err := time.Parse(layout, fmt.Sprintf("%d %d %s", month, day, year))
		switch {
		case date.year == 0 && month == 1 && day == 1:
		case c.dayFirst == c.monthFirst && month != day:
			unsure.add(date.text)
		case err != nil:
			c.unread.add(date.text)
		default:
			store(parsed, date.into)
		}
	}
	const cure = "; file times were used, so write them as YYYY-MM-DD and add the folder again"
	var faults []string
	if unsure.count > 0 {
		faults = append(faults, unsure.describe("date", "could have the day or the month first")+cure)
	}
	if c.unread.count > 0 {
		faults = append(faults, c.unread.describe("date", "could not be read")+cure)
	}
	return faults
}
