package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/index"
	"revenant/replay"
)

func init() { gob.Register(&searchJob{}) }

const maxSearchLimit = 1000

type searchJob struct {
	Query index.SearchQuery
	JSON  bool
}

func (app *application) searchCommand() *cobra.Command {
	job := &searchJob{Query: index.SearchQuery{Private: true}}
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
		Args: expects(1, -1, "the words to search for"),
		RunE: func(command *cobra.Command, words []string) error {
			if job.Query.Limit < 1 || job.Query.Limit > maxSearchLimit || job.Query.Offset < 0 {
				return usageError("--limit must be from 1 to %d, and --offset 0 or more", maxSearchLimit)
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

func (j *searchJob) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	if err := checkCollection(a, j.Query.Collection); err != nil {
		return err
	}
	results, err := a.Search(ctx, j.Query)
	if err != nil {
		return err
	}
	if status := a.Status(); status.TextPending > 0 && status.Indexing {
		out.Note(fmt.Sprintf("Note: the text of %s is still being indexed.", console.Count(status.TextPending, "capture")))
	} else if status.TextPending > 0 {
		out.Note(fmt.Sprintf(`Note: the text of %s is not indexed yet; "revenant serve" does that.`, console.Count(status.TextPending, "capture")))
	}
	if j.JSON {
		return replay.WriteSearchJSON(out, results)
	}
	if err := printHits(out, results.Hits); err != nil {
		return err
	}
	out.Note(strings.TrimSpace(totalSentence(&results) + " " + results.Hint))
	return nil
}

func printHits(out io.Writer, hits []index.Hit) error {
	w := bufio.NewWriter(out)
	for _, hit := range hits {
		var snippet strings.Builder
		for _, fragment := range hit.Snippet {
			snippet.WriteString(fragment.Text)
		}
		if hit.Offline {
			snippet.WriteString("(its source is offline)")
		}
		fmt.Fprintln(w, console.Plain(cmp.Or(hit.Title, "(no title)")))
		where := hit.Capture.URL
		if hit.Capture.Message != "" {
			where = hit.Sender + "  /mail/" + hit.Capture.Message
		}
		fmt.Fprintf(w, "  %s  %s\n", hit.Capture.Time.Format(time.DateOnly), console.Plain(where))
		if snippet.Len() > 0 {
			fmt.Fprintf(w, "  %s\n", console.Plain(snippet.String()))
		}
		fmt.Fprintln(w)
	}
	return w.Flush()
}

func totalSentence(results *index.SearchResults) string {
	total := console.Count(results.Total, "hit")
	if !results.TotalExact {
		total = "about " + total
	}
	switch {
	case results.Total == 0:
		return "Nothing matches."
	case len(results.Hits) < results.Total:
		return fmt.Sprintf("Showing %d of %s; --limit and --offset show more.", len(results.Hits), total)
	default:
		return "Found " + total + "."
	}
}
