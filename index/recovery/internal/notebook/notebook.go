// Package notebook keeps what an unfinished recovery knows on disk, so that memory does not grow
// with the site and a killed run can go on.
package notebook

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/gofrs/flock"

	"revenant/internal/scratch"
)

// A Notebook is a folder of tables. It belongs to one goroutine.
type Notebook struct {
	dir  string
	db   *pebble.DB
	lock *flock.Flock
}

// Open opens or makes the notebook in dir.
func Open(dir string) (*Notebook, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "running"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("this site is being recovered into %s already", filepath.Dir(dir))
	}
	options := &pebble.Options{CacheSize: 16 << 20, MaxOpenFiles: 100, Logger: scratch.Quiet{}}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(8)
	db, err := pebble.Open(dir, options)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s cannot be opened (delete it, and go on with --no-clobber): %w", dir, err), lock.Unlock())
	}
	return &Notebook{dir, db, lock}, nil
}

// Sync makes what has been put survive a kill.
func (n *Notebook) Sync() error { return n.db.LogData(nil, pebble.Sync) }

// Close closes the notebook, and deletes it unless it is to be kept.
func (n *Notebook) Close(keep bool) error {
	if err := errors.Join(n.db.Close(), n.lock.Unlock()); err != nil || keep {
		return err
	}
	return os.RemoveAll(n.dir)
}

// A Table maps keys to values, in order.
type Table[T any] struct {
	db   *pebble.DB
	name string
}

// TableOf returns the table with a one-letter name.
func TableOf[T any](n *Notebook, name rune) Table[T] { return Table[T]{n.db, string(name)} }

// Put sets a key's value.
func (t Table[T]) Put(key string, value T) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return t.db.Set([]byte(t.name+key), encoded, pebble.NoSync)
}

// Get returns a key's value, or the zero value.
func (t Table[T]) Get(key string) (value T, found bool, err error) {
	encoded, closer, err := t.db.Get([]byte(t.name + key))
	if errors.Is(err, pebble.ErrNotFound) {
		return value, false, nil
	} else if err != nil {
		return value, false, err
	}
	defer closer.Close()
	err = json.Unmarshal(encoded, &value)
	return value, true, err
}

// Last is past every key.
const Last = "\xff"

// Clear empties the table.
func (t Table[T]) Clear() error {
	return t.db.DeleteRange([]byte(t.name), []byte(t.name+Last), pebble.NoSync)
}

// Between yields the values of the keys in [from, to), as they were when it began.
func (t Table[T]) Between(from, to string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		it, err := t.db.NewIter(&pebble.IterOptions{LowerBound: []byte(t.name + from), UpperBound: []byte(t.name + to)})
		if err != nil {
			yield(none, err)
			return
		}
		defer it.Close()
		for ok := it.First(); ok; ok = it.Next() {
			var value T
			if err := json.Unmarshal(it.Value(), &value); !yield(value, err) {
				return
			}
		}
		if err := it.Error(); err != nil {
			yield(none, err)
		}
	}
}
