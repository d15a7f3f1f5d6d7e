package index

import (
	"context"
	"errors"
	"iter"
	"strconv"

	"revenant/index/internal/text/ledger"
	"revenant/index/internal/text/ranking"
	"revenant/index/internal/text/shards"
	"revenant/index/urlkey"
)

// A textBatch is one write of the text phase. It has three steps, and a crash between them only
// leads to the same write again:
//
//  1. The ledger says which shard each document goes to, so that none is ever lost track of.
//  2. The shards take the documents.
//  3. The ledger says that they have, and the captures leave the queue.
type textBatch struct {
	*textRun
	state        ledger.State
	shard        int
	intent, done ledger.Batch
	payloads     map[string]ledger.Payload
	documents    map[string]*changedDocument
}

type changedDocument struct {
	ledger.Document
	item *textItem
}

func (r *textRun) newBatch(shard int) *textBatch {
	return &textBatch{
		textRun: r, state: *r.state.Load(), shard: shard, intent: r.ledger.NewBatch(), done: r.ledger.NewBatch(),
		payloads: map[string]ledger.Payload{}, documents: map[string]*changedDocument{},
	}
}

func (r *textRun) write(ctx context.Context, items []*textItem) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	set, err := r.shards()
	if err != nil {
		return err
	}
	shard, err := set.Current()
	if err != nil {
		return err
	}
	b := r.newBatch(shard)
	for _, item := range items {
		isDone, err := b.take(ctx, item)
		if err != nil {
			return err
		}
		if isDone {
			b.done.Dequeue(&item.capture.row)
		}
	}
	changes := b.changes()
	if err := r.commit(b.intent, b.state, len(changes) > 0); err != nil {
		return err
	}
	if err := set.Apply(changes); err != nil {
		return err
	}
	if err := b.wake(items); err != nil {
		return err
	}
	b.state.Shards = set.Len()
	return r.commit(b.done, b.state, false)
}

// take checks again, now under the lock, what an item was prepared by, and reports whether its
// capture can leave the queue.
func (b *textBatch) take(ctx context.Context, item *textItem) (isDone bool, err error) {
	row := &item.capture.row
	if item.outcome == notAPage {
		return true, nil
	}
	if fingerprint, exists, err := b.archive.store.Fingerprint(row.Place.Spot); err != nil || !exists || fingerprint != row.Place.Fingerprint {
		return false, err
	}
	switch item.outcome {
	case fresh:
		return true, b.put(item)
	case known:
		isDone, err = b.knows(item)
	case noOriginal:
		if _, err = b.archive.original(ctx, item.capture, &blockList{}); errors.Is(err, ErrNoOriginal) {
			b.wait(item)
			return true, nil
		}
	default:
		if sourceErr := new(SourceError); b.obstacle == nil && !errors.As(item.err, &sourceErr) {
			b.obstacle = item.err
		}
		return false, nil
	}
	b.again = b.again || !isDone
	return isDone, err
}

func (b *textBatch) put(item *textItem) error {
	if err := b.putPayload(item); err != nil || item.terms == nil {
		return err
	}
	id := item.payload.Document
	if changed := b.documents[id]; changed != nil {
		changed.Dates.Add(item.capture.Time)
		return nil
	}
	document, found, err := b.ledger.Document(id)
	if err != nil || document.Generation >= item.payload.Generation && document.Dates.Covers(item.capture.Time) {
		return err
	}
	if !found {
		document = ledger.Document{ID: id, Shard: b.shard, Title: item.title}
	}
	document.Dates.Add(item.capture.Time)
	b.documents[id] = &changedDocument{document, item}
	return nil
}

func (b *textBatch) putPayload(item *textItem) error {
	old, found := b.payloads[item.payload.ID]
	if !found {
		var err error
		if old, found, err = b.ledger.Payload(item.payload.ID); err != nil {
			return err
		}
	}
	if found && old == item.payload {
		return nil
	}
	if found {
		b.intent.DeletePayload(old)
		b.state.Count(old.Fault, -1)
	}
	b.intent.PutPayload(item.payload, item.reason)
	b.intent.PutLinks(item.payload.ID, item.links)
	b.state.Count(item.payload.Fault, 1)
	b.payloads[item.payload.ID] = item.payload
	return nil
}

// changes puts the documents in the ledger's two batches, and returns them for the shards.
func (b *textBatch) changes() []shards.Change {
	changes := make([]shards.Change, 0, len(b.documents))
	for id, changed := range b.documents {
		item := changed.item
		changed.Generation = 0
		b.intent.PutDocument(&changed.Document)
		if item.kind.IsDocument() {
			b.intent.PutText(id, item.title, item.body)
		}
		changed.Generation = item.payload.Generation
		b.done.PutDocument(&changed.Document)

		item.terms.Note = ranking.Note(item.capture.URL, item.capture.Key, item.kind, &changed.Dates)
		if item.lender != "" {
			item.terms.Note = ranking.WithLender(item.terms.Note, item.lender)
		}
		for _, year := range changed.Dates.Years {
			item.terms.Tags = append(item.terms.Tags, yearTag+strconv.Itoa(year))
		}
		changes = append(changes, shards.Change{Shard: changed.Shard, ID: id, Document: item.terms})
	}
	return changes
}

// wait notes all by which a revisit's original could be known when it comes.
func (b *textBatch) wait(item *textItem) {
	row := &item.capture.row
	if namesPayload(row) {
		b.intent.Wait(row.Place.Spot, ledger.ByDigest(row.Digest))
	}
	key := row.Key
	if row.Refers.URL != "" {
		key = urlkey.Key(row.Refers.URL)
	}
	b.intent.Wait(row.Place.Spot, ledger.ByKey(key))
}

// wake queues the revisits that wait for any of the items.
func (b *textBatch) wake(items []*textItem) error {
	if waiting, err := yieldsAny(b.ledger.Waiters("")); !waiting || err != nil {
		return err
	}
	woken := map[ledger.Awaited]bool{}
	for _, item := range items {
		row := &item.capture.row
		for _, what := range []ledger.Awaited{ledger.ByDigest(row.Digest), ledger.ByKey(row.Key)} {
			if item.capture.Revisit || item.outcome == unreached || woken[what] {
				continue
			}
			woken[what] = true
			if err := b.requeue(what); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *textBatch) requeue(what ledger.Awaited) error {
	for waiter, err := range b.ledger.Waiters(what) {
		if err != nil {
			return err
		}
		revisit, exists, err := b.archive.store.At(waiter.Spot)
		if err != nil {
			return err
		}
		if b.done.StopWaiting(waiter); exists {
			b.done.Enqueue(&revisit)
			b.again = true
			if !b.covers(waiter.Spot.Source) {
				b.woken = append(b.woken, waiter.Spot)
			}
		}
	}
	return nil
}

func yieldsAny[T any](values iter.Seq2[T, error]) (bool, error) {
	for _, err := range values {
		return err == nil, err
	}
	return false, nil
}
