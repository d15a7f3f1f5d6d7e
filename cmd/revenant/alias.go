package main

import (
	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/jobs"
)

func (app *application) aliasCommand() *cobra.Command {
	job := &jobs.Alias{}
	command := &cobra.Command{
		Use:     "alias FROM TO",
		GroupID: groupUpkeep,
		Short:   "Answer a missing URL, folder or host with another",
		Long: `Answer FROM with TO wherever the archive lacks FROM, or has only an error page for it. If both
end in a slash, or are bare hosts, the alias covers all beneath them.

Replay, get, reports, export and recover follow aliases. "revenant report missing" suggests some.
An alias shows nothing that is blocked, and nothing private to the public.`,
		Example: `  revenant alias old.example.net/~kim/ www.example.org/
  revenant alias www.example.org/wave.gif www.example.org/graphics/wave.gif
  revenant alias --list`,
		Args: func(command *cobra.Command, args []string) error {
			if job.List {
				return expects(0, 0, "no URL with --list")(command, args)
			}
			return expects(2, 2, "two URLs, FROM and TO, or --list")(command, args)
		},
		RunE: func(command *cobra.Command, args []string) error {
			if !job.List {
				job.From = args[0]
				job.To = args[1]
			}
			return app.run(command.Context(), job)
		},
	}
	command.Flags().BoolVar(&job.List, "list", false, "print the aliases: FROM, a tab, and TO")
	return command
}
