package archivedir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/cockroachdb/pebble/v2/vfs"

	"revenant/index/internal/captures"
	"revenant/index/internal/mailtable"
	"revenant/index/internal/text/doctable"
	"revenant/index/internal/text/shards"
	"revenant/internal/damage"
	"revenant/internal/rows"
	"revenant/internal/source/folder"
)

// OpenRepaired is Open, but it reads every byte of the capture index, and makes a new one if that
// is damaged. The new one has every source, with whatever could still be read of its captures, and
// is left in the middle of a reindexing.
func OpenRepaired(ctx context.Context, path string, disk vfs.FS) (*Dir, error) {
	return openWith(path, disk, func(d *Dir, format int) error {
		if format == 1 {
			if err := d.rescueRules(); err != nil {
				return err
			}
		}
		if err := d.loadRules(); err != nil {
			return err
		}
		if err := d.undoHalfSwap(); err != nil {
			return err
		}
		err := d.openStore()
		if err == nil {
			err = d.Store.Check(ctx, -1)
		}
		if _, isDamage := errors.AsType[*damage.Error](err); !isDamage {
			return err
		}
		_ = d.closeStore() // It is about to be replaced.
		d.Store = nil
		if err := d.rebuild(ctx); err != nil {
			return err
		}
		return d.openStore()
	})
}

// replacedDir is where a damaged index lies from the moment it is replaced until the next opening.
func (d *Dir) replacedDir() string {
	return filepath.Join(d.ScratchDir(), "replaced")
}

// undoHalfSwap puts the damaged index back if a repair was killed just after moving it away.
func (d *Dir) undoHalfSwap() error {
	if d.hasCaptures() {
		return os.RemoveAll(d.ScratchDir())
	}
	err := os.Rename(d.replacedDir(), d.join(capturesFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (d *Dir) rebuild(ctx context.Context) error {
	remains, err := captures.ReadRemains(ctx, d.join(capturesFolder), d.ScratchDir())
	if err != nil {
		return err
	}
	fresh, err := os.MkdirTemp(d.ScratchDir(), "rebuilt-")
	if err == nil {
		err = d.salvageInto(ctx, fresh, remains)
	}
	if err := errors.Join(err, remains.Close()); err != nil {
		return err
	}
	if d.hasCaptures() {
		if err := os.Rename(d.join(capturesFolder), d.replacedDir()); err != nil {
			return err
		}
	}
	return os.Rename(fresh, d.join(capturesFolder))
}

func (d *Dir) salvageInto(ctx context.Context, dir string, remains *captures.Store) (err error) {
	listed, err := d.listedSources(remains)
	if err != nil {
		return err
	}
	// The list has no commits until an upgrade from format 1 has run to its end.
	s := salvage{remains: remains, upgrading: d.list.Commits() == 0}
	if s.upgrading {
		if err := shards.Upgrade(d.TextDir()); err != nil {
			return err
		}
	}
	s.store, err = captures.Open(dir, captures.Options{Disk: d.disk, IsNew: true, Commits: d.list.Commits()})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.store.Close()) }()
	if err := s.run(ctx, listed); err != nil {
		return err
	}
	return d.deleteUnusedCopies(s.store)
}

// listedSources returns the sources in the list. If that is lost too, it saves those that remain
// in the index as the new list.
func (d *Dir) listedSources(remains *captures.Store) ([]captures.Source, error) {
	if d.list.Load() == nil {
		return d.list.Sources()
	}
	found := visibleSources(remains)
	if len(found) == 0 {
		return nil, fmt.Errorf("%s and its spare copy are damaged, and the index names no source either: "+
			"restore one of them from a backup, or add the sources to a new archive and block again", d.list.Path())
	}
	return found, d.list.Save(found, 1)
}

// deleteUnusedCopies deletes the copies of sources that were half removed or half replaced. Those
// may hold private mail, and a new source may be given the same id.
func (d *Dir) deleteUnusedCopies(store *captures.Store) error {
	entries, _ := os.ReadDir(d.CopiesDir()) // Most archives have no copies.
	for _, entry := range entries {
		id, err := strconv.ParseUint(entry.Name(), 10, 32)
		if _, used := store.Source(uint32(id)); err != nil || used {
			continue
		}
		if err := os.RemoveAll(filepath.Join(d.CopiesDir(), entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// A salvage fills a new store from the remains of a damaged one.
type salvage struct {
	remains, store *captures.Store
	upgrading      bool
	generation     uint32 // the latest in which any source was read
}

func (s *salvage) run(ctx context.Context, listed []captures.Source) error {
	for i := range listed {
		listed[i] = s.latestState(listed[i])
		s.store.ReserveSourceIDs(listed[i].ID)
		s.generation = max(s.generation, listed[i].Generation)
	}
	batch := s.store.NewBatch()
	for _, source := range listed {
		if err := s.copySource(ctx, batch, source); err != nil {
			return err
		}
	}
	if err := cmp.Or(s.copyProblems(batch, captures.NoSource), batch.Commit()); err != nil {
		return err
	}
	if err := doctable.Salvage(s.remains, s.store); err != nil {
		return err
	}
	return s.store.SetGeneration(s.generation+1, true)
}

// latestState adds to a listed source what the remains know of how far it was read.
func (s *salvage) latestState(listed captures.Source) captures.Source {
	for _, found := range s.remains.SourcesAt(listed.Path) {
		if found.Visible() && found.ID >= listed.ID {
			found.Private = cmp.Or(found.Private, listed.Private)
			return found
		}
	}
	return listed
}

func (s *salvage) copySource(ctx context.Context, batch *captures.Batch, source captures.Source) error {
	var copied int64
	hasFiles := source.Kind == captures.Site
	for row, err := range s.remains.InSource(source.ID) {
		if err := cmp.Or(err, ctx.Err(), batch.CommitIfFull()); err != nil {
			return err
		}
		row.KeepPrivate(source.Private)
		batch.PutFrom(s.remains, &row)
		copied++
		source.Copies = max(source.Copies, row.Place.Copy)
		hasFiles = hasFiles || row.Flags.Has(rows.Recovered)
	}
	if copied != s.remains.Counts(source.ID).Captures {
		source.State = captures.Unfinished
	}
	// What remains of a row may be from before it was found to be private.
	if hasFiles || s.upgrading {
		source.Unscreened = true
		source.Upgraded = source.Upgraded || s.upgrading
		source.Withheld = source.Withheld || !folder.IsMirrorLayout(source.Layout)
	}
	batch.PutSource(source)

	for entry, err := range (mailtable.Table{Store: s.remains}).InSource(source.ID) {
		if err := cmp.Or(err, batch.CommitIfFull()); err != nil {
			return err
		}
		mailtable.Put(batch, &entry)
	}
	for url, err := range s.remains.Missing(source.ID) {
		if err != nil {
			return err
		}
		batch.PutMissing(source.ID, url)
	}
	return s.copyProblems(batch, source.ID)
}

func (s *salvage) copyProblems(batch *captures.Batch, source uint32) error {
	for p, err := range s.remains.Problems(source, "") {
		if err := cmp.Or(err, batch.CommitIfFull()); err != nil {
			return err
		}
		batch.PutProblem(p)
	}
	return nil
}
