// Revenant brings dead web sites back. It indexes WARCs and recovered folders, and serves them to
// a browser as if they were live.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/index"
)

func main() {
	if status, ran := index.RunPDFReader(); ran {
		os.Exit(status)
	}
	control.Version = thisBuild()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// Once the first Ctrl-C is being dealt with, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	ended := make(chan struct{})
	context.AfterFunc(ctx, func() { exitIfStuck(ended) })

	app := &application{console: console.New(os.Stdout, os.Stderr)}
	status := app.report(app.execute(ctx, os.Args[1:]))
	app.console.Close()
	close(ended)
	keepWindowOpen(status != 0 || len(os.Args) == 1)
	os.Exit(status)
}

// stopTimeout is how long a command may take to end after Ctrl-C. It is longer than the orderly
// ways of stopping, of which the longest is an owner's wait of 12 seconds for its clients.
const stopTimeout = 15 * time.Second

// exitIfStuck ends the process unless the interrupted command ends in time. A command that is
// blocked on a pipe, a disk or a library never notices its context. Ending it by force is safe,
// since all stored state survives a crash.
func exitIfStuck(ended <-chan struct{}) {
	select {
	case <-ended:
		return
	case <-time.After(stopTimeout):
	}
	// The blocked write may hold the console's lock, and may be one to stderr itself.
	time.AfterFunc(time.Second, func() { os.Exit(control.ExitFailed) })
	fmt.Fprintf(os.Stderr,
		"revenant: still busy %v after the interruption, so stopping now; nothing that was stored is lost\n", stopTimeout)
	os.Exit(control.ExitFailed)
}

// report prints a command's error as one line, and returns the exit status.
func (app *application) report(err error) int {
	if err == nil {
		return 0
	}
	status := control.ExitFailed
	message := err.Error()
	var exit *control.Exit
	switch {
	case errors.As(err, &exit):
		status = exit.Status
	case errors.Is(err, context.Canceled):
		message = "interrupted; nothing is lost, and the same command goes on from here"
	case errors.Is(err, index.ErrNoArchive):
		message += `: make one with "revenant add PATH", or name yours with --archive`
	}
	if message != "" {
		app.console.Notify("revenant: " + strings.ReplaceAll(message, "\n", "; "))
	}
	return status
}
