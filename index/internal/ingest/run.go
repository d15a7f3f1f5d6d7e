package ingest

import (
	"context"
	"errors"
	"fmt"

	"revenant/index/internal/captures"
	"revenant/index/internal/payload"
	"revenant/index/internal/progress"
	"revenant/index/internal/sources"
	"revenant/internal/privacy"
	"revenant/internal/source/storage"
)

// runJob brings a source up to date. A source that cannot be read is an outcome, so an error is always
// the archive's own. The result has no outcome if the source was removed meanwhile.
func (ig *Ingester) runJob(ctx context.Context, j *job, task *progress.Task) (AddedSource, error) {
	defer j.turn.leave()
	defer j.listing.release()

	// A site may take files from the sites around it, and their claims come before its own.
	var outer []string
	if j.kind == captures.Site {
		outer = ig.outerSitePaths(j.path)
	}
	releaseOuter, err := ig.claims.takeAll(ctx, outer...)
	if err != nil {
		return AddedSource{}, err
	}
	defer releaseOuter()
	ctx, release, err := ig.claims.takeForReading(ctx, j.path, j.turn.delay)
	if err != nil {
		return AddedSource{}, err
	}
	defer release()
	j.turn.start()

	if err := ig.withholdIfPrivate(j); err != nil {
		return AddedSource{}, err
	}
	stored := ig.store.SourcesAt(j.path)
	if len(stored) == 0 {
		return AddedSource{}, nil
	}
	w, err := ig.newWriter(j, stored[len(stored)-1], task)
	if err != nil {
		return AddedSource{}, err
	}

	switch {
	case j.index != "":
		err = ig.updateListed(ctx, w)
	case j.kind != captures.Site:
		err = ig.updateFile(ctx, w)
	case j.screenOnly:
		w.source = stored[0] // This is the one that is served.
		err = screenSite(ctx, w, ig.isArchive)
	default:
		update := siteUpdate{writer: w, claims: &ig.claims, isArchive: ig.isArchive, outer: outer}
		err = update.run(ctx)
	}
	w.advance(j.size)
	if errors.Is(context.Cause(ctx), errWithdrawn) {
		return AddedSource{}, nil
	}
	return ig.describeOutcome(w, err)
}

func (ig *Ingester) newWriter(j *job, source captures.Source, task *progress.Task) (*sourceWriter, error) {
	generation, _, err := ig.store.Generation()
	if err != nil {
		return nil, err
	}
	return &sourceWriter{
		store: ig.store, space: ig.space, eraser: ig.eraser, task: task, rules: ig.rules,
		job: j, generation: generation, source: source, batch: ig.store.NewBatch(),
	}, nil
}

// describeOutcome says what a job did, given the error that it ended with.
func (ig *Ingester) describeOutcome(w *sourceWriter, jobErr error) (result AddedSource, err error) {
	result = AddedSource{Outcome: w.outcome, New: w.committed, NewPrivate: min(w.privateFiles, w.committed)}
	result.ReadInstead = w.readInstead
	result.NewGuessed = min(w.guessedDates, w.committed)
	if sourceErr, ok := errors.AsType[*payload.SourceError](jobErr); ok {
		result.Err = sourceErr
		result.Outcome = Offline
		if sourceErr.Changed {
			result.Outcome = Changed
		}
	} else if indexErr, ok := errors.AsType[*IndexError](jobErr); ok {
		result.Err = fmt.Errorf("%s: %w", storage.Redact(w.job.path), indexErr)
		result.Outcome = Offline
	} else if jobErr != nil {
		return AddedSource{}, jobErr
	}

	served := ig.store.SourcesAt(w.job.path)[0]
	result.Source = sources.Describe(ig.store, &served)
	result.Copied = served.Copies > w.originalCopies
	if result.Damage+result.Notes > 0 {
		result.Problems, err = ig.firstProblems(&served)
	}
	return result, err
}

// withholdIfPrivate makes a source private at once if the job has found that it must be, and does
// not wait for its rows to be written again.
func (ig *Ingester) withholdIfPrivate(j *job) error {
	if j.private == privacy.None {
		return nil
	}
	batch := ig.store.NewBatch()
	for _, source := range ig.store.SourcesAt(j.path) {
		if source.Private == privacy.None {
			source.Private = j.private
			source.Unscreened = true
			source.Withheld = true
			batch.PutSource(source)
		}
	}
	return batch.Commit()
}

// maxListedProblems is how many notes, and how much damage, a report lists for one source.
const maxListedProblems = 10

func (ig *Ingester) firstProblems(source *captures.Source) (problems []sources.Problem, err error) {
	counts := ig.store.Counts(source.ID)
	damageLeft := min(counts.Lost, maxListedProblems)
	notesLeft := min(counts.Noted, maxListedProblems)
	for p, err := range ig.store.Problems(source.ID, "") {
		if err != nil || damageLeft+notesLeft == 0 {
			return problems, err
		}
		left := &notesLeft
		if p.Lost {
			left = &damageLeft
		}
		if *left > 0 {
			*left--
			problems = append(problems, sources.DescribeProblem(source, p))
		}
	}
	return problems, nil
}
