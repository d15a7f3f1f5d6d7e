package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/cmd/revenant/internal/jobs"
	"revenant/index"
)

func (app *application) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "verify",
		GroupID: groupUpkeep,
		Short:   "Check the indexes and the digests, and find sources that changed",
		Long: `Check every byte of the indexes, then read every capture and check it against its
recorded digests.
Each finding is printed on a line of its own, and any damage gives exit status 3.`,
		Example: "  revenant verify > findings.txt",
		Args:    expects(0, 0, "no arguments"),
		RunE: func(command *cobra.Command, _ []string) error {
			err := app.run(command.Context(), &jobs.Verify{})
			if damage, isDamage := errors.AsType[*index.DamageError](err); isDamage {
				// Damage that keeps the archive from opening is a finding like any other.
				fmt.Fprintln(app.console, console.Plain(damage.Error()))
				return control.ErrIncomplete
			}
			return err
		},
	}
}
