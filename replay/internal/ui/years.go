package ui

import (
	"math"

	"revenant/index"
)

// A bar is one year of a chart. A year without captures has no Href.
type bar struct {
	Year     int
	Captures int64
	Height   int // out of 100
	Href     string
	Current  bool
}

// maxEmptyYears is the longest gap that a chart draws; a wrong date can lie centuries away.
const maxEmptyYears = 12

// yearBars makes a chart from counts that are sorted by year. Heights follow the square root of the
// count, so that a year with few captures still shows beside one with a large crawl.
func yearBars(years []index.YearCount, current int, href func(year int) string) []bar {
	var most int64 = 1
	for _, y := range years {
		most = max(most, y.Captures)
	}
	var bars []bar
	for i, y := range years {
		if i > 0 && y.Year-years[i-1].Year <= maxEmptyYears+1 {
			for empty := years[i-1].Year + 1; empty < y.Year; empty++ {
				bars = append(bars, bar{Year: empty})
			}
		}
		height := max(4, int(100*math.Sqrt(float64(y.Captures)/float64(most))))
		bars = append(bars, bar{Year: y.Year, Captures: y.Captures, Height: height, Href: href(y.Year), Current: y.Year == current})
	}
	return bars
}

// Top is where the bar starts, from the top of its chart.
func (b bar) Top() int { return 100 - b.Height }
