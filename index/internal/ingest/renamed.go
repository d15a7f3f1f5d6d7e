package ingest

import (
	"context"
	"path/filepath"
	"strings"

	"revenant/index/internal/captures"
	"revenant/index/internal/payload"
	"revenant/index/internal/sources"
	"revenant/internal/source/storage"
)

// formerNames finds the source that a file was before it was renamed.
type formerNames struct {
	byStamp map[storage.Stamp][]string
	// byFinalName has each path without its last ending. A crawler writes to x.warc.gz.open, and
	// drops the .open when the file is complete.
	byFinalName map[string]string
}

func newFormerNames(all []captures.Source) *formerNames {
	names := &formerNames{byStamp: map[storage.Stamp][]string{}, byFinalName: map[string]string{}}
	for _, source := range all {
		if source.Kind != captures.Site && source.Visible() && source.Resume > 0 {
			stamp := payload.StampOf(&source)
			names.byStamp[stamp] = append(names.byStamp[stamp], source.Path)
			names.byFinalName[strings.TrimSuffix(source.Path, filepath.Ext(source.Path))] = source.Path
		}
	}
	return names
}

// followRename checks whether a new file is a known source under another name. If that source's own
// path is gone, it is relocated to the new one, and need not be read again.
func (p *planner) followRename(ctx context.Context, j *job) error {
	if j.stamp == nil || len(p.ingester.store.SourcesAt(j.path)) > 0 {
		return nil
	}
	if p.formerNames == nil {
		p.formerNames = newFormerNames(p.ingester.store.Sources())
	}
	candidates := append([]string{p.formerNames.byFinalName[j.path]}, p.formerNames.byStamp[*j.stamp]...)
	for _, former := range candidates {
		if former == "" || sources.Exists(former) {
			continue
		}
		moved, _, err := p.ingester.relocate(ctx, former, j.path)
		if err != nil || len(moved) > 0 {
			return err
		}
	}
	return nil
}
