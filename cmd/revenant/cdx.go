package main

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/control"
	"revenant/index"
	"revenant/index/period"
	"revenant/index/urlkey"
)

func init() { gob.Register(&cdxJob{}) }

type cdxJob struct {
	Query  index.Query
	Format string
}

func (app *application) cdxCommand() *cobra.Command {
	job := &cdxJob{Query: index.Query{Private: true}}
	var match string
	var from, to period.Period
	command := &cobra.Command{
		Use:     "cdx [URL]",
		GroupID: groupUse,
		Short:   "Print index lines",
		Long: `Print the index lines of a URL, or all of them, sorted by key and time.
Without --match, a URL that ends in * is a prefix and one that begins with *. is a domain.`,
		Example: `  revenant cdx www.example.org/~kim/ --match prefix --from 1999 --to 2001-06
  revenant cdx --format cdx > index.cdx`,
		Args: expects(0, 1, "one URL at most"),
		RunE: func(command *cobra.Command, args []string) (err error) {
			q := &job.Query
			if q.Match, err = urlkey.ParseMatch(match); err != nil {
				return err
			}
			if len(args) == 1 {
				if q.URL = args[0]; q.Match == urlkey.Exact && !command.Flags().Changed("match") {
					q.URL, q.Match = urlkey.Wildcard(q.URL)
				}
			}
			if q.Period = (period.Period{Start: from.Start, End: to.End}); !to.IsZero() && !from.Start.Before(to.End) {
				return usageError("--from is later than --to: swap them")
			}
			return app.run(command.Context(), job)
		},
	}
	choiceVar(command, &match, "match", "what the URL stands for", "exact", "prefix", "host", "domain")
	dateVar(command, &from, "from", "the first date to include, such as 1999")
	dateVar(command, &to, "to", "the last date to include, such as 2001-06")
	choiceVar(command, &job.Format, "format", "the form of the lines", "cdxj", "cdx")
	command.Flags().StringVar(&job.Query.Collection, "collection", "", "list only the collection with this `name`")
	return command
}

func (j *cdxJob) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	if err := checkCollection(a, j.Query.Collection); err != nil {
		return err
	}
	w, line := bufio.NewWriterSize(out, 64<<10), (*index.Capture).CDXJ
	if j.Format == "cdx" {
		line = (*index.Capture).CDX
		fmt.Fprintln(w, index.CDXHeader)
	}
	for capture, err := range a.Lookup(ctx, j.Query) {
		if err != nil {
			return errors.Join(err, w.Flush())
		}
		if _, err := fmt.Fprintln(w, line(&capture)); err != nil {
			return err
		}
	}
	return w.Flush()
}
