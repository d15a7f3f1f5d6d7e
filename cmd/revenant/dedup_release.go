package main

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"math"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/index"
	"revenant/index/dedup"
)

func init() { gob.Register(&blocksJob{}) }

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
			return d.with(command.Context(), false, d.readBlocks, d.resolve, d.writeRelease)
		},
	}
	d.releaseFlags(command)
	return command
}

func (d *dedupRun) runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "run WARC|FOLDER|URL|MANIFEST... --out DIR",
		Short:   "Scan, resolve and release",
		Long:    "Scan, resolve and release. The release holds every file in the database, also those of earlier scans.",
		Example: "  revenant dedup run ~/crawls --out release",
		Args:    d.expectInputs,
		RunE: func(command *cobra.Command, args []string) error {
			return d.with(command.Context(), true, d.readBlocks, d.scan(args), d.resolve, d.writeRelease)
		},
	}
	d.locationFlag(command)
	d.releaseFlags(command)
	return command
}

func (d *dedupRun) releaseFlags(command *cobra.Command) {
	d.release.MaxSize = dedup.DefaultMaxSize
	command.Flags().StringVar(&d.release.Out, "out", "", "the `folder` for the release, new or empty")
	command.Flags().Var((*sizeFlag)(&d.release.MaxSize), "max-size", "the most that one WARC holds, such as 500MB or 2GiB")
	command.Flags().StringArrayVar(&d.release.From, "from", nil, "a `folder` with copies of registered files, at any depth; may be repeated")
	cobra.CheckErr(command.MarkFlagRequired("out"))
}

// A sizeFlag is a number of bytes, with or without a unit.
type sizeFlag int64

func (s *sizeFlag) Type() string   { return "size" }
func (s *sizeFlag) String() string { return humanize.Bytes(uint64(*s)) }

func (s *sizeFlag) Set(text string) error {
	size, err := humanize.ParseBytes(text)
	if err != nil || size == 0 || size > math.MaxInt64/2 {
		return errors.New("give a size such as 500MB or 2GiB")
	}
	*s = sizeFlag(size)
	return nil
}

// A blocksJob writes the archive's blocks as gob, so that a release need not hold the archive.
type blocksJob struct{}

func (*blocksJob) Run(_ context.Context, a *index.Archive, out control.Output) error {
	return gob.NewEncoder(out).Encode(a.Blocks())
}

// keptOutput keeps a job's results instead of printing them.
type keptOutput struct {
	localOutput
	results *bytes.Buffer
}

func (k keptOutput) Write(p []byte) (int, error) { return k.results.Write(p) }

func (d *dedupRun) readBlocks(ctx context.Context) error {
	dir, err := d.archiveDir()
	if err != nil {
		return err
	}
	if !index.IsArchive(dir) {
		if d.archive != "" || os.Getenv("REVENANT_ARCHIVE") != "" {
			d.console.Note("There is no archive in " + dir + ", so no URL is blocked.")
		}
		return nil
	}
	out := keptOutput{localOutput{d.console}, &bytes.Buffer{}}
	if err := control.Run(ctx, dir, index.Open, &blocksJob{}, out); err != nil {
		return err
	}
	return gob.NewDecoder(out.results).Decode(&d.release.Blocks)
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
			tally(s.TooSmall, "; duplicates too small to gain: ")+tally(s.Referenced, "; kept for revisits in the input: ")+
				tally(s.Different, "; kept because the bytes differ: ")+tally(s.Unsuitable, "; kept to replay the same: ")+
				tally(s.Blocked, "; blocked records left out: ")+tally(s.Damaged, "; damaged stretches left out: ")))
}
