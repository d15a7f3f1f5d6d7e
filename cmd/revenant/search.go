package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/control"
	"revenant/cmd/revenant/internal/jobs"
)

const maxSearchLimit = 1000

func (app *application) searchCommand() *cobra.Command {
	job := &jobs.Search{}
	command := &cobra.Command{
		Use:     "search QUERY",
		GroupID: groupUse,
		Short:   "Search the text of the archive",
		Long: `Search titles, text and URLs. All words must match. A query may also hold "phrases",
-word, OR, prefix*, title:, site:, type:, from:, to: and collection:, and for mail
sender:, recipient:, subject: and has:attachment.
Put -- before a query that begins with a hyphen.`,
		Example: `  revenant search lighthouse
  revenant search '"guest book" -spam site:www.geocities.jp to:2001' --limit 50`,
		Args: expects(1, unlimited, "the words to search for"),
		RunE: func(command *cobra.Command, words []string) error {
			if job.Query.Limit < 1 || job.Query.Limit > maxSearchLimit || job.Query.Offset < 0 {
				return control.UsageError("--limit must be from 1 to %d, and --offset 0 or more", maxSearchLimit)
			}
			job.Query.Text = strings.Join(words, " ")
			return app.run(command.Context(), job)
		},
	}
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if strings.Contains(err.Error(), "unknown shorthand flag") {
			return fmt.Errorf("%w; to leave a word out, put the whole query in quotes", err)
		}
		return err
	})
	command.Flags().IntVar(&job.Query.Limit, "limit", 10, "how many hits to print")
	command.Flags().IntVar(&job.Query.Offset, "offset", 0, "how many hits to skip first")
	command.Flags().StringVar(&job.Query.Collection, "collection", "", "search only the collection with this `name`")
	command.Flags().BoolVar(&job.JSON, "json", false, "print what /api/search returns")
	return command
}
