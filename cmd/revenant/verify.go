package main

import (
	"context"
	"encoding/gob"
	"fmt"

	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/index"
)

func init() { gob.Register(verifyJob{}) }

type verifyJob struct{}

func (app *application) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "verify",
		GroupID: groupUpkeep,
		Short:   "Check digests, and find sources that changed or vanished",
		Long: `Read every capture and check it against its recorded digests and the index.
Each finding is printed on a line of its own, and any damage gives exit status 3.`,
		Example: "  revenant verify > findings.txt",
		Args:    expects(0, 0, "no arguments"),
		RunE:    func(command *cobra.Command, _ []string) error { return app.run(command.Context(), verifyJob{}) },
	}
}

func (verifyJob) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	faults := 0
	checked, err := a.Verify(ctx, func(p index.Problem) {
		if p.Lost {
			faults++
		}
		fmt.Fprintln(out, console.Plain(p.String()))
	}, out.Progress)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Checked %s: %s.\n", console.Count(checked, "capture"), console.Count(faults, "fault"))
	if damage := a.Status().Damage; damage > 0 {
		out.Note(fmt.Sprintf(`Note: %s could not be read when the sources were added; "revenant status" has the list.`, console.Count(damage, "place")))
	}
	if faults > 0 {
		return errIncomplete
	}
	return nil
}
