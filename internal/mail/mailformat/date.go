package mailformat

import (
	"cmp"
	"fmt"
	"net/mail"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// zones gives the offset in hours for the zone names that mail programs write. The time package
// would read them as UTC, or as the local zone.
var zones = map[string]int{
	"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "HST": -10,
	"EASTERN": -5, "CENTRAL": -6, "MOUNTAIN": -7, "PACIFIC": -8,
	"BST": 1, "WEST": 1, "CET": 1, "MET": 1, "MEZ": 1, "CEST": 2, "MEST": 2, "MESZ": 2, "EET": 2, "EEST": 3,
	"HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}

var (
	weekday   = regexp.MustCompile(`(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b,?`)
	comment   = regexp.MustCompile(`\(.*`)
	offset    = regexp.MustCompile(`^(?:GMT|UTC)?([-+])(\d\d?)(?::?(\d\d))?$`)
	zoneName  = regexp.MustCompile(`^[A-Z]+$`)
	shortYear = regexp.MustCompile(`^[01]\d\d$`)
)

// A date that does not follow RFC 5322 is tried with each pair of these layouts.
var (
	looseDays = []string{
		"2 Jan 2006", "2 January 2006", "2 Jan 06", "2-Jan-2006", "2-Jan-06",
		"Jan 2 2006", "January 2 2006", "2006-01-02", "2006/01/02",
	}
	looseTimes = []string{" 15:04:05", " 15:04", " 3:04:05 PM", " 3:04 PM", ""}
)

// ParseDate reads a Date field. A date without a known zone is in UTC, as RFC 5322 says. A date
// such as 03/04/1999 is refused, because its day and month could be either way round.
func ParseDate(value string) (time.Time, bool) {
	value = strings.TrimSpace(value)
	if strings.Contains(value, " +") || strings.Contains(value, " -") {
		if t, err := mail.ParseDate(value); err == nil {
			return plausible(t)
		}
	}
	if t, err := time.Parse(time.RFC3339, value); err == nil {
		return plausible(t)
	}
	value = tidyDate(value)
	for _, day := range looseDays {
		for _, clock := range looseTimes {
			if t, err := time.Parse(day+clock+" -0700", value); err == nil {
				return plausible(t)
			}
		}
	}
	t, _ := time.Parse("Jan 2 15:04:05 2006 -0700", value) // A failure gives the zero time, which is not plausible.
	return plausible(t)
}

// tidyDate reduces a date to its day and time, followed by its zone as a numeric offset.
func tidyDate(value string) string {
	var kept []string
	var zone string // from a numeric offset, which wins over a name
	var hours int   // from the name of a zone
	pastClock := false
	value = weekday.ReplaceAllString(value, "")
	value = comment.ReplaceAllString(value, "")
	for word := range strings.FieldsSeq(strings.ReplaceAll(value, ",", " ")) {
		word = strings.ToUpper(word)
		named, isNamed := zones[word]
		switch m := offset.FindStringSubmatch(word); {
		case m != nil:
			zone = fmt.Sprintf("%s%02s%02s", m[1], m[2], m[3])
		case isNamed:
			hours = named
		case (word == "DST" || word == "DAYLIGHT") && hours != 0:
			hours++
		case word == "GMT" || word == "UTC":
		case pastClock && word != "AM" && word != "PM" && zoneName.MatchString(word): // An unknown zone is ignored.
		case shortYear.MatchString(word): // Programs with a year 2000 bug count from 1900.
			year, _ := strconv.Atoi(word) // It is all digits.
			kept = append(kept, strconv.Itoa(1900+year))
		default:
			kept = append(kept, word)
			pastClock = pastClock || strings.Contains(word, ":")
		}
	}
	return strings.Join(append(kept, cmp.Or(zone, fmt.Sprintf("%+03d00", hours))), " ")
}

// plausible returns a time in UTC and in whole seconds, or false if no mail can have that date.
func plausible(t time.Time) (time.Time, bool) {
	t = t.UTC().Truncate(time.Second)
	if t.Year() < 1960 || t.Year() > 9999 {
		return time.Time{}, false
	}
	return t, true
}

// Received returns the date of the first Received field, which the last server to handle the message wrote.
func (h Header) Received() (time.Time, bool) {
	trace := h.Get("Received")
	return ParseDate(trace[strings.LastIndexByte(trace, ';')+1:])
}
