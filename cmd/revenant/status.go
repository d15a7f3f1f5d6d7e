package main

import (
	"errors"

	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/control"
	"revenant/cmd/revenant/internal/jobs"
	"revenant/index"
)

func (app *application) statusCommand() *cobra.Command {
	job := &jobs.Status{}
	command := &cobra.Command{
		Use:     "status",
		GroupID: groupUpkeep,
		Short:   "Show what the archive holds, and what was damaged",
		Long: `Show the archive's sources, what is still to be indexed, what was kept private, and what
was damaged, skipped or guessed. If an index is damaged, the exit status is 3.`,
		Example: `  revenant status
  revenant status --all --json`,
		Args: expects(0, 0, "no arguments"),
		RunE: func(command *cobra.Command, _ []string) error {
			err := app.run(command.Context(), job)
			if _, isDamage := errors.AsType[*index.DamageError](err); isDamage {
				// Damage that keeps the archive from opening gets the same exit status as any other.
				return &control.Exit{Status: control.ExitIncomplete, Message: err.Error()}
			}
			return err
		},
	}
	command.Flags().BoolVar(&job.JSON, "json", false, "print what /api/status returns, with the sources and problems")
	command.Flags().BoolVar(&job.All, "all", false, "list every source, problem and private file, and not just the first")
	return command
}
