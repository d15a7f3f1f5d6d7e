package main

import (
	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/control"
	"revenant/cmd/revenant/internal/jobs"
	"revenant/index/urlkey"
	"revenant/internal/period"
)

func (app *application) cdxCommand() *cobra.Command {
	job := &jobs.CDX{}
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
				q.URL = args[0]
				if q.Match == urlkey.Exact && !command.Flags().Changed("match") {
					q.URL, q.Match = urlkey.Wildcard(q.URL)
				}
			}
			q.Period = period.Period{Start: from.Start, End: to.End}
			if !to.IsZero() && !from.Start.Before(to.End) {
				return control.UsageError("--from is later than --to: swap them")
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
