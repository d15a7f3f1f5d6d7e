package main

import (
	"context"
	"encoding/gob"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/control"
	"revenant/index"
	"revenant/index/period"
)

func init() { gob.Register(&addJob{}) }

// sourceOptions are what add and serve take alike.
type sourceOptions struct {
	Paths      []string
	Collection string
	BaseURL    string
	Captured   period.Period
	NoText     bool
}

func (s *sourceOptions) addFlags(command *cobra.Command, collectionUsage string) {
	command.Flags().StringVar(&s.Collection, "collection", "", collectionUsage)
	command.Flags().StringVar(&s.BaseURL, "base-url", "", "the `URL` that a site's folder stands for")
	dateVar(command, &s.Captured, "captured", "when a folder's files were captured, such as 2001-05")
	command.Flags().BoolVar(&s.NoText, "no-text", false, "leave indexing for search until later")
}

// forIndex returns the options with callbacks that keep the user informed.
func (s *sourceOptions) forIndex(out control.Output) index.AddOptions {
	return index.AddOptions{
		Collection: s.Collection, BaseURL: s.BaseURL, Captured: s.Captured.Start, NoText: s.NoText,
		Estimated: func(e index.Estimate) { noteEstimate(out, e) },
		Captures:  func(r index.AddReport) { noteProblems(out, &r) },
		Progress:  out.Progress,
	}
}

// noteArchiveInside warns that the archive folder lies in a folder that is being added.
func (s *sourceOptions) noteArchiveInside(a *index.Archive, out control.Output) {
	for _, path := range s.Paths {
		if rest, err := filepath.Rel(path, a.Dir()); err == nil && filepath.IsLocal(rest) && a.Status().Sources == 0 {
			out.Note("Note: the archive folder lies inside " + path + ". It is not indexed; to keep that folder untouched, choose another with --archive.")
		}
	}
}

// take checks the options and keeps those paths that can be added. It runs before any archive is made.
func (s *sourceOptions) take(ctx context.Context, paths []string, watching bool) (refusals []error, err error) {
	options := index.AddOptions{Collection: s.Collection, BaseURL: s.BaseURL}
	if err := options.Validate(); err != nil {
		return nil, usageError("%v", err)
	}
	var usable []string
	for _, path := range paths {
		if err := index.CheckPath(ctx, path); err != nil && (!watching || !errors.Is(err, index.ErrEmpty)) {
			refusals = append(refusals, err)
		} else {
			usable = append(usable, path)
		}
	}
	s.Paths, err = absolute(usable)
	return refusals, err
}

type addJob struct {
	Sources sourceOptions
	JSON    bool
	Refused []string // why some of the paths were left out
}

func (app *application) addCommand() *cobra.Command {
	job := &addJob{}
	command := &cobra.Command{
		Use:     "add PATH|URL...",
		GroupID: groupUse,
		Short:   "Add WARCs, folders and bundles, whatever is in them",
		Long: `Add files and folders to the archive, and return when they are searchable.

Revenant works out what is there: WARC, ARC and WACZ files, sites saved by wget,
HTTrack, Warrick and others, plain folders, mail (mailbags, EML, mbox, Maildir),
and any of these in a zip or tar. A file may also lie at an http://, https:// or
s3:// address.

Sources are only read, and must stay where they are. Adding one again costs little
unless it has changed. Another --base-url, --captured or --collection replaces its
captures.`,
		Example: `  revenant add crawl.warc.gz /mnt/geocities
  revenant add ~/old-site --base-url http://www.example.org/~kim/ --captured 2001-05
  revenant add s3://crawls/geocities/ https://files.example.org/crawl.warc.gz`,
		Args: expects(1, -1, "the files or folders to add"),
		RunE: func(command *cobra.Command, paths []string) error {
			refusals, err := job.Sources.take(command.Context(), paths, false)
			if err != nil || len(job.Sources.Paths) == 0 {
				return errors.Join(append(refusals, err)...)
			}
			for _, refusal := range refusals {
				job.Refused = append(job.Refused, refusal.Error())
			}
			return app.createAndRun(command.Context(), job, localOutput{app.console})
		},
	}
	job.Sources.addFlags(command, "put the sources in the collection with this `name`")
	command.Flags().BoolVar(&job.JSON, "json", false, "print the result as JSON")
	return command
}

func (*addJob) Resumable() {}

func (j *addJob) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	j.Sources.noteArchiveInside(a, out)
	options := j.Sources.forIndex(out)
	options.Captures = nil
	pendingBefore := a.Status().TextPending
	report, err := a.Add(ctx, j.Sources.Paths, options)
	if err != nil {
		return err
	}
	for _, message := range j.Refused {
		report.Problems = append(report.Problems, index.Problem{Offset: -1, Message: message, Lost: true})
	}
	if len(report.Sources) == 0 && len(report.Problems) == 1 && report.Incomplete() {
		return errors.New(report.Problems[0].String())
	}
	noteProblems(out, &report)
	if j.JSON {
		err = writeJSON(out, newAddJSON(a, &report))
	} else {
		err = printSummary(out, a, &report, pendingBefore)
	}
	return errors.Join(err, reportError(&report))
}

// reportError gives the exit status that a report calls for.
func reportError(report *index.AddReport) error {
	switch {
	case !report.Incomplete():
		return nil
	case len(report.Sources) == 0:
		return errors.New("nothing was added")
	default:
		return errIncomplete
	}
}
