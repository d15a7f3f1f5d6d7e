package opensearch

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"revenant/index/internal/text/engine"
)

// maxParallel is how many requests one step of a search has under way.
const maxParallel = 6

// An evaluation is one search.
type evaluation struct {
	*reader
	translation
}

func newEvaluation(r *reader, request *engine.Request) *evaluation {
	e := &evaluation{reader: r, translation: translate(request)}
	e.filter = allOf(e.filter, r.own)
	return e
}

// Search returns the best matches of a request, and counts them all. The two are separate requests to the
// cluster, so that it can skip most matches for the one, and take a sample for the other.
func (x *Index) Search(ctx context.Context, request *engine.Request) (*engine.Result, error) {
	result := &engine.Result{}
	counts := engine.Counts{Exact: true}
	err := x.readCurrent(ctx, func(r *reader) error {
		e := newEvaluation(r, request)
		both, ctx := errgroup.WithContext(ctx)
		both.Go(func() (err error) {
			result, err = e.findBest(ctx)
			return err
		})
		if !request.OnlyBest {
			both.Go(func() (err error) {
				counts, err = e.countURLs(ctx)
				return err
			})
		}
		return both.Wait()
	})
	if err != nil {
		return nil, err
	}
	result.Counts = counts
	return result, nil
}

// Each passes every match of a request to a function.
func (x *Index) Each(ctx context.Context, request *engine.Request, visit func(*engine.Match) error) error {
	// The cursor outlives a change of index, so that no match comes twice. The scores are weighed only once.
	c := cursor{order: append(slices.Clone(byID), sortKey{"_score": "desc"})}
	var scoring []clause
	return x.readCurrent(ctx, func(r *reader) (err error) {
		e := newEvaluation(r, request)
		if scoring == nil {
			scoring, err = e.weighTerms(ctx)
		}
		for err == nil && !c.ended {
			var page []*stored
			page, err = c.next(ctx, r, scored(e.filter, scoring), maxPage)
			for _, m := range e.matchesIn(page) {
				if err := visit(m); err != nil {
					return err
				}
			}
			if c.after != nil {
				c.after[len(byID)] = []byte("-1") // Even with another score, the last match does not come again.
			}
		}
		return err
	})
}

// weighTerms returns the clauses that score a match. Terms are weighed by their rarity in all shards together.
func (e *evaluation) weighTerms(ctx context.Context) ([]clause, error) {
	forms := e.scoredForms()
	queries := each(forms, func(form string) clause { return weighted("text."+form, 1) })
	queries = append(queries, allOf())
	counts := make([]int, len(queries))
	counting, ctx := errgroup.WithContext(ctx)
	counting.SetLimit(maxParallel)
	for i, query := range queries {
		counting.Go(func() (err error) {
			counts[i], err = e.count(ctx, query)
			return err
		})
	}
	if err := counting.Wait(); err != nil {
		return nil, err
	}
	holders := map[string]uint64{}
	for i, form := range forms {
		holders[form] = uint64(counts[i])
	}
	return e.scoring(uint64(counts[len(forms)]), holders), nil
}

// scored gives the documents of a filter their scores. Every document meets the first of the scoring clauses.
func scored(filter clause, scoring []clause) clause {
	return clause{Bool: &boolean{Filter: []clause{filter}, Should: scoring, MinShould: 1}}
}

// matchesIn dates the documents of a page, and returns those that are matches.
func (e *evaluation) matchesIn(page []*stored) (matches []*engine.Match) {
	for _, s := range page {
		s.Date = e.request.SortDate(e.request.Dates(&s.Attributes))
		if e.keeps(s) {
			matches = append(matches, &s.Match)
		}
	}
	return matches
}
