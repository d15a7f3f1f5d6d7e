package search

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/query"
	"revenant/index/internal/view"
	"revenant/index/urlkey"
	"revenant/internal/trap"
)

var engineOrders = map[Sort]engine.Order{ByRelevance: engine.Relevant, NewestFirst: engine.Newest, OldestFirst: engine.Oldest}

// newRequest translates the query and the user's rules into a request for the engine.
func (s *search) newRequest() *engine.Request {
	q := s.query
	return &engine.Request{
		Required: q.Required,
		Excluded: slices.DeleteFunc(slices.Clone(q.Excluded), query.Phrase.NeedsText),
		Tags:     s.requiredTags(),
		NotTags: slices.Concat(
			tagged(engine.TypeTag, q.Types.Not),
			tagged(engine.CollectionTag, q.Collections.Not),
			tagged(engine.HasTag, q.Has.Not),
			tagged(engine.SizeTag, q.Sizes.Not),
		),
		Keys:         view.JoinSpans(q.Sites.Only),
		NotKeys:      view.JoinSpans(q.Sites.Not, s.filter.Blocked()),
		HidesPrivate: s.view.Audience() == view.Public,
		Shared:       s.filter.Shared(),
		Period:       q.Period,
		Review: engine.Review{
			All: s.filter.DoubtsAll(), Mail: true, Revisits: s.filter.DoubtsRevisits(),
			Keys: view.JoinSpans(s.filter.Shared(), s.overruled), Admits: s.admits,
		},
		Order:  engineOrders[s.asked.Sort],
		Folds:  s.folds,
		Facets: s.asked.Facets,
	}
}

func tagged(prefix string, values []string) (tags []string) {
	for _, value := range values {
		tags = append(tags, prefix+value)
	}
	return tags
}

func (s *search) requiredTags() [][]string {
	groups := [][]string{
		tagged(engine.TypeTag, s.query.Types.Only),
		tagged(engine.CollectionTag, s.query.Collections.Only),
		tagged(engine.YearTag, s.years()),
		tagged(engine.HasTag, s.query.Has.Only),
		tagged(engine.SizeTag, s.query.Sizes.Only),
	}
	if s.asked.Collection != "" {
		groups = append(groups, []string{engine.CollectionTag + s.asked.Collection})
	}
	if s.asked.mail != nil {
		groups = append(groups, []string{engine.TypeTag + string(extract.Mail)})
	}
	return slices.DeleteFunc(groups, func(group []string) bool { return len(group) == 0 })
}

// years lists the years of the query's period, if they are few enough to narrow the search.
func (s *search) years() (years []string) {
	const few = 10
	within := s.query.Period
	if within.Start.IsZero() || within.End.IsZero() || within.End.Year()-within.Start.Year() > few {
		return nil
	}
	for year := within.Start.Year(); year <= within.End.Add(-1).Year(); year++ {
		years = append(years, strconv.Itoa(year))
	}
	return years
}

// folds reports whether a URL key belongs to a crawler trap that the query does not name with site:.
func (s *search) folds(key string) bool {
	shape := trap.Of(key)
	isInside := func(span urlkey.Span) bool { return strings.HasPrefix(span.From, shape.Root()) }
	return shape.Reason != "" && !slices.ContainsFunc(s.query.Sites.Only, isInside)
}

// admits reports whether the view's audience may see a match that the request's filters cannot decide. It
// runs before the match is counted, so that what is withheld shows in neither the hits, the total nor the
// facets.
func (s *search) admits(m *engine.Match) bool {
	s.admitting.Lock()
	defer s.admitting.Unlock()
	if !s.allowsMessage(m.Key) {
		return false
	}
	isDoubtful, err := s.doubtsWords(m)
	s.err = cmp.Or(s.err, err)
	if isDoubtful || s.overruled.Contain(m.Key) {
		c, _, err := s.captureOf(m)
		s.err = cmp.Or(s.err, err)
		return c != nil
	}
	isSure, err := s.filter.IsSure(m.Key, m.OriginalKey)
	s.err = cmp.Or(s.err, err)
	if isSure {
		return true
	}
	if admitted, known := s.admittedRevisits[m.ID]; known {
		return admitted
	}
	if m.OriginalKey != "" && len(s.admittedRevisits) >= maxChecks {
		s.revisitsCutShort = true
		return false
	}
	c, _, err := s.captureOf(m)
	s.err = cmp.Or(s.err, err)
	if m.OriginalKey != "" {
		s.admittedRevisits[m.ID] = c != nil
	}
	return c != nil
}
