package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"revenant/cmd/bench/internal/process"
)

// A report gathers the figures from the runs of a measurement, and prints each as its median and range.
// It counts the targets that the medians met and missed.
type report struct {
	out    io.Writer
	scale  float64
	rows   []*row
	met    int
	missed []string
}

// A row is one line of the report. It has either a text, or a value from each run.
type row struct {
	label  string
	text   string
	values []float64
	unit   unit
	target *target
	filled bool // The current run has given this row its text or value.
}

// A target is a bound for a figure.
type target struct {
	bound   float64
	isFloor bool
}

// startRun begins another run of the measurement.
func (r *report) startRun() {
	for _, row := range r.rows {
		row.filled = false
	}
}

// nextRow returns the first row of a label that the current run has not filled, and adds one if there is none.
func (r *report) nextRow(label string) *row {
	i := slices.IndexFunc(r.rows, func(row *row) bool { return row.label == label && !row.filled })
	if i < 0 {
		i = len(r.rows)
		r.rows = append(r.rows, &row{label: label})
	}
	r.rows[i].filled = true
	return r.rows[i]
}

// show records a remark. That of the last run is printed.
func (r *report) show(label, text string) { r.nextRow(label).text = text }

// figure records a value that has no target.
func (r *report) figure(label string, value float64, u unit) { r.record(label, value, u, nil) }

func (r *report) atMost(label string, value, bound float64, u unit) {
	r.record(label, value, u, &target{bound: bound})
}

func (r *report) atLeast(label string, value, bound float64, u unit) {
	r.record(label, value, u, &target{bound: bound, isFloor: true})
}

func (r *report) record(label string, value float64, u unit, t *target) {
	row := r.nextRow(label)
	row.values = append(row.values, value)
	row.unit = u
	row.target = t
}

// cost records what a program used.
func (r *report) cost(label string, u process.Usage) { r.usage(label, u, nil) }

// memory is cost, with a target for the peak of resident memory.
func (r *report) memory(label string, u process.Usage, bound float64) {
	r.usage(label, u, &target{bound: bound})
}

func (r *report) usage(label string, u process.Usage, memory *target) {
	r.figure(label+", time", u.Wall.Seconds(), inSeconds)
	r.figure(label+", CPU time", u.CPU.Seconds(), inSeconds)
	if u.Peak == 0 {
		r.show(label+", peak memory", "not measured on this system")
		return
	}
	r.record(label+", peak memory", float64(u.Peak), inBytes, memory)
	if u.PeakOwn > 0 {
		r.figure("  the same without mapped files", float64(u.PeakOwn), inBytes)
	}
}

// print prints the rows of a measurement, judges its targets, and makes room for the next.
func (r *report) print() {
	for _, row := range r.rows {
		text := row.text
		if len(row.values) > 0 {
			text = r.describe(row)
		}
		fmt.Fprintf(r.out, "  %-60s %s\n", row.label, text)
	}
	r.rows = nil
}

// describe gives a row's median, range and verdict, and counts its target as met or missed.
func (r *report) describe(row *row) string {
	values := slices.Sorted(slices.Values(row.values))
	last := len(values) - 1
	median := (values[last/2] + values[len(values)/2]) / 2
	text := row.unit(median)
	if last > 0 {
		text += " (" + row.unit(values[0]) + " to " + row.unit(values[last]) + ")"
	}
	if row.target == nil {
		return text
	}
	wanted := "at most " + row.unit(row.target.bound)
	isMet := median <= row.target.bound
	if row.target.isFloor {
		wanted = "at least " + row.unit(row.target.bound)
		isMet = median >= row.target.bound
	}
	verdict := "met"
	switch {
	case r.scale != 1:
		verdict = "not judged at this scale"
	case isMet:
		r.met++
	default:
		verdict = "MISSED"
		r.missed = append(r.missed, fmt.Sprintf("%s: %s, for %s", row.label, row.unit(median), wanted))
	}
	return fmt.Sprintf("%-36s %-20s %s", text, wanted, verdict)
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
