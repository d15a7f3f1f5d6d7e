package main

import (
	"bufio"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/index"
	"revenant/index/urlkey"
)

func init() { gob.Register(&reportJob{}) }

type reportJob struct {
	Kind    string
	Subject string // a URL; for compare, a file
	JSON    bool
}

func (app *application) reportCommand() *cobra.Command {
	job := &reportJob{}
	kinds := []string{"missing", "redirects", "hidden", "traps", "compare"}
	command := &cobra.Command{
		Use:     "report missing|redirects|hidden|traps [URL] | compare CDXFILE",
		GroupID: groupUpkeep,
		Short:   "List what is missing, has moved, is hidden or is endless",
		Long: `Print one row for each finding, in the whole archive or beneath a URL. Columns are
separated by tabs; with --json, each row is an object on a line of its own.

  missing    linked or embedded but absent, most wanted first: links, URL, kind, who links
  redirects  where each site last said it had moved: site, target, date, how
  hidden     sites with pages but no index page: site, pages, likely entries
  traps      endless families of URLs: URLs, pattern, reason, example
  compare    URLs only in another archive's CDX or CDXJ file, or only here: side, URL`,
		Example: `  revenant report missing www.geocities.jp/taro/
  revenant report compare theirs.cdx.gz --json`,
		ValidArgs: kinds,
		Args:      expects(1, 2, "one of "+strings.Join(kinds, ", ")+", and a URL or file"),
		RunE: func(command *cobra.Command, args []string) error {
			if err := (choiceFlag{&job.Kind, kinds}).Set(args[0]); err != nil {
				return usageError("there is no report named %q: %v", args[0], err)
			}
			switch {
			case job.Kind == "compare" && len(args) == 1:
				return usageError("report compare takes the other archive's CDX or CDXJ file")
			case job.Kind == "compare":
				paths, err := absolute(args[1:])
				if err != nil {
					return err
				}
				job.Subject = paths[0]
			case len(args) == 2:
				job.Subject = urlkey.Normalize(args[1])
			}
			return app.run(command.Context(), job)
		},
	}
	command.Flags().BoolVar(&job.JSON, "json", false, "print each row as a JSON object")
	return command
}

func (j *reportJob) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	if pending := a.Status().TextPending; pending > 0 && j.Kind != "compare" && j.Kind != "traps" {
		out.Note(fmt.Sprintf("Note: the links of %s are not indexed yet, so the report may lack rows.", console.Count(pending, "capture")))
	}
	switch j.Kind {
	case "missing":
		return printRows(j, out, a.MissingURLs(ctx, j.Subject), newMissingRow)
	case "redirects":
		return printRows(j, out, a.Moves(ctx, j.Subject), newRedirectRow)
	case "hidden":
		return printRows(j, out, a.HiddenSites(ctx, j.Subject), newHiddenRow)
	case "traps":
		return printRows(j, out, a.Traps(ctx, j.Subject), newTrapRow)
	default:
		return j.compare(ctx, a, out)
	}
}

func (j *reportJob) compare(ctx context.Context, a *index.Archive, out control.Output) error {
	file, err := os.Open(j.Subject)
	if err != nil {
		return fmt.Errorf("%w: name the other archive's CDX or CDXJ file", err)
	}
	defer file.Close()
	err = printRows(j, out, a.Compare(ctx, file), newDifferenceRow)
	switch {
	case errors.Is(err, index.ErrSkippedLines):
		return &control.Exit{Status: exitIncomplete, Message: j.Subject + ": " + err.Error()}
	case err != nil:
		return fmt.Errorf("%s: %w", j.Subject, err)
	}
	return nil
}

func printRows[Finding any](j *reportJob, out control.Output, findings iter.Seq2[Finding, error], newRow func(Finding) reportRow) error {
	w := bufio.NewWriter(out)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	none := true
	for finding, err := range findings {
		switch {
		case err != nil:
		case j.JSON:
			err = encoder.Encode(newRow(finding))
		default:
			cells := newRow(finding).cells()
			for i := range cells {
				cells[i] = console.Plain(cells[i])
			}
			_, err = fmt.Fprintln(w, strings.Join(cells, "\t"))
		}
		if none = false; err != nil {
			return errors.Join(err, w.Flush())
		}
	}
	if none {
		out.Note("Nothing to report.")
	}
	return w.Flush()
}
