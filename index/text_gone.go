package index

import (
	"context"
	"errors"

	"revenant/index/internal/captures"
	"revenant/index/internal/text/ledger"
	"revenant/index/internal/text/shards"
)

// goneBatch is how many removals are dealt with in one write.
const goneBatch = 10_000

// dropGone takes out of the search the documents whose last captures have been removed, and
// corrects the dates of those that have lost only some.
func (t *textIndex) dropGone(ctx context.Context) error {
	work := t.archive.activities.begin(Indexing, 0, nil)
	defer work.end()
	return (&textRun{textIndex: t, work: work}).dropGone(ctx)
}

func (r *textRun) dropGone(ctx context.Context) error {
	var gone []captures.Gone
	for g, err := range r.archive.store.Gone() {
		if err != nil {
			return err
		}
		if len(gone) >= goneBatch && g.Key != gone[len(gone)-1].Key {
			if err := r.reconcile(ctx, gone); err != nil {
				return err
			}
			gone = gone[:0]
		}
		gone = append(gone, g)
	}
	if len(gone) == 0 {
		return nil
	}
	return r.reconcile(ctx, gone)
}

// A reconciliation brings the ledger's pages into line with the captures that they still have.
type reconciliation struct {
	*textIndex
	state     ledger.State
	batch     ledger.Batch
	deletions []shards.Change
	// redated holds a capture of each document whose dates have changed. A shard can only take
	// a document whole, so they are queued and read again.
	redated []captures.Spot
}

func (r *textRun) reconcile(ctx context.Context, gone []captures.Gone) error {
	redated, err := r.forget(ctx, gone)
	if err != nil || len(redated) == 0 {
		return err
	}
	return r.pass(ctx, r.archive.rowsAt(redated))
}

// forget deletes from the shards first, so that after a crash the removals are still queued.
func (t *textIndex) forget(ctx context.Context, gone []captures.Gone) (redated []captures.Spot, err error) {
	t.writing.Lock()
	defer t.writing.Unlock()
	r := reconciliation{textIndex: t, state: *t.state.Load(), batch: t.ledger.NewBatch()}
	seen := map[ledger.Page]bool{}
	for _, g := range gone {
		r.batch.Forget(g)
		if page := ledger.PageOf(g.Key, g.Collection); !seen[page] {
			seen[page] = true
			if err := errors.Join(ctx.Err(), r.page(g.Key, g.Collection)); err != nil {
				return nil, err
			}
		}
	}
	if len(r.deletions) > 0 {
		set, err := t.shards()
		if err == nil {
			err = set.Apply(r.deletions)
		}
		if err != nil {
			return nil, err
		}
	}
	return r.redated, t.commit(r.batch, r.state, false)
}

// survivors are the captures that a document still has.
type survivors struct {
	dates  ledger.Dates
	latest captures.Row
}

func (r *reconciliation) page(key, collection string) error {
	remaining, err := r.dropUnusedPayloads(key, collection)
	if err != nil {
		return err
	}
	for document, err := range r.ledger.Documents(ledger.PageOf(key, collection)) {
		if err != nil {
			return err
		}
		switch left := remaining[document.ID]; {
		case left == nil:
			r.deletions = append(r.deletions, shards.Change{Shard: document.Shard, ID: document.ID})
			r.batch.DeleteDocument(document.ID)
		case !left.dates.Equal(&document.Dates) || document.Generation == 0:
			document.Dates, document.Generation = left.dates, 0
			r.batch.PutDocument(&document)
			r.batch.Enqueue(&left.latest)
			r.redated = append(r.redated, left.latest.Place.Spot)
		}
	}
	return nil
}

// dropUnusedPayloads returns, by document, the captures of the payloads that stay. Those of a
// source that is about to replace another count already.
func (r *reconciliation) dropUnusedPayloads(key, collection string) (map[string]*survivors, error) {
	payloads := map[string]ledger.Payload{}
	for payload, err := range r.ledger.Payloads(ledger.PageOf(key, collection)) {
		if err != nil {
			return nil, err
		}
		payloads[payload.ID] = payload
	}
	if len(payloads) == 0 {
		return nil, nil
	}
	used, remaining := map[string]bool{}, map[string]*survivors{}
	for row, err := range r.archive.rowsOfPage(key) {
		if err != nil {
			return nil, err
		}
		source, found := r.archive.store.Source(row.Place.Source)
		payload, read := payloads[payloadID(&row, source.Collection)]
		if !found || source.State == captures.Retired || !read || !mayBeHit(&row) {
			continue
		}
		used[payload.ID] = true
		if remaining[payload.Document] == nil {
			remaining[payload.Document] = &survivors{}
		}
		remaining[payload.Document].dates.Add(row.Time)
		remaining[payload.Document].latest = row
	}
	for id, payload := range payloads {
		if !used[id] {
			r.batch.DeletePayload(payload)
			r.state.Count(payload.Fault, -1)
		}
	}
	return remaining, nil
}
