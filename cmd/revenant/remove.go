package main

import (
	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/jobs"
)

func (app *application) removeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "remove PATH...",
		GroupID: groupUpkeep,
		Short:   "Take sources out of the archive",
		Long: `Take the sources at or beneath each path out of replay and search, with any copy
that the archive made of them. The files themselves are not touched, and need not
exist any more. A page stays as long as another source has it.`,
		Example: "  revenant remove crawl.warc.gz /mnt/old-disk",
		Args:    expects(1, unlimited, "the sources to remove, or a folder above them"),
		RunE: func(command *cobra.Command, args []string) error {
			paths, err := absolute(args)
			if err != nil {
				return err
			}
			return app.run(command.Context(), &jobs.Remove{Paths: paths})
		},
	}
}
