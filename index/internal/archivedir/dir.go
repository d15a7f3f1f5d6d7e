// Package archivedir opens an archive folder: its lock, its format, the user's rules and the capture
// index. It upgrades an older format, and rebuilds a capture index that is damaged.
package archivedir

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/gofrs/flock"

	"revenant/index/internal/captures"
	"revenant/index/internal/rules"
	"revenant/internal/damage"
	"revenant/internal/scratch"
)

// A Dir is an open archive folder. It is safe for concurrent use.
type Dir struct {
	Store *captures.Store

	path string
	disk vfs.FS
	lock *flock.Flock

	rulesLock sync.Mutex // held from reading the rules to having put new ones in force
	rulesFile *rules.File
	rules     rules.Rules

	listLock sync.Mutex // held from syncing the store to having saved the list
	list     *rules.SourceList

	damageLock sync.Mutex // guards the two fields below, and the damage file
	damage     string
	restored   []string
}

func newDir(path string, disk vfs.FS) *Dir {
	return &Dir{
		path: path, disk: disk, lock: flock.New(filepath.Join(path, lockFile)),
		rulesFile: rules.FileIn(disk, path), list: rules.SourceListIn(disk, path),
	}
}

// Open opens the archive at an absolute path, and upgrades it if it is older. If it fails with
// ErrNoArchive, ErrNewerFormat, ErrInUse or damage, it has deleted nothing.
func Open(path string, disk vfs.FS) (*Dir, error) {
	return openWith(path, disk, (*Dir).load)
}

func openWith(path string, disk vfs.FS, load func(d *Dir, format int) error) (*Dir, error) {
	if _, err := formatOf(path); err != nil {
		return nil, err
	}
	d := newDir(path, disk)
	if err := d.takeLock(); err != nil {
		return nil, err
	}
	// Another process may have upgraded the archive before this one had the lock.
	format, err := formatOf(path)
	if err == nil {
		err = load(d, format)
	}
	if err == nil {
		err = d.tidy()
	}
	if err != nil {
		return nil, errors.Join(err, d.closeStore(), d.lock.Unlock())
	}
	return d, nil
}

func (d *Dir) takeLock() error {
	locked, err := d.lock.TryLock()
	if err != nil {
		return fmt.Errorf("cannot lock the archive: %w; it must be in a folder that you can write to", err)
	}
	if !locked {
		return fmt.Errorf("%s: %w", d.path, ErrInUse)
	}
	return nil
}

func (d *Dir) load(format int) error {
	if format == 1 {
		if err := d.loadFormat1(); err != nil {
			return err
		}
	}
	if err := d.loadRules(); err != nil {
		return err
	}
	return d.openStore()
}

func (d *Dir) loadRules() (err error) {
	d.rules, err = d.rulesFile.Load()
	if err != nil {
		return fmt.Errorf("%w. It holds the blocks, so nothing is served: restore it from a backup, or add the sources to a new archive and block again", err)
	}
	return nil
}

func (d *Dir) openStore() (err error) {
	if err := d.list.Load(); err != nil {
		return damage.At(d.list.Path(), "so is its spare copy")
	}
	d.Store, err = captures.Open(d.join(capturesFolder), captures.Options{
		Disk: d.disk, Commits: d.list.Commits(), IsNew: d.list.IsNew(), OnDamage: d.RememberDamage,
	})
	return err
}

// tidy follows a successful opening. It finishes what an interruption left undone.
func (d *Dir) tidy() error {
	if d.Store.Commits() == 0 {
		if err := d.upgradeIndexes(); err != nil {
			return err
		}
	}
	d.loadDamage()
	// A full disk must not keep the archive from being read. The next check reports it, and both steps are tried again later.
	_ = d.Store.UpdateFuzzyGroups()
	_ = d.restoreFiles()
	return os.RemoveAll(d.ScratchDir())
}

// Close makes a checkpoint, and releases the archive. It does not repeat a failure of the store.
func (d *Dir) Close() error {
	var err error
	if d.Store.Failure() == nil {
		err = d.Checkpoint()
	}
	return errors.Join(err, d.closeStore(), d.lock.Unlock())
}

func (d *Dir) closeStore() error {
	if d.Store == nil {
		return nil
	}
	return d.Store.Close()
}

// Checkpoint makes all that has been committed survive a power cut, and saves the list of sources.
// From then on, an index that lacks any of it is known to be damaged.
func (d *Dir) Checkpoint() error {
	d.listLock.Lock()
	defer d.listLock.Unlock()
	commits := d.Store.Commits()
	if commits == d.list.Commits() {
		return d.Store.Failure()
	}
	visible := visibleSources(d.Store)
	if err := d.Store.Sync(); err != nil {
		return err
	}
	return d.list.Save(visible, commits)
}

func visibleSources(store *captures.Store) []captures.Source {
	return store.SourcesWhere(func(s *captures.Source, _ *captures.Counts) bool { return s.Visible() })
}

// Rules returns the rules in force, which the caller must not change.
func (d *Dir) Rules() rules.Rules {
	d.rulesLock.Lock()
	defer d.rulesLock.Unlock()
	return d.rules
}

// ChangeRules has change edit a copy of the rules. Unless that fails, it stores the copy safely and
// hands it to publish. No two changes overlap.
func (d *Dir) ChangeRules(change func(*rules.Rules) error, publish func(rules.Rules)) error {
	d.rulesLock.Lock()
	defer d.rulesLock.Unlock()
	next := d.rules.Clone()
	if err := change(&next); err != nil || next.Equal(d.rules) {
		return err
	}
	if err := d.rulesFile.Save(next); err != nil {
		return err
	}
	d.rules = next
	publish(next)
	return nil
}

// Path returns the absolute path of the archive folder.
func (d *Dir) Path() string {
	return d.path
}

// TextDir returns the folder of the text index.
func (d *Dir) TextDir() string {
	return d.join(textFolder)
}

// CopiesDir returns the folder of the seekable copies.
func (d *Dir) CopiesDir() string {
	return d.join(copiesFolder)
}

// ScratchDir returns the folder for temporary files, which is emptied when the archive is opened.
func (d *Dir) ScratchDir() string {
	return d.join(scratch.Folder)
}

func (d *Dir) join(name string) string {
	return filepath.Join(d.path, name)
}
