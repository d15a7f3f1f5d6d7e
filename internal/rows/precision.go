package rows

import "time"

// Precision says how much of a date was given. Its values are stored.
type Precision uint8

// The precisions. A date that is only a month or a year is kept as the start of that.
const (
	ToTheDay Precision = iota // or more exactly
	OnlyMonth
	OnlyYear
)

// PrecisionOf returns the precision of a date that stands for a span of time.
func PrecisionOf(span time.Duration) Precision {
	const day = 24 * time.Hour
	switch {
	case span > 31*day:
		return OnlyYear
	case span > day:
		return OnlyMonth
	default:
		return ToTheDay
	}
}

// Flag returns the flag that a row of this precision has, if any.
func (p Precision) Flag() Flags {
	switch p {
	case OnlyYear:
		return YearOnly
	case OnlyMonth:
		return MonthOnly
	default:
		return 0
	}
}

// Precision returns how much of a row's time is known.
func (f Flags) Precision() Precision {
	switch {
	case f.Has(YearOnly):
		return OnlyYear
	case f.Has(MonthOnly):
		return OnlyMonth
	default:
		return ToTheDay
	}
}

// Format writes as much of a date as is known: 1999, 1999-05 or 1999-05-17.
func (p Precision) Format(date time.Time) string {
	switch p {
	case OnlyYear:
		return date.Format("2006")
	case OnlyMonth:
		return date.Format("2006-01")
	default:
		return date.Format(time.DateOnly)
	}
}
