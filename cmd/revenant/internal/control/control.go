// Package control runs a job on an archive, whichever process owns it. The first process to open
// an archive owns it and listens on loopback; later ones hand it their jobs and relay the output.
// An owner that has finished its own job hands unfinished ones back, and one of their processes
// becomes the owner.
package control

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"revenant/index"
)

// A Job is an operation on an archive. It crosses processes by encoding/gob, so its type must be
// registered there, its fields exported and its paths absolute.
type Job interface {
	Run(ctx context.Context, a *index.Archive, out Output) error
}

// A Resumable job can be interrupted at any point and run again, in place of being waited for.
type Resumable interface {
	Job
	Resumable()
}

// Output is where a job's output goes: the terminal of the process that asked for it. Its methods
// are safe for concurrent use.
type Output interface {
	// Write takes results, for stdout.
	io.Writer
	// Note takes one line for the user, for stderr.
	Note(line string)
	Progress(index.Progress)
	// Listening gives the loopback address at which a job has begun to serve.
	Listening(address string)
}

// An Exit is an error that calls for a particular exit status. The message may be empty.
type Exit struct {
	Status  int
	Message string
}

func (e *Exit) Error() string { return e.Message }

// patience is how long an archive may be locked without an owner that answers, as while one is
// starting or closing.
const patience = time.Minute

// Run runs a job on the archive in dir, which open opens.
func Run(ctx context.Context, dir string, open func(string) (*index.Archive, error), job Job, out Output) error {
	for deadline := time.Now().Add(patience); ; {
		archive, err := open(dir)
		if err == nil {
			return own(ctx, archive, job, out)
		}
		if !errors.Is(err, index.ErrInUse) {
			return err
		}
		err = submit(ctx, dir, job, out)
		switch {
		case errors.Is(err, errHandedBack):
			deadline = time.Now().Add(patience)
		case !errors.Is(err, errNoOwner):
			return err
		case time.Now().After(deadline):
			return fmt.Errorf("%s is locked by a program that does not answer: stop the one that is using it, here or on another machine", dir)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(25 * time.Millisecond):
		}
	}
}
