package jobs

import (
	"context"
	"errors"
	"fmt"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/index"
)

// Reindex repairs the indexes if they are damaged, and reads every source again.
type Reindex struct {
	NoText bool
}

// Resumable marks the job as a control.Resumable.
func (*Reindex) Resumable() {}

// Mends marks the job as a control.Mender.
func (*Reindex) Mends() {}

// Run implements control.Job.
func (j *Reindex) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	sources := SourceOptions{NoText: j.NoText}
	report, err := a.Reindex(ctx, sources.addOptions(out))
	if err != nil {
		return err
	}
	// The count comes from the status, since the report leaves out what an interrupted run had done.
	status := a.Status()
	read := status.Sources
	for _, source := range report.Sources {
		if source.Err != nil {
			read--
		}
	}
	_, err = fmt.Fprintf(out, "Reindexed %s. The archive holds %s.\n",
		console.Count(read, "source"), console.Count(status.Captures, "capture"))
	return errors.Join(err, reportError(&report))
}
