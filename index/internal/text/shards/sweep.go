package shards

import (
	"context"
	"runtime"
	"sync/atomic"

	"github.com/blevesearch/bleve/v2/index/scorch"
	"github.com/blevesearch/bleve/v2/search"
	index "github.com/blevesearch/bleve_index_api"
	"golang.org/x/sync/errgroup"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/segments"
)

// maxWorkers is how many shards one search reads at a time. Each takes up to 4 MB for its scores.
const maxWorkers = 3

// working counts the goroutines that read shards, for all searches in the process.
var working atomic.Int32

// shardWork is what one goroutine does with each shard that falls to it.
type shardWork func(*scorch.IndexSnapshot) error

// inParallel shares the shards out among some goroutines. It calls newWork for each of them, before that starts.
func (e *evaluation) inParallel(newWork func(context.Context) shardWork) error {
	queue := make(chan *scorch.IndexSnapshot, len(e.snapshots))
	for _, snapshot := range e.snapshots {
		queue <- snapshot
	}
	close(queue)
	group, ctx := errgroup.WithContext(e.ctx)
	// Go shares the cores equally between goroutines, so every one beyond the number of cores would delay replay.
	idleCores := runtime.GOMAXPROCS(0) - int(working.Load())
	workers := min(len(e.snapshots), max(idleCores, 1), maxWorkers)
	working.Add(int32(workers))
	defer working.Add(-int32(workers))
	for range workers {
		work := newWork(ctx)
		group.Go(func() error {
			for snapshot := range queue {
				err := segments.Guard(e.dir, func() error { return work(snapshot) })
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// A sweeper takes the matches that it wants from one shard after another, a segment at a time.
type sweeper interface {
	// enter is called with each segment that has a match.
	enter(segment segments.Scanner) error
	// next returns the first document in [from, to) of the segment that would be wanted if it matched, or else to.
	next(from, to uint32) uint32
	// take is called with the wanted matches in order, although next may have gone further by then. It must copy a
	// match to keep it.
	take(document uint32, m *engine.Match)
}

// sweep offers the matches of all shards to sweepers that work in parallel.
func (e *evaluation) sweep(newSweeper func() sweeper) error {
	return e.inParallel(func(ctx context.Context) shardWork {
		s := &shardSweep{ctx: ctx, request: e.request, hasPeriod: !e.request.Period.IsZero(), sweeper: newSweeper()}
		return s.run
	})
}

// A sweeperPair lets two sweepers share one sweep. The first is asked to look further ahead, so it should be
// the one that does so more cheaply. The pair's own next must not be asked to go back within a segment.
type sweeperPair struct {
	first, second sweeper
	firstNext     uint32 // the first's last answer
}

func (p *sweeperPair) enter(segment segments.Scanner) error {
	p.firstNext = 0
	if err := p.first.enter(segment); err != nil {
		return err
	}
	return p.second.enter(segment)
}

func (p *sweeperPair) next(from, to uint32) uint32 {
	if p.firstNext <= from {
		p.firstNext = p.first.next(from, to)
	}
	return p.second.next(from, p.firstNext)
}

func (p *sweeperPair) take(document uint32, m *engine.Match) {
	for _, s := range [...]sweeper{p.first, p.second} {
		if s.next(document, document+1) == document {
			s.take(document, m)
		}
	}
}

// A shardSweep advances a shard's searcher and a sweeper in turn, until both are at one document.
type shardSweep struct {
	ctx       context.Context
	request   *engine.Request
	hasPeriod bool
	sweeper   sweeper

	searcher search.Searcher
	pool     search.SearchContext
	copier   matchCopier
	waiting  []uint32 // the wanted matches that have not been offered yet
	offered  engine.Match
	target   index.IndexInternalID
	match    uint64 // the number in the shard of the document that the searcher is at
	ended    bool   // the searcher has no more matches
}

func (s *shardSweep) run(snapshot *scorch.IndexSnapshot) (err error) {
	s.searcher, err = newSearcher(s.ctx, snapshot, s.request)
	if err != nil {
		return err
	}
	defer s.searcher.Close()
	s.pool.DocumentMatchPool = search.NewDocumentMatchPool(s.searcher.DocumentMatchPoolSize()+1, 0)
	err = s.moveTo(s.searcher.Next(&s.pool))
	start := uint64(0)
	for _, part := range snapshot.Segments() {
		if err != nil {
			break
		}
		err = s.sweepSegment(part, start)
		start += part.Segment().Count()
	}
	return err
}

// sweepSegment sweeps a segment, whose first document has the number start in the shard.
func (s *shardSweep) sweepSegment(part *scorch.SegmentSnapshot, start uint64) error {
	end := start + part.Segment().Count()
	if s.ended || s.match >= end {
		return nil
	}
	segment, err := segments.NewScanner(part.Segment())
	if err == nil {
		err = s.sweeper.enter(segment)
	}
	for err == nil && !s.ended && s.match < end {
		err = s.gather(segment, start)
		if err == nil {
			err = s.offerWaiting(segment)
		}
	}
	return err
}

// stepsAtOnce is how often the searcher is advanced before the matches are read. The processor can then fetch
// many of them from memory at once, and that wait is most of their cost.
const stepsAtOnce = 64

// gather finds some more of the wanted matches in a segment.
func (s *shardSweep) gather(segment segments.Scanner, start uint64) error {
	s.waiting = s.waiting[:0]
	end := start + segment.Count()
	for step := 0; step < stepsAtOnce && !s.ended && s.match < end; step++ {
		document := uint32(s.match - start)
		wanted := s.nextInPeriod(segment, document)
		if wanted == document {
			s.waiting = append(s.waiting, document)
			wanted = s.nextInPeriod(segment, document+1)
		}
		s.target = index.NewIndexInternalID(s.target, start+uint64(wanted))
		if err := s.moveTo(s.searcher.Advance(&s.pool, s.target)); err != nil {
			return err
		}
	}
	return s.ctx.Err()
}

func (s *shardSweep) offerWaiting(segment segments.Scanner) error {
	segment.Preload(s.waiting)
	for _, document := range s.waiting {
		if err := s.offer(segment, document); err != nil {
			return err
		}
	}
	return nil
}

// nextInPeriod is the sweeper's next, but passes over the documents whose dates lie outside the period.
func (s *shardSweep) nextInPeriod(segment segments.Scanner, from uint32) uint32 {
	end := uint32(segment.Count())
	wanted := s.sweeper.next(from, end)
	for s.hasPeriod && wanted < end {
		_, attributes, err := segment.Stored(wanted)
		first, last, _ := cutDates(attributes)
		first, last = s.request.Clamp(first, last)
		if first <= last || err != nil { // offer meets the error again.
			break
		}
		wanted = s.sweeper.next(wanted+1, end)
	}
	return wanted
}

func (s *shardSweep) moveTo(found *search.DocumentMatch, err error) error {
	s.ended = found == nil
	if found != nil {
		s.match = found.IndexInternalID.Value()
		s.pool.DocumentMatchPool.Put(found)
	}
	return err
}

func (s *shardSweep) offer(segment segments.Scanner, document uint32) error {
	id, attributes, err := segment.Stored(document)
	if err != nil {
		return err
	}
	m := &s.offered
	borrowMatch(id, attributes, m)
	// A recounter reads most of a search's matches, and keeps only hashes of them.
	if _, isRecounter := s.sweeper.(*recounter); !isRecounter || s.request.Review.Covers(m) {
		s.copier.copyStrings(m)
	}
	if !s.request.Keeps(m) {
		return nil
	}
	if s.request.Order != engine.Relevant {
		m.Date = s.request.SortDate(s.request.Dates(&m.Attributes))
	}
	s.sweeper.take(document, m)
	return nil
}
