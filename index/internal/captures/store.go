// Package captures is the sorted capture index. It keeps, in one Pebble database, the captures,
// the sources they came from and the state of unfinished work, so that one batch changes all
// of them or none.
package captures

import (
	"errors"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// A Store is an open capture index. It is safe for concurrent use.
type Store struct {
	db      *pebble.DB
	guard   *faultGuard
	pacer   *pacer
	commits atomic.Uint64
	version atomic.Uint64
	lastID  atomic.Uint32

	iterators  iteratorPool
	commitLock sync.Mutex // held from reading a tally to storing its new value

	catalog
}

// Open opens the index in dir, and creates it if need be.
func Open(dir string) (*Store, error) {
	guard := &faultGuard{FS: vfs.Default, dir: dir, background: make(chan error)}
	options := &pebble.Options{
		// Pinned, so that a newer Pebble does not silently change what is on disk.
		FormatMajorVersion: pebble.FormatTableFormatV6,
		CacheSize:          64 << 20, // on Go's heap, where the collector doubles it
		MemTableSize:       16 << 20,
		MaxOpenFiles:       400,
		Merger:             siteMerger,
		Cleaner:            logDeleter{},
		Logger:             guard,
		FS:                 guard,
		EventListener:      &pebble.EventListener{BackgroundError: guard.backgroundError},

		L0StopWritesThreshold: 36,
		LBaseMaxBytes:         16 << 20, // small, since each small add is merged into it
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(8)
	options.Levels[0].BlockSize = 8 << 10
	options.Levels[0].IndexBlockSize = 256 << 10 // one level of index for most files, and so one seek less
	pacer := newPacer(options)
	db, err := pebble.Open(dir, options)
	if err != nil {
		return nil, err
	}
	guard.opened.Store(true)
	s := &Store{db: db, guard: guard, pacer: pacer, iterators: iteratorPool{db: db}}
	if err := s.loadCatalog(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	pacer.opened()
	return s, nil
}

// Close closes the index. No iteration may be under way.
func (s *Store) Close() error {
	return s.iterators.without(s.db.Close)
}

// Sync makes everything committed so far survive a power cut.
func (s *Store) Sync() error {
	return s.db.LogData(nil, pebble.Sync)
}

// Version changes whenever the set of visible captures may have.
func (s *Store) Version() uint64 {
	return s.version.Load()
}

// Get returns the value of a key in a table.
func (s *Store) Get(t Table, key string) (value []byte, found bool, err error) {
	return s.get(t.key(key))
}

// An Entry is a key, without its table, and a value. Both are valid until the next entry is read.
type Entry struct {
	Key, Value []byte
}

// Entries yields, in order, the entries of a table whose keys start with prefix.
func (s *Store) Entries(t Table, prefix string) iter.Seq2[Entry, error] {
	return s.between(t.key(prefix), after(t.key(prefix)))
}

// EntriesBetween yields the entries with keys in [from, to). An empty to is the table's end.
func (s *Store) EntriesBetween(t Table, from, to string) iter.Seq2[Entry, error] {
	return s.between(t.key(from), t.limit(to))
}

func (t Table) limit(to string) []byte {
	if to == "" {
		return after(t.key())
	}
	return t.key(to)
}

func (s *Store) get(key []byte) (value []byte, found bool, err error) {
	stored, closer, err := s.db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	return slices.Clone(stored), true, closer.Close()
}

func (s *Store) between(from, to []byte) iter.Seq2[Entry, error] {
	return s.walk(from, to, false)
}

func (s *Store) walk(from, to []byte, reverse bool) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		if string(from) >= string(to) {
			return
		}
		it, era, err := s.iterators.take(from, to)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		defer s.iterators.giveBack(it, era)
		start, step := it.First, it.Next
		if reverse {
			start, step = it.Last, it.Prev
		}
		for ok := start(); ok; ok = step() {
			if !yield(Entry{Key: it.Key()[1:], Value: it.Value()}, nil) {
				return
			}
		}
		if err := it.Error(); err != nil {
			yield(Entry{}, err)
		}
	}
}

// Values yields what decode makes of each entry, and stops at the first error.
func Values[T any](entries iter.Seq2[Entry, error], decode func(key string, value []byte) (T, error)) iter.Seq2[T, error] {
	return decoded(entries, func(e Entry) (T, bool, error) {
		value, err := decode(string(e.Key), e.Value)
		return value, true, err
	})
}

// decoded yields what decode makes of each entry that it keeps, and stops at the first error.
func decoded[T any](entries iter.Seq2[Entry, error], decode func(Entry) (value T, keep bool, err error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for entry, err := range entries {
			var value T
			keep := false
			if err == nil {
				value, keep, err = decode(entry)
			}
			if err != nil {
				yield(value, err)
				return
			}
			if keep && !yield(value, nil) {
				return
			}
		}
	}
}

// logDeleter deletes Pebble's old logs, tens of megabytes that it would keep for reuse. Pebble does
// that only for a cleaner with an unexported method of ArchiveCleaner, which is embedded so deep
// that it gives no other.
type logDeleter struct {
	pebble.DeleteCleaner
	noRecycling
}

type noRecycling struct{ pebble.ArchiveCleaner }
