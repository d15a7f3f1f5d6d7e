package index

import (
	"context"
	"errors"
	"iter"
	"strconv"

	"revenant/index/internal/captures"
)

// A Problem is something that was damaged, skipped or guessed.
type Problem struct {
	Path    string // the file; for one inside a bundle, the bundle's path joined with its name
	Offset  int64  // -1 if the problem has no place in the file
	Message string
	Lost    bool // something could not be read; if false, all was read in spite of it
}

func (p Problem) String() string {
	if p.Path == "" {
		return p.Message
	}
	if p.Offset < 0 {
		return p.Path + ": " + p.Message
	}
	return p.Path + " at offset " + strconv.FormatInt(p.Offset, 10) + ": " + p.Message
}

func describeProblem(source *captures.Source, p captures.Problem) Problem {
	if source.ID != captures.NoSource {
		p.Name = joinPath(source.Path, p.Name)
	}
	return Problem{Path: p.Name, Offset: p.Offset, Message: p.Message, Lost: p.Lost}
}

// Problems yields, source by source, the recorded problems that cost something or those that did not.
func (a *Archive) Problems(ctx context.Context, lost bool) iter.Seq2[Problem, error] {
	return func(yield func(Problem, error) bool) {
		troubled := a.store.SourcesWhere(func(s *captures.Source, tally *captures.Tally) bool {
			return s.Visible() && (lost && tally.Lost > 0 || !lost && tally.Noted > 0)
		})
		for _, source := range append(troubled, captures.Source{ID: captures.NoSource}) {
			for p, err := range a.store.Problems(source.ID, "") {
				if err := errors.Join(err, ctx.Err()); err != nil {
					yield(Problem{}, err)
					return
				}
				if p.Lost == lost && !yield(describeProblem(&source, p), nil) {
					return
				}
			}
		}
	}
}
