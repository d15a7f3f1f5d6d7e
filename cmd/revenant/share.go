package main

import (
	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/jobs"
)

func (app *application) shareCommand() *cobra.Command {
	job := &jobs.Share{}
	command := &cobra.Command{
		Use:     "share URL|MESSAGE",
		GroupID: groupUpkeep,
		Short:   "Make private files or a message public",
		Long: `Make public the private files at and beneath a URL, so that "serve --public" and exports
have them. A share also covers what is added later. A block wins over a share.

In place of a URL, give a message's id, as in its address /mail/ID, or its Message-ID.
The message is then shown whole, with its addresses and attachments.`,
		Example: `  revenant share www.example.org/downloads/schema.sql
  revenant share --list`,
		Args: expectsTargetOrList(&job.List),
		RunE: func(command *cobra.Command, args []string) error {
			if !job.List {
				job.Target = args[0]
			}
			return app.run(command.Context(), job)
		},
	}
	command.Flags().BoolVar(&job.List, "list", false, "print the shares")
	return command
}
