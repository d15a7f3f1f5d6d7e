package captures

import (
	"bytes"
	"iter"
)

// Pending yields, in the order in which they lie, the rows of a source that await the text
// phase. It sees the queue as it was when the iteration began.
func (s *Store) Pending(source uint32) iter.Seq2[Row, error] {
	prefix := queueTable.sourceKey(source)
	return decoded(s.between(prefix, after(prefix)), func(e Entry) (Row, bool, error) {
		key := Decode(e.Key)
		return s.At(key.spot())
	})
}

// Enqueue hands a stored row, found by its spot, to the text phase again.
func (b *Batch) Enqueue(row *Row) {
	b.queueChanges = append(b.queueChanges, queueChange{row.Place.Spot, row.Place.Fingerprint, true})
}

// Dequeue says that the text phase is done with a row that Pending gave. It has no effect if
// the row has been removed or replaced since.
func (b *Batch) Dequeue(row *Row) {
	b.queueChanges = append(b.queueChanges, queueChange{row.Place.Spot, row.Place.Fingerprint, false})
}

type queueChange struct {
	spot        Spot
	fingerprint uint64
	queued      bool
}

func queueKey(spot Spot) []byte {
	return appendSpot(queueTable.key(), spot)
}

// applyQueueChanges runs under the commit lock, so that the pending counts stay exact.
func (b *Batch) applyQueueChanges() error {
	changed := make(map[Spot]bool, len(b.queueChanges))
	for _, change := range b.queueChanges {
		queued, known := changed[change.spot]
		if !known {
			fingerprint, exists, err := b.store.Fingerprint(change.spot)
			if err != nil {
				return err
			}
			if !exists || fingerprint != change.fingerprint {
				continue
			}
			if _, queued, err = b.store.get(queueKey(change.spot)); err != nil {
				return err
			}
		}
		changed[change.spot] = change.queued
		switch {
		case change.queued && !queued:
			b.set(queueKey(change.spot), nil)
			b.tally(change.spot.Source).Pending++
		case queued && !change.queued:
			b.delete(queueKey(change.spot))
			b.tally(change.spot.Source).Pending--
		}
	}
	return nil
}

// Gone describes a removed capture. Others with the same values may remain.
type Gone struct {
	Key        string
	Collection string
	Digest     Digest
}

func (g Gone) key() []byte {
	return Encoder(goneTable.key(terminated(g.Key))).Text(g.Collection).Text(g.Digest.Algorithm).Text(g.Digest.Sum)
}

// Gone yields, by URL key, the removals that the text phase has not dealt with.
func (s *Store) Gone() iter.Seq2[Gone, error] {
	return decoded(s.Entries(goneTable, ""), func(e Entry) (Gone, bool, error) {
		urlKey, rest, _ := bytes.Cut(e.Key, []byte{0})
		d := Decode(rest)
		g := Gone{Key: string(urlKey), Collection: d.Text(), Digest: Digest{Algorithm: d.Text(), Sum: d.Text()}}
		return g, true, d.Err()
	})
}

// Forget says that the text phase has dealt with a removal.
func (b *Batch) Forget(g Gone) {
	b.delete(g.key())
}
