package letter

import (
	"net/mail"
	"regexp"
	"strings"
	"time"
)

// zones has the names that mail programs write in place of an offset. The time package would
// read them as UTC, or as the zone of this machine.
var zones = map[string]string{
	"UT": "+0000", "UTC": "+0000", "GMT": "+0000", "Z": "+0000", "WET": "+0000", "BST": "+0100",
	"EST": "-0500", "EDT": "-0400", "CST": "-0600", "CDT": "-0500", "MST": "-0700", "MDT": "-0600", "PST": "-0800", "PDT": "-0700",
	"CET": "+0100", "MET": "+0100", "CEST": "+0200", "MEST": "+0200", "EET": "+0200", "EEST": "+0300", "JST": "+0900", "KST": "+0900",
}

var (
	weekday    = regexp.MustCompile(`(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b,?`)
	comment    = regexp.MustCompile(`\(.*`)
	offset     = regexp.MustCompile(`^(?:GMT|UTC)?([-+]\d\d):?(\d\d)$`)
	looseDays  = []string{"2 Jan 2006", "2 January 2006", "2 Jan 06", "2-Jan-2006", "2-Jan-06", "Jan 2 2006", "January 2 2006", "2006-01-02", "2006/01/02"}
	looseTimes = []string{" 15:04:05", " 15:04", " 3:04:05 PM", " 3:04 PM", ""}
)

// ParseDate reads a Date field. A date without a zone is in UTC. One whose day and month could
// be swapped is not read.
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
	zone, rest := "+0000", []string(nil)
	for word := range strings.FieldsSeq(strings.ReplaceAll(comment.ReplaceAllString(weekday.ReplaceAllString(value, ""), ""), ",", " ")) {
		if m := offset.FindStringSubmatch(word); m != nil {
			zone = m[1] + m[2]
		} else if named := zones[strings.ToUpper(word)]; named == "" {
			rest = append(rest, word)
		} else if zone == "+0000" {
			zone = named
		}
	}
	value = strings.Join(append(rest, zone), " ")
	for _, day := range looseDays {
		for _, clock := range looseTimes {
			if t, err := time.Parse(day+clock+" -0700", value); err == nil {
				return plausible(t)
			}
		}
	}
	t, _ := time.Parse("Jan 2 15:04:05 2006 -0700", value) // a failure is not plausible
	return plausible(t)
}

func plausible(t time.Time) (time.Time, bool) {
	if t = t.UTC().Truncate(time.Second); t.Year() < 1960 || t.Year() > 9999 {
		return time.Time{}, false
	}
	return t, true
}

// Received returns when the last server on a message's way took it.
func (h Header) Received() (time.Time, bool) {
	trace := h.Get("Received")
	return ParseDate(trace[strings.LastIndexByte(trace, ';')+1:])
}
