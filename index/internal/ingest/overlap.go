package ingest

import (
	"context"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"revenant/index/internal/captures"
	"revenant/internal/rows"
	"revenant/internal/source/folder"
)

// One site's folder may be added inside another's. Each file that they share then belongs to the one
// that was added later, except that a folder with a base URL keeps its files from one without.

// sitesAround yields the site sources at and above a path, the nearest first.
func (ig *Ingester) sitesAround(path string) iter.Seq[captures.Source] {
	return func(yield func(captures.Source) bool) {
		for previous := ""; path != previous; previous, path = path, filepath.Dir(path) {
			for _, source := range ig.store.SourcesAt(path) {
				if source.Kind == captures.Site && !yield(source) {
					return
				}
			}
		}
	}
}

// outerSitePaths returns the paths of the site sources whose folders hold the folder at path.
func (ig *Ingester) outerSitePaths(path string) (outer []string) {
	for source := range ig.sitesAround(filepath.Dir(path)) {
		if source.Path != path {
			outer = append(outer, source.Path)
		}
	}
	return slices.Compact(outer)
}

// siteWithBaseURLAround finds a folder at or above path that was given a base URL.
func (ig *Ingester) siteWithBaseURLAround(path string) (string, bool) {
	for source := range ig.sitesAround(path) {
		if source.BaseURL != "" {
			return source.Path, true
		}
	}
	return "", false
}

// findInnerSites tells each site's job of the sources inside its folder.
func (p *planner) findInnerSites() {
	sites := map[string]*job{}
	for _, j := range p.jobs {
		if j.kind == captures.Site {
			sites[j.path] = j
		}
	}
	if len(sites) == 0 {
		return
	}
	for _, inner := range p.ingester.store.Sources() {
		if inner.Kind != captures.Site || inner.State == captures.Retired {
			continue
		}
		for outer := range p.ingester.sitesAround(filepath.Dir(inner.Path)) {
			if j := sites[outer.Path]; j != nil && outer.ID != inner.ID {
				j.inner = append(j.inner, inner)
			}
		}
	}
}

// divideInnerSites returns the paths of the inner sources that this one takes over, and the names
// of the folders in it that it leaves to the others.
func (u *siteUpdate) divideInnerSites(site *folder.Site) (takenOver []string, leftOut map[string]bool) {
	leftOut = map[string]bool{}
	for _, inner := range u.writer.job.inner {
		name := nameUnder(u.writer.source.Path, inner.Path)
		if !site.LeavesOut(name) && u.outranks(&inner) {
			takenOver = append(takenOver, inner.Path)
		} else {
			leftOut[name] = true
		}
	}
	return takenOver, leftOut
}

// outranks reports whether this source has the better right to the files of one inside it.
func (u *siteUpdate) outranks(inner *captures.Source) bool {
	outer := &u.writer.source
	return inner.ID < outer.ID && (inner.BaseURL == "" || outer.BaseURL != "")
}

// finishTakingOver finishes the source, and retires the inner sources at the paths. It claims them
// first, and looks at them again, since they may have been moved or replaced while this one was read.
func (u *siteUpdate) finishTakingOver(ctx context.Context, paths []string) error {
	release, err := u.claims.takeAll(ctx, paths...)
	if err != nil {
		return err
	}
	defer release()

	var takenOver []captures.Source
	for _, path := range slices.Compact(paths) {
		for _, inner := range u.writer.store.SourcesAt(path) {
			if u.outranks(&inner) {
				takenOver = append(takenOver, inner)
			}
		}
	}
	return u.writer.finish(ctx, takenOver...)
}

// nameUnder returns the path from a folder to something in it, with slashes.
func nameUnder(root, inner string) string {
	return strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(inner, root)), "/")
}

// isUnderAny reports whether a path with slashes is one of the folders, or lies beneath one.
func isUnderAny(name string, folders map[string]bool) bool {
	for ; len(folders) > 0 && name != "."; name = path.Dir(name) {
		if folders[name] {
			return true
		}
	}
	return false
}

// takeFromOuterSites removes the captures that older sources have of this one's files.
func (u *siteUpdate) takeFromOuterSites(ctx context.Context) error {
	w := u.writer
	for _, path := range u.outer {
		ownFolder := map[string]bool{nameUnder(path, w.source.Path): true}
		isOwnFile := func(row *rows.Row) bool { return isUnderAny(row.Place.Name, ownFolder) }
		for _, outer := range w.store.SourcesAt(path) {
			if outer.ID >= w.source.ID {
				continue
			}
			if _, err := w.eraser.removeRows(ctx, outer.ID, isOwnFile); err != nil {
				return err
			}
		}
	}
	return nil
}
