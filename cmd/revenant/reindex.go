package main

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/index"
)

func init() { gob.Register(&reindexJob{}) }

type reindexJob struct {
	NoText bool
}

func (app *application) reindexCommand() *cobra.Command {
	job := &reindexJob{}
	command := &cobra.Command{
		Use:     "reindex",
		GroupID: groupUpkeep,
		Short:   "Read every source again",
		Long: `Rebuild the index from the sources. Each source's old captures are served until its
new ones are whole, and one that cannot be read keeps them. Blocks and settings stay.`,
		Example: "  revenant reindex --archive /mnt/geocities-archive",
		Args:    expects(0, 0, "no arguments"),
		RunE:    func(command *cobra.Command, _ []string) error { return app.run(command.Context(), job) },
	}
	command.Flags().BoolVar(&job.NoText, "no-text", false, "leave indexing for search until later")
	return command
}

func (*reindexJob) Resumable() {}

func (j *reindexJob) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	sources := sourceOptions{NoText: j.NoText}
	report, err := a.Reindex(ctx, sources.forIndex(out))
	if err != nil {
		return err
	}
	// The report lacks what an interrupted run had already done.
	status := a.Status()
	read := status.Sources
	for _, source := range report.Sources {
		if source.Err != nil {
			read--
		}
	}
	_, err = fmt.Fprintf(out, "Reindexed %s. The archive holds %s.\n", console.Count(read, "source"), console.Count(status.Captures, "capture"))
	return errors.Join(err, reportError(&report))
}
