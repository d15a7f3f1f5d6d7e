package fulltext

import (
	"cmp"
	"context"

	"revenant/index/internal/text/doctable"
	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/shards"
	"revenant/internal/damage"
)

// Check returns the first damage in the shards' files. It reads the smallest segments whole, up to a
// budget in bytes. With a negative budget it reads every byte, and also compares the shards' documents
// with those in the document table.
func (t *Index) Check(ctx context.Context, budget int64) error {
	if err := cmp.Or(t.inspect(ctx, budget), t.Failure()); err != nil {
		return err
	}
	if budget >= 0 {
		return nil
	}
	t.writing.Lock()
	defer t.writing.Unlock()
	return t.compare(ctx, disagreements{
		absent: func(doctable.Document) error { return damage.At(t.dir, "some of its documents are lost") },
		stray:  func(engine.Ref) error { return damage.At(t.dir, "it has documents that belong to no capture") },
	})
}

func (t *Index) inspect(ctx context.Context, budget int64) error {
	t.opening.Lock()
	opened := t.opened.Load()
	if opened == nil {
		// The shards must not be opened while they are being read from outside.
		defer t.opening.Unlock()
		return shards.Inspect(ctx, t.dir, t.state.Load().Shards, budget)
	}
	t.opening.Unlock()
	if set, hasFiles := opened.Engine.(*shards.Set); hasFiles {
		return set.Inspect(ctx, budget)
	}
	return nil
}

// disagreements holds the functions that compare calls for each document that only one side has.
type disagreements struct {
	absent func(doctable.Document) error // it is only in the document table
	stray  func(engine.Ref) error        // it is only in a shard
}

// compare finds the documents on which the shards and the document table disagree. It ignores a document
// whose write or removal was interrupted. The caller holds the writing lock.
func (t *Index) compare(ctx context.Context, found disagreements) error {
	e, err := t.engine()
	if err != nil {
		return err
	}
	for ref, err := range e.Documents(ctx) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		listed, err := t.isListed(ref)
		if err != nil {
			return err
		}
		if listed {
			continue
		}
		if err := found.stray(ref); err != nil {
			return err
		}
	}
	for document, err := range t.docTable.Documents("") {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		lost, err := t.isLost(ctx, e, &document)
		if err != nil {
			return err
		}
		if !lost {
			continue
		}
		if err := found.absent(document); err != nil {
			return err
		}
	}
	return nil
}

// isListed reports whether the document table has a document, and places it in the same shard.
func (t *Index) isListed(ref engine.Ref) (bool, error) {
	document, found, err := t.docTable.Document(ref.ID)
	return found && document.Shard == ref.Shard, err
}

// isLost reports whether a document is missing from its shard although no write or removal of it is due.
func (t *Index) isLost(ctx context.Context, e engine.Engine, document *doctable.Document) (bool, error) {
	if document.Generation == 0 {
		return false, nil
	}
	if has, err := e.Has(ctx, engine.Ref{Shard: document.Shard, ID: document.ID}); has || err != nil {
		return false, err
	}
	key, _ := doctable.SplitID(document.ID)
	gone, err := t.store.HasRemoval(key)
	return !gone && err == nil, err
}

// Repair rebuilds each damaged shard from its sound segments, and queues the captures whose text
// was lost. The shards must not have been opened yet.
func (t *Index) Repair(ctx context.Context) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	state := *t.state.Load()
	if err := shards.Repair(ctx, t.dir, state.Shards, t.isListed); err != nil {
		return err
	}
	batch := t.docTable.NewBatch()
	var strays []engine.Change
	err := t.compare(ctx, disagreements{
		absent: func(document doctable.Document) error { return t.requeue(batch, document) },
		stray: func(ref engine.Ref) error {
			strays = append(strays, engine.Change{Shard: ref.Shard, ID: ref.ID})
			return nil
		},
	})
	if err != nil {
		return err
	}
	e := t.opened.Load()
	if len(strays) > 0 {
		// A stray document may be that of a private source which has been removed.
		if err := e.Apply(ctx, strays); err != nil {
			return err
		}
		if err := e.Scrub(ctx); err != nil {
			return err
		}
	}
	state.Shards = e.Len()
	return t.commit(batch, state, true)
}

// requeue has the text phase write a document again, when its captures can next be read.
func (t *Index) requeue(batch doctable.Batch, document doctable.Document) error {
	document.Generation = 0
	batch.PutDocument(&document)
	key, _ := doctable.SplitID(document.ID)
	for row, err := range t.rowsOfPage(key) {
		if err != nil {
			return err
		}
		// Only a row that is found by its location can be queued.
		row, _, err = t.store.At(row.Place.Location)
		if err != nil {
			return err
		}
		batch.Enqueue(&row)
	}
	return batch.CommitIfFull()
}
