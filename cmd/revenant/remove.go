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

func init() { gob.Register(&removeJob{}) }

type removeJob struct {
	Paths []string
}

func (app *application) removeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "remove PATH...",
		GroupID: groupUpkeep,
		Short:   "Take sources out of the archive",
		Long: `Take the sources at or beneath each path out of replay and search, with any copy
that the archive made of them. The files themselves are not touched, and need not
exist any more. A page stays as long as another source has it.`,
		Example: "  revenant remove crawl.warc.gz /mnt/old-disk",
		Args:    expects(1, -1, "the sources to remove, or a folder above them"),
		RunE: func(command *cobra.Command, args []string) error {
			paths, err := absolute(args)
			if err != nil {
				return err
			}
			return app.run(command.Context(), &removeJob{Paths: paths})
		},
	}
}

func (j *removeJob) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	removed, err := a.Remove(ctx, j.Paths, out.Progress)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "Removed %s.\n", countSources(removed))
	return err
}

func countSources(sources []index.Source) string {
	var captures int64
	for _, source := range sources {
		captures += source.Captures
	}
	return console.Count(len(sources), "source") + " with " + console.Count(captures, "capture")
}
