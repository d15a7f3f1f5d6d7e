package ui

import (
	"net/http"
	"slices"

	"revenant/index"
	"revenant/internal/period"
)

const capturesPerPage = 100

// A version is a capture, and whether it differs from the one before it.
type version struct {
	index.Capture
	Changed  bool
	Previous *index.Capture // nil for the first of its kind
}

// A day is the captures of one date.
type day struct {
	Count   int
	Changed bool
	Known   bool // the date of some capture is not a guess
	Latest  index.Capture
}

// A history summarises the captures of one URL for its calendar. It is given them one at a time,
// newest first, and uses bounded memory.
type history struct {
	within period.Period
	skip   int // captures that belong to earlier pages of the list

	Total, Changes int  // of the captures within the period
	Dayless        int  // of those, the ones of which only the year or the month is known
	HasDays        bool // some day is marked
	HasGuesses     bool // some day is marked for a guessed date
	Oldest, Newest index.Capture
	Versions       []*version        // one page of them
	years          []index.YearCount // of all captures, newest first
	days           [367]day          // of Newest's year

	// Content is compared only with content, and redirects with redirects. A crawl often holds both
	// under one key, a second apart, and each would otherwise look like a change.
	content, redirects pendingCapture
}

// A pendingCapture is a capture that has yet to be compared with the next older one. It remembers
// where it must be marked if the two differ.
type pendingCapture struct {
	waiting     bool     // false until there is such a capture
	counted     bool     // it lies within the period
	fingerprint string   // its digest, or where it redirects to
	version     *version // its row in the list, or nil
	day         *day     // its day in the calendar, or nil
}

// add takes the next older capture.
func (h *history) add(c *index.Capture) {
	year := c.Time.Year()
	if len(h.years) == 0 || h.years[len(h.years)-1].Year != year {
		h.years = append(h.years, index.YearCount{Year: year})
	}
	h.years[len(h.years)-1].Captures++

	this := pendingCapture{waiting: true, counted: h.within.Contains(c.Time), fingerprint: c.Digest}
	if this.counted {
		this.version, this.day = h.count(c)
	}
	if saysNotModified(c) {
		return
	}
	chain := &h.content
	if c.Redirect != "" {
		chain = &h.redirects
		this.fingerprint = c.Redirect
	}
	if chain.waiting && chain.fingerprint != this.fingerprint {
		h.markChanged(chain, c)
	}
	*chain = this
}

// count adds a capture within the period to the totals. It returns the capture's row and day, each
// of which is nil if it is not shown.
func (h *history) count(c *index.Capture) (v *version, d *day) {
	if h.Total == 0 {
		h.Newest = *c
	}
	h.Oldest = *c
	h.Total++
	if h.Total > h.skip && len(h.Versions) < capturesPerPage {
		v = &version{Capture: *c}
		h.Versions = append(h.Versions, v)
	}
	if !hasDay(*c) {
		h.Dayless++
	} else if c.Time.Year() == h.Newest.Time.Year() {
		d = &h.days[c.Time.YearDay()]
		d.Count++
		d.Known = d.Known || !c.GuessedTime
		h.HasDays = true
		h.HasGuesses = h.HasGuesses || c.GuessedTime
		if d.Count == 1 {
			d.Latest = *c
		}
	}
	return v, d
}

// markChanged records that n differs from previous, which is nil if nothing came before it.
func (h *history) markChanged(n *pendingCapture, previous *index.Capture) {
	if n.counted && previous != nil {
		h.Changes++
	}
	if n.day != nil {
		n.day.Changed = true
	}
	if n.version != nil {
		n.version.Changed = true
		if previous != nil {
			n.version.Previous = new(*previous)
		}
	}
}

// finish must be called after the oldest capture has been added.
func (h *history) finish() {
	h.markChanged(&h.content, nil)
	h.markChanged(&h.redirects, nil)
	slices.Reverse(h.years)
}

// emptyDigest is the digest of no bytes, which a "server-not-modified" revisit may record.
const emptyDigest = "sha1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ"

// saysNotModified reports whether a capture records only that the content had not changed.
func saysNotModified(c *index.Capture) bool {
	lacksDigest := c.Digest == "" || c.Digest == emptyDigest
	isBareRevisit := c.Revisit && c.Redirect == "" && lacksDigest
	return c.Status == http.StatusNotModified || isBareRevisit
}
