// Package release writes the deduplicated WARCs, in four steps:
//
//  1. It locates the registered files (source.go).
//  2. It reads each one, to check its digest and list its captures (survey.go).
//  3. It decides which responses may become revisits (decide.go).
//  4. It reads the files again, and writes the release (write.go).
//
// The database only suggests duplicates. A payload is left out only after its bytes have been compared
// with the original's, so a wrong row cannot lose one.
package release

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"revenant/index"
	"revenant/internal/dedup/internal/database"
	"revenant/internal/scratch"
)

// A Job says what to release, and where. The fields are those of dedup.ReleaseOptions.
// No function may be nil.
type Job struct {
	DB       *database.DB
	Out      string
	MaxSize  int64
	From     []string
	Blocks   []index.Block
	Notify   func(string)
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
	Revisits int64 `json:"revisits"` // duplicates that were turned into revisits

	// These count the duplicates that stay whole, by the reason.
	TooSmall   int64 `json:"kept_too_small"`  // a revisit would be no smaller
	Referenced int64 `json:"kept_referenced"` // a revisit in the input may need it
	Different  int64 `json:"kept_different"`  // its payload is not the original's after all
	Unsuitable int64 `json:"kept_unsuitable"` // as a revisit it would replay differently

	Blocked  int64 `json:"blocked"`  // records left out
	Damaged  int64 `json:"damaged"`  // stretches of input that cannot be read
	Oversize int64 `json:"oversize"` // WARCs over the limit, since their record cannot be split

	// Fingerprint is a hash of the inputs, the options and every choice of an original. An unfinished
	// release is resumed only if it has the same one.
	Fingerprint string `json:"plan"`
}

// A run is one attempt at a job.
type run struct {
	Job
	blocked   func(url string) bool
	folder    *folder
	sources   []*source
	places    *scratch.Sorter // the captures, by source and offset; capture.go describes the keys
	facts     *scratch.Sorter // what the survey found out, for decideAll; capture.go describes the keys
	originals *originalCache

	hasRevisits bool // the sources hold revisit records already
	summary     Summary
}

// Run writes a release, or the rest of one.
func Run(ctx context.Context, job Job) (_ Summary, err error) {
	if job.Out, err = filepath.Abs(job.Out); err != nil {
		return Summary{}, err
	}
	r := &run{Job: job, blocked: index.BlockedBy(job.Blocks), originals: newOriginalCache()}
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
	if err := r.prepare(ctx); err != nil {
		return Summary{}, err
	}
	if finished, ok := readSummary(r.Out); ok {
		if finished.Fingerprint != r.summary.Fingerprint {
			return Summary{}, fmt.Errorf("%s holds a finished release of other files or with other options: "+
				"name an empty folder", r.Out)
		}
		if err := verifyFinished(ctx, r.Out); err != nil {
			return Summary{}, err
		}
		r.folder.finished = true
		r.Notify(r.Out + " holds this release already.")
		return finished, nil
	}
	if err := r.write(ctx); err != nil {
		return Summary{}, err
	}
	return r.summary, r.folder.finish(ctx, r.summary)
}

// prepare fills r.places with every capture and what is to become of it.
func (r *run) prepare(ctx context.Context) (err error) {
	if r.facts, err = scratch.New(r.folder.scratch); err != nil {
		return err
	}
	defer r.facts.Close()
	if err := r.survey(ctx); err != nil {
		return err
	}
	return r.decideAll(ctx)
}
