package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/index"
)

func noteEstimate(out control.Output, e index.Estimate) {
	line := fmt.Sprintf("Reading %s in %s: about %s, and %s of index",
		humanize.Bytes(uint64(e.Bytes)), console.Count(e.Sources, "source"), console.Duration(e.Time), humanize.Bytes(uint64(e.Space)))
	if e.Free >= 0 {
		line += fmt.Sprintf(" (%s free)", humanize.Bytes(uint64(e.Free)))
	}
	out.Note(line + ".")
	if e.Free >= 0 && e.Free < e.Space {
		out.Note("Warning: that may not fit. Work pauses when the disk is nearly full; --archive chooses another disk.")
	}
}

// maxNotes keeps remarks that cost nothing from burying those that do.
const maxNotes = 12

// noteProblems tells what was damaged, skipped, guessed or copied.
func noteProblems(out control.Output, report *index.AddReport) {
	notes, unlisted := 0, report.Skipped
	note := func(p index.Problem) {
		switch {
		case p.Lost:
			out.Note("Warning: " + p.String())
			return
		case notes < maxNotes:
			out.Note("Note: " + p.String())
			unlisted--
		}
		notes++
	}
	converted := 0
	for _, source := range report.Sources {
		if source.Err != nil {
			out.Note("Warning: " + source.Err.Error())
		}
		if copied := source.Copied && source.Outcome != index.Unchanged; copied && source.Kind == "mail" {
			converted++
		} else if copied {
			out.Note("Note: " + source.Path + " cannot be read at random, so the archive folder keeps a seekable copy of it.")
		}
		unlisted += source.Damage + source.Notes
		for _, p := range source.Problems {
			if note(p); p.Lost {
				unlisted--
			}
		}
	}
	for _, p := range report.Problems {
		note(p)
	}
	if converted > 0 {
		out.Note("Note: the archive folder keeps a copy, as WARC, of the mail in " + console.Count(converted, "file") + ".")
	}
	if report.Blocks > 0 {
		out.Note(fmt.Sprintf(`Note: took over %s from access rules; "revenant block --list" shows them.`, console.Count(report.Blocks, "block")))
	}
	if unlisted > 0 {
		out.Note(fmt.Sprintf(`And %s more: "revenant status --all" lists everything.`, humanize.Comma(unlisted)))
	}
}

func allUnchanged(report *index.AddReport) bool {
	return len(report.Sources) > 0 && !slices.ContainsFunc(report.Sources, func(s index.AddedSource) bool { return s.Outcome != index.Unchanged })
}

// summary says in one sentence what became of the sources.
func summary(report *index.AddReport) string {
	var stored int64
	counts := map[index.Outcome]int{}
	for _, source := range report.Sources {
		stored += source.New
		counts[source.Outcome]++
	}
	if allUnchanged(report) {
		return fmt.Sprintf("Nothing new: %s unchanged.", console.Count(len(report.Sources), "source"))
	}
	var details []string
	for _, outcome := range []index.Outcome{index.Updated, index.Replaced, index.Unchanged, index.Offline, index.Changed} {
		if counts[outcome] > 0 {
			details = append(details, fmt.Sprintf("%d %s", counts[outcome], outcome))
		}
	}
	sentence := fmt.Sprintf("Added %s from %s", console.Count(stored, "capture"), console.Count(len(report.Sources), "source"))
	if len(details) > 0 {
		sentence += " (" + strings.Join(details, ", ") + ")"
	}
	return sentence + "."
}

func printSummary(w io.Writer, a *index.Archive, report *index.AddReport, pendingBefore int64) error {
	status, done := a.Status(), summary(report)
	if indexed := pendingBefore - status.TextPending; indexed > 0 && allUnchanged(report) {
		done = fmt.Sprintf("Finished adding %s: the text of %s was still to be indexed.", console.Count(len(report.Sources), "source"), console.Count(indexed, "capture"))
	}
	_, err := fmt.Fprintf(w, "%s The archive in %s holds %s.\n", done, a.Dir(), console.Count(status.Captures, "capture"))
	return err
}

type addJSON struct {
	Archive  string            `json:"archive"`
	Added    int64             `json:"added"`
	Captures int64             `json:"captures"`
	Sources  []addedSourceJSON `json:"sources"`
	Problems []problemJSON     `json:"problems"`
}

type addedSourceJSON struct {
	sourceJSON
	Outcome index.Outcome `json:"outcome"`
	Added   int64         `json:"added"`
	Copied  bool          `json:"copied"`
}

func newAddJSON(a *index.Archive, report *index.AddReport) addJSON {
	result := addJSON{Archive: a.Dir(), Captures: a.Status().Captures, Sources: []addedSourceJSON{}, Problems: []problemJSON{}}
	for _, source := range report.Sources {
		result.Added += source.New
		result.Sources = append(result.Sources, addedSourceJSON{newSourceJSON(&source.Source), source.Outcome, source.New, source.Copied})
		for _, p := range source.Problems {
			result.Problems = append(result.Problems, newProblemJSON(p))
		}
	}
	for _, p := range report.Problems {
		result.Problems = append(result.Problems, newProblemJSON(p))
	}
	return result
}
