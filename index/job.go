package index

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"revenant/index/internal/captures"
	"revenant/index/internal/folder"
	"revenant/index/internal/storage"
)

// A job brings one source up to date.
type job struct {
	path       string
	kind       captures.Kind
	collection string
	baseURL    string
	captured   time.Time
	site       *folder.Site      // nil if it has to be surveyed again
	stamp      *storage.Stamp    // of a file, as the survey saw it; may be nil
	depth      uint32            // of a file, under the path that was named
	layout     string            // of a file of mail
	incidental bool              // the user named something above it
	inner      []captures.Source // the sites inside a site's folder

	size, files int64 // to look at
	unread      int64 // of the size, what is known to be new
}

// inherit takes from a source the options that the job leaves open.
func (j *job) inherit(source *captures.Source) {
	j.collection, j.depth = cmp.Or(j.collection, source.Collection), source.Depth
	if source.Kind == captures.Mailbox {
		j.layout = source.Layout
	}
	if j.baseURL == "" && source.BaseURL != "" {
		j.baseURL, j.site = source.BaseURL, nil
	}
	if j.captured.IsZero() && !source.Captured.IsZero() {
		j.captured, j.site = source.Captured, nil
	}
}

// describes reports whether a source was read as the job would read it.
func (j *job) describes(source *captures.Source) bool {
	return j.kind == source.Kind && j.collection == source.Collection && strings.TrimSuffix(j.baseURL, "/") == strings.TrimSuffix(source.BaseURL, "/") &&
		j.captured.Equal(source.Captured)
}

func (j *job) newSource(id, generation uint32) captures.Source {
	return captures.Source{
		ID: id, Path: j.path, Kind: j.kind, Collection: j.collection, BaseURL: j.baseURL, Captured: j.captured, Generation: generation,
		Depth: j.depth, Layout: j.layout,
	}
}

// runJob brings a source up to date. A source that cannot be read is an outcome, and an error is
// the archive's own. The result has no outcome if the source was removed meanwhile.
func (a *Archive) runJob(ctx context.Context, j *job, work *activity) (AddedSource, error) {
	ctx, release, err := a.claims.take(ctx, j.path, false)
	if err != nil {
		return AddedSource{}, err
	}
	defer release()
	sources := a.store.SourcesAt(j.path)
	if len(sources) == 0 {
		return AddedSource{}, nil
	}
	generation, _, err := a.generation()
	if err != nil {
		return AddedSource{}, err
	}
	w := &sourceWriter{archive: a, job: j, work: work, generation: generation, source: sources[len(sources)-1], batch: a.store.NewBatch()}
	if j.kind == captures.Site {
		err = w.updateSite(ctx)
	} else {
		err = w.updateFile(ctx)
	}
	w.advance(j.size)
	result := AddedSource{Outcome: w.outcome, New: w.stored}
	var offline *SourceError
	switch {
	case errors.Is(context.Cause(ctx), errWithdrawn):
		return AddedSource{}, nil
	case errors.As(err, &offline):
		if result.Outcome, result.Err = Offline, offline; offline.Changed {
			result.Outcome = Changed
		}
	case err != nil:
		return AddedSource{}, err
	}
	shown := a.store.SourcesAt(j.path)[0]
	result.Source, result.Copied = a.describeSource(&shown), shown.Copies > 0
	if result.Damage+result.Notes > 0 {
		result.Problems, err = a.firstProblems(&shown)
		return result, err
	}
	return result, nil
}

func (a *Archive) firstProblems(source *captures.Source) (problems []Problem, err error) {
	tally := a.store.Tally(source.ID)
	wanted := map[bool]int64{true: min(tally.Lost, maxListedProblems), false: min(tally.Noted, maxListedProblems)}
	for p, err := range a.store.Problems(source.ID, "") {
		if err != nil || wanted[true]+wanted[false] == 0 {
			return problems, err
		}
		if wanted[p.Lost] > 0 {
			wanted[p.Lost]--
			problems = append(problems, describeProblem(source, p))
		}
	}
	return problems, nil
}
