package index

import (
	"context"
	"errors"
	"iter"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"revenant/index/internal/captures"
)

// A batch of the text phase is written when it reaches any of these. Larger ones leave less to
// merge, but a posting takes some 30 bytes while a segment is built. The first batches get
// less time, so that something can be found soon.
const (
	textBatchPostings = 4_000_000
	textBatchCaptures = 8_000
	textBatchTime     = 10 * time.Second

	maxTextWorkers = 8
)

// IndexText makes searchable the captures that are not yet. Those whose source is offline stay
// pending. A second call waits for the first. The progress function may be nil.
func (a *Archive) IndexText(ctx context.Context, progress func(Progress)) error {
	t := a.text
	select {
	case t.running <- struct{}{}:
		defer func() { <-t.running }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return a.indexText(ctx, nil, progress)
}

// indexText does the pending captures of some sources, or of all if ids is nil, and the revisits
// that waited for them. It does not wait for another run: their writes take turns.
func (a *Archive) indexText(ctx context.Context, ids []uint32, progress func(Progress)) error {
	slices.Sort(ids)
	var total int64
	if ids == nil {
		total = a.Status().TextPending
	}
	for _, id := range ids {
		total += a.store.Tally(id).Pending
	}
	work := a.activities.begin(Indexing, total, progress)
	defer work.end()
	work.next(Indexing, total)

	// Removals come last, so that a document which a replaced source shares with its replacement stays.
	run := textRun{textIndex: a.text, work: work, sources: ids, again: true}
	for run.again {
		run.again = false
		woken := run.woken
		run.woken = nil
		for _, rows := range []iter.Seq2[captures.Row, error]{run.queued, a.rowsAt(woken)} {
			if err := run.pass(ctx, rows); err != nil {
				return err
			}
		}
		if err := run.dropGone(ctx); err != nil {
			return err
		}
	}
	return errors.Join(run.obstacle, a.store.Sync())
}

// rowsAt yields the rows that still lie at some spots.
func (a *Archive) rowsAt(spots []captures.Spot) iter.Seq2[captures.Row, error] {
	return func(yield func(captures.Row, error) bool) {
		for _, spot := range spots {
			if row, found, err := a.store.At(spot); (found || err != nil) && !yield(row, err) {
				return
			}
		}
	}
}

// A textRun is one call of indexText.
type textRun struct {
	*textIndex
	work     *activity
	sources  []uint32        // sorted; nil for all
	woken    []captures.Spot // revisits that the run has queued in other sources
	again    bool            // a pass has queued captures that it may already have gone by
	obstacle error           // the first reason, other than its source, for which a capture stayed pending
}

// pass indexes queued rows: workers read and analyse captures, one goroutine gathers the
// results, and another writes each batch while the next is being gathered.
func (r *textRun) pass(ctx context.Context, rows iter.Seq2[captures.Row, error]) error {
	group, ctx := errgroup.WithContext(ctx)
	queue, results, batches := make(chan Capture, 64), make(chan *textItem, 16), make(chan []*textItem)
	group.Go(func() error {
		defer close(queue)
		return r.feed(ctx, rows, queue)
	})
	group.Go(func() error {
		defer close(results)
		var workers sync.WaitGroup
		for range min(runtime.GOMAXPROCS(0), maxTextWorkers) {
			workers.Go(func() {
				for c := range queue {
					if ctx.Err() == nil {
						item := r.prepare(ctx, c)
						if send(ctx, results, item) && item.outcome != unreached {
							r.work.advance(1)
						}
					}
				}
			})
		}
		workers.Wait()
		return nil
	})
	group.Go(func() error {
		defer close(batches)
		gather(ctx, results, batches)
		return ctx.Err()
	})
	group.Go(func() error {
		for batch := range batches {
			if err := r.archive.waitForSpace(ctx, r.work); err != nil {
				return err
			}
			if err := r.write(ctx, batch); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

func (r *textRun) feed(ctx context.Context, rows iter.Seq2[captures.Row, error], queue chan<- Capture) error {
	for row, err := range rows {
		if err != nil {
			return err
		}
		if c, visible := r.archive.capture(&row); visible && !send(ctx, queue, c) {
			return ctx.Err()
		}
	}
	return nil
}

// queued yields the pending rows of those of the run's sources that can be read now.
func (r *textRun) queued(yield func(captures.Row, error) bool) {
	store := r.archive.store
	for _, source := range store.SourcesWhere(func(s *captures.Source, _ *captures.Tally) bool { return r.covers(s.ID) && s.Visible() }) {
		if store.Tally(source.ID).Pending == 0 || !isOnline(&source) {
			continue
		}
		for row, err := range store.Pending(source.ID) {
			if !yield(row, err) {
				return
			}
		}
	}
}

func (r *textRun) covers(source uint32) bool {
	_, listed := slices.BinarySearch(r.sources, source)
	return listed || r.sources == nil
}

// isOnline reports whether a source, or at least a copy of part of it, can be reached.
func isOnline(source *captures.Source) bool {
	return exists(source.Path) || source.Copies > 0
}

func gather(ctx context.Context, results <-chan *textItem, batches chan<- []*textItem) {
	var batch []*textItem
	postings, began, allowed := 0, time.Now(), time.Second
	for item := range results {
		batch, postings = append(batch, item), postings+item.weight()
		if postings >= textBatchPostings || len(batch) >= textBatchCaptures || time.Since(began) >= allowed {
			send(ctx, batches, batch)
			batch, postings, began, allowed = nil, 0, time.Now(), min(2*allowed, textBatchTime)
		}
	}
	if len(batch) > 0 {
		send(ctx, batches, batch)
	}
}

// send reports whether the value was taken before the context ended.
func send[T any](ctx context.Context, to chan<- T, value T) bool {
	select {
	case to <- value:
		return true
	case <-ctx.Done():
		return false
	}
}
