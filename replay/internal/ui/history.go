package ui

import (
	"net/http"
	"slices"

	"revenant/index"
	"revenant/index/period"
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
	Latest  index.Capture
}

// A history sums up the captures of one URL as they stream by, newest first, in bounded memory.
type history struct {
	within period.Period
	skip   int // captures that belong to earlier pages of the list

	Total, Changes int // of the captures within the period
	Oldest, Newest index.Capture
	Versions       []*version        // one page of them
	years          []index.YearCount // of all captures, newest first
	days           [367]day          // of Newest's year

	// Redirects and content are compared apart: crawls often hold both, a second apart, under one key.
	content, redirects newer
}

// newer is a capture that waits for the one before it, and the places where it was counted.
type newer struct {
	waiting, counted bool
	fingerprint      string
	version          *version
	day              *day
}

func (h *history) add(c *index.Capture) {
	year := c.Time.Year()
	if len(h.years) == 0 || h.years[len(h.years)-1].Year != year {
		h.years = append(h.years, index.YearCount{Year: year})
	}
	h.years[len(h.years)-1].Captures++

	this := newer{waiting: true, counted: h.within.Contains(c.Time), fingerprint: c.Digest}
	if this.counted {
		this.version, this.day = h.count(c)
	}
	if saysNotModified(c) {
		return
	}
	chain := &h.content
	if c.Redirect != "" {
		chain, this.fingerprint = &h.redirects, c.Redirect
	}
	if chain.waiting && chain.fingerprint != this.fingerprint {
		h.markChanged(chain, c)
	}
	*chain = this
}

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
	if c.Time.Year() == h.Newest.Time.Year() {
		d = &h.days[c.Time.YearDay()]
		if d.Count++; d.Count == 1 {
			d.Latest = *c
		}
	}
	return v, d
}

// markChanged records that n differs from previous, which is nil if nothing came before it.
func (h *history) markChanged(n *newer, previous *index.Capture) {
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

// finish follows the oldest capture.
func (h *history) finish() {
	h.markChanged(&h.content, nil)
	h.markChanged(&h.redirects, nil)
	slices.Reverse(h.years)
}

// emptyDigest is that of no bytes, which is what a "server-not-modified" revisit may record.
const emptyDigest = "sha1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ"

func saysNotModified(c *index.Capture) bool {
	return c.Status == http.StatusNotModified || c.Revisit && c.Redirect == "" && (c.Digest == "" || c.Digest == emptyDigest)
}
