package index

import (
	"context"
	"errors"
	"iter"
	"path/filepath"

	"revenant/index/urlkey"
	"revenant/internal/scratch"
)

const scratchFolder = scratch.Folder

func (a *Archive) newSorter() (*scratch.Sorter, error) {
	return scratch.New(filepath.Join(a.dir, scratchFolder))
}

// errEnough ends a report whose reader has stopped.
var errEnough = errors.New("no more findings are wanted")

// findings makes an iterator of a function that emits findings until it gets or meets an error.
func findings[T any](find func(emit func(T) error) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := find(func(finding T) error {
			if !yield(finding, nil) {
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			var none T
			yield(none, err)
		}
	}
}

// scope returns the keys that a report on a URL covers: all beneath it, or all if it is empty.
func scope(url string) []urlkey.Span {
	if url == "" {
		return []urlkey.Span{everyKey}
	}
	return urlkey.Beneath(url)
}

// sitesIn yields the sites whose home is in a report's scope.
func (a *Archive) sitesIn(ctx context.Context, url string) iter.Seq2[Site, error] {
	return findings(func(emit func(Site) error) error {
		for _, span := range scope(url) {
			for site, err := range a.Sites(ctx, "", span.From[:max(0, len(span.From)-1)]) {
				if err == nil && site.Key >= span.To {
					break
				}
				if err == nil && span.Contains(site.Key) {
					err = emit(site)
				}
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// hasContent reports whether a key has a capture that is not an error.
func (a *Archive) hasContent(ctx context.Context, key string) (bool, error) {
	for c, err := range a.Lookup(ctx, Query{Key: key}) {
		if err != nil || c.Status < 400 {
			return err == nil, err
		}
	}
	return false, nil
}

// isServed reports whether a request for a URL gets content, under its own name or another.
func (a *Archive) isServed(ctx context.Context, url string) (bool, error) {
	if found, err := a.hasContent(ctx, urlkey.Key(url)); found || err != nil {
		return found, err
	}
	if _, found, err := a.Alias(url, ""); found || err != nil {
		return found, err
	}
	for _, variant := range urlkey.Variants(url) {
		if found, err := a.hasContent(ctx, urlkey.Key(variant.URL)); found || err != nil {
			return found, err
		}
	}
	return false, nil
}
