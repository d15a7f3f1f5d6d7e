package index

import (
	"maps"
	"slices"

	"revenant/index/internal/captures"
)

// Status sums up an archive.
type Status struct {
	Captures    int64
	Sources     int
	Unfinished  int   // sources that have not been read to their end
	TextPending int64 // captures that the text phase has not dealt with
	Indexing    bool  // captures or text are being indexed now
	Work        []Progress

	Private     int64        // of the captures
	Years       []YearCount  // of the captures that are not private, in order
	Collections []Collection // by name

	Damage int64 // problems that cost something
	Notes  int64 // other problems: what was sloppy, skipped or guessed
	// TextUnreadable and TextCut count the documents whose text could not be extracted, or not all of it.
	TextUnreadable, TextCut int64
}

// A YearCount is the number of captures made in a year.
type YearCount struct {
	Year     int
	Captures int64
}

// A Collection is a named group of sources.
type Collection struct {
	Name     string
	Captures int64 // that are not private
}

// Status reads no source, and is quick at any size.
func (a *Archive) Status() Status {
	s := Status{Work: a.activities.snapshot()}
	s.Indexing = slices.ContainsFunc(s.Work, func(p Progress) bool { return p.Phase != Verifying })
	sum := a.store.Totals()
	sum.Add(a.store.Tally(captures.NoSource))
	s.Sources, s.Unfinished = sum.Sources, sum.Unfinished
	s.Captures, s.Private, s.TextPending, s.Damage, s.Notes = sum.Captures, sum.Private, sum.Pending, sum.Lost, sum.Noted
	for _, y := range sum.Years {
		s.Years = append(s.Years, YearCount{Year: y.Year, Captures: y.Count})
	}
	for _, name := range slices.Sorted(maps.Keys(sum.Collections)) {
		s.Collections = append(s.Collections, Collection{Name: name, Captures: sum.Collections[name].Captures})
	}
	s.TextUnreadable, s.TextCut = a.text.faults()
	return s
}

// HasCollection reports whether any source is in the named collection.
func (a *Archive) HasCollection(name string) bool {
	return a.store.HasCollection(name)
}
