package main

import (
	"context"

	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/console"
	"revenant/internal/dedup"
)

func (d *dedupRun) resolveCommand() *cobra.Command {
	var follow bool
	command := &cobra.Command{
		Use:   "resolve",
		Short: "Mark the duplicates",
		Long: `Make each duplicate refer to the earliest capture of its payload, and correct any
reference that says otherwise. Several workers may run at once.`,
		Example: "  revenant dedup resolve --follow",
		Args:    expects(0, 0, "no arguments"),
		RunE: func(command *cobra.Command, _ []string) error {
			if !follow {
				return d.runSteps(command.Context(), false, d.resolve)
			}
			return d.runSteps(command.Context(), true, func(ctx context.Context) error {
				// A worker keeps going even if its output can no longer be written.
				return d.db.Follow(ctx, func(n dedup.Resolved) { _ = d.sayResolved(n) })
			})
		},
	}
	command.Flags().BoolVar(&follow, "follow", false, "keep resolving as records arrive, until Ctrl-C")
	return command
}

func (d *dedupRun) resolve(ctx context.Context) error {
	n, err := d.db.Resolve(ctx)
	if err != nil {
		return err
	}
	return d.sayResolved(n)
}

func (d *dedupRun) sayResolved(n dedup.Resolved) error {
	return d.say("Found %s among %s%s.", console.Count(n.Duplicates, "duplicate"), console.Count(n.Records, "response"),
		labelledCount(n.Marked, "; newly marked: ")+
			labelledCount(n.Corrected, "; references corrected: ")+
			labelledCount(n.BadDigests, "; unreadable digests: "))
}
