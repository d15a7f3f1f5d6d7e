package index

import (
	"context"
	"errors"
	"fmt"
	"time"

	"revenant/index/internal/captures"
)

// commitInterval is the longest that captures wait to become visible when they come slowly.
const commitInterval = time.Second

// A sourceWriter stores the captures of one source, whose path it has claimed.
type sourceWriter struct {
	archive    *Archive
	job        *job
	work       *activity
	generation uint32

	source  captures.Source // stored with every commit
	batch   *captures.Batch
	outcome Outcome
	ceded   map[string]bool // folders whose files belong to other sources

	stored, unstored int64 // captures committed, and still in the batch
	lastCommit       time.Time
	advanced         int64
	noted            map[captures.Problem]bool // those without an offset, which could repeat
}

// advance counts n more of the job's bytes as done.
func (w *sourceWriter) advance(n int64) {
	if n = min(n, w.job.size-w.advanced); n > 0 {
		w.advanced += n
		w.work.advance(n)
	}
}

func (w *sourceWriter) put(row *captures.Row) {
	row.Place.Source = w.source.ID
	w.batch.Put(row)
	w.unstored++
}

func (w *sourceWriter) note(p captures.Problem) {
	p.Source = w.source.ID
	if p.Offset < 0 {
		if w.noted[p] {
			return
		}
		if w.noted == nil {
			w.noted = map[captures.Problem]bool{}
		}
		w.noted[p] = true
	}
	w.batch.PutProblem(p)
}

func (w *sourceWriter) commitIsDue() bool {
	return w.batch.Full() || w.unstored > 0 && time.Since(w.lastCommit) >= commitInterval
}

func (w *sourceWriter) commit(ctx context.Context) error {
	if w.unstored > 0 {
		if err := w.archive.waitForSpace(ctx, w.work); err != nil {
			return err
		}
	}
	w.batch.PutSource(w.source)
	if err := w.batch.Commit(); err != nil {
		return err
	}
	w.stored, w.unstored, w.lastCommit = w.stored+w.unstored, 0, time.Now()
	return nil
}

// startOver empties the source, which is one that was never whole.
func (w *sourceWriter) startOver(ctx context.Context) error {
	w.batch, w.stored, w.unstored, w.noted = w.archive.store.NewBatch(), 0, 0, nil
	w.source.Resume, w.source.Sample, w.source.Copies, w.source.Generation = 0, 0, 0, w.generation
	if err := w.commit(ctx); err != nil {
		return err
	}
	return w.archive.empty(ctx, w.source.ID, nil)
}

// replace begins a new source in the place of the present one, which is served until finish.
func (w *sourceWriter) replace(ctx context.Context) error {
	old := w.source
	w.source, w.outcome = w.job.newSource(w.archive.store.NewSourceID(), w.generation), Replaced
	w.source.Replaces, w.source.Origin = old.Replaces, old.Origin
	if old.Replaces == 0 && w.archive.store.Tally(old.ID).Captures > 0 {
		w.source.Replaces = old.ID
	} else {
		old.State = captures.Retired
		w.batch.PutSource(old)
	}
	return w.commit(ctx)
}

// errDecayed marks a file that is not let replace its earlier, better self.
var errDecayed = errors.New("it is now damaged")

// refuseIfDecayed withdraws a replacement that has lost captures to new damage, since only Remove
// may drop them: the file may yet be restored.
func (w *sourceWriter) refuseIfDecayed(ctx context.Context) error {
	if w.source.Replaces == 0 {
		return nil
	}
	if err := w.commit(ctx); err != nil {
		return err
	}
	before, now := w.archive.store.Tally(w.source.Replaces), w.archive.store.Tally(w.source.ID)
	if now.Captures >= before.Captures || now.Lost <= before.Lost {
		return nil
	}
	cause := fmt.Errorf("%w, and only %d of its %d captures can be read", errDecayed, now.Captures, before.Captures)
	for p, err := range w.archive.store.Problems(w.source.ID, "") {
		if err == nil && p.Lost && p.Offset >= 0 {
			cause = fmt.Errorf("%w; see offset %d", cause, p.Offset)
			break
		}
	}
	w.source.State, w.stored = captures.Retired, 0
	return errors.Join(w.commit(ctx), &SourceError{Path: w.source.Path, Changed: true, Err: cause})
}

// finish marks the source whole, and in the same step retires those that it stands in for.
func (w *sourceWriter) finish(ctx context.Context, superseded ...captures.Source) error {
	if old, found := w.archive.store.Source(w.source.Replaces); found {
		superseded = append(superseded, old)
	}
	for _, old := range superseded {
		old.State = captures.Retired
		w.batch.PutSource(old)
		w.outcome = Replaced
	}
	w.source.State, w.source.Replaces, w.source.Generation = captures.Whole, 0, w.generation
	return w.commit(ctx)
}
