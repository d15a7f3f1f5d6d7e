// Package release writes the deduplicated WARCs. It locates the registered files, surveys them
// while it checks their digests, plans which responses may become revisits, and only then writes.
// The database proposes and the bytes decide: no row, however wrong, can cost a payload.
package release

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"revenant/index"
	"revenant/index/dedup/internal/catalog"
	"revenant/internal/scratch"
)

// A Job is what to release, and where. No function may be nil.
type Job struct {
	Catalog  *catalog.Catalog
	Out      string
	MaxSize  int64
	From     []string
	Blocks   []index.Block
	Note     func(string)
	Progress func(index.Progress)
}

// A Summary describes a release.
type Summary struct {
	Inputs      int64 `json:"inputs"`
	InputBytes  int64 `json:"input_bytes"`
	Outputs     int64 `json:"outputs"`
	OutputBytes int64 `json:"output_bytes"`
	// SavedBytes is how much smaller the revisits are than their responses, both compressed.
	SavedBytes int64 `json:"saved_bytes"`

	Records  int64 `json:"records"`  // written, of every type
	Revisits int64 `json:"revisits"` // made of duplicates

	// Duplicates that stay whole, by the reason.
	TooSmall   int64 `json:"kept_too_small"`  // a revisit would be no smaller
	Referenced int64 `json:"kept_referenced"` // a revisit in the input may need it
	Different  int64 `json:"kept_different"`  // its payload is not the original's after all
	Unsuitable int64 `json:"kept_unsuitable"` // as a revisit it would replay differently

	Blocked  int64 `json:"blocked"`  // records left out
	Damaged  int64 `json:"damaged"`  // stretches of input that cannot be read
	Oversize int64 `json:"oversize"` // WARCs over the limit, since their record cannot be split

	// Plan identifies the inputs, the options and every choice of an original.
	Plan string `json:"plan"`
}

// A run is one attempt at a job.
type run struct {
	Job
	blocked   func(url string) bool
	folder    *folder
	sources   []*source
	places    *scratch.Sorter // what lies where in the sources; see capture.go
	facts     *scratch.Sorter // what the plan is made from
	originals *originals

	hasRevisits bool
	summary     Summary
}

// Run writes a release, or the rest of one.
func Run(ctx context.Context, job Job) (_ Summary, err error) {
	if job.Out, err = filepath.Abs(job.Out); err != nil {
		return Summary{}, err
	}
	r := &run{Job: job, blocked: index.BlockedBy(job.Blocks), originals: newOriginals()}
	if err := checkFolder(job.Out); err != nil {
		return Summary{}, err
	}
	if err := r.locate(ctx); err != nil {
		return Summary{}, err
	}
	if r.folder, err = openFolder(job.Out); err != nil {
		return Summary{}, err
	}
	summary, err := r.release(ctx)
	return summary, cmp.Or(err, r.folder.close())
}

func (r *run) release(ctx context.Context) (_ Summary, err error) {
	if r.places, err = scratch.New(r.folder.scratch); err != nil {
		return Summary{}, err
	}
	defer r.places.Close()
	if err := r.makePlan(ctx); err != nil {
		return Summary{}, err
	}
	if finished, ok := readSummary(r.Out); ok {
		if finished.Plan != r.summary.Plan {
			return Summary{}, fmt.Errorf("%s holds a finished release of other files or with other options: name an empty folder", r.Out)
		}
		if err := verifyFinished(ctx, r.Out); err != nil {
			return Summary{}, err
		}
		r.folder.finished = true
		r.Note(r.Out + " holds this release already.")
		return finished, nil
	}
	if err := r.write(ctx); err != nil {
		return Summary{}, err
	}
	return r.summary, r.folder.finish(ctx, r.summary)
}

func (r *run) makePlan(ctx context.Context) (err error) {
	if r.facts, err = scratch.New(r.folder.scratch); err != nil {
		return err
	}
	defer r.facts.Close()
	if err := r.survey(ctx); err != nil {
		return err
	}
	return r.plan(ctx)
}
