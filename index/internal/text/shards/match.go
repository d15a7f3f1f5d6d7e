package shards

import (
	"context"
	"slices"

	"github.com/blevesearch/bleve/v2/search"
	"github.com/blevesearch/bleve/v2/search/searcher"
	index "github.com/blevesearch/bleve_index_api"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/query"
	"revenant/index/internal/text/segments"
)

// unscored lets bleve's searchers combine whole lists of documents as bitmaps.
var unscored = search.SearcherOptions{Score: "none"}

// A translation turns a request into bleve's searchers, for one shard. It keeps the first error, after
// which its methods return nil.
type translation struct {
	ctx     context.Context
	reader  index.IndexReader
	request *engine.Request
	err     error
}

// newSearcher returns a searcher for all the conditions of a request but those that Request.Keeps applies.
func newSearcher(ctx context.Context, reader index.IndexReader, request *engine.Request) (search.Searcher, error) {
	t := translation{ctx: ctx, reader: reader, request: request}
	whole := t.without(t.allOf(t.required()), t.excluded())
	return whole, t.err
}

func (t *translation) required() (required []search.Searcher) {
	for _, group := range t.request.Required {
		required = append(required, t.anyOf(each(group, t.phrase)))
	}
	for _, group := range t.request.Tags {
		required = append(required, t.anyOf(each(group, t.tag)))
	}
	if len(t.request.Keys) > 0 {
		required = append(required, t.anyOf(t.spans(t.request.Keys)))
	}
	if len(required) == 0 {
		required = append(required, t.term(segments.Range(segments.IDField, "", "")))
	}
	return required
}

func (t *translation) excluded() []search.Searcher {
	excluded := append(each(t.request.NotTags, t.tag), each(t.request.Excluded, t.phrase)...)
	if t.request.HidesPrivate {
		excluded = append(excluded, t.without(t.tag(engine.PrivateTag), t.spans(t.request.Shared)))
	}
	return excluded
}

// phrase finds the documents that have all of a phrase's terms and pair hashes.
func (t *translation) phrase(p query.Phrase) search.Searcher {
	field := segments.TextField
	prefix := ""
	switch {
	case p.Field != "":
		field = segments.TagField
		prefix = engine.FieldTag(p.Field, "")
	case p.InTitle:
		field = segments.TitleField
	}
	parts := each(distinct(p.Terms, query.Term.Equal), func(term query.Term) search.Searcher {
		if term.Prefix {
			return t.term(segments.Range(field, prefix+term.Forms[0], prefix+term.Forms[0]+"\xff"))
		}
		return t.anyOf(each(term.Forms, func(form string) search.Searcher { return t.term(field, prefix+form) }))
	})
	if p.Field == "" && !t.request.AnyOrder {
		for _, group := range distinct(p.PairHashes, slices.Equal) {
			parts = append(parts, t.anyOf(each(group, t.pairHash)))
		}
	}
	return t.allOf(parts)
}

func (t *translation) pairHash(hash uint32) search.Searcher {
	return t.term(segments.PairField, segments.PairTerm(hash))
}

func (t *translation) tag(tag string) search.Searcher { return t.term(segments.TagField, tag) }

func (t *translation) spans(spans engine.Spans) (searchers []search.Searcher) {
	for _, span := range spans {
		searchers = append(searchers, t.term(segments.Range(segments.IDField, span.From, span.To)))
	}
	return searchers
}

func (t *translation) term(field, term string) search.Searcher {
	return t.attempt(func() (search.Searcher, error) {
		return searcher.NewTermSearcher(t.ctx, t.reader, term, field, 1, unscored)
	})
}

func (t *translation) allOf(parts []search.Searcher) search.Searcher {
	if len(parts) == 1 {
		return parts[0]
	}
	return t.attempt(func() (search.Searcher, error) {
		return searcher.NewConjunctionSearcher(t.ctx, t.reader, parts, unscored)
	})
}

func (t *translation) anyOf(parts []search.Searcher) search.Searcher {
	if len(parts) == 1 {
		return parts[0]
	}
	return t.attempt(func() (search.Searcher, error) {
		return searcher.NewDisjunctionSearcher(t.ctx, t.reader, parts, 0, unscored)
	})
}

func (t *translation) without(wanted search.Searcher, unwanted []search.Searcher) search.Searcher {
	if len(unwanted) == 0 {
		return wanted
	}
	either := t.anyOf(unwanted)
	return t.attempt(func() (search.Searcher, error) {
		return searcher.NewBooleanSearcher(t.ctx, t.reader, wanted, nil, either, unscored)
	})
}

func (t *translation) attempt(create func() (search.Searcher, error)) (made search.Searcher) {
	if t.err == nil {
		t.err = t.ctx.Err()
	}
	if t.err == nil {
		made, t.err = create()
	}
	if t.err != nil {
		return nil
	}
	return made
}

// distinct returns each of some values once.
func distinct[T any](values []T, equal func(a, b T) bool) (kept []T) {
	for _, value := range values {
		if !slices.ContainsFunc(kept, func(other T) bool { return equal(value, other) }) {
			kept = append(kept, value)
		}
	}
	return kept
}

func each[T any](values []T, translate func(T) search.Searcher) []search.Searcher {
	searchers := make([]search.Searcher, len(values))
	for i, value := range values {
		searchers[i] = translate(value)
	}
	return searchers
}
