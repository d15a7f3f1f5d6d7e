package main

import (
	"strconv"

	"github.com/dustin/go-humanize"
)

// A unit formats a figure for printing.
type unit func(float64) string

func inBytes(n float64) string   { return humanize.SIWithDigits(round(n), 2, "B") }
func perSecond(n float64) string { return asNumber(n) + "/s" }
func asNumber(n float64) string  { return humanize.Commaf(round(n)) }

func inSeconds(n float64) string {
	if n < 1e-3 {
		return asNumber(n*1e6) + " µs"
	}
	if n < 1 {
		return asNumber(n*1000) + " ms"
	}
	return asNumber(n) + " s"
}

// round keeps three significant digits.
func round(n float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'g', 3, 64), 64)
	return rounded
}
