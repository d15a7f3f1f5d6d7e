package main

import (
	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/jobs"
)

func (app *application) relocateCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "relocate OLD NEW",
		GroupID: groupUpkeep,
		Short:   "Follow sources that have moved",
		Long: `Tell the archive that the sources at or beneath OLD now lie at NEW. Nothing is read
again, except a small sample that shows each to be the same.`,
		Example: "  revenant relocate /mnt/old-disk /mnt/new-disk",
		Args:    expects(2, 2, "the old path and the new one"),
		RunE: func(command *cobra.Command, args []string) error {
			paths, err := absolute(args)
			if err != nil {
				return err
			}
			return app.run(command.Context(), &jobs.Relocate{From: paths[0], To: paths[1]})
		},
	}
}
