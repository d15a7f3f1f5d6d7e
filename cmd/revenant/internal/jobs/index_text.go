package jobs

import (
	"context"
	"errors"
	"fmt"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/index"
)

// IndexText indexes the text that was left for later: all of it, or that beneath a URL.
type IndexText struct {
	URL    string
	HasURL bool // HasURL keeps an empty argument from standing for all.
}

// Resumable marks the job as a control.Resumable.
func (*IndexText) Resumable() {}

// Run implements control.Job.
func (j *IndexText) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	if j.HasURL {
		return j.indexBeneath(ctx, a, out)
	}
	var sources SourceOptions
	report, err := a.ReadListed(ctx, sources.addOptions(out))
	if err != nil {
		return err
	}
	status := a.Status()
	if status.TextPending > 0 {
		return stillPending(status.TextPending)
	}
	if report.Incomplete() {
		return control.ErrIncomplete
	}
	_, err = fmt.Fprintf(out, "The archive's %s can be searched.\n", console.Count(status.Captures, "capture"))
	return err
}

func (j *IndexText) indexBeneath(ctx context.Context, a *index.Archive, out control.Output) error {
	if j.URL == "" {
		return errors.New("the URL is empty")
	}
	estimate, err := a.EstimateTextBeneath(ctx, j.URL)
	if err != nil {
		return err
	}
	if estimate.Download > 0 {
		showEstimate(out, estimate)
	}
	total, pending, err := a.IndexTextBeneath(ctx, j.URL, out.Progress)
	switch {
	case err != nil:
		return err
	case total == 0:
		return fmt.Errorf("the archive has nothing at or beneath %s", j.URL)
	case pending > 0:
		return stillPending(pending)
	}
	_, err = fmt.Fprintf(out, "The %s under %s can be searched.\n", console.Count(total, "capture"), j.URL)
	return err
}

func stillPending(count int64) error {
	message := fmt.Sprintf(`the text of %s could not be read, and is still pending: "revenant verify" says why`, console.Count(count, "capture"))
	return &control.Exit{Status: control.ExitIncomplete, Message: message}
}

// showIndexes tells the user which sources were not read, and which were in spite of an index.
func showIndexes(out control.Output, report *index.AddReport) {
	var listed []index.AddedSource
	indexes := map[string]bool{}
	for _, source := range report.Sources {
		if source.ReadInstead != "" {
			out.Notify("Note: " + source.Path + " " + source.ReadInstead + ". It was read in full.")
		}
		if source.Index != "" && source.New > 0 {
			listed = append(listed, source)
			indexes[source.Index] = true
		}
	}
	if len(listed) == 0 {
		return
	}
	from := "the index " + listed[0].Index
	if listed[0].Index == listed[0].Path {
		from = "the CDXJ index inside " + listed[0].Path
	}
	if len(indexes) > 1 {
		from += fmt.Sprintf(" and %d more", len(indexes)-1)
	}
	out.Notify(fmt.Sprintf(`Note: took the captures of %s from %s, without reading the records. `+
		`"revenant index-text URL" makes one site searchable, and "revenant index-text" all.`, console.Count(len(listed), "source"), from))
}
