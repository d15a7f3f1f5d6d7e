package view

import (
	"cmp"
	"context"
	"iter"

	"revenant/index/internal/sources"
	"revenant/internal/seq"
	"revenant/internal/source/storage"
)

// SitesFrom is like Sites, for the sites that have captures in the sources at or beneath a path. It may read
// the counts of every site. The public is given none.
func (v *View) SitesFrom(ctx context.Context, path, after string) iter.Seq2[Site, error] {
	return seq.Of(func(emit func(Site) error) error {
		if v.audience == Public {
			return nil
		}
		root := sources.Canonical(path)
		lastKey := ""
		for counts, err := range v.store.Sites(after) {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			source, served := v.served(counts.Source)
			if !served || counts.Key == lastKey || !sources.Within(storage.Redact(source.Path), root) {
				continue
			}
			lastKey = counts.Key
			site, found, err := seq.First(v.sitesWithKeys(ctx, []string{counts.Key}))
			if found {
				err = emit(site)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
