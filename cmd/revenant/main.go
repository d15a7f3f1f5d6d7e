// Revenant brings dead web sites back. It indexes WARCs and recovered folders, and serves them to
// a browser as if they were live.
package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	_ "revenant/cmd/revenant/internal/malloc" // It takes effect before main.
	"revenant/index"
)

func main() {
	if status, ran := index.RunPDFReader(); ran {
		os.Exit(status)
	}
	control.Version = thisBuild()
	app := &application{console: console.New(os.Stdout, os.Stderr)}
	ctx := untilSignal()
	ended := make(chan struct{})
	context.AfterFunc(ctx, func() { app.exitIfStuck(ctx, ended) })

	status := app.report(app.execute(ctx, os.Args[1:]))
	app.console.Close()
	close(ended)
	keepWindowOpen(status != 0 || len(os.Args) == 1)
	os.Exit(status)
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
