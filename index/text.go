package index

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"revenant/index/internal/text/ledger"
	"revenant/index/internal/text/shards"
)

// textIndex is the full-text side of an archive: the shards in textFolder, and the ledger that
// ties their documents to captures.
type textIndex struct {
	archive *Archive
	ledger  ledger.Ledger
	state   atomic.Pointer[ledger.State] // replaced, never changed, and only under writing

	// running holds a token while IndexText drains the queue.
	running chan struct{}
	// writing is held from reading the ledger to having changed it and the shards.
	writing sync.Mutex

	opening sync.Mutex
	opened  *shards.Set // nil until the first search or write needs it
}

// errTextIndexLost is returned when shards that the ledger counts on are not on disk.
var errTextIndexLost = errors.New("part of the archive's text folder is missing: run reindex to build it again")

func openText(a *Archive) (*textIndex, error) {
	t := &textIndex{archive: a, ledger: ledger.Ledger{Store: a.store}, running: make(chan struct{}, 1)}
	state, err := t.ledger.State()
	t.state.Store(&state)
	return t, errors.Join(err, os.RemoveAll(filepath.Join(a.dir, scratchFolder)))
}

func (t *textIndex) close() error {
	t.opening.Lock()
	defer t.opening.Unlock()
	if t.opened == nil {
		return nil
	}
	return t.opened.Close()
}

func (t *textIndex) dir() string { return filepath.Join(t.archive.dir, textFolder) }

// shards opens them on first use, so that replay never waits for them.
func (t *textIndex) shards() (*shards.Set, error) {
	t.opening.Lock()
	defer t.opening.Unlock()
	if t.opened != nil {
		return t.opened, nil
	}
	set, err := shards.Open(t.dir(), shards.Capacity)
	if err != nil {
		return nil, err
	}
	if set.Len() < t.state.Load().Shards {
		return nil, errors.Join(errTextIndexLost, set.Close())
	}
	t.opened = set
	return set, nil
}

// faults counts the documents whose text could not be extracted, and those that were cut.
func (t *textIndex) faults() (unreadable, cut int64) {
	state := t.state.Load()
	return state.Unreadable, state.Cut
}

// beginRebuild makes the text phase extract every capture anew when it next meets it. Reindex
// calls it before it reads the sources again, which queues their captures. Shards that cannot be
// opened are of no use until then, and are begun afresh.
func (t *textIndex) beginRebuild() error {
	t.writing.Lock()
	defer t.writing.Unlock()
	state := *t.state.Load()
	state.Generation++
	if _, err := t.shards(); err != nil {
		if err := os.RemoveAll(t.dir()); err != nil {
			return err
		}
		state.Shards = 0
	}
	return t.commit(t.ledger.NewBatch(), state, true)
}

// commit applies a batch along with the state that results from it.
func (t *textIndex) commit(batch ledger.Batch, state ledger.State, synced bool) error {
	batch.PutState(&state)
	if err := batch.Commit(); err != nil {
		return err
	}
	t.state.Store(&state)
	if synced {
		return t.archive.store.Sync()
	}
	return nil
}
