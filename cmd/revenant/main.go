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

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/index"
)

// Exit statuses, other than 0 for success.
const (
	exitFailed     = 1
	exitUsage      = 2
	exitIncomplete = 3 // done, but some input was damaged or unreadable
)

// errIncomplete ends a command that has already said what was damaged.
var errIncomplete = &control.Exit{Status: exitIncomplete}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// Once the first Ctrl-C is being dealt with, a second one ends the process at once.
	context.AfterFunc(ctx, stop)

	app := &application{console: console.New(os.Stdout, os.Stderr)}
	status := app.report(app.execute(ctx, os.Args[1:]))
	app.console.Close()
	keepWindowOpen(status != 0 || len(os.Args) == 1)
	os.Exit(status)
}

// report prints a command's error as one line, and returns the exit status.
func (app *application) report(err error) int {
	if err == nil {
		return 0
	}
	status, message := exitFailed, err.Error()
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
		app.console.Note("revenant: " + strings.ReplaceAll(message, "\n", "; "))
	}
	return status
}

func usageError(format string, args ...any) error {
	return &control.Exit{Status: exitUsage, Message: fmt.Sprintf(format, args...)}
}
