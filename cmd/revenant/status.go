package main

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/index"
)

func init() { gob.Register(&statusJob{}) }

// How many entries each list has without --all.
const (
	briefListLength = 20
	jsonListLength  = 1000
)

type statusJob struct {
	JSON, All bool
}

func (app *application) statusCommand() *cobra.Command {
	job := &statusJob{}
	command := &cobra.Command{
		Use:     "status",
		GroupID: groupUpkeep,
		Short:   "Show what the archive holds, and what was damaged",
		Long:    "Show the archive's sources, what is still to be indexed, and what was damaged, skipped or guessed.",
		Example: `  revenant status
  revenant status --all --json`,
		Args: expects(0, 0, "no arguments"),
		RunE: func(command *cobra.Command, _ []string) error { return app.run(command.Context(), job) },
	}
	command.Flags().BoolVar(&job.JSON, "json", false, "print what /api/status returns, with the sources and problems")
	command.Flags().BoolVar(&job.All, "all", false, "list every source and problem, and not just the first")
	return command
}

func (j *statusJob) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	status := a.Status()
	if j.JSON {
		return j.printJSON(ctx, a, &status, out)
	}
	w := bufio.NewWriter(out)
	printTotals(w, a, &status)
	j.printSources(w, a.Sources())
	return errors.Join(
		j.printProblems(w, "Damaged or unreadable", a.Problems(ctx, true), status.Damage),
		j.printProblems(w, "Not searchable in full", a.TextProblems(ctx), status.TextUnreadable+status.TextCut),
		j.printProblems(w, "Notes", a.Problems(ctx, false), status.Notes),
		w.Flush())
}

func printTotals(w io.Writer, a *index.Archive, s *index.Status) {
	row := func(label, value string) { fmt.Fprintf(w, "%-12s %s\n", label, console.Plain(value)) }
	row("Archive", a.Dir())
	captures := humanize.Comma(s.Captures)
	if len(s.Years) == 1 {
		captures += fmt.Sprintf(", from %d", s.Years[0].Year)
	} else if len(s.Years) > 1 {
		captures += fmt.Sprintf(", from %d to %d", s.Years[0].Year, s.Years[len(s.Years)-1].Year)
	}
	row("Captures", captures)
	row("Sources", humanize.Comma(int64(s.Sources)))
	for _, c := range s.Collections {
		row("Collection", c.Name+", "+console.Count(c.Captures, "capture"))
	}
	text := []string{"all indexed"}
	if s.TextPending > 0 {
		text[0] = console.Count(s.TextPending, "capture") + " pending"
	}
	if s.TextUnreadable+s.TextCut > 0 {
		text = append(text, fmt.Sprintf("%s could not be parsed, %d cut at the size limit", console.Count(s.TextUnreadable, "document"), s.TextCut))
	}
	row("Text", strings.Join(text, "; "))
	if blocks := len(a.Blocks()); blocks > 0 {
		row("Blocks", humanize.Comma(int64(blocks)))
	}
	for _, work := range s.Work {
		if work.Paused != "" {
			row("Paused", work.Paused)
		} else if work.Done < work.Total {
			row("Now", fmt.Sprintf("%s, %d%% done", work.Phase, 100*work.Done/work.Total))
		}
	}
}

// printSources lists those that need attention first.
func (j *statusJob) printSources(w io.Writer, sources []index.Source) {
	var troubled, fine []string
	for _, s := range sources {
		facts := []string{console.Count(s.Captures, "capture"), s.Layout, s.BaseURL}
		if s.Collection != "" {
			facts = append(facts, "in "+s.Collection)
		}
		trouble := sourceTrouble(&s)
		facts = slices.DeleteFunc(append(facts, trouble...), func(fact string) bool { return fact == "" })
		if line := s.Path + "  (" + strings.Join(facts, ", ") + ")"; len(trouble) > 0 {
			troubled = append(troubled, line)
		} else {
			fine = append(fine, line)
		}
	}
	if len(sources) > 0 {
		fmt.Fprintln(w, "\nSources")
	}
	for i, line := range append(troubled, fine...) {
		if i == briefListLength && !j.All {
			printRest(w, int64(len(sources)))
			break
		}
		fmt.Fprintln(w, " ", console.Plain(line))
	}
}

func sourceTrouble(s *index.Source) (trouble []string) {
	if !s.Online() {
		trouble = append(trouble, "offline")
	}
	if s.Unfinished {
		trouble = append(trouble, "pending")
	}
	if s.Damage > 0 {
		trouble = append(trouble, "damaged")
	}
	return trouble
}

func (j *statusJob) printProblems(w io.Writer, heading string, problems iter.Seq2[index.Problem, error], count int64) error {
	if count == 0 {
		return nil
	}
	fmt.Fprintf(w, "\n%s\n", heading)
	listed := 0
	for p, err := range problems {
		if err != nil {
			return err
		}
		if listed++; listed > briefListLength && !j.All {
			printRest(w, count)
			break
		}
		fmt.Fprintln(w, " ", console.Plain(p.String()))
	}
	return nil
}

func printRest(w io.Writer, total int64) {
	fmt.Fprintf(w, "  and %s more; --all lists them\n", humanize.Comma(total-briefListLength))
}

type statusJSON struct {
	Captures       int64            `json:"captures"`
	Sources        int              `json:"sources"`
	TextPending    int64            `json:"text_pending"`
	Indexing       bool             `json:"indexing"`
	Archive        string           `json:"archive"`
	TextUnreadable int64            `json:"text_unreadable"`
	TextCut        int64            `json:"text_cut"`
	Damage         int64            `json:"damage"`
	Notes          int64            `json:"notes"`
	Collections    map[string]int64 `json:"collections"`
	SourceList     []sourceJSON     `json:"source_list"`
	Problems       []problemJSON    `json:"problems"`
}

func (j *statusJob) printJSON(ctx context.Context, a *index.Archive, s *index.Status, w io.Writer) error {
	result := statusJSON{
		Captures: s.Captures, Sources: s.Sources, TextPending: s.TextPending, Indexing: s.Indexing, Archive: a.Dir(),
		TextUnreadable: s.TextUnreadable, TextCut: s.TextCut, Damage: s.Damage, Notes: s.Notes,
		Collections: map[string]int64{}, SourceList: []sourceJSON{}, Problems: []problemJSON{},
	}
	for _, c := range s.Collections {
		result.Collections[c.Name] = c.Captures
	}
	for _, source := range a.Sources() {
		if j.All || len(result.SourceList) < jsonListLength {
			result.SourceList = append(result.SourceList, newSourceJSON(&source))
		}
	}
	for _, problems := range []iter.Seq2[index.Problem, error]{a.Problems(ctx, true), a.TextProblems(ctx), a.Problems(ctx, false)} {
		for p, err := range problems {
			if err != nil {
				return err
			}
			if !j.All && len(result.Problems) == jsonListLength {
				break
			}
			result.Problems = append(result.Problems, newProblemJSON(p))
		}
	}
	return writeJSON(w, result)
}
