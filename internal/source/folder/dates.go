package folder

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"revenant/internal/period"
)

var (
	dayLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2006年1月2日", "2.1.2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "Monday, January 2, 2006",
	}
	clockAfterDay = regexp.MustCompile(`[ T]\d{1,2}:\d\d.*$`)
	eitherOrder   = regexp.MustCompile(`^(\d{1,2})[/-](\d{1,2})[/-](\d{4}|\d\d)$`)
)

// A dateColumn reads the dates of a log. Whether 03/04/2005 has its day or its month first
// is learnt from the other rows, so such dates are resolved at the end.
type dateColumn struct {
	dayFirst, monthFirst bool
	pending              []pendingDate
	unread               nameList
}

// A pendingDate is a date such as 03/04/2005, which waits until the order of day and month is known.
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
		c.dayFirst = c.dayFirst || date.first > 12
		c.monthFirst = c.monthFirst || date.second > 12
		c.pending = append(c.pending, date)
		return
	}
	for _, layout := range dayLayouts {
		if date, err := time.Parse(layout, day); err == nil {
			// 1900-01-01 is Warrick's "unknown", and with a short year it reads as 2000-01-01.
			meansUnknown := strings.HasSuffix(day, "1-Jan-00") && date.Day() == 1
			if !meansUnknown {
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

// store keeps a date unless it is too early to be real, as Warrick's 1900-01-01 for "unknown" is.
func store(date time.Time, into *time.Time) {
	if date.Year() >= firstYear {
		*into = date
	}
}

// resolve stores the pending dates, and returns a message for each sort of date that could not be read.
func (c *dateColumn) resolve() []string {
	var unsure nameList
	for _, date := range c.pending {
		month, day := date.first, date.second
		if c.dayFirst {
			month, day = day, month
		}
		layout := "1 2 2006"
		year := strconv.Itoa(date.year)
		if date.year < 100 {
			layout = "1 2 06"
			year = fmt.Sprintf("%02d", date.year)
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
	const advice = "; file times were used, so write them as YYYY-MM-DD and add the folder again"
	var problems []string
	if unsure.count > 0 {
		problems = append(problems, unsure.describe("date", "could have the day or the month first")+advice)
	}
	if c.unread.count > 0 {
		problems = append(problems, c.unread.describe("date", "could not be read")+advice)
	}
	return problems
}

// firstYear is the earliest in which a page can have been captured.
const firstYear = 1990
