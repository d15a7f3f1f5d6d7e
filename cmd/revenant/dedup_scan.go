package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/internal/dedup"
)

func (d *dedupRun) scanCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "scan WARC|FOLDER|URL|MANIFEST...",
		Short: "Register WARCs, or import warcsum manifests",
		Long: `Register WARCs and ARCs, with the digest of each response's payload. A file is
registered whole or not at all, and only once. Scan it again to give it a new location.`,
		Example: `  revenant dedup scan ~/crawls --location https://files.example.org/taro/
  revenant dedup scan s3://crawls/geocities/`,
		Args: d.expectInputs,
		RunE: func(command *cobra.Command, args []string) error {
			return d.runSteps(command.Context(), true, d.scan(args))
		},
	}
	d.locationFlag(command)
	return command
}

func (d *dedupRun) expectInputs(command *cobra.Command, args []string) error {
	if err := dedup.CheckInputs(args, d.location); err != nil {
		return control.UsageError("%v", err)
	}
	return expects(1, unlimited, "at least one WARC, folder, URL or manifest")(command, args)
}

func (d *dedupRun) locationFlag(command *cobra.Command) {
	command.Flags().StringVar(&d.location, "location", "",
		"the `URL` from which others can download the file, or that of the files' folder")
}

func (d *dedupRun) scan(inputs []string) func(context.Context) error {
	return func(ctx context.Context) error {
		n, err := d.db.Scan(ctx, inputs, d.location)
		if err != nil {
			return err
		}
		if n.Failed > 0 && n.Files+n.Known == 0 {
			return errors.New("nothing was registered")
		}
		d.incomplete = n.Failed+n.Damage > 0
		return d.say("Registered %s with %s in %s%s.", console.Count(n.Files, "file"), console.Count(n.Records, "response"), d.db,
			labelledCount(n.Known, "; files registered already: ")+
				labelledCount(n.TooLong, "; responses with a URI or date too long for a row: ")+
				labelledCount(n.Damage, "; damaged stretches: ")+
				labelledCount(n.Failed, "; inputs not registered: "))
	}
}
