// Package captures is the sorted capture index. It keeps, in one Pebble database, the captures,
// the sources they came from and the state of unfinished work, so that one batch changes all
// of them or none.
package captures

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"revenant/internal/damage"
	"revenant/internal/diskguard"

	"github.com/cockroachdb/pebble/v2"
)

// A Store is an open capture index. It is safe for concurrent use.
type Store struct {
	dir       string
	db        *pebble.DB
	guard     *diskguard.Guard
	onDamage  func(*damage.Error)
	scheduler *compactionScheduler
	commits   atomic.Uint64
	version   atomic.Uint64
	lastID    atomic.Uint32
	// owesFuzzyVersion makes the next commit record that the table of fuzzy groups is complete.
	owesFuzzyVersion atomic.Bool

	commitLock sync.Mutex // held from reading the counts to storing their new values

	sourceCache
}

// Close closes the index. No iteration may be under way.
func (s *Store) Close() error {
	return s.guard.Close(s.db)
}

// Sync makes everything committed so far survive a power cut.
func (s *Store) Sync() error {
	if err := s.db.LogData(nil, pebble.Sync); err != nil {
		return s.describe(err)
	}
	return s.Failure()
}

// Commits returns how many batches have been committed since the index was made.
func (s *Store) Commits() uint64 {
	return s.commits.Load()
}

// Failure returns the first write, flush or compaction that failed, or nil. After one, the store
// can still be read, but takes no more changes until it is opened again.
func (s *Store) Failure() error {
	if err := s.guard.Failure(); err != nil {
		return s.describe(err)
	}
	return nil
}

// describe turns one of Pebble's errors into a line that says what to do.
func (s *Store) describe(err error) error {
	if !isDamage(err) {
		return fmt.Errorf("the index in %s failed (%w): check that its disk is connected and has room, then run the command again", s.dir, err)
	}
	found := damageIn(s.dir, err)
	if s.onDamage != nil {
		s.onDamage(found)
	}
	return found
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
		return nil, false, s.describe(err)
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
		it, err := s.db.NewIter(&pebble.IterOptions{LowerBound: from, UpperBound: to})
		if err != nil {
			yield(Entry{}, s.describe(err))
			return
		}
		defer it.Close()
		start, step := it.First, it.Next
		if reverse {
			start, step = it.Last, it.Prev
		}
		for ok := start(); ok; ok = step() {
			value, err := it.ValueAndErr()
			if err != nil {
				yield(Entry{}, s.describe(err))
				return
			}
			if !yield(Entry{Key: it.Key()[1:], Value: value}, nil) {
				return
			}
		}
		if err := it.Error(); err != nil {
			yield(Entry{}, s.describe(err))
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
