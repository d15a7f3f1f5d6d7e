package main

import (
	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/jobs"
)

func (app *application) getCommand() *cobra.Command {
	job := &jobs.Get{}
	command := &cobra.Command{
		Use:     "get URL",
		GroupID: groupUse,
		Short:   "Print an archived page or file",
		Long: `Print the payload of a capture, with any content coding removed.

A 14-digit date gets the nearest capture. A shorter date, or none, gets the latest
successful capture in that period, and failing that the nearest.`,
		Example: `  revenant get www.example.org/logo.gif > logo.gif
  revenant get http://www.example.org/ --date 2001-05 -i`,
		Args: expects(1, 1, "one URL"),
		RunE: func(command *cobra.Command, args []string) error {
			job.URL = args[0]
			return app.run(command.Context(), job)
		},
	}
	dateVar(command, &job.Date, "date", "the date to get it at, such as 2001 or 2001-05-30")
	command.Flags().StringVar(&job.Collection, "collection", "", "look only in the collection with this `name`")
	command.Flags().BoolVarP(&job.Headers, "include", "i", false, "put the status line and archived headers first")
	return command
}
