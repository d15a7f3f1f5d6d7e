package captures

import (
	"errors"

	"revenant/index/internal/fuzzy"
	"revenant/internal/codec"
	"revenant/internal/privacy"
	"revenant/internal/rows"

	"github.com/cockroachdb/pebble/v2"
)

// A Batch gathers changes that Commit applies all at once. It belongs to one goroutine.
type Batch struct {
	store        *Store
	batch        *pebble.Batch
	err          error
	counts       map[uint32]*Counts // what to add to the counts of each source
	sites        map[siteOfSource]*SiteCounts
	sources      []Source
	dropped      []uint32
	rows         int    // that were put or removed
	emptying     uint32 // the source whose rows are all being removed
	queueChanges []queueChange
}

// NewBatch returns an empty batch. One that is never committed needs no cleaning up.
func (s *Store) NewBatch() *Batch {
	return &Batch{store: s, batch: s.db.NewBatch(), counts: map[uint32]*Counts{}, sites: map[siteOfSource]*SiteCounts{}}
}

// Put adds a row at a location that is free, and queues it for the text phase. A listed row is not queued, since
// its text would take reading the source that its index stands in for.
func (b *Batch) Put(row *rows.Row) {
	entry := locationEntry{urlKey: row.Key, time: row.Time, fingerprint: row.Place.Fingerprint, aliases: row.Aliases}
	if !row.Flags.Has(rows.Revisit) {
		entry.recordHash = recordHash(row.RecordID)
	}
	b.put(row, &entry)
}

// PutFrom adds a row that was read from a store, which may be this one. A row that has been read lacks its
// aliases and its record id, so PutFrom takes those from that store.
func (b *Batch) PutFrom(from *Store, row *rows.Row) {
	entry, found, err := from.locationEntry(row.Place.Location)
	if !found || err != nil {
		b.fail(err)
		return
	}
	entry.fingerprint = row.Place.Fingerprint
	b.put(row, &entry)
}

// MarkHolder gives a stored row, found by its location, the flag HoldsFiles or HoldsRecords. That
// changes no count and no text.
func (b *Batch) MarkHolder(row *rows.Row, flag rows.Flags) {
	row.Flags |= flag
	b.set(rowKey(row.Key, row.Time, row.Place.Location), encodeRow(row))
	if flag == rows.HoldsRecords {
		b.set(appendLocation(holderTable.key(), row.Place.Location), nil)
	}
}

func (b *Batch) put(row *rows.Row, entry *locationEntry) {
	location := row.Place.Location
	b.set(rowKey(row.Key, row.Time, location), encodeRow(row))
	b.set(appendLocation(locationTable.key(), location), entry.encode())
	for _, key := range indexKeys(row, entry) {
		b.set(key, nil)
	}
	if !row.Flags.Has(rows.Listed) {
		b.EnqueueNew(row)
	}
	b.count(row, 1)
}

// EnqueueNew hands to the text phase a listed row that has just been put in this batch.
func (b *Batch) EnqueueNew(row *rows.Row) {
	b.set(queueKey(row.Place.Location), nil)
	b.countsOf(row.Place.Source).Pending++
}

// Remove takes out a stored row that was found by its location, and notes it for the text phase.
func (b *Batch) Remove(row *rows.Row) {
	location := row.Place.Location
	entry, found, err := b.store.locationEntry(location)
	if !found || err != nil {
		b.fail(err)
		return
	}
	b.Dequeue(row)
	b.delete(rowKey(row.Key, row.Time, location))
	b.delete(appendLocation(locationTable.key(), location))
	for _, key := range indexKeys(row, &entry) {
		b.delete(key)
	}
	source, _ := b.store.Source(location.Source)
	b.QueueRemoval(Removal{Key: row.PageKey(), Collection: source.Collection, Digest: row.Digest})
	b.count(row, -1)
}

// Purge is like Remove, for a caller that removes every row of the source. It also deletes the source's
// SiteCounts, which Remove would leave at zero.
func (b *Batch) Purge(row *rows.Row) {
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

// Size returns the bytes that the changes take.
func (b *Batch) Size() int {
	return b.batch.Len()
}

// Commit applies the changes and leaves the batch empty for more. They survive a power cut only
// after Sync; a crash loses whole batches, the last ones first.
func (b *Batch) Commit() error {
	s := b.store
	defer func() { *b = *s.NewBatch() }()
	defer b.batch.Close()
	changesCaptures := b.rows+len(b.sources)+len(b.dropped) > 0
	b.mergeSites()

	s.commitLock.Lock()
	defer s.commitLock.Unlock()
	// The queue changes go first, so that a row put in the place of a removed one stays queued.
	changes := b.batch
	b.batch = s.db.NewBatch()
	defer b.batch.Close()
	b.fail(b.applyQueueChanges())
	b.fail(b.batch.Apply(changes, nil))
	counts := b.storeCounts()
	if len(b.sources) > 0 {
		b.set(lastIDTable.key(), codec.Encoder{}.Uint(uint64(s.lastID.Load())))
	}
	if b.err != nil || b.batch.Empty() {
		return b.err
	}
	if s.owesFuzzyVersion.Swap(false) {
		b.Set(Work, fuzzyVersionName, []byte(fuzzy.Version))
	}
	number := s.commits.Load() + 1
	b.delete(commitKey(number - 1))
	b.set(commitKey(number), nil)
	if err := s.guard.AwaitRoom(s.db); err != nil {
		return s.describe(err)
	}
	if err := b.batch.Commit(pebble.NoSync); err != nil {
		return s.describe(err)
	}
	s.update(b.sources, counts, b.dropped)
	s.commits.Store(number)
	if changesCaptures {
		s.version.Add(1)
	}
	return s.Failure()
}

// CommitIfFull commits the batch if it is Full.
func (b *Batch) CommitIfFull() error {
	if !b.Full() {
		return nil
	}
	return b.Commit()
}

// CommitSynced commits, and returns once the changes would survive a power cut.
func (b *Batch) CommitSynced() error {
	if err := b.Commit(); err != nil {
		return err
	}
	return b.store.Sync()
}

func (b *Batch) count(row *rows.Row, n int64) {
	counts := b.countsOf(row.Place.Source)
	counts.Captures += n
	b.rows++
	if row.Recovery.HasDates() {
		counts.DatedRecoveries += n
	}
	if row.Flags.Has(rows.Private) {
		counts.Private += n
		if row.Why != privacy.None {
			counts.PrivateFiles += n
		}
		return
	}
	counts.AddYear(row.Time.Year(), n)
	b.countInSite(row, n)
}

func (b *Batch) set(key, value []byte) { b.fail(b.batch.Set(key, value, nil)) }
func (b *Batch) delete(key []byte)     { b.fail(b.batch.Delete(key, nil)) }

func (b *Batch) fail(err error) {
	if err != nil {
		b.err = errors.Join(b.err, err)
	}
}
