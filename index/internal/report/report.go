// Package report finds what an archive lacks, where its sites have moved, which are hidden, where
// crawlers were trapped, and how it differs from another archive.
package report

import (
	"context"
	"errors"
	"iter"

	"revenant/index/internal/fulltext"
	"revenant/index/internal/resolve"
	"revenant/index/internal/view"
	"revenant/index/urlkey"
	"revenant/internal/seq"
)

// A Reporter makes the reports. They cover what the public may see, whoever asks for them.
type Reporter struct {
	view  *view.View // the public's
	links *fulltext.Reader
	// asker may also see private files, which are then not reported as missing.
	asker      *view.View
	scratchDir string
}

// New returns a Reporter for the audience of a view, which sorts in a folder under scratchDir.
func New(asker *view.View, text *fulltext.Index, scratchDir string) *Reporter {
	public := asker.ForPublic()
	return &Reporter{view: public, links: text.For(public), asker: asker, scratchDir: scratchDir}
}

// scope returns the keys that a report on a URL covers: all beneath it, or all if it is empty.
func scope(url string) []urlkey.Span {
	if url == "" {
		return []urlkey.Span{view.EveryKey}
	}
	return urlkey.Beneath(url)
}

// sitesIn yields the sites whose home is in a report's scope.
func (r *Reporter) sitesIn(ctx context.Context, url string) iter.Seq2[view.Site, error] {
	return seq.Of(func(emit func(view.Site) error) error {
		for _, span := range scope(url) {
			for site, err := range r.view.Sites(ctx, "", span.From[:max(0, len(span.From)-1)]) {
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

// isServed reports whether a visitor who follows a link to the URL gets something other than an error.
func (r *Reporter) isServed(ctx context.Context, url string) (bool, error) {
	result, err := r.follow(ctx, url)
	if errors.Is(err, resolve.ErrNotArchived) || errors.Is(err, resolve.ErrBlocked) {
		return false, nil
	}
	return !result.IsError(), err
}

// follow returns what a visitor gets who follows a link to the URL.
func (r *Reporter) follow(ctx context.Context, url string) (resolve.Result, error) {
	result, err := resolve.Resolve(ctx, r.asker, resolve.Request{URL: url})
	if err == nil && result.Redirect != "" {
		// The browser first adds or removes a slash, and may then get another capture.
		return resolve.Resolve(ctx, r.asker, resolve.Request{URL: result.Redirect})
	}
	return result, err
}

// isPlainlyServed is a quick form of isServed. If it says no, isServed may still say yes.
func (r *Reporter) isPlainlyServed(ctx context.Context, url string) (bool, error) {
	result, err := resolve.Exact(ctx, r.asker, resolve.Request{URL: url})
	if errors.Is(err, resolve.ErrNotArchived) || errors.Is(err, resolve.ErrBlocked) {
		return false, nil
	}
	return result.Condition == resolve.Complete && result.Redirect == "" && !result.IsError(), err
}
