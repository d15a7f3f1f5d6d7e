package main

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/index"
	"revenant/replay/export"
)

func init() { gob.Register(&exportJob{}) }

type exportJob struct{ Options export.Options }

func (app *application) exportCommand() *cobra.Command {
	job := &exportJob{}
	o, format := &job.Options, ""
	command := &cobra.Command{
		Use:     "export URL --out PATH",
		GroupID: groupUse,
		Short:   "Write a site out as a folder, a WARC or a WACZ",
		Long: `Write everything under a URL, with what its pages embed.

A site is a folder with relative links, which works from a disk and on any static
host. A WARC or a WACZ holds every capture, or with --date one for each URL.
An --out that ends in .warc.gz or .wacz chooses that format.`,
		Example: `  revenant export www.example.org/~kim/ --out kim --date 2001
  revenant export www.example.org --out example.wacz
  revenant export --query "lighthouse from:1999" --out selection.warc.gz`,
		Args: expects(0, 1, "one URL, or --query"),
		RunE: func(command *cobra.Command, args []string) (err error) {
			o.URL, o.Format, o.Software = pastedURL(strings.Join(args, "")), export.Format(format), "Revenant "+version()
			if !command.Flags().Changed("format") {
				if o.Format, err = impliedFormat(o); err != nil {
					return err
				}
			}
			if err := o.Validate(); err != nil {
				return usageError(`%v; see "revenant export --help"`, err)
			}
			if o.Out, err = filepath.Abs(o.Out); err != nil {
				return err
			}
			if err = app.run(command.Context(), job); errors.Is(err, context.Canceled) {
				return errors.New("interrupted before the export was whole")
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringVarP(&o.Out, "out", "o", "", "the `path` of the folder or file to write")
	choiceVar(command, &format, "format", "what to write", string(export.Site), string(export.WARC), string(export.WACZ))
	dateVar(command, &o.Date, "date", "the date to export it as of, such as 2001 or 2001-05-30")
	flags.StringVar(&o.Query, "query", "", "write what this `search` matches, mail included, in place of a URL")
	flags.StringVar(&o.Collection, "collection", "", "take only from the collection with this `name`")
	flags.BoolVar(&o.KeepNames, "keep-names", false, "change links only, and name the files as their URLs do")
	flags.BoolVar(&o.Force, "force", false, "overwrite what is there")
	cobra.CheckErr(command.MarkFlagRequired("out"))
	return command
}

// otherPackings are endings that promise a file which no format gives.
var otherPackings = strings.Fields(".7z .arc .gz .tar .tgz .zip .zst")

func impliedFormat(o *export.Options) (export.Format, error) {
	switch name := strings.ToLower(o.Out); {
	case name == "-":
		return "", usageError("an export cannot go to standard output: name a folder or a file")
	case strings.HasSuffix(name, ".wacz"):
		return export.WACZ, nil
	case strings.HasSuffix(name, ".warc.gz"), strings.HasSuffix(name, ".warc"):
		return export.WARC, nil
	case slices.Contains(otherPackings, filepath.Ext(name)):
		return "", usageError("an export is a folder, a .warc.gz or a .wacz, and %s is none of them: choose another name, or a --format", o.Out)
	case o.Query != "":
		return export.WARC, nil
	}
	return export.Site, nil
}

func (j *exportJob) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	o := j.Options
	if err := checkCollection(a, o.Collection); err != nil {
		return err
	}
	o.Progress = out.Progress
	o.Problem = func(p index.Problem) {
		if p.Path != "" {
			p.Message = p.String()
		}
		out.Note("Warning: " + p.Message)
	}
	report, err := export.Write(ctx, a, o)
	if errors.Is(err, export.ErrExists) {
		return fmt.Errorf("%w: choose another --out, or overwrite it with --force", err)
	}
	if err != nil {
		return err
	}
	j.summarise(out, &report)
	if report.Incomplete {
		return errIncomplete
	}
	return nil
}

func (j *exportJob) summarise(out control.Output, report *export.Report) {
	o, noun := &j.Options, "capture"
	if o.Format == export.Site {
		noun = "file"
	}
	fmt.Fprintf(out, "Wrote %s (%s) to %s\n", console.Count(report.Written, noun), humanize.Bytes(uint64(report.Bytes)), o.Out)
	if report.Start != "" {
		fmt.Fprintf(out, "Open %s\n", filepath.Join(o.Out, report.Start))
	}
	note := func(count int64, noun, format string) {
		if count > 0 {
			out.Note("Note: " + fmt.Sprintf(format, console.Count(count, noun)))
		}
	}
	note(report.Messages, "message", "it holds %s, and mail is private: take care whom you give it to.")
	note(report.Later, "URL", "left out %s first captured after that date, with no link from the rest.")
	note(report.NoContent, "URL", "left out %s with only errors, or answers to forms.")
	note(report.DeadLinks, "link", `found nothing for %s; "revenant report missing" lists what is wanted.`)
	if o.Format == export.WARC && !strings.HasSuffix(strings.ToLower(o.Out), ".gz") {
		out.Note("Note: the WARC is gzipped, and some programs need its name to end in .warc.gz.")
	}
}
