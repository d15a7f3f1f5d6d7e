// Package shards keeps the inverted index: a row of bleve indexes, of which only the last grows,
// so that no merge is larger than a shard. It keeps neither text nor positions, only terms and seams.
package shards

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/blevesearch/bleve/v2/index/scorch"
	index "github.com/blevesearch/bleve_index_api"
	"golang.org/x/sync/errgroup"

	"revenant/index/internal/text/segments"
)

// Capacity is the number of documents after which a new shard is begun.
const Capacity = 500_000

// A Set is the shards in one folder. It is safe for one writer and any number of searches.
type Set struct {
	dir      string
	capacity uint64
	analysis *index.AnalysisQueue

	lock   sync.RWMutex
	shards []index.Index
}

// Open opens the shards in dir, which need not exist.
func Open(dir string, capacity uint64) (*Set, error) {
	s := &Set{dir: dir, capacity: capacity, analysis: index.NewAnalysisQueue(1)}
	for {
		if _, err := os.Stat(s.path(len(s.shards))); errors.Is(err, os.ErrNotExist) {
			return s, nil
		}
		if err := s.openNext(); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
}

func (s *Set) path(shard int) string { return filepath.Join(s.dir, strconv.Itoa(shard)) }

func (s *Set) openNext() error {
	path := s.path(s.Len())
	shard, err := scorch.NewScorch(scorch.Name, map[string]any{
		"path":             path,
		"forceSegmentType": segments.Type, "forceSegmentVersion": segments.Version,
		"bolt_timeout": "5s",
	}, s.analysis)
	if err == nil {
		err = shard.Open()
	}
	if err != nil {
		return fmt.Errorf("open the text index %s: %w", path, err)
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.shards = append(s.shards, shard)
	return nil
}

// Close closes the shards. No search or write may be under way.
func (s *Set) Close() error {
	var err error
	for _, shard := range s.all() {
		err = errors.Join(err, shard.Close())
	}
	s.analysis.Close()
	return err
}

func (s *Set) all() []index.Index {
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
func (s *Set) Current() (int, error) {
	all := s.all()
	if len(all) == 0 {
		return 0, nil
	}
	reader, err := all[len(all)-1].Reader()
	if err != nil {
		return 0, err
	}
	defer reader.Close()
	count, err := reader.DocCount()
	if count >= s.capacity {
		return len(all), err
	}
	return len(all) - 1, err
}

// A Change puts a document into a shard, replacing any with its id, or deletes one.
type Change struct {
	Shard    int
	ID       string
	Document *Document // nil deletes
}

// Apply returns once the changes, each to another id, are on disk.
func (s *Set) Apply(changes []Change) error {
	// Building a segment takes one core, and costs more for each different term than for each
	// posting. So Japanese and Western pages, which share few terms, are built apart and at once.
	type part struct {
		shard    int
		unspaced bool
	}
	const worthParting = 100
	batches := map[part]*index.Batch{}
	for _, change := range changes {
		p := part{change.Shard, len(changes) >= worthParting && change.Document != nil && change.Document.unspaced}
		if batches[p] == nil {
			batches[p] = index.NewBatch()
		}
		if change.Document == nil {
			batches[p].Delete(change.ID)
		} else {
			batches[p].Update(change.Document.forBleve(change.ID))
		}
		for s.Len() <= p.shard {
			if err := s.openNext(); err != nil {
				return err
			}
		}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for p, batch := range batches {
		group.Go(func() error {
			if err := s.all()[p.shard].Batch(batch); err != nil {
				return fmt.Errorf("write the text index %s: %w", s.path(p.shard), err)
			}
			return nil
		})
	}
	return group.Wait()
}
