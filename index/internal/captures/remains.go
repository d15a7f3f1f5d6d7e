package captures

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/batchrepr"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/wal"

	"revenant/internal/scratch"
)

// derivedTables are those that putting the rows into a new store makes again.
var derivedTables = []Table{digestTable, recordTable, aliasTable, privateTable, holderTable, queueTable, siteTable, commitTable}

// ReadRemains gathers all that can still be read of the damaged index in dir, which it does not
// change. It reads each table and log by itself, so it needs no manifest, and a bad block costs
// only what that block held.
//
// The result is a store in a new folder under scratchDir, with the newest value that was found for
// each key. It may be inconsistent: it can lack rows, and can have rows that had been deleted.
func ReadRemains(ctx context.Context, dir, scratchDir string) (_ *Store, err error) {
	sorter, err := scratch.New(scratchDir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, sorter.Close()) }()

	r := &remains{ctx: ctx, versions: sorter}
	for _, name := range namesIn(dir, "", ".sst") {
		r.keepIfPassing(withTable(ctx, filepath.Join(dir, name), r.readTable))
	}
	logs, err := wal.Scan(wal.Dir{FS: vfs.Default, Dirname: dir})
	r.keepIfPassing(err)
	for _, log := range logs {
		r.keepIfPassing(readLog(log, r.readBatch))
	}
	if r.err != nil {
		return nil, r.err
	}
	return r.newest(scratchDir)
}

// A remains gathers every version of every key that can be read, in order. Its err is the first error that is not damage.
type remains struct {
	ctx      context.Context
	versions *scratch.Sorter
	err      error
}

func (r *remains) keepIfPassing(err error) {
	if r.err == nil && isPassing(err) {
		r.err = err
	}
}

// The first byte of a sorted value says what its version does to the key.
const (
	versionSets    = 's'
	versionDeletes = 'd'
)

// add notes one version of a key, and reports whether reading should go on.
func (r *remains) add(key, value []byte, kind pebble.InternalKeyKind, sequence uint64) bool {
	if r.err == nil {
		r.err = r.ctx.Err()
	}
	if r.err != nil || len(key) == 0 || slices.Contains(derivedTables, Table(key[0])) {
		return r.err == nil
	}
	effect := byte(versionDeletes)
	if kind == pebble.InternalKeyKindSet || kind == pebble.InternalKeyKindSetWithDelete {
		effect = versionSets
	}
	// The length keeps a key's versions together, and the newest of them sorts first.
	sortKey := scratch.Ordered(int64(len(key))) + string(key) + scratch.Ordered(-int64(sequence))
	r.err = r.versions.Put(sortKey, append([]byte{effect}, value...))
	return r.err == nil
}

// readTable reads from the start, and if it meets a bad block, also backwards from the end.
func (r *remains) readTable(table *sstable.Reader) error {
	if err := r.walkTable(table, false); err == nil || isPassing(err) {
		return err
	}
	return r.walkTable(table, true)
}

func (r *remains) walkTable(table *sstable.Reader, backwards bool) error {
	it, err := table.NewIter(sstable.NoTransforms, nil, nil, sstable.AssertNoBlobHandles)
	if err != nil {
		return err
	}
	defer it.Close()
	start, step := it.First, it.Next
	if backwards {
		start, step = it.Last, it.Prev
	}
	for entry := start(); entry != nil; entry = step() {
		value, _, err := entry.Value(nil)
		if err == nil && !r.add(entry.K.UserKey, value, entry.Kind(), uint64(entry.SeqNum())) {
			break
		}
	}
	return it.Error()
}

func (r *remains) readBatch(batch []byte) bool {
	header, ok := batchrepr.ReadHeader(batch)
	if !ok {
		return false
	}
	changes := batchrepr.Read(batch)
	for sequence := uint64(header.SeqNum); ; {
		kind, key, value, ok, err := changes.Next()
		if !ok || err != nil {
			return true
		}
		if kind == pebble.InternalKeyKindLogData {
			continue
		}
		if !r.add(key, value, kind, sequence) {
			return false
		}
		sequence++
	}
}

// readLog hands each batch in one of Pebble's logs to visit, until that returns false.
func readLog(log wal.LogicalLog, visit func(batch []byte) bool) error {
	batches := log.OpenForRead()
	defer batches.Close()
	var batch bytes.Buffer
	for {
		next, _, err := batches.NextRecord()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		batch.Reset()
		if _, err := batch.ReadFrom(next); err != nil {
			return err
		}
		if !visit(batch.Bytes()) {
			return nil
		}
	}
}

// newest makes a store of the newest version of each key.
func (r *remains) newest(scratchDir string) (*Store, error) {
	dir, err := os.MkdirTemp(scratchDir, "remains-")
	if err != nil {
		return nil, err
	}
	s, err := Open(dir, Options{IsNew: true})
	if err != nil {
		return nil, err
	}
	if err := r.copyNewest(s); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if err := s.loadSources(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (r *remains) copyNewest(s *Store) error {
	const numberLength = 8
	batch := s.NewBatch()
	previous := ""
	for version, err := range r.versions.Rows {
		if err := errors.Join(err, r.ctx.Err()); err != nil {
			return err
		}
		key := version.Key[numberLength : len(version.Key)-numberLength]
		if key != previous && version.Value[0] == versionSets {
			batch.set([]byte(key), version.Value[1:])
		}
		previous = key
		if err := batch.CommitIfFull(); err != nil {
			return err
		}
	}
	return batch.Commit()
}
