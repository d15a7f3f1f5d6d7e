package jobs

import (
	"context"
	"fmt"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/index"
)

// Verify checks the indexes and every capture, and prints each problem that it finds.
type Verify struct{}

// Run implements control.Job.
func (*Verify) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	damaged := 0
	checked, err := a.Verify(ctx, func(p index.Problem) {
		if p.Lost {
			damaged++
		}
		fmt.Fprintln(out, console.Plain(p.String()))
	}, out.Progress)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Checked %s: %s.\n", console.Count(checked, "capture"), console.Count(damaged, "fault"))
	if damage := a.Status().Damage; damage > 0 {
		out.Notify(fmt.Sprintf(`Note: %s could not be read when the sources were added; "revenant status" has the list.`,
			console.Count(damage, "place")))
	}
	if damaged > 0 {
		return control.ErrIncomplete
	}
	return nil
}
