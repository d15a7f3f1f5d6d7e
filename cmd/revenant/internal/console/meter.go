package console

import (
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"

	"revenant/index"
	"revenant/internal/dedup"
	"revenant/internal/export"
)

const (
	barDelay     = 300 * time.Millisecond
	lineInterval = 2 * time.Second
)

// Recovering is the phase of fetching from web archives. It counts URLs.
const Recovering index.Phase = "recovering"

var phaseLabels = map[index.Phase]string{
	index.Surveying: "Looking", index.Reading: "Reading", index.Indexing: "Indexing text",
	index.Verifying: "Verifying", index.Removing: "Removing", export.Exporting: "Exporting", Recovering: "Recovering",
	dedup.Registering: "Registering", dedup.Resolving: "Resolving", dedup.Releasing: "Releasing",
	index.Compacting: "Compacting the index",
}

// A meter follows one phase of work.
type meter struct {
	started     time.Time
	doneAtStart int64
	shown       time.Time // when the last line was printed
	last        index.Progress
	bar         *progressbar.ProgressBar // nil unless it is on the screen
}

// line describes the progress in words.
func (m *meter) line(now time.Time) string {
	p := m.last
	if p.Phase == index.Compacting {
		return phaseLabels[p.Phase] + ": " + Duration(now.Sub(m.started)) + " so far"
	}
	if p.Total == 0 {
		return fmt.Sprintf("%s: %s so far", phaseLabels[p.Phase], m.amount(p.Done))
	}
	return fmt.Sprintf("%s: %d%% of %s, %s", phaseLabels[p.Phase], 100*p.Done/p.Total, m.amount(p.Total), m.pace(now))
}

// pace gives the rate and the time left.
func (m *meter) pace(now time.Time) string {
	rate := float64(m.last.Done-m.doneAtStart) / now.Sub(m.started).Seconds()
	if rate <= 0 || math.IsNaN(rate) {
		return "starting"
	}
	left := time.Duration(float64(m.last.Total-m.last.Done) / rate * float64(time.Second))
	return fmt.Sprintf("%s/s, %s left", m.amount(int64(rate)), Duration(left))
}

func (m *meter) amount(n int64) string {
	switch m.last.Phase {
	case index.Reading, dedup.Releasing:
		return humanize.Bytes(uint64(n))
	case index.Surveying:
		return Count(n, "file")
	case Recovering:
		return Count(n, "URL")
	default:
		return Count(n, "capture")
	}
}

func (m *meter) draw(w io.Writer, now time.Time) {
	total := m.last.Total
	description := fmt.Sprintf("%s, %s", phaseLabels[m.last.Phase], m.pace(now))
	if total == 0 {
		total = -1 // The bar becomes a spinner.
		description = m.line(now)
	}
	if m.bar == nil {
		m.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(w), progressbar.OptionSetWidth(20),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionShowDescriptionAtLineEnd())
	} else if total > 0 && total != m.bar.GetMax64() {
		m.bar.ChangeMax64(total)
	}
	m.bar.Describe(description)
	_ = m.bar.Set64(m.last.Done) // A bar that cannot be drawn does not stop the work.
}

func (m *meter) erase() {
	if m != nil && m.bar != nil {
		_ = m.bar.Clear()
		m.bar = nil
	}
}

// Count writes a number with its noun, in the plural unless it is one.
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// Duration writes a rough length of time.
func Duration(d time.Duration) string {
	if d < 2*time.Minute {
		return max(d.Round(time.Second), time.Second).String()
	}
	return strings.TrimSuffix(d.Round(time.Minute).String(), "0s")
}
