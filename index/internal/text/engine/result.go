package engine

import (
	"cmp"
	"strings"
)

// A Result is the answer to a Request.
type Result struct {
	// Matches are the best, in the order of Compare. Several may have one URL.
	Matches []*Match
	More    bool // others may rank after the last of them
	Thinned bool // Request.PerGroup has left some out
	Counts  Counts
}

// A Match is a document that a request selects.
type Match struct {
	ID, Key string
	Attributes
	Rank
}

// A Rank is what decides a match's place.
type Rank struct {
	// Date is 0 in the order Relevant. Otherwise it is what Request.SortDate returns.
	Date int64
	// Score is the document's Prominence, times BaseScore plus the BM25 of the required terms.
	Score float32
}

// The parameters of a score. Each term counts in the text and in the title, by the best of its forms, which
// all have the inverse document frequency of one word. Terms in a field of mail do not count.
const (
	BaseScore   = 0.01 // lets prominence order the matches of a request that has only filters
	TitleWeight = 1.5  // what a term's score in the title is worth, beside that in the text
	OtherForm   = 0.8  // what a plural, or a longer word with a prefix, is worth beside the form that was typed
)

// Order says which matches come first.
type Order int

// The orders.
const (
	Relevant Order = iota
	Newest
	Oldest
)

// SortDate returns the Rank.Date of a document whose Dates are these: the last for Newest, and the first,
// negated, for Oldest.
func (r *Request) SortDate(first, last int64) int64 {
	switch r.Order {
	case Newest:
		return last
	case Oldest:
		return -first
	}
	return 0
}

// Compare orders ranks, the best first.
func (r Rank) Compare(other Rank) int {
	if r.Date != other.Date {
		return cmp.Compare(other.Date, r.Date)
	}
	return cmp.Compare(other.Score, r.Score)
}

// Compare orders matches, the best first. It is a total order, so that pages of results never overlap.
func Compare(a, b *Match) int {
	if order := a.Compare(b.Rank); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.Key, b.Key), cmp.Compare(b.Last, a.Last), strings.Compare(a.ID, b.ID))
}

const (
	// ExactCounts is the number of matching URLs up to which Counts are exact. Beyond it they may be
	// estimates, within 5%.
	ExactCounts = 10_000
	// FoldedFamily is the number of matching URLs from which a crawler trap counts as one.
	FoldedFamily = 5
	// MaxSites is how many of the largest sites the facets list.
	MaxSites = 10
)

// Counts describe all the matches of a request. They count URLs, and not documents.
type Counts struct {
	Total    int
	Exact    bool // false for estimates
	Doubtful bool // Request.IsDoubtful is true of some match
	Facets   Facets
	// Families has the number of URLs in each family, before folding. It may leave out those with fewer
	// than FoldedFamily, and those too small to estimate.
	Families map[uint32]int
}

// Facets divide the URLs. One counts under each value that any of its matches has, except for years
// outside the period. Years are in order, and the others have the largest first.
type Facets struct{ Sites, Years, Kinds []Facet }

// A Facet is a value and its number of URLs.
type Facet struct {
	Value string
	Count int
}
