// Package period reads dates as people and wayback URLs write them. A date names a span of
// time: 2009 is the whole year, and 14 digits are one second.
package period

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

const timestampLayout = "20060102150405"

// A Period is a span of time in UTC. The zero Period is all time.
type Period struct {
	Start time.Time // the first instant inside; zero leaves the span open
	End   time.Time // the first instant after it; zero leaves the span open
}

// separatedForm has the year first, so the order of the month and the day is never in doubt.
var separatedForm = regexp.MustCompile(`^(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?$`)

func isDigitsForm(text string) bool {
	return len(text) >= 4 && len(text) <= 14 && strings.Trim(text, "0123456789") == ""
}

// Parse reads 2009, 2009-10, 2009-10-27, the same with slashes or dots, RFC 3339, or 4 to 14 digits.
// An odd number of digits covers every date that starts with them: 20091 is October to December.
func Parse(date string) (Period, error) {
	text := strings.TrimSpace(date)
	if strings.ContainsAny(text, "-/.") {
		if parts := separatedForm.FindStringSubmatch(text); parts != nil {
			text = parts[1] + twoDigits(parts[2]) + twoDigits(parts[3])
		}
	}
	if isDigitsForm(text) {
		if p, ok := fromDigits(text); ok {
			return p, nil
		}
	} else if t, err := time.Parse(time.RFC3339, strings.ToUpper(text)); err == nil {
		return At(t), nil
	}
	const examples = "2009, 2009-10, 2009-10-27, 2009-10-27T15:04:05Z or 20091027150405"
	return Period{}, fmt.Errorf("%q is not a possible date: write it like %s", date, examples)
}

// At returns the second that holds t.
func At(t time.Time) Period {
	start := t.UTC().Truncate(time.Second)
	return Period{Start: start, End: start.Add(time.Second)}
}

// Timestamp writes t as the 14 digits that wayback URLs and CDX lines use.
func Timestamp(t time.Time) string {
	return t.UTC().Format(timestampLayout)
}

// IsZero reports whether p is all time.
func (p Period) IsZero() bool {
	return p.Start.IsZero() && p.End.IsZero()
}

// IsInstant reports whether p is a single second.
func (p Period) IsInstant() bool {
	return p.End.Sub(p.Start) == time.Second
}

// Contains reports whether t lies inside p.
func (p Period) Contains(t time.Time) bool {
	hasStarted := p.Start.IsZero() || !t.Before(p.Start)
	hasEnded := !p.End.IsZero() && !t.Before(p.End)
	return hasStarted && !hasEnded
}

// Digits returns the digits that Parse reads as p. They are empty for all time, and for a span
// that no single date names.
func (p Period) Digits() string {
	stamp := Timestamp(p.Start)
	for _, length := range []int{4, 6, 8, 10, 12, 14, 5, 7, 9, 11, 13} {
		if q, ok := fromDigits(stamp[:length]); ok && q.Start.Equal(p.Start) && q.End.Equal(p.End) {
			return stamp[:length]
		}
	}
	return ""
}

func twoDigits(number string) string {
	if len(number) == 1 {
		return "0" + number
	}
	return number
}

func fromDigits(digits string) (Period, bool) {
	if len(digits)%2 == 1 {
		return fromOddDigits(digits)
	}
	start, err := time.Parse(timestampLayout[:len(digits)], digits)
	if err != nil || start.Year() < 1000 {
		return Period{}, false
	}
	var end time.Time
	switch len(digits) {
	case 4:
		end = start.AddDate(1, 0, 0)
	case 6:
		end = start.AddDate(0, 1, 0)
	case 8:
		end = start.AddDate(0, 0, 1)
	case 10:
		end = start.Add(time.Hour)
	case 12:
		end = start.Add(time.Minute)
	default:
		end = start.Add(time.Second)
	}
	return Period{Start: start, End: end}, true
}

// fromOddDigits returns the span of all the dates that have one more digit.
func fromOddDigits(digits string) (whole Period, found bool) {
	for _, last := range "0123456789" {
		part, ok := fromDigits(digits + string(last))
		if !ok {
			continue
		}
		if !found {
			whole.Start = part.Start
			found = true
		}
		whole.End = part.End
	}
	return whole, found
}
