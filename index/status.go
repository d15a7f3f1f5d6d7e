package index

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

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

// A Source is a file, or a site's folder, that was added.
type Source struct {
	Path       string
	Kind       string // "container" (a WARC or ARC), "bundle" (a zip, WACZ or tar), "site" or "mail" (an EML or mbox)
	Layout     string // of a site: the tool that made it
	Collection string
	BaseURL    string    // as given to Add
	Captured   time.Time // as given to Add
	Size       int64
	Captures   int64
	Damage     int64 // problems that cost something
	Notes      int64 // other problems
	Unfinished bool  // not read to its end
}

// Online reports whether the source can be found at its path. One at a URL is not asked.
func (s *Source) Online() bool {
	return exists(s.Path)
}

// Sources returns the sources in order of path.
func (a *Archive) Sources() []Source {
	var sources []Source
	for _, source := range a.store.Sources() {
		if source.Visible() {
			sources = append(sources, a.describeSource(&source))
		}
	}
	slices.SortFunc(sources, func(x, y Source) int { return strings.Compare(x.Path, y.Path) })
	return sources
}

var kindNames = map[captures.Kind]string{captures.Container: "container", captures.Bundle: "bundle", captures.Site: "site", captures.Mailbox: "mail"}

func (a *Archive) describeSource(s *captures.Source) Source {
	tally := a.store.Tally(s.ID)
	return Source{
		Path: s.Path, Kind: kindNames[s.Kind], Layout: s.Layout, Collection: s.Collection, BaseURL: s.BaseURL, Captured: s.Captured,
		Size: s.Size, Captures: tally.Captures, Damage: tally.Lost, Notes: tally.Noted, Unfinished: s.State == captures.Unfinished,
	}
}

// A Problem is something that was damaged, skipped or guessed.
type Problem struct {
	Path    string // the file; for one inside a bundle, the bundle's path joined with its name
	Offset  int64  // -1 if the problem has no place in the file
	Message string
	Lost    bool // something could not be read; if false, all was read in spite of it
}

func (p Problem) String() string {
	if p.Path == "" {
		return p.Message
	}
	if p.Offset < 0 {
		return p.Path + ": " + p.Message
	}
	return p.Path + " at offset " + strconv.FormatInt(p.Offset, 10) + ": " + p.Message
}

func describeProblem(source *captures.Source, p captures.Problem) Problem {
	if source.ID != captures.NoSource {
		p.Name = joinPath(source.Path, p.Name)
	}
	return Problem{Path: p.Name, Offset: p.Offset, Message: p.Message, Lost: p.Lost}
}

// Problems yields, source by source, the recorded problems that cost something or those that did not.
func (a *Archive) Problems(ctx context.Context, lost bool) iter.Seq2[Problem, error] {
	return func(yield func(Problem, error) bool) {
		troubled := a.store.SourcesWhere(func(s *captures.Source, tally *captures.Tally) bool {
			return s.Visible() && (lost && tally.Lost > 0 || !lost && tally.Noted > 0)
		})
		for _, source := range append(troubled, captures.Source{ID: captures.NoSource}) {
			for p, err := range a.store.Problems(source.ID, "") {
				if err := errors.Join(err, ctx.Err()); err != nil {
					yield(Problem{}, err)
					return
				}
				if p.Lost == lost && !yield(describeProblem(&source, p), nil) {
					return
				}
			}
		}
	}
}
