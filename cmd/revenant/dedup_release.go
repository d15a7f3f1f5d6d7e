package main

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/cmd/revenant/internal/jobs"
	"revenant/index"
	"revenant/internal/dedup"
)

func (d *dedupRun) releaseCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "release --out DIR",
		Short: "Write the deduplicated WARCs",
		Long: `Combine all registered files into WARCs in which duplicates are revisit records, with a
CDXJ index, checksums and a summary. It resolves first, reads the files that are not
here from their locations, and leaves out the URLs that are blocked in the archive, if
there is one. After an interruption, the same command goes on where it stopped.`,
		Example: "  revenant dedup release --out release --max-size 5GB",
		Args:    expects(0, 0, "no arguments"),
		RunE: func(command *cobra.Command, _ []string) error {
			return d.runSteps(command.Context(), false, d.readBlocks, d.resolve, d.writeRelease)
		},
	}
	d.releaseFlags(command)
	return command
}

func (d *dedupRun) releaseFlags(command *cobra.Command) {
	d.release.MaxSize = dedup.DefaultMaxSize
	command.Flags().StringVar(&d.release.Out, "out", "", "the `folder` for the release, new or empty")
	command.Flags().Var((*sizeFlag)(&d.release.MaxSize), "max-size", "the most that one WARC holds, such as 500MB or 2GiB")
	command.Flags().StringArrayVar(&d.release.From, "from", nil,
		"a `folder` with copies of registered files, at any depth; may be repeated")
	cobra.CheckErr(command.MarkFlagRequired("out"))
}

// readBlocks gives the release the archive's blocks, if there is an archive.
func (d *dedupRun) readBlocks(ctx context.Context) error {
	dir, err := d.archiveDir()
	if err != nil {
		return err
	}
	if !index.IsArchive(dir) {
		if d.archive != "" || os.Getenv("REVENANT_ARCHIVE") != "" {
			d.console.Notify("There is no archive in " + dir + ", so no URL is blocked.")
		}
		return nil
	}
	var encoded bytes.Buffer
	out := control.Redirect(localOutput{d.console}, &encoded)
	if err := control.Run(ctx, dir, index.Open, &jobs.SendBlocks{}, out); err != nil {
		return err
	}
	return gob.NewDecoder(&encoded).Decode(&d.release.Blocks)
}

func (d *dedupRun) writeRelease(ctx context.Context) error {
	s, err := d.db.Release(ctx, d.release)
	if err != nil {
		return err
	}
	d.incomplete = d.incomplete || s.Damaged > 0
	size := func(n int64) string { return humanize.Bytes(uint64(n)) }
	return errors.Join(
		d.say("Released %s in %s to %s: %s, from %s in %s.", console.Count(s.Records, "record"), console.Count(s.Outputs, "WARC"),
			d.release.Out, size(s.OutputBytes), size(s.InputBytes), console.Count(s.Inputs, "file")),
		d.say("Saved %s with %s%s.", size(s.SavedBytes), console.Count(s.Revisits, "revisit"),
			labelledCount(s.TooSmall, "; duplicates too small to gain: ")+
				labelledCount(s.Referenced, "; kept for revisits in the input: ")+
				labelledCount(s.Different, "; kept because the bytes differ: ")+
				labelledCount(s.Unsuitable, "; kept to replay the same: ")+
				labelledCount(s.Blocked, "; blocked records left out: ")+
				labelledCount(s.Damaged, "; damaged stretches left out: ")))
}
