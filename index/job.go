package index

import (
	"context"
	"errors"
	"sync"

	"revenant/index/internal/captures"
)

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
		result.Outcome, result.Err = Offline, offline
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

// errWithdrawn ends the reading of a source that is being removed or relocated.
var errWithdrawn = errors.New("the source was withdrawn")

// claims lets one goroutine at a time work on the source at a path.
type claims struct {
	lock sync.Mutex
	held map[string]*claim
}

type claim struct {
	interrupt context.CancelCauseFunc // nil if the holder cannot be interrupted
	released  chan struct{}
}

// take waits for a path. With urgent it interrupts a holder that was not urgent itself, whose
// context then ends with errWithdrawn.
func (c *claims) take(ctx context.Context, path string, urgent bool) (_ context.Context, release func(), err error) {
	for {
		c.lock.Lock()
		holder := c.held[path]
		if holder == nil {
			break
		}
		c.lock.Unlock()
		if urgent && holder.interrupt != nil {
			holder.interrupt(errWithdrawn)
		}
		select {
		case <-holder.released:
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	}
	defer c.lock.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	mine := &claim{released: make(chan struct{})}
	if !urgent {
		mine.interrupt = cancel
	}
	if c.held == nil {
		c.held = map[string]*claim{}
	}
	c.held[path] = mine
	return ctx, func() {
		c.lock.Lock()
		defer c.lock.Unlock()
		delete(c.held, path)
		close(mine.released)
		cancel(nil)
	}, nil
}
