package main

import (
	"github.com/spf13/cobra"
)

func (d *dedupRun) runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "run WARC|FOLDER|URL|MANIFEST... --out DIR",
		Short:   "Scan, resolve and release",
		Long:    "Scan, resolve and release. The release holds every file in the database, also those of earlier scans.",
		Example: "  revenant dedup run ~/crawls --out release",
		Args:    d.expectInputs,
		RunE: func(command *cobra.Command, args []string) error {
			return d.runSteps(command.Context(), true, d.readBlocks, d.scan(args), d.resolve, d.writeRelease)
		},
	}
	d.locationFlag(command)
	d.releaseFlags(command)
	return command
}
