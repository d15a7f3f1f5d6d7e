package index

import (
	"context"
	"path/filepath"
	"strings"

	"revenant/index/internal/captures"
	"revenant/index/internal/storage"
)

// formerNames finds the source that a file was before it was renamed.
type formerNames struct {
	byStamp map[storage.Stamp][]string
	// byFinalName is keyed by a path less its last ending, such as the .open that a crawler drops
	// when it has written the rest.
	byFinalName map[string]string
}

func newFormerNames(sources []captures.Source) *formerNames {
	names := &formerNames{byStamp: map[storage.Stamp][]string{}, byFinalName: map[string]string{}}
	for _, source := range sources {
		if source.Kind != captures.Site && source.Visible() && source.Resume > 0 {
			names.byStamp[stampOf(&source)] = append(names.byStamp[stampOf(&source)], source.Path)
			names.byFinalName[strings.TrimSuffix(source.Path, filepath.Ext(source.Path))] = source.Path
		}
	}
	return names
}

// followRename relocates to a new file the source that it was, if that one's path is gone.
func (p *planner) followRename(ctx context.Context, j *job) error {
	if j.stamp == nil || len(p.archive.store.SourcesAt(j.path)) > 0 {
		return nil
	}
	if p.formerNames == nil {
		p.formerNames = newFormerNames(p.archive.store.Sources())
	}
	for _, former := range append([]string{p.formerNames.byFinalName[j.path]}, p.formerNames.byStamp[*j.stamp]...) {
		if former == "" || exists(former) {
			continue
		}
		if moved, _, err := p.archive.relocate(ctx, former, j.path); err != nil || len(moved) > 0 {
			return err
		}
	}
	return nil
}
