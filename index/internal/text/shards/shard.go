package shards

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"

	"github.com/blevesearch/bleve/v2/index/scorch"
	index "github.com/blevesearch/bleve_index_api"

	"revenant/index/internal/text/segments"
)

// A shard is one open bleve index. It keeps bleve from retrying or waiting for ever after a failure.
type shard struct {
	path     string
	index    index.Index
	analysis *index.AnalysisQueue
	owner    *segments.Owner
	failure  *segments.Failure

	// crash is set if one of bleve's goroutines has ended in a panic, perhaps with locks held.
	crash   *segments.Failure
	closing chan struct{} // closed when the shard begins to close
}

// createShard makes an empty shard in a folder that does not exist yet.
func createShard(path string, failure *segments.Failure) (*shard, error) {
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = os.Mkdir(path, 0o700)
	}
	if err != nil {
		return nil, segments.Explain(path, err)
	}
	s, err := openShard(path, nil, failure)
	if err != nil {
		// A full disk can leave part of a root file, which would later be taken for damage.
		_ = os.RemoveAll(path)
		return nil, err
	}
	return s, nil
}

// openShard opens a shard in bleve. It takes over files, which are the open segments of the shard's newest
// snapshot. The shard must have been checked, because bleve discards whatever it cannot load.
func openShard(path string, files []*segments.File, failure *segments.Failure) (*shard, error) {
	s := &shard{
		path: path, owner: segments.NewOwner(failure, files),
		failure: failure, crash: segments.NewFailure(), closing: make(chan struct{}),
	}
	defer s.owner.CloseUnused()
	err := clearChecksum(path)
	if err != nil {
		return nil, err
	}
	s.analysis = index.NewAnalysisQueue(1)
	s.index, err = s.newIndex()
	if err == nil {
		err = segments.Guard(path, s.index.Open)
	}
	if err != nil {
		s.analysis.Close()
		return nil, explainRoot(path, err)
	}
	return s, nil
}

// registering guards bleve's tables of callbacks, which it reads only in NewScorch.
var registering sync.Mutex

func (s *shard) newIndex() (index.Index, error) {
	const name = "revenant"
	registering.Lock()
	defer registering.Unlock()
	scorch.RegistryAsyncErrorCallbacks[name] = s.onError
	defer delete(scorch.RegistryAsyncErrorCallbacks, name)
	scorch.RegistryEventCallbacks[name] = onEvent
	return scorch.NewScorch(scorch.Name, map[string]any{
		"path":                   s.path,
		"forceSegmentType":       segments.Type,
		"forceSegmentVersion":    segments.Version,
		"segmentConfig":          s.owner.Settings(),
		"bolt_timeout":           lockWait.String(),
		"asyncErrorCallbackName": name,
		"eventCallbackName":      name,
		// bleve's own wait for a flush cannot be ended, so write does the waiting.
		"unsafe_batch": true,
	}, s.analysis)
}

// onEvent protects bleve's flushing goroutine, which maps the root file and is the one that sends these
// two events. If the file shrinks, that goroutine then gets a panic, which bleve recovers from, and the
// process does not end.
func onEvent(event scorch.Event) bool {
	if event.Kind == scorch.EventKindPurgerCheck || event.Kind == scorch.EventKindPersisterProgress {
		debug.SetPanicOnFault(true)
	}
	return true
}

// onError is called by the goroutine whose merge or flush has failed. bleve would try again as soon as
// onError returned, so onError blocks until the shard is closed.
func (s *shard) onError(err error, _ string) {
	s.failure.Set(cmp.Or(checkOpenRoot(s.path), segments.Explain(s.path, err)))
	if errors.Is(err, scorch.ErrAsyncPanic) {
		s.crash.Set(err)
		return
	}
	<-s.closing
}

// unlessCrashed calls a function of bleve's, and stops waiting for it if bleve crashes.
func (s *shard) unlessCrashed(call func() error) error {
	done := make(chan error, 1)
	go func() { done <- segments.Guard(s.path, call) }()
	select {
	case err := <-done:
		return err
	case <-s.crash.Done():
		return s.failure.Err()
	}
}

// write returns once a batch is on disk, or there is a failure.
func (s *shard) write(batch *index.Batch) error {
	// bbolt would panic on a damaged root file, and then keep it locked against a repair.
	err := checkOpenRoot(s.path)
	if err != nil {
		return s.failure.SetIfDamage(err)
	}
	flushed := make(chan error, 1)
	batch.SetPersistedCallback(func(err error) { flushed <- err })
	err = s.unlessCrashed(func() error { return s.index.Batch(batch) })
	if err != nil {
		return cmp.Or(s.failure.Err(), fmt.Errorf("write the text index %s: %w", s.path, err))
	}
	select {
	case err := <-flushed:
		return err
	case <-s.failure.Done():
		return s.failure.Err()
	}
}

// snapshot returns the shard's present segments. The caller closes it.
func (s *shard) snapshot() (*scorch.IndexSnapshot, error) {
	if s.isClosed() {
		return nil, cmp.Or(s.failure.Err(), fmt.Errorf("the text index %s is closed", s.path))
	}
	reader, err := s.index.Reader()
	if err != nil {
		return nil, err
	}
	snapshot, ok := reader.(*scorch.IndexSnapshot)
	if !ok {
		return nil, errors.New("the text index is of an unknown type")
	}
	return snapshot, nil
}

func (s *shard) isClosed() bool {
	select {
	case <-s.closing:
		return true
	default:
		return false
	}
}

// close stops bleve, and writes the root file's checksum. A second call does nothing.
func (s *shard) close() error {
	if s.isClosed() {
		return nil
	}
	close(s.closing)
	defer s.analysis.Close()
	err := s.unlessCrashed(s.index.Close)
	if s.crash.Err() != nil {
		return s.failure.Err()
	}
	if err != nil {
		return segments.Explain(s.path, err)
	}
	return writeChecksum(s.path)
}
