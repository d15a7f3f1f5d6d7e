package sources

import (
	"context"
	"errors"
	"iter"
	"strconv"

	"revenant/index/internal/captures"
	"revenant/internal/source/storage"
)

// A Problem is something that was damaged, skipped or guessed.
type Problem struct {
	Path    string // the file; for one inside a bundle, the bundle's path joined with its name
	Offset  int64  // -1 if the problem has no place in the file
	Message string
	Lost    bool // true for damage, by which something is lost; false for a note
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

// DescribeProblem gives a stored problem of a source its whole path.
func DescribeProblem(source *captures.Source, p captures.Problem) Problem {
	if source.ID != captures.NoSource {
		p.Name = Join(storage.Redact(source.Path), p.Name)
	}
	return Problem{Path: storage.Redact(p.Name), Offset: p.Offset, Message: p.Message, Lost: p.Lost}
}

// Problems yields, source by source, the recorded damage if lost is set, and otherwise the notes.
func Problems(ctx context.Context, store *captures.Store, lost bool) iter.Seq2[Problem, error] {
	return func(yield func(Problem, error) bool) {
		withProblems := store.SourcesWhere(func(s *captures.Source, counts *captures.Counts) bool {
			return s.Visible() && (lost && counts.Lost > 0 || !lost && counts.Noted > 0)
		})
		for _, source := range append(withProblems, captures.Source{ID: captures.NoSource}) {
			for p, err := range store.Problems(source.ID, "") {
				if err := errors.Join(err, ctx.Err()); err != nil {
					yield(Problem{}, err)
					return
				}
				if p.Lost == lost && !yield(DescribeProblem(&source, p), nil) {
					return
				}
			}
		}
	}
}
