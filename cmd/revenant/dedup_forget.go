package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/console"
)

func (d *dedupRun) forgetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "forget WARC...",
		Short: "Withdraw a file from the database",
		Long: `Withdraw a file from the database, and resolve again what referred to it. Give its
name, the path at which it was scanned, its location, or id:N. The file itself stays.`,
		Example: "  revenant dedup forget crawl-00042.warc.gz",
		Args:    expects(1, unlimited, "at least one registered file"),
		RunE: func(command *cobra.Command, args []string) error {
			return d.runSteps(command.Context(), false, func(ctx context.Context) error { return d.forget(ctx, args) })
		},
	}
}

func (d *dedupRun) forget(ctx context.Context, files []string) error {
	for i, file := range files {
		records, err := d.db.Forget(ctx, file)
		if err == nil {
			err = d.say("Forgot %s, with %s.", hideSecrets(file), console.Count(records, "response"))
		}
		if err != nil && i > 0 {
			// What referred to the files that were forgotten so far must still be resolved.
			return errors.Join(err, d.resolve(ctx))
		}
		if err != nil {
			return err
		}
	}
	return d.resolve(ctx)
}
