package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"revenant/cmd/bench/internal/process"
)

// A report prints figures, and counts the targets that were met and missed.
type report struct {
	out    io.Writer
	scale  float64
	met    int
	missed []string
}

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

// show prints a figure that has no target.
func (r *report) show(label, text string) { fmt.Fprintf(r.out, "  %-52s %s\n", label, text) }

func (r *report) atMost(label string, value, target float64, u unit) {
	r.judge(label, u(value), "at most "+u(target), value <= target)
}

func (r *report) atLeast(label string, value, target float64, u unit) {
	r.judge(label, u(value), "at least "+u(target), value >= target)
}

// judge prints a figure beside its target, and counts the target as met or missed.
func (r *report) judge(label, value, target string, met bool) {
	verdict := "met"
	switch {
	case r.scale != 1:
		verdict = "not judged at this scale"
	case met:
		r.met++
	default:
		verdict = "MISSED"
		r.missed = append(r.missed, fmt.Sprintf("%s: %s, for %s", label, value, target))
	}
	r.show(label, fmt.Sprintf("%-12s %-20s %s", value, target, verdict))
}

// cost prints what a program used.
func (r *report) cost(label string, u process.Usage) {
	text := inSeconds(u.Wall.Seconds()) + ", " + inSeconds(u.CPU.Seconds()) + " of CPU"
	if u.Peak > 0 {
		text += ", " + inBytes(float64(u.Peak)) + " resident"
	}
	if u.PeakOwn > 0 && u.Peak-u.PeakOwn > 100e6 {
		text += " (" + inBytes(float64(u.PeakOwn)) + " without mapped files)"
	}
	r.show(label, text)
}

// memory prints what a program used, and judges its peak of resident memory.
func (r *report) memory(label string, u process.Usage, target float64) {
	r.cost(label, u)
	if u.Peak == 0 {
		r.show(label+", peak memory", "not measured on this system")
		return
	}
	r.atMost(label+", peak memory", float64(u.Peak), target, inBytes)
}

func (r *report) summarize() {
	fmt.Fprintf(r.out, "\nTargets: %d met, %d missed\n", r.met, len(r.missed))
	for _, line := range r.missed {
		fmt.Fprintln(r.out, "  MISSED", line)
	}
}

// percentile returns, in seconds, the shortest time that the given share of the times, from 0 to 1, do
// not exceed.
func percentile(times []time.Duration, share float64) float64 {
	sorted := slices.Sorted(slices.Values(times))
	rank := int(math.Ceil(share * float64(len(times))))
	return sorted[max(0, rank-1)].Seconds()
}

// medianOfThree runs something three times, and returns the result whose key is in the middle.
func medianOfThree[T any, K cmp.Ordered](run func() (T, error), key func(T) K) (median T, err error) {
	results := make([]T, 3)
	for i := range results {
		if results[i], err = run(); err != nil {
			return median, err
		}
	}
	slices.SortFunc(results, func(a, b T) int { return cmp.Compare(key(a), key(b)) })
	return results[1], nil
}

// medianTime is the median of three timings of something, in seconds.
func medianTime(run func() error) (float64, error) {
	return medianOfThree(func() (float64, error) {
		started := time.Now()
		err := run()
		return time.Since(started).Seconds(), err
	}, func(seconds float64) float64 { return seconds })
}
