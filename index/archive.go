// Package index turns whatever survived of a web site into captures that can be looked up, read
// and searched. Sources are only read, where they lie; an archive folder holds what is derived
// from them, and the user's settings.
package index

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/gofrs/flock"
	lru "github.com/hashicorp/golang-lru/v2"

	"revenant/index/internal/captures"
	"revenant/index/internal/storage"
)

// ErrInUse is returned by Open and Create while the archive is open elsewhere.
var ErrInUse = errors.New("the archive is open in another process")

// maxOpenSources bounds the source files that are kept open between reads.
const maxOpenSources = 256

// An Archive is an open archive folder. It is safe for concurrent use, and only one process can
// have it open.
type Archive struct {
	dir       string
	lock      *flock.Flock
	store     *captures.Store
	files     *storage.Pool
	text      *textIndex
	diskUsage func(dir string) (vfs.DiskUsage, error)

	blocked    atomic.Pointer[blockList]
	blocksLock sync.Mutex
	claims     claims
	// registering is held from looking for a path's source to storing a new one.
	registering sync.Mutex
	activities  activities
	ranking     siteRanking
	mailFolders folderCounts
	superseded  supersededCache
	// unchanged remembers large payloads that were checked after their file's stamp changed.
	unchanged *lru.Cache[stampedSpot, struct{}]
}

// Create opens the archive in dir, and first makes one if dir is missing or empty.
func Create(dir string) (*Archive, error) {
	if err := initFolder(dir); err != nil {
		return nil, err
	}
	return Open(dir)
}

// Open opens the archive in dir. It fails with ErrNoArchive, ErrNewerFormat or ErrInUse without
// having changed anything.
func Open(dir string) (*Archive, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := checkFormat(dir); err != nil {
		return nil, err
	}
	a := &Archive{dir: dir, diskUsage: vfs.Default.GetDiskUsage, lock: flock.New(filepath.Join(dir, lockFile))}
	if locked, err := a.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock the archive: %w; it must be in a folder that you can write to", err)
	} else if !locked {
		return nil, fmt.Errorf("%s: %w", dir, ErrInUse)
	}
	if err := a.load(); err != nil {
		return nil, errors.Join(err, a.lock.Unlock())
	}
	return a, nil
}

func (a *Archive) load() (err error) {
	if a.unchanged, err = lru.New[stampedSpot, struct{}](1024); err != nil {
		return err
	}
	if a.store, err = captures.Open(filepath.Join(a.dir, capturesFolder)); err != nil {
		return fmt.Errorf("cannot open the capture index in %s: %w", a.dir, err)
	}
	a.files = storage.NewPool(maxOpenSources)
	if err = a.loadBlocks(); err == nil {
		a.text, err = openText(a)
	}
	if err != nil {
		return errors.Join(err, a.store.Close())
	}
	return nil
}

// Dir returns the absolute path of the archive folder.
func (a *Archive) Dir() string {
	return a.dir
}

// Close releases the archive. Every call on it must have returned, and every body been closed.
func (a *Archive) Close() error {
	return errors.Join(a.text.close(), a.files.Close(), a.store.Close(), a.lock.Unlock())
}

// Setting returns a value stored with SetSetting, or "" if there is none.
func (a *Archive) Setting(name string) (string, error) {
	value, _, err := a.store.Get(captures.Settings, name)
	return string(value), err
}

// SetSetting keeps one of the user's settings in the archive.
func (a *Archive) SetSetting(name, value string) error {
	batch := a.store.NewBatch()
	batch.Set(captures.Settings, name, []byte(value))
	return batch.CommitSynced()
}
