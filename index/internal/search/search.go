// Package search turns a query into a page of hits, with a total and facets, from what a view shows.
package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"revenant/index/internal/fulltext"
	"revenant/index/internal/messages"
	"revenant/index/internal/payload"
	"revenant/index/internal/text/query"
	"revenant/index/internal/text/ranking"
	"revenant/index/internal/text/shards"
	"revenant/index/internal/view"
	"revenant/index/urlkey"
)

const (
	defaultHits = 10
	maxHits     = 1000
)

var rankingOrders = map[Sort]ranking.Order{ByRelevance: ranking.Relevant, NewestFirst: ranking.Newest, OldestFirst: ranking.Oldest}

// A Searcher searches what one view shows. It is safe for concurrent use.
type Searcher struct {
	view     *view.View
	text     *fulltext.Reader
	payloads *payload.Reader
	mail     *messages.Reader
}

// New returns a Searcher. The readers must be those of the view.
func New(v *view.View, text *fulltext.Reader, payloads *payload.Reader, mail *messages.Reader) *Searcher {
	return &Searcher{view: v, text: text, payloads: payloads, mail: mail}
}

// Search finds the successful captures whose text or URL matches a query, one for each URL. Any text is a
// valid query: what cannot be understood is named in the hint.
func (e *Searcher) Search(ctx context.Context, asked Query) (Results, error) {
	if asked.Limit <= 0 {
		asked.Limit = defaultHits
	}
	asked.Limit = min(asked.Limit, maxHits)
	asked.Offset = min(max(asked.Offset, 0), ranking.MaxCandidates)
	goTo, err := e.typedURL(ctx, asked.Text)
	if err != nil {
		return Results{}, err
	}
	s := &search{Searcher: e, ctx: ctx, asked: asked, query: query.Parse(asked.Text)}
	if goTo != "" && asked.mail == nil {
		s.query = &query.Query{Sites: query.Filter[urlkey.Span]{Only: urlkey.Beneath(goTo)}}
	}
	results := Results{TotalExact: true}
	if !s.query.Empty() {
		results, err = s.run()
		if err != nil {
			return Results{}, err
		}
	}
	results.GoTo = goTo
	results.Hint = strings.Join(s.query.Hints, " ")
	return results, nil
}

// run collects the matches from the index, checks the best of them, and builds the results.
func (s *search) run() (Results, error) {
	filter, err := s.view.Documents()
	if err != nil {
		return Results{}, err
	}
	s.filter = filter
	collector := s.collector()
	partial, err := s.text.Search(s.ctx, s.filter, s.request(), func(match *shards.Match) { collector.Add(match) })
	if err != nil {
		return Results{}, err
	}
	if err := s.beginChecks(); err != nil {
		return Results{}, err
	}
	listing := collector.List(s.judge, func(root string) bool {
		return slices.ContainsFunc(s.query.Sites.Only, func(span urlkey.Span) bool { return strings.HasPrefix(span.From, root) })
	})
	if s.err != nil {
		return Results{}, s.err
	}

	isExact := listing.Exact && !partial && s.unsureRevisits <= maxChecks
	results := Results{Total: listing.Total, TotalExact: isExact, Hits: s.hits}
	for i := range results.Hits {
		hit := &results.Hits[i]
		hit.Similar = listing.Similar[hit.Capture.Key]
		if hit.Similar > 0 {
			hit.SimilarFilter = "site:" + ranking.FamilySite(hit.Capture.URL, hit.Capture.Key)
		}
	}
	if s.asked.Facets {
		results.Facets = Facets{
			Sites: facets(listing.Facets.Sites, "site:%s"),
			Years: facets(listing.Facets.Years, "from:%[1]s to:%[1]s"),
			Types: facets(listing.Facets.Kinds, "type:%s"),
		}
	}
	s.explain(&results, partial)
	if results.Total == 0 && !s.pageCutShort && s.findsWordsApart(s.collector()) {
		s.query.Hints = append(s.query.Hints,
			"Some pages have the words, but not together as typed: try them with spaces between and without quotes.")
	}
	return results, s.err
}

func (s *search) collector() *ranking.Collector {
	return &ranking.Collector{
		Order: rankingOrders[s.asked.Sort], Period: s.query.Period, Capacity: ranking.MaxCandidates,
		Allows: func(key string) bool {
			return s.allowsMessage(key) && s.query.Sites.Keeps(func(span urlkey.Span) bool { return span.Contains(key) })
		},
		Admits: s.admits,
	}
}

// admits reports whether the view's audience may see a match. It runs before the match is counted, so that
// what is withheld shows in neither the hits, the total nor the facets.
func (s *search) admits(candidate *ranking.Candidate, match *shards.Match, originalKey string) bool {
	verdict, err := s.filter.Judge(candidate.Key, match.Marked, originalKey)
	s.err = cmp.Or(s.err, err)
	if verdict != view.Unsure {
		return verdict == view.Shown
	}
	if originalKey != "" {
		s.unsureRevisits++
		if s.unsureRevisits > maxChecks {
			return false
		}
	}
	c, _, err := s.captureOf(candidate)
	s.err = cmp.Or(s.err, err)
	return c != nil
}

// facets converts counted values for the results. Filter is the format that turns a value into a query's
// operator.
func facets(counted []ranking.Facet, filter string) []Facet {
	var all []Facet
	for _, f := range counted {
		if f.Value != "" { // Mail is on no site.
			all = append(all, Facet{Value: f.Value, Count: f.Count, Filter: fmt.Sprintf(filter, f.Value)})
		}
	}
	return all
}
