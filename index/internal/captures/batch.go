package captures

import (
	"errors"

	"github.com/cockroachdb/pebble/v2"
)

// A Batch gathers changes that Commit applies all at once. It belongs to one goroutine.
type Batch struct {
	store        *Store
	batch        *pebble.Batch
	err          error
	tallies      map[uint32]*Tally // what to add to each source's tally
	sites        map[siteOfSource]*SiteTally
	sources      []Source
	dropped      []uint32
	emptying     uint32 // the source whose rows are all being removed
	queueChanges []queueChange
}

// NewBatch returns an empty batch. One that is never committed needs no cleaning up.
func (s *Store) NewBatch() *Batch {
	return &Batch{store: s, batch: s.db.NewBatch(), tallies: map[uint32]*Tally{}, sites: map[siteOfSource]*SiteTally{}}
}

// Put adds a row at a spot that is free, and queues it for the text phase.
func (b *Batch) Put(row *Row) {
	spot := row.Place.Spot
	entry := spotEntry{urlKey: row.Key, time: row.Time, fingerprint: row.Place.Fingerprint, aliases: row.Aliases}
	if !row.Flags.Has(Revisit) {
		entry.recordHash = recordHash(row.RecordID)
	}
	b.set(rowKey(row.Key, row.Time, spot), encodeRow(row))
	b.set(appendSpot(spotTable.key(), spot), entry.encode())
	for _, key := range indexKeys(row, &entry) {
		b.set(key, nil)
	}
	b.set(queueKey(spot), nil)
	b.tally(spot.Source).Pending++
	b.count(row, 1)
}

// Remove takes out a stored row that was found by its spot, and notes it for the text phase.
func (b *Batch) Remove(row *Row) {
	spot := row.Place.Spot
	entry, found, err := b.store.spotEntry(spot)
	if !found || err != nil {
		b.fail(err)
		return
	}
	b.Dequeue(row)
	b.delete(rowKey(row.Key, row.Time, spot))
	b.delete(appendSpot(spotTable.key(), spot))
	for _, key := range indexKeys(row, &entry) {
		b.delete(key)
	}
	source, _ := b.store.Source(spot.Source)
	b.set(Gone{Key: row.PageKey(), Collection: source.Collection, Digest: row.Digest}.key(), nil)
	b.count(row, -1)
}

// Purge is Remove for a caller that removes every row of the source. It leaves no site tallies.
func (b *Batch) Purge(row *Row) {
	b.emptying = row.Place.Source
	b.Remove(row)
}

// Set stores a value in a table.
func (b *Batch) Set(t Table, key string, value []byte) {
	b.set(t.key(key), value)
}

// Delete removes a key from a table.
func (b *Batch) Delete(t Table, key string) {
	b.delete(t.key(key))
}

// Full reports whether the batch has grown enough to be worth committing.
func (b *Batch) Full() bool {
	return b.batch.Len() >= 1<<20
}

// Commit applies the changes and leaves the batch empty for more. They survive a power cut only
// after Sync; a crash loses whole batches, the last ones first.
func (b *Batch) Commit() error {
	s := b.store
	defer func() { *b = *s.NewBatch() }()
	defer b.batch.Close()
	changesCaptures := len(b.sites)+len(b.sources)+len(b.dropped) > 0
	b.mergeSites()

	s.commitLock.Lock()
	defer s.commitLock.Unlock()
	// The queue changes go first, so that a row put in the place of a removed one stays queued.
	changes := b.batch
	b.batch = s.db.NewBatch()
	defer b.batch.Close()
	b.fail(b.applyQueueChanges())
	b.fail(b.batch.Apply(changes, nil))
	tallies := b.storeTallies()
	if len(b.sources) > 0 {
		b.set(lastIDTable.key(), Encoder{}.Uint(uint64(s.lastID.Load())))
	}
	if b.err != nil {
		return b.err
	}
	if err := s.iterators.without(func() error { return b.batch.Commit(pebble.NoSync) }); err != nil {
		return err
	}
	s.update(b.sources, tallies, b.dropped)
	if s.commits.Add(1); changesCaptures {
		s.version.Add(1)
	}
	return nil
}

// CommitSynced commits, and returns once the changes would survive a power cut.
func (b *Batch) CommitSynced() error {
	if err := b.Commit(); err != nil {
		return err
	}
	return b.store.Sync()
}

func (b *Batch) count(row *Row, n int64) {
	tally := b.tally(row.Place.Source)
	tally.Captures += n
	if row.Flags.Has(Private) {
		tally.Private += n
		return
	}
	tally.addYear(row.Time.Year(), n)
	b.countInSite(row, n)
}

func (b *Batch) set(key, value []byte) { b.fail(b.batch.Set(key, value, nil)) }
func (b *Batch) delete(key []byte)     { b.fail(b.batch.Delete(key, nil)) }

func (b *Batch) fail(err error) {
	if err != nil {
		b.err = errors.Join(b.err, err)
	}
}
