package jobs

import (
	"context"
	"errors"
	"fmt"

	"revenant/cmd/revenant/internal/control"
	"revenant/index"
)

// Relocate tells the archive that the sources at or beneath From now lie at To.
type Relocate struct {
	From, To string
}

// Run implements control.Job.
func (j *Relocate) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	moved, problems, err := a.Relocate(ctx, j.From, j.To)
	if err != nil {
		return err
	}
	if len(moved) == 0 && len(problems) > 0 {
		return errors.New(problems[0].String() + "; check the new path")
	}
	for _, p := range problems {
		out.Notify("Warning: " + p.String())
	}
	if _, err := fmt.Fprintf(out, "Relocated %s.\n", countSources(moved)); err != nil {
		return err
	}
	if len(problems) > 0 {
		return control.ErrIncomplete
	}
	return nil
}
