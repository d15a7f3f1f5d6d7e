package shards

import (
	"math"
	"sync"

	"github.com/blevesearch/bleve/v2/search"
	"github.com/blevesearch/bleve/v2/search/scorer"
	index "github.com/blevesearch/bleve_index_api"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/query"
	"revenant/index/internal/text/segments"
)

var typicalLengths = map[string]float64{segments.TextField: engine.TypicalText, segments.TitleField: engine.TypicalTitle}

// scoreTables hold what bleve's BM25 gives a term of weight 1 in each field. Asking bleve for each posting would
// take ten times as long as the rest of a search.
var scoreTables = sync.OnceValue(func() map[string]*segments.ScoreTable {
	tables := map[string]*segments.ScoreTable{}
	for field, typical := range typicalLengths {
		tables[field] = newScoreTable(typical)
	}
	return tables
})

func newScoreTable(typicalLength float64) *segments.ScoreTable {
	bm25 := scorer.NewTermQueryScorer(nil, "", 1, 1, 1, typicalLength, search.SearcherOptions{})
	pool := &search.SearchContext{DocumentMatchPool: search.NewDocumentMatchPool(1, 0)}
	score := func(frequency int, norm float64) float64 {
		// bleve takes the root of a frequency, which BM25 does not.
		match := bm25.Score(pool, &index.TermFieldDoc{Freq: uint64(frequency * frequency), Norm: norm})
		defer pool.DocumentMatchPool.Put(match)
		return match.Score
	}
	unit := score(1, 1/math.Sqrt(typicalLength))
	table := &segments.ScoreTable{}
	for length := range table {
		norm := segments.Norm(byte(length))
		for frequency := range table[length] {
			table[length][frequency] = float32(score(frequency, norm) / unit)
		}
	}
	return table
}

// A termScorer scores all the documents of a segment, a term at a time. It reuses its buffers.
type termScorer struct {
	terms   []weightedTerm
	segment segments.Scanner
	scores  []float32
	best    []float32 // the score of the current term's best form so far
}

// scoreAll returns each document's score. They are valid until the next call.
func (s *termScorer) scoreAll(segment segments.Scanner) ([]float32, error) {
	s.segment = segment
	s.scores = zeroed(s.scores, segment.Count())
	for _, term := range s.terms {
		err := s.add(term.Term, segments.TitleField, float32(term.inTitle)*term.rarity*engine.TitleWeight)
		if err == nil && term.inText > 0 {
			err = s.add(term.Term, segments.TextField, float32(term.inText)*term.rarity)
		}
		if err != nil {
			return nil, err
		}
	}
	return s.scores, nil
}

// zeroed returns a slice of zeros, in a buffer if that is large enough.
func zeroed[T float32 | uint64](buffer []T, size uint64) []T {
	if uint64(cap(buffer)) < size {
		return make([]T, size)
	}
	clear(buffer[:size])
	return buffer[:size]
}

// A weightedForm is one form of a term that a segment has.
type weightedForm struct {
	postings segments.Postings
	weight   float32
}

// add adds to each document what the best of a term's forms scores in one of its fields.
func (s *termScorer) add(term query.Term, field string, weight float32) error {
	var forms []weightedForm
	formWeight := weight
	for _, form := range term.Forms {
		// The text has every term of the title, and has just been looked up to weigh the term.
		postings, err := s.segment.Postings(segments.TextField, form)
		if err == nil && postings.Count > 0 && field != segments.TextField {
			postings, err = s.segment.Postings(field, form)
		}
		if err != nil {
			return err
		}
		if postings.Count > 0 {
			forms = append(forms, weightedForm{postings, formWeight})
		}
		formWeight = weight * engine.OtherForm
	}
	var best []float32
	if len(forms) > 1 || term.Prefix {
		s.best = zeroed(s.best, s.segment.Count())
		best = s.best
	}
	for _, form := range forms {
		form.postings.AddScores(scoreTables()[field], form.weight, s.scores, best)
	}
	if term.Prefix {
		return s.addPrefix(term.Forms[0], field, formWeight)
	}
	return nil
}

// addPrefix gives one score to all documents that have a word with a prefix, unless the word itself scored more.
func (s *termScorer) addPrefix(prefix, field string, score float32) error {
	return s.segment.VisitTerms(field, prefix, prefix+"\xff", func(_ []byte, postings segments.Postings) {
		for document := range postings.Documents {
			if score > s.best[document] {
				s.scores[document] += score - s.best[document]
				s.best[document] = score
			}
		}
	})
}
