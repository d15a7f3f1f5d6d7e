package main

import (
	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/jobs"
)

func (app *application) unaliasCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "unalias FROM",
		GroupID: groupUpkeep,
		Short:   "Remove an alias",
		Long:    `Remove the alias from a URL. "revenant alias --list" shows them.`,
		Example: "  revenant unalias old.example.net/~kim/",
		Args:    expects(1, 1, "the URL that an alias leads from"),
		RunE: func(command *cobra.Command, args []string) error {
			return app.run(command.Context(), &jobs.Unalias{From: args[0]})
		},
	}
}
