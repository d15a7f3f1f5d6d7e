package ui

import "revenant/index"

// captureDay writes as much of a capture's day as is known, and says if it is a guess.
func captureDay(c index.Capture) string { return captureDate(&c, dayLayout) }

// captureMoment is like captureDay, with the time of day where that is known.
func captureMoment(c index.Capture) string { return captureDate(&c, momentLayout) }

func captureDate(c *index.Capture, layout string) string {
	date := knownDate(c, layout)
	if c.GuessedTime {
		return date + " (guessed)"
	}
	return date
}

// knownDate writes a capture's time in a layout, unless only its year or month is known.
func knownDate(c *index.Capture, layout string) string {
	switch c.Precision {
	case index.OnlyYear:
		layout = "2006"
	case index.OnlyMonth:
		layout = "Jan 2006"
	}
	return c.Time.UTC().Format(layout)
}

// hasDay reports whether more than the year or the month of a capture is known.
func hasDay(c index.Capture) bool { return c.Precision == index.ToTheDay }

// A dateRange is the first and the last of some captures.
type dateRange struct {
	Count       int
	first, last index.Capture
}

func (d *dateRange) add(c *index.Capture) {
	if d.Count == 0 || c.Time.Before(d.first.Time) {
		d.first = *c
	}
	if d.Count == 0 || c.Time.After(d.last.Time) {
		d.last = *c
	}
	d.Count++
}

func (d dateRange) String() string {
	first, last := knownDate(&d.first, dayLayout), knownDate(&d.last, dayLayout)
	if first == last {
		return first
	}
	return first + " to " + last
}

// A dateSummary sorts captures by how well their dates are known.
type dateSummary struct {
	Exact, Rough, Guessed dateRange // of a Rough one, only the year or the month is known
	Cut                   bool      // there are more captures than were read
}

func (d *dateSummary) add(c *index.Capture) {
	switch {
	case c.GuessedTime:
		d.Guessed.add(c)
	case hasDay(*c):
		d.Exact.add(c)
	default:
		d.Rough.add(c)
	}
}

// Count returns the number of captures.
func (d *dateSummary) Count() int { return d.Exact.Count + d.Rough.Count + d.Guessed.Count }

// doubt returns the words that follow the captures' years if any is a guess.
func (d *dateSummary) doubt() string {
	switch d.Guessed.Count {
	case 0:
		return ""
	case d.Count():
		return "guessed"
	default:
		return "partly guessed"
	}
}
