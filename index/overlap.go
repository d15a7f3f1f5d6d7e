package index

import (
	"context"
	"iter"
	"path"
	"path/filepath"
	"strings"

	"revenant/index/internal/captures"
	"revenant/index/internal/folder"
)

// One site's folder may be added inside another's. Each file then belongs to one of them: to the
// one that was added later, except that a base URL outranks a guess.

// sitesAround yields the site sources at and above a path, the nearest first.
func (a *Archive) sitesAround(path string) iter.Seq[captures.Source] {
	return func(yield func(captures.Source) bool) {
		for previous := ""; path != previous; previous, path = path, filepath.Dir(path) {
			for _, source := range a.store.SourcesAt(path) {
				if source.Kind == captures.Site && !yield(source) {
					return
				}
			}
		}
	}
}

// basedSiteAround finds a folder at or above path that was given a base URL.
func (a *Archive) basedSiteAround(path string) (string, bool) {
	for source := range a.sitesAround(path) {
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
	for _, inner := range p.archive.store.Sources() {
		if inner.Kind != captures.Site || inner.State == captures.Retired {
			continue
		}
		for outer := range p.archive.sitesAround(filepath.Dir(inner.Path)) {
			if j := sites[outer.Path]; j != nil && outer.ID != inner.ID {
				j.inner = append(j.inner, inner)
			}
		}
	}
}

// divideInnerSites returns the inner sources that this one takes over, and the folders, named from
// its own, that it leaves to the others.
func (w *sourceWriter) divideInnerSites(site *folder.Site) (absorbed []captures.Source, ceded map[string]bool) {
	ceded = map[string]bool{}
	for _, inner := range w.job.inner {
		name := nameUnder(w.source.Path, inner.Path)
		if !site.LeavesOut(name) && inner.ID < w.source.ID && (inner.BaseURL == "" || w.source.BaseURL != "") {
			absorbed = append(absorbed, inner)
		} else {
			ceded[name] = true
		}
	}
	return absorbed, ceded
}

func nameUnder(root, inner string) string {
	return strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(inner, root)), "/")
}

func isUnderAny(name string, folders map[string]bool) bool {
	for ; len(folders) > 0 && name != "."; name = path.Dir(name) {
		if folders[name] {
			return true
		}
	}
	return false
}

// takeFromOuterSites removes the captures that older sources have of this one's files.
func (w *sourceWriter) takeFromOuterSites(ctx context.Context) error {
	for outer := range w.archive.sitesAround(filepath.Dir(w.source.Path)) {
		if outer.ID >= w.source.ID {
			continue
		}
		_, release, err := w.archive.claims.take(ctx, outer.Path, false)
		if err != nil {
			return err
		}
		mine := map[string]bool{nameUnder(outer.Path, w.source.Path): true}
		_, err = w.archive.removeRows(ctx, outer.ID, nil, func(row *captures.Row) bool { return isUnderAny(row.Place.Name, mine) })
		if release(); err != nil {
			return err
		}
	}
	return nil
}
