//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"revenant/cmd/revenant/internal/control"
)

// A named pipe in the place of the archive's marker blocks a read as a dead disk does.
func TestCtrlCStopsABlockedCommand(t *testing.T) {
	t.Parallel()
	w := workplace{t: t, dir: t.TempDir()}
	marker := filepath.Join(w.dir, "revenant.json")
	w.check(w.command("mkfifo", marker).Run())
	var stderr strings.Builder
	status := w.command("revenant", "status", "--archive", ".")
	status.Stderr = &stderr
	w.check(status.Start())
	defer (&server{command: status}).kill()

	// The pipe can be opened without waiting only once the command has begun to read it.
	var pipe *os.File
	w.check(eventually(func() bool {
		pipe, _ = os.OpenFile(marker, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		return pipe != nil
	}))
	defer pipe.Close()
	w.check(status.Process.Signal(os.Interrupt))
	err := status.Wait()
	if status.ProcessState.ExitCode() != control.ExitFailed || !strings.Contains(stderr.String(), "so stopping now") {
		t.Errorf("it ended with %v, and said %q", err, stderr.String())
	}
}
