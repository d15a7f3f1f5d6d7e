package index

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"revenant/index/internal/captures"
)

// ErrNoSource is returned for a path that has no source at or beneath it.
var ErrNoSource = errors.New("no source was added from")

// Remove takes the sources at or beneath paths out of replay and search, and deletes any copies
// made of them. The sources' own files are not touched. The progress function may be nil.
func (a *Archive) Remove(ctx context.Context, paths []string, progress func(Progress)) ([]Source, error) {
	var doomed []string
	for _, path := range paths {
		found, err := a.sourcePathsUnder(path)
		if err != nil {
			return nil, err
		}
		doomed = append(doomed, found...)
	}
	var removed []Source
	for _, path := range doomed {
		source, err := a.retire(ctx, path)
		if err != nil {
			return removed, err
		}
		removed = append(removed, source...)
	}
	for _, path := range paths {
		if err := a.forgetProblemsUnder(canonical(path)); err != nil {
			return removed, err
		}
	}
	work := a.activities.begin(Removing, 0, progress)
	defer work.end()
	if err := errors.Join(a.store.Sync(), a.purgeRetired(ctx, work)); err != nil {
		return removed, err
	}
	return removed, errors.Join(a.text.dropGone(ctx), a.store.Sync())
}

// sourcePathsUnder returns the paths of the sources, in any state, at or beneath a path.
func (a *Archive) sourcePathsUnder(path string) ([]string, error) {
	root, around := canonical(path), ""
	var paths []string
	for _, source := range a.store.Sources() {
		if within(source.Path, root) {
			paths = append(paths, source.Path)
		} else if within(root, source.Path) {
			around = source.Path
		}
	}
	if len(paths) > 0 {
		slices.Sort(paths)
		return slices.Compact(paths), nil
	}
	for p := range a.store.Problems(captures.NoSource, root) {
		if within(p.Name, root) {
			return nil, nil
		}
	}
	if around != "" {
		return nil, fmt.Errorf("%w %s: it is part of the source %s, which can only be named whole", ErrNoSource, path, around)
	}
	return nil, fmt.Errorf("%w %s: the status command lists the sources", ErrNoSource, path)
}

// retire hides the sources at a path, and returns the one that was visible, if any.
func (a *Archive) retire(ctx context.Context, path string) (visible []Source, err error) {
	_, release, err := a.claims.take(ctx, path, true)
	if err != nil {
		return nil, err
	}
	defer release()
	batch := a.store.NewBatch()
	for _, source := range a.store.SourcesAt(path) {
		if source.Visible() {
			visible = append(visible, a.describeSource(&source))
		}
		source.State = captures.Retired
		batch.PutSource(source)
	}
	return visible, batch.Commit()
}

// purgeRetired deletes what is stored for the sources that were removed or replaced.
func (a *Archive) purgeRetired(ctx context.Context, work *activity) error {
	// No source has an empty path, so this claim only keeps two purges apart.
	_, release, err := a.claims.take(ctx, "", true)
	if err != nil {
		return err
	}
	defer release()
	retired := a.store.SourcesWhere(func(s *captures.Source, _ *captures.Tally) bool { return s.State == captures.Retired })
	if len(retired) == 0 {
		return nil
	}
	var total int64
	for _, source := range retired {
		total += a.store.Tally(source.ID).Captures
	}
	work.next(Removing, total)
	for _, source := range retired {
		if err := a.empty(ctx, source.ID, work); err != nil {
			return err
		}
		batch := a.store.NewBatch()
		batch.DropSource(source.ID)
		if err := batch.Commit(); err != nil {
			return err
		}
	}
	return nil
}

// empty deletes a source's rows, notes and copies. The activity may be nil.
func (a *Archive) empty(ctx context.Context, source uint32, work *activity) error {
	if _, err := a.removeRows(ctx, source, work, nil); err != nil {
		return err
	}
	if err := errors.Join(a.forgetNotes(source), a.mailbox().Remove(source, nil)); err != nil {
		return err
	}
	copies, err := os.ReadDir(a.copiesPath(source))
	if err != nil {
		return nil // Most sources have none.
	}
	// A power cut must not bring back rows whose copies are gone.
	if err := a.store.Sync(); err != nil {
		return err
	}
	for _, entry := range copies {
		a.files.Forget(filepath.Join(a.copiesPath(source), entry.Name()))
	}
	return os.RemoveAll(a.copiesPath(source))
}

// removeRows removes those of a source's rows that are doomed, or all if that is nil.
func (a *Archive) removeRows(ctx context.Context, source uint32, work *activity, doomed func(*captures.Row) bool) (removed int64, err error) {
	batch := a.store.NewBatch()
	for row, err := range a.store.InSource(source) {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return removed, err
		}
		switch {
		case doomed == nil:
			batch.Purge(&row)
		case doomed(&row):
			batch.Remove(&row)
		default:
			continue
		}
		if removed++; work != nil {
			work.advance(1)
		}
		if batch.Full() {
			if err := batch.Commit(); err != nil {
				return removed, err
			}
		}
	}
	return removed, batch.Commit()
}

// forgetNotes deletes a source's problems, and the URLs that its log gives as missing.
func (a *Archive) forgetNotes(source uint32) error {
	batch := a.store.NewBatch()
	for url, err := range a.store.Missing(source) {
		if err != nil {
			return err
		}
		batch.RemoveMissing(source, url)
	}
	return errors.Join(batch.Commit(), a.removeProblems(source, "", func(captures.Problem) bool { return true }))
}

func (a *Archive) removeProblems(source uint32, namePrefix string, doomed func(captures.Problem) bool) error {
	batch := a.store.NewBatch()
	for p, err := range a.store.Problems(source, namePrefix) {
		if err != nil {
			return err
		}
		if doomed(p) {
			batch.RemoveProblem(p)
		}
		if batch.Full() {
			if err := batch.Commit(); err != nil {
				return err
			}
		}
	}
	return batch.Commit()
}
