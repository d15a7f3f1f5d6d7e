package main

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/control"
	"revenant/index"
)

func init() { gob.Register(&relocateJob{}) }

type relocateJob struct {
	From, To string
}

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
			return app.run(command.Context(), &relocateJob{From: paths[0], To: paths[1]})
		},
	}
}

func (j *relocateJob) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	moved, problems, err := a.Relocate(ctx, j.From, j.To)
	if err != nil {
		return err
	}
	if len(moved) == 0 && len(problems) > 0 {
		return errors.New(problems[0].String() + "; check the new path")
	}
	for _, p := range problems {
		out.Note("Warning: " + p.String())
	}
	if _, err := fmt.Fprintf(out, "Relocated %s.\n", countSources(moved)); err != nil || len(problems) == 0 {
		return err
	}
	return errIncomplete
}
