package shards

import (
	"bytes"
	"math"
	"sync"
	"sync/atomic"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/segments"
)

// A contest gathers the best matches of all shards.
type contest struct {
	request *engine.Request
	terms   []weightedTerm
	// leastDate is a Rank.Date that enough matches are known to reach.
	leastDate int64
	floor     atomic.Pointer[engine.Match] // that of best, to be read without the lock

	lock sync.Mutex
	best *engine.Best
}

func newContest(request *engine.Request, terms []weightedTerm) *contest {
	return &contest{request: request, terms: terms, leastDate: math.MinInt64, best: engine.NewBest(request)}
}

func (c *contest) newRanker() sweeper { return &ranker{contest: c, scorer: termScorer{terms: c.terms}} }

func (c *contest) result() *engine.Result { return c.best.Result() }

// A ranker is the sweeper that takes the matches which can still be among the best.
type ranker struct {
	*contest
	scorer  termScorer
	segment segments.Scanner
	scores  []float32 // by document, without prominence
}

func (r *ranker) enter(segment segments.Scanner) (err error) {
	r.segment = segment
	r.scores, err = r.scorer.scoreAll(segment)
	return err
}

func (r *ranker) score(document uint32) float32 {
	return (engine.BaseScore + r.scores[document]) * float32(r.segment.Values(document).Prominence) * (1.0 / prominenceUnit)
}

func (r *ranker) next(from, to uint32) uint32 {
	floor := r.floor.Load()
	byScore := r.request.Order == engine.Relevant
	if floor == nil && byScore {
		return from
	}
	least := float32(0)
	if byScore {
		least = floor.Score
	}
	for ; from < to; from++ {
		if score := r.score(from); score >= least && r.mayBeat(from, score, floor) {
			break
		}
	}
	return from
}

// mayBeat reports whether a document with a score may rank before the floor, which may be nil.
func (r *ranker) mayBeat(document uint32, score float32, floor *engine.Match) bool {
	if r.request.Order == engine.Relevant && score > floor.Score {
		return true // Only a tie needs the document's id.
	}
	id, attributes, err := r.segment.Stored(document)
	if err != nil {
		return true // The sweep meets the error again.
	}
	rank := engine.Rank{Score: score}
	if r.request.Order != engine.Relevant {
		first, last, _ := cutDates(attributes)
		rank.Date = r.request.SortDate(r.request.Clamp(first, last))
	}
	if floor == nil || rank.Date < r.leastDate {
		return rank.Date >= r.leastDate
	}
	if order := rank.Compare(floor.Rank); order != 0 {
		return order < 0
	}
	key, _, _ := bytes.Cut(id, []byte{0})
	return string(key) <= floor.Key
}

func (r *ranker) take(document uint32, m *engine.Match) {
	m.Score = r.score(document)
	r.lock.Lock()
	defer r.lock.Unlock()
	r.best.Add(copyOf(m))
	r.floor.Store(r.best.Floor())
}
