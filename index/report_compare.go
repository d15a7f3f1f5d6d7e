package index

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"revenant/index/internal/cdxfile"
	"revenant/index/urlkey"
	"revenant/internal/scratch"
)

// A Difference is a URL that only one of two archives has.
type Difference struct {
	URL  string
	Here bool // this archive has it; if false, the other one does
}

// ErrSkippedLines ends a comparison that is complete but for lines that could not be read.
var ErrSkippedLines = errors.New("some lines are not CDX or CDXJ")

// Compare yields, by key, the differences from another archive's CDX or CDXJ file, which may be
// gzipped and need not be sorted. Keys are made anew from its URLs, so its dialect does not matter.
func (a *Archive) Compare(ctx context.Context, cdx io.Reader) iter.Seq2[Difference, error] {
	return findings(func(emit func(Difference) error) (err error) {
		theirs, err := a.newSorter()
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, theirs.Close()) }()
		blocked := a.blocked.Load()
		skipped, err := cdxfile.Read(cdx, func(url string) error {
			if key := urlkey.Key(url); !blocked.covers(key) {
				return errors.Join(ctx.Err(), theirs.Put(key, []byte(url)))
			}
			return nil
		})
		if err == nil {
			err = a.differences(ctx, theirs, emit)
		}
		if err == nil && skipped.Lines > 0 {
			return fmt.Errorf("%w: %d were skipped, the first of them line %d", ErrSkippedLines, skipped.Lines, skipped.First)
		}
		return err
	})
}

func (a *Archive) differences(ctx context.Context, theirs *scratch.Sorter, emit func(Difference) error) error {
	next, stop := iter.Pull2(theirs.Rows)
	defer stop()
	their, err, more := next()
	// catchUp emits their URLs up to a key, and reports whether they have that key too.
	catchUp := func(key string) (shared bool, _ error) {
		for ; more && err == nil && their.Key <= key; their, err, more = next() {
			if shared = their.Key == key; shared {
				continue
			}
			if err := emit(Difference{URL: string(their.Value)}); err != nil {
				return false, err
			}
		}
		return shared, err
	}
	var lastKey string
	for c, err := range a.Lookup(ctx, Query{}) {
		if err == nil && (c.Key == lastKey || c.NotGET) {
			continue
		}
		shared := false
		if lastKey = c.Key; err == nil {
			shared, err = catchUp(c.Key)
		}
		if err == nil && !shared {
			err = emit(Difference{URL: c.URL, Here: true})
		}
		if err != nil {
			return err
		}
	}
	_, failure := catchUp(everyKey.To)
	return failure
}
