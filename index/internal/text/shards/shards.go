// Package shards keeps the inverted index as a series of bleve indexes, the shards. Only the last one
// takes new documents, so no merge is larger than a shard. The index holds terms and pair hashes, but
// neither text nor word positions.
//
// Each shard is a folder named by its number:
//
//	0/*.zap      segments
//	0/root.bolt  bleve's snapshots: which segments count, and which of their documents are deleted
//	0/root.sum   the checksum of root.bolt, or empty while the shard is open
//	0.partial/   a replacement that is being built, and does not count
//	0.new/       a replacement that is whole, and counts in place of 0/
//
// Damage is reported as a *damage.Error. A failure that may be temporary, such as a lock, never is.
package shards

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/blevesearch/bleve/v2/index/scorch"
	index "github.com/blevesearch/bleve_index_api"
	"golang.org/x/sync/errgroup"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/segments"
)

// Capacity is the number of documents after which a new shard is begun.
const Capacity = 500_000

var _ engine.Engine = (*Set)(nil)

// A Set is the shards in one folder. It is the default text engine.
type Set struct {
	dir      folder
	capacity uint64
	failure  *segments.Failure

	// replacing is held by every read, and exclusively while a shard's files are replaced.
	replacing sync.RWMutex

	lock   sync.RWMutex // guards the slice, and is taken after replacing
	shards []*shard
}

// grow adds an empty shard.
func (s *Set) grow() error {
	created, err := createShard(s.dir.path(s.Len()), s.failure)
	if err != nil {
		return err
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.shards = append(s.shards, created)
	return nil
}

// Failure returns the first failure of a merge or a flush, or damage that any read has met, or
// else nil. From then on the set writes nothing, until it is closed and opened again. Searches go
// on as far as they can.
func (s *Set) Failure() error { return s.failure.Err() }

// Close closes the shards, and returns the Failure if there is one. No search or write may be
// under way.
func (s *Set) Close() error {
	var err error
	for _, shard := range s.all() {
		err = cmp.Or(err, shard.close())
	}
	return cmp.Or(s.Failure(), err)
}

func (s *Set) all() []*shard {
	s.lock.RLock()
	defer s.lock.RUnlock()
	return slices.Clone(s.shards)
}

// Len returns the number of shards.
func (s *Set) Len() int {
	s.lock.RLock()
	defer s.lock.RUnlock()
	return len(s.shards)
}

// Current returns the number of the shard that takes new documents.
func (s *Set) Current(context.Context) (int, error) {
	current := s.Len() - 1
	if current < 0 {
		return 0, nil
	}
	err := s.read(current, func(_ *shard, parts []*scorch.SegmentSnapshot) error {
		count := uint64(0)
		for _, part := range parts {
			count += part.Count()
		}
		if count >= s.capacity {
			current++
		}
		return nil
	})
	return current, err
}

// read calls a function with a shard and its current segments. Any damage that the function meets becomes
// the set's Failure.
func (s *Set) read(number int, read func(*shard, []*scorch.SegmentSnapshot) error) error {
	s.replacing.RLock()
	defer s.replacing.RUnlock()
	shard := s.all()[number]
	snapshot, err := shard.snapshot()
	if err != nil {
		return err
	}
	defer snapshot.Close()
	err = segments.Guard(shard.path, func() error { return read(shard, snapshot.Segments()) })
	return s.failure.SetIfDamage(err)
}

// Apply makes some changes, which must all have different ids, and returns once they are on disk. If the
// set has a Failure, Apply returns that, and any of the changes may have been made.
func (s *Set) Apply(_ context.Context, changes []engine.Change) error {
	err := s.Failure()
	if err != nil {
		return err
	}
	// Building a segment takes one core, and costs more for each different term than for each
	// posting. So Japanese and Western pages, which share few terms, go into separate segments that
	// are built in parallel.
	type part struct {
		shard    int
		unspaced bool
	}
	const minChangesToSplit = 100
	batches := map[part]*index.Batch{}
	for _, change := range changes {
		p := part{shard: change.Shard}
		if len(changes) >= minChangesToSplit && change.Document != nil {
			p.unspaced = change.Document.Unspaced
		}
		if batches[p] == nil {
			batches[p] = index.NewBatch()
		}
		if change.Document == nil {
			batches[p].Delete(change.ID)
		} else {
			batches[p].Update(forBleve(change.ID, change.Document))
		}
		for s.Len() <= p.shard {
			err := s.grow()
			if err != nil {
				return err
			}
		}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for p, batch := range batches {
		group.Go(func() error { return s.all()[p.shard].write(batch) })
	}
	return group.Wait()
}
