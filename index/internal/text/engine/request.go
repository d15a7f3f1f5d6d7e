package engine

import (
	"slices"
	"sort"
	"time"

	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/query"
	"revenant/index/urlkey"
	"revenant/internal/period"
)

// A Request selects documents. Whatever it leaves out must have no effect on the counts, or on whether
// they are exact, since that would give blocked and private pages away.
//
// A phrase is matched by its terms and pair hashes, so a few documents match without having the phrase.
type Request struct {
	Required [][]query.Phrase // a document has a phrase of every group; with no group, every document does
	Excluded []query.Phrase   // single terms, since only the text can tell that a longer phrase is there
	AnyOrder bool             // a phrase's terms may stand anywhere, so its pair hashes are ignored

	// Tags holds groups of alternatives. A document has a tag of every group, and none of NotTags.
	Tags    [][]string
	NotTags []string
	// A document's URL key lies in Keys, unless that is empty, and does not lie in NotKeys.
	Keys, NotKeys Spans
	// With HidesPrivate, a document that has the PrivateTag matches only if its key lies in Shared.
	HidesPrivate bool
	Shared       Spans
	// A document has a year that overlaps the Period, and so does the time from its first capture to its last.
	Period period.Period
	Review Review

	Order Order
	Limit int // the most matches to return
	// PerGroup, unless it is 0, applies if there are Limit matches or more. Only so many of the best matches
	// of each URL are then returned, and only so many of the best URLs of each family.
	PerGroup int

	// Folds reports whether the family of a URL key counts as one URL once it has FoldedFamily of them. It
	// may be nil.
	Folds  func(key string) bool
	Facets bool // the facets are wanted as well as the total
	// OnlyCounted lets the engine return no matches if there are more than ExactCounts.
	OnlyCounted bool
	// OnlyBest lets the engine return no counts.
	OnlyBest bool
}

// A Review names the matches that no filter can decide, because that takes a look at their captures. The
// engine passes each to Admits before it returns or counts it.
type Review struct {
	All      bool
	Mail     bool  // those of the kind extract.Mail
	Revisits bool  // those with an OriginalKey
	Keys     Spans // those with a key in these
	// Admits is safe for concurrent use. It does not need the match's rank, and does not keep the match.
	Admits func(*Match) bool
}

// Covers reports whether a match must be reviewed.
func (r *Review) Covers(m *Match) bool {
	return r.All || r.Mail && m.Kind == extract.Mail || r.Revisits && m.OriginalKey != "" || r.Keys.Contain(m.Key)
}

// Spans are ranges of URL keys, sorted and disjoint. A bound need not be valid UTF-8.
type Spans []urlkey.Span

// Contain reports whether a key lies in one of the spans.
func (s Spans) Contain(key string) bool {
	i := sort.Search(len(s), func(i int) bool { return s[i].To > key })
	return i < len(s) && s[i].From <= key
}

// Keeps applies NotKeys, the Period and the Review to a document that meets the request's other conditions.
func (r *Request) Keeps(m *Match) bool {
	if r.NotKeys.Contain(m.Key) {
		return false
	}
	if first, last := r.Dates(&m.Attributes); first > last {
		return false
	}
	return !r.Review.Covers(m) || r.Review.Admits(m)
}

// Dates returns the earliest and the latest Unix time at which a document may have been captured within the
// Period. If it cannot have been, the first is after the last.
func (r *Request) Dates(a *Attributes) (first, last int64) {
	if r.Period.IsZero() {
		return a.First, a.Last
	}
	years := r.YearsOf(a)
	if len(years) == 0 {
		return 1, 0
	}
	first, last = r.Clamp(a.First, a.Last)
	return max(first, startOf(years[0]).Unix()), min(last, startOf(years[len(years)-1]+1).Unix()-1)
}

// Clamp returns the part of a range of Unix times that lies in the Period.
func (r *Request) Clamp(first, last int64) (from, to int64) {
	if !r.Period.Start.IsZero() {
		first = max(first, r.Period.Start.Unix())
	}
	if !r.Period.End.IsZero() {
		last = min(last, r.Period.End.Unix()-1)
	}
	return first, last
}

// YearsOf returns those of a document's years that overlap the Period.
func (r *Request) YearsOf(a *Attributes) []int {
	years := a.Years
	if start := r.Period.Start; !start.IsZero() {
		from, _ := slices.BinarySearch(years, start.Year())
		years = years[from:]
	}
	if end := r.Period.End; !end.IsZero() {
		to, _ := slices.BinarySearch(years, end.Add(-1).Year()+1)
		years = years[:to]
	}
	return years
}

// IsDoubtful reports whether a document was captured before and after the Period, and only its captures
// can tell whether it was also captured within it.
func (r *Request) IsDoubtful(a *Attributes) bool {
	if first, last := r.Clamp(a.First, a.Last); first == a.First || last == a.Last {
		return false
	}
	return !slices.ContainsFunc(r.YearsOf(a), func(year int) bool {
		return r.Period.Contains(startOf(year)) && r.Period.Contains(startOf(year+1).Add(-time.Second))
	})
}

func startOf(year int) time.Time { return time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC) }
