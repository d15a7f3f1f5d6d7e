package ui

import (
	"math"

	"revenant/index"
)

// A bar is one year of a chart. One without captures has no address.
type bar struct {
	Year     int
	Captures int64
	Height   int // out of 100
	Href     string
	Current  bool
}

// maxEmptyYears is the longest gap that a chart draws; a wrong date can lie centuries away.
const maxEmptyYears = 12

// yearBars charts counts that are in order of year. Heights follow the square root, so that a
// thin year still shows beside a crawl.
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
