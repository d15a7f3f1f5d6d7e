package index

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"revenant/index/internal/archivedir"
	"revenant/index/internal/captures"
	"revenant/index/internal/fulltext"
	"revenant/index/internal/progress"
	"revenant/index/internal/sources"
)

// Status sums up an archive.
type Status struct {
	Captures    int64
	Sources     int
	Unscreened  int   // sources from an earlier release that are still to be checked for private files
	Unfinished  int   // sources that have not been read to their end
	TextPending int64 // captures that the text phase has not dealt with
	Indexing    bool  // captures or text are being indexed now
	Work        []Progress
	// ListedSources counts the sources whose captures were taken from an index. Their text is not counted as
	// pending, and is indexed only on request.
	ListedSources int

	Private      int64        // of the captures
	PrivateFiles int64        // of the private captures, those that are not part of a message
	Years        []YearCount  // of the captures that are not private, in order
	Collections  []Collection // by name

	// Failure is what has stopped an index from taking changes, or damage that a command has met.
	Failure string

	Damage int64 // problems by which something is lost
	Notes  int64 // problems by which nothing is lost: what was sloppy, skipped or guessed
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
	Captures int64 // for the public, only those that it may see
}

// Status sums up the archive for its owner. It counts what is stored, whether blocked or not, and so is quick at any size.
func (a *Archive) Status() Status {
	return a.state().status()
}

// A state is the parts of an archive that a Status is made from.
type state struct {
	dir     *archivedir.Dir
	store   *captures.Store
	text    *fulltext.Index
	tracker *progress.Tracker
}

func (a *Archive) state() state {
	return state{dir: a.dir, store: a.store, text: a.text, tracker: &a.tracker}
}

// failure returns what has stopped either index from taking changes, or nil. It reads nothing.
func (st state) failure() error {
	return cmp.Or(st.store.Failure(), st.text.Failure())
}

func (st state) status() Status {
	sum := st.store.Totals()
	sum.Add(st.store.Counts(captures.NoSource))
	s := Status{
		Captures: sum.Captures, Private: sum.Private, PrivateFiles: sum.PrivateFiles, Years: yearCounts(sum.Years),
		Sources: sum.Sources, Unfinished: sum.Unfinished, Unscreened: sum.Unscreened, ListedSources: sum.Listed,
		TextPending: sum.Pending, Damage: sum.Lost, Notes: sum.Noted,
		Work: st.tracker.Running(), Failure: st.dir.RememberedDamage(),
	}
	s.Indexing = slices.ContainsFunc(s.Work, func(p Progress) bool { return p.Phase != Verifying })
	for _, name := range slices.Sorted(maps.Keys(sum.Collections)) {
		s.Collections = append(s.Collections, Collection{Name: name, Captures: sum.Collections[name].Captures})
	}
	s.TextUnreadable, s.TextCut = st.text.Incomplete()
	if failure := st.failure(); failure != nil {
		s.Failure = failure.Error()
	}
	return s
}

// Status sums up the archive for the view's audience. The public is told only of the captures that
// it may see, and of how far the indexing has come.
func (v *View) Status(ctx context.Context) (Status, error) {
	whole := v.state.status()
	if !v.IsPublic() {
		return whole, nil
	}
	counts, err := v.view.PublicCounts(ctx)
	if err != nil {
		return Status{}, err
	}
	s := Status{
		Captures: counts.Captures, Sources: counts.Sources, Years: yearCounts(counts.Years),
		TextPending: whole.TextPending, Indexing: whole.Indexing, Work: whole.Work, ListedSources: whole.ListedSources,
	}
	for _, name := range slices.Sorted(maps.Keys(counts.Collections)) {
		s.Collections = append(s.Collections, Collection{Name: name, Captures: counts.Collections[name]})
	}
	return s, nil
}

// Unsearched says what a search cannot see yet.
type Unsearched struct {
	Captures int64 // as Status.TextPending
	Sources  int   // as Status.ListedSources
}

// Unsearched is cheaper than Status.
func (v *View) Unsearched() Unsearched {
	sum := v.state.store.Totals()
	return Unsearched{Captures: sum.Pending, Sources: sum.Listed}
}

func yearCounts(stored []captures.YearCount) []YearCount {
	var years []YearCount
	for _, y := range stored {
		years = append(years, YearCount{Year: y.Year, Captures: y.Count})
	}
	return years
}

// Sources returns the sources in order of path. The public is given none.
func (v *View) Sources() []Source {
	if v.IsPublic() {
		return nil
	}
	return sources.List(v.state.store)
}

// Problems yields, source by source, the recorded damage if lost is set, and otherwise the
// notes. The public is given none.
func (v *View) Problems(ctx context.Context, lost bool) iter.Seq2[Problem, error] {
	if v.IsPublic() {
		return noProblems
	}
	return sources.Problems(ctx, v.state.store, lost)
}

// TextProblems yields, by URL, the documents that Status counts as unreadable or cut. The public
// is given none.
func (v *View) TextProblems(ctx context.Context) iter.Seq2[Problem, error] {
	if v.IsPublic() {
		return noProblems
	}
	return v.text.Problems(ctx)
}

func noProblems(func(Problem, error) bool) {}

// PrivateFiles yields, source by source, the captures other than mail that were kept private. The
// public is given none.
func (v *View) PrivateFiles(ctx context.Context) iter.Seq2[PrivateFile, error] {
	return v.view.PrivateFiles(ctx)
}
