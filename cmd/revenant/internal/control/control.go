// Package control runs a job on an archive, whichever process owns it. The first process to open
// an archive owns it and listens on loopback; later ones are its clients, which send it their jobs
// and relay the output. An owner that has finished its own job hands unfinished ones back, and one
// of the clients becomes the owner.
package control

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"revenant/index"
	"revenant/internal/interrupt"
)

// A Job is an operation on an archive. It crosses processes by encoding/gob, so its type must be
// registered there, its fields exported and its paths absolute.
type Job interface {
	Run(ctx context.Context, a *index.Archive, out Output) error
}

// A Resumable job can be interrupted at any point and run again. An owner that is leaving hands such a
// job back to its client, where it would wait for any other job to finish.
type Resumable interface {
	Job
	Resumable()
}

// A Mender is a job that may have a damaged archive repaired before it runs. If it ends with
// index.ErrNeedsRepair, the owner closes the archive, and the jobs run again once it is repaired.
type Mender interface {
	Resumable
	Mends()
}

// Output is where a job's output goes: the terminal of the process that asked for it. Its methods
// are safe for concurrent use.
type Output interface {
	// Write takes results, for stdout.
	io.Writer
	// Notify takes one line for the user, for stderr.
	Notify(line string)
	Progress(index.Progress)
	// Listening gives the loopback address at which a job has begun to serve.
	Listening(address string)
}

// Redirect returns an Output that writes a job's results to results, and passes all else on to out.
func Redirect(out Output, results io.Writer) Output { return redirected{out, results} }

type redirected struct {
	Output
	results io.Writer
}

func (r redirected) Write(p []byte) (int, error) { return r.results.Write(p) }

// ownerTimeout is how long an archive may be locked without an owner that answers, as while one is
// starting or closing.
const ownerTimeout = time.Minute

// Run runs a job on the archive in dir. It calls open to become the owner, and if another process owns
// the archive already, it sends the job there.
func Run(ctx context.Context, dir string, open func(string) (*index.Archive, error), job Job, out Output) error {
	_, mends := job.(Mender)
	r := &runner{dir: dir, open: open, job: job, out: out, mayRepair: mends}
	r.deadline = time.Now().Add(ownerTimeout)
	for {
		again, err := r.attempt(ctx)
		if !again {
			return err
		}
		if err := interrupt.Sleep(ctx, 25*time.Millisecond); err != nil {
			return err
		}
	}
}

// A runner holds the state of one call of Run, across its attempts.
type runner struct {
	dir  string
	open func(string) (*index.Archive, error)
	job  Job
	out  Output

	mayRepair  bool      // The user has asked for a repair, in this command or in another.
	mustRepair bool      // The last attempt found that the archive needs a repair.
	deadline   time.Time // An owner must have answered by then.
}

// attempt runs the job as the owner or as a client, and reports whether it must be tried again.
func (r *runner) attempt(ctx context.Context) (again bool, err error) {
	archive, err := r.openArchive(ctx)
	if err == nil {
		err = own(ctx, archive, r.job, r.out)
		r.mustRepair = errors.Is(err, index.ErrNeedsRepair)
		r.mayRepair = r.mayRepair || r.mustRepair
		return r.mustRepair, err
	}
	if !errors.Is(err, index.ErrInUse) {
		return false, err
	}
	err = submit(ctx, r.dir, r.job, r.out)
	switch {
	case errors.Is(err, errHandedBack):
		r.mayRepair = r.mayRepair || errors.Is(err, errOwnerRepairs)
		r.deadline = time.Now().Add(ownerTimeout)
		r.mustRepair = false
	case !errors.Is(err, errNoOwner):
		return false, err
	case time.Now().After(r.deadline) && !r.mayRepair: // A repair may take any time.
		return false, fmt.Errorf("%s is locked by a program that does not answer: "+
			"stop the one that is using it, here or on another machine", r.dir)
	}
	return true, nil
}

// openArchive opens the archive, and repairs it if that is both needed and allowed.
func (r *runner) openArchive(ctx context.Context) (*index.Archive, error) {
	if !r.mustRepair {
		archive, err := r.open(r.dir)
		if _, isDamaged := errors.AsType[*index.DamageError](err); !isDamaged || !r.mayRepair {
			return archive, err
		}
	}
	archive, err := index.Repair(ctx, r.dir)
	if err == nil {
		r.out.Notify("Note: the indexes were damaged or had failed. All that was sound in them has been kept.")
	}
	return archive, err
}
