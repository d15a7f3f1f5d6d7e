package jobs

import (
	"bufio"
	"context"
	"errors"
	"fmt"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/index"
)

// CDX prints the index lines that match a query.
type CDX struct {
	Query  index.Query
	Format string // "cdxj" or "cdx"
}

// Run implements control.Job.
func (j *CDX) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	if err := checkCollection(a, j.Query.Collection); err != nil {
		return err
	}
	w := bufio.NewWriterSize(out, 64<<10)
	line := (*index.Capture).CDXJ
	if j.Format == "cdx" {
		line = (*index.Capture).CDX
		fmt.Fprintln(w, index.CDXHeader)
	}
	inexact := 0
	for capture, err := range a.Owner().Lookup(ctx, j.Query) {
		if err != nil {
			return errors.Join(err, w.Flush())
		}
		if capture.GuessedTime || capture.Precision != index.ToTheDay {
			inexact++
		}
		if _, err := fmt.Fprintln(w, line(&capture)); err != nil {
			return err
		}
	}
	if inexact > 0 {
		defer out.Notify("Note: the time of " + console.Count(inexact, "capture") + " is a guess, or only a year or a month.")
	}
	return w.Flush()
}
